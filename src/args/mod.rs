//! The args module.
