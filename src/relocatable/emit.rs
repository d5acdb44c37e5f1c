//! Rewriting an input's relocations for the output: new offsets, new symbol numbers, and new addends where the symbol
//! is a section's.

use super::Tables;
use crate::arch::Fault;
use crate::diagnostic::Result;
use crate::eh_frame::Record;
use crate::elf::{self, Rela, RelaFields, RelocationType};
use crate::explain;
use crate::layout::Kept;
use crate::sections::{Kind, Section};
use crate::symbols::Class;
use crate::synthetic::Image;

/// `R_X86_64_NONE` and `R_AARCH64_NONE`.
const NONE: RelocationType = RelocationType(0);

/// The section's relocations that stay, in stretches, each with the distance that it moves within the section.
#[inline]
pub fn stretches<'a>(
    kept: &'a Kept,
    file: usize,
    section: &Section,
) -> impl Iterator<Item = (&'static [Rela], u64)> + 'a {
    let frames = &kept.frames.0[file];
    let records = (section.kind == Kind::EhFrame).then(|| kept.compact_frames.records(file, frames, section.ordinal));
    let whole = records.is_none().then_some((section.relocs, 0));
    let moved = |(record, offset): (&Record, u32)| {
        (frames.relocs(record), u64::from(offset).wrapping_sub(record.offset.into()))
    };
    whole.into_iter().chain(records.into_iter().flatten().map(moved))
}

impl Tables {
    pub fn write_relocations(&self, image: &Image, piece: usize, mut out: &mut [Rela]) -> Result<()> {
        let (program, locator, file) = (image.program, image.locator, self.object_of(piece));
        let (object, targets) = (&self.objects[file], &image.targets.0[file]);
        let piece = &object.pieces[piece - object.first_piece as usize];
        for &id in locator.runs.members(file as u32, piece.run) {
            let section = program.sections.objects[file].get(id);
            let start = locator.section(id).unwrap_or_default().address;
            let mut holds_lists = None;
            let find_lists = || matches!(section.name(&program.files.objects[file]), b".debug_loc" | b".debug_ranges");
            for (relocs, distance) in stretches(locator.kept, file, section) {
                let relocs = &relocs[piece.relocs.start..];
                let written;
                (written, out) = out.split_at_mut(relocs.len().min(out.len()));
                for (out, reloc) in written.iter_mut().zip(relocs) {
                    let failed = |fault| explain::relocation_fault(program, id, reloc, fault);
                    let (&number, target) = (object.numbers.get(reloc.symbol()).zip(targets.get(reloc.symbol())))
                        .ok_or_else(|| failed(Fault::InvalidSymbol))?;
                    let addend = match self.section_addresses.get((number as usize).wrapping_sub(1)) {
                        Some(&base) => match target.plus(reloc.addend(), locator) {
                            None if section.is_alloc() => return Err(failed(Fault::OutsidePieces)),
                            address => address.map(|address| address.wrapping_sub(base)),
                        },
                        None => (number != 0 || matches!(target.class, Class::Null | Class::Absolute))
                            .then_some(reloc.addend()),
                    };
                    let (kind, number, addend) = match addend {
                        Some(addend) => (reloc.kind(), number, addend),
                        // Its target is gone, and two zeros would end a list of ranges early.
                        None if *holds_lists.get_or_insert_with(find_lists) => (reloc.kind(), 0, 1),
                        None => (NONE, 0, 0),
                    };
                    *out = elf::rela(start.wrapping_add(distance).wrapping_add(reloc.offset()), kind, number, addend);
                }
            }
        }
        Ok(())
    }
}
