//! Reads a script's text piece by piece, across `INCLUDE`s.
//!
//! There is no token stream, because what makes a word depends on the place: `a*b` is one pattern, but three pieces
//! of an expression. The parser says which [`Alphabet`] it expects. The cursor always rests after blanks and comments.

use std::sync::Arc;

use bstr::ByteSlice;

use super::location::{Location, Source};
use crate::diagnostic::{Error, Result};
use crate::text::without_byte_order_mark;

const MAX_INCLUDES: usize = 10_000;
const MAX_INCLUDED_BYTES: usize = 256 << 20;

pub(super) struct Cursor {
    here: Location,
    /// Where to go on in each file that is in the middle of an `INCLUDE`.
    includers: Vec<Location>,
    includes: usize,
    included_bytes: usize,
}

/// The bytes that an unquoted word may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    /// Symbols, numbers and keywords.
    Symbol,
    /// Sections, regions and segments.
    Name,
    /// Paths and patterns.
    Path,
    /// Version scripts.
    Version,
}

impl Alphabet {
    /// The word that `text` starts with.
    fn word(self, text: &[u8]) -> &[u8] {
        let holds = |byte: u8| match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'@' | 0x80.. => true,
            ..=b' ' | 0x7f | b'{' | b'}' | b';' | b'"' => false,
            b'(' | b')' | b',' | b'<' | b'>' | b'&' | b'|' => self == Self::Version,
            b':' | b'=' => matches!(self, Self::Path | Self::Version),
            _ => self != Self::Symbol,
        };
        // Inside a path, `/*` is a folder and a wildcard.
        let is_comment = |at: usize| (at == 0 || self != Self::Path) && text[at..].starts_with(b"/*");
        &text[..(0..text.len()).find(|&at| !holds(text[at]) || is_comment(at)).unwrap_or(text.len())]
    }
}

impl Cursor {
    pub fn new(name: String, text: &[u8]) -> Self {
        let mut cursor = Self { here: start_of(name, text), includers: Vec::new(), includes: 0, included_bytes: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn location(&self) -> Location {
        self.here.clone()
    }

    /// What is left of the current file.
    pub fn rest(&self) -> &[u8] {
        &self.here.source.text[self.here.offset..]
    }

    pub fn at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn at(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    /// What follows the next `length` bytes and any blanks.
    pub fn after(&self, length: usize) -> &[u8] {
        skip_blanks(&self.rest()[length..])
    }

    pub fn advance(&mut self, length: usize) {
        self.here.offset = self.here.source.text.len() - self.after(length).len();
        while self.at_end()
            && let Some(includer) = self.includers.pop()
        {
            self.here = includer;
        }
    }

    /// Takes `punctuation` if it is next.
    pub fn eat(&mut self, punctuation: &str) -> bool {
        self.at(punctuation) && {
            self.advance(punctuation.len());
            true
        }
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("'{punctuation}'"))) }
    }

    /// The next unquoted word, which may be empty.
    pub fn peek(&self, alphabet: Alphabet) -> &[u8] {
        alphabet.word(self.rest())
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at(keyword) && self.peek(Alphabet::Symbol).len() == keyword.len() && self.eat(keyword)
    }

    /// Takes `keyword` and `punctuation` if both are next, in that order.
    pub fn eat_pair(&mut self, keyword: &str, punctuation: &str) -> bool {
        self.at(keyword)
            && self.after(keyword.len()).starts_with(punctuation.as_bytes())
            && self.eat(keyword)
            && self.eat(punctuation)
    }

    /// Takes `keyword(`.
    pub fn eat_call(&mut self, keyword: &str) -> bool {
        self.eat_pair(keyword, "(")
    }

    /// The next word or quoted string, and its length in the text.
    pub fn peek_word(&self, alphabet: Alphabet) -> Option<(&[u8], usize)> {
        match self.rest() {
            [b'"', quoted @ ..] => quoted.find_byte(b'"').map(|end| (&quoted[..end], end + 2)),
            _ => Some(self.peek(alphabet)).filter(|word| !word.is_empty()).map(|word| (word, word.len())),
        }
    }

    /// Takes a word or a quoted string. `what` describes it in an error.
    pub fn word(&mut self, alphabet: Alphabet, what: &str) -> Result<Vec<u8>> {
        let (word, length) = self.peek_word(alphabet).ok_or_else(|| self.expected(what))?;
        let word = word.to_vec();
        self.advance(length);
        Ok(word)
    }

    /// Goes on in another file, in place of the next `length` bytes.
    pub fn include(&mut self, length: usize, name: String, text: &[u8]) -> Result<()> {
        if self.includers.iter().chain([&self.here]).any(|open| open.source.name == name) {
            return Err(self.here.error(format_args!("there is a cycle in linker script INCLUDEs: {name}")));
        }
        self.includes += 1;
        self.included_bytes += text.len();
        if self.includes > MAX_INCLUDES || self.included_bytes > MAX_INCLUDED_BYTES {
            let mebibytes = MAX_INCLUDED_BYTES >> 20;
            return Err(self
                .here
                .error(format_args!("INCLUDE is limited to {MAX_INCLUDES} files and {mebibytes} MiB")));
        }
        self.here.offset = self.here.source.text.len() - self.after(length).len();
        self.includers.push(std::mem::replace(&mut self.here, start_of(name, text)));
        self.advance(0);
        Ok(())
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.peek_word(Alphabet::Name) {
            _ if self.at("/*") => return self.here.error("unclosed comment"),
            _ if self.at_end() => return self.here.error(format_args!("{what} expected, but the file ends")),
            None if self.at("\"") => return self.here.error("unclosed quote"),
            None => &self.rest()[..1],
            Some((word, _)) => &word[..word.len().min(80)],
        };
        self.here.error(format_args!("{what} expected, but got '{}'", found.as_bstr()))
    }
}

fn start_of(name: String, text: &[u8]) -> Location {
    Location { source: Arc::new(Source { name, text: without_byte_order_mark(text).to_vec() }), offset: 0 }
}

/// Stops at a comment that is never closed, where no word can start.
fn skip_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [b' ' | b'\t'..=b'\r', rest @ ..] => rest,
            [b'#', rest @ ..] => &rest[rest.find_byteset(b"\r\n").unwrap_or(rest.len())..],
            [b'/', b'*', rest @ ..] if let Some(end) = rest.find("*/") => &rest[end + 2..],
            _ => return text,
        };
    }
}
