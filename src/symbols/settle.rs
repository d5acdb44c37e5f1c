//! Each owner fixes what its names stand for, and each loser checks that it may lose.

use bstr::ByteSlice;

use super::exports::Exports;
use super::global::Rank;
use super::{Binding, Class, Flags, Global, LinkerSymbol, Mode, Owner, claim};
use crate::args::Config;
use crate::diagnostic::Error;
use crate::elf::{self, Sym, SymFields};
use crate::error;
use crate::input::{Files, Object, SymbolId, Versioned};
use crate::script::version;
use crate::sections::Sections;
use crate::sys::cpu::prefetch;

pub struct Settler<'a> {
    pub config: &'a Config,
    pub mode: Mode,
    pub files: &'a Files,
    pub sections: &'a Sections,
    pub globals: &'a [Global],
    pub exports: &'a Exports<'a>,
}

#[derive(Default)]
pub struct Settled {
    pub owned: Vec<u32>,
    pub duplicates: Vec<u32>,
    pub undefined: Vec<SymbolId>,
    pub errors: Vec<Error>,
}

impl Settler<'_> {
    pub fn settle_object(&self, file: usize) -> Settled {
        let (object, sections) = (&self.files.objects[file], &self.sections.objects[file]);
        let excluded = if self.exports.excludes(&object.file) { Flags::LOCALIZED } else { Flags::empty() };
        let mut settled = Settled::default();
        for (index, sym, id) in object.globals() {
            if let Some(ahead) = object.id(index + 12) {
                prefetch(self.globals.as_ptr().wrapping_add(ahead.index()));
            }
            let global = &self.globals[id.index()];
            match global.owner() {
                owner if owner == Owner::Object(file, index) => {
                    let binding = Binding::of_definition(object, sections, index, sym);
                    self.define(id, Some(sym), binding, global.flags() | excluded, None);
                    settled.owned.push(index as u32);
                }
                owner if owner == Owner::Undefined(file, index) => {
                    global.set_binding(Binding::outside(self.class_of_undefined(sym, global.flags())));
                    settled.undefined.extend(global.flags().contains(Flags::STRONGLY_REFERENCED).then_some(id));
                    settled.owned.push(index as u32);
                }
                Owner::Object(owner, owner_index) if sym.st_bind() == elf::STB_GLOBAL && !sym.is_undefined() => {
                    let clashes = claim::rank(object, sections, index, sym) == Some(Rank::Strong)
                        && !(owner == file && is_alias(object, index, owner_index))
                        && !is_same_number(sym, &self.files.objects[owner].elf.symbols[owner_index]);
                    settled.duplicates.extend(clashes.then_some(index as u32));
                }
                _ => {}
            }
        }
        for symbol in &object.versioned {
            settled.errors.extend(self.apply_version(file, object, symbol));
        }
        settled
    }

    pub fn settle_linker_defined(&self, symbols: &[LinkerSymbol]) {
        for (index, symbol) in symbols.iter().enumerate() {
            let flags = self.globals[symbol.id.index()].flags() | Flags::of_visibility(symbol.visibility);
            self.define(symbol.id, symbol.alias, Binding::of_linker(index, symbol.class), flags, None);
        }
    }

    #[inline]
    fn define(&self, id: SymbolId, sym: Option<&Sym>, mut binding: Binding, flags: Flags, version: Option<u16>) {
        let verdict = self.exports.judge(|| self.files.names.get(id), sym, flags, version);
        if verdict.is_preemptible {
            binding.class = if binding.class == Class::Tls { Class::ImportedTls } else { Class::Preemptible };
        }
        let global = &self.globals[id.index()];
        global.set_binding(binding);
        global.set_flags(verdict.flags);
        global.set_version(verdict.version);
    }

    /// A name that nothing defines is left to the loader, if there is one and it could help.
    fn class_of_undefined(&self, sym: &Sym, flags: Flags) -> Class {
        let has_loader = self.mode.is_shared || !self.files.libraries.is_empty();
        let is_weak = !flags.contains(Flags::STRONGLY_REFERENCED);
        match () {
            _ if !sym.is_undefined() && !flags.contains(Flags::REFERENCED) => Class::Discarded,
            _ if !self.mode.is_dynamic || flags.visibility() != elf::STV_DEFAULT => Class::Null,
            _ if is_weak && !self.config.z.dynamic_undefined_weak.unwrap_or(has_loader) => Class::Null,
            _ => Class::Unresolved,
        }
    }

    /// Settles a definition again, with the version that its name spells out.
    fn apply_version(&self, file: usize, object: &Object, symbol: &Versioned) -> Option<Error> {
        let (index, id) = (symbol.index as usize, object.id(symbol.index as usize)?);
        let (sym, global) = (&object.elf.symbols[index], &self.globals[id.index()]);
        let Owner::Object(owner, owner_index) = global.owner() else { return None };
        if owner != file || !is_alias(object, index, owner_index) {
            return None;
        }
        let Some(version) = self.exports.version_index(symbol.version) else {
            // An executable may override a library's versioned symbol without having versions of its own.
            let is_wrong = self.mode.is_shared && !global.flags().is_local();
            let name = object.elf.symbol_name(index).as_bstr();
            return is_wrong
                .then(|| error!("{}: symbol {name} has undefined version {}", object.file, symbol.version.as_bstr()));
        };
        let binding = Binding::of_definition(object, &self.sections.objects[file], index, sym);
        let hidden = if symbol.is_default { 0 } else { elf::VERSYM_HIDDEN.0 };
        let mut flags = global.flags();
        // The name's version outranks a script's `local: *`.
        flags.set(Flags::LOCALIZED, self.exports.excludes(&object.file));
        self.define(id, Some(sym), binding, flags, Some(version | hidden));

        // `.symver name, name@version` also leaves the plain name behind, which is not meant to be exported.
        let plain_id = self.files.names.find(symbol.name).filter(|_| !symbol.is_default)?;
        let plain = &self.globals[plain_id.index()];
        if let Owner::Object(owner, plain_index) = plain.owner()
            && owner == file
            && is_alias(object, index, plain_index)
            && [version::GLOBAL, version].contains(&plain.version())
        {
            self.define(plain_id, Some(sym), binding, (plain.flags() - Flags::EXPORTED) | Flags::LOCALIZED, None);
        }
        None
    }
}

/// Whether two of an object's symbols mark the same place.
fn is_alias(object: &Object, one: usize, other: usize) -> bool {
    let place = |index: usize| {
        let sym = &object.elf.symbols[index];
        (sym.shndx(), object.elf.section_index(index, sym), sym.value())
    };
    place(one) == place(other)
}

fn is_same_number(one: &Sym, other: &Sym) -> bool {
    one.shndx() == elf::SHN_ABS && other.shndx() == elf::SHN_ABS && one.value() == other.value()
}
