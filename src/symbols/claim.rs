//! Every file bids for the names that it mentions, and notes how it uses them.

use super::global::{Claim, Rank};
use super::{Flags, Global};
use crate::diagnostic::{Result, gather};
use crate::elf::{self, Sym, SymFields};
use crate::input::{Files, Library, Object, Role, malformed};
use crate::parallel;
use crate::sections::{ObjectSections, Sections};
use crate::sys::cpu::{prefetch, prefetch_table};

pub fn claim_all(files: &Files, sections: &Sections, globals: &[Global]) -> Result<()> {
    for id in &files.roots {
        globals[id.index()].add_flags(Flags::REFERENCED);
    }
    for id in &files.localized {
        globals[id.index()].add_flags(Flags::LOCALIZED);
    }
    let object_at = |task: usize| task.checked_sub(files.libraries.len());
    let detail =
        |task| object_at(task).map_or_else(|| files.libraries[task].file, |at| files.objects[at].file).detail();
    gather(parallel::map("Claim symbols", files.libraries.len() + files.objects.len(), detail, |task| {
        let Some(index) = object_at(task) else {
            claim_for_library(task, &files.libraries[task], globals);
            return Ok(());
        };
        let object = &files.objects[index];
        claim_for_object(index, object, &sections.objects[index], globals).map_err(|error| error.within(object.file))
    }))?;
    Ok(())
}

fn claim_for_library(file: usize, library: &Library, globals: &[Global]) {
    for (index, (id, &role)) in library.ids.iter().zip(&library.roles).enumerate() {
        let global = &globals[id.index()];
        global.add_flags(Flags::IN_LIBRARY);
        if role == Role::SharedDefinition {
            global.bid(Claim::new(Rank::Shared, file, index));
        }
    }
}

fn claim_for_object(file: usize, object: &Object, sections: &ObjectSections, globals: &[Global]) -> Result<()> {
    prefetch_table(&sections.by_header, object.ids.len());
    object.ids.iter().take(12).for_each(|id| prefetch(globals.as_ptr().wrapping_add(id.index())));
    for (index, sym, id) in object.globals() {
        if let Some(ahead) = object.id(index + 12) {
            prefetch(globals.as_ptr().wrapping_add(ahead.index()));
        }
        let global = &globals[id.index()];
        let uses = match (sym.is_undefined(), sym.is_weak()) {
            (false, _) => Flags::empty(),
            (true, true) => Flags::REFERENCED,
            (true, false) => Flags::REFERENCED | Flags::STRONGLY_REFERENCED,
        };
        global.add_flags(uses | Flags::of_visibility(sym.st_visibility()));
        let rank = rank(object, sections, index, sym).ok_or_else(|| malformed("a symbol lies in no valid section"))?;
        global.bid(Claim::new(rank, file, index));
    }
    Ok(())
}

/// A definition in a section that is gone counts as a reference. `None` if the section index is invalid.
#[inline]
pub fn rank(object: &Object, sections: &ObjectSections, index: usize, sym: &Sym) -> Option<Rank> {
    let defined = if sym.st_bind() == elf::STB_GLOBAL { Rank::Strong } else { Rank::Weak };
    Some(match object.elf.section_index(index, sym) {
        Some(header) => sections.by_header.get(header)?.id().map_or(Rank::Undefined, |_| defined),
        None if sym.is_undefined() => Rank::Undefined,
        None if sym.is_common() => Rank::Common,
        None if sym.shndx() == elf::SHN_ABS => defined,
        None => return None,
    })
}
