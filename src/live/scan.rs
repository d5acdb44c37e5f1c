//! Reading a section's relocations for what the output must provide: GOT and PLT slots, copies and dynamic relocations.

use std::sync::atomic::Ordering::Relaxed;

use super::Graph;
use crate::arch::{Action, Refusal, Relocator};
use crate::eh_frame::{ObjectFrames, Record};
use crate::elf::{Rela, RelaFields, SymFields};
use crate::input::Object;
use crate::reloc::{Decision, Needs};
use crate::sections::{ObjectSections, Section, SectionId, Traits};
use crate::symbols::{Binding, Class, Form};

/// What one object's live sections need, apart from what they need of global symbols, which is noted with those.
#[derive(Default)]
pub struct Findings {
    pub rebases: Vec<DynamicReloc>,
    pub lookups: Vec<DynamicReloc>,
    /// By symbol index, each once.
    pub local_needs: Vec<(u32, Needs)>,
    pub refused: Vec<Refused>,
    pub needs_tls_module: bool,
    /// The loader must write to one of its read-only sections.
    pub has_text_relocations: bool,
    pub loader_writes_unwind_tables: bool,
    /// A branch with a short reach leads to an address that may be anywhere.
    pub branches_outside_sections: bool,
    /// Under `--gc-sections`: the offsets in its mergeable sections that are referred to.
    pub(super) used_offsets: Vec<(SectionId, u64)>,
    /// For each symbol, while the scan lasts. Here `USED` is set for any symbol.
    needs: Vec<Needs>,
    cie_states: Vec<CieState>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CieState {
    Unscanned,
    Scanned,
    /// And an FDE's reference to its function asks nothing of the output.
    NeedsNothing,
}

#[derive(Clone, Copy)]
pub struct DynamicReloc {
    pub section: SectionId,
    pub symbol: u32,
    pub offset: u64,
    pub addend: u64,
}

pub struct Refused {
    pub section: SectionId,
    pub reloc: Rela,
    /// `None` if its symbol index is invalid.
    pub why: Option<Refusal>,
}

impl Findings {
    /// Passes on the needs of global symbols, and removes the traces of the order in which sections were reached.
    pub(super) fn finish(&mut self, graph: Graph, file: usize) {
        if !self.rebases.is_sorted_by_key(|reloc| reloc.section) {
            // Those of one section are already together, so there are far fewer stretches than relocations to sort.
            let mut stretches: Vec<_> = self.rebases.chunk_by(|one, other| one.section == other.section).collect();
            stretches.sort_by_cached_key(|stretch| stretch[0].section);
            self.rebases = stretches.concat();
        }
        self.rebases.sort_by_key(|reloc| (reloc.section, reloc.offset));
        // The next object's list can use the room that this one grew into.
        self.rebases.shrink_to_fit();
        // The loader remembers its last lookup, so neighbours with one symbol cost it less.
        self.lookups.sort_by_key(|reloc| (reloc.symbol, reloc.section, reloc.offset));
        self.refused.sort_by_key(|refused| (refused.section, refused.reloc.offset()));
        self.used_offsets.sort_unstable();

        let (object, bindings) = (&graph.program.files.objects[file], &graph.bindings.0[file]);
        for (index, mut needs) in std::mem::take(&mut self.needs).into_iter().enumerate() {
            let is_global = index >= object.elf.first_global;
            needs.set(Needs::USED, needs.contains(Needs::USED) & is_global & !bindings[index].section.is_some());
            match object.id(index) {
                _ if needs.is_empty() => {}
                None => self.local_needs.push((index as u32, needs)),
                Some(id) => {
                    let noted = graph.program.symbols.needs(id);
                    if noted.load(Relaxed) & needs.bits() != needs.bits() {
                        noted.fetch_or(needs.bits(), Relaxed);
                    }
                }
            }
        }
    }
}

pub(super) struct Scanner<'a> {
    graph: Graph<'a>,
    object: &'a Object,
    sections: &'a ObjectSections,
    bindings: &'a [Binding],
    frames: &'a ObjectFrames,
    findings: &'a mut Findings,
}

impl<'a> Scanner<'a> {
    pub fn new(graph: Graph<'a>, file: usize, findings: &'a mut Findings) -> Self {
        let (object, sections) = (&graph.program.files.objects[file], &graph.program.sections.objects[file]);
        let frames = &graph.frames.0[file];
        findings.needs.resize(object.elf.symbols.len(), Needs::empty());
        findings.cie_states.resize(frames.cies.len(), CieState::Unscanned);
        Self { graph, object, sections, bindings: &graph.bindings.0[file], frames, findings }
    }

    /// Scans `relocs`, which belong to `section`, and calls `reach` with each, and with whether its target may be new.
    #[inline(always)]
    pub fn scan<R: Relocator>(
        &mut self,
        id: SectionId,
        section: &Section,
        mut relocs: &'static [Rela],
        mut reach: impl FnMut(&'static Rela, bool),
    ) {
        let (bytes, is_writable) = (section.bytes(), section.traits.contains(Traits::WRITE));
        let (bindings, decisions) = (self.bindings, self.graph.decisions);
        while let [reloc, rest @ ..] = relocs {
            let Some(binding) = bindings.get(reloc.symbol()) else {
                return self.findings.refused.push(Refused { section: id, reloc: *reloc, why: None });
            };
            let (needs, shortcut) =
                (&mut self.findings.needs[reloc.symbol()], decisions.shortcut(reloc.kind(), binding.class));
            reach(reloc, needs.is_empty() | (binding.form == Form::ReshapedSection));
            *needs |= shortcut.needs | Needs::USED;
            if shortcut.way.is_some() {
                relocs = rest;
                continue;
            }
            let decision = decisions.get::<R>(is_writable, binding.class, bytes, relocs);
            *needs |= decision.needs;
            self.note(id, is_writable, reloc, binding, decision);
            relocs = rest.get(R::swallowed(reloc.kind(), decision.action)..).unwrap_or_default();
        }
    }

    /// Scans a live function's FDE, and its CIE if that is new.
    #[inline]
    pub fn scan_fde<R: Relocator>(&mut self, fde: &Record, mut reach: impl FnMut(&'static Rela, bool)) {
        // The first FDE stands for all that share its CIE, and so encode their function's address in the same way.
        let state = &mut self.findings.cie_states[fde.cie as usize];
        if *state == CieState::NeedsNothing && fde.relocs.len() == 1 {
            return;
        }
        let is_new = std::mem::replace(state, CieState::Scanned) == CieState::Unscanned;
        let (id, own) = (self.frames.tables[fde.table as usize].section, self.frames.relocs(fde));
        let is_direct = self.graph.decisions.is_direct(own[0].kind());
        if is_direct {
            *state = CieState::NeedsNothing;
        }
        let of_cie = if is_new { self.frames.relocs(self.frames.cie_of(fde)) } else { &[] };
        let dynamic_count = |findings: &Findings| findings.rebases.len() + findings.lookups.len();
        let before = dynamic_count(self.findings);
        for relocs in [&own[usize::from(is_direct)..], of_cie] {
            self.scan::<R>(id, self.sections.get(id), relocs, &mut reach);
        }
        self.findings.loader_writes_unwind_tables |= dynamic_count(self.findings) != before;
    }

    #[inline(always)]
    fn note(&mut self, section: SectionId, is_writable: bool, reloc: &Rela, binding: &Binding, decision: Decision) {
        let (findings, symbol) = (&mut *self.findings, reloc.symbol() as u32);
        let dynamic = DynamicReloc { section, symbol, offset: reloc.offset(), addend: reloc.addend() };
        match decision.action {
            // An object may take the address of its own TLS template. One that only knows the name has it wrong.
            // Under `-r` every action is direct, and says nothing about the reference.
            Action::Direct | Action::Rebase | Action::Got
                if binding.class == Class::Tls
                    && self.object.elf.symbols[reloc.symbol()].is_undefined()
                    && !self.graph.program.config.is_relocatable() =>
            {
                findings.refused.push(Refused { section, reloc: *reloc, why: Some(Refusal::TlsMismatch) })
            }
            Action::Rebase | Action::Lookup => {
                if decision.action == Action::Rebase { &mut findings.rebases } else { &mut findings.lookups }
                    .push(dynamic);
                findings.has_text_relocations |= !is_writable;
            }
            Action::Direct if !binding.section.is_some() => {
                let veneers = self.graph.program.files.arch.veneers;
                findings.branches_outside_sections |= veneers.is_some_and(|it| it.branches.contains(&reloc.kind()));
            }
            Action::TlsModule => findings.needs_tls_module = true,
            Action::Refuse(why) => findings.refused.push(Refused { section, reloc: *reloc, why: Some(why) }),
            _ => {}
        }
    }
}
