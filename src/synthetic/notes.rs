//! Notes: the GNU properties that all inputs agree on, room for the build ID, and package metadata.

use super::properties;
use crate::args::BuildId;
use crate::diagnostic::Result;
use crate::elf;
use crate::layout::{Made, MadeSection};
use crate::symbols::Program;

/// Where the ID starts in its note.
pub const BUILD_ID_OFFSET: u64 = 16;
const NT_FDO_PACKAGING_METADATA: u32 = 0xcafe_1a7e;

pub struct Notes {
    /// The control-flow protections that the output claims.
    pub features: u32,
    notes: Vec<(Made, Vec<u8>)>,
}

impl Notes {
    pub fn new(program: &Program) -> Result<Self> {
        let config = program.config;
        let (features, properties) = properties::merge(program)?;
        let id_size = match &config.build_id {
            BuildId::None => 0,
            BuildId::Fast | BuildId::Md5 | BuildId::Uuid => 16,
            BuildId::Sha1 => 20,
            BuildId::Sha256 => 32,
            BuildId::Bytes(bytes) => bytes.len(),
        };
        let package = config.package_metadata.as_ref().map_or_else(Vec::new, |text| [text, &[0][..]].concat());
        let notes = [
            (Made::Properties, b"GNU\0", elf::NT_GNU_PROPERTY_TYPE_0.0, properties),
            (Made::BuildId, b"GNU\0", elf::NT_GNU_BUILD_ID.0, vec![0; id_size]),
            (Made::Package, b"FDO\0", NT_FDO_PACKAGING_METADATA, package),
        ];
        let encode = |(made, owner, kind, contents): (Made, &[u8; 4], u32, Vec<u8>)| {
            let mut note =
                [[4, contents.len() as u32, kind].map(u32::to_le_bytes).as_flattened(), owner, &contents].concat();
            note.resize(note.len().next_multiple_of(4), 0);
            (made, note)
        };
        Ok(Self { features, notes: notes.into_iter().filter(|note| !note.3.is_empty()).map(encode).collect() })
    }

    pub fn sections(&self) -> Vec<MadeSection> {
        self.notes.iter().filter_map(|(made, note)| MadeSection::whole(*made, note.len())).collect()
    }

    pub fn contents(&self, wanted: Made) -> &[u8] {
        self.notes.iter().find(|(made, _)| *made == wanted).map_or(&[], |(_, note)| note)
    }
}
