//! The trace module.

mod options;

pub use options::Options;
