//! Places in a script's text, and errors that point at them.

use std::fmt::{self, Debug, Display};
use std::sync::Arc;

use bstr::ByteSlice;

use crate::diagnostic::Error;

/// A script's name and text.
pub(super) struct Source {
    pub name: String,
    pub text: Vec<u8>,
}

/// A byte of a script. It displays as `file:line`; lines are counted only then.
#[derive(Clone)]
pub struct Location {
    pub(super) source: Arc<Source>,
    pub(super) offset: usize,
}

/// How much of a long line is shown on each side of the caret.
const EXCERPT_REACH: usize = 100;

impl Location {
    /// For commands that the linker makes up itself.
    pub fn built_in() -> Self {
        Self { source: Arc::new(Source { name: "<built-in>".into(), text: Vec::new() }), offset: 0 }
    }

    /// The text of the assignment or data command that starts here, or as much of it as is on this line.
    pub fn statement(&self) -> &[u8] {
        let (text, mut depth, mut is_assignment) = (&self.source.text[self.offset..], 0, false);
        for (at, byte) in text.iter().enumerate() {
            match byte {
                b'=' if depth == 0 => is_assignment = true,
                b'(' => depth += 1,
                b')' if depth == 1 && !is_assignment => return &text[..=at],
                b')' if depth > 0 => depth -= 1,
                b')' | b';' | b'}' | b'\r' | b'\n' => return text[..at].trim_ascii_end(),
                _ => {}
            }
        }
        text
    }

    /// `file:line: message`, then the line and a caret.
    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        if self.source.text.is_empty() {
            return Error::new(format_args!("{}: {message}", self.source.name));
        }
        let (before, after) = self.source.text.split_at(self.offset);
        let before = &before[before.rfind_byte(b'\n').map_or(0, |newline| newline + 1)..];
        let before = before[before.len().saturating_sub(EXCERPT_REACH)..].as_bstr();
        let after = after.lines().next().unwrap_or_default();
        let after = after[..after.len().min(EXCERPT_REACH)].as_bstr();
        let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        Error::new(format_args!("{self}: {message}\n>>> {before}{after}\n>>> {indent}^"))
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = 1 + memchr::memchr_iter(b'\n', &self.source.text[..self.offset]).count();
        write!(f, "{}:{line}", self.source.name)
    }
}

impl Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}
