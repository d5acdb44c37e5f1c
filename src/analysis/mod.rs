//! A finished trace and what can be learnt from it. Nothing here knows about ELF.
//!
//! A link's own recording (`recorded`) and any trace file in LLVM's format (`json`) both become a [`model::Trace`].
//! Everything else starts from that.

pub mod efficiency;
pub mod json;
pub mod libraries;
pub mod model;
pub mod nesting;
mod plugin;
pub mod recorded;
pub mod summary;
pub mod terminal;
