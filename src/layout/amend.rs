//! Changes to a finished layout, for sections that depend on it and are not loaded. No address moves.

use super::{Content, Layout, Made, MadeSection, OutputSection, Part};
use crate::diagnostic::Result;
use crate::elf;
use crate::symbols::Program;

impl Layout {
    /// Puts `first` before all sections, and `more` before `self.sections[at]`, which no segment may hold or follow.
    /// The new headers come with their counts, and have their final links. [`Self::settle`] must follow.
    pub fn insert_sections(
        &mut self,
        (first_count, first): (usize, impl Iterator<Item = OutputSection>),
        at: usize,
        (more_count, more): (usize, impl Iterator<Item = OutputSection>),
    ) {
        let (early, late) = (first_count as u32, (first_count + more_count) as u32);
        let renumber = |index: &mut u32| match *index as usize {
            0 => {}
            old => *index += if old <= at { early } else { late },
        };
        self.places_mut().for_each(|place| renumber(&mut place.section));
        for section in &mut self.sections {
            renumber(&mut section.link);
            if section.kind == elf::SHT_RELA {
                renumber(&mut section.info);
            }
        }
        for statement in &mut self.statements {
            statement.section += if statement.section < at { early } else { late } as usize;
        }
        // There can be a million, so none is moved twice, and `.symtab_shndx` finds room.
        let room = Vec::with_capacity(self.sections.len() + late as usize + 1);
        let mut old = std::mem::replace(&mut self.sections, room).into_iter();
        self.sections.extend(first.chain(old.by_ref().take(at)).chain(more));
        self.sections.extend(old);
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
    /// A section that only [`Layout::insert_sections`] will see.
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
