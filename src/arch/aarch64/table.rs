//! Every static relocation of the ABI: what it asks for, what its value counts from, and the field that it fills.

use super::instruction::Field;
use crate::arch::Expr;
use crate::elf::*;

#[derive(Clone, Copy)]
pub struct Row {
    pub expr: Expr,
    pub origin: Origin,
    pub field: Field,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Zero,
    Place,
    /// The distance is between two pages.
    PageOfPlace,
    Got,
    PageOfGot,
}

/// What older tools write for `R_AARCH64_NONE`.
const WITHDRAWN_NONE: RelocationType = RelocationType(256);
/// The last row stands for all greater types.
const COUNT: usize = R_AARCH64_TLS_DTPREL.0 as usize + 2;

static ROWS: [Row; COUNT] = {
    let mut rows = [describe(R_AARCH64_NONE); COUNT];
    let mut kind = 0;
    while kind < COUNT {
        rows[kind] = describe(RelocationType(kind as u32));
        kind += 1;
    }
    rows
};

#[inline(always)]
pub fn row(kind: RelocationType) -> &'static Row {
    &ROWS[(kind.0 as usize).min(COUNT - 1)]
}

const fn describe(kind: RelocationType) -> Row {
    use Expr::*;
    use Field::*;
    use Origin::{PageOfGot, PageOfPlace, Place, Zero};
    let (expr, origin, field) = match kind {
        R_AARCH64_NONE | WITHDRAWN_NONE => (Nothing, Zero, Marker),
        R_AARCH64_ABS64 => (Word, Zero, Data64),
        R_AARCH64_ABS32 => (Narrow, Zero, Data32),
        R_AARCH64_ABS16 => (Narrow, Zero, Data16),
        R_AARCH64_PREL64 => (Distance, Place, Data64),
        R_AARCH64_PREL32 => (Distance, Place, Data32),
        R_AARCH64_PREL16 => (Distance, Place, Data16),
        R_AARCH64_PLT32 => (Call, Place, Signed32),
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => (Call, Place, Branch),
        R_AARCH64_CONDBR19 => (Call, Place, Offset19),
        R_AARCH64_TSTBR14 => (Call, Place, Offset14),
        R_AARCH64_MOVW_UABS_G0 => (Narrow, Zero, MoveUnsigned(0)),
        R_AARCH64_MOVW_UABS_G0_NC => (Narrow, Zero, Move(0)),
        R_AARCH64_MOVW_UABS_G1 => (Narrow, Zero, MoveUnsigned(1)),
        R_AARCH64_MOVW_UABS_G1_NC => (Narrow, Zero, Move(1)),
        R_AARCH64_MOVW_UABS_G2 => (Narrow, Zero, MoveUnsigned(2)),
        R_AARCH64_MOVW_UABS_G2_NC => (Narrow, Zero, Move(2)),
        R_AARCH64_MOVW_UABS_G3 => (Narrow, Zero, Move(3)),
        R_AARCH64_MOVW_SABS_G0 => (Narrow, Zero, MoveSigned(0)),
        R_AARCH64_MOVW_SABS_G1 => (Narrow, Zero, MoveSigned(1)),
        R_AARCH64_MOVW_SABS_G2 => (Narrow, Zero, MoveSigned(2)),
        R_AARCH64_MOVW_PREL_G0 => (Distance, Place, MoveSigned(0)),
        R_AARCH64_MOVW_PREL_G0_NC => (Distance, Place, Move(0)),
        R_AARCH64_MOVW_PREL_G1 => (Distance, Place, MoveSigned(1)),
        R_AARCH64_MOVW_PREL_G1_NC => (Distance, Place, Move(1)),
        R_AARCH64_MOVW_PREL_G2 => (Distance, Place, MoveSigned(2)),
        R_AARCH64_MOVW_PREL_G2_NC => (Distance, Place, Move(2)),
        R_AARCH64_MOVW_PREL_G3 => (Distance, Place, MoveSigned(3)),
        R_AARCH64_LD_PREL_LO19 => (Distance, Place, Offset19),
        R_AARCH64_ADR_PREL_LO21 => (Distance, Place, Adr),
        R_AARCH64_ADR_PREL_PG_HI21 => (Distance, PageOfPlace, Adrp),
        R_AARCH64_ADR_PREL_PG_HI21_NC => (Distance, PageOfPlace, AdrpUnchecked),
        R_AARCH64_ADD_ABS_LO12_NC => (InPage, Zero, Low(0)),
        R_AARCH64_LDST8_ABS_LO12_NC => (InPage, Zero, Low(0)),
        R_AARCH64_LDST16_ABS_LO12_NC => (InPage, Zero, Low(1)),
        R_AARCH64_LDST32_ABS_LO12_NC => (InPage, Zero, Low(2)),
        R_AARCH64_LDST64_ABS_LO12_NC => (InPage, Zero, Low(3)),
        R_AARCH64_LDST128_ABS_LO12_NC => (InPage, Zero, Low(4)),
        R_AARCH64_GOTREL64 => (Distance, Origin::Got, Data64),
        R_AARCH64_GOTREL32 => (Distance, Origin::Got, Signed32),
        R_AARCH64_MOVW_GOTOFF_G0 => (Got, Origin::Got, MoveSigned(0)),
        R_AARCH64_MOVW_GOTOFF_G0_NC => (Got, Origin::Got, Move(0)),
        R_AARCH64_MOVW_GOTOFF_G1 => (Got, Origin::Got, MoveSigned(1)),
        R_AARCH64_MOVW_GOTOFF_G1_NC => (Got, Origin::Got, Move(1)),
        R_AARCH64_MOVW_GOTOFF_G2 => (Got, Origin::Got, MoveSigned(2)),
        R_AARCH64_MOVW_GOTOFF_G2_NC => (Got, Origin::Got, Move(2)),
        R_AARCH64_MOVW_GOTOFF_G3 => (Got, Origin::Got, MoveSigned(3)),
        R_AARCH64_GOTPCREL32 => (Got, Place, Signed32),
        R_AARCH64_GOT_LD_PREL19 => (Got, Place, Offset19),
        R_AARCH64_LD64_GOTOFF_LO15 => (Got, Origin::Got, Load15),
        R_AARCH64_LD64_GOTPAGE_LO15 => (Got, PageOfGot, Load15),
        R_AARCH64_ADR_GOT_PAGE => (RelaxableGot, PageOfPlace, Adrp),
        R_AARCH64_LD64_GOT_LO12_NC => (RelaxableGot, Zero, Low(3)),
        R_AARCH64_TLSGD_ADR_PREL21 => (TlsGeneralDynamic, Place, Adr),
        R_AARCH64_TLSGD_ADR_PAGE21 => (TlsGeneralDynamic, PageOfPlace, Adrp),
        R_AARCH64_TLSGD_ADD_LO12_NC => (TlsGeneralDynamic, Zero, Low(0)),
        R_AARCH64_TLSGD_MOVW_G1 => (TlsGeneralDynamic, Origin::Got, MoveSigned(1)),
        R_AARCH64_TLSGD_MOVW_G0_NC => (TlsGeneralDynamic, Origin::Got, Move(0)),
        R_AARCH64_TLSLD_ADR_PREL21 => (TlsLocalDynamic, Place, Adr),
        R_AARCH64_TLSLD_ADR_PAGE21 => (TlsLocalDynamic, PageOfPlace, Adrp),
        R_AARCH64_TLSLD_ADD_LO12_NC => (TlsLocalDynamic, Zero, Low(0)),
        R_AARCH64_TLSLD_MOVW_G1 => (TlsLocalDynamic, Origin::Got, MoveSigned(1)),
        R_AARCH64_TLSLD_MOVW_G0_NC => (TlsLocalDynamic, Origin::Got, Move(0)),
        R_AARCH64_TLSLD_LD_PREL19 => (TlsLocalDynamic, Place, Offset19),
        R_AARCH64_TLS_DTPREL => (TlsOffset, Zero, Data64),
        R_AARCH64_TLSLD_MOVW_DTPREL_G0 => (TlsOffset, Zero, MoveSigned(0)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G0_NC => (TlsOffset, Zero, Move(0)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G1 => (TlsOffset, Zero, MoveSigned(1)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G1_NC => (TlsOffset, Zero, Move(1)),
        R_AARCH64_TLSLD_MOVW_DTPREL_G2 => (TlsOffset, Zero, MoveSigned(2)),
        R_AARCH64_TLSLD_ADD_DTPREL_HI12 => (TlsOffset, Zero, High12),
        R_AARCH64_TLSLD_ADD_DTPREL_LO12 => (TlsOffset, Zero, Only12(0)),
        R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC => (TlsOffset, Zero, Low(0)),
        R_AARCH64_TLSLD_LDST8_DTPREL_LO12 => (TlsOffset, Zero, Only12(0)),
        R_AARCH64_TLSLD_LDST8_DTPREL_LO12_NC => (TlsOffset, Zero, Low(0)),
        R_AARCH64_TLSLD_LDST16_DTPREL_LO12 => (TlsOffset, Zero, Only12(1)),
        R_AARCH64_TLSLD_LDST16_DTPREL_LO12_NC => (TlsOffset, Zero, Low(1)),
        R_AARCH64_TLSLD_LDST32_DTPREL_LO12 => (TlsOffset, Zero, Only12(2)),
        R_AARCH64_TLSLD_LDST32_DTPREL_LO12_NC => (TlsOffset, Zero, Low(2)),
        R_AARCH64_TLSLD_LDST64_DTPREL_LO12 => (TlsOffset, Zero, Only12(3)),
        R_AARCH64_TLSLD_LDST64_DTPREL_LO12_NC => (TlsOffset, Zero, Low(3)),
        R_AARCH64_TLSLD_LDST128_DTPREL_LO12 => (TlsOffset, Zero, Only12(4)),
        R_AARCH64_TLSLD_LDST128_DTPREL_LO12_NC => (TlsOffset, Zero, Low(4)),
        R_AARCH64_TLSLE_MOVW_TPREL_G0 => (TlsLocalExec, Zero, MoveSigned(0)),
        R_AARCH64_TLSLE_MOVW_TPREL_G0_NC => (TlsLocalExec, Zero, Move(0)),
        R_AARCH64_TLSLE_MOVW_TPREL_G1 => (TlsLocalExec, Zero, MoveSigned(1)),
        R_AARCH64_TLSLE_MOVW_TPREL_G1_NC => (TlsLocalExec, Zero, Move(1)),
        R_AARCH64_TLSLE_MOVW_TPREL_G2 => (TlsLocalExec, Zero, MoveSigned(2)),
        R_AARCH64_TLSLE_ADD_TPREL_HI12 => (TlsLocalExec, Zero, High12),
        R_AARCH64_TLSLE_ADD_TPREL_LO12 => (TlsLocalExec, Zero, Only12(0)),
        R_AARCH64_TLSLE_ADD_TPREL_LO12_NC => (TlsLocalExec, Zero, Low(0)),
        R_AARCH64_TLSLE_LDST8_TPREL_LO12 => (TlsLocalExec, Zero, Only12(0)),
        R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC => (TlsLocalExec, Zero, Low(0)),
        R_AARCH64_TLSLE_LDST16_TPREL_LO12 => (TlsLocalExec, Zero, Only12(1)),
        R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC => (TlsLocalExec, Zero, Low(1)),
        R_AARCH64_TLSLE_LDST32_TPREL_LO12 => (TlsLocalExec, Zero, Only12(2)),
        R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC => (TlsLocalExec, Zero, Low(2)),
        R_AARCH64_TLSLE_LDST64_TPREL_LO12 => (TlsLocalExec, Zero, Only12(3)),
        R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC => (TlsLocalExec, Zero, Low(3)),
        R_AARCH64_TLSLE_LDST128_TPREL_LO12 => (TlsLocalExec, Zero, Only12(4)),
        R_AARCH64_TLSLE_LDST128_TPREL_LO12_NC => (TlsLocalExec, Zero, Low(4)),
        R_AARCH64_TLSIE_MOVW_GOTTPREL_G1 => (TlsInitialExec, Origin::Got, MoveSigned(1)),
        R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC => (TlsInitialExec, Origin::Got, Move(0)),
        R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 => (TlsInitialExec, PageOfPlace, Adrp),
        R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => (TlsInitialExec, Zero, Low(3)),
        R_AARCH64_TLSIE_LD_GOTTPREL_PREL19 => (TlsInitialExec, Place, Offset19),
        R_AARCH64_TLSDESC_LD_PREL19 => (TlsDescriptor, Place, Offset19),
        R_AARCH64_TLSDESC_ADR_PREL21 => (TlsDescriptor, Place, Adr),
        R_AARCH64_TLSDESC_ADR_PAGE21 => (TlsDescriptor, PageOfPlace, Adrp),
        R_AARCH64_TLSDESC_LD64_LO12 => (TlsDescriptor, Zero, Low(3)),
        R_AARCH64_TLSDESC_ADD_LO12 => (TlsDescriptor, Zero, Low(0)),
        R_AARCH64_TLSDESC_OFF_G1 => (TlsDescriptor, Origin::Got, MoveSigned(1)),
        R_AARCH64_TLSDESC_OFF_G0_NC => (TlsDescriptor, Origin::Got, Move(0)),
        R_AARCH64_TLSDESC_LDR | R_AARCH64_TLSDESC_ADD | R_AARCH64_TLSDESC_CALL => (TlsDescriptor, Zero, Marker),
        _ => (Unknown, Zero, Marker),
    };
    Row { expr, origin, field }
}
