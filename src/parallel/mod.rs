//! The parallel module.
