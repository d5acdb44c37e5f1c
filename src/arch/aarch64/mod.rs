//! AArch64, after Arm's ELF and System V ABIs.

mod attributes;
mod errata;
mod instruction;
mod options;
mod plt;
mod relax;
mod table;
mod thunk;

use instruction::{Field, page};
use table::Origin;

use super::{Action, Arch, DynamicTypes, Expr, Fault, Relocator, Site};
use crate::args::Machine;
use crate::elf::{self, *};

/// The thread pointer points at two words of the C library's, which the executable's block follows.
const THREAD_HEADER_SIZE: u64 = 16;

pub const ARCH: Arch = Arch {
    machine: Machine::Aarch64,
    name: "AArch64",
    elf_machine: EM_AARCH64,
    relocation_names: &NAMES_R_AARCH64,
    image_base: 0x20_0000,
    max_page_size: 64 << 10,
    common_page_size: 4096,
    interpreter: "/lib/ld-linux-aarch64.so.1",
    // udf #0
    trap: [0; 4],
    dynamic: DynamicTypes {
        word: R_AARCH64_ABS64,
        relative: R_AARCH64_RELATIVE,
        irelative: R_AARCH64_IRELATIVE,
        glob_dat: R_AARCH64_GLOB_DAT,
        jump_slot: R_AARCH64_JUMP_SLOT,
        copy: R_AARCH64_COPY,
        tls_module: R_AARCH64_TLS_DTPMOD,
        tls_offset: R_AARCH64_TLS_DTPREL,
        tp_offset: R_AARCH64_TLS_TPREL,
        tls_descriptor: R_AARCH64_TLSDESC,
    },
    feature_property: GNU_PROPERTY_AARCH64_FEATURE_1_AND,
    protections: options::protections,
    requested_property: |_| None,
    is_need: |_| false,
    signing_property: Some(GNU_PROPERTY_AARCH64_FEATURE_PAUTH),
    attributes: Some((SHT_AARCH64_ATTRIBUTES, attributes::read)),
    variant_call: Some((STO_AARCH64_VARIANT_PCS, DT_AARCH64_VARIANT_PCS)),
    always_relaxes: false,
    got_base_is_got_plt: false,
    thread_pointer: |start, _, align| start.wrapping_sub(elf::align_up(THREAD_HEADER_SIZE, align)),
    plt: plt::choose,
    veneers: Some(&thunk::VENEERS),
};

pub struct Aarch64;

impl Relocator for Aarch64 {
    #[inline(always)]
    fn expr(kind: RelocationType) -> Expr {
        table::row(kind).expr
    }

    #[inline(always)]
    fn can_relax(bytes: &[u8], relocs: &[Rela], optimizes: bool) -> bool {
        relax::is_possible(bytes, relocs, optimizes)
    }

    #[inline(always)]
    fn has_stray_addend(reloc: &Rela) -> bool {
        reloc.addend() != 0 && reloc.kind() != R_AARCH64_GOTPCREL32
    }

    #[inline(always)]
    fn swallowed(kind: RelocationType, action: Action) -> usize {
        let drops_call = matches!(action, Action::ToInitialExec | Action::ToLocalExec);
        if drops_call && matches!(kind, R_AARCH64_TLSGD_ADR_PAGE21 | R_AARCH64_TLSLD_ADR_PAGE21) { 2 } else { 0 }
    }

    #[inline(always)]
    fn apply(kind: RelocationType, action: Action, mut site: Site, value: u64) -> Result<(), Fault> {
        match action {
            Action::GotToDirect => relax::skip_got(kind, site, value),
            Action::ToInitialExec | Action::ToLocalExec => relax::rewrite_tls(kind, action, site, value),
            Action::Missing => relax::refer_to_nothing(kind, site, value),
            // The commonest types come first, as tests that predict better than a jump table does.
            _ if matches!(kind, R_AARCH64_CALL26 | R_AARCH64_JUMP26) => {
                let distance = value.wrapping_sub(site.address);
                Field::Branch.put(&mut site, distance)
            }
            _ if kind == R_AARCH64_ABS32 => Field::Data32.put(&mut site, value),
            _ if kind == R_AARCH64_ABS64 => site.put(value.to_le_bytes()),
            _ if kind == R_AARCH64_ADR_PREL_PG_HI21 => relax::put_page(&mut site, value),
            _ if kind == R_AARCH64_ADD_ABS_LO12_NC => relax::add_low_bits(site, value),
            _ => apply_by_table(kind, site, value),
        }
    }
}

#[inline(never)]
fn apply_by_table(kind: RelocationType, mut site: Site, value: u64) -> Result<(), Fault> {
    let row = table::row(kind);
    let value = match row.origin {
        Origin::Zero => value,
        Origin::Place => value.wrapping_sub(site.address),
        Origin::PageOfPlace => page(value).wrapping_sub(page(site.address)),
        Origin::Got => value.wrapping_sub(site.got_base),
        Origin::PageOfGot => value.wrapping_sub(page(site.got_base)),
    };
    row.field.put(&mut site, value)
}
