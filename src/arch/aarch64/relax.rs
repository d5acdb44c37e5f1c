//! Rewriting GOT loads, address pairs and thread-local accesses into cheaper code of the same length.
//!
//! The instructions of one access have a relocation each. Compilers move them apart, share them and branch between
//! them, so a rewrite must either hold for each instruction alone, or see the whole sequence.

use super::instruction::*;
use super::{apply_by_table, table};
use crate::arch::{Action, Fault, Site};
use crate::elf::*;

/// `mrs x0, tpidr_el0`
const READ_THREAD_POINTER: u32 = 0xd53b_d040;

#[inline(always)]
pub fn is_possible(bytes: &[u8], relocs: &[Rela], optimizes: bool) -> bool {
    match relocs[0].kind() {
        // Every instruction of these that names the symbol is rewritten, so they agree however they are paired.
        // GNU as turns a local symbol into its section and an addend, for which there is no slot.
        R_AARCH64_ADR_GOT_PAGE | R_AARCH64_LD64_GOT_LO12_NC => optimizes || relocs[0].addend() != 0,
        R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 | R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => true,
        R_AARCH64_TLSGD_ADR_PAGE21 | R_AARCH64_TLSLD_ADR_PAGE21 => is_dynamic_sequence(bytes, relocs),
        _ => false,
    }
}

/// `adrp x0, pair; add x0, x0, :lo12:pair; bl __tls_get_addr; nop`
fn is_dynamic_sequence(bytes: &[u8], relocs: &[Rela]) -> bool {
    let [high, low, call, ..] = relocs else { return false };
    let word = |index: usize| read_u32(bytes, (high.offset() as usize).saturating_add(4 * index));
    [word(0), word(1), word(2), word(3)] == [ADRP, ADD, BL, NOP].map(Some)
        && matches!(low.kind(), R_AARCH64_TLSGD_ADD_LO12_NC | R_AARCH64_TLSLD_ADD_LO12_NC)
        && (low.offset(), low.symbol()) == (high.offset() + 4, high.symbol())
        && (call.offset(), call.kind()) == (high.offset() + 8, R_AARCH64_CALL26)
}

/// The ADRP gets the symbol's page in place of its slot's, and the load from the slot becomes an addition.
#[inline(always)]
pub fn skip_got(kind: RelocationType, mut site: Site, value: u64) -> Result<(), Fault> {
    if kind == R_AARCH64_ADR_GOT_PAGE {
        return put_page(&mut site, value);
    }
    let load = expect_load(&site)?;
    site.put(with_registers(ADD, destination(load), source(load)).to_le_bytes())?;
    add_low_bits(site, value)
}

fn expect_load(site: &Site) -> Result<u32, Fault> {
    Some(u32::from_le_bytes(site.get()?)).filter(|&word| has_opcode(word, LDR)).ok_or(Fault::UnknownInstruction)
}

#[inline(always)]
pub fn put_page(site: &mut Site, value: u64) -> Result<(), Fault> {
    // Where relocations are out of order, `add_low_bits` may have come first.
    if site.get()? == NOP.to_le_bytes() {
        return Ok(());
    }
    Field::Adrp.put(site, page(value).wrapping_sub(page(site.address)))
}

/// `adrp x, near; add x, x, :lo12:near` becomes `nop; adr x, near`. The page is overwritten at once, so nothing else
/// can have used it, and a branch to the second instruction still gets the address.
#[inline(always)]
pub fn add_low_bits(mut site: Site, value: u64) -> Result<(), Fault> {
    let add = u32::from_le_bytes(site.get()?);
    let register = destination(add);
    if site.may_shorten
        && let Ok(adr) = Field::Adr.insert(ADR | register, value.wrapping_sub(site.address))
        && add == with_registers(ADD, register, register)
        && let Some(before) = site.bytes[..site.offset].last_chunk_mut()
        && *before == adrp(register, site.address.wrapping_sub(4), value).to_le_bytes()
    {
        *before = NOP.to_le_bytes();
        return site.put(adr.to_le_bytes());
    }
    Field::Low(0).put(&mut site, value)
}

/// Address zero may be out of reach. So a branch to an undefined weak symbol does nothing, and a distance is zero.
#[inline(never)]
pub fn refer_to_nothing(kind: RelocationType, mut site: Site, addend: u64) -> Result<(), Fault> {
    if table::row(kind).field == Field::Branch {
        return site.put(NOP.to_le_bytes());
    }
    let distance = if matches!(kind, R_AARCH64_CONDBR19 | R_AARCH64_TSTBR14) { 4 } else { addend };
    let value = site.address.wrapping_add(distance);
    apply_by_table(kind, site, value)
}

/// `value` is the offset from the thread pointer, or the address of the slot that holds it.
#[inline(never)]
pub fn rewrite_tls(kind: RelocationType, action: Action, mut site: Site, value: u64) -> Result<(), Fault> {
    // Two instructions that leave the offset in x0.
    let load_offset = || match action {
        Action::ToLocalExec => Ok([move_group(MOVZ, 0, 1, unsigned(value, 32)?), move_group(MOVK, 0, 0, value)]),
        _ => Ok([
            Field::Adrp.insert(ADRP, page(value).wrapping_sub(page(site.address)))?,
            with_low_bits(LDR, 0, 0, value),
        ]),
    };
    let word = match kind {
        R_AARCH64_TLSGD_ADR_PAGE21 => {
            let [high, low] = load_offset()?;
            return put_sequence(site, [high, low, READ_THREAD_POINTER | 1, with_registers(ADD_REGISTER, 0, 1)]);
        }
        R_AARCH64_TLSLD_ADR_PAGE21 => return put_sequence(site, [READ_THREAD_POINTER, NOP, NOP, NOP]),
        R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 => {
            move_group(MOVZ, destination(u32::from_le_bytes(site.get()?)), 1, unsigned(value, 32)?)
        }
        R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => match expect_load(&site)? {
            load if destination(load) == source(load) => move_group(MOVK, destination(load), 0, value),
            load => move_group(MOVZ, destination(load), 0, unsigned(value, 16)?),
        },
        // In every code model, one instruction puts the descriptor's address in x0 and the call then replaces it.
        R_AARCH64_TLSDESC_ADD_LO12 | R_AARCH64_TLSDESC_ADR_PREL21 | R_AARCH64_TLSDESC_ADD => load_offset()?[0],
        R_AARCH64_TLSDESC_CALL => load_offset()?[1],
        _ => NOP,
    };
    site.put(word.to_le_bytes())
}

fn put_sequence(mut site: Site, words: [u32; 4]) -> Result<(), Fault> {
    let mut bytes = [0; 16];
    write_code(&mut bytes, words);
    site.put(bytes)
}
