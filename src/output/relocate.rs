//! Applying relocations: the two hottest loops of the link.

use super::Writer;
use crate::arch::{Action, Expr, Fault, Relocator, Site};
use crate::diagnostic::Error;
use crate::eh_frame::Record;
use crate::elf::{Rela, RelaFields, SymFields};
use crate::explain;
use crate::interner::BATCH;
use crate::reloc::{Needs, Way};
use crate::sections::{Section, SectionId, Traits};
use crate::symbols::Class;
use crate::synthetic::{State, Target};
use crate::sys::cpu::prefetch;

/// Bytes of a section that have been copied to the output, with the relocations that fall in them.
pub struct Patch<'a> {
    pub file: usize,
    pub id: SectionId,
    pub section: &'a Section,
    pub relocs: &'a [Rela],
    pub out: &'a mut [u8],
    /// The offset in the section, and the address, of `out[0]`.
    pub start: u64,
    pub address: u64,
}

impl Patch<'_> {
    #[inline(always)]
    fn site(&mut self, reloc: &Rela, writer: &Writer) -> Site<'_> {
        let offset = reloc.offset().wrapping_sub(self.start);
        let (got_base, may_shorten) = (writer.got_base, writer.decisions.optimizes);
        Site {
            bytes: self.out,
            offset: offset as usize,
            address: self.address.wrapping_add(offset),
            got_base,
            may_shorten,
        }
    }
}

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn relocate<R: Relocator>(&self, mut patch: Patch, faults: &mut Vec<Error>) {
        if patch.relocs.is_empty() || self.image.program.config.is_relocatable() {
            return;
        }
        let outcome = if patch.section.is_alloc() {
            self.relocate_loaded::<R>(&mut patch)
        } else {
            self.relocate_unloaded::<R>(&mut patch)
        };
        if let Err((done, fault)) = outcome {
            self.recover::<R>(patch, done, fault, faults);
        }
    }

    /// An FDE describes the code itself, even if it names it by an ifunc or by a symbol that others may override.
    #[cold]
    pub(super) fn relocate_function_field<R: Relocator>(
        &self,
        patch: &mut Patch,
        fde: &Record,
        faults: &mut Vec<Error>,
    ) {
        let [reloc, rest @ ..] = patch.relocs else { return };
        if self.decisions.is_direct(reloc.kind()) && !self.image.program.config.is_relocatable() {
            let code = self.image.locator.offset(fde.function, fde.function_offset.into()).unwrap_or_default();
            let fault = R::apply(reloc.kind(), Action::Direct, patch.site(reloc, self), code.address).err();
            faults.extend(fault.map(|fault| explain::relocation_fault(self.image.program, patch.id, reloc, fault)));
            patch.relocs = rest;
        }
    }

    /// Sends the relocation at `index` through a thunk or else reports it, and goes on with the rest.
    #[cold]
    fn recover<R: Relocator>(&self, mut patch: Patch, mut index: usize, mut fault: Fault, faults: &mut Vec<Error>) {
        /// Describing a fault is slow, and when one relocation in a block overflows, thousands may.
        const MOST_IN_A_BLOCK: usize = 20;
        loop {
            let reloc = &patch.relocs[index];
            let thunk = self.thunk_for(patch.id, reloc, fault);
            let is_saved = thunk
                .is_some_and(|thunk| R::apply(reloc.kind(), Action::Direct, patch.site(reloc, self), thunk).is_ok());
            if !is_saved && faults.len() < MOST_IN_A_BLOCK {
                faults.push(explain::relocation_fault(self.image.program, patch.id, reloc, fault));
            }
            patch.relocs = &patch.relocs[index + 1..];
            let outcome = if patch.section.is_alloc() {
                self.relocate_loaded::<R>(&mut patch)
            } else {
                self.relocate_unloaded::<R>(&mut patch)
            };
            let Err(next) = outcome else { return };
            (index, fault) = next;
        }
    }

    /// Fails with the index of the relocation at fault.
    #[inline(always)]
    fn relocate_loaded<R: Relocator>(&self, patch: &mut Patch) -> Result<(), (usize, Fault)> {
        let (targets, all) = (&self.image.targets.0[patch.file][..], patch.relocs);
        let (bytes, is_writable) = (patch.section.bytes(), patch.section.traits.contains(Traits::WRITE));
        let mut relocs = all;
        while let [reloc, rest @ ..] = relocs {
            let failed = |fault| (all.len() - rest.len() - 1, fault);
            let target = targets.get(reloc.symbol()).ok_or_else(|| failed(Fault::InvalidSymbol))?;
            if let Some(way) = self.decisions.shortcut(reloc.kind(), target.class).way
                && target.state != State::Piece
                && !(way == Way::Got && R::has_stray_addend(reloc))
            {
                relocs = rest;
                let value = self.slots.addresses(target)[way as usize].wrapping_add(reloc.addend());
                R::apply(reloc.kind(), Action::Direct, patch.site(reloc, self), value).map_err(failed)?;
            } else {
                let action = self.decisions.get::<R>(is_writable, target.class, bytes, relocs).action;
                if action == Action::Got && R::has_stray_addend(reloc) {
                    return Err(failed(Fault::SlotWithAddend));
                }
                if let Some(value) = self.value(patch.file, reloc, target, action).map_err(failed)? {
                    R::apply(reloc.kind(), action, patch.site(reloc, self), value).map_err(failed)?;
                }
                relocs = rest.get(R::swallowed(reloc.kind(), action)..).unwrap_or_default();
            }
        }
        Ok(())
    }

    /// What `action` leads to, plus the addend. `None` leaves the bytes alone.
    #[inline(always)]
    fn value(&self, file: usize, reloc: &Rela, target: &Target, action: Action) -> Result<Option<u64>, Fault> {
        let (image, tls) = (&self.image, &self.image.layout.tls);
        let base = match action {
            Action::Skip | Action::Refuse(_) => return Ok(None),
            Action::Rebase if !self.decisions.fills_rebases => return Ok(None),
            Action::Lookup if !self.decisions.fills_lookups || target.class == Class::Ifunc => return Ok(None),
            Action::Direct | Action::Rebase | Action::GotToDirect => {
                return target.plus(reloc.addend(), image.locator).map(Some).ok_or(Fault::OutsidePieces);
            }
            Action::Lookup | Action::Missing => 0,
            Action::Plt => self.slots.addresses(target)[Way::Plt as usize],
            Action::Got if target.state == State::Piece => image.got_address_of_section(file, reloc.symbol()),
            Action::Got => image.got_address(target, Needs::GOT),
            Action::GotBase => self.got_base,
            Action::Size => self.symbol_size(file, reloc.symbol()),
            Action::TlsPair => image.got_address(target, Needs::TLS_PAIR),
            Action::TlsModule => image.tls_module_address(),
            Action::TlsDescriptor => image.got_address(target, Needs::TLS_DESCRIPTOR),
            Action::GotTpOffset | Action::ToInitialExec => image.got_address(target, Needs::TP_OFFSET),
            Action::TpOffset | Action::ToLocalExec if target.state == State::Absent => 0,
            Action::TpOffset | Action::ToLocalExec => target.address.wrapping_sub(tls.thread_pointer),
            Action::TlsOffset => target.address.wrapping_sub(tls.start),
        };
        Ok(Some(base.wrapping_add(reloc.addend())))
    }

    fn symbol_size(&self, file: usize, index: usize) -> u64 {
        let (program, object) = (self.image.program, &self.image.program.files.objects[file]);
        object.id(index).map_or(object.elf.symbols.get(index), |id| program.owning_sym(id)).map_or(0, |sym| sym.size())
    }

    /// Debug information and other sections that are not loaded. They get plain values, and were never scanned.
    #[inline(never)]
    fn relocate_unloaded<R: Relocator>(&self, patch: &mut Patch) -> Result<(), (usize, Fault)> {
        let (targets, locator) = (&self.image.targets.0[patch.file][..], self.image.locator);
        let (tombstone, relocs) = (self.tombstone(patch), patch.relocs);
        // References to one table of strings wait, to be looked up together.
        let (mut strings, mut waiting, mut offsets, mut count) = (0, [0; BATCH], [0; BATCH], 0);
        let look_up = |patch: &mut Patch, strings, waiting: &[usize], offsets: &[u64]| {
            let mut outcome = Ok(());
            locator.kept.merged.locate_all(strings, offsets, |at, home| {
                let (reloc, value) = (&relocs[waiting[at]], home.map_or(0, |home| locator.home(home).address));
                if let Err(fault) = R::apply(reloc.kind(), Action::Direct, patch.site(reloc, self), value) {
                    outcome = outcome.and(Err((waiting[at], fault)));
                }
            });
            outcome
        };
        for (index, reloc) in relocs.iter().enumerate() {
            prefetch(std::ptr::from_ref(reloc).wrapping_add(64));
            let failed = |fault| (index, fault);
            let target = targets.get(reloc.symbol()).ok_or_else(|| failed(Fault::InvalidSymbol))?;
            let (expr, sum) = (R::expr(reloc.kind()), target.address.wrapping_add(reloc.addend()));
            let value = match (expr, target.state) {
                (Expr::Word | Expr::Narrow, State::Piece) => {
                    if count == BATCH || count != 0 && target.mergeable() != strings {
                        look_up(patch, strings, &waiting, &offsets[..std::mem::take(&mut count)])?;
                    }
                    (strings, waiting[count], offsets[count]) = (target.mergeable(), index, sum);
                    count += 1;
                    continue;
                }
                (Expr::Word | Expr::Narrow, State::Placed) => sum,
                _ => match self.unloaded_value(patch.file, reloc, expr, target, &tombstone).map_err(failed)? {
                    Some(value) => value,
                    None => continue,
                },
            };
            R::apply(reloc.kind(), Action::Direct, patch.site(reloc, self), value).map_err(failed)?;
        }
        if count == 0 { Ok(()) } else { look_up(patch, strings, &waiting, &offsets[..count]) }
    }

    #[inline]
    fn unloaded_value(
        &self,
        file: usize,
        reloc: &Rela,
        expr: Expr,
        target: &Target,
        tombstone: &Tombstone,
    ) -> Result<Option<u64>, Fault> {
        let is_gone = target.state == State::Absent || target.state == State::Folded && tombstone.covers_folded;
        let action = match expr {
            Expr::Word if is_gone => return Ok(Some(tombstone.value)),
            Expr::Narrow | Expr::TlsOffset if is_gone => return Ok(Some(tombstone.value & u64::from(u32::MAX))),
            Expr::Word | Expr::Narrow | Expr::Distance | Expr::Call => Action::Direct,
            Expr::Nothing => Action::Skip,
            Expr::TlsOffset => Action::TlsOffset,
            Expr::TlsLocalExec => Action::TpOffset,
            Expr::Size => Action::Size,
            Expr::GotBase => Action::GotBase,
            _ => return Err(Fault::NotLoaded),
        };
        self.value(file, reloc, target, action)
    }

    fn tombstone(&self, patch: &Patch) -> Tombstone {
        let program = self.image.program;
        let name = patch.section.name(&program.files.objects[patch.file]);
        let chosen = program.config.z.dead_reloc_in_nonalloc.iter().rfind(|(pattern, _)| pattern.matches(name));
        let usual = match name {
            // Two zeros end these lists.
            b".debug_loc" | b".debug_ranges" => 1,
            b".debug_names" => u64::MAX,
            _ => 0,
        };
        // A breakpoint on a folded function's line should still be found.
        let covers_folded = patch.section.traits.contains(Traits::DEBUG) && name != b".debug_line";
        Tombstone { value: chosen.map_or(usual, |&(_, value)| value), covers_folded }
    }
}

/// What a reference to something that is not in the output becomes.
struct Tombstone {
    value: u64,
    covers_folded: bool,
}
