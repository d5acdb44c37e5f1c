//! `.symtab` and `.strtab`, for debuggers and profilers. All local symbols come first, as ELF requires.

use hashbrown::HashSet;

use super::slots::{Slots, needs_of};
use super::symbol_record::Record;
use super::{Image, write_all, write_names};
use crate::args::{self, Discard, Strip};
use crate::diagnostic::{Context, Result};
use crate::elf::{self, SYM_SIZE, Sym, SymFields};
use crate::ensure;
use crate::input::SymbolId;
use crate::layout::{Kept, Made, MadeSection};
use crate::symbols::{Binding, Bindings, Class, Form, Owner, Program};
use crate::sys::cpu::prefetch;

/// Empty under `--strip-all`.
#[derive(Default)]
pub struct SymbolTable {
    pieces: Vec<Piece>,
    first_global: usize,
}

#[derive(Default)]
struct Piece {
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
}

struct Chooser<'a> {
    program: &'a Program<'a>,
    kept: &'a Kept<'a>,
    /// `--retain-symbols-file`
    retained: Option<HashSet<&'static [u8]>>,
}

impl SymbolTable {
    pub fn collect(program: &Program, bindings: &Bindings, kept: &Kept, slots: &Slots) -> Result<Self> {
        if program.config.strip == Strip::All {
            return Ok(Self::default());
        }
        let read =
            |path: &std::path::PathBuf| std::fs::read(path).context(|| format!("cannot open {}", path.display()));
        let retained = program.config.retain_symbols_file.as_ref().map(read).transpose()?;
        let chooser = Chooser { program, kept, retained: retained.map(|text| args::lines(text.leak()).collect()) };
        let by_object = program.map_objects("Choose symbols", |file| chooser.pieces_of_object(file, &bindings.0[file]));

        let imported = (0..program.files.libraries.len()).flat_map(|library| program.imported_from(library));
        let imported = imported.filter(|&id| is_mentioned(program, id) || slots.copies.has(id));
        let mut others = [Piece::default(), Piece::default()];
        for id in program.symbols.linker_defined.iter().map(|symbol| symbol.id).chain(imported) {
            chooser.add_global(&mut others, id, program.files.names.get(id));
        }
        let mut null = Piece::default();
        null.push(b"", Symbol::Null);
        let (locals, globals): (Vec<_>, Vec<_>) =
            by_object.into_iter().chain([others]).map(|[local, global]| (local, global)).unzip();
        let first_global = 1 + locals.iter().map(|piece| piece.entries.len()).sum::<usize>();
        let mut pieces: Vec<Piece> = [null].into_iter().chain(locals).chain(globals).collect();

        let mut names_size = 0;
        for piece in &mut pieces {
            piece.names_offset = names_size as u32;
            names_size += piece.names_size;
        }
        ensure!(
            names_size <= u32::MAX.into(),
            "the symbols' names take more than 4 GiB; link with --strip-all or --discard-all"
        );
        Ok(Self { pieces, first_global })
    }

    pub fn sections(&self, program: &Program) -> Vec<MadeSection> {
        if self.pieces.is_empty() {
            return Vec::new();
        }
        let sized = |made, size: &dyn Fn(&Piece) -> u64| MadeSection::new(made, self.pieces.iter().map(size).collect());
        let mut sections = vec![
            sized(Made::Symbols, &|piece| piece.entries.len() as u64 * SYM_SIZE).with_info(self.first_global),
            sized(Made::Strings, &|piece| piece.names_size),
        ];
        if program.sections.placement.slot_names().len() + Made::COUNT >= elf::SHN_LORESERVE.into() {
            sections.push(sized(Made::WideSectionIndices, &|piece| piece.entries.len() as u64 * 4));
        }
        sections
    }

    pub fn object_of(&self, piece: usize) -> Option<usize> {
        self.pieces[piece].object
    }

    pub fn write_symbols(&self, image: &Image, piece: usize, out: &mut [Sym]) {
        let piece = &self.pieces[piece];
        let mut name = piece.names_offset;
        for (out, entry) in out.iter_mut().zip(&piece.entries) {
            *out = piece.record(image, entry).map_or_else(Sym::default, |record| record.encode(name));
            name = name.wrapping_add(entry.name.len() as u32 + 1);
        }
    }

    pub fn write_wide_indices(&self, image: &Image, piece: usize, out: &mut [u8]) {
        let piece = &self.pieces[piece];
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
            Symbol::Global(id) => Some(Record::of_global(image, id)),
        }
    }
}

impl Chooser<'_> {
    /// The symbols that are local in the output, and those that are global.
    fn pieces_of_object(&self, file: usize, bindings: &[Binding]) -> [Piece; 2] {
        let (program, object) = (self.program, &self.program.files.objects[file]);
        let (symbols, names, discard) = (object.elf.symbols, object.elf.symbol_names, program.config.discard);
        let mut pieces = [(); 2].map(|()| Piece { object: Some(file), ..Piece::default() });
        let local_count = if discard == Discard::All { 0 } else { object.elf.first_global };
        for (index, (sym, binding)) in symbols[..local_count].iter().zip(bindings).enumerate().skip(1) {
            if let Some(ahead) = symbols.get(index + 12) {
                prefetch(names.as_ptr().wrapping_add(ahead.name_offset() as usize));
            }
            if sym.st_type() == elf::STT_SECTION || sym.is_undefined() || !self.is_in_output(binding) {
                continue;
            }
            let drops_temporary =
                discard == Discard::Temporary || discard == Discard::Default && binding.form != Form::Plain;
            let name = elf::string_at(names, sym.name_offset()).unwrap_or_default();
            if !(drops_temporary && name.starts_with(b".L")) && self.is_retained(name) {
                pieces[0].push(name, Symbol::Local(index as u32));
            }
        }
        pieces[1].entries.reserve(program.symbols.owned[file].len());
        for (&index, id) in program.symbols.owned[file].iter().zip(program.owned_by(file)) {
            let (sym, binding, name) =
                (&symbols[index as usize], &bindings[index as usize], program.files.names.get(id));
            if !sym.is_undefined() && self.is_in_output(binding) {
                // The object's own copy of the name lies beside its others.
                let own = names.get(sym.name_offset() as usize..).and_then(|rest| rest.get(..name.len()));
                self.add_global(&mut pieces, id, own.unwrap_or(name));
            } else if sym.is_undefined() && is_mentioned(program, id) {
                self.add_global(&mut pieces, id, name);
            }
        }
        pieces
    }

    #[inline]
    fn add_global(&self, pieces: &mut [Piece; 2], id: SymbolId, name: &'static [u8]) {
        let global = self.program.symbols.get(id);
        let is_local = global.flags().is_local();
        if self.is_retained(name) && !(is_local && matches!(global.owner(), Owner::Undefined(..))) {
            pieces[usize::from(!is_local)].push(name, Symbol::Global(id));
        }
    }

    #[inline]
    fn is_in_output(&self, binding: &Binding) -> bool {
        if binding.section.is_some() { self.kept.live.has(binding.section) } else { binding.class != Class::Discarded }
    }

    #[inline]
    fn is_retained(&self, name: &[u8]) -> bool {
        self.retained.as_ref().is_none_or(|retained| retained.contains(name))
    }
}
