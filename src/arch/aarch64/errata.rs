//! Two errata of early Cortex-A53 cores. Breaking a harmless sequence costs only two branches, so where the conditions
//! are intricate these tests match a little more than they must.

use super::instruction::{destination, is_adrp, page, source};
use crate::arch::{Erratum, INSTRUCTION_SIZE};
use crate::args::Config;
use crate::elf::{align_up, read_u32};

pub fn chosen(config: &Config) -> Vec<&'static Erratum> {
    let stale_page = config.fix_cortex_a53_843419.then_some(&STALE_PAGE);
    stale_page.into_iter().chain(config.fix_cortex_a53_835769.then_some(&WRONG_PRODUCT)).collect()
}

/// 843419: an ADRP in the last two words of a page, a load or store, perhaps one more instruction, and then an access
/// through the ADRP's register, which may use the wrong address.
const STALE_PAGE: Erratum = Erratum {
    next_suspect: |address| align_up(address, INSTRUCTION_SIZE).max(page(address) | 0xff8),
    movable: |code| {
        let register = destination(read_u32(code, 0).filter(|&word| is_adrp(word))?);
        read_u32(code, 4).filter(|&word| is_access(word) && !is_load_pair(word) && !overwrites(word, register))?;
        let is_at_risk = |word: u32| has_unsigned_offset(word) && source(word) == register;
        match read_u32(code, 8)? {
            third if is_at_risk(third) => Some(8),
            third if is_branch(third) => None,
            _ => is_at_risk(read_u32(code, 12)?).then_some(12),
        }
    },
};

/// 835769: a 64-bit multiply-accumulate straight after a load, store or prefetch may give a wrong result.
const WRONG_PRODUCT: Erratum = Erratum {
    next_suspect: |address| align_up(address, INSTRUCTION_SIZE),
    movable: |code| {
        let second = read_u32(code, 4)?;
        // MADD, SMADDL, UMADDL and their subtractions. Adding the zero register makes a plain multiplication.
        let accumulates = second >> 24 == 0x9b && matches!(second >> 21 & 7, 0 | 1 | 5) && second >> 10 & 31 != 31;
        (accumulates && is_access(read_u32(code, 0)?)).then_some(4)
    },
};

fn is_access(word: u32) -> bool {
    word & 0x0a00_0000 == 0x0800_0000
}

fn is_load_pair(word: u32) -> bool {
    word & 0x3a40_0000 == 0x2840_0000
}

fn has_unsigned_offset(word: u32) -> bool {
    word & 0x3b00_0000 == 0x3900_0000
}

/// Whether an access certainly writes to a general register, by loading it or by moving its base.
fn overwrites(word: u32, register: u32) -> bool {
    let (size, operation) = (word >> 30, word >> 22 & 3);
    let is_prefetch = size == 3 && operation == 2;
    let is_integer_load = word & 0x3e00_0000 == 0x3800_0000 && operation != 0 && !is_prefetch;
    let is_literal_load = word & 0x3f00_0000 == 0x1800_0000 && size != 3;
    let moves_base = word & 0x3b20_0400 == 0x3800_0400 || word & 0x3a80_0000 == 0x2880_0000;
    (is_integer_load || is_literal_load) && destination(word) == register || moves_base && source(word) == register
}

/// The class also holds system instructions, such as NOP, which start with 0xd4 or 0xd5.
fn is_branch(word: u32) -> bool {
    word & 0x1c00_0000 == 0x1400_0000 && word >> 25 != 0xd4 >> 1
}
