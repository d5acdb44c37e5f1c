//! Copy relocations.
//!
//! Code that is not position-independent needs a library's variable at a fixed address. So the executable gives it
//! space, has the loader copy its first value there, and exports it under all its names for the library to use too.

use hashbrown::HashMap;

use super::slots::Row;
use crate::diagnostic::{Error, Result, symbol_name};
use crate::elf::{self, Sym, SymFields};
use crate::error;
use crate::input::SymbolId;
use crate::layout::{Layout, Made, MadeSection, Place};
use crate::reloc::Needs;
use crate::symbols::{Owner, Program};

#[derive(Default)]
pub struct Copies {
    /// One name of each variable.
    pub variables: Vec<SymbolId>,
    /// Names that only libraries use.
    pub aliases: Vec<SymbolId>,
    /// By any name: whether it is read-only, and its offset.
    homes: HashMap<SymbolId, (bool, u64)>,
    /// The size and alignment of the writable and the read-only space.
    spaces: [(u64, u64); 2],
}

struct Variable {
    library: usize,
    names: Vec<SymbolId>,
    /// The name to copy it by. Another may stand for only its start.
    widest: (SymbolId, &'static Sym),
}

const LARGEST_COPY: u64 = 1 << 48;

impl Copies {
    pub fn plan(program: &Program, rows: &[Row]) -> Result<Self> {
        let mut copies = Self::default();
        let mut variables = wanted_variables(program, rows)?;
        copies.aliases = add_aliases(program, &mut variables);
        for Variable { library, names, widest: (id, sym) } in variables {
            let library = &program.files.libraries[library];
            let home = copies.reserve(library.is_read_only(sym), sym.size(), library.alignment(sym));
            copies.homes.extend(names.into_iter().map(|name| (name, home)));
            copies.variables.push(id);
        }
        Ok(copies)
    }

    fn reserve(&mut self, is_read_only: bool, size: u64, align: u64) -> (bool, u64) {
        let space = &mut self.spaces[usize::from(is_read_only)];
        let offset = elf::align_up(space.0, align);
        *space = (offset.saturating_add(size), space.1.max(align));
        (is_read_only, offset)
    }

    pub fn has(&self, id: SymbolId) -> bool {
        self.homes.contains_key(&id)
    }

    pub fn place(&self, layout: &Layout, id: SymbolId) -> Option<Place> {
        let &(is_read_only, offset) = self.homes.get(&id)?;
        let start = layout.made(if is_read_only { Made::ReadOnlyCopies } else { Made::Copies })?.start;
        Some(Place { address: start.address + offset, ..start })
    }

    pub fn sections(&self) -> Vec<MadeSection> {
        let spaces = [Made::Copies, Made::ReadOnlyCopies].into_iter().zip(self.spaces);
        spaces
            .filter_map(|(made, (size, align))| Some(MadeSection { align, ..MadeSection::whole(made, size as usize)? }))
            .collect()
    }
}

/// One for each address in a library that the code needs a copy of.
fn wanted_variables(program: &Program, rows: &[Row]) -> Result<Vec<Variable>> {
    let (mut variables, mut by_address, mut errors) = (Vec::<Variable>::new(), HashMap::new(), Vec::new());
    for row in rows.iter().filter(|row| row.needs.intersects(Needs::COPY | Needs::CANONICAL)) {
        let Some((id, Owner::Library(file, index))) = row.id.map(|id| (id, program.symbols.get(id).owner())) else {
            continue;
        };
        let library = &program.files.libraries[file];
        let sym = library.symbols[index].sym;
        let refusal = |why| {
            let name = symbol_name(program.files.names.get(id));
            error!("cannot preempt symbol {name} of {}: {why}; recompile with -fPIC", library.file)
        };
        if sym.st_visibility() != elf::STV_DEFAULT {
            errors.push(refusal("it is protected, so the library would keep using its own"));
        } else if row.needs.contains(Needs::COPY) && !(1..LARGEST_COPY).contains(&sym.size()) {
            errors.push(refusal("a copy relocation needs its size"));
        } else if row.needs.contains(Needs::COPY) {
            let position = *by_address.entry((file, sym.value())).or_insert_with(|| {
                variables.push(Variable { library: file, names: Vec::new(), widest: (id, sym) });
                variables.len() - 1
            });
            variables[position].add_name(id, sym);
        }
    }
    Error::all(errors).map(|()| variables)
}

/// Gives each variable its other names, and returns those that no object uses.
fn add_aliases(program: &Program, variables: &mut [Variable]) -> Vec<SymbolId> {
    let mut sources: Vec<usize> = variables.iter().map(|variable| variable.library).collect();
    sources.sort_unstable();
    sources.dedup();
    let mut by_address: HashMap<_, _> =
        variables.iter_mut().map(|it| ((it.library, it.widest.1.value()), it)).collect();
    let mut unused = Vec::new();
    for file in sources {
        let library = &program.files.libraries[file];
        for (index, (symbol, &id)) in library.symbols.iter().zip(&library.ids).enumerate() {
            if symbol.sym.st_type() == elf::STT_OBJECT
                && let Some(variable) = by_address.get_mut(&(file, symbol.sym.value()))
                && program.symbols.get(id).owner() == Owner::Library(file, index)
            {
                variable.add_name(id, symbol.sym);
                unused.extend(program.symbols.imported[file].binary_search(&(index as u32)).is_err().then_some(id));
            }
        }
    }
    unused
}

impl Variable {
    fn add_name(&mut self, id: SymbolId, sym: &'static Sym) {
        self.names.push(id);
        if (self.widest.1.size() + 1..LARGEST_COPY).contains(&sym.size()) {
            self.widest = (id, sym);
        }
    }
}
