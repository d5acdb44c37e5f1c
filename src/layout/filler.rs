//! What the gaps in a section are filled with.

use crate::arch::x86_64;
use crate::args::Machine;
use crate::script::ast::{Expr, ExprKind, Fill};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filler {
    /// The last word ends with the gap, because what follows a gap is aligned.
    Word([u8; 4]),
    /// As few x86 instructions as do nothing.
    X86Nops,
}

const AARCH64_NOP: u32 = 0xd503_201f;

impl Filler {
    pub const ZEROS: Self = Self::Word([0; 4]);
    /// Every filler repeats after this many bytes.
    pub const PERIOD: usize = 2 * x86_64::LONGEST_NOP;

    pub fn nops(machine: Machine) -> Self {
        match machine {
            Machine::X86_64 => Self::X86Nops,
            Machine::Aarch64 => Self::Word(AARCH64_NOP.to_le_bytes()),
        }
    }

    /// A script's pattern, if it is plainly one byte over and over.
    pub fn uniform(fill: &Fill) -> Option<Self> {
        let bytes = match fill {
            Fill::Value(Expr { kind: ExprKind::Number(number), .. }) => &(*number as u32).to_be_bytes(),
            Fill::Value(_) => return None,
            Fill::Bytes(bytes) => &bytes[..],
        };
        bytes.iter().all(|&byte| byte == bytes[0]).then_some(Self::Word([*bytes.first()?; 4]))
    }

    #[inline]
    pub fn fill(self, gap: &mut [u8]) {
        match self {
            Self::Word(pattern) => {
                let (first, words) = gap.as_rchunks_mut::<4>();
                first.copy_from_slice(&pattern[4 - first.len()..]);
                words.fill(pattern);
            }
            Self::X86Nops => x86_64::fill_with_nops(gap),
        }
    }
}
