//! The walk of garbage collection again, on one thread and breadth first, remembering how each section was reached.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Graph;
use super::collect::{bounded_sections, find_roots, root_symbols};
use crate::eh_frame::Frames;
use crate::elf::RelaFields;
use crate::reloc::Decisions;
use crate::sections::{Kind, SectionId};
use crate::symbols::{Binding, Bindings, Form, Program};

/// What keeps a section alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Unreached,
    Root,
    /// The relocation at `offset`, whose symbol is given by object and index.
    Reference {
        from: SectionId,
        offset: u64,
        symbol: (u32, u32),
    },
    /// The unwind record of this function.
    Unwinding(SectionId),
    /// A section of its group, or the one that it describes.
    Tie(SectionId),
}

/// By section, the last step of a shortest path from a root.
pub fn shortest_paths(program: &Program, bindings: &Bindings, frames: &Frames, decisions: &Decisions) -> Vec<Step> {
    let marks: Vec<AtomicBool> = bytemuck::zeroed_vec(program.sections.id_limit());
    let graph = Graph { program, bindings, frames, decisions, marks: &marks };
    let (roots, named): (Vec<_>, Vec<_>) = program
        .map_objects("Find roots", |file| find_roots(graph, file))
        .into_iter()
        .map(|it| (it.sections, it.named))
        .unzip();
    let mut walk = Walk {
        steps: marks.iter().map(|mark| if mark.load(Relaxed) { Step::Root } else { Step::Unreached }).collect(),
        pending: VecDeque::new(),
        bounded: bounded_sections(program, named.into_iter().flatten()).into_iter().map(|(_, kept)| kept).collect(),
    };
    root_symbols(program).for_each(|binding| walk.reach(&binding, Step::Root));
    roots.into_iter().flatten().for_each(|id| walk.enter(id, Step::Root));

    while let Some(id) = walk.pending.pop_front() {
        let file = program.sections.owner(id);
        let (sections, frames, bindings) = (&program.sections.objects[file], &frames.0[file], &bindings.0[file]);
        let section = sections.get(id);
        for reloc in section.relocs.iter().take_while(|_| section.is_alloc() && section.kind == Kind::Plain) {
            let step =
                Step::Reference { from: id, offset: reloc.offset(), symbol: (file as u32, reloc.symbol() as u32) };
            bindings.get(reloc.symbol()).into_iter().for_each(|binding| walk.reach(binding, step));
        }
        let records = frames.of_section(id.0 - sections.first_id).flat_map(|fde| [fde, frames.cie_of(fde)]);
        for binding in records.flat_map(|record| frames.relocs(record)).filter_map(|it| bindings.get(it.symbol())) {
            walk.reach(binding, Step::Unwinding(id));
        }
        sections.dependents_of(id).for_each(|dependent| walk.enter(dependent, Step::Tie(id)));
    }
    walk.steps
}

struct Walk {
    steps: Vec<Step>,
    pending: VecDeque<SectionId>,
    /// For each linker-defined symbol that has not been reached, the sections that it keeps alive.
    bounded: Vec<Vec<SectionId>>,
}

impl Walk {
    fn reach(&mut self, binding: &Binding, step: Step) {
        if binding.form == Form::Linker {
            std::mem::take(&mut self.bounded[binding.offset as usize]).into_iter().for_each(|id| self.enter(id, step));
        } else if binding.section.is_some() {
            self.enter(binding.section, step);
        }
    }

    fn enter(&mut self, id: SectionId, step: Step) {
        if self.steps[id.index()] == Step::Unreached {
            self.steps[id.index()] = step;
            self.pending.push_back(id);
        }
    }
}
