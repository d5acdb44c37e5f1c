//! What layout knows about the sections that the linker makes. `synthetic` sizes and writes them.

use crate::elf::{self, SectionType};
use crate::sections::Traits;

/// In the order that they take among sections of the same rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Made {
    Interpreter,
    Properties,
    BuildId,
    Package,
    DynamicSymbols,
    SymbolVersions,
    VersionDefinitions,
    VersionNeeds,
    GnuHash,
    SysvHash,
    DynamicStrings,
    DynamicRelocations,
    PackedRelocations,
    PltRelocations,
    UnwindIndex,
    UnwindTerminator,
    Plt,
    SecondPlt,
    Dynamic,
    Got,
    GotPlt,
    ReadOnlyCopies,
    /// Layout stretches it to the end of a page.
    RelroPadding,
    Copies,
    Comment,
    GdbIndex,
    /// Replaces the contents of another section.
    Compressed,
    StackNote,
    Group,
    /// The inputs' own, under `-r` and `--emit-relocs`.
    KeptRelocations,
    Symbols,
    WideSectionIndices,
    SectionNames,
    Strings,
}

impl Made {
    pub const COUNT: usize = Self::Strings as usize + 1;
}

pub struct MadeSection {
    pub made: Made,
    pub name: &'static [u8],
    pub kind: SectionType,
    pub traits: Traits,
    pub align: u64,
    pub entry_size: u64,
    pub link: Option<Made>,
    /// For `sh_info`: a section, or else a number.
    pub applies_to: Option<Made>,
    pub info: u32,
    /// The size of each piece that can be written alone.
    pub pieces: Vec<u64>,
}

impl MadeSection {
    pub fn new(made: Made, pieces: Vec<u64>) -> Self {
        use Made::*;
        use elf::*;
        let (none, read) = (Traits::empty(), Traits::ALLOC);
        let (write, execute) = (read | Traits::WRITE, read | Traits::EXECUTE);
        let (name, kind, traits, align, entry_size, link) = match made {
            Interpreter => (".interp", SHT_PROGBITS, read, 1, 0, None),
            Properties => (".note.gnu.property", SHT_NOTE, read, 8, 0, None),
            BuildId => (".note.gnu.build-id", SHT_NOTE, read, 4, 0, None),
            Package => (".note.package", SHT_NOTE, read, 4, 0, None),
            DynamicSymbols => (".dynsym", SHT_DYNSYM, read, 8, SYM_SIZE, Some(DynamicStrings)),
            SymbolVersions => (".gnu.version", SHT_GNU_VERSYM, read, 2, 2, Some(DynamicSymbols)),
            VersionDefinitions => (".gnu.version_d", SHT_GNU_VERDEF, read, 4, 0, Some(DynamicStrings)),
            VersionNeeds => (".gnu.version_r", SHT_GNU_VERNEED, read, 4, 0, Some(DynamicStrings)),
            GnuHash => (".gnu.hash", SHT_GNU_HASH, read, 8, 0, Some(DynamicSymbols)),
            SysvHash => (".hash", SHT_HASH, read, 4, 4, Some(DynamicSymbols)),
            DynamicStrings => (".dynstr", SHT_STRTAB, read, 1, 0, None),
            DynamicRelocations => (".rela.dyn", SHT_RELA, read, 8, RELA_SIZE, Some(DynamicSymbols)),
            PackedRelocations => (".relr.dyn", SHT_RELR, read, 8, WORD, None),
            PltRelocations => (".rela.plt", SHT_RELA, read, 8, RELA_SIZE, Some(DynamicSymbols)),
            UnwindIndex => (".eh_frame_hdr", SHT_PROGBITS, read, 4, 0, None),
            UnwindTerminator => (".eh_frame", SHT_PROGBITS, read, 8, 0, None),
            Plt => (".plt", SHT_PROGBITS, execute, 16, 0, None),
            SecondPlt => (".plt.sec", SHT_PROGBITS, execute, 16, 0, None),
            Dynamic => (".dynamic", SHT_DYNAMIC, write, 8, 2 * WORD, Some(DynamicStrings)),
            Got => (".got", SHT_PROGBITS, write, 8, 0, None),
            GotPlt => (".got.plt", SHT_PROGBITS, write, 8, 0, None),
            ReadOnlyCopies => (".bss.rel.ro", SHT_NOBITS, write, 1, 0, None),
            RelroPadding => (".relro_padding", SHT_NOBITS, write, 1, 0, None),
            Copies => (".bss", SHT_NOBITS, write, 1, 0, None),
            Comment => (".comment", SHT_PROGBITS, Traits::MERGE | Traits::STRINGS, 1, 1, None),
            GdbIndex => (".gdb_index", SHT_PROGBITS, none, 4, 0, None),
            Compressed => ("", SHT_PROGBITS, none, 8, 0, None),
            StackNote => (".note.GNU-stack", SHT_PROGBITS, none, 1, 0, None),
            Group => (".group", SHT_GROUP, none, 4, 4, Some(Symbols)),
            KeptRelocations => (".rela", SHT_RELA, none, 8, RELA_SIZE, Some(Symbols)),
            Symbols => (".symtab", SHT_SYMTAB, none, 8, SYM_SIZE, Some(Strings)),
            WideSectionIndices => (".symtab_shndx", SHT_SYMTAB_SHNDX, none, 4, 4, Some(Symbols)),
            SectionNames => (".shstrtab", SHT_STRTAB, none, 1, 0, None),
            Strings => (".strtab", SHT_STRTAB, none, 1, 0, None),
        };
        let applies_to = (made == PltRelocations).then_some(GotPlt);
        Self { made, name: name.as_bytes(), kind, traits, align, entry_size, link, applies_to, info: 0, pieces }
    }

    /// A section of one piece, unless it is empty.
    pub fn whole(made: Made, size: usize) -> Option<Self> {
        (size != 0).then(|| Self::new(made, vec![size as u64]))
    }

    pub fn with_info(self, info: usize) -> Self {
        Self { info: info as u32, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.iter().all(|&size| size == 0)
    }
}
