//! Undoing what mail programs, web pages and editors do to text.

use std::borrow::Cow;

use mail_parser::MessageParser;

use crate::pattern::patterns;

patterns! {
    STRING_OR_COMMENT = r#""(?:[^"\\\n]|\\.)*"|//.*"#;
    MAIL_HEADERS = r"\A(?:From .*\n)?(?:[!-9;-~]+:.*\n|[ \t].*\n)*(?i-u:content-type|mime-version):";
    COLOUR_CODE = r"\x1b\[[0-9;]*[mK]";
    HTML = r"(?im)<(?:html|body|pre|br|code)(?: [^<>\n]*|/)?>";
    /// Only HTML's own tags: LLVM's mails leave the brackets of `tensor<2xf32>` unescaped.
    INLINE_TAG = r"(?i)</?(?:span|code|font|tt|strong|em)(?: [^<>]*)?>|<a href[^<>]*>|</a>";
    BREAKING_TAG = r"(?i)</?(?:br|p|div|li|tr|td|h[1-6]|html|body)(?: [^<>]*=[^<>]*| ?/)?>";
    PRE_TAG = r"(?i)</?pre(?: [^<>]*)?>";
}

/// `text` with Unix line ends, and without a terminal's colour codes.
pub fn as_lines(mut text: Cow<'_, str>) -> Cow<'_, str> {
    if let Cow::Owned(uncoloured) = COLOUR_CODE.replace_all(&text, "") {
        text = uncoloured.into();
    }
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text,
    }
}

/// The decoded body, if `text` is a saved mail.
pub fn mail_body(text: &str) -> Option<String> {
    MAIL_HEADERS.find(text)?;
    let message = MessageParser::default().parse(text)?;
    Some(message.text_part(0)?.text_contents()?.to_owned())
}

/// What a typographic character stands in for.
fn plain_form(c: char) -> Option<&'static str> {
    match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => Some(""),
        '‘' | '’' => Some("'"),
        '“' | '”' => Some("\""),
        '‐' | '‑' | '–' | '−' => Some("-"),
        '—' => Some("--"),
        _ if !c.is_ascii() && c.is_whitespace() => Some(" "),
        _ => None,
    }
}

/// `text` with plain spaces, quotes and dashes.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        match plain_form(c) {
            Some(form) => result.push_str(form),
            None => result.push(c),
        }
    }
    result.into()
}

/// Like [`plain`], but a program whose strings and comments alone hold such characters means them.
pub fn plain_program(program: &str) -> Cow<'_, str> {
    let is_damaged = |code: &str| code.chars().any(|c| plain_form(c).is_some());
    match !program.is_ascii() && STRING_OR_COMMENT.split(program).any(is_damaged) {
        true => plain(program),
        false => program.into(),
    }
}

/// A line of MLIR without its strings and its comment.
pub fn code_of(line: &str) -> Cow<'_, str> {
    STRING_OR_COMMENT.replace_all(line, "")
}

/// Whether a line holds a tag that only a web page would.
pub fn is_html(line: &str) -> bool {
    HTML.is_match(&code_of(line))
}

/// The lines that a browser shows for a line of HTML. The edges of a `<pre>` become code fences.
pub fn html_lines(line: &str) -> Vec<String> {
    let line = INLINE_TAG.replace_all(line, "");
    let line = BREAKING_TAG.replace_all(&line, "\n");
    let line = PRE_TAG.replace_all(&line, "\n```\n");
    html_escape::decode_html_entities(&line).lines().map(str::to_owned).collect()
}
