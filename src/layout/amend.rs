//! Changes to a finished layout, for sections that depend on it and are not loaded. No address moves.

use super::{Content, Layout, Made, MadeSection, OutputSection, Part, SECTIONS_IN_A_TASK};
use crate::diagnostic::Result;
use crate::symbols::Program;
use crate::{elf, parallel};

/// So many new sections, which one task makes.
pub type Batch<'a> = (usize, Box<dyn Iterator<Item = OutputSection> + Send + 'a>);

impl Layout {
    /// Puts `first` before all sections, and `more` before `self.sections[at]`, which no segment may hold or follow.
    /// The new headers have their final links. [`Self::settle`] must follow.
    pub fn insert_sections(&mut self, first: Vec<Batch>, at: usize, more: Vec<Batch>) {
        let count = |batches: &[Batch]| batches.iter().map(|batch| batch.0 as u32).sum::<u32>();
        let (early, late) = (count(&first), count(&first) + count(&more));
        let renumber = move |index: &mut u32| match *index as usize {
            0 => {}
            old => *index += if old <= at { early } else { late },
        };
        self.places_mut().for_each(|place| renumber(&mut place.section));
        for statement in &mut self.statements {
            statement.section += if statement.section < at { early } else { late } as usize;
        }
        let take = move |section: &mut OutputSection| {
            renumber(&mut section.link);
            if section.kind == elf::SHT_RELA {
                renumber(&mut section.info);
            }
            std::mem::replace(section, OutputSection::new(b""))
        };
        let (before, after) = self.sections.split_at_mut(at);
        let [before, after] = [before, after].map(|sections| {
            sections
                .chunks_mut(SECTIONS_IN_A_TASK)
                .map(move |chunk| -> Batch { (chunk.len(), Box::new(chunk.iter_mut().map(take))) })
        });
        let batches = before.chain(more.into_iter().map(|it| it as Batch)).chain(after);
        self.sections =
            parallel::concat("List sections", first.into_iter().map(|it| it as Batch).chain(batches).collect());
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
