//! rld: an ELF linker for Linux that traces itself. `docs/architecture.md` is the code map.

pub mod analysis;
pub mod args;
pub mod cxx_names;
pub mod diagnostic;
pub mod ld_dir;
pub mod parallel;
pub mod script;
pub mod session;
pub mod source_lines;
pub mod sys;
pub mod trace;
