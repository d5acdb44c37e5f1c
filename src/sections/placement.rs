//! Where an input section goes.
//!
//! The answer is a [`Slot`]: a list of input sections that is laid out as one stretch. A script's [`Rule`]s are
//! the first slots. A section that none of them takes goes to a slot named after its output section.

pub use super::rules::Rule;
use super::rules::{FileMemo, Matcher};
use crate::args::{Config, Orphans};
use crate::elf::{self, SectionFlags, ShdrFields};
use crate::input::{Files, InputFile};
use crate::interner::{BATCH, Interner, NOBODY};
use crate::parallel;
use crate::script::ast::{Constraint, OutputSection, Script, base_name};
use crate::script::outline::Outline;
use crate::script::pattern::Pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(pub u32);

impl Slot {
    /// Under `-r`: each section with this slot is an output section of its own, and keeps its name.
    pub const ALONE: Self = Self(u32::MAX);
}

/// Output sections that take `NAME` and `NAME.*`. Without rules, their slots have these indices. A longer name precedes its prefix.
const FAMILIES: [&[u8]; 13] = [
    b".text",
    b".rodata",
    b".data.rel.ro",
    b".gcc_except_table",
    b".bss.rel.ro",
    b".bss",
    b".data",
    b".tdata",
    b".tbss",
    b".ltext",
    b".lrodata",
    b".ldata",
    b".lbss",
];
const ARRAYS: [&[u8]; 2] = [b".init_array", b".fini_array"];
/// Kept apart under `-z keep-text-section-prefix`.
const TEXT_KINDS: [&[u8]; 6] =
    [b".text.hot", b".text.unknown", b".text.unlikely", b".text.startup", b".text.exit", b".text.split"];

pub struct Placement {
    pub outline: Outline,
    pub rules: Vec<Rule>,
    matcher: Matcher,
    /// The `KEEP` rules, which keep a section even if an earlier rule takes it.
    keeper: Matcher,
    discards_orphans: bool,
    /// `--unique`
    unique: Vec<Pattern>,
    /// The IDs give the slots, and so must decide no order.
    named: Interner,
    /// Whether a name's family alone decides.
    families_decide: bool,
    keeps_text_kinds: bool,
    keeps_ctors: bool,
    /// Under `-r` or `SECTIONS`.
    keeps_names: bool,
    keeps_groups: bool,
    /// `--enable-non-contiguous-regions`. Without it, sections spill only between the references to a class.
    spills_anywhere: bool,
}

/// One thread's working space.
#[derive(Default)]
pub struct Scratch {
    matcher: FileMemo,
    keeper: FileMemo,
}

/// Where a section goes, and whether it is kept even if nothing refers to it.
pub struct Placed {
    pub home: Home,
    pub keep: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Slot(Slot),
    /// The output section with this name. Its slot is quicker to look up together with others.
    Named(&'static [u8]),
}

/// Whether `name`, which may run on past its terminator, is `family` or starts with it and a dot.
#[inline(always)]
pub fn is_in_family(name: &[u8], family: &[u8]) -> bool {
    name.starts_with(family) && matches!(name.get(family.len()), None | Some(0 | b'.'))
}

impl Placement {
    pub fn new(config: &Config, script: &Script, files: &Files) -> Self {
        let script: &'static Script = Box::leak(Box::new(script.clone()));
        let placement = Self::of_outline(config, files, Outline::new(script, &|_| true));
        if placement.outline.descriptions.iter().all(|description| description.section.constraint.is_none()) {
            return placement;
        }
        let written = placement.constrained_with_writable_inputs(files);
        let applies = |section: &OutputSection| {
            let is_written = written.iter().any(|&other| std::ptr::eq(other, section));
            section.constraint.is_none_or(|constraint| is_written == (constraint == Constraint::OnlyIfReadWrite))
        };
        Self::of_outline(config, files, Outline::new(script, &applies))
    }

    fn of_outline(config: &Config, files: &Files, outline: Outline) -> Self {
        // Under `-r` each function's section outside a group can have a name of its own.
        let objects = files.objects.iter().take_while(|_| config.is_relocatable());
        let named = Interner::new(objects.map(|object| object.section_room.saturating_sub(object.groups.len())).sum());
        named.writer().intern(&FAMILIES, NOBODY);
        let keeps_text_kinds = config.z.keep_text_section_prefix;
        let keeps_names = config.is_relocatable() || outline.replaces_default;
        let (rules, unique) = (Rule::all(&outline), config.unique_sections.clone());
        Self {
            matcher: Matcher::new(rules.iter().enumerate()),
            keeper: Matcher::new(rules.iter().enumerate().filter(|(_, rule)| rule.inputs.keep && config.gc_sections)),
            discards_orphans: config.orphan_handling == Orphans::Discard && outline.replaces_default,
            families_decide: !keeps_text_kinds && !keeps_names && rules.is_empty() && unique.is_empty(),
            outline,
            rules,
            unique,
            named,
            keeps_text_kinds,
            keeps_names,
            keeps_groups: config.keeps_groups(),
            keeps_ctors: config.keep_ctors,
            spills_anywhere: config.enable_non_contiguous_regions,
        }
    }

    /// The descriptions with `ONLY_IF_RO` or `ONLY_IF_RW` that a writable section could go to.
    fn constrained_with_writable_inputs(&self, files: &Files) -> Vec<&'static OutputSection> {
        let detail = |index: usize| files.objects[index].file.detail();
        let found =
            parallel::map_with("Test constraints", files.objects.len(), detail, Scratch::default, |scratch, at| {
                let (object, mut found) = (&files.objects[at], Vec::new());
                for header in object.elf.headers.iter().filter(|header| header.flags().contains(elf::SHF_WRITE)) {
                    let (name, mut from) = (object.elf.section_name(header), 0);
                    let mut next =
                        |from| self.matcher.first(Some(&object.file), name, header.flags(), from, &mut scratch.matcher);
                    while let Some(rule) = next(from).filter(|&rule| self.described(rule).constraint.is_some()) {
                        found.push(rule);
                        from = rule + 1;
                    }
                }
                found
            });
        let rules: hashbrown::HashSet<usize> = found.into_iter().flatten().collect();
        rules.into_iter().map(|rule| self.described(rule)).collect()
    }

    fn described(&self, rule: usize) -> &'static OutputSection {
        self.outline.descriptions[self.rules[rule].description].section
    }

    /// `None` for a slot of sections that no script mentions.
    #[inline]
    pub fn rule(&self, slot: Slot) -> Option<&Rule> {
        self.rules.get(slot.0 as usize)
    }

    /// The quick answer for most sections, from the start of the name alone.
    #[inline]
    pub fn by_family(&self, name: &[u8]) -> Option<Slot> {
        let index = FAMILIES.iter().position(|family| is_in_family(name, family))?;
        self.families_decide.then_some(Slot(index as u32))
    }

    /// `None` discards the section. `file` is `None` for a section that the linker makes.
    pub fn place(
        &self,
        file: Option<&InputFile>,
        name: &'static [u8],
        flags: SectionFlags,
        scratch: &mut Scratch,
    ) -> Option<Placed> {
        // A group that stays must not share an output section.
        let stays_grouped = self.keeps_groups && flags.contains(elf::SHF_GROUP) && name != b".eh_frame";
        let Some(rule) = self.matcher.first(file, name, flags, 0, &mut scratch.matcher) else {
            let home = if stays_grouped { Home::Slot(Slot::ALONE) } else { Home::Named(self.output_name(file, name)) };
            return (!self.discards_orphans || file.is_none()).then_some(Placed { home, keep: false });
        };
        let keep = self.keeper.first(file, name, flags, rule, &mut scratch.keeper).is_some();
        let home = Home::Slot(if stays_grouped { Slot::ALONE } else { Slot(rule as u32) });
        (!self.described(rule).is_discard()).then_some(Placed { home, keep })
    }

    pub fn slot(&self, home: Home) -> Slot {
        match home {
            Home::Slot(slot) => slot,
            Home::Named(name) => self.slot_of_id(self.named.writer().intern_one(name, NOBODY)),
        }
    }

    /// Calls `found` with the position and the slot of each of the names of output sections.
    pub fn named_slots(&self, names: &[&'static [u8]], mut found: impl FnMut(usize, Slot)) {
        let mut writer = self.named.writer();
        for (batch, first) in names.chunks(BATCH).zip((0..).step_by(BATCH)) {
            writer.intern(batch, NOBODY).iter().zip(first..).for_each(|(name, at)| found(at, self.slot_of_id(name.id)));
        }
    }

    fn slot_of_id(&self, id: u32) -> Slot {
        Slot(self.rules.len() as u32 + id - 1)
    }

    /// Whether a script has a place for a section of the linker's own with this name.
    pub fn keeps_by_rule(&self, name: &[u8], flags: SectionFlags, scratch: &mut Scratch) -> bool {
        self.matcher
            .first(None, name, flags, 0, &mut scratch.matcher)
            .is_some_and(|it| !self.described(it).is_discard())
    }

    /// Where a section goes that does not fit in the output section of `slot`.
    pub fn next_slot(
        &self,
        file: &InputFile,
        name: &[u8],
        flags: SectionFlags,
        slot: Slot,
        scratch: &mut Scratch,
    ) -> Option<Slot> {
        let own = self.rule(slot).filter(|own| self.spills_anywhere || own.class().is_some())?;
        let mut next = |&last: &usize| self.matcher.first(Some(file), name, flags, last + 1, &mut scratch.matcher);
        let can_take =
            |rule: &Rule| rule.description > own.description && (self.spills_anywhere || rule.class() == own.class());
        let rule = std::iter::successors(next(&(slot.0 as usize)), next).find(|&rule| can_take(&self.rules[rule]))?;
        (!self.described(rule).is_discard()).then_some(Slot(rule as u32))
    }

    /// Whether `--unique` gives each orphan with this name an output section of its own. Sections that only work when
    /// they are joined never get one, and those that the default layout knows only if a pattern singles them out.
    pub fn is_unique(&self, name: &[u8]) -> bool {
        let is_in = |families: &[&[u8]]| families.iter().any(|family| is_in_family(name, family));
        let is_known = || !self.keeps_names && is_in(&FAMILIES);
        let is_joined = || {
            name.starts_with(b".debug")
                || is_in(&ARRAYS)
                || is_in(&[
                    b".init",
                    b".fini",
                    b".eh_frame",
                    b".ctors",
                    b".dtors",
                    b".preinit_array",
                    b".tm_clone_table",
                ])
        };
        let chooses = |pattern: &Pattern| pattern.matches(name) && !(pattern.matches_everything() && is_known());
        self.unique.iter().any(chooses) && !is_joined()
    }

    fn output_name(&self, file: Option<&InputFile>, name: &'static [u8]) -> &'static [u8] {
        let text_kinds = if self.keeps_text_kinds { &TEXT_KINDS[..] } else { &[] };
        let mut families = text_kinds.iter().chain(&FAMILIES).chain(&ARRAYS);
        match name {
            b"COMMON" => b".bss",
            b"LARGE_COMMON" => b".lbss",
            b".tcommon" => b".tbss",
            _ if self.keeps_names || self.is_unique(name) => name,
            _ if self.keeps_ctors && is_in_family(name, b".ctors") => b".ctors",
            _ if self.keeps_ctors && is_in_family(name, b".dtors") => b".dtors",
            // The start files' own lists hold only the markers that their code walks between.
            _ if is_in_family(name, b".ctors") && !file.is_some_and(is_start_file) => b".init_array",
            _ if is_in_family(name, b".dtors") && !file.is_some_and(is_start_file) => b".fini_array",
            _ => families.find(|family| is_in_family(name, family)).unwrap_or(&name),
        }
    }

    /// The output section's name for each slot.
    pub fn slot_names(&self) -> Vec<&'static [u8]> {
        let named = self.named.strings().into_iter().skip(1);
        (0..self.rules.len()).map(|rule| &self.described(rule).name[..]).chain(named).collect()
    }

    /// Whether a `.ctors` or `.dtors` section has joined an array that runs in the other direction.
    pub fn is_array(&self, home: Home) -> bool {
        match home {
            Home::Slot(slot) => {
                self.rule(slot).is_some() && ARRAYS.contains(&&self.described(slot.0 as usize).name[..])
            }
            Home::Named(name) => ARRAYS.contains(&name),
        }
    }
}

fn is_start_file(file: &InputFile) -> bool {
    let name = base_name(file.archive_and_name().1);
    let name = name.strip_prefix(b"clang_rt.").unwrap_or(name);
    name.starts_with(b"crtbegin") || name.starts_with(b"crtend")
}
