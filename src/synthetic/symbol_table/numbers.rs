//! What relocations in the output need of the symbol table: that it lists their symbols, and the number of each.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::{Piece, Symbol, SymbolTable};
use crate::elf::RelaFields;
use crate::layout::Kept;
use crate::parallel;
use crate::symbols::Program;

/// The symbols that live relocations name, which no option may remove.
pub struct Used {
    pub locals: Vec<Vec<bool>>,
    pub globals: Vec<AtomicBool>,
}

impl Used {
    pub fn find(program: &Program, kept: &Kept) -> Self {
        let globals: Vec<AtomicBool> = parallel::table(program.files.names.id_limit());
        let locals = program.map_objects("Find used symbols", |file| {
            let object = &program.files.objects[file];
            let mut locals = vec![false; object.elf.first_global];
            let sections = program.sections.objects[file].iter().filter(|&(id, _)| kept.has(id));
            for index in sections.flat_map(|(_, section)| section.relocs).map(RelaFields::symbol) {
                match (locals.get_mut(index), object.id(index)) {
                    (Some(is_used), _) => *is_used = true,
                    (_, Some(id)) if !globals[id.index()].load(Relaxed) => globals[id.index()].store(true, Relaxed),
                    _ => {}
                }
            }
            locals
        });
        Self { locals, globals }
    }
}

/// Zero stands for a symbol that the output does not list.
pub struct SymbolNumbers {
    globals: Vec<AtomicU32>,
    objects: Vec<ObjectNumbers>,
}

struct ObjectNumbers {
    locals: Vec<u32>,
    /// The symbols made to name groups: the group's position among those kept, and the number.
    signatures: Vec<(u32, u32)>,
}

impl SymbolTable {
    pub fn numbers(&self, program: &Program) -> SymbolNumbers {
        let globals: Vec<AtomicU32> = parallel::table(program.files.names.id_limit());
        let mut next = self.section_count as u32;
        let mut advance = |piece: &Piece| {
            next += piece.entries.len() as u32;
            next - piece.entries.len() as u32
        };
        let firsts: Vec<u32> = self.pieces.iter().map(&mut advance).collect();
        let number = |owner: usize, local_count: usize| {
            let mut own = ObjectNumbers { locals: vec![0; local_count], signatures: Vec::new() };
            for piece in self.pieces_of(owner) {
                for (entry, number) in self.pieces[piece].entries.iter().zip(firsts[piece]..) {
                    match entry.symbol {
                        Symbol::Local(index) => own.locals[index as usize] = number,
                        Symbol::Global(id) => globals[id.index()].store(number, Relaxed),
                        Symbol::Signature(group) => own.signatures.push((group, number)),
                        Symbol::Null | Symbol::Alias(_) | Symbol::Island(_) => {}
                    }
                }
            }
            own
        };
        let objects = &program.files.objects;
        number(objects.len(), 0);
        let objects = program.map_objects("Number symbols", |file| number(file, objects[file].elf.first_global));
        SymbolNumbers { globals, objects }
    }
}

impl SymbolNumbers {
    /// For each of the object's symbols. Its section symbols have none yet.
    pub fn of_object(&self, program: &Program, file: usize) -> Vec<u32> {
        let globals = program.files.objects[file].ids.iter().map(|id| self.globals[id.index()].load(Relaxed));
        self.objects[file].locals.iter().copied().chain(globals).collect()
    }

    /// `None` if the group goes by a symbol of its object.
    pub fn of_signature(&self, file: usize, group: usize) -> Option<u32> {
        let signatures = &self.objects[file].signatures;
        signatures.binary_search_by_key(&(group as u32), |made| made.0).ok().map(|at| signatures[at].1)
    }
}
