//! What differs between processors: relocation types, instruction rewrites and PLT code.
//!
//! Hot loops are generic over [`Relocator`]. Everything else reads the plain data of an [`Arch`].

pub mod aarch64;
mod relocation;
mod veneers;
pub mod x86_64;

pub use relocation::*;
pub use veneers::*;

use crate::args::{Config, Machine, Report};
use crate::diagnostic::Result;
use crate::elf::{self, DynamicTag, GnuPropertyType, RelocationType, SymbolOther};

pub struct Arch {
    pub machine: Machine,
    pub name: &'static str,
    pub elf_machine: elf::Machine,
    relocation_names: &'static object::ConstantNames<RelocationType>,
    /// Where an executable at a fixed address starts.
    pub image_base: u64,
    pub max_page_size: u64,
    pub common_page_size: u64,
    pub interpreter: &'static str,
    /// What fills the gaps in code.
    pub trap: [u8; 4],
    pub dynamic: DynamicTypes,
    /// The property that lists the control-flow protections which all code supports.
    pub feature_property: GnuPropertyType,
    /// Its bits, with what the options say about each. Fails on another architecture's options.
    pub protections: fn(&Config) -> Result<Vec<Protection>>,
    /// Bits that the options add to another property.
    pub requested_property: fn(&Config) -> Option<(GnuPropertyType, u32)>,
    /// Whether a property of this processor's lists needs, so that the output has the bits of every input.
    pub is_need: fn(GnuPropertyType) -> bool,
    /// The property that says how pointers are signed.
    pub signing_property: Option<GnuPropertyType>,
    /// A type of section that says in another form what properties do.
    pub attributes: Option<(elf::SectionType, ReadProperties)>,
    /// The mark of a function that lazy binding would upset, and the tag that tells the loader to look for it.
    pub variant_call: Option<(SymbolOther, DynamicTag)>,
    /// Whether every linker relaxes GOT loads, so that nobody counts on their staying.
    pub always_relaxes: bool,
    /// Whether `_GLOBAL_OFFSET_TABLE_` is the start of `.got.plt`, rather than of `.got`.
    pub got_base_is_got_plt: bool,
    /// The address that the thread pointer stands for, given the start, size and alignment of the TLS segment.
    pub thread_pointer: fn(u64, u64, u64) -> u64,
    /// The PLT's code, given the output's value of `feature_property`.
    pub plt: fn(&Config, u32) -> &'static dyn Plt,
    /// `None` if a branch reaches as far as an address can be computed.
    pub veneers: Option<&'static Veneers>,
}

type ReadProperties = fn(&[u8], &mut Vec<(GnuPropertyType, u32)>) -> Result<()>;

/// The relocation types that the dynamic loader applies.
pub struct DynamicTypes {
    pub word: RelocationType,
    pub relative: RelocationType,
    pub irelative: RelocationType,
    pub glob_dat: RelocationType,
    pub jump_slot: RelocationType,
    pub copy: RelocationType,
    pub tls_module: RelocationType,
    pub tls_offset: RelocationType,
    pub tp_offset: RelocationType,
    pub tls_descriptor: RelocationType,
}

/// A control-flow protection, which the output claims if every object does.
pub struct Protection {
    pub bit: u32,
    pub name: &'static str,
    /// What the output claims whatever the objects say.
    pub forced: Option<bool>,
    /// What to do about an object that lacks it, and about a shared library that lacks what the output claims.
    pub report: Report,
    pub library_report: Report,
}

impl Protection {
    fn new(bit: u32, name: &'static str, report: Report) -> Self {
        Self { bit, name, forced: None, report, library_report: Report::Ignore }
    }

    fn forced_with_warning(self, is_forced: bool) -> Self {
        let report = if self.report == Report::Ignore { Report::Warn } else { self.report };
        if is_forced { Self { forced: Some(true), report, ..self } } else { self }
    }
}

const ALL: &[&Arch] = &[&x86_64::ARCH, &aarch64::ARCH];

impl Arch {
    pub fn of(machine: Machine) -> Option<&'static Self> {
        ALL.iter().copied().find(|arch| arch.machine == machine)
    }

    pub fn of_elf(machine: elf::Machine) -> Option<&'static Self> {
        ALL.iter().copied().find(|arch| arch.elf_machine == machine)
    }

    pub fn relocation_name(&self, kind: RelocationType) -> String {
        self.relocation_names.name(kind).map_or_else(|| format!("of type {}", kind.0), String::from)
    }
}

/// Evaluates `$body` with `$relocator` naming the [`Relocator`] of `$arch`.
#[macro_export]
macro_rules! with_relocator {
    ($arch:expr, $relocator:ident => $body:expr) => {
        match $arch.machine {
            $crate::args::Machine::Aarch64 => {
                type $relocator = $crate::arch::aarch64::Aarch64;
                $body
            }
            $crate::args::Machine::X86_64 => {
                type $relocator = $crate::arch::x86_64::X86_64;
                $body
            }
        }
    };
}

/// The code that calls a function through its slot in `.got.plt`.
pub trait Plt: Sync {
    fn header_size(&self) -> u64;
    fn entry_size(&self) -> u64;
    /// Whether calls go to an entry in a second table, `.plt.sec`, and the first only serves lazy binding.
    fn has_second_table(&self) -> bool {
        false
    }
    fn write_header(&self, out: &mut [u8], plt: u64, got_plt: u64);
    fn write_entry(&self, out: &mut [u8], entry: &PltEntry);
    fn write_second_entry(&self, _out: &mut [u8], _entry: &PltEntry) {}
    /// What the entry's slot holds until the function is bound.
    fn unbound_slot(&self, entry: &PltEntry) -> u64;
    /// Tags without a value that tell the loader which kind of PLT this is.
    fn dynamic_tags(&self) -> Vec<DynamicTag> {
        Vec::new()
    }
}

/// The addresses around one PLT entry.
pub struct PltEntry {
    /// Of its relocation in `.rela.plt`.
    pub index: u32,
    pub header: u64,
    pub address: u64,
    pub second_address: u64,
    pub slot: u64,
}
