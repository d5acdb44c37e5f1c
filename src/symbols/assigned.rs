//! The symbols that scripts and `--defsym` assign.
//!
//! Layout computes their values. But relocations are scanned before that, and must know which of them are addresses
//! that move with the program. So the assignments are first run here for their kinds alone, on made-up addresses.

use hashbrown::HashMap;

use super::global::{Claim, Rank};
use super::{Anchor, Binding, Class, Flags, Global, LinkerSymbol, Owner};
use crate::args::Config;
use crate::diagnostic::{Error, Result};
use crate::elf::{self, Sym};
use crate::input::{Files, SymbolId};
use crate::script::ast::{Assignment, Constant};
use crate::script::eval::{self, Base, Environment, MOST_PASSES, SectionFacts, Value};
use crate::sections::Sections;

#[derive(Clone, Copy)]
pub struct Assigned<'a> {
    pub config: &'a Config,
    pub files: &'a Files,
    pub sections: &'a Sections,
    pub globals: &'a [Global],
}

impl Assigned<'_> {
    /// Takes the names that the assignments define.
    pub fn claim(self) -> Vec<LinkerSymbol> {
        let mut symbols = Vec::new();
        let assignments = &self.sections.placement.outline.assignments;
        let named = assignments.iter().filter_map(|&it| Some((self.files.names.find(&it.name)?, it)));
        let (provided, plain): (Vec<_>, Vec<_>) = named.partition(|(_, assignment)| assignment.provide);
        for (id, assignment) in plain {
            self.define(id, assignment, &mut symbols);
        }

        // One `PROVIDE` may make another needed.
        let by_id: HashMap<_, _> = provided.iter().rev().copied().collect();
        let mut pending: Vec<_> = provided.iter().rev().map(|&(id, _)| id).collect();
        while let Some(id) = pending.pop() {
            let Some(assignment) = by_id.get(&id).filter(|_| self.globals[id.index()].is_wanted()) else { continue };
            self.define(id, assignment, &mut symbols);
            for used in assignment
                .value
                .symbols()
                .into_iter()
                .filter_map(|name| self.files.names.find(&self.config.referent(name)))
            {
                self.globals[used.index()].add_flags(Flags::REFERENCED);
                let definition = self.definition(used).map(|(binding, _)| binding);
                symbols.last_mut().into_iter().for_each(|symbol| symbol.roots.extend(definition));
                pending.push(used);
            }
        }
        symbols
    }

    fn define(self, id: SymbolId, assignment: &Assignment, symbols: &mut Vec<LinkerSymbol>) {
        let global = &self.globals[id.index()];
        let index = if let Owner::Linker(index) = global.owner() { index } else { symbols.len() };
        if index == symbols.len() {
            let anchor = Anchor::Assigned { is_provided: assignment.provide };
            let (replaced, alias) = self.definition(id).unzip();
            let roots =
                replaced.filter(|_| assignment.value.symbols().contains(&&assignment.name[..])).into_iter().collect();
            symbols.push(LinkerSymbol { replaced, alias, roots, ..LinkerSymbol::new(id, anchor, elf::STV_DEFAULT) });
            global.overrule(Claim::new(Rank::Linker, 0, index));
        }
        if assignment.hidden {
            symbols[index].visibility = elf::STV_HIDDEN;
        }
    }

    /// An object's definition of the name.
    fn definition(self, id: SymbolId) -> Option<(Binding, &'static Sym)> {
        let Owner::Object(file, index) = self.globals[id.index()].owner() else { return None };
        let (object, sections) = (&self.files.objects[file], &self.sections.objects[file]);
        let sym = &object.elf.symbols[index];
        Some((Binding::of_definition(object, sections, index, sym), sym))
    }

    /// Gives the assigned symbols their classes, and aliases their types.
    pub fn classify(self, symbols: &mut [LinkerSymbol]) {
        let mut trial = Trial { assigned: self, symbols, is_set: Vec::new(), numbers: Vec::new() };
        trial.numbers.resize(trial.symbols.len(), 0);
        let kinds = |trial: &Trial| -> Vec<_> {
            trial.symbols.iter().map(|symbol| (symbol.class, symbol.alias.map(std::ptr::from_ref))).collect()
        };
        for _ in 0..MOST_PASSES {
            let before = kinds(&trial);
            trial.is_set = vec![false; trial.symbols.len()];
            self.sections.placement.outline.assignments.iter().for_each(|assignment| trial.assign(assignment));
            if kinds(&trial) == before {
                return;
            }
        }
    }
}

struct Trial<'a> {
    assigned: Assigned<'a>,
    symbols: &'a mut [LinkerSymbol],
    /// For each of `symbols`: whether this pass has assigned it, and its latest value.
    is_set: Vec<bool>,
    numbers: Vec<u64>,
}

const SOME_ADDRESS: u64 = 0x1000;

impl Trial<'_> {
    fn owner(&self, name: &[u8]) -> Option<(SymbolId, Owner)> {
        self.assigned.files.names.find(name).map(|id| (id, self.assigned.globals[id.index()].owner()))
    }

    fn assign(&mut self, assignment: &Assignment) {
        let Some((_, Owner::Linker(index))) = self.owner(&assignment.name) else { return };
        if !self.symbols[index].obeys(assignment, self.is_set[index]) {
            return;
        }
        let value = eval::evaluate(&assignment.value, self).unwrap_or(Value::number(0));
        let class = if matches!(value.base, Base::Section(())) { Class::Address } else { Class::Absolute };
        let target = assignment.value.as_symbol().and_then(|name| self.kind_of(name));
        let symbol = &mut self.symbols[index];
        (symbol.class, symbol.alias) = target.map_or((class, None), |(class, alias, _)| (class, alias));
        (self.is_set[index], self.numbers[index]) = (true, value.number);
    }

    /// The symbol's class, the record that gives its type, and its value if it is absolute.
    fn kind_of(&self, name: &[u8]) -> Option<(Class, Option<&'static Sym>, u64)> {
        let name = &self.assigned.config.referent(name);
        let (id, Owner::Linker(index)) = self.owner(name)? else {
            let (binding, sym) = self.assigned.definition(self.owner(name)?.0)?;
            return Some((binding.class, Some(sym), binding.offset));
        };
        let symbol = self.symbols.get(index).filter(|symbol| symbol.id == id)?;
        Some(match symbol.replaced.filter(|_| !self.is_set[index]) {
            Some(binding) => (binding.class, symbol.alias, binding.offset),
            None => (symbol.class, symbol.alias, self.numbers[index]),
        })
    }
}

impl Environment for Trial<'_> {
    type Section = ();

    fn dot(&self) -> Option<Value<()>> {
        Some(Value::in_section((), SOME_ADDRESS))
    }

    fn symbol(&mut self, name: &[u8]) -> Option<Value<()>> {
        Some(match self.kind_of(name) {
            Some((Class::Absolute, _, number)) => Value::number(number),
            _ => Value::in_section((), SOME_ADDRESS),
        })
    }

    fn is_defined(&self, name: &[u8]) -> bool {
        match self.owner(name) {
            Some((_, Owner::Linker(index))) => self.is_set[index] || self.symbols[index].precedes_scripts(),
            owner => matches!(owner, Some((_, Owner::Object(..)))),
        }
    }

    fn section(&self, _: &[u8]) -> Option<SectionFacts<()>> {
        Some(SectionFacts { id: (), address: SOME_ADDRESS, load_address: SOME_ADDRESS, size: 1, alignment: 1 })
    }

    fn region(&self, _: &[u8]) -> Option<(u64, u64)> {
        Some((SOME_ADDRESS, 1))
    }

    fn constant(&self, _: Constant) -> u64 {
        SOME_ADDRESS
    }

    fn fail(&mut self, _: Error) -> Result<()> {
        Ok(())
    }
}
