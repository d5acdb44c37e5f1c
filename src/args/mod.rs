//! The command line: one option table, the lexer that reads it, and the resulting [`Config`].
//!
//! To add an option, give it a field in `config.rs` and a row in `table/`. Help, the manual page, completions and
//! `docs/options.md` all come from that row.

mod builder;
mod config;
mod help;
mod lexer;
mod option;
mod response;
mod table;
#[cfg(test)]
mod tests;
mod values;

use std::ffi::OsString;

pub use config::*;

use crate::diagnostic::{Error, Result};

/// Build systems look for "GNU" here to learn which options they may pass.
pub const BANNER: &str = concat!("rld v", env!("CARGO_PKG_VERSION"), " (compatible with GNU linkers)");

#[derive(Debug)]
pub enum Command {
    Link(Box<Config>),
    /// `-v` without inputs, which is how builds try out other options.
    Greet(Box<Config>),
    /// Write this to standard output, and link nothing.
    Print(Vec<u8>),
}

/// Reads a command line that starts with the program's name.
pub fn parse(argv: &[OsString]) -> Result<Command> {
    let (arguments, response_files) = response::expand(argv)?;
    let mut builder = builder::Builder::default();
    let mut errors = Vec::new();
    let mut lexer = lexer::Lexer::new(arguments.get(1..).unwrap_or_default());
    while let Some(result) = lexer.apply_next(&mut builder) {
        if let Some(text) = builder.answer.take() {
            return Ok(Command::Print(text));
        }
        errors.extend(result.err());
    }
    Error::all(errors)?;
    builder.config.arguments = arguments;
    builder.config.response_files = response_files;
    builder.finish()
}

/// The entries of a file with one on each line, such as a symbol ordering file. `#` starts a comment.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = crate::text::without_byte_order_mark(text).split(|byte| matches!(byte, b'\n' | b'\r'));
    lines.map(<[u8]>::trim_ascii).filter(|line| !matches!(line, [] | [b'#', ..]))
}
