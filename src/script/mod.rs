//! Linker scripts, version scripts and dynamic lists: their syntax, expressions and patterns.

pub mod ast;
mod location;
pub mod pattern;
mod pattern_set;
