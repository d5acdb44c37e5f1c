//! Errors and warnings.
//!
//! A pass returns its errors as one [`Error`], in input order, so threads never decide the order of messages.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::io::{IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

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

    /// Runs the `--error-handling-script`, if there is one, with the kind of this error and the name at fault.
    #[cold]
    pub fn tell(mut self, script: Option<&Path>, kind: &str, name: &[u8]) -> Self {
        let Some(script) = script else { return self };
        let failure = match Command::new(script).arg(kind).arg(OsStr::from_bytes(name)).status() {
            Ok(status) if status.success() => return self,
            Ok(status) => format!("ended with {status}"),
            Err(cause) => format!("failed to execute: {cause}"),
        };
        if let Some(message) = self.0.0.last_mut() {
            *message += &format!("\n>>> error handling script '{}' {failure}", script.display());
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

/// Whether the error at this position is within the error limit.
pub fn is_error_shown(index: usize) -> bool {
    index <= style().error_limit.wrapping_sub(1)
}

/// How many errors are worth describing: one more than the limit, so that the cut is announced.
pub fn errors_shown() -> usize {
    style().error_limit.wrapping_sub(1).saturating_add(2)
}

pub fn warnings_shown() -> usize {
    match style() {
        Style { suppress_warnings: true, .. } => 0,
        Style { fatal_warnings: true, .. } => errors_shown(),
        _ => usize::MAX,
    }
}

/// Prints a warning. Call it outside parallel loops, so that the order is fixed.
pub fn warn(message: impl Display) {
    let Some(message) = new_warning(message) else { return };
    let index = WARNINGS.fetch_add(1, Relaxed);
    if !style().fatal_warnings {
        print(WARNING, &message);
    } else if is_error_shown(index) {
        print(ERROR, &message);
    }
}

/// Prints a warning that an input carries. It is never fatal, because builds made with lld have never seen it.
pub fn pass_on_warning(message: impl Display) {
    new_warning(message).inspect(|message| print(WARNING, message));
}

/// Layout may run its passes twice, and each warning should appear once.
fn new_warning(message: impl Display) -> Option<String> {
    static SEEN: Mutex<BTreeSet<u128>> = Mutex::new(BTreeSet::new());
    let message = (!style().suppress_warnings).then(|| message.to_string())?;
    crate::sys::lock(&SEEN).insert(xxhash_rust::xxh3::xxh3_128(message.as_bytes())).then_some(message)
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
    for (index, message) in error.messages().iter().enumerate() {
        if !is_error_shown(index) {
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
    escape(text, |c| c.is_control() && c != '\n' && c != '\t')
}

fn escape(text: &str, steers: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A symbol's name as messages show it.
pub fn symbol_name(name: &[u8]) -> String {
    as_string(name, push_symbol_name)
}

/// A file's or section's name as messages show it.
pub fn plain_name(name: &[u8]) -> String {
    as_string(name, push_name)
}

fn as_string(name: &[u8], push: fn(&mut Vec<u8>, &[u8])) -> String {
    let mut text = Vec::new();
    push(&mut text, name);
    String::from_utf8_lossy(&text).into_owned()
}

pub fn push_symbol_name(out: &mut Vec<u8>, name: &[u8]) {
    let (plain, version) = name.split_at(memchr::memchr(b'@', name).unwrap_or(name.len()));
    let demangled = style().demangle.then(|| demangle(plain)).flatten();
    push_name(out, demangled.as_ref().map_or(plain, |text| text.as_bytes()));
    push_name(out, version);
}

/// Appends a name, with escapes for control characters and for bytes that are not UTF-8. It stays on one line.
#[inline]
pub fn push_name(out: &mut Vec<u8>, name: &[u8]) {
    // Without an early exit, the compiler tests many bytes at once.
    if name.iter().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(byte)) {
        return out.extend_from_slice(name);
    }
    for chunk in name.utf8_chunks() {
        out.extend(escape(chunk.valid(), char::is_control).bytes().chain(chunk.invalid().escape_ascii()));
    }
}

/// The C++ or Rust source form of a mangled name.
pub fn demangle(name: &[u8]) -> Option<String> {
    // Rust's older scheme is C++'s with a final 17-byte hash component.
    let is_rust = name.starts_with(b"_R") || name.len() > 20 && name[name.len() - 20..].starts_with(b"17h");
    if is_rust && let Ok(rust) = rustc_demangle::try_demangle(std::str::from_utf8(name).ok()?) {
        return Some(format!("{rust:#}"));
    }
    crate::cxx_names::demangle(name)
}
