//! `--trace`, `--why-extract`, `--print-archive-stats` and `--warn-backrefs`.

use std::io::{self, Write};
use std::path::Path;

use hashbrown::HashMap;

use crate::args::Config;
use crate::diagnostic::{Result, printable, symbol_name, warn};
use crate::input::{Extraction, History, Inputs};
use crate::sys::sink::write_report;

pub fn report_loading(config: &Config, inputs: &Inputs, history: &History) -> Result<()> {
    if config.trace_files {
        let list = |out: &mut dyn Write| history.loaded.iter().try_for_each(|file| row(out, [file.to_string()]));
        write_report(Path::new("-"), &[], list)?;
    }
    if let Some(path) = &config.why_extract {
        write_report(path, &inputs.paths, |out| write_reasons(out, config, inputs, history))?;
    }
    if let Some(path) = &config.print_archive_stats {
        write_report(path, &inputs.paths, |out| write_statistics(out, inputs, history))?;
    }
    if config.warn_backrefs {
        history.extractions.iter().for_each(|extraction| warn_if_backward(config, extraction));
    }
    Ok(())
}

fn row<const N: usize>(out: &mut dyn Write, cells: [String; N]) -> io::Result<()> {
    writeln!(out, "{}", printable(&cells.join("\t")))
}

fn write_reasons(out: &mut dyn Write, config: &Config, inputs: &Inputs, history: &History) -> io::Result<()> {
    out.write_all(b"reference\textracted\tsymbol\n")?;
    history.extractions.iter().try_for_each(|&Extraction { member, symbol, referrer, .. }| {
        let reference = match referrer {
            Some(file) => file.to_string(),
            None if symbol == inputs.entry(config).unwrap_or(b"_start") => "--entry".into(),
            None if config.undefined_globs.iter().any(|glob| glob.matches(symbol)) => "--undefined-glob".into(),
            None => "<internal>".into(),
        };
        row(out, [reference, member.to_string(), symbol_name(symbol)])
    })
}

fn write_statistics(out: &mut dyn Write, inputs: &Inputs, history: &History) -> io::Result<()> {
    let mut loaded = HashMap::<&Path, usize>::new();
    history.loaded.iter().for_each(|file| *loaded.entry(file.path).or_default() += 1);
    out.write_all(b"members\textracted\tarchive\n")?;
    inputs.archives.iter().try_for_each(|archive| {
        let path = archive.contents.path;
        let extracted = loaded.get(path).copied().unwrap_or(0);
        row(out, [archive.member_count.to_string(), extracted.to_string(), path.display().to_string()])
    })
}

fn warn_if_backward(config: &Config, &Extraction { member, symbol, referrer, is_backward }: &Extraction) {
    let Some(referrer) = referrer.filter(|_| is_backward) else { return };
    let spellings = [member.to_string(), member.path.display().to_string()];
    let patterns = &config.warn_backrefs_exclude;
    if !patterns.iter().any(|pattern| spellings.iter().any(|name| pattern.matches(name.as_bytes()))) {
        warn(format_args!("backward reference detected: {} in {referrer} refers to {member}", symbol_name(symbol)));
    }
}
