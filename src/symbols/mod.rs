//! Symbol resolution: which definition each global name gets, and what every symbol of every object then stands for.
//!
//! Each name has an *owner*, the file with its best definition or else its first reference. Work on global symbols is
//! shared out by owner, which also gives them an order that does not depend on threads.

mod assigned;
mod bind;
mod claim;
mod commons;
mod exports;
mod global;
mod libraries;
mod library_references;
mod linker_defined;
mod settle;

use std::sync::atomic::AtomicU8;

pub use bind::{Binding, Bindings, Class, Form};
pub use exports::{Exports, own_name};
pub use global::{Flags, Global, Owner, Rank};
pub use linker_defined::{Anchor, LinkerSymbol};

use crate::args::{Config, OutputKind};
use crate::diagnostic::{Error, Result};
use crate::input::{Files, Inputs, Object, SymbolId};
use crate::script::ast::VersionNode;
use crate::sections::Sections;
use crate::trace::{self, Detail};
use crate::{elf, parallel};

pub struct Symbols {
    globals: Vec<Global>,
    needs: Vec<AtomicU8>,
    /// For each object, the indices of the global symbols that it owns.
    pub owned: Vec<Vec<u32>>,
    /// For each library, the indices of the symbols that objects take from it.
    pub imported: Vec<Vec<u32>>,
    pub linker_defined: Vec<LinkerSymbol>,
    /// For each library, whether the output needs it whatever garbage collection finds.
    pub is_library_needed: Vec<bool>,
    /// The versions that the output defines, from index 2.
    pub versions: Vec<VersionNode>,
    /// Definitions that clash with their name's owner: object and symbol index.
    pub duplicates: Vec<(u32, u32)>,
    /// Names with a strong reference and no definition.
    pub undefined: Vec<SymbolId>,
}

/// The facts about the output that decide how symbols and relocations are treated.
#[derive(Debug, Clone, Copy)]
pub struct Mode {
    pub is_shared: bool,
    /// It can be loaded at any address.
    pub is_pic: bool,
    /// It has a `.dynamic` section.
    pub is_dynamic: bool,
}

impl Mode {
    pub fn of(config: &Config, files: &Files) -> Self {
        let is_shared = config.output_kind == OutputKind::Shared;
        let is_pic = is_shared || config.output_kind == OutputKind::Pie;
        Self { is_shared, is_pic, is_dynamic: is_pic || !files.libraries.is_empty() }
    }
}

/// Everything that is known once symbols are resolved. Later passes borrow it whole.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub config: &'a Config,
    pub mode: Mode,
    pub inputs: &'a Inputs,
    pub files: &'a Files,
    pub sections: &'a Sections,
    pub symbols: &'a Symbols,
}

impl Program<'_> {
    /// The results of `body` for each object's index.
    pub fn map_objects<T: Send>(&self, task: &'static str, body: impl Fn(usize) -> T + Sync) -> Vec<T> {
        parallel::map(task, &self.files.tasks, |index| self.detail(index), body)
    }

    pub fn detail(&self, object: usize) -> Detail {
        self.files.objects[object].file.detail()
    }

    /// The global names that an object owns, in the order of its symbol table.
    #[inline]
    pub fn owned_by(&self, object: usize) -> impl Iterator<Item = SymbolId> {
        let Object { ids, elf, .. } = &self.files.objects[object];
        self.symbols.owned[object].iter().map(|&index| ids[index as usize - elf.first_global])
    }

    /// The names that objects take from a library.
    pub fn imported_from(&self, library: usize) -> impl Iterator<Item = SymbolId> {
        self.symbols.imported[library].iter().map(move |&index| self.files.libraries[library].ids[index as usize])
    }

    /// The record of the symbol that owns the name; `None` for the linker's own.
    #[inline]
    pub fn owning_sym(&self, id: SymbolId) -> Option<&'static elf::Sym> {
        self.symbols.get(id).owner().sym(self.files)
    }

    /// The name's ID, if the output defines it.
    pub fn find_defined(&self, name: &[u8]) -> Option<SymbolId> {
        self.files.names.find(name).filter(|&id| self.symbols.get(id).is_defined())
    }

    /// The symbol at which the program starts.
    pub fn entry_name(&self) -> &[u8] {
        self.inputs.entry(self.config).unwrap_or(b"_start")
    }
}

pub fn resolve(config: &Config, inputs: &Inputs, files: &Files, sections: &mut Sections) -> Result<Symbols> {
    let _phase = trace::phase!("Resolve symbols");
    let mode = Mode::of(config, files);
    let globals = parallel::table(files.names.id_limit());
    claim::claim_all(files, sections, &globals)?;
    commons::merge(files, sections, &globals);
    let linker_defined = linker_defined::define(config, mode, files, sections, &globals);
    let exports = exports::Exports::read(config, mode, inputs)?;
    let libraries = libraries::settle(files, &globals);

    let settler = settle::Settler { config, mode, files, sections, globals: &globals, exports: &exports };
    settler.settle_linker_defined(&linker_defined);
    let detail = |index: usize| files.objects[index].file.detail();
    let settled = parallel::map("Settle symbols", &files.tasks, detail, |index| settler.settle_object(index));
    let (mut owned, mut duplicates, mut errors) = (Vec::with_capacity(settled.len()), Vec::new(), Vec::new());
    let mut undefined = Vec::new();
    for (object, outcome) in settled.into_iter().enumerate() {
        owned.push(outcome.owned);
        let clashes = outcome.duplicates.into_iter().filter(|&index| !is_linked_once(files, &globals, object, index));
        duplicates.extend(clashes.map(|index| (object as u32, index)));
        undefined.extend(outcome.undefined);
        errors.extend(outcome.errors);
    }
    Error::all(errors.into_iter().chain(exports.unmatched(files, &globals)))?;
    library_references::check(config, files, &globals)?;
    let (imported, is_library_needed) = (libraries.imported, libraries.is_needed);
    Ok(Symbols {
        needs: parallel::table(globals.len()),
        globals,
        owned,
        imported,
        linker_defined,
        is_library_needed,
        versions: exports.versions,
        duplicates,
        undefined,
    })
}

/// Before section groups, copies of one definition were marked by a section name, and the first of them counts.
fn is_linked_once(files: &Files, globals: &[Global], object: usize, index: u32) -> bool {
    let section_name = |object: usize, index: usize| {
        let elf = &files.objects[object].elf;
        Some(elf.section_name(elf.headers.get(elf.section_index(index, &elf.symbols[index])?)?))
    };
    let owner = files.objects[object].id(index as usize).map(|id| globals[id.index()].owner());
    let Some(Owner::Object(first, first_index)) = owner else { return false };
    section_name(object, index as usize)
        .is_some_and(|name| name.starts_with(b".gnu.linkonce.") && section_name(first, first_index) == Some(name))
}

impl Symbols {
    /// What live relocations need of a name, as bits of `reloc::Needs`. A column of its own, which fits in the cache.
    #[inline]
    pub fn needs(&self, id: SymbolId) -> &AtomicU8 {
        &self.needs[id.index()]
    }

    #[inline]
    pub fn get(&self, id: SymbolId) -> &Global {
        &self.globals[id.index()]
    }
}
