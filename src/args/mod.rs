//! The command line: one option table, the lexer that reads it, and the resulting [`Config`].

mod config;

pub use config::*;

/// Build systems look for "GNU" here to learn which options they may pass.
pub const BANNER: &str = concat!("rld v", env!("CARGO_PKG_VERSION"), " (compatible with GNU linkers)");
