//! `rld-trace`: summarises, compares, merges and draws link traces. `docs/rld-trace.md` is its manual.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, SystemTime};

use clap::{Args, Parser, Subcommand};
use hashbrown::HashSet;
use rld::analysis::diff::Diff;
use rld::analysis::merge::{self, ninja};
use rld::analysis::overview::Overview;
use rld::analysis::report::{self, Drawing};
use rld::analysis::summary::Summary;
use rld::analysis::terminal::Screen;
use rld::analysis::{files, json};
use rld::diagnostic::{Context, Error, Result, printable};
use rld::ensure;
use rld::sys::signals;
use rld::sys::sink::Sink;
use rustix::process::{Pid, Signal, kill_process};

/// As with `diff` and `grep`, 1 is an answer and 2 is an error.
const SLOWER: u8 = 1;
const FAILED: u8 = 2;

/// Shows where a build's links spend their time.
///
/// Reads the traces of rld, lld and clang, and any other in LLVM's format.
#[derive(Parser)]
#[command(name = "rld-trace", version, after_help = "Start with:  rld-trace record -- ninja")]
struct Cli {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Say why a link, or a whole build's links, took as long as they did
    Summary {
        #[command(flatten)]
        traces: Traces,
        /// Print JSON, with every row
        #[arg(long)]
        json: bool,
    },
    /// Show what changed between two links or two builds, largest first
    Diff {
        /// A trace, a folder of traces, or - for standard input
        old: PathBuf,
        /// The same, after the change
        new: PathBuf,
        /// Exit with status 1 if the total time grew by more than this
        #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
        fail_above: Option<f64>,
        /// Print JSON, with every row
        #[arg(long)]
        json: bool,
    },
    /// Put traces on one timeline for Perfetto, with a process for each
    Merge {
        #[command(flatten)]
        traces: Traces,
        /// Add the build's steps from this .ninja_log
        #[arg(long, value_name = "FILE")]
        ninja_log: Option<PathBuf>,
        /// The trace to write, or - for standard output
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Write one HTML page that works offline
    Report {
        #[command(flatten)]
        traces: Traces,
        /// The page to write, or - for standard output
        #[arg(short, long, value_name = "FILE.html")]
        output: PathBuf,
    },
    /// Run a build with every link traced, then print the summary
    Record {
        /// Keep the traces here [default: a new temporary folder]
        #[arg(short, long, value_name = "FOLDER")]
        output: Option<PathBuf>,
        /// The build's command. Its exit status is passed on
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
}

#[derive(Args)]
struct Traces {
    /// Traces, folders to search for traces, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

fn main() -> ExitCode {
    ExitCode::from(run(Cli::parse().action).unwrap_or_else(|error| {
        complain(&error);
        FAILED
    }))
}

fn run(action: Action) -> Result<u8> {
    match action {
        Action::Summary { traces, json } => summarize(&files::summaries(&traces.paths)?, json)?,
        Action::Diff { old, new, fail_above, json } => {
            let are_single_files = !old.is_dir() && !new.is_dir();
            let diff = Diff::of(&files::summaries(&[old])?, &files::summaries(&[new])?, are_single_files)?;
            print(&diff, Diff::show, json)?;
            if let Some(limit) = fail_above.filter(|&limit| diff.percent > limit) {
                note(&format!("the total time grew by {:.1}%, which is more than {limit}%", diff.percent));
                return Ok(SLOWER);
            }
        }
        Action::Merge { traces, ninja_log, output } => {
            let parse = |log: &PathBuf| {
                ninja::parse(&files::contents(log).context(|| log.display())?)
                    .map_err(|error| error.within(log.display()))
            };
            let builds = ninja_log.as_ref().map_or(Ok(Vec::new()), parse)?;
            let sink = open_output(&output, traces.paths.iter().chain(&ninja_log))?;
            let traces = files::read(&traces.paths, |source, trace| {
                (trace.link.as_ref().map_or_else(|| source.subject(), |link| link.output.clone()), trace)
            })?;
            let merged = merge::merge(traces, builds);
            sink.write(|file| json::write(&merged, file)).context(|| output.display())?;
        }
        Action::Report { traces, output } => {
            let sink = open_output(&output, &traces.paths)?;
            let count = files::find(&traces.paths)?.len();
            let views =
                files::read(&traces.paths, |source, trace| (source.summarize(&trace), Drawing::of(trace, count)))?;
            let (summaries, drawings): (Vec<_>, Vec<_>) = views.into_iter().unzip();
            let page = report::page(&summaries, &drawings);
            sink.write(|file| file.write_all(page.as_bytes())).context(|| output.display())?;
        }
        Action::Record { output, command } => return record(output, &command),
    }
    Ok(0)
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse::<f64>().ok();
    percent.filter(|percent| percent.is_finite() && *percent >= 0.0).ok_or("it must be a number, 0 or more")
}

fn open_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Sink> {
    let sink = Sink::open(output).context(|| output.display())?;
    ensure!(!inputs.into_iter().any(|input| sink.is_file_at(input)), "{}: it is also an input", output.display());
    Ok(sink)
}

fn summarize(summaries: &[Summary], json: bool) -> Result<()> {
    match summaries {
        [summary] => print(summary, Summary::show, json),
        _ => print(&Overview::of(summaries), Overview::show, json),
    }
}

fn print<T: serde::Serialize>(answer: &T, show: fn(&T, &mut Screen), as_json: bool) -> Result<()> {
    let text = if as_json {
        json::inert(&serde_json::to_string_pretty(answer).context(|| "cannot make JSON")?).into_owned() + "\n"
    } else {
        let mut screen = Screen::of(io::stdout(), None);
        show(answer, &mut screen);
        screen.into_text()
    };
    Sink::open(Path::new("-"))
        .and_then(|sink| sink.write(|out| out.write_all(text.as_bytes())))
        .context(|| "standard output")
}

fn record(folder: Option<PathBuf>, command: &[OsString]) -> Result<u8> {
    let is_temporary = folder.is_none();
    let folder = folder.unwrap_or_else(|| {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        std::env::temp_dir().join(format!("rld-traces-{time}"))
    });
    let folders = [std::path::absolute(&folder).context(|| folder.display())?];
    let created = if is_temporary { std::fs::create_dir(&folder) } else { std::fs::create_dir_all(&folder) };
    created.context(|| folder.display())?;
    let earlier: HashSet<PathBuf> = files::find(&folders)?.into_iter().map(|source| source.path).collect();

    let status = match run_build(Command::new(&command[0]).args(&command[1..]).env("RLD_TIME_TRACE", &folders[0])) {
        Ok(status) => {
            // The build's status matters more than any trouble with its traces.
            summarize_new_traces(&folders, &earlier).unwrap_or_else(|error| complain(&error));
            status.code().or(status.signal().map(|signal| 128 + signal)).map_or(FAILED, |code| code as u8)
        }
        Err(cause) => {
            note(&format!("error: cannot run {}: {cause}", command[0].display()));
            // What a shell would answer.
            if cause.kind() == io::ErrorKind::NotFound { 127 } else { 126 }
        }
    };
    if is_temporary {
        // This removes it only if it is empty.
        let _ = std::fs::remove_dir(&folder);
    }
    Ok(status)
}

/// Passes signals on to the build, and outlives it to summarise what was linked until then.
fn run_build(command: &mut Command) -> io::Result<ExitStatus> {
    let mut interrupts = signals::divert()?;
    let mut build = command.spawn()?;
    loop {
        if let Some(status) = build.try_wait()? {
            return Ok(status);
        }
        if let Some(signal) = interrupts.wait(Duration::from_millis(20)).and_then(Signal::from_named_raw) {
            kill_process(Pid::from_child(&build), signal)?;
        }
    }
}

fn summarize_new_traces(folders: &[PathBuf; 1], earlier: &HashSet<PathBuf>) -> Result<()> {
    let mut sources = files::find(folders)?;
    sources.retain(|source| !earlier.contains(&source.path));
    let summaries = files::read_each(&sources, |source, trace| source.summarize(&trace))?;
    if summaries.is_empty() {
        note(NO_LINK);
    } else {
        summarize(&summaries, false)?;
        note(&format!(
            "the traces are in {0}\n  To explore them: rld-trace report {0} -o links.html",
            folders[0].display()
        ));
    }
    Ok(())
}

const NO_LINK: &str = "no link used rld. Either nothing needed linking, or the build uses another linker. To use rld:
  gcc, g++   -B\"$(rld --ld-dir)\"
  clang      --ld-path=rld
  CMake      LDFLAGS=-B\"$(rld --ld-dir)\", when first configuring
  cargo      RUSTFLAGS=\"-Clinker-features=-lld -Clink-arg=-B$(rld --ld-dir)\"";

fn complain(error: &Error) {
    error.messages().iter().for_each(|message| note(&format!("error: {message}")));
}

fn note(message: &str) {
    // Nobody is left to tell when standard error is closed.
    let _ = writeln!(io::stderr(), "rld-trace: {}", printable(message));
}
