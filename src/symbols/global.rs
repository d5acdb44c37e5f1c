//! What the link knows about one global name, in half a cache line that any thread may update.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::{Binding, Class, Form};
use crate::elf::{self, Sym, SymbolVisibility};
use crate::input::Files;
use crate::sections::SectionId;

#[derive(bytemuck::Zeroable)]
#[repr(C, align(32))]
pub struct Global {
    /// The best [`Claim`] so far.
    claim: AtomicU64,
    offset: AtomicU64,
    section: AtomicU32,
    flags: AtomicU16,
    version: AtomicU16,
    class: AtomicU8,
    form: AtomicU8,
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// An object, a script or the command line refers to it.
        const REFERENCED = 1;
        const STRONGLY_REFERENCED = 1 << 1;
        /// A shared library defines it or refers to it.
        const IN_LIBRARY = 1 << 2;
        const PROTECTED = 1 << 3;
        const HIDDEN = 1 << 4;
        const INTERNAL = 1 << 5;
        /// A version script or `--exclude-libs` keeps it inside the output.
        const LOCALIZED = 1 << 6;
        /// It is defined here and listed in `.dynsym`.
        const EXPORTED = 1 << 7;
    }
}

impl Flags {
    #[inline]
    pub fn of_visibility(visibility: SymbolVisibility) -> Self {
        [Self::empty(), Self::INTERNAL, Self::HIDDEN, Self::PROTECTED][usize::from(visibility.0 & 3)]
    }

    /// The strictest that any object asked for.
    #[inline]
    pub fn visibility(self) -> SymbolVisibility {
        match self {
            _ if self.contains(Self::INTERNAL) => elf::STV_INTERNAL,
            _ if self.contains(Self::HIDDEN) => elf::STV_HIDDEN,
            _ if self.contains(Self::PROTECTED) => elf::STV_PROTECTED,
            _ => elf::STV_DEFAULT,
        }
    }

    /// Whether it is local in the output.
    #[inline]
    pub fn is_local(self) -> bool {
        self.intersects(Self::HIDDEN | Self::INTERNAL | Self::LOCALIZED)
    }
}

/// From weakest to strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Undefined = 1,
    Shared,
    Weak,
    Common,
    Strong,
    Linker,
}

/// A bid for a name. A greater one wins: by rank, and then by coming first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Claim(u64);

impl Claim {
    pub const NONE: Self = Self(0);
    const PLACE: u64 = (1 << 56) - 1;

    #[inline]
    pub fn new(rank: Rank, file: usize, index: usize) -> Self {
        Self((rank as u64) << 56 | !((file as u64) << 32 | index as u64) & Self::PLACE)
    }

    #[inline]
    pub fn has_rank(self, rank: Rank) -> bool {
        self.0 >> 56 == rank as u64
    }
}

/// Who owns a name. Indices are of the link's objects, libraries or linker-defined symbols, and of the file's symbols.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// No loaded object mentions it.
    Nobody,
    /// The first object that refers to it.
    Undefined(usize, usize),
    Library(usize, usize),
    Object(usize, usize),
    Linker(usize),
}

impl Owner {
    #[inline]
    pub fn sym(self, files: &Files) -> Option<&'static Sym> {
        match self {
            Self::Object(file, index) | Self::Undefined(file, index) => Some(&files.objects[file].elf.symbols[index]),
            Self::Library(file, index) => Some(files.libraries[file].symbols[index].sym),
            Self::Nobody | Self::Linker(_) => None,
        }
    }
}

impl Global {
    #[inline]
    pub(super) fn bid(&self, claim: Claim) {
        // Most bids lose, and reading does not take the cache line from other threads.
        if claim.0 > self.claim.load(Relaxed) {
            self.claim.fetch_max(claim.0, Relaxed);
        }
    }

    #[inline]
    pub(super) fn claim(&self) -> Claim {
        Claim(self.claim.load(Relaxed))
    }

    pub(super) fn overrule(&self, claim: Claim) {
        self.claim.store(claim.0, Relaxed);
    }

    #[inline]
    pub fn owner(&self) -> Owner {
        let claim = self.claim();
        let (file, index) = ((!claim.0 & Claim::PLACE) as usize >> 32, !claim.0 as u32 as usize);
        match claim {
            Claim(0) => Owner::Nobody,
            _ if claim.has_rank(Rank::Undefined) => Owner::Undefined(file, index),
            _ if claim.has_rank(Rank::Shared) => Owner::Library(file, index),
            _ if claim.has_rank(Rank::Linker) => Owner::Linker(index),
            _ => Owner::Object(file, index),
        }
    }

    /// Whether the output itself defines it.
    #[inline]
    pub fn is_defined(&self) -> bool {
        self.claim().0 >> 56 > Rank::Shared as u64
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.flags.load(Relaxed))
    }

    #[inline]
    pub(super) fn add_flags(&self, flags: Flags) {
        if !self.flags().contains(flags) {
            self.flags.fetch_or(flags.bits(), Relaxed);
        }
    }

    /// For the owner, once nobody else writes.
    #[inline]
    pub(super) fn set_flags(&self, flags: Flags) {
        self.flags.store(flags.bits(), Relaxed);
    }

    /// Its entry in `.gnu.version`, if it is exported.
    pub fn version(&self) -> u16 {
        self.version.load(Relaxed)
    }

    #[inline]
    pub(super) fn set_version(&self, version: u16) {
        self.version.store(version, Relaxed);
    }

    #[inline]
    pub fn binding(&self) -> Binding {
        Binding {
            offset: self.offset.load(Relaxed),
            // Stored inverted, so that a name without an owner is in no section.
            section: SectionId(!self.section.load(Relaxed)),
            class: Class::ALL[usize::from(self.class.load(Relaxed)).min(Class::ALL.len() - 1)],
            form: Form::ALL[usize::from(self.form.load(Relaxed)) % Form::ALL.len()],
        }
    }

    #[inline]
    pub(super) fn set_binding(&self, binding: Binding) {
        self.offset.store(binding.offset, Relaxed);
        self.section.store(!binding.section.0, Relaxed);
        self.class.store(binding.class as u8, Relaxed);
        self.form.store(binding.form as u8, Relaxed);
    }
}
