//! Writing islands, and sending far branches to their thunks.

use super::Writer;
use super::relocate::Patch;
use crate::arch::{Fault, INSTRUCTION_SIZE, Instruction};
use crate::diagnostic::Error;
use crate::elf::{Rela, RelaFields};
use crate::layout::Place;
use crate::sections::SectionId;
use crate::thunks::Moved;
use crate::{error, with_relocator};

impl Writer<'_> {
    pub(super) fn write_island(&self, id: u32, out: &mut [u8], faults: &mut Vec<Error>) {
        let (program, islands) = (self.image.program, &self.image.synthetic.thunks.islands);
        let Some(veneers) = program.files.arch.veneers else { return };
        out.as_chunks_mut().0.fill(program.files.arch.trap);
        if let Err(target) = islands[id as usize].write(islands, veneers, out, |moved| self.relocated(moved)) {
            faults.push(error!("the code at {target:#x} needs a landing pad, but its section is too large"));
        }
    }

    fn relocated(&self, moved: &Moved) -> Instruction {
        let (program, Moved { section: id, offset, relocs, place }) = (self.image.program, *moved);
        let (file, section) = (program.sections.owner(id), program.sections.get(id));
        let mut instruction = Instruction::default();
        instruction.copy_from_slice(&section.bytes()[offset as usize..][..INSTRUCTION_SIZE as usize]);
        let patch = Patch { file, id, section, relocs, out: &mut instruction, start: offset, address: place.address };
        // A fault is reported where the instruction came from.
        with_relocator!(program.files.arch, R => self.relocate::<R>(patch, &mut Vec::new()));
        instruction
    }

    /// If `fault` is that of a branch which does not reach, the address of its thunk.
    pub(super) fn thunk_for(&self, id: SectionId, reloc: &Rela, fault: Fault) -> Option<u64> {
        let veneers =
            self.image.program.files.arch.veneers.filter(|veneers| veneers.branches.contains(&reloc.kind()))?;
        let (Fault::OutOfRange { value: distance, .. }, start) = (fault, self.image.locator.section(id)?) else {
            return None;
        };
        let place = Place { address: start.address.wrapping_add(reloc.offset()), ..start };
        self.image.synthetic.thunks.find(veneers, place, place.address.wrapping_add_signed(distance))
    }
}
