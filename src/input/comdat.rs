//! Section groups. Of the COMDAT groups with one signature, the link keeps that of the first object loaded.

use object::U32;

use super::unusual::Remarks;
use super::{Object, SymbolId, malformed};
use crate::args::Config;
use crate::diagnostic::Result;
use crate::elf::{self, LE, ShdrFields};
use crate::interner::{BATCH, Interner, Table};
use crate::parallel;

pub struct Group {
    /// Zero, which is no name's ID, unless it is a COMDAT group. An `Option` would make a million records a third larger.
    signature: SymbolId,
    /// Section indices, which may be out of range.
    pub members: &'static [U32<LE>],
    /// No earlier group had its signature, as far as was known. An object may repeat one of its own.
    pub(super) was_first: bool,
}

impl Group {
    /// `None` unless it is a COMDAT group.
    #[inline]
    pub fn signature(&self) -> Option<SymbolId> {
        Some(self.signature).filter(|id| id.0 != 0)
    }
}

/// What the first look at all of an object's section headers finds.
pub(super) struct Overview {
    groups: Vec<Group>,
    /// Signatures that are local symbols have no ID yet: their names, and the positions of their groups.
    local_names: Vec<&'static [u8]>,
    local_groups: Vec<usize>,
    section_room: usize,
    remarks: Remarks,
}

/// Gives each object its groups, and makes the first object with a signature the owner of that name.
pub(super) fn claim_groups(objects: &mut [Object], overviews: Vec<Overview>, names: Table) -> (Table, Vec<Remarks>) {
    let interner = Interner::reopen(names);
    let details: Vec<_> = objects.iter().map(|object| object.file.detail()).collect();
    let claim = |at: usize, (object, overview): (&mut Object, Overview)| {
        let Overview { mut groups, local_names, local_groups, section_room, remarks } = overview;
        if !groups.is_empty() {
            let mut writer = interner.writer();
            for group in &mut groups {
                group.was_first = group.signature().is_some_and(|id| writer.claim(id.0, at as u32));
            }
            for (names, indices) in local_names.chunks(BATCH).zip(local_groups.chunks(BATCH)) {
                for (found, &index) in writer.intern(names, at as u32).iter().zip(indices) {
                    (groups[index].signature, groups[index].was_first) = (SymbolId(found.id), found.claimed);
                }
            }
        }
        (object.groups, object.section_room) = (groups, section_room);
        remarks
    };
    let remarks =
        parallel::map_items("Claim groups", objects.iter_mut().zip(overviews).collect(), |at| details[at], claim);
    (interner.finish(), remarks)
}

pub(super) fn overview(config: &Config, object: &Object) -> Result<Overview> {
    let mut remarks = Remarks::default();
    let (mut groups, mut section_room) = (Vec::new(), object.commons.len());
    let (mut local_names, mut local_groups) = (Vec::new(), Vec::new());
    for header in object.elf.headers {
        remarks.look_at(config, &object.elf, header)?;
        section_room += usize::from(!matches!(header.kind(), elf::SHT_RELA | elf::SHT_GROUP));
        if header.kind() != elf::SHT_GROUP {
            continue;
        }
        let (symbol, words) = (header.info() as usize, object.elf.records::<U32<LE>>(header)?);
        let (Some((flags, members)), true) = (words.split_first(), symbol < object.elf.symbols.len()) else {
            return Err(malformed("a section group is empty or has no signature"));
        };
        let is_comdat = flags.get(LE) & elf::GRP_COMDAT.0 != 0;
        if is_comdat && symbol < object.elf.first_global {
            local_names.push(object.elf.symbol_name(symbol));
            local_groups.push(groups.len());
        }
        let signature = object.id(symbol).filter(|_| is_comdat).unwrap_or(SymbolId(0));
        groups.push(Group { signature, members, was_first: false });
    }
    Ok(Overview { groups, local_names, local_groups, section_room, remarks })
}
