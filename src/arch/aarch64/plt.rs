//! The PLT. An entry leaves its slot's address in x16, from which the loader's resolver tells what to bind.

use super::instruction::*;
use crate::arch::{Plt, PltEntry};
use crate::args::Config;
use crate::elf::{DT_AARCH64_BTI_PLT, DT_AARCH64_PAC_PLT, DynamicTag, GNU_PROPERTY_AARCH64_FEATURE_1_BTI, WORD};

/// `stp x16, x30, [sp, #-16]!`
const SAVE_SLOT_AND_RETURN: u32 = 0xa9bf_7bf0;
const AUTIA1716: u32 = 0xd503_219f;

pub fn choose(config: &Config, features: u32) -> &'static dyn Plt {
    match (features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI != 0, config.z.pac_plt) {
        (false, false) => &Lazy { has_landing_pads: false, authenticates: false },
        (false, true) => &Lazy { has_landing_pads: false, authenticates: true },
        (true, false) => &Lazy { has_landing_pads: true, authenticates: false },
        (true, true) => &Lazy { has_landing_pads: true, authenticates: true },
    }
}

struct Lazy {
    /// An entry may be a function's address or a thunk's target, and the header is reached through a slot.
    has_landing_pads: bool,
    /// The loader signs what it puts in the slots.
    authenticates: bool,
}

impl Lazy {
    /// Code at `address` that runs `first`, loads `slot`, runs `check` and jumps.
    fn write(&self, out: &mut [u8], address: u64, first: Option<u32>, slot: u64, check: Option<u32>) {
        let start = self.has_landing_pads.then_some(BTI_C).into_iter().chain(first);
        let load = [
            adrp(IP0, address.wrapping_add(4 * start.clone().count() as u64), slot),
            with_low_bits(LDR, IP1, IP0, slot),
            with_low_bits(ADD, IP0, IP0, slot),
        ];
        write_code(out, start.chain(load).chain(check).chain([with_registers(BR, 0, IP1)]));
    }
}

impl Plt for Lazy {
    fn header_size(&self) -> u64 {
        32
    }

    fn entry_size(&self) -> u64 {
        if self.has_landing_pads || self.authenticates { 24 } else { 16 }
    }

    fn write_header(&self, out: &mut [u8], plt: u64, got_plt: u64) {
        self.write(out, plt, Some(SAVE_SLOT_AND_RETURN), got_plt + 2 * WORD, None);
    }

    fn write_entry(&self, out: &mut [u8], entry: &PltEntry) {
        self.write(out, entry.address, None, entry.slot, self.authenticates.then_some(AUTIA1716));
    }

    fn unbound_slot(&self, entry: &PltEntry) -> u64 {
        entry.header
    }

    fn dynamic_tags(&self) -> Vec<DynamicTag> {
        let landing_pads = self.has_landing_pads.then_some(DT_AARCH64_BTI_PLT);
        landing_pads.into_iter().chain(self.authenticates.then_some(DT_AARCH64_PAC_PLT)).collect()
    }
}
