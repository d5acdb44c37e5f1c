//! What tracing was asked for, by flags or by the environment. Flags win.

use std::env;
use std::path::PathBuf;

use crate::diagnostic::warn;
use crate::trace::Options;

const DEFAULT_GRANULARITY_US: u64 = 500;

pub struct Request<'a> {
    pub options: &'a Options,
    pub target: Option<Target>,
    pub granularity_us: u64,
}

/// Where the trace file should go.
pub struct Target {
    pub place: Place,
    /// Then a trace that cannot be written is only a warning: the variable reaches links that nobody was thinking of.
    pub is_from_environment: bool,
}

pub enum Place {
    BesideOutput,
    Path(PathBuf),
    Folder(PathBuf),
}

impl<'a> Request<'a> {
    pub fn new(options: &'a Options) -> Self {
        let flagged = options.file.clone().map(Place::Path).or(options.enabled.then_some(Place::BesideOutput));
        let is_from_environment = flagged.is_none();
        let target = flagged.or_else(place_in_environment).map(|place| Target { place, is_from_environment });
        let is_shown = target.is_some() || options.summary;
        let granularity_us = options.granularity_us.or_else(|| is_shown.then(granularity_in_environment)?);
        // With no file to keep small, the summary may as well see every phase.
        let granularity_us = granularity_us.unwrap_or(if target.is_some() { DEFAULT_GRANULARITY_US } else { 0 });
        Self { options, target, granularity_us }
    }

    pub fn wants_recording(&self) -> bool {
        self.target.is_some() || self.options.summary || !self.options.tools.is_empty()
    }
}

fn place_in_environment() -> Option<Place> {
    let value = env::var_os("RLD_TIME_TRACE")?;
    match value.as_encoded_bytes().trim_ascii() {
        b"" | b"0" => None,
        b"1" => Some(Place::BesideOutput),
        _ if value.as_encoded_bytes().starts_with(b"/") => Some(Place::Folder(value.into())),
        _ => {
            warn(format_args!("ignoring RLD_TIME_TRACE={}: it must be 0, 1 or an absolute path", value.display()));
            None
        }
    }
}

fn granularity_in_environment() -> Option<u64> {
    let value = env::var_os("RLD_TIME_TRACE_GRANULARITY").filter(|value| !value.is_empty())?;
    let granularity = value.to_string_lossy().trim().parse().ok();
    if granularity.is_none() {
        warn(format_args!("ignoring RLD_TIME_TRACE_GRANULARITY={}: it must be a whole number", value.display()));
    }
    granularity
}
