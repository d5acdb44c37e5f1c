//! Options that change what rld says and how it runs, and not what it writes.

use std::os::unix::ffi::OsStrExt;

use clap_complete::Shell;

use crate::args::option::{Opt, flag, toggle, with};
use crate::args::values::Value;
use crate::args::{BANNER, help};
use crate::diagnostic::Result;
use crate::{ensure, ld_dir};

/// More would only waste memory on stacks.
const MAX_THREADS: usize = 1024;

#[rustfmt::skip]
pub(super) const TRACING: &[Opt] = &[
    with!("--time-trace[=FILE]", "Write a trace of the link to OUTPUT.time-trace, or to FILE", |b, v| {
        b.config.trace.enabled = true;
        if !v.bytes.is_empty() {
            b.config.trace.file = Some(v.path());
        }
    }),
    with!("--time-trace-file=FILE", "Write the trace to FILE, into a folder, or to standard output for -", |b, v| {
        b.config.trace.enabled = true;
        b.config.trace.file = Some(v.path()).filter(|_| !v.bytes.is_empty());
    }),
    with!("--time-trace-granularity=N", "Leave out slices shorter than N microseconds (default: 500)",
        |b, v| b.config.trace.granularity_us = Some(v.number()?)),
    flag("--time-trace-summary", "Print where the time went to standard error", |b| b.config.trace.summary = true),
    with!("--time-trace-tool=LIBRARY", "Load a live tool; LIBRARY=ARG gives it an argument",
        |b, v| b.config.trace.tools.push(v.os_string())),
];

#[rustfmt::skip]
pub(super) const EXPLAINING: &[Opt] = &[
    with!("--Map=FILE", "Write a map of the output", |b, v| b.config.map_file = Some(v.path())),
    flag("-M --print-map", "Print the map", |b| _ = b.config.map_file.get_or_insert("-".into())),
    flag("--cref", "List the files that use each symbol, in the map if there is one", |b| b.config.cref = true),
    with!("--why-extract=FILE", "Write why each archive member was loaded",
        |b, v| b.config.why_extract = Some(v.path())),
    with!("--why-live=GLOB", "Print the references that keep each matching symbol",
        |b, v| b.config.why_live.push(v.pattern())),
    with!("--print-gc-sections[=FILE]", "List the sections that were removed",
        |b, v| b.config.print_gc_sections = Some(v.or("-").path())),
    flag("--no-print-gc-sections", "Undo --print-gc-sections", |b| b.config.print_gc_sections = None),
    toggle("--print-icf-sections | --no-print-icf-sections", "List the sections that were folded",
        |b, on| b.config.print_icf_sections = on),
    flag("--print-memory-usage", "Print how full each MEMORY region is", |b| b.config.print_memory_usage = true),
    with!("--print-archive-stats=FILE", "Write how many members each archive has and gave",
        |b, v| b.config.print_archive_stats = Some(v.path())),
    flag("-t --trace", "Print each input's name", |b| b.config.trace_files = true),
    with!("-y --trace-symbol=SYMBOL", "Print the files that define or use SYMBOL",
        |b, v| b.config.trace_symbols.push(v.name())),
    with!("--verbose[=N]", "Print each file as it is opened", |b, _| b.config.verbose = true),
    with!("--dependency-file=FILE", "Write the files that were read as a Make rule",
        |b, v| b.config.dependency_file = Some(v.path())),
    with!("--reproduce=FILE", "Write a tar file of the inputs and the command",
        |b, v| b.config.reproduce = Some(v.path())),
];

#[rustfmt::skip]
pub(super) const DIAGNOSTICS: &[Opt] = &[
    with!("--color-diagnostics[=auto|always|never]", "Colour messages (default: auto)",
        |b, v| b.config.diagnostics.color = v.or("always").choose(&[None, Some(true), Some(false)])?),
    flag("--no-color-diagnostics", "Do not colour messages", |b| b.config.diagnostics.color = Some(false)),
    with!("--demangle[=STYLE]", "Show symbols as the source writes them (default)",
        |b, v| b.config.diagnostics.demangle = v.bytes != b"none"),
    flag("--no-demangle", "Show symbols as the objects write them", |b| b.config.diagnostics.demangle = false),
    with!("--error-limit=N", "Show at most N errors; 0 shows all (default: 20)",
        |b, v| b.config.diagnostics.error_limit = v.number()?),
    toggle("--fatal-warnings | --no-fatal-warnings", "Treat warnings as errors",
        |b, on| b.config.diagnostics.fatal_warnings = on),
    flag("-w --no-warnings", "Print no warnings", |b| b.config.diagnostics.suppress_warnings = true),
    flag("--noinhibit-exec", "Write the output despite errors that leave it usable",
        |b| b.config.noinhibit_exec = true),
    with!("--error-handling-script=PROGRAM", "Run PROGRAM for each missing library and undefined symbol",
        |b, v| b.config.error_handling_script = Some(v.path())),
    toggle("--warn-common | --no-warn-common", "Warn when a common symbol meets another definition",
        |b, on| b.config.warn_common = on),
    toggle("--warn-backrefs | --no-warn-backrefs", "Warn about references to earlier archives, which GNU ld rejects",
        |b, on| b.config.warn_backrefs = on),
    with!("--warn-backrefs-exclude=GLOB", "Leave these archives out of --warn-backrefs",
        |b, v| b.config.warn_backrefs_exclude.push(v.pattern())),
    toggle("--warn-ifunc-textrel | --no-warn-ifunc-textrel", "Warn about indirect functions with text relocations",
        |b, on| b.config.warn_ifunc_textrel = on),
    flag("--warn-textrel --warn-shared-textrel", "Warn about text relocations", |b| b.config.warn_textrel = true),
    toggle("--warn-symbol-ordering | --no-warn-symbol-ordering", "Warn about symbols that cannot be ordered (default)",
        |b, on| b.config.no_warn_symbol_ordering = !on),
    flag("--no-warn-mismatch", "Accept sections of unknown types", |b| b.config.no_warn_mismatch = true),
];

#[rustfmt::skip]
pub(super) const RUNNING: &[Opt] = &[
    with!("--threads --thread-count[=N]", "Use N threads (default: one for each available core)",
        |b, v| b.config.threads = v.is_given.then(|| thread_count(v)).transpose()?).or_next_number(),
    flag("--no-threads", "Use one thread", |b| b.config.threads = Some(1)),
    toggle("--fork | --no-fork", "Return as soon as the output is whole, and free memory afterwards (default)",
        |b, on| b.config.no_fork = !on),
    toggle("--mmap-output-file | --no-mmap-output-file", "Write the output through a memory map",
        |b, on| b.config.mmap_output = Some(on)),
    with!("--rsp-quoting=posix|windows", "Quote response files as GNU tools do (default), or as Windows does",
        |_, v| v.choose(&[(); 2])?),
    flag("-v -V", "Print the version, and link if there are inputs", |b| b.config.print_banner = true),
    flag("--version", "Print the version", |b| b.answer = Some(format!("{BANNER}\n").into())),
    flag("--help --target-help", "Print this help", |b| b.answer = Some(help::help().into())),
    with!("--ld-dir", "Print a folder in which ld is rld, for gcc -B",
        |b, _| b.answer = Some([ld_dir::ensure()?.as_os_str().as_bytes(), b"\n"].concat())),
    with!("--print-manual", "Print the manual page", |b, _| b.answer = Some(help::manual()?)),
    with!("--print-completions=bash|zsh|fish", "Print a shell's completions",
        |b, v| b.answer = Some(help::completions(v.choose(&[Shell::Bash, Shell::Zsh, Shell::Fish])?))),
    flag("--print-sysroot", "Print the sysroot", |b| b.print_sysroot = true),
    flag("--print-output-format", "Print GNU ld's name for the format of -m", |b| b.print_output_format = true),
];

fn thread_count(value: Value) -> Result<usize> {
    let count: usize = value.number()?;
    ensure!(count > 0, "expected a positive integer, but got '0'");
    Ok(count.min(MAX_THREADS))
}
