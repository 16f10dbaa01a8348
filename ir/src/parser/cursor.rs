//! Tokens. The cursor always rests on a character boundary, after any space and comments.

use crate::text::{self, ScanError};

pub(super) type Scanned<T> = Result<T, ScanError>;

pub(super) struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Cursor { text, at: 0 };
        cursor.take(0);
        cursor
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn sees(&self, token: &str) -> bool {
        self.text.as_bytes()[self.at..].starts_with(token.as_bytes())
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.take(self.at + token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Scanned<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expected(&self, what: &str) -> ScanError {
        let found = match self.text[self.at..].chars().next() {
            Some(found) => format!("`{}`", found.escape_debug()),
            None => "the end of the input".into(),
        };
        ScanError(self.at, format!("expected {what}, found {found}"))
    }

    /// Consumes up to `end`, and the space after it.
    fn take(&mut self, end: usize) -> &'a str {
        let taken = &self.text[self.at..end];
        self.at = end;
        loop {
            match self.peek() {
                Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                Some(b'/') if self.sees("//") => self.at = text::line_end(self.text, self.at),
                _ => return taken,
            }
        }
    }

    /// Unicode's other spaces, such as a no-break space, are no value either.
    fn is_blank_to(&self, end: usize) -> bool {
        self.text[self.at..end].trim_start().is_empty()
    }

    fn word_end(&self, from: usize, dashes: bool) -> usize {
        let allowed = |&&byte: &&u8| text::is_identifier_byte(byte) || (dashes && byte == b'-');
        from + self.text.as_bytes()[from..].iter().take_while(allowed).count()
    }

    /// A name such as `%x` or `^bb1`, with its sigil.
    pub fn name(&mut self, sigil: u8, what: &str) -> Scanned<&'a str> {
        if self.peek() == Some(sigil) {
            let end = self.word_end(self.at + 1, true);
            if end > self.at + 1 {
                return Ok(self.take(end));
            }
        }
        Err(self.expected(what))
    }

    pub fn number(&mut self) -> Scanned<usize> {
        let end = self.word_end(self.at, false);
        let number = self.text[self.at..end].parse().map_err(|_| self.expected("a number"))?;
        self.take(end);
        Ok(number)
    }

    /// A string literal with its quotes.
    pub fn string(&mut self) -> Scanned<&'a str> {
        Ok(self.take(text::string_end(self.text, self.at)?))
    }

    pub fn key(&mut self) -> Scanned<&'a str> {
        match self.word_end(self.at, false) {
            _ if self.sees("\"") => self.string(),
            end if end > self.at => Ok(self.take(end)),
            _ => Err(self.expected("an attribute name")),
        }
    }

    /// A value in a dictionary or between angle brackets.
    pub fn attribute(&mut self) -> Scanned<&'a str> {
        let ends = |byte| matches!(byte, b',' | b'}' | b'>' | b')' | b']' | b'/');
        match text::scan_to(self.text, self.at, ends)? {
            end if self.is_blank_to(end) => Err(self.expected("an attribute")),
            end => Ok(self.take(end).trim_end()),
        }
    }

    /// The right side of an alias, which runs to the end of its line unless plainly continued.
    pub fn alias_value(&mut self) -> Scanned<&'a str> {
        let start = self.at;
        loop {
            let end = text::scan_to(self.text, self.at, |byte| matches!(byte, b'\n' | b'/'))?;
            if self.is_blank_to(end) {
                return Err(self.expected("an attribute or a type"));
            }
            self.take(end);
            let value = self.text[start..end].trim_end();
            if !(value.ends_with(':') || value.ends_with("->") || self.sees(":") || self.sees("->"))
            {
                return Ok(value);
            }
        }
    }

    pub fn ty(&mut self) -> Scanned<&'a str> {
        let start = self.at;
        if !self.sees("(") {
            return self.named_type();
        }
        self.take(text::group_end(self.text, self.at)?);
        self.expect("->")?;
        let results_start = self.at;
        let results = match self.sees("(") {
            true => self.take(text::group_end(self.text, self.at)?),
            false => self.named_type()?,
        };
        Ok(&self.text[start..results_start + results.len()])
    }

    fn named_type(&mut self) -> Scanned<&'a str> {
        if !self.peek().is_some_and(|byte| byte == b'!' || byte.is_ascii_alphabetic()) {
            return Err(self.expected("a type"));
        }
        let start = self.at;
        let name = self.take(self.word_end(self.at + 1, self.sees("!")));
        if !self.sees("<") {
            return Ok(name);
        }
        let end = text::group_end(self.text, self.at)?;
        self.take(end);
        Ok(&self.text[start..end])
    }

    pub fn location(&mut self) -> Scanned<Option<&'a str>> {
        if !self.sees("loc(") {
            return Ok(None);
        }
        Ok(Some(self.take(text::group_end(self.text, self.at + "loc".len())?)))
    }

    /// A `{-# ... #-}` section.
    pub fn metadata(&mut self) -> Scanned<&'a str> {
        Ok(self.take(text::group_end(self.text, self.at)?))
    }
}
