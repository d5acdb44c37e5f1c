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
use crate::parallel::{self, Queue};
use crate::sections::{Kind, ObjectSections, SectionId, Traits};
use crate::symbols::{Anchor, Binding, Flags, Form, Program};
use crate::sys::cpu::prefetch;
use crate::sys::lock;

/// Aligned so that two objects' locks do not share a cache line.
#[derive(Default)]
#[repr(align(64))]
struct Inbox(Mutex<Mail>);

#[derive(Default)]
struct Mail {
    /// Marked, and not yet scanned.
    sections: Vec<SectionId>,
    /// A visit is under way or waiting.
    is_scheduled: bool,
}

struct Collector<'a> {
    graph: Graph<'a>,
    inboxes: Vec<Inbox>,
    findings: Vec<Mutex<Findings>>,
    /// For each linker-defined symbol: whether it has been reached, and the sections that it keeps alive.
    bounded: Vec<(AtomicBool, Vec<SectionId>)>,
}

pub fn walk_from_roots<R: Relocator>(graph: Graph) -> Vec<Findings> {
    let program = graph.program;
    let (roots, named): (Vec<_>, Vec<_>) =
        program.map_objects("Find roots", |file| find_roots(graph, file)).into_iter().unzip();
    let mut visits: Vec<usize> = (0..roots.len()).filter(|&file| !roots[file].is_empty()).collect();
    let collector = Collector {
        graph,
        findings: roots.iter().map(|_| Mutex::default()).collect(),
        inboxes: roots
            .into_iter()
            .map(|sections| Inbox(Mutex::new(Mail { is_scheduled: !sections.is_empty(), sections })))
            .collect(),
        bounded: bounded_sections(program, named.into_iter().flatten()),
    };
    for binding in root_symbols(program) {
        collector.reach_from_outside(&binding, &mut |file| visits.push(file));
    }
    parallel::drain(
        "Mark sections",
        visits,
        |&file| program.detail(file),
        |file, queue| collector.visit::<R>(file, queue),
    );
    parallel::map_items(
        "Order findings",
        collector.findings,
        |file| program.detail(file),
        |_, findings| {
            let mut findings = std::mem::take(&mut *lock(&findings));
            findings.sort();
            findings
        },
    )
}

fn root_symbols<'a>(program: &'a Program) -> impl Iterator<Item = Binding> + 'a {
    let config = program.config;
    let hooks = [config.init.as_deref().unwrap_or(b"_init"), config.fini.as_deref().unwrap_or(b"_fini")];
    let ids =
        hooks.into_iter().filter_map(|name| program.find_defined(name)).chain(program.files.roots.iter().copied());
    ids.map(|id| program.symbols.get(id).binding())
}

type Named = (&'static [u8], SectionId);

/// Marks an object's roots and returns those to scan, and also the sections that `__start_` symbols could keep.
fn find_roots(graph: Graph, file: usize) -> (Vec<SectionId>, Vec<Named>) {
    let program = graph.program;
    let (object, sections) = (&program.files.objects[file], &program.sections.objects[file]);
    let (mut roots, mut named) = (Vec::new(), Vec::new());
    for (id, section) in sections.iter().filter(|(_, section)| section.kind != Kind::Unused) {
        let is_tied = section.traits.intersects(Traits::LINK_ORDER | Traits::HAS_DEPENDENTS);
        if section.kind == Kind::EhFrame || !section.is_alloc() && !is_tied {
            graph.marks[id.index()].store(true, Relaxed);
        } else if section.traits.contains(Traits::ROOT) {
            roots.push(id);
        } else if section.traits & (Traits::C_NAME | Traits::LINK_ORDER) == Traits::C_NAME {
            named.push((section.name(object), id));
        }
    }
    for &index in &program.symbols.owned[file] {
        let flags = program.symbols.get(object.ids[index as usize - object.elf.first_global]).flags();
        if flags.contains(Flags::EXPORTED) || program.config.gc_keep_exported && !flags.is_local() {
            roots.push(graph.bindings.0[file][index as usize].section);
        }
    }
    roots.retain(|id| id.is_some() && !graph.marks[id.index()].swap(true, Relaxed));
    (roots, named)
}

fn bounded_sections(program: &Program, named: impl Iterator<Item = Named>) -> Vec<(AtomicBool, Vec<SectionId>)> {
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
        let mut findings = lock(&self.findings[file]);
        let mut scanner = Scanner::new(self.graph, file, &mut findings);
        let (mut pending, mut next) = (Vec::new(), Vec::new());
        while self.take_mail(file, &mut next) {
            // Breadth first, so that the sections to come are known and can be prefetched.
            while !next.is_empty() {
                std::mem::swap(&mut pending, &mut next);
                for (at, &id) in pending.iter().enumerate() {
                    prefetch_ahead(sections, &pending[at..]);
                    let (section, position) = (sections.get(id), id.0 - sections.first_id);
                    let mut reach = |binding: &Binding| match binding.section {
                        target if !target.is_some() => self.reach_from_outside(binding, &mut |file| queue.push(file)),
                        target if !self.claim(target) => {}
                        target if sections.position(target).is_some() => next.push(target),
                        target => self.post(target, &mut |file| queue.push(file)),
                    };
                    if section.is_alloc() && section.kind == Kind::Plain {
                        scanner.scan::<R>(id, section, section.relocs, &mut reach);
                    }
                    frames.of_section(position).for_each(|fde| scanner.scan_fde::<R>(fde, &mut reach));
                    next.extend(sections.dependents_of(id).filter(|&id| self.claim(id)));
                }
                pending.clear();
            }
        }
    }

    /// Ends the visit if there is no mail.
    fn take_mail(&self, file: usize, sections: &mut Vec<SectionId>) -> bool {
        let mut mail = lock(&self.inboxes[file].0);
        std::mem::swap(&mut mail.sections, sections);
        mail.is_scheduled = !sections.is_empty();
        mail.is_scheduled
    }

    /// Marks the section, and says whether this call was the first to.
    #[inline(always)]
    fn claim(&self, id: SectionId) -> bool {
        let mark = &self.graph.marks[id.index()];
        !mark.load(Relaxed) && !mark.swap(true, Relaxed)
    }

    fn post(&self, id: SectionId, schedule: &mut dyn FnMut(usize)) {
        let file = self.graph.program.sections.owner(id);
        let mut mail = lock(&self.inboxes[file].0);
        mail.sections.push(id);
        if !std::mem::replace(&mut mail.is_scheduled, true) {
            drop(mail);
            schedule(file);
        }
    }

    #[inline]
    fn reach_from_outside(&self, binding: &Binding, schedule: &mut dyn FnMut(usize)) {
        let targets = match binding.form {
            Form::Linker => match &self.bounded[binding.offset as usize] {
                (is_reached, sections) if !sections.is_empty() && !is_reached.swap(true, Relaxed) => &sections[..],
                _ => return,
            },
            _ => std::slice::from_ref(&binding.section),
        };
        for &id in targets.iter().filter(|&&id| id.is_some() && self.claim(id)) {
            self.post(id, schedule);
        }
    }
}

#[inline(always)]
fn prefetch_ahead(sections: &ObjectSections, pending: &[SectionId]) {
    if let Some(&far) = pending.get(8) {
        prefetch(sections.get(far));
    }
    if let Some(&near) = pending.get(3) {
        let relocs = sections.get(near).relocs.as_ptr().cast::<u8>();
        prefetch(relocs);
        prefetch(relocs.wrapping_add(64));
    }
}
