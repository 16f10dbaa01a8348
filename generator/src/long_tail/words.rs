//! Finding scalar types, numbers and symbols in the text of types and attributes.

use std::ops::Range;

use ir::text::is_identifier_byte;

/// The ranges of the runs of identifier bytes outside strings, with the byte before each.
fn words(text: &str) -> impl Iterator<Item = (u8, Range<usize>)> {
    let bytes = text.as_bytes();
    let (mut at, mut in_string) = (0, false);
    std::iter::from_fn(move || {
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += if in_string && byte == b'\\' { 2 } else { 1 };
            in_string ^= byte == b'"';
            if !in_string && is_identifier_byte(byte) {
                at += bytes[at..].iter().take_while(|&&byte| is_identifier_byte(byte)).count();
                return Some((
                    start.checked_sub(1).map_or(b' ', |before| bytes[before]),
                    start..at,
                ));
            }
        }
        None
    })
}

/// Where `text` names an integer, float or index type, the element types of shapes included.
pub(super) fn scalars(text: &str) -> impl Iterator<Item = Range<usize>> {
    words(text).filter_map(|(before, word)| {
        let name = text[word.clone()].trim_start_matches(|c: char| c.is_ascii_digit() || c == 'x');
        let width = ["i", "si", "ui", "f", "bf", "tf"].iter().find_map(|p| name.strip_prefix(p));
        let sized = width.is_some_and(|width| {
            width.starts_with(|c: char| c.is_ascii_digit())
                && width.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
        });
        let is_type = (sized || name == "index") && !b"@#!".contains(&before);
        is_type.then(|| word.end - name.len()..word.end)
    })
}

/// Where `text` has a decimal integer that stands by itself, with its sign.
pub(super) fn integers(text: &str) -> impl Iterator<Item = Range<usize>> {
    words(text).filter_map(|(before, word)| {
        let is_exponent =
            matches!(before, b'+' | b'-') && text[..word.start - 1].ends_with(['e', 'E']);
        let is_integer = text[word.clone()].bytes().all(|byte| byte.is_ascii_digit());
        (is_integer && !is_exponent).then(|| word.start - usize::from(before == b'-')..word.end)
    })
}

/// Where `text` has a tensor, memref or vector type that is not part of another.
pub(super) fn shaped_types(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    words(text).filter_map(move |(before, word)| {
        let is_keyword = matches!(&text[word.clone()], "tensor" | "memref" | "vector");
        if word.start < end || !is_keyword || b"@#!".contains(&before) {
            return None;
        }
        let mut depth = 0usize;
        let rest = text[word.end..].strip_prefix('<')?.as_bytes();
        let length = (0..rest.len()).find(|&at| {
            let is_arrow = at > 0 && rest[at - 1] == b'-';
            depth += usize::from(rest[at] == b'<');
            rest[at] == b'>' && !is_arrow && depth.checked_sub(1).map(|less| depth = less).is_none()
        })?;
        end = word.end + length + "<>".len();
        Some(word.start..end)
    })
}

/// The outermost symbols that `text` refers to, without `@`.
pub(super) fn symbols(text: &str) -> impl Iterator<Item = &str> {
    let references = ir::text::sigil_words(text, b"@");
    references.filter(|word| !text[..word.start].ends_with("::")).map(|word| &text[word][1..])
}

/// `text` with each of `ranges` for which `replacement` gives something replaced, if any is.
pub(super) fn replace<'t, R: AsRef<str>>(
    text: &'t str,
    ranges: impl IntoIterator<Item = Range<usize>>,
    mut replacement: impl FnMut(&'t str) -> Option<R>,
) -> Option<String> {
    let (mut result, mut copied) = (String::new(), 0);
    for range in ranges {
        if let Some(new) = replacement(&text[range.clone()]) {
            result.extend([&text[copied..range.start], new.as_ref()]);
            copied = range.end;
        }
    }
    (copied > 0).then(|| result + &text[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> Vec<&str> {
        ranges.map(|range| &text[range]).collect()
    }

    #[test]
    fn words_are_found_outside_strings_and_names() {
        let text = r#"[-3 : i8, "i1 7", @f32, dense<1.0e-07> : tensor<?x2xvector<[4]xf8E5M2>>]"#;
        assert_eq!(found(text, scalars(text)), ["i8", "f8E5M2"]);
        assert_eq!(found(text, integers(text)), ["-3", "4"]);
        assert_eq!(found(text, shaped_types(text)), ["tensor<?x2xvector<[4]xf8E5M2>>"]);
        assert_eq!(symbols("[@a::@b, @c]").collect::<Vec<_>>(), ["a", "c"]);
    }
}
