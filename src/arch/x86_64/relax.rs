//! Rewriting GOT loads and thread-local accesses into cheaper code of the same length.
//!
//! A relocation points at an instruction's last four bytes, so the opcode and ModRM byte lie just before it. A sequence
//! that is not recognised whole is left as it is.

use std::ops::Range;

use super::{fill_with_nops, put_distance, put_signed};
use crate::arch::{Action, Fault, Site};
use crate::elf::*;

const MOV: u8 = 0x8b;
const ADD: u8 = 0x03;
const LEA: u8 = 0x8d;
const MOV_IMMEDIATE: u8 = 0xc7;
const ADD_IMMEDIATE: u8 = 0x81;
const CALL_INDIRECT: [u8; 2] = [0xff, 0x15];
const JUMP_INDIRECT: [u8; 2] = [0xff, 0x25];
/// `mov %fs:0, %rax`
const LOAD_THREAD_POINTER: [u8; 9] = [0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0];
/// A displacement counts from the end of its four bytes, which the addend makes up for.
const USUAL_ADDEND: u64 = -4i64 as u64;

pub fn is_possible(bytes: &[u8], relocs: &[Rela]) -> bool {
    let (reloc, offset) = (&relocs[0], relocs[0].offset() as usize);
    let is_rip_relative = |modrm: u8| modrm & 0xc7 == 0x05 && reloc.addend() == USUAL_ADDEND;
    let before = bytes.get(..offset).unwrap_or_default();
    match (reloc.kind(), before) {
        (R_X86_64_TLSGD | R_X86_64_TLSLD, _) => dynamic_sequence(reloc.kind(), bytes, offset)
            .zip(relocs.get(1))
            .is_some_and(|(sequence, call)| (offset + 4..sequence.end).contains(&(call.offset() as usize))),
        (R_X86_64_GOTTPOFF, &[.., 0x48 | 0x4c, MOV | ADD, modrm]) => is_rip_relative(modrm),
        (R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX | R_X86_64_CODE_4_GOTPCRELX, &[.., MOV, modrm]) => {
            is_rip_relative(modrm)
        }
        (R_X86_64_GOTPCRELX, &[.., 0xff, modrm @ (0x15 | 0x25)]) => is_rip_relative(modrm),
        _ => false,
    }
}

/// The extent of `lea x(%rip), %rdi` and the call of `__tls_get_addr` that follows.
fn dynamic_sequence(kind: RelocationType, bytes: &[u8], offset: usize) -> Option<Range<usize>> {
    let (before, rest) = bytes.split_at_checked(offset)?;
    let lea = before.strip_suffix(&[0x48, LEA, 0x3d])?;
    let (start, call_length) = match (kind, rest.get(4..)?) {
        // The large model: movabs $offset, %rax; add %got, %rax; call *%rax
        (_, [0x48, 0xb8, _, _, _, _, _, _, _, _, 0x48 | 0x4c, 0x01, _, 0xff, 0xd0, ..]) => (lea.len(), 15),
        (
            R_X86_64_TLSGD,
            [0x66, 0x66, 0x48, 0xe8, ..] | [0x66, 0x48, 0xff, 0x15, ..] | [0x66, 0x48, 0x67, 0xe8, ..],
        ) => (lea.strip_suffix(&[0x66])?.len(), 8),
        (R_X86_64_TLSLD, [0xe8, ..]) => (lea.len(), 5),
        (R_X86_64_TLSLD, [0xff, 0x15, ..] | [0x67, 0xe8, ..]) => (lea.len(), 6),
        _ => return None,
    };
    Some(start..offset + 4 + call_length).filter(|sequence| sequence.end <= bytes.len())
}

pub fn rewrite(kind: RelocationType, action: Action, mut site: Site, value: u64) -> Result<(), Fault> {
    let immediate = value.wrapping_sub(USUAL_ADDEND);
    match kind {
        R_X86_64_TLSGD | R_X86_64_TLSLD => return rewrite_dynamic_sequence(kind, action, site, value),
        // The address is already in the register.
        R_X86_64_TLSDESC_CALL => return site.put([0x66, 0x90]),
        _ => {}
    }
    match (action, site.bytes.get_mut(..site.offset).ok_or(Fault::OutsideSection)?) {
        (Action::GotToDirect, [.., opcode @ MOV, _]) => *opcode = LEA,
        (Action::GotToDirect, [.., first, second]) if [*first, *second] == CALL_INDIRECT => {
            (*first, *second) = (0x67, 0xe8)
        }
        (Action::GotToDirect, [.., first, second]) if [*first, *second] == JUMP_INDIRECT => {
            // The jump stays at the instruction's start, and a `nop` takes the byte that is left.
            *first = 0xe9;
            site.put([0, 0, 0, 0x90])?;
            (site.offset, site.address) = (site.offset - 1, site.address.wrapping_sub(1));
        }
        (Action::ToInitialExec, [.., opcode @ LEA, _]) => *opcode = MOV,
        (Action::ToLocalExec, [.., prefix, opcode @ (MOV | LEA | ADD), modrm]) => {
            // The register moves from ModRM's `reg` field to `r/m`, and its high bits from R to B in the prefix.
            let high_bits = *prefix & if kind == R_X86_64_CODE_4_GOTPC32_TLSDESC { 0x44 } else { 0x04 };
            *prefix = *prefix & !high_bits | high_bits >> 2;
            *opcode = if *opcode == ADD { ADD_IMMEDIATE } else { MOV_IMMEDIATE };
            *modrm = 0xc0 | *modrm >> 3 & 7;
            return put_signed(&mut site, immediate);
        }
        _ => return Err(Fault::UnknownInstruction),
    }
    put_distance(&mut site, value)
}

fn rewrite_dynamic_sequence(kind: RelocationType, action: Action, site: Site, value: u64) -> Result<(), Fault> {
    let sequence = dynamic_sequence(kind, site.bytes, site.offset).ok_or(Fault::UnknownInstruction)?;
    let address = site.address.wrapping_sub((site.offset - sequence.start) as u64);
    let (load, rest) = site.bytes[sequence].split_at_mut(LOAD_THREAD_POINTER.len());
    load.copy_from_slice(&LOAD_THREAD_POINTER);
    if kind == R_X86_64_TLSLD {
        fill_with_nops(rest);
        return Ok(());
    }
    let (add, padding) = rest.split_at_mut(7);
    fill_with_nops(padding);
    let mut operand = Site { bytes: add, offset: 3, address: address.wrapping_add(12), ..site };
    if action == Action::ToLocalExec {
        operand.bytes[..3].copy_from_slice(&[0x48, LEA, 0x80]); // lea offset(%rax), %rax
        put_signed(&mut operand, value.wrapping_sub(USUAL_ADDEND))
    } else {
        operand.bytes[..3].copy_from_slice(&[0x48, ADD, 0x05]); // add slot(%rip), %rax
        put_distance(&mut operand, value)
    }
}
