//! Finding the branches whose targets are out of reach.

use std::ops::Range;

use super::{Stretch, Survey, Thunks};
use crate::arch::Veneers;
use crate::elf::{Rela, RelaFields};
use crate::layout::{Locator, Place};
use crate::sections::Traits;
use crate::symbols::{Binding, Class, Form};

/// A thunk that some branch needs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Far {
    pub island: u32,
    pub target: u64,
    pub pad_island: Option<u32>,
}

/// The addresses that a branch may lead to. Code that has them all in reach needs no survey.
pub fn extent_of_targets(locator: &Locator) -> Range<u64> {
    let program = locator.program;
    if locator.kept.live.findings.iter().any(|findings| findings.branches_outside_sections) {
        return 0..u64::MAX;
    }
    // Who chooses addresses may also know that some data can be executed.
    let is_by_hand = !program.config.section_starts.is_empty() || !program.inputs.script.commands.is_empty();
    let traits = if is_by_hand { Traits::ALLOC } else { Traits::ALLOC | Traits::EXECUTE };
    let sections = locator.layout.sections.iter().filter(|section| section.traits.contains(traits));
    let extents = sections.map(|section| section.address..section.end());
    let assigned = program.symbols.linker_defined.iter().filter(|_| is_by_hand);
    let assigned = assigned.filter_map(|symbol| locator.binding(&program.symbols.get(symbol.id).binding()));
    let extents = extents.chain(assigned.map(|place| place.address..place.address));
    extents.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or(0..0)
}

pub fn find_far(
    thunks: &Thunks,
    veneers: &Veneers,
    survey: &Survey,
    stretch: &Stretch,
    targets: &Range<u64>,
) -> Vec<Far> {
    let (locator, mut found) = (survey.locator, Vec::new());
    let is_central =
        |run: &Range<u64>| targets.end.abs_diff(run.start).max(run.end.abs_diff(targets.start)) < veneers.reach;
    for (file, index, _) in stretch.runs().filter(|run| !is_central(&run.2)) {
        let (sections, bindings) =
            (&locator.program.sections.objects[file as usize], &survey.bindings.0[file as usize]);
        for &id in locator.runs.members(file, index) {
            let start = locator.section(id).unwrap_or_default().address;
            for reloc in sections.get(id).relocs.iter().filter(|reloc| veneers.branches.contains(&reloc.kind())) {
                let place = Place { address: start.wrapping_add(reloc.offset()), section: stretch.section };
                if let Some(binding) = bindings.get(reloc.symbol())
                    && let Some(target) = target_of(survey, file as usize, binding, reloc)
                    && !veneers.reaches(place.address, target.address)
                    && let Some(island) = thunks.serving(place, veneers)
                {
                    let pad_island =
                        lacks_pad(veneers, survey, binding, reloc).then(|| thunks.serving(target, veneers));
                    let pad_island = pad_island.flatten().map(|island| island as u32);
                    found.push(Far { island: island as u32, target: target.address, pad_island });
                }
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

#[inline]
fn target_of(survey: &Survey, file: usize, binding: &Binding, reloc: &Rela) -> Option<Place> {
    let start = match binding.class {
        class if class.is_dynamic() || class == Class::Ifunc => (survey.plt_entry)(file, reloc.symbol())?,
        _ if binding.form == Form::ReshapedSection => {
            return survey.locator.offset(binding.section, binding.offset.wrapping_add(reloc.addend()));
        }
        _ => survey.locator.binding(binding)?,
    };
    Some(Place { address: start.address.wrapping_add(reloc.addend()), ..start })
}

/// A compiler gives no landing pad to a function that it sees only direct calls of. PLT entries always have one.
fn lacks_pad(veneers: &Veneers, survey: &Survey, binding: &Binding, reloc: &Rela) -> bool {
    let is_direct = matches!(binding.class, Class::Address | Class::Distant) && binding.section.is_some();
    survey.features & veneers.pad_feature != 0 && is_direct && {
        let bytes = survey.locator.program.sections.get(binding.section).bytes();
        let code = bytes.get(binding.offset.wrapping_add(reloc.addend()) as usize..).unwrap_or_default();
        !code.first_chunk().is_some_and(|&first| (veneers.is_pad)(first))
    }
}
