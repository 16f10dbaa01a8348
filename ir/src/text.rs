//! Scanning the text of types and attributes, which the IR does not take apart.

use crate::MAX_NESTING;

/// Why a scan stopped, and at which byte.
pub(crate) struct ScanError(pub usize, pub String);

/// Whether `byte` may appear in an identifier after its first character.
pub fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

/// The end of the string literal that opens at `start`.
pub(crate) fn string_end(text: &str, start: usize) -> Result<usize, ScanError> {
    let mut at = start + 1;
    while let Some(offset) =
        text.as_bytes().get(at..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest))
    {
        at += offset;
        match text.as_bytes()[at] {
            b'"' => return Ok(at + 1),
            b'\\' => at += 2,
            _ => break,
        }
    }
    Err(ScanError(start, "this string has no closing quote".into()))
}

/// The end of the line that holds byte `at`.
pub(crate) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |offset| at + offset)
}

/// The end of the bracketed group that opens at `start`.
pub(crate) fn group_end(text: &str, start: usize) -> Result<usize, ScanError> {
    let bytes = text.as_bytes();
    let mut closers = smallvec::SmallVec::<[u8; 16]>::new();
    // The depth outside the `<...>` of a dialect's type or attribute, where MLIR counts only brackets.
    let mut dialect_body = None;
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        let next = bytes.get(at + 1).copied();
        match byte {
            b'"' => at = string_end(text, at)? - 1,
            b'/' if next == Some(b'/') && dialect_body.is_none() => at = line_end(text, at) - 1,
            b'-' if next == Some(b'>') => at += 1,
            // `<=` and `>=` are the comparisons of affine sets.
            b'<' if next == Some(b'=') && at > start && dialect_body.is_none() => {}
            b'>' if closers.last() != Some(&b'>') => {}
            b'(' => closers.push(b')'),
            b'[' | b'{' => closers.push(byte + 2),
            b'<' => {
                let name = || bytes[..at].iter().rev().find(|&&byte| !is_identifier_byte(byte));
                if dialect_body.is_none() && matches!(name(), Some(b'#' | b'!')) {
                    dialect_body = Some(closers.len());
                }
                closers.push(b'>');
            }
            b')' | b']' | b'}' | b'>' => match closers.pop() {
                Some(closer) if closer != byte => {
                    let (closer, byte) = (closer as char, byte as char);
                    return Err(ScanError(at, format!("expected `{closer}`, found `{byte}`")));
                }
                _ if closers.is_empty() => return Ok(at + 1),
                _ => dialect_body = dialect_body.filter(|&outside| outside < closers.len()),
            },
            _ => {}
        }
        if closers.len() > MAX_NESTING {
            return Err(ScanError(at, format!("nested more than {MAX_NESTING} levels deep")));
        }
        at += 1;
    }
    Err(ScanError(start, "this bracket is never closed".into()))
}

/// The first byte from `start` on, outside brackets and strings, that `stop` accepts.
pub(crate) fn scan_to(
    text: &str,
    start: usize,
    stop: impl Fn(u8) -> bool,
) -> Result<usize, ScanError> {
    let bytes = text.as_bytes();
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        at = match byte {
            b'-' if bytes.get(at + 1) == Some(&b'>') => at + 2,
            _ if stop(byte) => break,
            b'"' => string_end(text, at)?,
            b'(' | b'[' | b'{' | b'<' => group_end(text, at)?,
            _ => at + 1,
        };
    }
    Ok(at)
}

/// Splits at the first `separator` (ASCII) outside brackets and strings, and trims both sides.
pub fn split_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = scan_to(text, 0, |byte| byte == separator).ok()?;
    Some((text.get(..at)?.trim(), text.get(at + 1..)?.trim()))
}

/// The comma-separated items of `text`, trimmed. Commas in brackets and strings do not count.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let item;
        (item, rest) = split_once(rest, b',').unwrap_or((rest, ""));
        (!item.is_empty() || !rest.is_empty()).then_some(item)
    })
}

/// What stands between `prefix` and the last character: `inside("array<i32: 1>", "array<")`.
pub fn inside<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    text.strip_prefix(prefix)?.strip_suffix([')', ']', '}', '>'])
}

/// The numbers of a dense array attribute such as `array<i32: 1, 2>`.
pub fn integer_array(attribute: &str) -> Option<Vec<i64>> {
    let items = inside(attribute, "array<")?.split_once(':').map_or("", |(_, items)| items);
    split_list(items).map(|item| item.parse().ok()).collect()
}

/// A dense array attribute of `element` type: the reverse of [`integer_array`].
pub fn format_array<T: std::fmt::Display>(
    element: &str,
    items: impl IntoIterator<Item = T>,
) -> String {
    match itertools::join(items, ", ") {
        items if items.is_empty() => format!("array<{element}>"),
        items => format!("array<{element}: {items}>"),
    }
}

/// The ranges of the words in `text` that start with one of `sigils`, outside strings.
pub fn sigil_words(text: &str, sigils: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at = if byte == b'"' { string_end(text, at).ok()? } else { at + 1 };
            if sigils.contains(&byte) {
                at += bytes[at..].iter().take_while(|&&b| is_identifier_byte(b)).count();
                return Some(start..at);
            }
        }
        None
    })
}

/// `text` with each `#alias` and `!alias` that `lookup` knows replaced; `None` if there is none.
pub fn substitute_aliases<'v>(
    text: &str,
    lookup: impl Fn(&str) -> Option<&'v str>,
) -> Option<String> {
    let (mut result, mut copied) = (String::new(), 0);
    for word in sigil_words(text, b"#!") {
        // `#gpu<...>` is a dialect's attribute even if an alias has the same name.
        if let Some(value) =
            lookup(&text[word.clone()]).filter(|_| !text[word.end..].starts_with('<'))
        {
            result += &text[copied..word.start];
            result += value;
            copied = word.end;
        }
    }
    (copied > 0).then(|| result + &text[copied..])
}
