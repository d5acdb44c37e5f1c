//! Unwind tables.
//!
//! `.eh_frame` is a list of records: CIEs, with what many functions share, and FDEs, which describe one function each
//! and point back at a CIE. In the output each input table shrinks where it stands, to the FDEs of live functions and
//! the CIEs that it is the first to need.

mod compact;

use std::ops::Range;

pub use compact::{CompactFrames, compact};

use crate::args;
use crate::diagnostic::Result;
use crate::elf::{self, Rela, RelaFields};
use crate::sections::{ObjectSections, SectionId};
use crate::symbols::{Binding, Program};
use crate::sys::cpu::{prefetch, prefetch_table};

/// Where an FDE holds its function's address.
const FUNCTION_FIELD: u32 = 8;
const NO_RECORD: u32 = u32::MAX;

pub struct Frames(pub Vec<ObjectFrames>);

#[derive(Default)]
pub struct ObjectFrames {
    /// For each of the object's `.eh_frame` sections.
    pub tables: Vec<Table>,
    /// In file order, without the FDEs of functions that are already known to be gone.
    pub records: Vec<Record>,
    /// The indices of the CIEs in `records`.
    pub cies: Vec<u32>,
    /// By section position, the index of an FDE. Only for garbage collection and ICF.
    first_fde: Vec<u32>,
}

pub struct Table {
    pub section: SectionId,
    pub bytes: &'static [u8],
    /// Sorted by offset.
    pub relocs: &'static [Rela],
    pub records: Range<usize>,
}

pub struct Record {
    pub table: u32,
    pub offset: u32,
    pub size: u32,
    pub relocs: Range<u32>,
    /// An index of [`ObjectFrames::cies`]: the record's own, if it is a CIE.
    pub cie: u32,
    /// What an FDE describes; none for a CIE.
    pub function: SectionId,
    pub function_offset: u32,
    /// Another FDE of the same section.
    next: u32,
}

/// Finds the records in one object's tables.
pub fn split(program: &Program, file: usize, bindings: &[Binding]) -> Result<ObjectFrames> {
    let (object, sections) = (&program.files.objects[file], &program.sections.objects[file]);
    let mut frames = ObjectFrames::default();
    for &position in &sections.eh_frames {
        let header = &object.elf.headers[sections.sections[position as usize].header as usize];
        frames.add_table(sections, position, bindings).map_err(|fault| object.elf.bad_section(header, fault))?;
    }
    if program.config.gc_sections || program.config.icf != args::Icf::None {
        frames.index_by_function(sections);
    }
    Ok(frames)
}

impl ObjectFrames {
    fn add_table(
        &mut self,
        sections: &ObjectSections,
        position: u32,
        bindings: &[Binding],
    ) -> Result<(), &'static str> {
        let section = &sections.sections[position as usize];
        let (bytes, relocs) = (section.bytes(), section.sorted_relocs());
        if u32::try_from(bytes.len()).is_err() {
            return Err("is larger than 4 GiB");
        }
        prefetch_table(bytes, bytes.len());
        let (table, first_record, first_cie) = (self.tables.len() as u32, self.records.len(), self.cies.len());
        self.records.reserve(relocs.len().min(sections.sections.len().max(16)) + 2);
        let (mut offset, mut next_reloc) = (0, 0);
        while offset < bytes.len() {
            let length = elf::read_u32(bytes, offset).ok_or("ends inside a record")? as usize;
            let (start, first_reloc) = (offset, next_reloc);
            offset += 4 + length;
            while relocs.get(next_reloc).is_some_and(|reloc| reloc.offset() < offset as u64) {
                next_reloc += 1;
            }
            if length == 0 {
                continue;
            }
            let record = bytes.get(start..offset).ok_or("has a record that is cut short, or in the 64-bit format")?;
            let cie_distance = elf::read_u32(record, 4).ok_or("has a record that is too short")? as usize;
            let (cie, (function, function_offset)) = if cie_distance == 0 {
                self.cies.push(self.records.len() as u32);
                (self.cies.len() - 1, (SectionId::NONE, 0))
            } else {
                let function = described_code(record, start, &relocs[first_reloc..next_reloc], bindings)?;
                // The function may be another object's copy, which has its own FDE.
                let Some(function) = function.filter(|&(id, _)| sections.position(id).is_some()) else { continue };
                let wanted = (start + 4).wrapping_sub(cie_distance);
                let found = self.cies[first_cie..]
                    .binary_search_by_key(&wanted, |&cie| self.records[cie as usize].offset as usize);
                (first_cie + found.map_err(|_| "has an FDE that points at no CIE")?, function)
            };
            let (offset, size, relocs) = (start as u32, record.len() as u32, first_reloc as u32..next_reloc as u32);
            self.records.push(Record {
                table,
                offset,
                size,
                relocs,
                cie: cie as u32,
                function,
                function_offset,
                next: NO_RECORD,
            });
        }
        self.tables.push(Table {
            section: sections.id(position),
            bytes,
            relocs,
            records: first_record..self.records.len(),
        });
        Ok(())
    }

    fn index_by_function(&mut self, sections: &ObjectSections) {
        self.first_fde = vec![NO_RECORD; sections.sections.len()];
        for (index, record) in self.records.iter_mut().enumerate().rev() {
            if let Some(position) = sections.position(record.function) {
                record.next = std::mem::replace(&mut self.first_fde[position as usize], index as u32);
            }
        }
    }

    #[inline]
    pub fn prefetch_fde(&self, position: u32) {
        self.records.get(self.first_fde[position as usize] as usize).into_iter().for_each(|record| prefetch(record));
    }

    /// The FDEs of the section at `position`.
    #[inline]
    pub fn of_section(&self, position: u32) -> impl Iterator<Item = &Record> {
        let first = self.records.get(self.first_fde[position as usize] as usize);
        std::iter::successors(first, |record| self.records.get(record.next as usize))
    }

    #[inline]
    pub fn cie_of(&self, record: &Record) -> &Record {
        &self.records[self.cies[record.cie as usize] as usize]
    }

    #[inline]
    pub fn bytes(&self, record: &Record) -> &'static [u8] {
        &self.tables[record.table as usize].bytes[record.offset as usize..][..record.size as usize]
    }

    /// Their offsets count from the start of the table.
    #[inline]
    pub fn relocs(&self, record: &Record) -> &'static [Rela] {
        &self.tables[record.table as usize].relocs[record.relocs.start as usize..record.relocs.end as usize]
    }
}

/// The section and offset of an FDE's function, unless it covers no code. An empty FDE could hide a real one at its address.
#[inline]
fn described_code(
    fde: &[u8],
    start: usize,
    relocs: &[Rela],
    bindings: &[Binding],
) -> Result<Option<(SectionId, u32)>, &'static str> {
    let field = FUNCTION_FIELD as usize;
    let Some(reloc) = relocs.first() else { return Ok(None) };
    let binding = bindings.get(reloc.symbol()).filter(|_| reloc.offset() == (start + field) as u64);
    let binding = binding.ok_or("has an FDE whose first relocation is not its function's")?;
    let offset = u32::try_from(binding.offset.wrapping_add(reloc.addend())).ok();
    // The length follows the address, in the same width.
    let is_wide =
        matches!(reloc.kind(), elf::R_X86_64_64 | elf::R_X86_64_PC64 | elf::R_AARCH64_ABS64 | elf::R_AARCH64_PREL64);
    let length_field = field + if is_wide { 8 } else { 4 };
    let is_relocated = relocs.get(1).is_some_and(|next| next.offset() == (start + length_field) as u64);
    let length = elf::read_u32(fde, length_field).ok_or("has an FDE that is too short")?;
    Ok(offset.filter(|_| length != 0 || is_relocated).map(|offset| (binding.section, offset)))
}
