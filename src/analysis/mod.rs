//! A finished trace and what can be learnt from it. Nothing here knows about ELF.
//!
//! A link's own recording (`recorded`) and any trace file in LLVM's format (`json`) both become a [`model::Trace`].
//! Everything else starts from that.

pub mod diff;
pub mod efficiency;
pub mod files;
pub mod json;
pub mod libraries;
pub mod merge;
pub mod model;
pub mod nesting;
pub mod overview;
mod plugin;
pub mod recorded;
pub mod report;
pub mod summary;
pub mod terminal;
