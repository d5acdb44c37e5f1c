//! Tracing and `rld-trace`, tested by running both programs on real compiler output.

mod builds;
mod destinations;
mod endings;
mod live_tools;
mod page;
mod reading;
mod recording;
mod workshop;
