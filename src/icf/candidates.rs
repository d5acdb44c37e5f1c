//! Which sections may fold: live, read-only ones whose addresses the program cannot tell apart.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::args::Icf;
use crate::eh_frame::Frames;
use crate::elf::RelaFields;
use crate::live::Live;
use crate::parallel;
use crate::sections::placement::is_in_family;
use crate::sections::{Kind, ObjectSections, SectionId, Traits};
use crate::symbols::{Bindings, Flags, Program};

/// The candidates of each object, and the same by section.
pub fn find(
    program: &Program,
    bindings: &Bindings,
    frames: &Frames,
    live: &Live,
) -> (Vec<Vec<SectionId>>, Vec<AtomicBool>) {
    let config = program.config;
    let table = || -> Vec<AtomicBool> { parallel::table(program.sections.id_limit()) };
    let (is_significant, is_pinned, is_candidate) = (table(), table(), table());
    let set = |table: &[AtomicBool], id: SectionId| {
        table.get(id.index()).into_iter().for_each(|flag| flag.store(true, Relaxed))
    };
    program.map_objects("Find significant addresses", |file| {
        significant_symbols(program, file, |index| {
            set(&is_significant, bindings.0[file].get(index).map_or(SectionId::NONE, |to| to.section))
        });
    });
    for id in config.keep_unique.iter().filter_map(|name| program.find_defined(name)) {
        set(&is_pinned, program.symbols.get(id).binding().section);
    }

    let candidates = program.map_objects("Find candidates", |file| {
        let (object, sections, frames) =
            (&program.files.objects[file], &program.sections.objects[file], &frames.0[file]);
        // Only the unwinder looks at an exception table.
        let mut is_exception_table = vec![false; sections.sections.len()];
        let later_relocs =
            frames.records.iter().filter(|record| record.function.is_some()).flat_map(|fde| &frames.relocs(fde)[1..]);
        for position in
            later_relocs.filter_map(|reloc| sections.position(bindings.0[file].get(reloc.symbol())?.section))
        {
            is_exception_table[position as usize] = true;
        }
        let may_fold = sections.iter().zip(is_exception_table).filter(|&((id, section), is_exception_table)| {
            let ignores_address = match section.traits.contains(Traits::EXECUTE) {
                true => config.icf == Icf::All || config.ignore_function_address_equality,
                false => is_exception_table || config.ignore_data_address_equality,
            };
            live.has(id)
                && section.kind == Kind::Plain
                && !section.bytes().is_empty()
                && section.traits & (Traits::ALLOC | Traits::ROOT | Traits::C_NAME | Traits::LINK_ORDER | Traits::TLS)
                    == Traits::ALLOC
                && !is_pinned[id.index()].load(Relaxed)
                && (ignores_address || !is_significant[id.index()].load(Relaxed))
                && (!section.traits.contains(Traits::WRITE) || is_in_family(section.name(object), b".data.rel.ro"))
                && !has_metadata(sections, id)
        });
        may_fold.map(|((id, _), _)| id).inspect(|&id| set(&is_candidate, id)).collect()
    });
    (candidates, is_candidate)
}

/// Whether a link-order section describes it. Two such descriptions could differ.
fn has_metadata(sections: &ObjectSections, id: SectionId) -> bool {
    sections
        .dependents_of(id)
        .any(|dependent| sections.get(dependent).traits.contains(Traits::LINK_ORDER | Traits::ALLOC))
}

/// Calls `note` with the index of each of the object's symbols whose address may be compared.
fn significant_symbols(program: &Program, file: usize, mut note: impl FnMut(usize)) {
    let object = &program.files.objects[file];
    let Some(table) = program.sections.objects[file].significant_addresses else {
        return (0..object.elf.symbols.len()).for_each(note);
    };
    let mut table = object::Bytes(table);
    while let Ok(index) = table.read_uleb128() {
        note(index as usize);
    }
    let is_exported =
        |index: &usize| object.id(*index).is_some_and(|id| program.symbols.get(id).flags().contains(Flags::EXPORTED));
    program.symbols.owned[file].iter().map(|&index| index as usize).filter(is_exported).for_each(note);
}
