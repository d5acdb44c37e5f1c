//! Reports on where a link's inputs came from: which files were read, and why archive members were loaded.

mod depfile;
mod extraction;
mod reproduce;

use std::io::{self, Write};
use std::path::Path;

pub use extraction::report_loading;
use hashbrown::HashSet;

use crate::args::Config;
use crate::diagnostic::{Result, printable};
use crate::input::Inputs;
use crate::sys::sink::write_report;
use crate::trace;

/// `--verbose`, `--dependency-file` and `--reproduce`. They matter most when the link goes on to fail.
pub fn record_files(config: &Config, inputs: &Inputs) -> Result<()> {
    if !config.verbose && config.dependency_file.is_none() && config.reproduce.is_none() {
        return Ok(());
    }
    let _phase = trace::phase!("Record input files");
    let mut seen = HashSet::new();
    let paths = inputs.paths.iter().copied().chain(named_by_options(config));
    let paths: Vec<&Path> = paths.filter(|path| seen.insert(path.as_os_str())).collect();
    if config.verbose {
        let lines: String = paths.iter().map(|path| format!("rld: {}\n", path.display())).collect();
        // Nobody is left to tell when standard error is closed.
        let _ = io::stderr().write_all(printable(&lines).as_bytes());
    }
    if let Some(path) = &config.dependency_file {
        write_report(path, &paths, |out| depfile::write(out, inputs.output_path(config), &paths))?;
    }
    if let Some(path) = &config.reproduce {
        write_report(path, &paths, |out| reproduce::write(out, path, config, inputs, &paths))?;
    }
    Ok(())
}

fn named_by_options(config: &Config) -> impl Iterator<Item = &Path> {
    let lists = [&config.version_scripts, &config.dynamic_lists, &config.export_dynamic_symbol_lists];
    let singles = [&config.symbol_ordering_file, &config.retain_symbols_file];
    lists.into_iter().flatten().chain(singles.into_iter().flatten()).chain(&config.response_files).map(AsRef::as_ref)
}
