//! The code of thunks. It holds no data, so it suits execute-only segments, and it jumps through x16, which `bti c`
//! accepts.

use super::errata;
use super::instruction::*;
use crate::arch::{Instruction, Veneers};
use crate::elf::{GNU_PROPERTY_AARCH64_FEATURE_1_BTI, R_AARCH64_CALL26, R_AARCH64_JUMP26};

pub const VENEERS: Veneers = Veneers {
    branches: [R_AARCH64_CALL26, R_AARCH64_JUMP26],
    reach: 128 << 20,
    jump,
    thunk_size,
    write_thunk,
    pad_feature: GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
    is_pad,
    pad: BTI_C.to_le_bytes(),
    errata: errata::chosen,
};

/// The three kinds, by their sizes.
const BY_PAGE: u64 = 12;
const ABSOLUTE: u64 = 20;
const RELATIVE: u64 = 28;

fn jump(from: u64, to: u64) -> Option<Instruction> {
    Field::Branch.insert(B, to.wrapping_sub(from)).ok().map(u32::to_le_bytes)
}

fn thunk_size(distance: u64, is_pic: bool) -> u64 {
    const PAGE_REACH: u64 = (1 << 32) - 4096;
    match (distance as i64).unsigned_abs() {
        ..PAGE_REACH => BY_PAGE,
        _ if is_pic => RELATIVE,
        _ => ABSOLUTE,
    }
}

fn write_thunk(out: &mut [u8], address: u64, target: u64) {
    let leave = with_registers(BR, 0, IP0);
    let load = |value| (0..4).map(move |group| move_group(if group == 0 { MOVZ } else { MOVK }, IP0, group, value));
    match (out.len() as u64, jump(address, target)) {
        (_, Some(direct)) => write_code(out, [u32::from_le_bytes(direct)]),
        (BY_PAGE, _) => write_code(out, [adrp(IP0, address, target), with_low_bits(ADD, IP0, IP0, target), leave]),
        (ABSOLUTE, _) => write_code(out, load(target).chain([leave])),
        _ => {
            let add = with_registers(ADD_REGISTER, IP0, IP0) | IP1 << 16;
            write_code(out, [ADR | IP1].into_iter().chain(load(target.wrapping_sub(address))).chain([add, leave]));
        }
    }
}

fn is_pad(instruction: Instruction) -> bool {
    const BTI_J: u32 = 0xd503_249f;
    const BTI_JC: u32 = 0xd503_24df;
    const PACIASP: u32 = 0xd503_233f;
    const PACIBSP: u32 = 0xd503_237f;
    matches!(u32::from_le_bytes(instruction), BTI_C | BTI_J | BTI_JC | PACIASP | PACIBSP)
}
