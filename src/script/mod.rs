//! Linker scripts, version scripts and dynamic lists: their syntax, expressions and patterns.
//!
//! `cursor` reads words, `parse` builds the tree in [`ast`], [`eval`] computes expressions and [`version`] applies
//! version scripts. Nothing here opens a file.

pub mod ast;
mod cursor;
pub mod eval;
mod location;
pub mod outline;
mod parse;
pub mod pattern;
mod pattern_set;
pub mod version;
mod walk;

pub use parse::{Loader, parse, parse_defsym, parse_dynamic_list, parse_version_script};
