//! Telling the user what went wrong and where, and why the output is as it is.
//!
//! Nothing here runs, beyond a test of a flag or of an empty list, unless the link has something to say.

mod causes;
mod cross_references;
mod duplicates;
mod input_sizes;
mod map;
mod place;
mod raw_symbols;
mod references;
mod relocations;
mod removed;
mod report;
mod traced_symbols;
mod undefined;
mod warnings;
mod why_live;

pub use duplicates::check_duplicates;
pub use relocations::relocation_fault;
pub use traced_symbols::trace_symbols;
pub use why_live::why_live;

use crate::diagnostic::{self, Error, Result};
use crate::live::Live;
use crate::symbols::Program;
use crate::synthetic::Image;

/// Fails if live code refers to something that the link cannot provide.
pub fn check_references(program: &Program, live: &Live) -> Result<()> {
    warnings::about_references(program, live);
    let undefined = undefined::check(program, live);
    let refused = diagnostic::forgivable(program.config.noinhibit_exec, relocations::check_refused(program, live));
    Error::all([undefined.err(), refused.err()].into_iter().flatten())
}

/// Writes the reports about the finished layout. They come before the output, and so can explain an overflow in it.
pub fn describe(image: &Image) -> Result<()> {
    input_sizes::record_sizes(image.locator);
    removed::list_collected(image.program, &image.locator.kept.live)?;
    removed::list_folded(image.program, &image.locator.kept.folds)?;
    let (program, config) = (image.program, image.program.config);
    let path = match &config.map_file {
        Some(given) => map::path(program, given),
        None if config.cref => "-".into(),
        None => return Ok(()),
    };
    report::stream(&path, |emit| {
        if config.map_file.is_some() {
            map::draw(image.locator, emit)?;
        }
        if config.cref { emit(&cross_references::table(program, &image.locator.kept.live)) } else { Ok(()) }
    })
}
