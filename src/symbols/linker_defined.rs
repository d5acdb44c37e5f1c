//! Symbols that the linker defines when something refers to them and no object does, and those that scripts assign.

use super::assigned::Assigned;
use super::global::{Claim, Rank};
use super::{Binding, Class, Flags, Global, Mode};
use crate::args::Config;
use crate::elf::{self, Sym, SymbolVisibility};
use crate::input::{Files, SymbolId};
use crate::script::ast::Assignment;
use crate::sections::Sections;

pub struct LinkerSymbol {
    pub id: SymbolId,
    pub anchor: Anchor,
    pub class: Class,
    pub visibility: SymbolVisibility,
    /// If it is just another name for an object's symbol, the record that gives its type and size.
    pub alias: Option<&'static Sym>,
    /// The object's definition that it overrides, which expressions see until it is assigned.
    pub replaced: Option<Binding>,
    /// What garbage collection must keep for its value, besides the link's own roots.
    pub roots: Vec<Binding>,
}

impl LinkerSymbol {
    pub(super) fn new(id: SymbolId, anchor: Anchor, visibility: SymbolVisibility) -> Self {
        let class = if anchor == Anchor::TlsModuleBase { Class::Tls } else { Class::Address };
        Self { id, anchor, class, visibility, alias: None, replaced: None, roots: Vec::new() }
    }

    /// Whether the assignment takes effect. A `PROVIDE` yields to any other definition, and to an earlier `PROVIDE`.
    pub fn obeys(&self, assignment: &Assignment, is_set: bool) -> bool {
        self.anchor == Anchor::Assigned { is_provided: assignment.provide } && !(assignment.provide && is_set)
    }

    /// Whether `DEFINED` is true of it before any assignment.
    pub fn precedes_scripts(&self) -> bool {
        self.replaced.is_some() || !matches!(self.anchor, Anchor::Assigned { .. })
    }
}

impl Global {
    /// Whether something refers to it, and the output does not define it yet.
    pub(super) fn is_wanted(&self) -> bool {
        !self.is_defined() && self.flags().intersects(Flags::REFERENCED | Flags::IN_LIBRARY)
    }
}

/// The place in the output that a symbol marks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    /// Wherever a script says.
    Assigned {
        is_provided: bool,
    },
    FileHeader,
    /// Of the output section with this name; the two are equal if there is none.
    Start(&'static [u8]),
    End(&'static [u8]),
    /// `__start_X` and `__stop_X`, which also keep the input sections `X` alive.
    Bound {
        section: &'static [u8],
        is_end: bool,
    },
    GotBase,
    CodeEnd,
    DataEnd,
    BssStart,
    ImageEnd,
    /// Around the relocations that a static executable applies to itself.
    IfuncRelocations {
        is_end: bool,
    },
    /// What local-dynamic offsets count from.
    TlsModuleBase,
}

const HIDDEN: &[(&[u8], Anchor)] = &[
    (b"__ehdr_start", Anchor::FileHeader),
    (b"__executable_start", Anchor::FileHeader),
    (b"__dso_handle", Anchor::FileHeader),
    (b"_GLOBAL_OFFSET_TABLE_", Anchor::GotBase),
    (b"_TLS_MODULE_BASE_", Anchor::TlsModuleBase),
    (b"__preinit_array_start", Anchor::Start(b".preinit_array")),
    (b"__preinit_array_end", Anchor::End(b".preinit_array")),
    (b"__init_array_start", Anchor::Start(b".init_array")),
    (b"__init_array_end", Anchor::End(b".init_array")),
    (b"__fini_array_start", Anchor::Start(b".fini_array")),
    (b"__fini_array_end", Anchor::End(b".fini_array")),
    (b"__tdata_start", Anchor::Start(b".tdata")),
    (b"__rela_iplt_start", Anchor::IfuncRelocations { is_end: false }),
    (b"__rela_iplt_end", Anchor::IfuncRelocations { is_end: true }),
];

const VISIBLE: &[(&[u8], Anchor)] = &[
    (b"__bss_start", Anchor::BssStart),
    (b"etext", Anchor::CodeEnd),
    (b"_etext", Anchor::CodeEnd),
    (b"__etext", Anchor::CodeEnd),
    (b"edata", Anchor::DataEnd),
    (b"_edata", Anchor::DataEnd),
    (b"end", Anchor::ImageEnd),
    (b"_end", Anchor::ImageEnd),
];

pub fn define(
    config: &Config,
    mode: Mode,
    files: &Files,
    sections: &Sections,
    globals: &[Global],
) -> Vec<LinkerSymbol> {
    let assigned = Assigned { config, files, sections, globals };
    let mut symbols = assigned.claim();
    if !config.is_relocatable() {
        provide_built_in(mode, assigned, &mut symbols);
    }
    assigned.classify(&mut symbols);
    symbols
}

fn provide_built_in(
    mode: Mode,
    Assigned { config, files, sections, globals }: Assigned,
    symbols: &mut Vec<LinkerSymbol>,
) {
    let mut provide = |name: &[u8], anchor, visibility| {
        let Some(id) = files.names.find(name) else { return };
        let global = &globals[id.index()];
        if global.is_wanted() {
            global.overrule(Claim::new(Rank::Linker, 0, symbols.len()));
            symbols.push(LinkerSymbol::new(id, anchor, visibility));
        }
    };
    HIDDEN.iter().for_each(|&(name, anchor)| provide(name, anchor, elf::STV_HIDDEN));
    VISIBLE.iter().for_each(|&(name, anchor)| provide(name, anchor, elf::STV_DEFAULT));
    if mode.is_dynamic {
        provide(b"_DYNAMIC", Anchor::Start(b".dynamic"), elf::STV_HIDDEN);
    }
    if config.eh_frame_hdr {
        provide(b"__GNU_EH_FRAME_HDR", Anchor::Start(b".eh_frame_hdr"), elf::STV_HIDDEN);
    }

    let mut names: Vec<_> =
        sections.placement.slot_names().into_iter().filter(|name| elf::is_c_identifier(name)).collect();
    names.sort_unstable();
    names.dedup();
    let visibility = config.z.start_stop_visibility.map_or(elf::STV_PROTECTED, SymbolVisibility);
    for section in names {
        for (prefix, is_end) in [(&b"__start_"[..], false), (b"__stop_", true)] {
            provide(&[prefix, section].concat(), Anchor::Bound { section, is_end }, visibility);
        }
    }
}
