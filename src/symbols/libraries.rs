//! Names that shared libraries define, and which libraries the output needs.

use hashbrown::HashSet;

use super::global::{Claim, Rank};
use super::{Binding, Class, Flags, Global, Owner};
use crate::elf::{self, SymFields};
use crate::input::{Files, Role, SymbolId};
use crate::parallel;

pub struct Outcome {
    pub imported: Vec<Vec<u32>>,
    pub is_needed: Vec<bool>,
}

struct Uses {
    imported: Vec<u32>,
    hidden: Vec<SymbolId>,
    is_strongly_used: bool,
    /// The libraries that define its own references.
    providers: Vec<usize>,
}

pub fn settle(files: &Files, globals: &[Global]) -> Outcome {
    let libraries = &files.libraries;
    let detail = |index: usize| libraries[index].file.detail();
    let mut uses = parallel::map("Import symbols", libraries.len(), detail, |index| find_uses(index, files, globals));

    // A library that uses another without saying so relies on the output to load it.
    let is_unconditional = |index: usize| !libraries[index].file.state.as_needed;
    let mut is_needed: Vec<bool> = (0..libraries.len()).map(is_unconditional).collect();
    let mut unvisited: Vec<usize> =
        (0..libraries.len()).filter(|&at| is_needed[at] || uses[at].is_strongly_used).collect();
    let mut loaded: HashSet<&[u8]> =
        unvisited.iter().flat_map(|&index| libraries[index].needed.iter().copied()).collect();
    while let Some(index) = unvisited.pop() {
        for &provider in &uses[index].providers {
            if !is_needed[provider] && !loaded.contains(libraries[provider].soname) {
                is_needed[provider] = true;
                loaded.extend(&libraries[provider].needed);
                unvisited.push(provider);
            }
        }
    }

    // A library cannot supply a name if it is not needed, or if the reference is hidden.
    let mut dropped = Vec::new();
    for (index, uses) in uses.iter_mut().enumerate() {
        dropped.append(&mut uses.hidden);
        if !is_needed[index] && !uses.is_strongly_used {
            dropped.extend(uses.imported.drain(..).map(|symbol| libraries[index].ids[symbol as usize]));
        }
    }
    reassign(files, globals, &dropped);
    Outcome { imported: uses.into_iter().map(|uses| uses.imported).collect(), is_needed }
}

fn find_uses(file: usize, files: &Files, globals: &[Global]) -> Uses {
    let library = &files.libraries[file];
    let mut uses = Uses { imported: Vec::new(), hidden: Vec::new(), is_strongly_used: false, providers: Vec::new() };
    for (index, (&id, &role)) in library.ids.iter().zip(&library.roles).enumerate() {
        let global = &globals[id.index()];
        let Owner::Library(owner, owner_index) = global.owner() else { continue };
        let flags = global.flags();
        if role == Role::Reference && !uses.providers.contains(&owner) {
            uses.providers.push(owner);
        }
        if (owner, owner_index) != (file, index) {
            continue;
        }
        if flags.visibility() != elf::STV_DEFAULT {
            uses.hidden.push(id);
            continue;
        }
        let class = match library.symbols[index].sym {
            sym if sym.is_function() => Class::ImportedFunction,
            sym if sym.st_type() == elf::STT_TLS => Class::ImportedTls,
            sym if sym.st_type() == elf::STT_OBJECT => Class::ImportedData,
            _ => Class::ImportedUntyped,
        };
        global.set_binding(Binding::outside(class));
        if flags.contains(Flags::REFERENCED) {
            uses.imported.push(index as u32);
            uses.is_strongly_used |= flags.contains(Flags::STRONGLY_REFERENCED);
        }
    }
    uses
}

/// Gives each of `dropped` to its first reference, as if no library had defined it.
fn reassign(files: &Files, globals: &[Global], dropped: &[SymbolId]) {
    if dropped.is_empty() {
        return;
    }
    for global in dropped.iter().map(|id| &globals[id.index()]) {
        global.overrule(Claim::NONE);
        global.set_binding(Binding::outside(Class::Null));
    }
    let dropped: HashSet<_> = dropped.iter().collect();
    parallel::for_each(
        "Withdraw imports",
        files.objects.len(),
        |file| files.objects[file].file.detail(),
        |file| {
            for (index, _, id) in files.objects[file].globals().filter(|(.., id)| dropped.contains(id)) {
                globals[id.index()].bid(Claim::new(Rank::Undefined, file, index));
            }
        },
    );
}
