//! Reading a section's relocations for what the output must provide: GOT and PLT slots, copies and dynamic relocations.

use std::sync::atomic::Ordering::Relaxed;

use super::Graph;
use crate::arch::{Action, Refusal, Relocator};
use crate::eh_frame::{ObjectFrames, Record};
use crate::elf::{Rela, RelaFields};
use crate::input::Object;
use crate::reloc::{Decision, Needs};
use crate::sections::{ObjectSections, Section, SectionId, Traits};
use crate::symbols::Binding;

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
    /// For each CIE.
    is_cie_scanned: Vec<bool>,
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
    /// Removes the traces of the order in which sections were reached.
    pub(super) fn sort(&mut self) {
        self.rebases.sort_by_key(|reloc| (reloc.section, reloc.offset));
        // The loader remembers its last lookup, so neighbours with one symbol cost it less.
        self.lookups.sort_by_key(|reloc| (reloc.symbol, reloc.section, reloc.offset));
        self.refused.sort_by_key(|refused| (refused.section, refused.reloc.offset()));
        self.local_needs.sort_unstable();
        self.local_needs.dedup_by(|next, first| {
            first.1 |= if next.0 == first.0 { next.1 } else { Needs::empty() };
            next.0 == first.0
        });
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
        findings.is_cie_scanned.resize(frames.cies.len(), false);
        Self { graph, object, sections, bindings: &graph.bindings.0[file], frames, findings }
    }

    /// Scans `relocs`, which belong to `section`, and calls `reach` with each one's target.
    #[inline(always)]
    pub fn scan<R: Relocator>(
        &mut self,
        id: SectionId,
        section: &Section,
        mut relocs: &[Rela],
        mut reach: impl FnMut(&Binding),
    ) {
        let (bytes, is_writable) = (section.bytes(), section.traits.contains(Traits::WRITE));
        let (bindings, decisions) = (self.bindings, self.graph.decisions);
        while let [reloc, rest @ ..] = relocs {
            let Some(binding) = bindings.get(reloc.symbol()) else {
                return self.findings.refused.push(Refused { section: id, reloc: *reloc, why: None });
            };
            reach(binding);
            let decision = decisions.get::<R>(is_writable, binding.class, bytes, relocs);
            relocs = rest;
            if decision != (Decision { action: Action::Direct, needs: Needs::empty() }) || !binding.section.is_some() {
                self.note(id, is_writable, reloc, binding, decision);
                relocs = rest.get(R::swallowed(reloc.kind(), decision.action)..).unwrap_or_default();
            }
        }
    }

    /// Scans a live function's FDE, and its CIE if that is new.
    #[inline]
    pub fn scan_fde<R: Relocator>(&mut self, fde: &Record, mut reach: impl FnMut(&Binding)) {
        let id = self.frames.tables[fde.table as usize].section;
        let is_new = !std::mem::replace(&mut self.findings.is_cie_scanned[fde.cie as usize], true);
        for record in [fde, self.frames.cie_of(fde)].into_iter().take(1 + usize::from(is_new)) {
            self.scan::<R>(id, self.sections.get(id), self.frames.relocs(record), &mut reach);
        }
    }

    #[inline]
    fn note(&mut self, section: SectionId, is_writable: bool, reloc: &Rela, binding: &Binding, decision: Decision) {
        let (findings, symbol) = (&mut *self.findings, reloc.symbol() as u32);
        let dynamic = DynamicReloc { section, symbol, offset: reloc.offset(), addend: reloc.addend() };
        match decision.action {
            Action::Rebase | Action::Lookup => {
                if decision.action == Action::Rebase { &mut findings.rebases } else { &mut findings.lookups }
                    .push(dynamic);
                findings.has_text_relocations |= !is_writable;
            }
            Action::TlsModule => findings.needs_tls_module = true,
            Action::Refuse(why) => findings.refused.push(Refused { section, reloc: *reloc, why: Some(why) }),
            _ => {}
        }
        let needs = decision.needs | if binding.section.is_some() { Needs::empty() } else { Needs::USED };
        match self.object.id(reloc.symbol()) {
            _ if needs.is_empty() => {}
            Some(id) => {
                let noted = &self.graph.program.symbols.get(id).needs;
                if noted.load(Relaxed) & needs.bits() != needs.bits() {
                    noted.fetch_or(needs.bits(), Relaxed);
                }
            }
            None if decision.needs.is_empty() || findings.local_needs.last() == Some(&(symbol, decision.needs)) => {}
            None => findings.local_needs.push((symbol, decision.needs)),
        }
    }
}
