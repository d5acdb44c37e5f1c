//! x86-64, after the System V psABI.

mod nops;
mod options;
mod plt;
mod relax;

pub use nops::{LONGEST_NOP, fill_with_nops};

use super::{Action, Arch, DynamicTypes, Expr, Fault, Relocator, Site, within};
use crate::args::Machine;
use crate::elf::{self, *};

pub const ARCH: Arch = Arch {
    machine: Machine::X86_64,
    name: "x86-64",
    elf_machine: EM_X86_64,
    relocation_names: &NAMES_R_X86_64,
    image_base: 0x20_0000,
    max_page_size: 4096,
    common_page_size: 4096,
    interpreter: "/lib64/ld-linux-x86-64.so.2",
    trap: [0xcc; 4],
    dynamic: DynamicTypes {
        word: R_X86_64_64,
        relative: R_X86_64_RELATIVE,
        irelative: R_X86_64_IRELATIVE,
        glob_dat: R_X86_64_GLOB_DAT,
        jump_slot: R_X86_64_JUMP_SLOT,
        copy: R_X86_64_COPY,
        tls_module: R_X86_64_DTPMOD64,
        tls_offset: R_X86_64_DTPOFF64,
        tp_offset: R_X86_64_TPOFF64,
        tls_descriptor: R_X86_64_TLSDESC,
    },
    feature_property: GNU_PROPERTY_X86_FEATURE_1_AND,
    protections: options::protections,
    requested_property: |config| Some((GNU_PROPERTY_X86_ISA_1_NEEDED, config.z.x86_isa_needed)),
    is_need: |kind| kind.is_x86_uint32_or(),
    signing_property: None,
    attributes: None,
    variant_call: None,
    always_relaxes: true,
    got_base_is_got_plt: true,
    // The block lies just below the thread pointer.
    thread_pointer: |start, size, align| elf::align_up(start.wrapping_add(size), align),
    plt: plt::choose,
    veneers: None,
};

pub struct X86_64;

impl Relocator for X86_64 {
    #[inline(always)]
    fn expr(kind: RelocationType) -> Expr {
        match kind {
            R_X86_64_NONE => Expr::Nothing,
            R_X86_64_64 => Expr::Word,
            R_X86_64_32 | R_X86_64_32S | R_X86_64_16 | R_X86_64_8 => Expr::Narrow,
            R_X86_64_PC32 | R_X86_64_PC64 | R_X86_64_PC16 | R_X86_64_PC8 | R_X86_64_GOTOFF64 => Expr::Distance,
            R_X86_64_PLT32 | R_X86_64_PLTOFF64 => Expr::Call,
            R_X86_64_GOTPCREL | R_X86_64_GOTPCREL64 | R_X86_64_GOT32 | R_X86_64_GOT64 | R_X86_64_GOTPLT64 => Expr::Got,
            R_X86_64_CODE_5_GOTPCRELX | R_X86_64_CODE_6_GOTPCRELX => Expr::Got,
            R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX | R_X86_64_CODE_4_GOTPCRELX => Expr::RelaxableGot,
            R_X86_64_GOTPC32 | R_X86_64_GOTPC64 => Expr::GotBase,
            R_X86_64_SIZE32 | R_X86_64_SIZE64 => Expr::Size,
            R_X86_64_TLSGD => Expr::TlsGeneralDynamic,
            R_X86_64_TLSLD => Expr::TlsLocalDynamic,
            R_X86_64_GOTPC32_TLSDESC | R_X86_64_CODE_4_GOTPC32_TLSDESC | R_X86_64_TLSDESC_CALL => Expr::TlsDescriptor,
            R_X86_64_GOTTPOFF | R_X86_64_CODE_4_GOTTPOFF | R_X86_64_CODE_5_GOTTPOFF | R_X86_64_CODE_6_GOTTPOFF => {
                Expr::TlsInitialExec
            }
            R_X86_64_TPOFF32 | R_X86_64_TPOFF64 => Expr::TlsLocalExec,
            R_X86_64_DTPOFF32 | R_X86_64_DTPOFF64 => Expr::TlsOffset,
            _ => Expr::Unknown,
        }
    }

    fn can_relax(bytes: &[u8], relocs: &[Rela], optimizes: bool) -> bool {
        (optimizes || Self::expr(relocs[0].kind()) != Expr::RelaxableGot) && relax::is_possible(bytes, relocs)
    }

    #[inline(always)]
    fn swallowed(kind: RelocationType, action: Action) -> usize {
        let drops_call = matches!(action, Action::ToInitialExec | Action::ToLocalExec);
        usize::from(drops_call && matches!(kind, R_X86_64_TLSGD | R_X86_64_TLSLD))
    }

    #[inline(always)]
    fn apply(kind: RelocationType, action: Action, mut site: Site, value: u64) -> Result<(), Fault> {
        if matches!(action, Action::GotToDirect | Action::ToInitialExec | Action::ToLocalExec) {
            return relax::rewrite(kind, action, site, value);
        }
        // The commonest types come first, as tests that predict better than a jump table does.
        if matches!(kind, R_X86_64_PLT32 | R_X86_64_PC32 | R_X86_64_GOTPCREL) {
            return put_distance(&mut site, value);
        }
        if kind == R_X86_64_32 {
            return put_unsigned(&mut site, value);
        }
        if kind == R_X86_64_64 {
            return site.put(value.to_le_bytes());
        }
        apply_rare(kind, site, value)
    }
}

#[inline(never)]
fn apply_rare(kind: RelocationType, mut site: Site, value: u64) -> Result<(), Fault> {
    let (from_place, from_got) = (value.wrapping_sub(site.address), value.wrapping_sub(site.got_base));
    match kind {
        R_X86_64_TLSDESC_CALL => Ok(()),
        R_X86_64_8 => site.put([within(value, -0x80, 0xff)? as u8]),
        R_X86_64_PC8 => site.put([within(from_place, -0x80, 0x7f)? as u8]),
        R_X86_64_16 => site.put((within(value, -0x8000, 0xffff)? as u16).to_le_bytes()),
        // Real-mode code wraps around within its segment.
        R_X86_64_PC16 => site.put((within(from_place, -0x1_0000, 0xffff)? as u16).to_le_bytes()),
        R_X86_64_SIZE32 => put_unsigned(&mut site, value),
        R_X86_64_32S | R_X86_64_TPOFF32 | R_X86_64_DTPOFF32 => put_signed(&mut site, value),
        R_X86_64_GOT32 => put_signed(&mut site, from_got),
        R_X86_64_SIZE64 | R_X86_64_TPOFF64 | R_X86_64_DTPOFF64 => site.put(value.to_le_bytes()),
        R_X86_64_PC64 | R_X86_64_GOTPCREL64 | R_X86_64_GOTPC64 => site.put(from_place.to_le_bytes()),
        R_X86_64_GOT64 | R_X86_64_GOTPLT64 | R_X86_64_GOTOFF64 | R_X86_64_PLTOFF64 => site.put(from_got.to_le_bytes()),
        // All others address something in the GOT from the instruction pointer.
        _ => put_distance(&mut site, value),
    }
}

#[inline(always)]
fn put_distance(site: &mut Site, value: u64) -> Result<(), Fault> {
    put_signed(site, value.wrapping_sub(site.address))
}

#[inline(always)]
fn put_signed(site: &mut Site, value: u64) -> Result<(), Fault> {
    site.put((within(value, i32::MIN.into(), i32::MAX.into())? as u32).to_le_bytes())
}

#[inline(always)]
fn put_unsigned(site: &mut Site, value: u64) -> Result<(), Fault> {
    site.put((within(value, 0, u32::MAX.into())? as u32).to_le_bytes())
}
