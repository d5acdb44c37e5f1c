//! The trace module.
