//! What each fuzz target does with its input. An error is a fine answer; a panic, a crash or a hang is a finding.
//!
//! The current folder must be one that `prepare` has filled. An input that is linked ends in four bytes that choose the
//! command line: the target and the kind of output, and then three of [`OPTIONS`].

use std::ffi::OsString;

use rld::analysis::diff::Diff;
use rld::analysis::json;
use rld::analysis::merge::{self, ninja};
use rld::analysis::model::Trace;
use rld::analysis::overview::Overview;
use rld::analysis::report::{self, Drawing};
use rld::analysis::summary::Summary;
use rld::analysis::terminal::Screen;
use rld::args::{self, Command};
use rld::diagnostic::{Context, Result};

const TARGETS: [&str; 2] = ["x86_64", "aarch64"];
const KINDS: [&str; 4] = ["-shared", "-pie", "-no-pie", "-r"];

/// Add at the end: stored inputs choose by position.
const OPTIONS: &[&str] = &[
    "",
    "--gc-sections",
    "--gc-sections --why-live=* --print-gc-sections=report",
    "--icf=all",
    "--icf=safe --print-icf-sections",
    "--eh-frame-hdr",
    "--emit-relocs",
    "--gdb-index",
    "--compress-debug-sections=zlib",
    "--strip-debug",
    "--discard-all",
    "-O0",
    "-O2",
    "-Map=report --cref",
    "--noinhibit-exec",
    "--unresolved-symbols=ignore-all -z muldefs",
    "-z notext --warn-textrel --warn-ifunc-textrel --warn-common",
    "-z pack-relative-relocs",
    "-z now -z separate-code",
    "-z force-ibt -z force-bti",
    "--export-dynamic --hash-style=sysv",
    "-Bsymbolic --default-symver",
    "--version-script=versions.map",
    "--wrap=helper --defsym=alias=main+1",
    "--no-relax --apply-dynamic-relocs",
    "--sort-section=alignment --sort-common",
    "--symbol-ordering-file=order.txt",
    "--oformat=binary",
    "--omagic",
    "--script=layout.ld",
    "--fix-cortex-a53-843419",
    "--trace-symbol=helper --why-extract=report --warn-backrefs",
    "--no-allow-shlib-undefined --as-needed",
    "--whole-archive",
    "--orphan-handling=warn --print-memory-usage",
    "--unique",
];

pub fn object(input: &[u8]) -> Result<()> {
    link_input(input, "input TARGET/helper.o TARGET/libshared.so")
}

pub fn archive(input: &[u8]) -> Result<()> {
    link_input(input, "TARGET/main.o input TARGET/libshared.so")
}

pub fn library(input: &[u8]) -> Result<()> {
    link_input(input, "TARGET/main.o TARGET/helper.o input")
}

/// A linker script, or a version script if it starts with `/*V`.
pub fn script(input: &[u8]) -> Result<()> {
    let option = if input.starts_with(b"/*V") { "--version-script" } else { "--script" };
    link_input(input, &format!("{option}=input TARGET/main.o TARGET/helper.o TARGET/libshared.so"))
}

/// The input is a response file.
pub fn arguments(input: &[u8]) -> Result<()> {
    // Without a slash, no option can name a file far from this folder.
    rld::ensure!(!input.contains(&b'/'), "the input has a slash");
    std::fs::write("input", input).context(|| "input")?;
    link(["rld", "--threads=1", "-Lx86_64", "@input"].map(OsString::from).to_vec())
}

/// A trace, or a `.ninja_log`, goes through every command of `rld-trace`.
pub fn trace(input: &[u8]) -> Result<()> {
    let known = || json::read(include_bytes!("../../testdata/traces/lld22.time-trace"));
    if input.starts_with(b"#") {
        return write_merged(known()?, ninja::parse(input)?);
    }
    let trace = json::read(input)?;
    let summaries = [Summary::of(&trace, "new"), Summary::of(&known()?, "old")];
    let mut screen = Screen::of(std::io::stdout(), Some(false));
    summaries[0].show(&mut screen);
    Overview::of(&summaries).show(&mut screen);
    for (old, new) in [(1, 0), (0, 1), (0, 0)] {
        _ = Diff::of(&summaries[old..=old], &summaries[new..=new], true).map(|diff| diff.show(&mut screen));
    }
    report::page(&summaries[..1], &[Drawing::of(trace, 1)]);
    write_merged(json::read(input)?, Vec::new())
}

fn write_merged(trace: Trace, builds: Vec<ninja::Build>) -> Result<()> {
    let merged = merge::merge(vec![("prog".into(), trace)], builds);
    json::write(&merged, &mut std::io::sink()).context(|| "the merged trace")
}

fn link_input(input: &[u8], files: &str) -> Result<()> {
    let (contents, &[kind, options @ ..]) = input.split_last_chunk::<4>().unwrap_or((input, &[0; 4]));
    std::fs::write("input", contents).context(|| "input")?;
    let (target, kind) = (TARGETS[usize::from(kind) % 2], KINDS[usize::from(kind) / 2 % KINDS.len()]);
    let options = options.map(|choice| OPTIONS[usize::from(choice) % OPTIONS.len()]).join(" ");
    // A partial link takes no shared library.
    let files = files.replace(if kind == "-r" { "TARGET/libshared.so" } else { "\0" }, "").replace("TARGET", target);
    // A script or a thin archive may name any file, and must not reach beyond this folder.
    let fence = "--remap-inputs=/*=absent --remap-inputs=*..*=absent";
    let line = format!("rld -o output --threads=1 {fence} {kind} {options} {files}");
    link(line.split_whitespace().map(OsString::from).collect())
}

fn link(argv: Vec<OsString>) -> Result<()> {
    let Command::Link(mut config) = args::parse(&argv)? else { return Ok(()) };
    // No plugin or program may run, whether an input names it or the linker finds it.
    (config.lto.plugin, config.error_handling_script) = (Some("./absent".into()), None);
    // One of these ends the process by design.
    config.lto.llvm_options.clear();
    config.lto.plugin_options.clear();
    rld::link::link(&config).map(drop)
}
