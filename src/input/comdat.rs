//! Section groups. Of the COMDAT groups with one signature, the link keeps that of the first object loaded.

use object::U32;

use super::unusual::Remarks;
use super::{Object, SymbolId, malformed};
use crate::args::Config;
use crate::diagnostic::{Result, gather};
use crate::elf::{self, LE, ShdrFields};
use crate::interner::{BATCH, Interner, Table, Writer};
use crate::{parallel, trace};

pub struct Group {
    /// `None` unless it is a COMDAT group.
    pub signature: Option<SymbolId>,
    /// Section indices, which may be out of range.
    pub members: &'static [U32<LE>],
}

/// Lists each object's groups, and makes the first object with a signature the owner of that name.
///
/// This is the first look at every section header, so it also collects each object's remarks.
pub fn claim_groups(config: &Config, objects: &mut [Object], names: Table) -> Result<(Table, Vec<Remarks>)> {
    let _phase = trace::phase!("Choose COMDAT groups");
    let interner = Interner::reopen(names);
    let details: Vec<_> = objects.iter().map(|object| object.file.detail()).collect();
    let claimed = parallel::map_items(
        "Claim groups",
        objects.iter_mut().collect(),
        |at| details[at],
        |at, object| {
            claim(config, object, at as u32, &mut interner.writer()).map_err(|error| error.within(object.file))
        },
    );
    Ok((interner.finish(), gather(claimed)?))
}

fn claim(config: &Config, object: &mut Object, owner: u32, writer: &mut Writer) -> Result<Remarks> {
    let mut remarks = Remarks::default();
    let (mut groups, mut room) = (Vec::new(), object.commons.len());
    // Signatures that are local symbols have no ID yet.
    let (mut local_names, mut local_groups) = (Vec::new(), Vec::new());
    for header in object.elf.headers {
        remarks.look_at(config, &object.elf, header)?;
        room += usize::from(!matches!(header.kind(), elf::SHT_RELA | elf::SHT_GROUP));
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
        groups.push(Group { signature: object.id(symbol).filter(|_| is_comdat), members });
    }
    writer.claim(groups.iter().filter_map(|group| Some(group.signature?.0)), owner);
    for (names, indices) in local_names.chunks(BATCH).zip(local_groups.chunks(BATCH)) {
        for (found, &index) in writer.intern(names, owner).iter().zip(indices) {
            groups[index].signature = Some(SymbolId(found.id));
        }
    }
    (object.groups, object.section_room) = (groups, room);
    Ok(remarks)
}
