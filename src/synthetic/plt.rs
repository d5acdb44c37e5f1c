//! The procedure linkage table: for each function that is bound at run time, a stub, a slot and a relocation.

use super::relocation_format::Format;
use super::slots::{RESERVED_PLT_SLOTS, Row};
use super::{Image, write_all};
use crate::arch::PltEntry;
use crate::diagnostic::Result;
use crate::elf::{self, WORD};
use crate::ensure;
use crate::layout::Made;
use crate::reloc;

/// Each entry with its row.
fn entries<'a>(image: &Image<'a>) -> impl Iterator<Item = (usize, PltEntry)> + 'a {
    let slots = &image.synthetic.slots;
    let [header, second, got_plt] =
        [Made::Plt, Made::SecondPlt, Made::GotPlt].map(|made| image.layout.address_of(made));
    slots.plt_rows.iter().zip(0..).map(move |(&row, index)| {
        let offset = u64::from(index) * slots.plt.entry_size();
        let (address, slot) =
            (header + slots.plt.header_size() + offset, got_plt + (RESERVED_PLT_SLOTS + u64::from(index)) * WORD);
        (row as usize, PltEntry { index, header, address, second_address: second + offset, slot })
    })
}

pub fn write_code(image: &Image, out: &mut [u8]) -> Result<()> {
    let plt = image.synthetic.slots.plt;
    let [code, slots] = [Made::Plt, Made::GotPlt].map(|made| image.layout.address_of(made));
    ensure!(code.abs_diff(slots) + (out.len() as u64) < 1 << 31, ".plt is more than 2 GiB from .got.plt");
    let (header, rest) = out.split_at_mut(plt.header_size() as usize);
    plt.write_header(header, code, slots);
    rest.chunks_mut(plt.entry_size() as usize)
        .zip(entries(image))
        .for_each(|(out, (_, entry))| plt.write_entry(out, &entry));
    Ok(())
}

pub fn write_second_code(image: &Image, out: &mut [u8]) {
    let plt = image.synthetic.slots.plt;
    out.chunks_mut(plt.entry_size() as usize)
        .zip(entries(image))
        .for_each(|(out, (_, entry))| plt.write_second_entry(out, &entry));
}

pub fn write_slots(image: &Image, out: &mut [u8]) {
    let reserved: [u64; RESERVED_PLT_SLOTS as usize] = [image.layout.address_of(Made::Dynamic), 0, 0];
    let (slots, writes_addends) = (&image.synthetic.slots, reloc::writes_addends(image.program.config));
    let unbound = entries(image).map(|(row, entry)| match &slots.rows[row] {
        ifunc if writes_addends && !ifunc.binding.class.is_dynamic() => resolver(image, ifunc),
        _ => slots.plt.unbound_slot(&entry),
    });
    write_all(out, reserved.into_iter().chain(unbound).map(u64::to_le_bytes));
}

pub fn write_relocations(image: &Image, out: &mut [u8]) {
    let mut emit = Format::of(image.program).writer(out);
    let types = &image.program.files.arch.dynamic;
    for (row, entry) in entries(image) {
        let row = &image.synthetic.slots.rows[row];
        emit(match row.id.filter(|_| row.binding.class.is_dynamic()) {
            Some(id) => elf::rela(entry.slot, types.jump_slot, image.synthetic.dynamic_symbols.index_of(id), 0),
            None => elf::rela(entry.slot, types.irelative, 0, resolver(image, row)),
        });
    }
}

fn resolver(image: &Image, ifunc: &Row) -> u64 {
    image.locator.binding(&ifunc.binding).unwrap_or_default().address
}
