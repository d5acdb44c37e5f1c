//! Symbol versions: those that the output defines, and for each library those that it needs. They share one numbering.

use hashbrown::HashMap;
use object::{U16, U32, bytes_of};

use super::dynamic_symbols::{Entry, Strings};
use crate::diagnostic::Result;
use crate::elf::{self, LE, VersionFlags, VersionIndex};
use crate::ensure;
use crate::layout::{Made, MadeSection};
use crate::script::version;
use crate::symbols::{Owner, Program, own_name};

/// Keeps a glibc that cannot apply packed relocations from running the program.
const PACKED_RELOCATIONS: &[u8] = b"GLIBC_ABI_DT_RELR";

#[derive(Default)]
pub struct Versions {
    pub definitions: Vec<u8>,
    pub definition_count: usize,
    pub needs: Vec<u8>,
    pub need_count: usize,
}

struct Need {
    name: &'static [u8],
    index: u16,
}

impl Versions {
    /// Also sets the version of each of `imports`.
    pub fn new<'a>(
        program: &Program,
        imports: impl Iterator<Item = &'a mut Entry>,
        needed: &[usize],
        strings: &mut Strings,
    ) -> Result<Self> {
        let (mut versions, libraries) = (Self::default(), &program.files.libraries);
        versions.define(program, strings);

        let mut needs: Vec<Vec<Need>> = libraries.iter().map(|_| Vec::new()).collect();
        let (mut indices, first) = (HashMap::new(), usize::from(version::FIRST_NAMED) + program.symbols.versions.len());
        let mut index_of = |needs: &mut [Vec<Need>], library: usize, name| {
            let next = (first + indices.len()).min(usize::from(elf::VERSYM_HIDDEN.0)) as u16;
            *indices.entry((library, name)).or_insert_with(|| {
                needs[library].push(Need { name, index: next });
                next
            })
        };
        for entry in imports {
            if let Owner::Library(file, index) = program.symbols.get(entry.id).owner()
                && let Some(name) = libraries[file].version_name(&libraries[file].symbols[index])
            {
                entry.version = index_of(&mut needs, file, name);
                ensure!(entry.version < elf::VERSYM_HIDDEN.0, "the output needs more than 32,767 symbol versions");
            }
        }
        for &library in needed {
            let is_glibc = libraries[library].soname.starts_with(b"libc.so.")
                && needs[library].iter().any(|need| need.name.starts_with(b"GLIBC_2."));
            if is_glibc && program.config.z.pack_relative_relocs {
                index_of(&mut needs, library, PACKED_RELOCATIONS);
            }
        }
        let libraries: Vec<_> = libraries.iter().zip(&needs).filter(|(_, needs)| !needs.is_empty()).collect();
        versions.need_count = libraries.len();
        for (position, (library, needs)) in libraries.into_iter().enumerate() {
            versions.need(library.soname, needs, position + 1 == versions.need_count, strings);
        }
        Ok(versions)
    }

    fn define(&mut self, program: &Program, strings: &mut Strings) {
        let nodes = &program.symbols.versions;
        if nodes.is_empty() {
            return;
        }
        self.definition_count = nodes.len() + 1;
        let base = (own_name(program.config, program.inputs), &[][..]);
        for ((name, parents), index) in
            [base].into_iter().chain(nodes.iter().map(|node| (&node.name[..], &node.parents[..]))).zip(1..)
        {
            let (header_size, name_size) = (size_of::<elf::Verdef<LE>>(), size_of::<elf::Verdaux<LE>>());
            let size = header_size + (1 + parents.len()) * name_size;
            self.definitions.extend(bytes_of(&elf::Verdef {
                vd_version: U16::new(LE, elf::VER_DEF_CURRENT),
                vd_flags: U16::new(LE, if index == version::GLOBAL { elf::VER_FLG_BASE } else { VersionFlags(0) }),
                vd_ndx: U16::new(LE, VersionIndex(index)),
                vd_cnt: U16::new(LE, 1 + parents.len() as u16),
                vd_hash: U32::new(LE, elf::hash(name)),
                vd_aux: U32::new(LE, header_size as u32),
                vd_next: next(size, usize::from(index) == self.definition_count),
            }));
            for (position, name) in [name].into_iter().chain(parents.iter().map(Vec::as_slice)).enumerate() {
                let vda_next = next(name_size, position == parents.len());
                self.definitions
                    .extend(bytes_of(&elf::Verdaux { vda_name: U32::new(LE, strings.add(name)), vda_next }));
            }
        }
    }

    fn need(&mut self, soname: &[u8], needs: &[Need], is_last: bool, strings: &mut Strings) {
        let (header_size, need_size) = (size_of::<elf::Verneed<LE>>(), size_of::<elf::Vernaux<LE>>());
        self.needs.extend(bytes_of(&elf::Verneed {
            vn_version: U16::new(LE, elf::VER_NEED_CURRENT),
            vn_cnt: U16::new(LE, needs.len() as u16),
            vn_file: U32::new(LE, strings.add(soname)),
            vn_aux: U32::new(LE, header_size as u32),
            vn_next: next(header_size + needs.len() * need_size, is_last),
        }));
        for (position, need) in needs.iter().enumerate() {
            self.needs.extend(bytes_of(&elf::Vernaux {
                vna_hash: U32::new(LE, elf::hash(need.name)),
                vna_flags: U16::new(LE, VersionFlags(0)),
                vna_other: U16::new(LE, VersionIndex(need.index)),
                vna_name: U32::new(LE, strings.add(need.name)),
                vna_next: next(need_size, position + 1 == needs.len()),
            }));
        }
    }

    pub fn sections(&self, symbol_count: usize) -> Vec<MadeSection> {
        let definitions = MadeSection::whole(Made::VersionDefinitions, self.definitions.len())
            .map(|made| made.with_info(self.definition_count));
        let needs =
            MadeSection::whole(Made::VersionNeeds, self.needs.len()).map(|made| made.with_info(self.need_count));
        let symbols = MadeSection::whole(Made::SymbolVersions, 2 * symbol_count)
            .filter(|_| definitions.is_some() || needs.is_some());
        [symbols, definitions, needs].into_iter().flatten().collect()
    }
}

/// The link from a record of `size` bytes to the next.
fn next(size: usize, is_last: bool) -> U32<LE> {
    U32::new(LE, if is_last { 0 } else { size as u32 })
}
