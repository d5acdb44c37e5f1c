//! What the command line asked of tracing. The environment is read later, by `Destination`.

use std::ffi::OsString;
use std::path::PathBuf;

/// The tracing switches, as given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-time-trace`: write a trace beside the output.
    pub enabled: bool,
    /// `-time-trace-file`: write it here instead. Also switches tracing on.
    pub file: Option<PathBuf>,
    /// `-time-trace-granularity`: leave out shorter slices.
    pub granularity_us: Option<u64>,
    /// `--time-trace-summary`
    pub summary: bool,
    /// Each `--time-trace-tool`, as `LIBRARY[=ARG]`.
    pub tools: Vec<OsString>,
}
