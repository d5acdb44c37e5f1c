//! Giving each section its address and its load address, by walking the plan with a location counter.
//!
//! An expression may use a value that is only computed later, and the number of program headers both moves the sections
//! and depends on where they are. So the walk is repeated, on the last one's results, until nothing changes. A link
//! without a script needs one walk.

use bstr::ByteSlice;

use super::pass::Pass;
use super::plan::Plan;
use super::regions::Memory;
use super::values::Values;
use super::{Layout, Material, OutputSection, Part, Place, anchors, segments};
use crate::diagnostic::{Error, Result};
use crate::error;
use crate::script::ast::Assignment;
use crate::script::eval::MOST_PASSES;
use crate::sections::Traits;

/// From this pass on the room for program headers only grows, so that it cannot swing to and fro.
const STEADY_PASS: usize = 8;

pub fn assign(material: &Material, plan: &Plan, layout: &mut Layout) -> Result<()> {
    let program = material.program;
    let has_script = !program.sections.placement.outline.is_empty();
    if !program.config.is_relocatable() {
        align_tls(&mut layout.sections);
    }
    let mut values = Values::new(program);
    let (mut header_count, mut previous) = (segments::expected_count(program, layout), None);
    for number in 0..MOST_PASSES {
        let mut pass = Pass::new(material, plan, layout, &mut values, header_count);
        pass.run();
        let (phdrs, Pass { extras, overrun, realigned, .. }) = (pass.evaluate_phdrs(), pass);
        segments::choose(program, plan, layout, &phdrs, header_count)?;
        anchors::update(program, layout, &values);

        let count = layout.segments.len();
        let has_room = count == header_count || count < header_count && number >= STEADY_PASS;
        header_count = if has_room { header_count } else { count };
        let outcome = has_script.then(|| Outcome::of(layout, &values));
        if has_room && outcome == previous && !values.start_reporting() {
            add_extras(layout, extras);
            return overrun.map_or(Ok(()), |index| Err(super::too_large(&layout.sections[index])));
        } else if number + 1 == MOST_PASSES {
            return Err(outcome
                .zip(previous)
                .map_or_else(unsettled, |(now, before)| now.blame(&before, material, plan)));
        }
        previous = outcome;
        realigned.into_iter().for_each(|(index, align)| layout.sections[index].align = align);
    }
    Err(unsettled())
}

fn unsettled() -> Error {
    error!("address assignment does not converge")
}

/// All that one pass leaves for the next.
#[derive(PartialEq)]
struct Outcome {
    sections: Vec<[u64; 3]>,
    symbols: Vec<Place>,
    regions: Vec<Memory>,
    known_symbols: usize,
}

impl Outcome {
    fn of(layout: &Layout, values: &Values) -> Self {
        let sections = layout.sections.iter().map(|it| [it.address, it.load_address, it.size]).collect();
        let (symbols, regions) = (layout.linker_places.clone(), layout.regions.clone());
        Self { sections, symbols, regions, known_symbols: values.known_count() }
    }

    fn blame(&self, before: &Self, material: &Material, plan: &Plan) -> Error {
        let program = material.program;
        let moved = self.sections.iter().zip(&before.sections).zip(&plan.specs).filter(|((a, b), _)| a != b);
        let section = moved.filter_map(|(_, spec)| spec.script()).map(|script| (&script.location, &script.name)).next();
        let is_changing = |assignment: &&&Assignment| {
            super::values::linker_index(program, &assignment.name)
                .is_some_and(|at| self.symbols[at] != before.symbols[at])
        };
        let symbol = || program.sections.placement.outline.assignments.iter().find(is_changing);
        section.or_else(|| symbol().map(|it| (&it.location, &it.name))).map_or_else(unsettled, |(location, name)| {
            location.error(format_args!("the address of {} depends on itself and does not converge", name.as_bstr()))
        })
    }
}

/// Offsets in the thread-local block hold only if the block starts at a multiple of its strictest alignment.
fn align_tls(sections: &mut [OutputSection]) {
    let is_tls = |section: &OutputSection| section.traits.contains(Traits::TLS | Traits::ALLOC);
    let strictest = sections.iter().filter(|section| is_tls(section)).map(|section| section.align).fold(1, u64::max);
    if let Some(first) = sections.iter_mut().find(|section| is_tls(section)) {
        first.align = strictest;
    }
}

fn add_extras(layout: &mut Layout, extras: Vec<(usize, Part)>) {
    for extras in extras.chunk_by(|a, b| a.0 == b.0) {
        let parts = &mut layout.sections[extras[0].0].parts;
        parts.extend(extras.iter().map(|extra| extra.1));
        parts.sort_by_key(|part| (part.offset, part.size != 0));
    }
}
