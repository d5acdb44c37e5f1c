//! Giving each section its place in the file.
//!
//! The loader maps pages, so a segment's address and offset must agree modulo its alignment, and its sections lie as
//! far apart in the file as in memory. Sections that are not loaded follow, and last the section headers.

use bstr::ByteSlice;

use super::{Layout, OutputSection, Pages, Part, check, too_large};
use crate::args::{Format, Separate};
use crate::diagnostic::Result;
use crate::elf::{self, align_up};
use crate::ensure;
use crate::script::ast::Command;
use crate::symbols::Program;

/// More than any file system or disk holds, and far from wrapping.
const LARGEST_FILE: u64 = 1 << 48;

/// What the file holds besides the loaded sections.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Elf,
    /// `-z nosectionheader`: only the file header and the program headers.
    ElfWithoutSections,
    /// `--oformat=binary`: nothing.
    Binary,
}

impl Container {
    pub fn of(program: &Program) -> Self {
        let is_binary = |command: &Command| matches!(command, Command::OutputFormat(name, _) if name == b"binary");
        let by_script = || program.inputs.script.commands.iter().any(is_binary);
        match program.config.output_format.map_or_else(by_script, |format| format == Format::Binary) {
            _ if program.config.is_relocatable() => Self::Elf,
            true => Self::Binary,
            _ if program.config.z.nosectionheader => Self::ElfWithoutSections,
            _ => Self::Elf,
        }
    }
}

impl Layout {
    pub(super) fn place_loaded(&mut self, program: &Program) -> Result<()> {
        match self.container {
            _ if program.config.is_relocatable() => self.loaded_size = self.headers_size(),
            Container::Binary => self.place_image()?,
            Container::Elf | Container::ElfWithoutSections => self.place_segments(program)?,
        }
        if program.config.is_relocatable() { Ok(()) } else { check::file_overlaps(self, program) }
    }

    fn place_segments(&mut self, program: &Program) -> Result<()> {
        ensure!(self.segments.len() < u16::MAX.into(), "the sections need more than {} program headers", u16::MAX - 1);
        let (page, mut end) = (Pages::of(program).max, self.headers_size());
        let mut is_placed = vec![false; self.sections.len()];
        let mut loads: Vec<_> = self.segments.iter_mut().filter(|segment| segment.kind == elf::PT_LOAD).collect();
        loads.sort_by_key(|load| (load.headers_from.is_none(), load.sections.first().copied()));
        let ends_with_code = loads.last().is_some_and(|load| load.flags.contains(elf::PF_X));
        for load in loads {
            let members = load.sections.iter().map(|&member| &self.sections[member]);
            let align = members.map(|section| section.align).fold(page, u64::max);
            load.offset = match load.sections.first().filter(|&&first| is_placed[first]) {
                Some(&first) => self.sections[first].offset,
                // Zeros take no room in the file, so their alignment must not either.
                None if load.file_size == 0 && load.address % align < end && align > page => load.address % align,
                None => end.saturating_add(load.address.wrapping_sub(end) % align),
            };
            load.offset = load.headers_from.unwrap_or(load.offset);
            end = end.max(load.offset);
            for &member in load.sections.iter().filter(|&&it| !std::mem::replace(&mut is_placed[it], true)) {
                let section = &mut self.sections[member];
                let (start, load_start) = load.starts(section);
                let distance = start.checked_sub(load_start);
                section.offset = distance.map_or(end, |distance| load.offset.saturating_add(distance));
                if section.has_bytes() && section.size != 0 {
                    let name = section.name.as_bstr();
                    ensure!(distance.is_some(), "section {name} lies below the start of its segment");
                    end = end.max(section.offset.saturating_add(section.size));
                } else if !section.is_tls_zeros() {
                    section.offset = end;
                }
                ensure!(end < LARGEST_FILE, "{}", too_large(section));
            }
            // The kernel cannot clear the rest of a page that is not writable, so the file must have zeros there.
            if load.memory_size > load.file_size && !load.flags.contains(elf::PF_W) {
                end = align_up(end, page).min(load.offset.saturating_add(load.memory_size)).max(end);
            }
        }
        if ends_with_code && program.config.z.separate != Separate::None {
            end = align_up(end, page);
        }
        for (section, _) in
            self.sections.iter_mut().zip(is_placed).filter(|(it, is_placed)| it.is_alloc() && !is_placed)
        {
            end = append(section, end)?;
        }
        for segment in self.segments.iter_mut().filter(|segment| segment.kind != elf::PT_LOAD) {
            let first = segment.sections.first().map(|&first| self.sections[first].offset);
            segment.offset = segment.headers_from.or(first).unwrap_or(0);
        }
        self.loaded_size = end;
        Ok(())
    }

    /// The file is memory as it is loaded, from the first byte to the last.
    fn place_image(&mut self) -> Result<()> {
        let is_stored = |section: &OutputSection| section.takes_memory() && section.has_bytes();
        let start = self.sections.iter().filter(|it| is_stored(it)).map(|section| section.load_address).min();
        for section in self.sections.iter_mut().filter(|section| is_stored(section)) {
            section.offset = section.load_address - start.unwrap_or(0);
            self.loaded_size = self.loaded_size.max(section.offset.saturating_add(section.size));
            ensure!(self.loaded_size < LARGEST_FILE, "{}", too_large(section));
        }
        Ok(())
    }

    /// Places what follows the segments in the file. Under `-r` that is everything.
    pub(super) fn place_unloaded(&mut self, program: &Program) -> Result<()> {
        let mut end = self.loaded_size;
        if self.container == Container::Elf {
            for section in self.sections.iter_mut().filter(|it| !it.is_alloc() || program.config.is_relocatable()) {
                // Only the linker's own tables are added or resized after addresses are assigned.
                if !section.is_alloc() && !section.parts.iter().any(Part::is_run) {
                    measure(section)?;
                }
                end = append(section, end)?;
            }
            self.appendix.offset = align_up(end, elf::WORD);
            end = self.appendix.offset + self.appendix.parts.last().map_or(0, |last| last.offset + last.size);
            self.section_headers_offset = align_up(end, elf::WORD);
            end = self.section_headers_offset + u64::from(self.header_count()) * size_of::<elf::Shdr>() as u64;
        }
        self.file_size = end;
        for extent in self.made.iter_mut().flatten() {
            let section = &self.sections[extent.start.section as usize - 1];
            extent.offset = section.offset.wrapping_add(extent.start.address.wrapping_sub(section.address));
        }
        Ok(())
    }

    /// Whether the section's bytes are in the file.
    pub fn stores(&self, section: &OutputSection) -> bool {
        section.has_bytes() && (section.is_alloc() || self.container == Container::Elf)
    }
}

fn measure(section: &mut OutputSection) -> Result<()> {
    let mut size = Some(0u64);
    for part in &mut section.parts {
        size = size.and_then(|size| size.checked_next_multiple_of(1 << part.align_log2));
        part.offset = size.unwrap_or(0);
        size = size.and_then(|size| size.checked_add(part.size));
    }
    section.size = size.ok_or_else(|| too_large(section))?;
    Ok(())
}

/// Puts the section at the end of the file, and returns the new end.
fn append(section: &mut OutputSection, end: u64) -> Result<u64> {
    section.offset = align_up(end, section.align);
    let end = section.offset.saturating_add(if section.has_bytes() { section.size } else { 0 });
    ensure!(end < LARGEST_FILE, "{}", too_large(section));
    Ok(end)
}
