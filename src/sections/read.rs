//! Turning one object's section headers into records.

use super::placement::{Home, Placement, Scratch, Slot, is_in_family};
use super::registry::{Memo, Registry};
use super::{Contents, Fate, Kind, MergeKey, Mergeable, ObjectSections, Section, Traits, decode};
use crate::args::{Config, Optimize, OutputKind, Strip};
use crate::diagnostic::Result;
use crate::elf::{self, LE, Shdr, ShdrFields, SymFields};
use crate::input::{Files, Object, malformed};
use crate::sys::cpu::prefetch;
use crate::{bail, gdb_index};

const LARGEST_ALIGNMENT: u64 = 1 << 32;
/// No processor addresses more, and sums of such sizes cannot wrap unnoticed.
pub const LARGEST_SECTION: u64 = 1 << 56;

/// Offsets in a mergeable section take 32 bits, with room for an end marker.
const LARGEST_MERGED: u32 = 1 << 31;

/// One thread's state.
pub struct Reader<'a> {
    config: &'a Config,
    files: &'a Files,
    placement: &'a Placement,
    merge_keys: &'a Registry<MergeKey>,
    scratch: Scratch,
    known_keys: Memo<MergeKey>,
    /// What the current object leaves until all its sections are known: header indices, and positions.
    late_relocations: Vec<usize>,
    reversed: Vec<u32>,
    /// The positions of the sections that have yet to get their slots, and the names of those.
    unslotted: (Vec<u32>, Vec<&'static [u8]>),
    merges: bool,
}

impl<'a> Reader<'a> {
    pub fn new(
        config: &'a Config,
        files: &'a Files,
        placement: &'a Placement,
        merge_keys: &'a Registry<MergeKey>,
    ) -> Self {
        let (scratch, known_keys, late_relocations, reversed, unslotted) = Default::default();
        // Under `-r` the last link merges in any case.
        let merges = if config.is_relocatable() {
            config.optimize >= Optimize::MergeTails
        } else {
            config.optimize != Optimize::NoMerging
        };
        Self {
            config,
            files,
            placement,
            merge_keys,
            scratch,
            known_keys,
            late_relocations,
            reversed,
            unslotted,
            merges,
        }
    }

    pub fn read(&mut self, index: usize, first_id: u32) -> Result<ObjectSections> {
        let object = &self.files.objects[index];
        let headers = object.elf.headers;
        let mut out = ObjectSections { first_id, by_header: vec![Fate::IGNORED; headers.len()], ..Default::default() };
        let mut lost_groups = 0;
        for group in &object.groups {
            let fate = if self.files.names.keeps_group(index, group) { Fate::IGNORED } else { Fate::DISCARDED };
            lost_groups += usize::from(fate == Fate::DISCARDED && !group.members.is_empty());
            for member in group.members {
                let member = out.by_header.get_mut(member.get(LE) as usize);
                *member.ok_or_else(|| malformed("a section group has an invalid member"))? = fate;
            }
        }
        out.sections.reserve_exact(object.section_room.saturating_sub(lost_groups));
        self.late_relocations.clear();
        self.reversed.clear();
        self.unslotted.0.clear();
        self.unslotted.1.clear();

        for (at, header) in headers.iter().enumerate().skip(1) {
            if let Some(ahead) = headers.get(at + 16).filter(|_| out.by_header[at + 16] != Fate::DISCARDED) {
                prefetch(object.elf.section_names.as_ptr().wrapping_add(ahead.sh_name.get(LE) as usize));
            }
            if out.by_header[at] == Fate::DISCARDED {
                continue;
            }
            match header.kind() {
                elf::SHT_RELA | elf::SHT_CREL if header.info() as usize > at => self.late_relocations.push(at),
                elf::SHT_RELA | elf::SHT_CREL => attach_relocations(object, header, &mut out)?,
                elf::SHT_NULL | elf::SHT_GROUP | elf::SHT_SYMTAB | elf::SHT_STRTAB | elf::SHT_SYMTAB_SHNDX => {}
                _ => out.by_header[at] = self.add_section(object, at, &mut out)?,
            }
        }
        let (positions, names) = &self.unslotted;
        self.placement.named_slots(names, |at, slot| out.sections[positions[at] as usize].slot = slot);
        for &at in &self.late_relocations {
            attach_relocations(object, &headers[at], &mut out)?;
        }
        for &position in &self.reversed {
            let section = &mut out.sections[position as usize];
            decode::reverse_pointers(section)
                .map_err(|error| object.elf.bad_section(&headers[section.header as usize], error))?;
        }
        self.add_commons(object, &mut out)?;
        if self.config.gc_sections {
            tie_groups(object, &mut out);
        }
        tie_link_order(object, &mut out);
        if self.config.is_relocatable() {
            self.prepare_for_next_link(object, &mut out);
        }
        Ok(out)
    }

    #[inline]
    fn add_section(&mut self, object: &Object, at: usize, out: &mut ObjectSections) -> Result<Fate> {
        let header = &object.elf.headers[at];
        let name_onward = object.elf.section_names.get(header.sh_name.get(LE) as usize..);
        let name_onward = name_onward.ok_or_else(|| malformed("a section has an invalid name"))?;
        let (mut traits, mut kind, mut is_legacy) = (Traits::from_elf(header.flags()), Kind::Plain, false);
        let position = out.sections.len() as u32;
        let is_ordinary =
            matches!(header.kind(), elf::SHT_PROGBITS | elf::SHT_NOBITS) && !header.flags().contains(elf::SHF_EXCLUDE);
        let slot = match self.placement.by_family(name_onward).filter(|_| is_ordinary) {
            Some(slot) => slot,
            None => {
                let name = decode::plain_name(object.elf.section_name(header));
                if self.consume(object, header, name, out)? {
                    return Ok(Fate::IGNORED);
                }
                let Some(placed) = self.placement.place(Some(&object.file), name, header.flags(), &mut self.scratch)
                else {
                    return Ok(Fate::DISCARDED);
                };
                traits |= traits_of_name(header, name) | if placed.keep { Traits::ROOT } else { Traits::empty() };
                out.has_macro_tables |= name == super::macro_tables::NAME;
                is_legacy = traits.contains(Traits::DEBUG) && name_onward.starts_with(decode::LEGACY_PREFIX);
                if name == b".eh_frame" {
                    kind = Kind::EhFrame;
                } else if self.config.gdb_index && gdb_index::NAME_SECTIONS.contains(&name) {
                    kind = Kind::Unused;
                } else if is_old_list(name) && self.placement.is_array(placed.home) {
                    self.reversed.push(position);
                }
                traits.set(Traits::GROUPED, placed.home == Home::Slot(Slot::ALONE));
                match placed.home {
                    Home::Named(name) if !(self.merges && traits.contains(Traits::MERGE)) => {
                        self.unslotted.0.push(position);
                        self.unslotted.1.push(name);
                        Slot(0)
                    }
                    home => self.placement.slot(home),
                }
            }
        };

        let (contents, align) = match header.kind() {
            elf::SHT_NOBITS => (Contents::Zeros(header.size()), header.align()),
            _ if header.flags().contains(elf::SHF_COMPRESSED) || is_legacy => {
                let decoded = decode::decompress(header, object.elf.contents(header)?);
                let (bytes, align) =
                    decoded.map_err(|error| object.elf.bad_section(header, format_args!("is corrupt: {error}")))?;
                (Contents::Bytes(bytes), align)
            }
            _ => (Contents::Bytes(object.elf.contents(header)?), header.align()),
        };
        let mut section =
            Section { contents, relocs: &[], header: at as u32, slot, ordinal: 0, traits, align_log2: 0, kind };
        section.align_log2 =
            check_shape(section.size(), align).map_err(|fault| object.elf.bad_section(header, fault))?;
        if kind == Kind::EhFrame {
            // A gap between two tables would read as their end.
            (section.ordinal, section.align_log2) = (out.eh_frames.len() as u32, 0);
            out.eh_frames.push(position);
        } else if self.merges && traits.contains(Traits::MERGE) {
            self.make_mergeable(object, header, &mut section, out)?;
        }
        out.sections.push(section);
        Ok(Fate::kept(out.id(position), &section))
    }

    /// Takes what the link needs from a section that does not reach the output, and says whether it is one.
    fn consume(&self, object: &Object, header: &Shdr, name: &[u8], out: &mut ObjectSections) -> Result<bool> {
        let is_alloc = header.flags().contains(elf::SHF_ALLOC);
        match (header.kind(), name) {
            // Only the weights of a call graph are relocated this way.
            (elf::SHT_REL, b".rel.llvm.call-graph-profile")
            | (elf::SHT_LLVM_CALL_GRAPH_PROFILE | elf::SHT_LLVM_LTO, _) => {}
            (elf::SHT_REL, _) => bail!("relocations without addends are not supported on {}", self.files.arch.name),
            // A tool that renumbers symbols without knowing this table leaves its link at zero.
            (elf::SHT_LLVM_ADDRSIG, _) if header.link() != 0 => {
                out.significant_addresses = Some(object.elf.contents(header)?)
            }
            (_, b".note.GNU-stack") => out.wants_executable_stack = header.flags().contains(elf::SHF_EXECINSTR),
            (_, b".note.gnu.property") => decode::properties(object.elf.contents(header)?, &mut out.properties)
                .map_err(|error| object.elf.bad_section(header, format_args!("is corrupt: {error}")))?,
            (kind, _) if let Some((_, read)) = self.files.arch.attributes.filter(|known| known.0 == kind) => {
                read(object.elf.contents(header)?, &mut out.properties)
                    .map_err(|error| object.elf.bad_section(header, format_args!("is corrupt: {error}")))?
            }
            // These describe one object, and would be false of the output.
            (_, b".note.gnu.build-id" | b".sframe") | (elf::SHT_LLVM_ADDRSIG, _) => {}
            _ if self.config.strip >= Strip::Debug && !is_alloc && is_debug(name) => {}
            // The rest are meant for the last link.
            _ if self.config.is_relocatable() => return Ok(false),
            (_, b".note.GNU-split-stack" | b".note.GNU-no-split-stack") | (elf::SHT_LLVM_DEPENDENT_LIBRARIES, _) => {}
            _ if header.flags().contains(elf::SHF_EXCLUDE) => {}
            _ if !is_alloc && name.starts_with(b".gnu.warning") => {
                out.has_warnings = true;
                // A library passes them on to the links that use it.
                return Ok(self.config.output_kind != OutputKind::Shared);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn make_mergeable(
        &mut self,
        object: &Object,
        header: &Shdr,
        section: &mut Section,
        out: &mut ObjectSections,
    ) -> Result<()> {
        let (Ok(size @ 1..=LARGEST_MERGED), Ok(entry_size @ 1..)) =
            (u32::try_from(section.bytes().len()), u32::try_from(header.entry_size()))
        else {
            return Ok(());
        };
        if section.slot == Slot::ALONE || section.traits.intersects(Traits::WRITE | Traits::TLS | Traits::LINK_ORDER) {
            return Ok(());
        }
        if size % entry_size != 0 {
            return Err(object.elf.bad_section(header, "has a size that is not a multiple of its entries'"));
        }
        let is_strings = section.traits.contains(Traits::STRINGS);
        let key = MergeKey { slot: section.slot, entry_size, align_log2: section.align_log2, is_strings };
        (section.kind, section.ordinal) = (Kind::Mergeable, out.mergeable.len() as u32);
        let group = self.merge_keys.number(key, &mut self.known_keys);
        out.mergeable.push(Mergeable { position: out.sections.len() as u32, group, size });
        Ok(())
    }

    fn prepare_for_next_link(&self, object: &Object, out: &mut ObjectSections) {
        for position in 0..out.sections.len() {
            // A header has room for one link, and `.text` is the one section that most objects have in common.
            let section = &out.sections[position];
            let is_placed_by_script = self.placement.rule(section.slot).is_some();
            let can_share = |described: &Section| {
                described.slot != Slot::ALONE && (is_placed_by_script || described.name(object) == b".text")
            };
            if out.linked_to(object, section).is_some_and(|id| !can_share(out.get(id))) {
                out.sections[position].slot = Slot::ALONE;
            }
            // That link may yet find a `__start_` symbol for it.
            let traits = &mut out.sections[position].traits;
            if *traits & (Traits::C_NAME | Traits::LINK_ORDER) == Traits::C_NAME && !self.config.z.start_stop_gc {
                *traits |= Traits::ROOT;
            }
        }
    }

    /// Every common symbol gets space. Resolution later marks that of the losers as unused.
    fn add_commons(&mut self, object: &Object, out: &mut ObjectSections) -> Result<()> {
        let first = out.sections.len() as u32;
        for &index in &object.commons {
            let sym = &object.elf.symbols[index as usize];
            let mut traits = Traits::ALLOC | Traits::WRITE;
            traits.set(Traits::TLS, sym.st_type() == elf::STT_TLS);
            traits.set(Traits::LARGE, sym.shndx() == elf::SHN_X86_64_LCOMMON);
            let align_log2 = check_shape(sym.size(), sym.value())
                .map_err(|fault| malformed(format_args!("a common symbol {fault}")))?;
            let (contents, slot) = (Contents::Zeros(sym.size()), Slot(0));
            let mut section =
                Section { contents, relocs: &[], header: 0, slot, ordinal: 0, traits, align_log2, kind: Kind::Plain };
            match self.placement.place(Some(&object.file), section.name(object), traits.to_elf(), &mut self.scratch) {
                Some(placed) if !self.config.keeps_commons() => section.slot = self.placement.slot(placed.home),
                _ => section.kind = Kind::Unused,
            }
            out.sections.push(section);
        }
        out.commons = first..out.sections.len() as u32;
        Ok(())
    }
}

/// The logarithm of a valid alignment.
#[inline]
fn check_shape(size: u64, align: u64) -> Result<u8, &'static str> {
    match align.max(1) {
        align if !align.is_power_of_two() || align > LARGEST_ALIGNMENT => {
            Err("has an alignment that is not a power of two up to 4 GiB")
        }
        _ if size > LARGEST_SECTION => Err("is too large"),
        align => Ok(align.trailing_zeros() as u8),
    }
}

fn is_debug(name: &[u8]) -> bool {
    name.starts_with(b".debug") || name.starts_with(b".stab")
}

fn is_old_list(name: &[u8]) -> bool {
    is_in_family(name, b".ctors") || is_in_family(name, b".dtors")
}

fn traits_of_name(header: &Shdr, name: &[u8]) -> Traits {
    let is_alloc = header.flags().contains(elf::SHF_ALLOC);
    let is_root = match header.kind() {
        elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY => true,
        elf::SHT_NOTE => !header.flags().contains(elf::SHF_GROUP),
        _ => {
            let families = [&b".init_array"[..], b".fini_array", b".preinit_array"];
            // Only notes that are not loaded refer to `.stapsdt.base`, and gdb ignores the probes of a file without it.
            matches!(name, b".init" | b".fini" | b".jcr" | b".stapsdt.base")
                || is_old_list(name)
                || families.iter().any(|family| is_in_family(name, family))
        }
    };
    let mut traits = Traits::empty();
    traits.set(Traits::ROOT, is_root);
    traits.set(Traits::C_NAME, elf::is_c_identifier(name));
    traits.set(Traits::DEBUG, !is_alloc && is_debug(name));
    traits
}

#[inline]
fn attach_relocations(object: &Object, header: &Shdr, out: &mut ObjectSections) -> Result<()> {
    let target = header.info() as usize;
    let fate = out.by_header.get_mut(target).ok_or_else(|| object.elf.bad_section(header, "relocates no section"))?;
    let Some(id) = fate.id() else { return Ok(()) };
    let section = &mut out.sections[(id.0 - out.first_id) as usize];
    let relocs = match header.kind() {
        elf::SHT_CREL => decode::compact_relocations(object.elf.contents(header)?)?,
        _ => object.elf.records(header)?,
    };
    if relocs.is_empty() {
        return Ok(());
    }
    if !section.relocs.is_empty() || section.bytes().is_empty() && section.size() != 0 {
        return Err(object.elf.bad_section(header, "relocates a section that has other relocations, or no contents"));
    }
    section.relocs = relocs;
    // Equal bytes need not stay equal once they are relocated.
    if section.kind == Kind::Mergeable {
        section.kind = Kind::Plain;
        *fate = Fate::kept(id, section);
    }
    Ok(())
}

/// A group's sections live or die together, as a ring. A group that is not loaded at all, such as debug macros, stays.
fn tie_groups(object: &Object, out: &mut ObjectSections) {
    let mut ring = Vec::new();
    for group in object.groups.iter().filter(|group| group.members.len() > 1) {
        ring.clear();
        ring.extend(
            group
                .members
                .iter()
                .filter_map(|member| Some(out.by_header[member.get(LE) as usize].id()?.0 - out.first_id)),
        );
        if ring.len() > 1 && ring.iter().any(|&position| out.sections[position as usize].is_alloc()) {
            out.dependents.extend(ring.iter().copied().zip(ring.iter().copied().cycle().skip(1)));
        }
    }
}

/// A section with `SHF_LINK_ORDER` describes another, and goes wherever that goes.
fn tie_link_order(object: &Object, out: &mut ObjectSections) {
    for position in 0..out.sections.len() {
        let section = out.sections[position];
        if !section.traits.contains(Traits::LINK_ORDER) {
            continue;
        }
        match out.linked_to(object, &section) {
            Some(described) => out.dependents.push((described.0 - out.first_id, position as u32)),
            None if object.elf.headers[section.header as usize].link() == 0 => {
                out.sections[position].traits -= Traits::LINK_ORDER
            }
            None => {
                (out.sections[position].kind, out.by_header[section.header as usize]) = (Kind::Unused, Fate::DISCARDED)
            }
        }
    }
    out.dependents.sort_unstable();
    for &(position, _) in &out.dependents {
        out.sections[position as usize].traits |= Traits::HAS_DEPENDENTS;
    }
}
