//! Notes: the GNU properties that all inputs agree on, room for the build ID, and package metadata.

use std::collections::BTreeMap;

use crate::args::{BuildId, Report};
use crate::diagnostic::{self, Error, Result};
use crate::elf::{self, GnuPropertyType};
use crate::error;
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
        let features = features(program)?;
        let id_size = match &config.build_id {
            BuildId::None => 0,
            BuildId::Fast | BuildId::Md5 | BuildId::Uuid => 16,
            BuildId::Sha1 => 20,
            BuildId::Sha256 => 32,
            BuildId::Bytes(bytes) => bytes.len(),
        };
        let package = config.package_metadata.as_ref().map_or_else(Vec::new, |text| [text, &[0][..]].concat());
        let notes = [
            (Made::Properties, b"GNU\0", elf::NT_GNU_PROPERTY_TYPE_0.0, properties(program, features)),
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

/// A protection holds only if all code supports it, or the user insists.
fn features(program: &Program) -> Result<u32> {
    let (arch, mut errors) = (program.files.arch, Vec::new());
    let protections = (arch.protections)(program.config)?;
    let mut shared = None;
    for (object, sections) in program.files.objects.iter().zip(&program.sections.objects) {
        let own = sections.properties.iter().filter(|(kind, _)| *kind == arch.feature_property);
        let own = own.fold(0, |all, (_, bits)| all | bits);
        shared = Some(shared.unwrap_or(own) & own);
        for lacking in protections.iter().filter(|protection| own & protection.bit == 0) {
            report(lacking.report, &mut errors, || {
                error!("{}: file does not have {} property", object.file, lacking.name)
            });
        }
    }
    Error::all(errors)?;
    Ok(protections.iter().fold(shared.unwrap_or(0), |features, protection| match protection.forced {
        Some(true) => features | protection.bit,
        Some(false) => features & !protection.bit,
        None => features,
    }))
}

fn report(how: Report, errors: &mut Vec<Error>, complaint: impl FnOnce() -> Error) {
    match how {
        Report::Ignore => {}
        Report::Warn => diagnostic::warn(complaint()),
        Report::Error => errors.push(complaint()),
    }
}

fn properties(program: &Program, features: u32) -> Vec<u8> {
    let arch = program.files.arch;
    let mut merged = BTreeMap::from([(arch.feature_property, features)]);
    merged.extend((arch.requested_property)(program.config));
    // What any input needs, the output needs.
    let is_need = |kind: GnuPropertyType| kind.is_uint32_or() || (arch.is_need)(kind);
    for &(kind, bits) in
        program.sections.objects.iter().flat_map(|object| &object.properties).filter(|(kind, _)| is_need(*kind))
    {
        *merged.entry(kind).or_default() |= bits;
    }
    merged
        .into_iter()
        .filter(|&(_, bits)| bits != 0)
        .flat_map(|(kind, bits)| [kind.0, 4, bits, 0])
        .flat_map(u32::to_le_bytes)
        .collect()
}
