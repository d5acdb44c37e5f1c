//! The sections that the linker makes. Each is sized before layout and written after it, in pieces that stand alone.

mod copies;
mod dynamic;
mod dynamic_relocations;
mod dynamic_symbols;
mod got;
mod hash_tables;
mod notes;
mod plt;
mod properties;
mod relocation_format;
mod slots;
mod symbol_record;
mod symbol_table;
mod targets;
mod unwind_index;
mod versions;

pub use notes::BUILD_ID_OFFSET;
pub use symbol_table::SymbolNumbers;
pub use targets::{SlotAddresses, State, Target, Targets};

use crate::args::Stack;
use crate::diagnostic::Result;
use crate::elf;
use crate::gdb_index::{self, GdbIndex};
use crate::layout::{self, Kept, Layout, Locator, Made, MadeSection, Runs};
use crate::reloc::Decisions;
use crate::relocatable::{self, Tables};
use crate::sections::Traits;
use crate::symbols::{Bindings, Program};
use crate::thunks::{Survey, Thunks};
use crate::trace;

const COMMENT: &str = concat!("Linker: rld v", env!("CARGO_PKG_VERSION"), "\0");

pub struct Synthetic {
    notes: notes::Notes,
    slots: slots::Slots,
    dynamic_symbols: dynamic_symbols::DynamicSymbols,
    relocations: dynamic_relocations::Relocations,
    dynamic: dynamic::Dynamic,
    symbol_table: symbol_table::SymbolTable,
    pub tables: Tables,
    gdb_index: GdbIndex,
    pub thunks: Thunks,
}

/// The laid-out output: all that is needed to write any part of it.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub program: &'a Program<'a>,
    pub layout: &'a Layout,
    pub locator: &'a Locator<'a>,
    pub synthetic: &'a Synthetic,
    pub targets: &'a Targets,
    /// The pieces of compressed sections, once there are any.
    pub compressed: &'a [Vec<u8>],
}

pub fn size(program: &Program, bindings: &Bindings, kept: &Kept) -> Result<Synthetic> {
    let _phase = trace::phase!("Finalize synthetic sections");
    let notes = notes::Notes::new(program)?;
    // All three read the same facts about the names that an object owns.
    let chooser = symbol_table::Chooser::new(program, kept)?;
    let chosen = program.map_objects("Choose symbols", |file| {
        let bindings = &bindings.0[file];
        let pieces = chooser.as_ref().map(|chooser| chooser.pieces_of_object(file, bindings));
        (slots::rows_of_object(program, kept, file, bindings), (dynamic_symbols::of_object(program, file), pieces))
    });
    let (rows, (exports, pieces)): (Vec<_>, (Vec<_>, Vec<_>)) = chosen.into_iter().unzip();
    let plt = (program.files.arch.plt)(program.config, notes.features);
    let slots = slots::Slots::assign(program, bindings, kept, &rows, plt)?;
    let mut dynamic_symbols = dynamic_symbols::DynamicSymbols::collect(program, &slots, exports)?;
    let relocations = dynamic_relocations::Relocations::plan(program, kept, &slots);
    let dynamic = dynamic::Dynamic::plan(program, kept, &slots, &relocations, &mut dynamic_symbols);
    let symbol_table = symbol_table::SymbolTable::collect(chooser, pieces, &slots)?;
    let gdb_index = gdb_index::build(program, bindings, kept)?;
    Ok(Synthetic {
        notes,
        slots,
        dynamic_symbols,
        relocations,
        dynamic,
        symbol_table,
        tables: Tables::default(),
        gdb_index,
        thunks: Thunks::default(),
    })
}

impl Synthetic {
    /// Lays the output out, again and again while a section whose size depends on addresses grows.
    pub fn lay_out(
        &mut self,
        program: &Program,
        bindings: &Bindings,
        decisions: &Decisions,
        kept: &Kept,
        runs: &Runs,
    ) -> Result<Layout> {
        loop {
            let layout = layout::assign(program, kept, runs, &self.sections(program, kept), &self.thunks.requests())?;
            let mut has_grown = self.relocations.pack(program, kept, runs, &layout, &self.slots);
            if let Some(veneers) = program.files.arch.veneers.filter(|_| !has_grown && !program.config.is_relocatable())
            {
                let locator = &Locator::new(program, kept, runs, &layout);
                let plt_entry = &|file, symbol| self.slots.plt_entry_of(locator, file, symbol);
                let survey = Survey { locator, bindings, decisions, features: self.notes.features, plt_entry };
                has_grown = self.thunks.fill(veneers, &survey);
            }
            if !has_grown {
                return Ok(layout);
            }
            self.symbol_table.label_islands(self.thunks.islands_in_use())?;
        }
    }

    /// Adds the sections that describe the others, and so had to wait for them.
    pub fn add_late_sections(
        &mut self,
        program: &Program,
        kept: &Kept,
        runs: &Runs,
        layout: &mut Layout,
    ) -> Result<()> {
        let keeps_relocations = program.config.keeps_relocations() && layout.made(Made::Symbols).is_some();
        if keeps_relocations {
            self.symbol_table.add_section_symbols(layout, relocatable::section_symbol_count(layout));
            self.tables = Tables::plan(&Locator::new(program, kept, runs, layout), &self.symbol_table.numbers(program));
            self.tables.append_to(layout, program.config.is_relocatable());
        }
        if self.symbol_table.add_wide_indices(layout) || keeps_relocations {
            layout.settle(program)?;
        }
        self.thunks.settle(program, layout)
    }

    fn sections(&self, program: &Program, kept: &Kept) -> Vec<MadeSection> {
        let mut sections = self.notes.sections();
        sections.extend(self.slots.sections(program));
        sections.extend(self.dynamic_symbols.sections(program));
        sections.extend(self.relocations.sections(program));
        sections.extend(self.dynamic.sections());
        if program.config.is_relocatable() {
            sections.push(stack_note(program));
        } else {
            sections.extend(unwind_index::sections(program, kept));
            sections.extend(layout::relro_padding(program));
            sections.extend(MadeSection::whole(Made::Comment, COMMENT.len()));
        }
        sections.extend(self.gdb_index.section());
        sections.extend(self.symbol_table.sections());
        sections.push(MadeSection::new(Made::SectionNames, vec![0]));
        sections.sort_by_key(|section| section.made);
        sections
    }
}

/// Tells the next link whether the code needs an executable stack.
fn stack_note(program: &Program) -> MadeSection {
    let mut note = MadeSection::new(Made::StackNote, vec![0]);
    let is_wanted = program.sections.objects.iter().any(|object| object.wants_executable_stack);
    note.traits.set(Traits::EXECUTE, is_wanted || program.config.z.stack == Stack::Exec);
    note
}

impl Image<'_> {
    /// Writes one piece into all of `out`.
    pub fn write_made(&self, made: Made, piece: usize, out: &mut [u8]) -> Result<()> {
        let Synthetic { notes, dynamic_symbols, relocations, dynamic, symbol_table, tables, .. } = self.synthetic;
        match made {
            Made::Interpreter => out.copy_from_slice(&dynamic.interpreter),
            Made::Properties | Made::BuildId | Made::Package => out.copy_from_slice(notes.contents(made)),
            Made::DynamicSymbols => dynamic_symbols.write_symbols(self, piece, elf::records_mut(out)),
            Made::SymbolVersions => dynamic_symbols.write_versions(out),
            Made::VersionDefinitions => out.copy_from_slice(&dynamic_symbols.versions.definitions),
            Made::VersionNeeds => out.copy_from_slice(&dynamic_symbols.versions.needs),
            Made::GnuHash => hash_tables::write_gnu(dynamic_symbols, out),
            Made::SysvHash => hash_tables::write_sysv(dynamic_symbols, out),
            Made::DynamicStrings => dynamic_symbols.write_strings(piece, out),
            Made::DynamicRelocations => relocations.write(self, piece, out),
            Made::PackedRelocations => relocations.write_packed(out),
            Made::PltRelocations => plt::write_relocations(self, out),
            Made::UnwindIndex => return unwind_index::write(self, out),
            Made::Plt => return plt::write_code(self, out),
            Made::SecondPlt => plt::write_second_code(self, out),
            Made::Dynamic => dynamic.write(self, out),
            Made::Got => got::write(self, piece, out),
            Made::GotPlt => plt::write_slots(self, out),
            Made::UnwindTerminator | Made::StackNote => out.fill(0),
            Made::ReadOnlyCopies | Made::RelroPadding | Made::Copies => out.fill(0),
            Made::Comment => out.copy_from_slice(COMMENT.as_bytes()),
            Made::GdbIndex => self.synthetic.gdb_index.write(self.locator, piece, out),
            Made::Compressed => out.copy_from_slice(&self.compressed[piece]),
            Made::Group => write_all(out, tables.group_words(self.layout, piece).map(u32::to_le_bytes)),
            Made::KeptRelocations => return tables.write_relocations(self, piece, elf::records_mut(out)),
            Made::Symbols => symbol_table.write_symbols(self, piece, elf::records_mut(out)),
            Made::WideSectionIndices => symbol_table.write_wide_indices(self, piece, out),
            Made::SectionNames => self.layout.write_section_names(piece, out),
            Made::Strings => symbol_table.write_strings(piece, out),
        }
        Ok(())
    }

    /// The object that a piece was made for, if it was made for one.
    pub fn object_of(&self, made: Made, piece: usize) -> Option<usize> {
        match made {
            Made::Symbols | Made::Strings => self.synthetic.symbol_table.object_of(piece),
            Made::DynamicRelocations => self.synthetic.relocations.object_of(piece),
            Made::KeptRelocations => Some(self.synthetic.tables.object_of(piece)),
            _ => None,
        }
    }
}

/// Fills `out` with `items`, and with zeros if they run out.
fn write_all<const N: usize>(out: &mut [u8], items: impl IntoIterator<Item = [u8; N]>) {
    let items = items.into_iter().chain(std::iter::repeat([0; N]));
    out.as_chunks_mut().0.iter_mut().zip(items).for_each(|(place, item)| *place = item);
}

/// Fills `out` with `names`, each with a terminator.
#[inline]
fn write_names<'a>(mut out: &mut [u8], names: impl Iterator<Item = &'a [u8]>) {
    for name in names {
        let (written, rest) = out.split_at_mut(name.len() + 1);
        written[..name.len()].copy_from_slice(name);
        written[name.len()] = 0;
        out = rest;
    }
}
