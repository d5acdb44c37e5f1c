//! The vocabulary in which the passes and the architectures talk about relocations.
//!
//! A relocation's type says what the code wants (an [`Expr`]). `reloc::decide` says how the link provides it (an
//! [`Action`]). The writer finds the address that the action leads to, and the architecture encodes it.

use crate::elf::{Rela, RelocationType};
use crate::listed::listed_enum;

listed_enum! {
    /// What a relocation asks for.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum Expr {
        Nothing,
        /// A whole address, which the loader can also supply.
        Word,
        /// An address in fewer bits.
        Narrow,
        /// An address's offset in its page, which is the same wherever the image is loaded.
        InPage,
        /// The distance from something else in the image.
        Distance,
        Call,
        /// A GOT slot with the address.
        Got,
        /// The same, from an instruction that may be rewritten to do without.
        RelaxableGot,
        GotBase,
        Size,
        TlsGeneralDynamic,
        TlsLocalDynamic,
        TlsDescriptor,
        TlsInitialExec,
        TlsLocalExec,
        /// The offset from what a local-dynamic sequence returns.
        TlsOffset,
        Unknown,
    }
}

/// How a relocation is resolved: which value it gets, and whether its instructions change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Skip,
    /// The symbol's address.
    Direct,
    /// A distance to, or a call of, a symbol that nothing defines.
    Missing,
    /// The symbol's address, to which the loader adds the load address.
    Rebase,
    /// The loader looks the symbol up.
    Lookup,
    Plt,
    Got,
    /// The symbol's address, in place of a load from the GOT.
    GotToDirect,
    GotBase,
    Size,
    /// The GOT pair of the symbol's module and offset.
    TlsPair,
    /// The GOT pair of this module.
    TlsModule,
    TlsDescriptor,
    /// The GOT slot with the offset from the thread pointer.
    GotTpOffset,
    TpOffset,
    /// The offset in this module's TLS block.
    TlsOffset,
    /// A dynamic sequence becomes a load of the slot that `GotTpOffset` uses.
    ToInitialExec,
    /// A sequence becomes one that adds the offset from the thread pointer.
    ToLocalExec,
    Refuse(Refusal),
}

/// Why a relocation cannot be resolved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    UnknownType,
    NeedsPic,
    AbsoluteSymbol,
    NoCopy,
    TlsMismatch,
    LocalExec,
    Discarded,
}

/// Why a value could not be stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    OutOfRange {
        value: i64,
        min: i64,
        max: i64,
    },
    Misaligned {
        value: u64,
        align: u64,
    },
    OutsideSection,
    /// Its target lies past the end of a mergeable section.
    OutsidePieces,
    InvalidSymbol,
    /// It needs a GOT or PLT slot, which only loaded sections get.
    NotLoaded,
    UnknownInstruction,
    SlotWithAddend,
}

/// A place to relocate.
pub struct Site<'a> {
    /// The section's bytes.
    pub bytes: &'a mut [u8],
    pub offset: usize,
    pub address: u64,
    pub got_base: u64,
    /// Whether an address that is near may be computed in fewer instructions.
    pub may_shorten: bool,
}

impl Site<'_> {
    #[inline(always)]
    pub fn get<const N: usize>(&self) -> Result<[u8; N], Fault> {
        self.bytes.get(self.offset..).and_then(|rest| rest.first_chunk()).copied().ok_or(Fault::OutsideSection)
    }

    #[inline(always)]
    pub fn put<const N: usize>(&mut self, value: [u8; N]) -> Result<(), Fault> {
        *self.bytes.get_mut(self.offset..).and_then(|rest| rest.first_chunk_mut()).ok_or(Fault::OutsideSection)? =
            value;
        Ok(())
    }
}

/// Checks that `value`, read as signed, lies in `min..=max`.
#[inline(always)]
pub fn within(value: u64, min: i64, max: i64) -> Result<u64, Fault> {
    if (min..=max).contains(&(value as i64)) {
        Ok(value)
    } else {
        Err(Fault::OutOfRange { value: value as i64, min, max })
    }
}

pub trait Relocator {
    fn expr(kind: RelocationType) -> Expr;

    /// Whether the instructions at `relocs[0]` have a form that [`Self::apply`] can rewrite for a relaxing action.
    /// Unless the link `optimizes`, a GOT load stays if it can.
    fn can_relax(bytes: &[u8], relocs: &[Rela], optimizes: bool) -> bool;

    /// Whether a reference to a GOT slot has an addend that is meant for the address in the slot.
    #[inline(always)]
    fn has_stray_addend(_reloc: &Rela) -> bool {
        false
    }

    /// How many of the following relocations lose their instructions when `action` is applied.
    fn swallowed(kind: RelocationType, action: Action) -> usize;

    /// Encodes `value`: the address or offset that `action` leads to, plus the addend.
    fn apply(kind: RelocationType, action: Action, site: Site, value: u64) -> Result<(), Fault>;
}
