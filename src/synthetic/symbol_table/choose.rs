//! Which symbols `.symtab` lists.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use super::numbers::Used;
use super::{Piece, Symbol, is_mentioned};
use crate::args::{self, Discard, Strip};
use crate::diagnostic::Result;
use crate::elf::{self, SymFields};
use crate::input::SymbolId;
use crate::layout::Kept;
use crate::relocatable::kept_groups;
use crate::sections::Kind;
use crate::symbols::{Binding, Class, Form, Owner, Program};
use crate::synthetic::slots::Slots;
use crate::sys::cpu::prefetch;
use crate::sys::mapping;

pub struct Chooser<'a> {
    program: &'a Program<'a>,
    kept: &'a Kept<'a>,
    discard: Discard,
    /// `--retain-symbols-file`
    retained: Option<HashSet<&'static [u8]>>,
    /// Only if the output keeps relocations, and an option removes symbols.
    used: Option<Used>,
}

impl<'a> Chooser<'a> {
    /// `None` if the output has no symbol table.
    pub fn new(program: &'a Program, kept: &'a Kept) -> Result<Option<Self>> {
        let config = program.config;
        if config.strip == Strip::All {
            return Ok(None);
        }
        let retained = config.retain_symbols_file.as_deref().map(mapping::read).transpose()?;
        let retained = retained.map(|text| args::lines(text).collect());
        // Nearly all labels in mergeable sections are there for a relocation.
        let discard = match config.discard {
            Discard::Default if config.keeps_relocations() => Discard::None,
            other => other,
        };
        let may_lose_used =
            config.keeps_relocations() && (discard != Discard::None || retained.is_some() || config.gc_sections);
        Ok(Some(Self { program, kept, discard, retained, used: may_lose_used.then(|| Used::find(program, kept)) }))
    }

    /// The symbols that are local in the output, and those that are global.
    pub fn pieces_of_object(&self, file: usize, bindings: &[Binding]) -> [Piece; 2] {
        let mut pieces = [(); 2].map(|()| Piece { object: Some(file), ..Piece::default() });
        self.add_locals(&mut pieces[0], file, bindings);
        self.add_owned(&mut pieces, file, bindings);
        if self.program.config.is_relocatable() {
            self.add_default_versions(&mut pieces[1], file);
            self.add_signatures(&mut pieces, file);
        }
        pieces
    }

    /// The same for the symbols that no object owns.
    pub fn other_pieces(&self, slots: &Slots) -> [Piece; 2] {
        let program = self.program;
        let imported = (0..program.files.libraries.len()).flat_map(|library| program.imported_from(library));
        let imported = imported.filter(|&id| self.is_referred_to(id) || slots.copies.has(id));
        // The next link should also look for what `-u` asked for.
        let (roots, mut seen) = (program.files.roots.iter().copied(), HashSet::new());
        let wanted = roots.filter(|&id| {
            program.config.is_relocatable() && program.symbols.get(id).owner() == Owner::Nobody && seen.insert(id)
        });
        let mut pieces = [Piece::default(), Piece::default()];
        for id in program.symbols.linker_defined.iter().map(|symbol| symbol.id).chain(imported).chain(wanted) {
            self.add_global(&mut pieces, id, program.files.names.get(id));
        }
        pieces
    }

    fn add_locals(&self, piece: &mut Piece, file: usize, bindings: &[Binding]) {
        let (object, discard) = (&self.program.files.objects[file], self.discard);
        let (symbols, names) = (object.elf.symbols, object.elf.symbol_names);
        let count = if discard == Discard::All && self.used.is_none() { 0 } else { object.elf.first_global };
        for (index, (sym, binding)) in symbols[..count].iter().zip(bindings).enumerate().skip(1) {
            if let Some(ahead) = symbols[..count].get(index + 12).filter(|ahead| ahead.name_offset() != 0) {
                prefetch(names.as_ptr().wrapping_add(ahead.name_offset() as usize));
            }
            if sym.st_type() == elf::STT_SECTION || sym.is_undefined() || !self.is_in_output(binding) {
                continue;
            }
            let drops_temporary =
                discard == Discard::Temporary || discard == Discard::Default && binding.form != Form::Plain;
            let is_temporary = || names.get(sym.name_offset() as usize..).is_some_and(|rest| rest.starts_with(b".L"));
            let is_used = self.used.as_ref().is_some_and(|used| used.locals[file][index]);
            if !is_used && (discard == Discard::All || drops_temporary && is_temporary()) {
                continue;
            }
            let name = elf::string_at(names, sym.name_offset()).unwrap_or_default();
            if (is_used || self.is_retained(name)) && self.has_piece(file, binding) {
                piece.push(name, Symbol::Local(index as u32));
            }
        }
    }

    /// False for a symbol on a merged string that nothing uses.
    #[inline]
    fn has_piece(&self, file: usize, binding: &Binding) -> bool {
        let (merged, offset) = (&self.kept.merged, binding.offset);
        let section = (binding.form == Form::Reshaped).then(|| self.program.sections.get(binding.section));
        let section = section.filter(|section| section.kind == Kind::Mergeable);
        section.is_none_or(|section| merged.locate(merged.index(file, section), offset).is_some())
    }

    fn add_owned(&self, pieces: &mut [Piece; 2], file: usize, bindings: &[Binding]) {
        let (program, object) = (self.program, &self.program.files.objects[file]);
        let (keeps_commons, names) = (program.config.keeps_commons(), object.elf.symbol_names);
        pieces[1].entries.reserve(program.symbols.owned[file].len());
        for (&index, id) in program.symbols.owned[file].iter().zip(program.owned_by(file)) {
            let (sym, binding, name) =
                (&object.elf.symbols[index as usize], &bindings[index as usize], program.files.names.get(id));
            // A definition that went with its section leaves other objects' references open.
            if sym.is_undefined() || binding.class == Class::Null && program.config.keeps_relocations() {
                if self.is_referred_to(id) {
                    self.add_global(pieces, id, name);
                }
            } else if self.is_in_output(binding) || keeps_commons && sym.is_common() {
                // The object's own copy of the name lies beside its others.
                let own = names.get(sym.name_offset() as usize..).and_then(|rest| rest.get(..name.len()));
                self.add_global(pieces, id, own.unwrap_or(name));
            }
        }
    }

    /// `name@@version` was resolved as `name`, but the next link needs the version.
    fn add_default_versions(&self, globals: &mut Piece, file: usize) {
        let object = &self.program.files.objects[file];
        let defaults = object.versioned.iter().filter(|symbol| symbol.is_default).map(|symbol| symbol.index as usize);
        let mut whole_names: hashbrown::HashMap<SymbolId, usize> = defaults
            .filter(|&index| !object.elf.symbols[index].is_undefined())
            .filter_map(|index| Some((object.id(index)?, index)))
            .collect();
        for at in 0..if whole_names.is_empty() { 0 } else { globals.entries.len() } {
            let Symbol::Global(id) = globals.entries[at].symbol else { continue };
            let Some(index) = whole_names.remove(&id) else { continue };
            let name = object.elf.symbol_name(index);
            if self.program.symbols.get(id).owner() == Owner::Object(file, index) {
                globals.names_size += (name.len() - globals.entries[at].name.len()) as u64;
                globals.entries[at].name = name;
            } else {
                globals.push(name, Symbol::Alias(id));
            }
        }
    }

    /// Makes a symbol for each group whose own signature is not listed.
    fn add_signatures(&self, pieces: &mut [Piece; 2], file: usize) {
        let object = &self.program.files.objects[file];
        let mut is_listed = vec![false; object.elf.symbols.len()];
        for entry in pieces.iter().flat_map(|piece| &piece.entries) {
            match entry.symbol {
                Symbol::Local(index) => is_listed[index as usize] = true,
                Symbol::Global(id) => {
                    if let Owner::Object(_, index) = self.program.symbols.get(id).owner() {
                        is_listed[index] = true;
                    }
                }
                _ => {}
            }
        }
        let groups = kept_groups(self.program, self.kept, file).zip(0..);
        for (group, ordinal) in groups.filter(|(group, _)| !is_listed[group.signature]) {
            pieces[0].push(object.elf.symbol_name(group.signature), Symbol::Signature(ordinal));
        }
    }

    #[inline]
    fn add_global(&self, pieces: &mut [Piece; 2], id: SymbolId, name: &'static [u8]) {
        let global = self.program.symbols.get(id);
        let is_local = global.flags().is_local() && !self.program.config.is_relocatable();
        let is_nothing = is_local && matches!(global.owner(), Owner::Undefined(..)) && !self.program.config.emit_relocs;
        if (self.is_retained(name) || self.is_used(id)) && !is_nothing {
            pieces[usize::from(!is_local)].push(name, Symbol::Global(id));
        }
    }

    fn is_referred_to(&self, id: SymbolId) -> bool {
        is_mentioned(self.program, id) || self.is_used(id)
    }

    fn is_used(&self, id: SymbolId) -> bool {
        self.used.as_ref().is_some_and(|used| used.globals[id.index()].load(Relaxed))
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
