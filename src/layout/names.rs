//! `.shstrtab`. Under `-r` it can hold a million long names, so it is written in pieces, straight from the inputs.

use super::{Layout, Made, OutputSection, Part};

const NAMES_IN_A_PIECE: usize = 2048;

impl Layout {
    /// A section shares the end of its `.rela` section's name, and a run of groups share one name.
    pub(super) fn name_sections(&mut self) {
        let mut is_shared = vec![false; self.sections.len()];
        for rela in self.sections.iter().filter(|section| section.holds(Made::KeptRelocations)) {
            is_shared[rela.info as usize - 1] = true;
        }
        let (mut end, mut owners, mut sizes) = (1u32, Vec::new(), vec![1]);
        for index in (0..self.sections.len()).filter(|&index| !is_shared[index]) {
            if let [.., previous, section] = &mut self.sections[..=index]
                && previous.holds(Made::Group)
                && section.holds(Made::Group)
            {
                section.name_offset = previous.name_offset;
                continue;
            }
            self.sections[index].name_offset = end;
            let section @ &OutputSection { name, info, .. } = &self.sections[index];
            end = end.wrapping_add(name.len() as u32 + 1);
            if section.holds(Made::KeptRelocations) {
                let relocated = &mut self.sections[info as usize - 1];
                relocated.name_offset = end.wrapping_sub(relocated.name.len() as u32 + 1);
            }
            sizes.extend(owners.len().is_multiple_of(NAMES_IN_A_PIECE).then_some(0));
            sizes[1 + owners.len() / NAMES_IN_A_PIECE] += name.len() as u64 + 1;
            owners.push(index as u32);
        }
        self.name_owners = owners;
        if let Some(table) = self.sections.iter_mut().rfind(|section| section.holds(Made::SectionNames)) {
            table.parts =
                sizes.into_iter().zip(0..).map(|(size, at)| Part::made(Made::SectionNames, at, size)).collect();
        }
    }

    /// The first piece is the empty name.
    pub fn section_names(&self, piece: usize) -> impl Iterator<Item = &[u8]> {
        let owners = piece.checked_sub(1).and_then(|piece| self.name_owners.chunks(NAMES_IN_A_PIECE).nth(piece));
        let names = owners.into_iter().flatten().map(|&index| self.sections[index as usize].name);
        names.chain(owners.is_none().then_some(&b""[..]))
    }
}
