//! Copying input sections into a block.

use super::Writer;
use super::blocks::{Item, Slice};
use super::relocate::Patch;
use crate::arch::Relocator;
use crate::diagnostic::Error;
use crate::elf::RelaFields;
use crate::sections::{Contents, Kind, Section, SectionId};
use crate::symbols::Class;
use crate::sys::cpu::{prefetch, prefetch_start, prefetch_table};

impl Writer<'_> {
    #[inline(never)]
    pub(super) fn write_run<R: Relocator>(
        &self,
        file: u32,
        index: u32,
        item: &Item,
        out: &mut [u8],
        faults: &mut Vec<Error>,
    ) {
        let (locator, filler) = (self.image.locator, self.filler(item.section));
        let (members, file) = (locator.runs.members(file, index), file as usize);
        let sections = &self.image.program.sections.objects[file];
        let output = &self.image.layout.sections[item.section];
        let run_address = output.address.wrapping_add(item.offset.wrapping_sub(output.offset));
        prefetch_table(&self.image.targets.0[file], out.len() / 32);
        members.iter().take(8).for_each(|&id| prefetch(sections.get(id)));
        let mut end = 0;
        for (at, &id) in members.iter().enumerate() {
            if let Some(&far) = members.get(at + 8) {
                prefetch(sections.get(far));
            }
            if let Some(&ahead) = members.get(at + 2) {
                prefetch_start(sections.get(ahead).bytes());
                prefetch_start(sections.get(ahead).relocs);
            }
            let section = sections.get(id);
            let start = (end as u64).next_multiple_of(1 << section.align_log2) as usize;
            filler.fill(&mut out[end..start]);
            end = start + locator.kept.size(file, section) as usize;
            let (out, address) = (&mut out[start..end], run_address.wrapping_add(start as u64));
            match (section.kind, section.contents) {
                (Kind::Mergeable, _) => {
                    locator.kept.merged.write(locator.kept.merged.index(file, section), section, out)
                }
                (Kind::EhFrame, _) => self.write_unwind_table::<R>(file, id, section, out, address, faults),
                (_, Contents::Zeros(_)) => out.fill(0),
                (_, Contents::Bytes(bytes)) => {
                    out.copy_from_slice(bytes);
                    self.relocate::<R>(
                        Patch { file, id, section, relocs: section.relocs, out, start: 0, address },
                        faults,
                    );
                }
            }
        }
    }

    pub(super) fn write_slice<R: Relocator>(&self, slice: &Slice, out: &mut [u8], faults: &mut Vec<Error>) {
        let Slice { section: id, start, relocs } = *slice;
        let (file, section) = (self.image.program.sections.owner(id), self.image.program.sections.get(id));
        let Contents::Bytes(bytes) = section.contents else { return out.fill(0) };
        out.copy_from_slice(&bytes[start..][..out.len()]);
        let address = self.image.locator.offset(id, start as u64).unwrap_or_default().address;
        self.relocate::<R>(Patch { file, id, section, relocs, out, start: start as u64, address }, faults);
    }

    fn write_unwind_table<R: Relocator>(
        &self,
        file: usize,
        id: SectionId,
        section: &Section,
        out: &mut [u8],
        table: u64,
        faults: &mut Vec<Error>,
    ) {
        let locator = self.image.locator;
        let (frames, compact) = (&locator.kept.frames.0[file], &locator.kept.compact_frames);
        for (record, offset) in compact.records(file, frames, section.ordinal) {
            let (out, address) =
                (&mut out[offset as usize..][..record.size as usize], table.wrapping_add(offset.into()));
            out.copy_from_slice(frames.bytes(record));
            let (relocs, start) = (frames.relocs(record), record.offset.into());
            let mut patch = Patch { file, id, section, relocs, out, start, address };
            if record.function.is_some() {
                let (home, home_offset) = compact.cie_home(file, record);
                let cie = locator.section(home).unwrap_or_default().address.wrapping_add(home_offset);
                patch.out[4..8].copy_from_slice(&(address.wrapping_add(4).wrapping_sub(cie) as u32).to_le_bytes());
                if self.image.targets.0[file][relocs[0].symbol()].class != Class::Address {
                    self.relocate_function_field::<R>(&mut patch, record, faults);
                }
            }
            self.relocate::<R>(patch, faults);
        }
    }
}
