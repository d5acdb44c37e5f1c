//! `.shstrtab`. Under `-r` it can hold a million long names, so it is written in pieces, straight from the inputs.

use super::{Layout, Made, OutputSection, Part, SECTIONS_IN_A_TASK};

/// The name of a section's `.rela` section ends with its own, so the two share their bytes.
pub const RELA_PREFIX: &[u8] = b".rela";
/// The offset of the one name that all groups have.
pub const GROUP_NAME: u32 = 1;

impl OutputSection {
    fn name_prefix(&self) -> &'static [u8] {
        if self.has_relocations { RELA_PREFIX } else { b"" }
    }
}

impl Layout {
    pub(super) fn name_sections(&mut self) {
        let mut end = self.first_names().len() as u64;
        let mut parts = vec![Part::made(Made::SectionNames, 0, end)];
        for sections in self.sections.chunks_mut(SECTIONS_IN_A_TASK) {
            let start = end;
            for section in sections {
                end += section.name_prefix().len() as u64;
                section.name_offset = end as u32;
                end += section.name.len() as u64 + 1;
            }
            parts.push(Part::made(Made::SectionNames, parts.len() as u32, end - start));
        }
        if let Some(table) = self.section_of_mut(Made::SectionNames) {
            table.parts = parts;
        }
    }

    fn first_names(&self) -> &'static [u8] {
        if self.appendix.group_count == 0 { b"\0" } else { b"\0.group\0" }
    }

    pub fn write_section_names(&self, piece: usize, mut out: &mut [u8]) {
        let Some(first) = piece.checked_sub(1) else { return out.copy_from_slice(self.first_names()) };
        let sections = self.sections[first * SECTIONS_IN_A_TASK..].iter().take(SECTIONS_IN_A_TASK);
        for bytes in sections.flat_map(|section| [section.name_prefix(), section.name, b"\0"]) {
            let written;
            (written, out) = out.split_at_mut(bytes.len());
            written.copy_from_slice(bytes);
        }
    }
}
