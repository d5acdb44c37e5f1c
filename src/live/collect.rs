//! Garbage collection.
//!
//! A task is a visit to one object. It follows references within that object to the end, while its tables are in the
//! cache, and posts those that leave it to the inbox of their object.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::Graph;
use super::scan::{Findings, Scanner};
use crate::arch::Relocator;
use crate::elf::RelaFields;
use crate::parallel::{self, Queue};
use crate::sections::{Kind, ObjectSections, SectionId, Traits};
use crate::symbols::{Anchor, Binding, Flags, Form, Program};
use crate::sys::cpu::{prefetch, prefetch_start};
use crate::sys::lock;

/// Aligned so that two objects' locks do not share a cache line.
#[derive(Default)]
#[repr(align(64))]
struct Inbox(Mutex<Mail>);

#[derive(Default)]
struct Mail {
    sections: Vec<SectionId>,
    /// A visit is under way or waiting.
    is_scheduled: bool,
}

/// What the visits to one object share.
#[derive(Default)]
struct Progress {
    findings: Findings,
    frontier: Frontier,
}

#[derive(Default)]
struct Frontier {
    /// By position. Unlike the marks, only the visitor writes these, so each section is scanned exactly once.
    is_reached: Vec<bool>,
    next: Vec<SectionId>,
    used_offsets: Vec<(SectionId, u64)>,
}

struct Collector<'a> {
    graph: Graph<'a>,
    inboxes: Vec<Inbox>,
    progress: Vec<Mutex<Progress>>,
    /// For each linker-defined symbol: whether it has been reached, and the sections that it keeps alive.
    bounded: Vec<(AtomicBool, Vec<SectionId>)>,
}

pub fn walk_from_roots<R: Relocator>(graph: Graph) -> Vec<Findings> {
    let program = graph.program;
    let (mut inboxes, mut progress, mut named, mut visits) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (file, roots) in program.map_objects("Find roots", |file| find_roots(graph, file)).into_iter().enumerate() {
        let is_scheduled = !roots.sections.is_empty();
        visits.extend(is_scheduled.then_some(file));
        inboxes.push(Inbox(Mutex::new(Mail { sections: roots.sections, is_scheduled })));
        let frontier = Frontier { used_offsets: roots.used_offsets, ..Frontier::default() };
        progress.push(Mutex::new(Progress { frontier, ..Progress::default() }));
        named.extend(roots.named);
    }
    let collector = Collector { graph, inboxes, progress, bounded: bounded_sections(program, named.into_iter()) };
    let mut targets = Vec::new();
    root_symbols(program).for_each(|binding| collector.reach_elsewhere(&binding, &mut targets));
    collector.post(&mut targets, |file| visits.push(file));
    let detail = |file| program.detail(file);
    parallel::drain("Mark sections", visits, |&file| detail(file), |file, queue| collector.visit::<R>(file, queue));
    parallel::map_items("Order findings", collector.progress, detail, |file, progress| {
        let Progress { mut findings, frontier } = std::mem::take(&mut *lock(&progress));
        findings.used_offsets = frontier.used_offsets;
        findings.finish(graph, file);
        findings
    })
}

pub(super) fn root_symbols<'a>(program: &'a Program) -> impl Iterator<Item = Binding> + 'a {
    let config = program.config;
    let hooks = [config.init.as_deref().unwrap_or(b"_init"), config.fini.as_deref().unwrap_or(b"_fini")];
    let ids =
        hooks.into_iter().filter_map(|name| program.find_defined(name)).chain(program.files.roots.iter().copied());
    let assigned = program.symbols.linker_defined.iter().flat_map(|symbol| symbol.roots.iter().copied());
    ids.map(|id| program.symbols.get(id).binding()).chain(assigned)
}

type Named = (&'static [u8], SectionId);

#[derive(Default)]
pub(super) struct Roots {
    pub sections: Vec<SectionId>,
    /// The sections that `__start_` symbols could keep.
    pub named: Vec<Named>,
    /// Where its global symbols are in mergeable sections. Any object might use those pieces.
    used_offsets: Vec<(SectionId, u64)>,
}

/// Also marks the sections that stay without being scanned.
pub(super) fn find_roots(graph: Graph, file: usize) -> Roots {
    let program = graph.program;
    let (object, sections) = (&program.files.objects[file], &program.sections.objects[file]);
    let mut roots = Roots::default();
    for (id, section) in sections.iter().filter(|(_, section)| section.kind != Kind::Unused) {
        let is_tied = section.traits.intersects(Traits::LINK_ORDER | Traits::HAS_DEPENDENTS);
        if section.kind == Kind::EhFrame || !section.is_alloc() && !is_tied {
            graph.marks[id.index()].store(true, Relaxed);
        } else if section.traits.contains(Traits::ROOT) {
            roots.sections.push(id);
        } else if section.traits & (Traits::C_NAME | Traits::LINK_ORDER) == Traits::C_NAME {
            roots.named.push((section.name(object), id));
        }
    }
    for (&index, id) in program.symbols.owned[file].iter().zip(program.owned_by(file)) {
        let (flags, binding) = (program.symbols.get(id).flags(), &graph.bindings.0[file][index as usize]);
        if flags.contains(Flags::EXPORTED) || program.config.gc_keep_exported && !flags.is_local() {
            roots.sections.extend(sections.position(binding.section).and(Some(binding.section)));
        }
        if binding.form == Form::Reshaped {
            roots.used_offsets.push((binding.section, binding.offset));
        }
    }
    roots
}

pub(super) fn bounded_sections(
    program: &Program,
    named: impl Iterator<Item = Named>,
) -> Vec<(AtomicBool, Vec<SectionId>)> {
    let mut by_name: HashMap<&[u8], Vec<SectionId>> = HashMap::new();
    // Older versions of glibc rely on this even when the user has turned it off.
    for (name, id) in named.filter(|(name, _)| !program.config.z.start_stop_gc || name.starts_with(b"__libc_")) {
        by_name.entry(name).or_default().push(id);
    }
    let kept_by = |anchor| match anchor {
        Anchor::Bound { section, .. } => by_name.get(section).cloned().unwrap_or_default(),
        _ => Vec::new(),
    };
    program.symbols.linker_defined.iter().map(|symbol| (AtomicBool::new(false), kept_by(symbol.anchor))).collect()
}

impl Collector<'_> {
    fn visit<R: Relocator>(&self, file: usize, queue: &Queue<usize>) {
        let (sections, frames) = (&self.graph.program.sections.objects[file], &self.graph.frames.0[file]);
        let Progress { findings, frontier } = &mut *lock(&self.progress[file]);
        frontier.is_reached.resize(sections.sections.len(), false);
        let mut scanner = Scanner::new(self.graph, file, findings);
        let (mut wave, mut elsewhere, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
        while self.take_mail(file, &mut wave) {
            wave.drain(..).for_each(|id| frontier.add(id, sections, self.graph.marks));
            // Breadth first, so that the sections to come are known and can be prefetched.
            while !frontier.next.is_empty() {
                std::mem::swap(&mut wave, &mut frontier.next);
                for (at, &id) in wave.iter().enumerate() {
                    self.prefetch_ahead(file, sections, &wave[at..]);
                    let section = sections.get(id);
                    // Whether a target is new cannot be predicted, so the new ones are collected without a branch.
                    let mut reach = |reloc, is_new: bool| {
                        fresh.push(reloc);
                        fresh.truncate(fresh.len() - usize::from(!is_new));
                    };
                    if section.is_alloc() && section.kind == Kind::Plain {
                        scanner.scan::<R>(id, section, section.relocs, &mut reach);
                    }
                    frames.of_section(id.0 - sections.first_id).for_each(|fde| scanner.scan_fde::<R>(fde, &mut reach));
                    sections.dependents_of(id).for_each(|id| frontier.add(id, sections, self.graph.marks));
                }
                wave.clear();
                for reloc in fresh.drain(..) {
                    let binding = &self.graph.bindings.0[file][reloc.symbol()];
                    if sections.position(binding.section).is_none() {
                        self.reach_elsewhere(binding, &mut elsewhere);
                        continue;
                    }
                    frontier.add(binding.section, sections, self.graph.marks);
                    if binding.form != Form::Plain {
                        let addend = if binding.form == Form::ReshapedSection { reloc.addend() } else { 0 };
                        frontier.used_offsets.push((binding.section, binding.offset.wrapping_add(addend)));
                    }
                }
            }
            self.post(&mut elsewhere, |file| queue.push(file));
        }
    }

    /// Ends the visit if there is no mail.
    fn take_mail(&self, file: usize, sections: &mut Vec<SectionId>) -> bool {
        let mut mail = lock(&self.inboxes[file].0);
        std::mem::swap(&mut mail.sections, sections);
        mail.is_scheduled = !sections.is_empty();
        mail.is_scheduled
    }

    /// Adds to `targets` what a binding keeps alive. Two threads may both add a section, which only costs a little mail.
    #[inline(always)]
    fn reach_elsewhere(&self, binding: &Binding, targets: &mut Vec<SectionId>) {
        match self.graph.marks.get(binding.section.index()) {
            Some(mark) if !mark.load(Relaxed) => {
                mark.store(true, Relaxed);
                targets.push(binding.section);
            }
            None if binding.form == Form::Linker => self.reach_linker_symbol(binding.offset as usize, targets),
            _ => {}
        }
    }

    #[cold]
    fn reach_linker_symbol(&self, index: usize, targets: &mut Vec<SectionId>) {
        let (is_reached, sections) = &self.bounded[index];
        if !is_reached.load(Relaxed) {
            is_reached.store(true, Relaxed);
            targets.extend(sections);
        }
    }

    /// Empties `targets` into the inboxes of their objects.
    fn post(&self, targets: &mut Vec<SectionId>, mut schedule: impl FnMut(usize)) {
        let owner = |id: &SectionId| self.graph.program.sections.owner(*id);
        targets.sort_unstable();
        for batch in targets.chunk_by(|one, other| owner(one) == owner(other)) {
            let mut mail = lock(&self.inboxes[owner(&batch[0])].0);
            mail.sections.extend_from_slice(batch);
            if !std::mem::replace(&mut mail.is_scheduled, true) {
                drop(mail);
                schedule(owner(&batch[0]));
            }
        }
        targets.clear();
    }

    /// Each step loads what the one after it reads.
    #[inline(always)]
    fn prefetch_ahead(&self, file: usize, sections: &ObjectSections, wave: &[SectionId]) {
        if let Some(&id) = wave.get(4) {
            prefetch_start(
                Some(sections.get(id)).filter(|section| section.is_alloc()).map_or(&[], |section| section.relocs),
            );
            self.graph.frames.0[file].prefetch_fde(id.0 - sections.first_id);
        }
        if let Some(&id) = wave.get(1) {
            let bindings = self.graph.bindings.0[file].as_ptr();
            sections.get(id).relocs.iter().take(8).for_each(|reloc| prefetch(bindings.wrapping_add(reloc.symbol())));
        }
    }
}

impl Frontier {
    #[inline(always)]
    fn add(&mut self, id: SectionId, sections: &ObjectSections, marks: &[AtomicBool]) {
        let position = (id.0 - sections.first_id) as usize;
        if !std::mem::replace(&mut self.is_reached[position], true) {
            marks[id.index()].store(true, Relaxed);
            prefetch(sections.sections.as_ptr().wrapping_add(position));
            self.next.push(id);
        }
    }
}
