//! Giving each section its address and its file offset.
//!
//! The loader maps pages, so a segment's address and offset must agree modulo the page size. A new segment therefore
//! skips to the next page in memory but stays where it is in the file, which needs no padding.

use bstr::ByteSlice;

use super::{Layout, OutputSection};
use crate::args::Separate;
use crate::diagnostic::{Error, Result};
use crate::elf::{self, align_up};
use crate::sections::Traits;
use crate::symbols::Program;
use crate::{ensure, error};

/// More than any file system or disk holds, and far from wrapping.
const LARGEST_FILE: u64 = 1 << 48;

pub struct Pages {
    pub max: u64,
    pub common: u64,
}

impl Pages {
    pub fn of(program: &Program) -> Self {
        let (z, arch) = (&program.config.z, program.files.arch);
        let max = z.max_page_size.unwrap_or(arch.max_page_size);
        Self { max, common: z.common_page_size.unwrap_or(arch.common_page_size).min(max) }
    }
}

pub fn assign(program: &Program, layout: &mut Layout) -> Result<()> {
    let (config, page) = (program.config, Pages::of(program).max);
    layout.base = config.image_base.unwrap_or(if program.mode.is_pic { 0 } else { program.files.arch.image_base });
    ensure!(layout.base.is_multiple_of(page), "the image base {:#x} is not a multiple of the page size", layout.base);
    align_tls(&mut layout.sections);

    let mut offset = layout.headers_size();
    let mut address = layout.base.wrapping_add(offset);
    let mut was_code = false;
    for load in layout.segments.iter().filter(|segment| segment.kind == elf::PT_LOAD) {
        let is_code = load.flags.contains(elf::PF_X);
        let sections = &mut layout.sections[load.sections.clone()];
        if !load.has_headers {
            let is_separate =
                config.z.separate == Separate::Loadable || config.z.separate == Separate::Code && is_code != was_code;
            address = align_up(address, page).wrapping_add(if is_separate { 0 } else { offset % page });
            address = align_up(address, sections[0].align);
            let align =
                sections.iter().filter(|section| section.has_bytes()).map(|section| section.align).fold(page, u64::max);
            offset += address.wrapping_sub(offset) % align;
        }
        was_code = is_code;
        let (segment_address, segment_offset, mut tls_end) = (address, offset, 0);
        for section in sections {
            let start = if section.is_tls_zeros() { address.max(tls_end) } else { address };
            section.address = align_up(start, section.align);
            place_parts(section)?;
            ensure!(section.address >= start && section.end() >= section.address, "{}", too_large(section));
            section.offset = segment_offset.wrapping_add(section.address.wrapping_sub(segment_address));
            *(if section.is_tls_zeros() { &mut tls_end } else { &mut address }) = section.end();
            if section.has_bytes() && section.size != 0 {
                offset = section.offset.saturating_add(section.size);
            } else if !section.is_tls_zeros() {
                section.offset = offset;
            }
            ensure!(offset < LARGEST_FILE, "{}", too_large(section));
        }
    }
    if was_code && config.z.separate != Separate::None {
        offset = align_up(offset, page);
    }
    layout.unloaded_offset = offset;
    assign_unloaded(program, layout)
}

/// Places what follows the segments in the file. Under `-r` that is everything.
pub fn assign_unloaded(program: &Program, layout: &mut Layout) -> Result<()> {
    let mut offset = layout.unloaded_offset;
    for section in layout.sections.iter_mut().filter(|section| !section.is_alloc() || program.config.is_relocatable()) {
        place_parts(section)?;
        section.offset = align_up(offset, section.align);
        offset = section.offset.saturating_add(if section.has_bytes() { section.size } else { 0 });
        ensure!(offset < LARGEST_FILE, "{}", too_large(section));
    }
    layout.section_headers_offset = align_up(offset, elf::WORD);
    layout.file_size = layout.section_headers_offset + ((layout.sections.len() + 1) * size_of::<elf::Shdr>()) as u64;
    Ok(())
}

/// Offsets in the thread-local block hold only if the block starts at a multiple of its strictest alignment.
fn align_tls(sections: &mut [OutputSection]) {
    let is_tls = |section: &OutputSection| section.traits.contains(Traits::TLS | Traits::ALLOC);
    let strictest = sections.iter().filter(|section| is_tls(section)).map(|section| section.align).fold(1, u64::max);
    if let Some(first) = sections.iter_mut().find(|section| is_tls(section)) {
        first.align = strictest;
    }
}

fn place_parts(section: &mut OutputSection) -> Result<()> {
    let mut size = Some(0u64);
    for part in &mut section.parts {
        size = size.and_then(|size| size.checked_next_multiple_of(1 << part.align_log2));
        part.offset = size.unwrap_or(0);
        size = size.and_then(|size| size.checked_add(part.size));
    }
    section.size = size.ok_or_else(|| too_large(section))?;
    Ok(())
}

fn too_large(section: &OutputSection) -> Error {
    error!("section {} is too large: it does not fit in the file or the address space", section.name.as_bstr())
}
