//! Telling the user what went wrong, and where.

mod input_sizes;
mod place;
mod relocations;
mod symbols;

pub use input_sizes::record_sizes;
pub use relocations::relocation_fault;
pub use symbols::check_duplicates;

use crate::diagnostic::{self, Result};
use crate::live::Live;
use crate::symbols::Program;

/// Fails if live code refers to something that the link cannot provide.
pub fn check_references(program: &Program, live: &Live) -> Result<()> {
    symbols::check_undefined(program, live)?;
    diagnostic::forgivable(program.config.noinhibit_exec, relocations::check_refused(program, live))
}
