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
use crate::layout::{Layout, Made, MadeSection, OutputSection, Part, Place};
use crate::symbols::{Owner, Program};
use crate::sys::cpu::prefetch;

/// Empty under `--strip-all`.
#[derive(Default)]
pub struct SymbolTable {
    /// The null and section symbols; the local symbols of each object and then of none; and the same for globals.
    pieces: Vec<Piece>,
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
    /// By its own number.
    Section(u32),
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
        let mut table = Self { pieces: [null].into_iter().chain(locals).chain(globals).collect(), first_global: 0 };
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
        let (Some(first), Some(section)) = (self.pieces.first_mut(), layout.section_of_mut(Made::Symbols)) else {
            return;
        };
        first.entries.extend((1..=count as u32).map(|number| Entry { name: b"", symbol: Symbol::Section(number) }));
        section.info += count as u32;
        section.parts[0].size += count as u64 * SYM_SIZE;
    }

    /// Adds `.symtab_shndx` if a section's index may not fit in a symbol, and says whether it did.
    pub fn add_wide_indices(&self, layout: &mut Layout) -> bool {
        let count = layout.header_count() - 1;
        let Some(symbols) = layout.made(Made::Symbols).filter(|_| count >= elf::SHN_LORESERVE.into()) else {
            return false;
        };
        let part =
            |(piece, index): (&Piece, _)| Part::made(Made::WideSectionIndices, index, 4 * piece.entries.len() as u64);
        let section = OutputSection::made(Made::WideSectionIndices, self.pieces.iter().zip(0..).map(part).collect());
        layout.sections.push(OutputSection { link: symbols.start.section, ..section });
        true
    }

    /// The local and the global piece of an object, or of the index after the last.
    fn pieces_of(&self, owner: usize) -> [usize; 2] {
        [1 + owner, 1 + owner + self.pieces.len() / 2]
    }

    pub fn object_of(&self, piece: usize) -> Option<usize> {
        self.pieces[piece].object
    }

    pub fn write_symbols(&self, image: &Image, piece: usize, out: &mut [Sym]) {
        // Section symbols share the null symbol's empty name.
        let (name_step, piece) = (u32::from(piece != 0), &self.pieces[piece]);
        let mut name = piece.names_offset;
        for (out, entry) in out.iter_mut().zip(&piece.entries) {
            *out = piece.record(image, entry).map_or_else(Sym::default, |record| record.encode(name));
            name = name.wrapping_add(name_step * (entry.name.len() as u32 + 1));
        }
        if image.program.config.keeps_commons() {
            out.iter_mut().zip(&piece.entries).for_each(|(out, entry)| restore_common(image.program, entry, out));
        }
    }

    pub fn write_wide_indices(&self, image: &Image, piece: usize, out: &mut [u8]) {
        let piece = &self.pieces[piece];
        let index = |entry| piece.record(image, entry).map_or(0, |record| record.wide_index());
        write_all(out, piece.entries.iter().map(index).map(u32::to_le_bytes));
    }

    pub fn write_strings(&self, piece: usize, out: &mut [u8]) {
        let entries = if piece == 0 { &self.pieces[0].entries[..1] } else { &self.pieces[piece].entries };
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
            Symbol::Section(section) => {
                let address = image.layout.sections[section as usize - 1].address;
                Some(Record::of_place(image, elf::STT_SECTION, Place { address, section }))
            }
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
