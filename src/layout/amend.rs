//! Changes to a finished layout, for sections that depend on it and are not loaded. No address moves.

use super::{Content, Layout, Made, MadeSection, OutputSection, Part};
use crate::diagnostic::Result;
use crate::symbols::Program;

/// The groups and `.rela` sections of an output that keeps its relocations. There can be a million, so they are not
/// among [`Layout::sections`]: `relocatable` makes their headers as it writes them.
#[derive(Clone, Default)]
pub struct Appendix {
    /// Their headers come first.
    pub group_count: u32,
    /// Theirs follow those of the first `relas_after` sections.
    pub rela_count: u32,
    pub relas_after: u32,
    /// The contents of them all, from `offset` in the file.
    pub parts: Vec<Part>,
    pub offset: u64,
}

impl Layout {
    /// The index in the section header table of the section with this number. Zero stays zero.
    #[inline]
    pub fn header_index(&self, number: u32) -> u32 {
        let Appendix { group_count, rela_count, relas_after, .. } = self.appendix;
        if number == 0 { 0 } else { number + group_count + if number > relas_after { rela_count } else { 0 } }
    }

    /// With the null section's.
    pub fn header_count(&self) -> u32 {
        1 + self.sections.len() as u32 + self.appendix.group_count + self.appendix.rela_count
    }

    /// Zero if the output has no such section.
    pub fn header_index_of(&self, made: Made) -> u32 {
        self.header_index(self.made(made).map_or(0, |extent| extent.start.section))
    }

    /// The output section that holds something that the linker makes.
    pub fn section_of_mut(&mut self, made: Made) -> Option<&mut OutputSection> {
        let index = self.made(made)?.start.section;
        self.sections.get_mut((index as usize).checked_sub(1)?)
    }

    /// Names the sections and gives those that are not loaded their file offsets, once more.
    pub fn settle(&mut self, program: &Program) -> Result<()> {
        self.name_sections();
        self.place_unloaded(program)
    }
}

impl OutputSection {
    /// A section that is added once addresses are known.
    pub fn made(made: Made, parts: Vec<Part>) -> Self {
        let MadeSection { name, kind, traits, align, entry_size, .. } = MadeSection::new(made, Vec::new());
        Self { kind, traits, align, entry_size, parts, made: 1 << made as u32, ..Self::new(name) }
    }
}

impl Part {
    pub fn made(made: Made, piece: u32, size: u64) -> Self {
        Self { content: Content::Made { made, piece }, offset: 0, size, align_log2: 0 }
    }

    pub fn is_run(&self) -> bool {
        matches!(self.content, Content::Run { .. })
    }
}
