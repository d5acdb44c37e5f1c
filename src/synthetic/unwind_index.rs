//! `.eh_frame_hdr`: every FDE by its function's address, for the unwinder's binary search.

use super::{Image, write_all};
use crate::diagnostic::Result;
use crate::error;
use crate::layout::{Kept, Made, MadeSection};
use crate::symbols::Program;

/// The version, and how the pointer to `.eh_frame`, the count and the table are encoded: four signed bytes from the
/// pointer, four unsigned bytes, and four signed bytes from this section.
const PREAMBLE: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

pub fn sections(program: &Program, kept: &Kept) -> Vec<MadeSection> {
    if kept.frames.0.iter().all(|object| object.tables.is_empty()) {
        return Vec::new();
    }
    let index = MadeSection::whole(Made::UnwindIndex, 12 + 8 * kept.compact_frames.fde_count)
        .filter(|_| program.config.eh_frame_hdr);
    MadeSection::whole(Made::UnwindTerminator, 4).into_iter().chain(index).collect()
}

pub fn write(image: &Image, out: &mut [u8]) -> Result<()> {
    let (locator, kept, base) = (image.locator, image.locator.kept, image.layout.address_of(Made::UnwindIndex));
    let mut is_in_reach = true;
    let mut from = |base: u64, address: u64| {
        let distance = address.wrapping_sub(base) as i64;
        is_in_reach &= i32::try_from(distance).is_ok();
        distance as i32
    };
    let (mut entries, mut first_table) = (Vec::with_capacity(kept.compact_frames.fde_count), u64::MAX);
    for (file, frames) in kept.frames.0.iter().enumerate() {
        for (table, index) in frames.tables.iter().zip(0..) {
            let start = locator.section(table.section).unwrap_or_default().address;
            first_table = first_table.min(start);
            for (fde, offset) in
                kept.compact_frames.records(file, frames, index).filter(|(record, _)| record.function.is_some())
            {
                let function =
                    locator.section(fde.function).unwrap_or_default().address.wrapping_add(fde.function_offset.into());
                entries.push((from(base, function), from(base, start + u64::from(offset))));
            }
        }
    }
    // Mostly in order already, which this sort makes use of.
    entries.sort_by_key(|entry| entry.0);
    let header = [PREAMBLE, from(base + 4, first_table).to_le_bytes(), (entries.len() as u32).to_le_bytes()];
    write_all(
        out,
        header.into_iter().chain(entries.iter().flat_map(|&(function, fde)| [function, fde]).map(i32::to_le_bytes)),
    );
    is_in_reach
        .then_some(())
        .ok_or_else(|| error!("code lies more than 2 GiB from .eh_frame_hdr; link with --no-eh-frame-hdr"))
}
