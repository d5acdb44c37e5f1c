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
    let z = &program.config.z;
    let (ibt, shstk) = (elf::GNU_PROPERTY_X86_FEATURE_1_IBT, elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK);
    let ibt_report = if z.cet_report == Report::Ignore && z.force_ibt { Report::Warn } else { z.cet_report };
    let checks = [
        (ibt, "GNU_PROPERTY_X86_FEATURE_1_IBT", ibt_report),
        (shstk, "GNU_PROPERTY_X86_FEATURE_1_SHSTK", z.cet_report),
    ];
    let forced = if z.ibt || z.force_ibt { ibt } else { 0 } | if z.shstk { shstk } else { 0 };

    let (mut shared, mut errors) = (None, Vec::new());
    for (object, sections) in program.files.objects.iter().zip(&program.sections.objects) {
        let own = sections.properties.iter().filter(|(kind, _)| *kind == program.files.arch.feature_property);
        let own = own.fold(0, |all, (_, bits)| all | bits);
        shared = Some(shared.unwrap_or(own) & own);
        for (_, name, report) in checks.iter().filter(|&&(bit, _, report)| report != Report::Ignore && own & bit == 0) {
            let complaint = error!("{}: file does not have {name} property", object.file);
            if *report == Report::Error { errors.push(complaint) } else { diagnostic::warn(complaint) }
        }
    }
    Error::all(errors)?;
    Ok(shared.unwrap_or(0) | forced)
}

fn properties(program: &Program, features: u32) -> Vec<u8> {
    let is_x86 = program.files.arch.elf_machine == elf::EM_X86_64;
    let mut merged = BTreeMap::from([(program.files.arch.feature_property, features)]);
    if is_x86 {
        merged.insert(elf::GNU_PROPERTY_X86_ISA_1_NEEDED, program.config.z.x86_isa_needed);
    }
    // What any input needs, the output needs.
    let is_need = |kind: GnuPropertyType| kind.is_uint32_or() || is_x86 && kind.is_x86_uint32_or();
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
