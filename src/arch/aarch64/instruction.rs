//! Instructions are little-endian words, and a relocation fills one of a few kinds of field in them.

use crate::arch::{Fault, Site, within};

pub const NOP: u32 = 0xd503_201f;
pub const BTI_C: u32 = 0xd503_245f;
pub const B: u32 = 0x1400_0000;
pub const BL: u32 = 0x9400_0000;
pub const BR: u32 = 0xd61f_0000;
pub const ADR: u32 = 0x1000_0000;
pub const ADRP: u32 = 0x9000_0000;
/// These work on 64-bit registers; `ADD` and `LDR` take an immediate.
pub const ADD: u32 = 0x9100_0000;
pub const ADD_REGISTER: u32 = 0x8b00_0000;
pub const LDR: u32 = 0xf940_0000;
pub const MOVZ: u32 = 0xd280_0000;
pub const MOVK: u32 = 0xf280_0000;

/// The registers that the linker's code may overwrite between a call and its target.
pub const IP0: u32 = 16;
pub const IP1: u32 = 17;

/// What ADRP yields, whatever the size of the system's pages.
#[inline(always)]
pub fn page(address: u64) -> u64 {
    address & !0xfff
}

#[inline(always)]
pub fn destination(word: u32) -> u32 {
    word & 31
}

#[inline(always)]
pub fn source(word: u32) -> u32 {
    word >> 5 & 31
}

#[inline(always)]
pub fn with_registers(opcode: u32, destination: u32, source: u32) -> u32 {
    opcode | source << 5 | destination
}

#[inline(always)]
pub fn is_adrp(word: u32) -> bool {
    word & 0x9f00_0000 == ADRP
}

/// Whether `word` is `ADD` or `LDR`, with any registers and immediate.
#[inline(always)]
pub fn has_opcode(word: u32, opcode: u32) -> bool {
    word & 0xffc0_0000 == opcode
}

/// MOVZ or MOVK of one of the four 16-bit groups of `value`.
pub fn move_group(opcode: u32, register: u32, group: u32, value: u64) -> u32 {
    opcode | group << 21 | u32::from((value >> (16 * group)) as u16) << 5 | register
}

/// For the linker's own code, whose distances are checked beforehand: the ADRP at `place` for `target`.
pub fn adrp(register: u32, place: u64, target: u64) -> u32 {
    with_adr_field(ADRP | register, page(target).wrapping_sub(page(place)) >> 12)
}

/// Likewise, the `ADD` or `LDR` that completes it.
pub fn with_low_bits(opcode: u32, destination: u32, source: u32, target: u64) -> u32 {
    with_bits(
        with_registers(opcode, destination, source),
        10,
        12,
        (target & 0xfff) >> if opcode == LDR { 3 } else { 0 },
    )
}

#[inline(always)]
pub fn with_adr_field(word: u32, value: u64) -> u32 {
    with_bits(with_bits(word, 29, 2, value), 5, 19, value >> 2)
}

#[inline(always)]
pub fn with_bits(word: u32, lowest: u32, count: u32, value: u64) -> u32 {
    let mask = ((1 << count) - 1) << lowest;
    word & !mask | (value as u32) << lowest & mask
}

/// Fills `out` with `words`, and with NOPs if they run out.
pub fn write_code(out: &mut [u8], words: impl IntoIterator<Item = u32>) {
    let words = words.into_iter().chain(std::iter::repeat(NOP));
    out.as_chunks_mut().0.iter_mut().zip(words).for_each(|(place, word)| *place = word.to_le_bytes());
}

/// Where a value goes, and which values fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// The relocation only marks an instruction.
    Marker,
    Data64,
    /// Signed or unsigned.
    Data32,
    Data16,
    Signed32,
    /// B and BL.
    Branch,
    /// Conditional branches and loads of literals.
    Offset19,
    /// TBZ and TBNZ.
    Offset14,
    Adr,
    Adrp,
    AdrpUnchecked,
    /// The low 12 bits, in ADD or in an access to `1 << n` bytes.
    Low(u8),
    /// The same, when there are no others.
    Only12(u8),
    /// The next 12 bits, in ADD.
    High12,
    /// The offset of a load of 8 bytes.
    Load15,
    /// The nth group of 16 bits.
    Move(u8),
    /// The same, when it is the highest of an unsigned value.
    MoveUnsigned(u8),
    /// The same for a signed value, which chooses between MOVZ and MOVN.
    MoveSigned(u8),
}

impl Field {
    #[inline(always)]
    pub fn put(self, site: &mut Site, value: u64) -> Result<(), Fault> {
        match self {
            Self::Marker => Ok(()),
            Self::Data64 => site.put(value.to_le_bytes()),
            Self::Data32 => site.put((within(value, i32::MIN.into(), u32::MAX.into())? as u32).to_le_bytes()),
            Self::Data16 => site.put((within(value, i16::MIN.into(), u16::MAX.into())? as u16).to_le_bytes()),
            Self::Signed32 => site.put((signed(value, 32)? as u32).to_le_bytes()),
            _ => {
                let word = self.insert(u32::from_le_bytes(site.get()?), value)?;
                site.put(word.to_le_bytes())
            }
        }
    }

    /// For a field of an instruction.
    #[inline(always)]
    pub fn insert(self, word: u32, value: u64) -> Result<u32, Fault> {
        Ok(match self {
            Self::Marker | Self::Data64 | Self::Data32 | Self::Data16 | Self::Signed32 => word,
            Self::Branch => with_bits(word, 0, 26, scaled(signed(value, 28)?, 2)?),
            Self::Offset19 => with_bits(word, 5, 19, scaled(signed(value, 21)?, 2)?),
            Self::Offset14 => with_bits(word, 5, 14, scaled(signed(value, 16)?, 2)?),
            Self::Adr => with_adr_field(word, signed(value, 21)?),
            Self::Adrp => with_adr_field(word, signed(value, 33)? >> 12),
            Self::AdrpUnchecked => with_adr_field(word, value >> 12),
            Self::Low(scale) => with_bits(word, 10, 12, scaled(value, scale)? & 0xfff >> scale),
            Self::Only12(scale) => with_bits(word, 10, 12, scaled(unsigned(value, 12)?, scale)?),
            Self::High12 => with_bits(word, 10, 12, unsigned(value, 24)? >> 12),
            Self::Load15 => with_bits(word, 10, 12, scaled(unsigned(value, 15)?, 3)?),
            Self::Move(group) => with_bits(word, 5, 16, value >> (16 * group)),
            Self::MoveUnsigned(group) => with_bits(word, 5, 16, unsigned(value, 16 * group + 16)? >> (16 * group)),
            Self::MoveSigned(group) => {
                let value = if group < 3 { signed(value, 16 * group + 17)? } else { value };
                // MOVN is opcode 0, MOVZ is 2, and MOVK, which has no sign to give, is 3.
                let (opcode, bits) = match word >> 29 & 3 {
                    3 => (3, value),
                    _ if (value as i64) < 0 => (0, !value),
                    _ => (2, value),
                };
                with_bits(with_bits(word, 29, 2, opcode), 5, 16, bits >> (16 * group))
            }
        })
    }
}

#[inline(always)]
fn signed(value: u64, bits: u8) -> Result<u64, Fault> {
    within(value, -1 << (bits - 1), (1 << (bits - 1)) - 1)
}

#[inline(always)]
pub fn unsigned(value: u64, bits: u8) -> Result<u64, Fault> {
    within(value, 0, (1 << bits) - 1)
}

#[inline(always)]
fn scaled(value: u64, scale: u8) -> Result<u64, Fault> {
    let align = 1 << scale;
    if value & (align - 1) == 0 { Ok(value >> scale) } else { Err(Fault::Misaligned { value, align }) }
}
