//! What `thunks` needs to know of a processor whose branches do not reach across the address space.

use crate::args::Config;
use crate::elf::RelocationType;

/// Of every instruction.
pub const INSTRUCTION_SIZE: u64 = 4;
pub type Instruction = [u8; INSTRUCTION_SIZE as usize];

pub struct Veneers {
    /// The relocations that may be sent through a thunk. They hold a distance in `-reach..reach`.
    pub branches: [RelocationType; 2],
    pub reach: u64,
    /// A branch from one address to another, if it reaches.
    pub jump: fn(u64, u64) -> Option<Instruction>,
    /// The size of a thunk, given its distance from its target and whether it must be position-independent.
    pub thunk_size: fn(u64, bool) -> u64,
    /// Writes a thunk of that size, given its address and its target.
    pub write_thunk: fn(&mut [u8], u64, u64),
    /// Under this bit of the output's features, an indirect jump must land on certain instructions, such as `pad`.
    pub pad_feature: u32,
    pub is_pad: fn(Instruction) -> bool,
    pub pad: Instruction,
    /// The errata to work around.
    pub errata: fn(&Config) -> Vec<&'static Erratum>,
}

/// A sequence of instructions that some processors get wrong, unless a branch interrupts it.
pub struct Erratum {
    /// The first address, from this one on, at which the sequence does harm.
    pub next_suspect: fn(u64) -> u64,
    /// If the code starts with the sequence, the offset of an instruction in it that works at any address.
    pub movable: fn(&[u8]) -> Option<u64>,
}

impl Veneers {
    #[inline]
    pub fn reaches(&self, from: u64, to: u64) -> bool {
        to.wrapping_sub(from).wrapping_add(self.reach) < 2 * self.reach
    }
}
