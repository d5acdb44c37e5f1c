//! GNU properties: what the output's code supports and needs, worked out from what each input says of its own.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use object::read::elf::{FileHeader, ProgramHeader};

use crate::args::Report;
use crate::diagnostic::{self, Error, Result};
use crate::elf::{self, Ehdr, GnuPropertyType, LE, ShdrFields};
use crate::error;
use crate::sections::{self, Traits};
use crate::symbols::Program;

/// The control-flow protections that the output claims, and the contents of its property note.
pub fn merge(program: &Program) -> Result<(u32, Vec<u8>)> {
    let (arch, mut complaints) = (program.files.arch, Complaints::default());
    let features = features(program, &mut complaints)?;
    let mut merged = BTreeMap::from([(arch.feature_property, features)]);
    merged.extend((arch.requested_property)(program.config));
    // What any input needs, the output needs.
    for &(kind, bits) in program.sections.objects.iter().flat_map(|object| &object.properties) {
        if kind.is_uint32_or() || (arch.is_need)(kind) {
            *merged.entry(kind).or_default() |= bits;
        }
    }
    let mut words: Vec<u32> =
        merged.into_iter().filter(|&(_, bits)| bits != 0).flat_map(|(kind, bits)| [kind.0, 4, bits, 0]).collect();
    if let Some((kind, abi)) = signing_abi(program, &mut complaints) {
        words.extend([kind.0, size_of_val(&abi) as u32].into_iter().chain(abi));
    }
    check_execute_only(program, &mut complaints);
    Error::all(complaints.0)?;
    Ok((features, words.into_iter().flat_map(u32::to_le_bytes).collect()))
}

#[derive(Default)]
struct Complaints(Vec<Error>);

impl Complaints {
    fn add(&mut self, report: Report, complaint: impl FnOnce() -> Error) {
        match report {
            Report::Ignore => {}
            Report::Warn => diagnostic::warn(complaint()),
            Report::Error => self.0.push(complaint()),
        }
    }
}

fn values(properties: &[(GnuPropertyType, u32)], wanted: GnuPropertyType) -> impl Iterator<Item = u32> {
    properties.iter().filter(move |(kind, _)| *kind == wanted).map(|&(_, value)| value)
}

/// A protection holds only if all code supports it, or the user insists.
fn features(program: &Program, complaints: &mut Complaints) -> Result<u32> {
    let arch = program.files.arch;
    let protections = (arch.protections)(program.config)?;
    let claims = |properties: &[_]| values(properties, arch.feature_property).fold(0, |all, bits| all | bits);
    let lacks = |file, name| error!("{file}: file does not have {name} property");
    let mut shared = None;
    for (object, sections) in program.files.objects.iter().zip(&program.sections.objects) {
        let own = claims(&sections.properties);
        shared = Some(shared.unwrap_or(own) & own);
        for protection in protections.iter().filter(|protection| own & protection.bit == 0) {
            complaints.add(protection.report, || lacks(object.file, protection.name));
        }
    }
    let mut features = shared.unwrap_or(0);
    for protection in &protections {
        if let Some(is_claimed) = protection.forced {
            features = features & !protection.bit | if is_claimed { protection.bit } else { 0 };
        }
        if features & protection.bit != 0 && protection.library_report != Report::Ignore {
            for library in &program.files.libraries {
                if claims(&library_properties(library.file.bytes).unwrap_or_default()) & protection.bit == 0 {
                    complaints.add(protection.library_report, || lacks(library.file, protection.name));
                }
            }
        }
    }
    Ok(features)
}

/// As the loader finds them.
fn library_properties(bytes: &[u8]) -> object::Result<Vec<(GnuPropertyType, u32)>> {
    let mut found = Vec::new();
    for segment in Ehdr::parse(bytes)?.program_headers(LE, bytes)? {
        if segment.p_type(LE) == elf::PT_GNU_PROPERTY {
            sections::read_properties(segment.data(LE, bytes).unwrap_or_default(), &mut found)?;
        }
    }
    Ok(found)
}

/// The platform and version by which pointers are signed. All objects that name one must name the same.
fn signing_abi(program: &Program, complaints: &mut Complaints) -> Option<(GnuPropertyType, [u32; 4])> {
    let kind = program.files.arch.signing_property?;
    let objects = program.files.objects.iter().zip(&program.sections.objects);
    let abis = objects.map(|(object, sections)| {
        (object.file, values(&sections.properties, kind).collect::<Vec<_>>().first_chunk::<4>().copied())
    });
    let (first, abi) = abis.clone().find_map(|(file, abi)| Some((file, abi?)))?;
    for (file, own) in abis {
        match own {
            None => complaints.add(program.config.z.pauth_report, || {
                error!("{file}: file does not have AArch64 PAuth core info while {first} has one")
            }),
            Some(own) if own != abi => complaints.add(Report::Error, || {
                error!("incompatible values of AArch64 PAuth core info found in {first} and {file}")
            }),
            Some(_) => {}
        }
    }
    Some((kind, abi))
}

/// `-z execute-only-report`: a compiler marks the code that holds no data.
fn check_execute_only(program: &Program, complaints: &mut Complaints) {
    let report = program.config.z.execute_only_report;
    if report == Report::Ignore {
        return;
    }
    for (object, sections) in program.files.objects.iter().zip(&program.sections.objects) {
        for section in sections.sections.iter().filter(|section| section.traits.contains(Traits::EXECUTE)) {
            if section.size() != 0
                && !object.elf.headers[section.header as usize].flags().contains(elf::SHF_AARCH64_PURECODE)
            {
                let name = section.name(object).as_bstr();
                complaints
                    .add(report, || error!("{}:({name}) does not have SHF_AARCH64_PURECODE flag set", object.file));
            }
        }
    }
}
