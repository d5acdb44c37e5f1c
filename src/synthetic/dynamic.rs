//! `.dynamic`, the loader's table of contents, and `.interp`, which names the loader.

use std::os::unix::ffi::OsStrExt;

use super::dynamic_relocations::Relocations;
use super::dynamic_symbols::DynamicSymbols;
use super::relocation_format::Format;
use super::slots::Slots;
use super::{Image, write_all};
use crate::args::{OutputKind, Symbolic};
use crate::elf::{self, DynamicTag, SectionType};
use crate::input::SymbolId;
use crate::layout::{Kept, Made, MadeSection};
use crate::reloc::Needs;
use crate::symbols::Program;

#[derive(Default)]
pub struct Dynamic {
    /// With its terminator; empty if there is none.
    pub interpreter: Vec<u8>,
    /// An entry about a section that the output turns out not to have is left out, and a `DT_NULL` takes its room.
    entries: Vec<(DynamicTag, Value)>,
}

#[derive(Clone, Copy)]
enum Value {
    Number(u64),
    Address(Made),
    Size(Made),
    /// A number that only counts if the section is there.
    About(Made, u64),
    ArrayAddress(SectionType),
    ArraySize(SectionType),
    Symbol(SymbolId),
}

impl Dynamic {
    pub fn plan(
        program: &Program,
        kept: &Kept,
        slots: &Slots,
        relocations: &Relocations,
        symbols: &mut DynamicSymbols,
    ) -> Self {
        use Value::*;
        use elf::*;
        if !program.mode.is_dynamic {
            return Self::default();
        }
        let config = program.config;
        let mut entries = string_entries(program, symbols);
        let (flags, flags_1) = flags(program, kept, slots);
        let has_text_relocations = flags & DF_TEXTREL.0 != 0;
        let format = Format::of(program);
        let [table_tag, size_tag, entry_tag, count_tag] = format.tags();
        let rebase_count = if config.z.nocombreloc { 0 } else { relocations.rebase_count as u64 };
        let numbers = [(DT_FLAGS, flags), (DT_FLAGS_1, flags_1), (count_tag, rebase_count)];
        entries
            .extend(numbers.into_iter().filter(|&(_, number)| number != 0).map(|(tag, number)| (tag, Number(number))));
        entries.extend(has_text_relocations.then_some((DT_TEXTREL, Number(0))));
        let plt_tags = slots.plt.dynamic_tags().into_iter().chain(variant_call_tag(program, slots));
        entries.extend(plt_tags.map(|tag| (tag, Number(0))));
        // The loader leaves its list of modules here for debuggers.
        entries.extend((!program.mode.is_shared && !config.z.rodynamic).then_some((DT_DEBUG, Number(0))));

        let table = |made, [address, size, entry]: [DynamicTag; 3], entry_value| {
            [(address, Address(made)), (size, Size(made)), (entry, About(made, entry_value))]
        };
        entries.extend(table(Made::DynamicRelocations, [table_tag, size_tag, entry_tag], format.size()));
        entries.extend(table(Made::PltRelocations, [DT_JMPREL, DT_PLTRELSZ, DT_PLTREL], table_tag.0 as u64));
        if relocations.is_packed() {
            entries.extend(table(Made::PackedRelocations, [DT_RELR, DT_RELRSZ, DT_RELRENT], WORD));
        }
        entries.extend([
            (DT_PLTGOT, Address(Made::GotPlt)),
            (DT_SYMTAB, Address(Made::DynamicSymbols)),
            (DT_SYMENT, Number(SYM_SIZE)),
            (DT_STRTAB, Address(Made::DynamicStrings)),
            (DT_STRSZ, Size(Made::DynamicStrings)),
            (DT_GNU_HASH, Address(Made::GnuHash)),
            (DT_HASH, Address(Made::SysvHash)),
            (DT_VERSYM, Address(Made::SymbolVersions)),
            (DT_VERDEF, Address(Made::VersionDefinitions)),
            (DT_VERDEFNUM, About(Made::VersionDefinitions, symbols.versions.definition_count as u64)),
            (DT_VERNEED, Address(Made::VersionNeeds)),
            (DT_VERNEEDNUM, About(Made::VersionNeeds, symbols.versions.need_count as u64)),
        ]);
        for (kind, address, size) in [
            (SHT_PREINIT_ARRAY, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ),
            (SHT_INIT_ARRAY, DT_INIT_ARRAY, DT_INIT_ARRAYSZ),
            (SHT_FINI_ARRAY, DT_FINI_ARRAY, DT_FINI_ARRAYSZ),
        ] {
            entries.extend([(address, ArrayAddress(kind)), (size, ArraySize(kind))]);
        }
        for (tag, name) in [
            (DT_INIT, config.init.as_deref().unwrap_or(b"_init")),
            (DT_FINI, config.fini.as_deref().unwrap_or(b"_fini")),
        ] {
            entries.extend(program.find_defined(name).map(|id| (tag, Symbol(id))));
        }
        entries.extend(std::iter::repeat_n((DT_NULL, Number(0)), config.spare_dynamic_tags as usize + 1));
        Self { interpreter: interpreter(program).map_or_else(Vec::new, |path| [path, &[0]].concat()), entries }
    }

    pub fn sections(&self) -> impl Iterator<Item = MadeSection> {
        let dynamic = MadeSection::whole(Made::Dynamic, self.entries.len() * size_of::<elf::Dyn64<elf::LE>>());
        dynamic.into_iter().chain(MadeSection::whole(Made::Interpreter, self.interpreter.len()))
    }

    pub fn write(&self, image: &Image, out: &mut [u8]) {
        let layout = image.layout;
        let array = |kind| layout.sections.iter().find(|section| section.kind == kind && section.is_alloc());
        let evaluate = |value| match value {
            Value::Number(number) => Some(number),
            Value::Address(made) => layout.made(made).map(|extent| extent.start.address),
            Value::Size(made) => layout.made(made).map(|extent| extent.size),
            Value::About(made, number) => layout.made(made).and(Some(number)),
            Value::ArrayAddress(kind) => array(kind).map(|section| section.address),
            Value::ArraySize(kind) => array(kind).map(|section| section.size),
            Value::Symbol(id) => {
                image.locator.binding(&image.program.symbols.get(id).binding()).map(|place| place.address)
            }
        };
        let words = self.entries.iter().filter_map(|&(tag, value)| Some([tag.0 as u64, evaluate(value)?])).flatten();
        write_all(out, words.map(u64::to_le_bytes));
    }
}

fn variant_call_tag(program: &Program, slots: &Slots) -> Option<DynamicTag> {
    let (mark, tag) = program.files.arch.variant_call?;
    let called = slots.plt_rows.iter().filter_map(|&row| slots.rows[row as usize].id);
    let mut definitions = called.filter_map(|id| program.symbols.get(id).owner().sym(program.files));
    definitions.any(|sym| sym.st_other.0 & mark.0 != 0).then_some(tag)
}

fn interpreter<'a>(program: &'a Program) -> Option<&'a [u8]> {
    let usual = (!program.files.libraries.is_empty()).then_some(program.files.arch.interpreter.as_bytes());
    let named = program.config.dynamic_linker.as_ref().map(|path| path.as_os_str().as_bytes());
    named.or(usual).filter(|_| !program.mode.is_shared && !program.config.no_dynamic_linker)
}

fn string_entries(program: &Program, symbols: &mut DynamicSymbols) -> Vec<(DynamicTag, Value)> {
    let config = program.config;
    let mut entries = Vec::with_capacity(48);
    let mut add = |tag, name: &[u8]| entries.push((tag, Value::Number(symbols.other_strings.add(name).into())));
    symbols.needed.iter().for_each(|&library| add(elf::DT_NEEDED, program.files.libraries[library].soname));
    config.soname.iter().for_each(|name| add(elf::DT_SONAME, name));
    config.filter.iter().for_each(|name| add(elf::DT_FILTER, name));
    config.auxiliary.iter().for_each(|name| add(elf::DT_AUXILIARY, name));
    let path_tag = if config.disable_new_dtags { elf::DT_RPATH } else { elf::DT_RUNPATH };
    for (tag, list) in
        [(path_tag, &config.rpaths), (elf::DT_AUDIT, &config.audit), (elf::DT_DEPAUDIT, &config.depaudit)]
    {
        if !list.is_empty() {
            add(tag, &list.join(&b':'));
        }
    }
    entries
}

/// `DT_FLAGS` and `DT_FLAGS_1`.
fn flags(program: &Program, kept: &Kept, slots: &Slots) -> (u64, u64) {
    let (config, is_shared) = (program.config, program.mode.is_shared);
    let bit = |bit: u64, is_set: bool| if is_set { bit } else { 0 };
    // The flag would have the loader bind listed symbols locally too.
    let has_exceptions = !(config.dynamic_lists.is_empty()
        && config.export_dynamic_symbols.is_empty()
        && config.export_dynamic_symbol_lists.is_empty());
    let flags = config.z.dt_flags
        | bit(elf::DF_BIND_NOW.0, config.z.now)
        | bit(elf::DF_SYMBOLIC.0, is_shared && config.symbolic == Symbolic::All && !has_exceptions)
        | bit(elf::DF_TEXTREL.0, kept.live.findings.iter().any(|findings| findings.has_text_relocations))
        | bit(elf::DF_STATIC_TLS.0, is_shared && slots.rows.iter().any(|row| row.needs.contains(Needs::TP_OFFSET)));
    (
        flags,
        config.z.dt_flags_1
            | bit(elf::DF_1_NOW.0, config.z.now)
            | bit(elf::DF_1_PIE.0, config.output_kind == OutputKind::Pie),
    )
}
