//! `.dynsym` and `.dynstr`: what the output takes from other modules, and then what it offers, ordered by hash bucket.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::slots::{Slots, needs_of};
use super::symbol_record::Record;
use super::symbol_table::is_mentioned;
use super::versions::Versions;
use super::{Image, hash_tables, write_all, write_names};
use crate::args::HashStyle;
use crate::diagnostic::Result;
use crate::elf::{SYM_SIZE, Sym};
use crate::input::SymbolId;
use crate::layout::{Made, MadeSection};
use crate::reloc::Needs;
use crate::script::version;
use crate::symbols::{Class, Flags, Owner, Program};
use crate::sys::cpu::prefetch;
use crate::{ensure, parallel};

const SYMBOLS_IN_A_PIECE: usize = 4096;

/// Empty for a static executable.
#[derive(Default)]
pub struct DynamicSymbols {
    /// Without the null symbol.
    pub count: usize,
    /// How many at the start no lookup needs to find.
    pub unhashed: usize,
    /// No size depends on it, so it waits for a loop to run beside.
    order: OnceLock<Vec<Entry>>,
    index_of: Vec<AtomicU32>,
    /// The symbols' names, by owner. The other strings follow them.
    groups: Vec<Group>,
    pub other_strings: Strings,
    pub versions: Versions,
    /// The indices of the libraries that the loader must load.
    pub needed: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub id: SymbolId,
    pub name_offset: u32,
    pub hash: u32,
    pub version: u16,
    is_hashed: bool,
}

#[derive(Default)]
pub struct Group {
    entries: Vec<Entry>,
    names: Vec<&'static [u8]>,
    names_size: u64,
    unhashed: usize,
}

/// The end of `.dynstr`.
#[derive(Default)]
pub struct Strings {
    start: u32,
    bytes: Vec<u8>,
}

impl Strings {
    pub fn add(&mut self, string: &[u8]) -> u32 {
        let offset = self.start + self.bytes.len() as u32;
        self.bytes.extend(string.iter().chain(&[0]));
        offset
    }
}

fn is_listed(program: &Program, id: SymbolId) -> bool {
    let global = program.symbols.get(id);
    global.flags().contains(Flags::EXPORTED)
        || global.binding().class == Class::Unresolved && is_mentioned(program, id)
        || program.config.z.ifunc_noplt && global.binding().class == Class::Ifunc && !global.flags().is_local()
}

/// Those of the names that an object owns.
pub fn of_object(program: &Program, file: usize) -> Group {
    let owned = program.owned_by(file).take_while(|_| program.mode.is_dynamic);
    Group::of(program, owned.filter(|&id| is_listed(program, id)), |_| false)
}

impl DynamicSymbols {
    pub fn collect(program: &Program, slots: &Slots, by_object: Vec<Group>) -> Result<Self> {
        if !program.mode.is_dynamic {
            return Ok(Self::default());
        }
        let is_copied = |id| slots.copies.has(id);
        let mut groups = vec![Group { names: vec![b""], names_size: 1, ..Group::default() }];
        let mut needed = Vec::new();
        for library in 0..program.files.libraries.len() {
            let imports =
                program.imported_from(library).filter(|&id| is_mentioned(program, id) || slots.copies.has(id));
            let group = Group::of(program, imports, is_copied);
            needed.extend((program.symbols.is_library_needed[library] || !group.entries.is_empty()).then_some(library));
            groups.push(group);
        }
        let linker_defined =
            program.symbols.linker_defined.iter().map(|symbol| symbol.id).filter(|&id| is_listed(program, id));
        groups.push(Group::of(program, linker_defined.chain(slots.copies.aliases.iter().copied()), is_copied));
        groups.extend(by_object);

        let names_size: u64 = groups.iter().map(|group| group.names_size).sum();
        ensure!(names_size < 1 << 31, "the dynamic symbols' names take more than 2 GiB");
        let mut other_strings = Strings { start: names_size as u32, bytes: Vec::new() };
        let imports = groups[..program.files.libraries.len() + 2].iter_mut().flat_map(|group| &mut group.entries);
        let versions = Versions::new(program, imports, &needed, &mut other_strings)?;
        let (count, unhashed) =
            groups.iter().fold((0, 0), |sums, group| (sums.0 + group.entries.len(), sums.1 + group.unhashed));
        let index_of = parallel::table(program.files.names.id_limit());
        Ok(Self { count, unhashed, order: OnceLock::new(), index_of, groups, other_strings, versions, needed })
    }

    /// The entries as the table has them. A counting sort, which keeps input order within a bucket.
    pub fn order(&self) -> &[Entry] {
        self.order.get_or_init(|| {
            let buckets = hash_tables::gnu_bucket_count(self.count - self.unhashed);
            let key = |entry: &Entry| if entry.is_hashed { (entry.hash % buckets) as usize + 1 } else { 0 };
            let (mut starts, all) =
                (vec![0u32; buckets as usize + 2], self.groups.iter().flat_map(|group| &group.entries));
            let mut sorted = all.clone().next().map_or_else(Vec::new, |&any| vec![any; self.count]);
            all.for_each(|entry| starts[key(entry) + 1] += 1);
            (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
            let mut names_start = 0;
            for group in &self.groups {
                for entry in &group.entries {
                    let next = &mut starts[key(entry)];
                    sorted[*next as usize] = Entry { name_offset: names_start + entry.name_offset, ..*entry };
                    *next += 1;
                    self.index_of[entry.id.index()].store(*next, Relaxed);
                }
                names_start += group.names_size as u32;
            }
            sorted
        })
    }

    #[inline]
    pub fn index_of(&self, id: SymbolId) -> u32 {
        self.order();
        self.index_of.get(id.index()).map_or(0, |index| index.load(Relaxed))
    }

    /// The names in input order, each with its index in the table.
    pub fn names(&self) -> impl Iterator<Item = (&'static [u8], u32)> {
        self.groups
            .iter()
            .flat_map(|group| group.names.iter().zip(&group.entries))
            .map(|(name, entry)| (*name, self.index_of(entry.id)))
    }

    pub fn sections(&self, program: &Program) -> Vec<MadeSection> {
        if !program.mode.is_dynamic {
            return Vec::new();
        }
        let symbols = [1]
            .into_iter()
            .chain((0..self.count).step_by(SYMBOLS_IN_A_PIECE).map(|first| SYMBOLS_IN_A_PIECE.min(self.count - first)));
        let strings = self.groups.iter().map(|group| group.names_size).chain([self.other_strings.bytes.len() as u64]);
        let mut sections = vec![
            MadeSection::new(Made::DynamicSymbols, symbols.map(|count| count as u64 * SYM_SIZE).collect()).with_info(1),
            MadeSection::new(Made::DynamicStrings, strings.collect()),
        ];
        let style = program.config.hash_style;
        sections.extend(
            MadeSection::whole(Made::GnuHash, hash_tables::gnu_size(self)).filter(|_| style != HashStyle::Sysv),
        );
        sections.extend(
            MadeSection::whole(Made::SysvHash, hash_tables::sysv_size(self)).filter(|_| style != HashStyle::Gnu),
        );
        sections.extend(self.versions.sections(self.count + 1));
        sections
    }

    pub fn write_symbols(&self, image: &Image, piece: usize, out: &mut [Sym]) {
        let Some(chunk) = piece.checked_sub(1) else { return out.fill(Sym::default()) };
        let entries = &self.order()[chunk * SYMBOLS_IN_A_PIECE..];
        let global = |at: usize| entries.get(at).map(|entry| image.program.symbols.get(entry.id));
        for (at, (out, entry)) in out.iter_mut().zip(entries).enumerate() {
            // They are in the order of their hashes, so every step of a lookup misses the cache.
            global(at + 16).inspect(|&far| prefetch(far));
            if let Some(near) = global(at + 8) {
                image.locator.prefetch(near.binding().section);
                near.owner().sym(image.program.files).inspect(|&sym| prefetch(sym));
            }
            *out = Record::of_global(image, entry.id).encode(entry.name_offset);
        }
    }

    pub fn write_versions(&self, out: &mut [u8]) {
        write_all(
            out,
            [version::LOCAL].into_iter().chain(self.order().iter().map(|entry| entry.version)).map(u16::to_le_bytes),
        );
    }

    pub fn write_strings(&self, piece: usize, out: &mut [u8]) {
        match self.groups.get(piece) {
            Some(group) => write_names(out, group.names.iter().copied()),
            None => out.copy_from_slice(&self.other_strings.bytes),
        }
    }
}

impl Group {
    fn of(program: &Program, ids: impl Iterator<Item = SymbolId>, is_copied: impl Fn(SymbolId) -> bool) -> Self {
        let mut group = Self::default();
        for id in ids {
            let (global, mut name) = (program.symbols.get(id), program.files.names.get(id));
            let (owner, is_defined) = (global.owner(), global.is_defined());
            match owner {
                Owner::Library(file, index) => {
                    name = program.files.libraries[file].name(&program.files.libraries[file].symbols[index])
                }
                Owner::Object(file, _) | Owner::Undefined(file, _)
                    if !program.files.objects[file].versioned.is_empty() =>
                {
                    name = &name[..memchr::memchr(b'@', name).unwrap_or(name.len())];
                }
                _ => {}
            }
            let is_hashed = is_defined || needs_of(program, id).contains(Needs::CANONICAL) || is_copied(id);
            let version = if is_defined { global.version() } else { version::GLOBAL };
            group.entries.push(Entry {
                id,
                name_offset: group.names_size as u32,
                hash: hash_tables::gnu_hash(name),
                version,
                is_hashed,
            });
            group.names.push(name);
            group.unhashed += usize::from(!is_hashed);
            group.names_size += name.len() as u64 + 1;
        }
        group
    }
}
