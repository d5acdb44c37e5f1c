//! The procedure linkage table: for each function that is bound at run time, a stub, a slot and a relocation.

use super::slots::RESERVED_PLT_SLOTS;
use super::{Image, write_all};
use crate::arch::PltEntry;
use crate::diagnostic::Result;
use crate::elf::{self, Rela, WORD};
use crate::ensure;
use crate::layout::Made;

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
    let unbound = entries(image).map(|(_, entry)| image.synthetic.slots.plt.unbound_slot(&entry));
    write_all(out, reserved.into_iter().chain(unbound).map(u64::to_le_bytes));
}

pub fn write_relocations(image: &Image, out: &mut [Rela]) {
    let types = &image.program.files.arch.dynamic;
    for (out, (row, entry)) in out.iter_mut().zip(entries(image)) {
        let row = &image.synthetic.slots.rows[row];
        *out = match row.id.filter(|_| row.binding.class.is_dynamic()) {
            Some(id) => elf::rela(entry.slot, types.jump_slot, image.synthetic.dynamic_symbols.index_of(id), 0),
            None => elf::rela(
                entry.slot,
                types.irelative,
                0,
                image.locator.binding(&row.binding).unwrap_or_default().address,
            ),
        };
    }
}
