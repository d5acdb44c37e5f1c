//! From a place in an input to its address. Every input offset reaches the output through here.

use super::{Kept, Layout, Place, Runs};
use crate::merge::Home;
use crate::parallel;
use crate::sections::{Kind, SectionId, Sections, Traits};
use crate::symbols::{Binding, Bindings, Class, Form, Program};

pub struct Locator<'a> {
    pub program: &'a Program<'a>,
    pub kept: &'a Kept<'a>,
    pub runs: &'a Runs,
    pub layout: &'a Layout,
    /// For each mergeable section.
    merged_places: Vec<Place>,
}

/// In the order of their indices.
pub(super) fn mergeable_sections(sections: &Sections) -> impl Iterator<Item = SectionId> {
    sections.objects.iter().flat_map(|object| object.mergeable.iter().map(|section| object.id(section.position)))
}

impl<'a> Locator<'a> {
    pub fn new(program: &'a Program<'a>, kept: &'a Kept<'a>, runs: &'a Runs, layout: &'a Layout) -> Self {
        let mut locator = Self { program, kept, runs, layout, merged_places: Vec::new() };
        locator.merged_places =
            mergeable_sections(program.sections).map(|id| locator.section(id).unwrap_or_default()).collect();
        locator
    }

    #[inline(always)]
    pub fn prefetch(&self, id: SectionId) {
        self.runs.prefetch(id);
    }

    /// The start of a section; `None` if it is not in the output.
    #[inline(always)]
    pub fn section(&self, id: SectionId) -> Option<Place> {
        let position = self.runs.position(id)?;
        let run = self.layout.run_places[position.run];
        Some(Place { address: run.address.wrapping_add(position.offset), ..run })
    }

    /// An offset in the mergeable section with this index.
    #[inline(always)]
    pub fn piece(&self, index: u32, offset: u64) -> Option<Place> {
        self.kept.merged.locate(index, offset).map(|home| self.home(home))
    }

    #[inline(always)]
    pub fn home(&self, home: Home) -> Place {
        let start = self.merged_places[home.section as usize];
        Place { address: start.address.wrapping_add(home.offset), ..start }
    }

    /// An offset in a section of any kind.
    #[inline]
    pub fn offset(&self, id: SectionId, offset: u64) -> Option<Place> {
        let (start, file, section) =
            (self.section(id)?, self.program.sections.owner(id), self.program.sections.get(id));
        let offset = match section.kind {
            Kind::Mergeable => return self.piece(self.kept.merged.index(file, section), offset),
            // Start files put labels at the edges of their tables, where there may be no record.
            Kind::EhFrame => {
                let mapped =
                    self.kept.compact_frames.map_offset(file, &self.kept.frames.0[file], section.ordinal, offset);
                mapped.unwrap_or(offset.min(self.kept.size(file, section)))
            }
            Kind::Plain | Kind::Unused => offset,
        };
        Some(Place { address: start.address.wrapping_add(offset), ..start })
    }

    /// Where a symbol is defined; `None` if that is not in the output.
    #[inline(always)]
    pub fn binding(&self, binding: &Binding) -> Option<Place> {
        match binding.form {
            Form::Plain if binding.section.is_some() => self
                .section(binding.section)
                .map(|start| Place { address: start.address.wrapping_add(binding.offset), ..start }),
            Form::Plain => matches!(binding.class, Class::Absolute | Class::Preemptible)
                .then_some(Place { address: binding.offset, section: 0 }),
            Form::Reshaped | Form::ReshapedSection => self.offset(binding.section, binding.offset),
            Form::Linker => Some(self.layout.linker_places[binding.offset as usize]),
        }
    }
}

/// One round of deciding what the output holds, and where.
pub struct Draft<'a> {
    pub kept: Kept<'a>,
    pub runs: Runs,
    pub layout: Layout,
}

impl Draft<'_> {
    /// Reclassifies the symbols that some code might not reach with a 32-bit distance, and says whether there are any.
    /// Their GOT loads were relaxed on trust, so the link must then scan and lay out again.
    pub fn mark_distant(&self, program: &Program, bindings: &mut Bindings) -> bool {
        // Leaves room for the GOT to grow in the second round.
        const REACH: u64 = (1 << 31) - (64 << 20);
        let span = |traits| {
            let sections = || self.layout.sections.iter().filter(move |section| section.traits.contains(traits));
            sections().map(|section| section.address).min().zip(sections().map(|section| section.end()).max())
        };
        let (Some(image), Some(code)) = (span(Traits::ALLOC), span(Traits::ALLOC | Traits::EXECUTE)) else {
            return false;
        };
        if image.1 - image.0 < REACH {
            return false;
        }
        let locator = Locator::new(program, &self.kept, &self.runs, &self.layout);
        let is_distant = |place: Place| place.address.abs_diff(code.0).max(place.address.abs_diff(code.1)) >= REACH;
        let objects = bindings.0.iter_mut().collect();
        let found = parallel::map_items(
            "Find distant symbols",
            objects,
            |file| program.detail(file),
            |_, bindings| {
                let is_loaded =
                    |binding: &Binding| !binding.section.is_some() || program.sections.get(binding.section).is_alloc();
                let near = bindings.iter_mut().filter(|binding| binding.class == Class::Address && is_loaded(binding));
                near.filter(|binding| locator.binding(binding).is_some_and(is_distant))
                    .map(|binding| binding.class = Class::Distant)
                    .count()
            },
        );
        found.into_iter().any(|count| count != 0)
    }
}
