//! `.symtab` and `.strtab`, for debuggers and profilers. All local symbols come first, as ELF requires.

mod choose;
mod numbers;

use object::{U16, U64};

pub use choose::Chooser;
pub use numbers::SymbolNumbers;

use super::slots::{Slots, needs_of};
use super::symbol_record::Record;
use super::{Image, write_all, write_names};

use crate::diagnostic::Result;
use crate::elf::{self, LE, SYM_SIZE, Sym, SymFields};
use crate::ensure;
use crate::input::SymbolId;
use crate::layout::{Layout, Made, MadeSection, OutputSection, Part, Place, SECTIONS_IN_A_TASK};
use crate::symbols::{Owner, Program};
use crate::sys::cpu::prefetch;

/// Empty under `--strip-all`.
#[derive(Default)]
pub struct SymbolTable {
    /// The null symbol; the local symbols of each object and then of none; and the same for globals.
    pieces: Vec<Piece>,
    /// How many sections have a symbol. These follow the null symbol, in pieces that are numbered after the others.
    section_count: usize,
    first_global: usize,
}

#[derive(Default)]
pub struct Piece {
    object: Option<usize>,
    entries: Vec<Entry>,
    names_offset: u32,
    names_size: u64,
}

struct Entry {
    name: &'static [u8],
    symbol: Symbol,
}

#[derive(Clone, Copy)]
enum Symbol {
    Null,
    /// By its index in the piece's object.
    Local(u32),
    Global(SymbolId),
    /// A global symbol once more, under its versioned name.
    Alias(SymbolId),
    /// Names one of the object's kept groups.
    Signature(u32),
    /// The start of an island of thunks.
    Island(u32),
}

impl SymbolTable {
    pub fn collect(chooser: Option<Chooser>, by_object: Vec<Option<[Piece; 2]>>, slots: &Slots) -> Result<Self> {
        let Some(chooser) = chooser else { return Ok(Self::default()) };
        let others = chooser.other_pieces(slots);
        let mut null = Piece::default();
        null.push(b"", Symbol::Null);
        let (locals, globals): (Vec<_>, Vec<_>) =
            by_object.into_iter().flatten().chain([others]).map(|[local, global]| (local, global)).unzip();
        let mut table = Self { pieces: [null].into_iter().chain(locals).chain(globals).collect(), ..Self::default() };
        table.count()?;
        Ok(table)
    }

    fn count(&mut self) -> Result<()> {
        self.first_global = self.pieces[..=self.pieces.len() / 2].iter().map(|piece| piece.entries.len()).sum();
        let mut names_size = 0;
        for piece in &mut self.pieces {
            piece.names_offset = names_size as u32;
            names_size += piece.names_size;
        }
        ensure!(
            names_size <= u32::MAX.into(),
            "the symbols' names take more than 4 GiB; link with --strip-all or --discard-all"
        );
        Ok(())
    }

    /// Tells profilers that these islands belong to no function, and disassemblers that they hold code.
    pub fn label_islands(&mut self, islands: impl Iterator<Item = u32>) -> Result<()> {
        let last_local = self.pieces.len() / 2;
        let Some(piece) = self.pieces.get_mut(last_local) else { return Ok(()) };
        for island in islands {
            if !piece.entries.iter().any(|entry| matches!(entry.symbol, Symbol::Island(other) if other == island)) {
                piece.push(b"$x", Symbol::Island(island));
                piece.push(b"__thunks", Symbol::Island(island));
            }
        }
        self.count()
    }

    pub fn sections(&self) -> Vec<MadeSection> {
        if self.pieces.is_empty() {
            return Vec::new();
        }
        let sized = |made, size: &dyn Fn(&Piece) -> u64| MadeSection::new(made, self.pieces.iter().map(size).collect());
        vec![
            sized(Made::Symbols, &|piece| piece.entries.len() as u64 * SYM_SIZE).with_info(self.first_global),
            sized(Made::Strings, &|piece| piece.names_size),
        ]
    }

    /// Lists a symbol for each of the first `count` sections. They have no names, so `.strtab` stays as it is.
    pub fn add_section_symbols(&mut self, layout: &mut Layout, count: usize) {
        let Some(section) = layout.section_of_mut(Made::Symbols) else { return };
        self.section_count = count;
        section.info += count as u32;
        section.parts = self.parts(Made::Symbols, SYM_SIZE);
    }

    /// For a table with a row of this size for each symbol.
    fn parts(&self, made: Made, row_size: u64) -> Vec<Part> {
        let listed = self.pieces.iter().map(|piece| piece.entries.len()).zip(0..);
        let of_sections = (0..self.section_count).step_by(SECTIONS_IN_A_TASK);
        let of_sections = of_sections.map(|first| SECTIONS_IN_A_TASK.min(self.section_count - first));
        let all = listed.clone().take(1).chain(of_sections.zip(self.pieces.len() as u32..)).chain(listed.skip(1));
        all.map(|(count, piece)| Part::made(made, piece, count as u64 * row_size)).collect()
    }

    /// The symbols of sections, from the first in this piece on.
    fn section_records(&self, image: &Image, piece: usize) -> impl Iterator<Item = Record> {
        let first = (piece - self.pieces.len()) * SECTIONS_IN_A_TASK;
        (first..self.section_count).map(|index| {
            let place = Place { address: image.synthetic.tables.section_addresses[index], section: index as u32 + 1 };
            Record::of_place(image, elf::STT_SECTION, place)
        })
    }

    /// Adds `.symtab_shndx` if a section's index may not fit in a symbol, and says whether it did.
    pub fn add_wide_indices(&self, layout: &mut Layout) -> bool {
        let count = layout.header_count() - 1;
        let Some(symbols) = layout.made(Made::Symbols).filter(|_| count >= elf::SHN_LORESERVE.into()) else {
            return false;
        };
        let section = OutputSection::made(Made::WideSectionIndices, self.parts(Made::WideSectionIndices, 4));
        layout.sections.push(OutputSection { link: symbols.start.section, ..section });
        true
    }

    /// The local and the global piece of an object, or of the index after the last.
    fn pieces_of(&self, owner: usize) -> [usize; 2] {
        [1 + owner, 1 + owner + self.pieces.len() / 2]
    }

    pub fn object_of(&self, piece: usize) -> Option<usize> {
        self.pieces.get(piece)?.object
    }

    pub fn write_symbols(&self, image: &Image, piece: usize, out: &mut [Sym]) {
        let Some(piece) = self.pieces.get(piece) else {
            return out
                .iter_mut()
                .zip(self.section_records(image, piece))
                .for_each(|(out, record)| *out = record.encode(0));
        };
        let mut name = piece.names_offset;
        for (out, entry) in out.iter_mut().zip(&piece.entries) {
            *out = piece.record(image, entry).map_or_else(Sym::default, |record| record.encode(name));
            name = name.wrapping_add(entry.name.len() as u32 + 1);
        }
        if image.program.config.keeps_commons() {
            out.iter_mut().zip(&piece.entries).for_each(|(out, entry)| restore_common(image.program, entry, out));
        }
    }

    pub fn write_wide_indices(&self, image: &Image, piece: usize, out: &mut [u8]) {
        let Some(piece) = self.pieces.get(piece) else {
            return write_all(out, self.section_records(image, piece).map(|record| record.wide_index().to_le_bytes()));
        };
        let index = |entry| piece.record(image, entry).map_or(0, |record| record.wide_index());
        write_all(out, piece.entries.iter().map(index).map(u32::to_le_bytes));
    }

    pub fn write_strings(&self, piece: usize, out: &mut [u8]) {
        let entries = &self.pieces[piece].entries;
        write_names(
            out,
            entries.iter().enumerate().map(|(index, entry)| {
                if let Some(ahead) = entries.get(index + 12) {
                    prefetch(ahead.name.as_ptr());
                    prefetch(ahead.name.as_ptr_range().end);
                }
                entry.name
            }),
        );
    }
}

/// Whether the output should list a name that it does not define.
pub fn is_mentioned(program: &Program, id: SymbolId) -> bool {
    !program.config.gc_sections || !needs_of(program, id).is_empty()
}

impl Piece {
    #[inline]
    fn push(&mut self, name: &'static [u8], symbol: Symbol) {
        self.names_size += name.len() as u64 + 1;
        self.entries.push(Entry { name, symbol });
    }

    #[inline]
    fn record(&self, image: &Image, entry: &Entry) -> Option<Record> {
        match entry.symbol {
            Symbol::Null => None,
            Symbol::Local(index) => Some(Record::of_local(image, self.object?, index as usize)),
            Symbol::Global(id) | Symbol::Alias(id) => Some(Record::of_global(image, id)),
            Symbol::Island(island) => {
                Some(Record::of_place(image, elf::STT_NOTYPE, image.layout.islands[island as usize]))
            }
            Symbol::Signature(group) => {
                Some(Record::of_header(image.synthetic.tables.group_index(self.object?, group)))
            }
        }
    }
}

/// A common symbol that has been given no space states its alignment in place of an address.
fn restore_common(program: &Program, entry: &Entry, out: &mut Sym) {
    let (Symbol::Global(id) | Symbol::Alias(id)) = entry.symbol else { return };
    let global = program.symbols.get(id);
    if let (Owner::Object(..), Some(sym)) = (global.owner(), program.owning_sym(id).filter(|sym| sym.is_common())) {
        out.st_shndx = U16::new(LE, sym.shndx());
        out.st_value = U64::new(LE, 1 << program.sections.get(global.binding().section).align_log2);
    }
}
