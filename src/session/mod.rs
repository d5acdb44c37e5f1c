//! Everything around one link: its trace, summary, live tools, status line and jobserver tokens.
//!
//! A link can end in four ways: it returns, a thread [aborts](abort), a plugin calls `exit`, or a signal arrives.
//! All four go through [`end`], and the first to get there decides the outcome.

mod destination;
mod request;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use self::destination::Destination;
pub use self::destination::{check_not_input, check_not_map};
use self::request::Request;
use crate::analysis::model::{Link, Outcome, WHOLE_LINK};
use crate::analysis::recorded::{self, Setting};
use crate::analysis::summary::Summary;
use crate::analysis::terminal::Screen;
use crate::diagnostic::{self, Context, Error, Result};
use crate::parallel;
use crate::sys::{jobserver, lock, signals, status_line};
use crate::trace::{self, Scope};

/// How often memory is sampled between the ends of phases.
const SAMPLE_PERIOD: Duration = Duration::from_millis(20);
/// How long an interrupted link waits for a reader or a tool to take its trace.
const GRACE: Duration = Duration::from_secs(5);

/// A link in progress. It holds the `ExecuteLinker` phase open.
#[must_use = "call `finish`"]
pub struct Session {
    whole_link: Scope,
}

/// What a traced link still owes when it ends.
struct Pending {
    argv: Vec<OsString>,
    output: PathBuf,
    destination: Option<Destination>,
    granularity_us: u64,
    summary: bool,
}

/// Whoever ends the link holds this lock meanwhile.
static PENDING: Mutex<Option<Pending>> = Mutex::new(None);

impl Session {
    /// Call it on the main thread, with no file open. `argv` starts with the program's name.
    pub fn begin(started: Instant, argv: &[OsString], output: &Path, options: &trace::Options) -> Result<Self> {
        jobserver::connect();
        status_line::start(started);
        signals::at_exit(on_exit);
        let request = Request::new(options);
        if request.wants_recording() {
            trace::start(started, output, request.granularity_us);
        }
        let session = Self { whole_link: trace::phase!(WHOLE_LINK) };
        if trace::enabled()
            && let Err(error) = start_tracing(&request, argv, output)
        {
            session.finish(&Err(error.clone())).unwrap_or_else(|also| diagnostic::report(&also));
            return Err(error);
        }
        Ok(session)
    }

    /// Ends the link with `result`. The error, if any, is that of writing the trace.
    pub fn finish(self, result: &Result<()>) -> Result<()> {
        drop(self.whole_link);
        end(&mut lock(&PENDING), if result.is_ok() { Outcome::Ok } else { Outcome::Error })
    }
}

/// Reports `error`, ends the link and exits with status 1. Any thread may call it while the others are at work.
pub fn abort(error: &Error) -> ! {
    let mut pending = lock(&PENDING);
    diagnostic::report(error);
    end_abruptly(&mut pending, Outcome::Error);
    signals::exit_at_once(1)
}

/// The shortest slice that an LTO plugin should record, if its trace is wanted.
pub fn plugin_granularity_us() -> Option<u64> {
    // A summary needs no passes this short, and a large program has millions of them.
    const FOR_SUMMARY: u64 = 100;
    let pending = lock(&PENDING);
    let pending = pending.as_ref()?;
    pending.destination.as_ref().map(|_| pending.granularity_us).or(pending.summary.then_some(FOR_SUMMARY))
}

fn start_tracing(request: &Request, argv: &[OsString], output: &Path) -> Result<()> {
    let _phase = trace::phase!("Start tracing");
    let destination = request.target.as_ref().map_or(Ok(None), |target| Destination::open(target, output, argv))?;
    let (argv, summary, granularity_us) = (argv.to_vec(), request.options.summary, request.granularity_us);
    *lock(&PENDING) = Some(Pending { argv, output: output.into(), destination, granularity_us, summary });
    watch_for_signals()?;
    trace::tools::load(&request.options.tools, output)
}

/// Starts the thread that writes the trace of an interrupted link, whatever the main thread is stuck in.
fn watch_for_signals() -> Result<()> {
    let (sender, receiver) = std::sync::mpsc::channel::<signals::Interrupts>();
    let watch = move || {
        let Ok(mut interrupts) = receiver.recv() else { return };
        let signal = loop {
            match interrupts.wait(SAMPLE_PERIOD) {
                Some(signal) => break signal,
                None => trace::sample_memory(),
            }
        };
        let writer = std::thread::Builder::new().spawn(move || {
            // Held to the end, so that the main thread cannot go on to exit as if nothing had happened.
            let mut pending = lock(&PENDING);
            end_abruptly(&mut pending, Outcome::Interrupted);
            signals::die(signal)
        });
        if writer.is_ok() {
            std::thread::sleep(GRACE);
        }
        signals::die(signal)
    };
    // A link that may have no more threads still runs. Signals then kill it without a trace.
    if std::thread::Builder::new().spawn(watch).is_ok() {
        let _ = sender.send(signals::divert().context(|| "cannot watch for signals")?);
    }
    Ok(())
}

fn on_exit(status: i32) {
    // If the lock is taken, a tool has called `exit` while the link was ending.
    match PENDING.try_lock() {
        Ok(mut pending) => end_abruptly(&mut pending, if status == 0 { Outcome::Ok } else { Outcome::Error }),
        Err(_) => signals::clean_up(),
    }
}

fn end_abruptly(pending: &mut MutexGuard<Option<Pending>>, outcome: Outcome) {
    if let Err(error) = end(pending, outcome) {
        diagnostic::report(&error);
    }
    signals::clean_up();
}

fn end(pending: &mut MutexGuard<Option<Pending>>, outcome: Outcome) -> Result<()> {
    status_line::stop();
    let traced = pending.take().zip(trace::enabled().then(trace::stop));
    let written = traced.map_or(Ok(()), |(pending, recording)| pending.deliver(&recording, outcome));
    parallel::release_tokens();
    trace::tools::finish(outcome as u32);
    written
}

impl Pending {
    fn deliver(self, recording: &trace::Recording, outcome: Outcome) -> Result<()> {
        if self.destination.is_none() && !self.summary {
            return Ok(());
        }
        let written = std::fs::metadata(&self.output).ok().filter(|file| outcome == Outcome::Ok && file.is_file());
        let link = Link {
            output: self.output.display().to_string(),
            directory: std::env::current_dir().unwrap_or_default().display().to_string(),
            outcome,
            threads: parallel::threads_used() as u64,
            output_bytes: written.map(|file| file.len()),
            ..Link::default()
        };
        let argv = self.argv.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let trace = recorded::to_trace(recording, Setting { argv, link, granularity_us: self.granularity_us });
        let result = self.destination.map_or(Ok(()), |destination| destination.write(&trace, outcome));
        if self.summary {
            let mut screen = Screen::of(std::io::stderr(), diagnostic::style().color);
            Summary::of(&trace, "").show(&mut screen);
            // Nobody is left to tell when standard error is closed.
            let _ = std::io::stderr().write_all(screen.into_text().as_bytes());
        }
        // The process is about to exit, which frees it faster.
        std::mem::forget(trace);
        result
    }
}
