//! Which sections are live, and what their relocations need.
//!
//! Both answers come from one walk over the relocations. Without `--gc-sections` it visits every section; with it, only
//! those that the roots reach.

mod collect;
mod paths;
mod scan;

use std::iter::Peekable;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use paths::{Step, shortest_paths};
pub use scan::{DynamicReloc, Findings, Refused};

use crate::arch::Relocator;
use crate::eh_frame::{CompactFrames, Frames};
use crate::reloc::Decisions;
use crate::sections::{Kind, Section, SectionId, Traits};
use crate::symbols::{Bindings, Program};
use crate::sys::cpu::{prefetch_start, prefetch_table};
use crate::{parallel, trace, with_relocator};

pub struct Live {
    marks: Vec<AtomicBool>,
    is_collected: bool,
    /// For each object.
    pub findings: Vec<Findings>,
}

impl Live {
    #[inline]
    pub fn has(&self, id: SectionId) -> bool {
        self.marks[id.index()].load(Relaxed)
    }

    /// Withdraws the dynamic relocations of unwind records that turned out to be repeats, or those of folded code.
    pub fn forget_dropped_records(&mut self, program: &Program, frames: &Frames, compact: &CompactFrames) {
        for (file, findings) in self.findings.iter_mut().enumerate().filter(|it| it.1.loader_writes_unwind_tables) {
            let stays = |reloc: &DynamicReloc| {
                let section = program.sections.get(reloc.section);
                section.kind != Kind::EhFrame
                    || compact.map_offset(file, &frames.0[file], section.ordinal, reloc.offset).is_some()
            };
            findings.rebases.retain(stays);
            findings.lookups.retain(stays);
        }
    }

    /// The offsets in a live mergeable section that something uses, in order. `None` if all of it must stay.
    pub fn used_offsets(
        &self,
        file: usize,
        id: SectionId,
        section: &Section,
    ) -> Option<Peekable<impl Iterator<Item = u64>>> {
        let all = &self.findings[file].used_offsets;
        let own = all[all.partition_point(|used| used.0 < id)..].iter().take_while(move |used| used.0 == id);
        let may_shrink = section.traits & (Traits::ALLOC | Traits::ROOT | Traits::C_NAME) == Traits::ALLOC;
        (self.is_collected && may_shrink).then(|| own.map(|used| used.1).peekable())
    }
}

/// What both kinds of walk read.
#[derive(Clone, Copy)]
struct Graph<'a> {
    program: &'a Program<'a>,
    bindings: &'a Bindings,
    frames: &'a Frames,
    decisions: &'a Decisions,
    marks: &'a [AtomicBool],
}

pub fn mark(program: &Program, bindings: &Bindings, frames: &Frames, decisions: &Decisions) -> Live {
    let _phase = trace::phase!("markLive");
    let marks: Vec<AtomicBool> = parallel::table(program.sections.id_limit());
    let graph = Graph { program, bindings, frames, decisions, marks: &marks };
    let findings = with_relocator!(program.files.arch, R => match program.config.gc_sections {
        true => collect::walk_from_roots::<R>(graph),
        false => program.map_objects("Scan relocations", |file| walk_object::<R>(graph, file)),
    });
    Live { marks, is_collected: program.config.gc_sections, findings }
}

#[inline(never)]
fn walk_object<R: Relocator>(graph: Graph, file: usize) -> Findings {
    let (sections, frames) = (&graph.program.sections.objects[file], &graph.frames.0[file]);
    let mut findings = Findings::default();
    let mut scanner = scan::Scanner::new(graph, file, &mut findings);
    prefetch_table(&graph.bindings.0[file], 16 * sections.sections.len());
    for (id, section) in sections.iter().filter(|(_, section)| section.kind != Kind::Unused) {
        if let Some(ahead) =
            sections.sections.get((id.0 - sections.first_id) as usize + 3).filter(|ahead| ahead.is_alloc())
        {
            prefetch_start(ahead.relocs);
        }
        graph.marks[id.index()].store(true, Relaxed);
        if section.is_alloc() && section.kind == Kind::Plain {
            scanner.scan::<R>(id, section, section.relocs, |_, _| {});
        }
    }
    for record in frames.records.iter().filter(|record| record.function.is_some()) {
        scanner.scan_fde::<R>(record, |_, _| {});
    }
    findings.finish(graph, file);
    findings
}
