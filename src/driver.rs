//! One run of the `rld` program: arguments, the link with its trace, and the way out.

use std::ffi::OsString;
use std::io::Write;
use std::time::Instant;

use crate::args::{self, Command, Config};
use crate::diagnostic::{self, Context, Error, Result};
use crate::link::link;
use crate::session::{self, Session};
use crate::sys::{exit, mapping};

/// With less input, cleaning up is quicker than arranging not to wait for it.
const SLOW_CLEANUP: u64 = 4 << 20;

pub fn main(argv: &[OsString]) -> ! {
    let started = Instant::now();
    let outcome = args::parse(argv).and_then(|command| match command {
        Command::Print(text) => print(&text),
        Command::Greet(config) => greet(&config).and_then(|()| diagnostic::check_warnings()),
        Command::Link(config) => {
            let input_size = run(started, &config)?;
            if !config.no_fork && input_size >= SLOW_CLEANUP {
                exit::exit_before_cleanup(0);
            }
            Ok(())
        }
    });
    std::process::exit(outcome.map_err(|error| diagnostic::report(&error)).is_err().into())
}

fn print(text: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context(|| "cannot write to standard output"),
    }
}

fn greet(config: &Config) -> Result<()> {
    diagnostic::set_style(config.diagnostics);
    config.warnings.iter().for_each(diagnostic::warn);
    if config.print_banner { print(format!("{}\n", args::BANNER).as_bytes()) } else { Ok(()) }
}

/// Returns the size of the inputs.
fn run(started: Instant, config: &Config) -> Result<u64> {
    greet(config)?;
    session::check_not_map(&config.trace, config.map_file.as_deref())?;
    let session = Session::begin(started, &config.arguments, config.output_path(), &config.trace)?;
    mapping::on_truncation(session::abort);
    let linked = link(config);
    let traced = session.finish(&linked.as_ref().map(|_| ()).map_err(Clone::clone));
    Error::all([linked.as_ref().err().cloned(), traced.err()].into_iter().flatten())?;
    linked
}
