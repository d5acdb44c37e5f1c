//! Errors and warnings.
//!
//! A pass returns its errors as one [`Error`], in input order, so threads never decide the order of messages.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more messages for the user. Boxed so that a `Result` stays one word in hot loops.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Messages>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Messages(Vec<String>);

impl Error {
    #[cold]
    pub fn new(message: impl Display) -> Self {
        crate::trace::note_error();
        Self(Box::new(Messages(vec![message.to_string()])))
    }

    /// Fails with all of `errors`, if there are any.
    pub fn all(errors: impl IntoIterator<Item = Error>) -> Result<()> {
        let messages: Vec<String> = errors.into_iter().flat_map(|error| error.0.0).collect();
        if messages.is_empty() { Ok(()) } else { Err(Self(Box::new(Messages(messages)))) }
    }

    /// Puts `place` and a colon before each message.
    #[cold]
    pub fn within(mut self, place: impl Display) -> Self {
        for message in &mut self.0.0 {
            *message = format!("{place}: {message}");
        }
        self
    }

    pub fn messages(&self) -> &[String] {
        &self.0.0
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.messages().join("\n"))
    }
}

/// The values of `results`, or all of their errors.
pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut errors = Vec::new();
    let values = results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    Error::all(errors).map(|()| values)
}

/// Builds an [`Error`] as `format!` builds a string.
#[macro_export]
macro_rules! error {
    ($($format:tt)*) => { $crate::diagnostic::Error::new(format_args!($($format)*)) };
}

/// Returns an [`Error`].
#[macro_export]
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::error!($($format)*)) };
}

/// Returns an [`Error`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($format:tt)*) => { if $condition {} else { $crate::bail!($($format)*) } };
}

/// Names the file or action that a foreign error belongs to.
pub trait Context<T> {
    fn context<D: Display>(self, place: impl FnOnce() -> D) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for Result<T, E> {
    fn context<D: Display>(self, place: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|cause| error!("{}: {cause}", place()))
    }
}

/// How messages are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Style {
    /// `None` colours a terminal, unless `NO_COLOR` is set.
    pub color: Option<bool>,
    pub demangle: bool,
    /// Zero shows every error.
    pub error_limit: usize,
    pub fatal_warnings: bool,
    pub suppress_warnings: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { color: None, demangle: true, error_limit: 20, fatal_warnings: false, suppress_warnings: false }
    }
}

static STYLE: OnceLock<Style> = OnceLock::new();
static WARNINGS: AtomicUsize = AtomicUsize::new(0);

/// Only the first call has an effect.
pub fn set_style(style: Style) {
    STYLE.get_or_init(|| style);
}

pub fn style() -> Style {
    STYLE.get().copied().unwrap_or_default()
}

/// Prints a warning. Call it outside parallel loops, so that the order is fixed.
pub fn warn(message: impl Display) {
    let style = style();
    if style.suppress_warnings {
        return;
    }
    WARNINGS.fetch_add(1, Relaxed);
    print(if style.fatal_warnings { ERROR } else { WARNING }, &message.to_string());
}

/// Under `--noinhibit-exec`, turns errors that leave the output usable into warnings.
pub fn forgivable(forgives: bool, outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(error) if forgives => error.messages().iter().for_each(warn),
        outcome => outcome?,
    }
    Ok(())
}

/// Fails if `--fatal-warnings` has turned a warning into an error.
pub fn check_warnings() -> Result<()> {
    ensure!(!style().fatal_warnings || WARNINGS.load(Relaxed) == 0, "warnings are errors under --fatal-warnings");
    Ok(())
}

/// Prints an error's messages, up to the error limit.
pub fn report(error: &Error) {
    let limit = style().error_limit;
    for (index, message) in error.messages().iter().enumerate() {
        if limit != 0 && index == limit {
            return print(ERROR, "too many errors emitted, stopping now (use --error-limit=0 to see all errors)");
        }
        print(ERROR, message);
    }
}

/// A label and its terminal colour.
type Severity = (&'static str, u8);
const ERROR: Severity = ("error", 31);
const WARNING: Severity = ("warning", 35);

fn print((label, color): Severity, message: &str) {
    crate::sys::status_line::clear();
    let mut stderr = std::io::stderr().lock();
    let colored = style()
        .color
        .unwrap_or_else(|| stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|v| v.is_empty()));
    let label = if colored { format!("\x1b[1;{color}m{label}:\x1b[0m") } else { format!("{label}:") };
    // Nobody is left to tell when standard error is closed.
    let _ = stderr.write_all(format!("rld: {label} {}\n", printable(message)).as_bytes());
}

/// Escapes the control characters that a name could use to steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A symbol's name as messages show it.
pub fn symbol_name(name: &[u8]) -> String {
    style().demangle.then(|| demangle(name)).flatten().unwrap_or_else(|| String::from_utf8_lossy(name).into_owned())
}

/// The C++ or Rust source form of a mangled name.
pub fn demangle(name: &[u8]) -> Option<String> {
    let text = std::str::from_utf8(name).ok()?;
    // Rust's older scheme is C++'s with a final 17-byte hash component.
    let is_rust = text.starts_with("_R") || name.len() > 20 && name[name.len() - 20..].starts_with(b"17h");
    if is_rust && let Ok(rust) = rustc_demangle::try_demangle(text) {
        return Some(format!("{rust:#}"));
    }
    crate::cxx_names::demangle(name)
}
