//! Symbols that the linker defines when something refers to them and no object does.

use super::global::{Claim, Rank};
use super::{Class, Flags, Global, Mode};
use crate::args::Config;
use crate::elf::{self, SymbolVisibility};
use crate::input::{Files, Inputs, SymbolId};
use crate::sections::Sections;

pub struct LinkerSymbol {
    pub id: SymbolId,
    pub anchor: Anchor,
    pub class: Class,
    pub visibility: SymbolVisibility,
}

/// The place in the output that a symbol marks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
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
    _inputs: &Inputs,
    files: &Files,
    sections: &Sections,
    globals: &[Global],
) -> Vec<LinkerSymbol> {
    let mut symbols = Vec::new();
    if config.is_relocatable() {
        return symbols;
    }
    let mut provide = |name: &[u8], anchor, visibility| {
        let Some(id) = files.names.find(name) else { return };
        let global = &globals[id.index()];
        if !global.is_defined() && global.flags().intersects(Flags::REFERENCED | Flags::IN_LIBRARY) {
            global.overrule(Claim::new(Rank::Linker, 0, symbols.len()));
            let class = if anchor == Anchor::TlsModuleBase { Class::Tls } else { Class::Address };
            symbols.push(LinkerSymbol { id, anchor, class, visibility });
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
    let visibility = config.z.start_stop_visibility.map_or(elf::STV_PROTECTED, SymbolVisibility);
    for section in names {
        for (prefix, is_end) in [(&b"__start_"[..], false), (b"__stop_", true)] {
            provide(&[prefix, section].concat(), Anchor::Bound { section, is_end }, visibility);
        }
    }
    symbols
}
