//! The option table. In each row, `b` is the [`Builder`](super::builder::Builder) and `v` the option's value.

mod compatibility;
mod keywords;
mod link;
mod lto;
mod report;

use super::option::{Group, Index};

pub(super) static OPTIONS: Index<1024> = Index::new(&[
    Group { title: "Inputs", options: link::INPUTS },
    Group { title: "Output", options: link::OUTPUT },
    Group { title: "Symbols", options: link::SYMBOLS },
    Group { title: "Dynamic linking", options: link::DYNAMIC },
    Group { title: "Sections", options: link::SECTIONS },
    Group { title: "Layout", options: link::LAYOUT },
    Group { title: "Link-time optimisation", options: lto::LTO },
    Group { title: "Tracing", options: report::TRACING },
    Group { title: "Explaining the link", options: report::EXPLAINING },
    Group { title: "Warnings and errors", options: report::DIAGNOSTICS },
    Group { title: "Running", options: report::RUNNING },
    Group { title: "Other linkers' options", options: compatibility::OPTIONS },
]);

/// What may follow `-z`.
pub(super) static KEYWORDS: Index<256> = Index::new(&[
    Group { title: "Keywords of -z", options: keywords::GENERAL },
    Group { title: "Keywords of -z for x86-64", options: keywords::X86_64 },
    Group { title: "Keywords of -z for AArch64", options: keywords::AARCH64 },
    Group { title: "Other linkers' keywords", options: compatibility::KEYWORDS },
]);
