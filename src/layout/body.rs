//! Inside an output section: its parts, and the script's commands between them.

use bstr::ByteSlice;

use super::pass::Pass;
use super::plan::Spec;
use super::{Content, Extent, Filler, Layout, Made, OutputSection, Pages, Part, Place};
use crate::script::ast::{self, Assignment, Expr, ExprKind, Fill, OutputCommand, SectionKind};
use crate::script::eval::{self, Base, Value};
use crate::sections::Traits;

const LARGEST_FILL: u64 = 1 << 32;

impl Pass<'_> {
    /// Runs the section's commands and places its parts. False if it runs off the end of the address space.
    pub fn fill_section(&mut self, index: usize) -> bool {
        let spec = &self.plan.specs[index];
        (self.inside, self.pattern) = (Some(index), None);
        match spec.script().and_then(|script| script.fill.as_ref()).map(|fill| (fill, Filler::uniform(fill))) {
            Some((_, Some(filler))) => self.layout.sections[index].filler = filler,
            Some((fill, None)) => self.set_pattern(fill),
            None => {}
        }
        let (mut start, mut fits) = (0, true);
        for &(end, command) in &spec.commands {
            fits &= self.place_parts(index, start..end);
            self.run_command(index, command);
            start = end;
        }
        fits &= self.place_parts(index, start..self.layout.sections[index].parts.len());
        let section = &mut self.layout.sections[index];
        section.size = self.dot.address.wrapping_sub(section.address);
        self.inside = None;
        fits && section.address.checked_add(section.size.saturating_sub(1)).is_some()
    }

    pub fn place_parts(&mut self, index: usize, parts: std::ops::Range<usize>) -> bool {
        let Layout { sections, run_places, made, islands, .. } = &mut *self.layout;
        let (start, runs) = (sections[index].address, self.material.runs);
        let (is_filled, is_described) =
            (sections[index].filler != Filler::ZEROS, self.plan.specs[index].description.is_some());
        let (mut size, mut fits) = (self.dot.address.wrapping_sub(start), true);
        for part in &mut sections[index].parts[parts] {
            let gap = start.wrapping_add(size).wrapping_neg() & ((1 << part.align_log2) - 1);
            // The writer fills the gap between two parts, but never sees an empty one.
            if gap != 0 && (self.pattern.is_some() || is_filled && (size == 0 || part.size == 0 && is_described)) {
                self.extras
                    .push((index, Part::unaligned(self.pattern.map_or(Content::Padding, Content::Pattern), size, gap)));
            }
            part.offset = size.wrapping_add(gap);
            if let Content::Made { made: Made::RelroPadding, .. } = part.content {
                part.size = start.wrapping_add(part.offset).wrapping_neg() % Pages::of(self.material.program).common;
            }
            fits &= size.checked_add(gap.saturating_add(part.size)).is_some();
            size = part.offset.wrapping_add(part.size);
            let start = Place { address: start.wrapping_add(part.offset), ..self.dot };
            match part.content {
                Content::Run { file, index } => run_places[runs.id(file, index)] = start,
                Content::Made { made: which, .. } => {
                    made[which as usize].get_or_insert(Extent { start, offset: 0, size: 0 }).size += part.size
                }
                Content::Island(index) => islands[index as usize] = start,
                Content::Pattern(_) | Content::Padding => {}
            }
        }
        self.dot.address = start.wrapping_add(size);
        fits
    }

    fn run_command(&mut self, index: usize, command: &'static OutputCommand) {
        match command {
            OutputCommand::Assign(assignment) if assignment.is_dot() => self.move_dot(index, assignment),
            OutputCommand::Assign(assignment) => self.assign_symbol(assignment, index),
            OutputCommand::Assert(assert) => drop(eval::check(assert, self)),
            OutputCommand::Data { size, value, location } => {
                let bytes = self.number(value).to_le_bytes();
                self.note(location, self.dot.address, (*size).into(), index);
                self.add_data(index, &bytes[..usize::from(*size)]);
            }
            OutputCommand::Bytes(bytes) => self.add_data(index, bytes),
            OutputCommand::Fill(fill) => self.set_pattern(fill),
            OutputCommand::Inputs(_) => {}
        }
    }

    fn move_dot(&mut self, index: usize, assignment: &'static Assignment) {
        let (start, name) = (self.layout.sections[index].address, self.layout.sections[index].name.as_bstr());
        let target = match self.evaluate(&assignment.value) {
            // Some of what `. - (. & 0xff) + 0x100` takes away only looks like an address.
            Value { number, .. } if number >= self.dot.address && assignment.value.adds_to_dot() => number,
            Value { number, base: Base::Number } => start.wrapping_add(number),
            value => value.number,
        };
        let (from, location) = (self.dot.address, &assignment.location);
        let Some(gap) = target.checked_sub(from) else {
            let message =
                format_args!("unable to move location counter backward for {name}: from {from:#x} to {target:#x}");
            return self.layout.faults.push(location.error(message));
        };
        let section = &self.layout.sections[index];
        if gap > LARGEST_FILL && section.has_bytes() && (self.pattern.is_some() || section.filler != Filler::ZEROS) {
            return self.layout.faults.push(location.error(format_args!("this would fill more than 4 GiB of {name}")));
        }
        self.note(location, from, gap, index);
        self.add_extra(index, self.pattern.map_or(Content::Padding, Content::Pattern), gap);
    }

    fn add_data(&mut self, index: usize, bytes: &[u8]) {
        self.layout.patterns.push(bytes.to_vec());
        self.add_extra(index, Content::Pattern(self.layout.patterns.len() as u32 - 1), bytes.len() as u64);
    }

    fn add_extra(&mut self, index: usize, content: Content, size: u64) {
        let offset = self.dot.address.wrapping_sub(self.layout.sections[index].address);
        if size != 0 {
            self.extras.push((index, Part::unaligned(content, offset, size)));
            let (section, spec) = (&mut self.layout.sections[index], &self.plan.specs[index]);
            if !self.material.program.config.is_relocatable() && can_be_loaded(section, spec) {
                section.traits |= Traits::ALLOC;
            }
        }
        self.dot.address = self.dot.address.wrapping_add(size);
    }

    fn set_pattern(&mut self, fill: &Fill) {
        let bytes = match fill {
            Fill::Bytes(bytes) => bytes.clone(),
            Fill::Value(value) => (self.number(value) as u32).to_be_bytes().to_vec(),
        };
        self.pattern = Some(self.layout.patterns.len() as u32);
        self.layout.patterns.push(bytes);
    }
}

/// Whether bytes that the script adds to the section make it part of the image, whatever its inputs say.
fn can_be_loaded(section: &OutputSection, spec: &Spec) -> bool {
    let is_at_zero = |address: &Expr| matches!(address.kind, ExprKind::Number(0));
    let is_kept_out = |script: &ast::OutputSection| {
        matches!(script.kind, SectionKind::NoAlloc) || script.address.as_ref().is_some_and(is_at_zero)
    };
    !section.traits.contains(Traits::DEBUG) && section.name != b".comment" && !spec.script().is_some_and(is_kept_out)
}
