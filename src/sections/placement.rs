//! Where an input section goes.
//!
//! The answer is a [`Slot`]: a list of input sections that is laid out as one stretch. Each input description in a
//! script is a slot. A section that none of them takes goes to a slot named after its output section.

use super::registry::{Memo, Registry};
use crate::args::Config;
use crate::elf::SectionFlags;
use crate::input::InputFile;
use crate::script::ast::Script;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(pub u32);

impl Slot {
    /// Under `-r`: each section with this slot is an output section of its own, and keeps its name.
    pub const ALONE: Self = Self(u32::MAX);
}

/// Output sections that take `NAME` and `NAME.*`. Their slots have these indices. A longer name precedes its prefix.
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
    named: Registry<&'static [u8]>,
    /// Whether a name's family alone decides.
    families_decide: bool,
    keeps_text_kinds: bool,
    /// `-r`
    keeps_names: bool,
}

/// Where a section goes, and whether it is kept even if nothing refers to it.
pub struct Placed {
    pub slot: Slot,
    pub keep: bool,
}

/// Whether `name`, which may run on past its terminator, is `family` or starts with it and a dot.
#[inline(always)]
pub fn is_in_family(name: &[u8], family: &[u8]) -> bool {
    name.starts_with(family) && matches!(name.get(family.len()), None | Some(0 | b'.'))
}

impl Placement {
    pub fn new(config: &Config, _script: &Script) -> Self {
        let (named, mut memo) = (Registry::default(), Memo::new());
        for family in FAMILIES {
            named.number(family, &mut memo);
        }
        let keeps_text_kinds = config.z.keep_text_section_prefix;
        let keeps_names = config.is_relocatable();
        Self { named, families_decide: !keeps_text_kinds && !keeps_names, keeps_text_kinds, keeps_names }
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
        _flags: SectionFlags,
        memo: &mut Memo<&'static [u8]>,
    ) -> Option<Placed> {
        Some(Placed { slot: Slot(self.named.number(self.output_name(file, name), memo)), keep: false })
    }

    fn output_name(&self, file: Option<&InputFile>, name: &'static [u8]) -> &'static [u8] {
        let text_kinds = if self.keeps_text_kinds { &TEXT_KINDS[..] } else { &[] };
        let mut families = text_kinds.iter().chain(&FAMILIES).chain(&ARRAYS);
        match name {
            b"COMMON" => b".bss",
            b"LARGE_COMMON" => b".lbss",
            b".tcommon" => b".tbss",
            _ if self.keeps_names => name,
            // The start files' own lists hold only the markers that their code walks between.
            _ if is_in_family(name, b".ctors") && !file.is_some_and(is_start_file) => b".init_array",
            _ if is_in_family(name, b".dtors") && !file.is_some_and(is_start_file) => b".fini_array",
            _ => families.find(|family| is_in_family(name, family)).unwrap_or(&name),
        }
    }

    /// The output section's name for each slot.
    pub fn slot_names(&self) -> Vec<&'static [u8]> {
        self.named.keys()
    }

    /// Whether a `.ctors` or `.dtors` section in `slot` has joined an array that runs in the other direction.
    pub fn is_array(&self, slot: Slot, memo: &mut Memo<&'static [u8]>) -> bool {
        ARRAYS.into_iter().any(|name| self.named.number(name, memo) == slot.0)
    }
}

fn is_start_file(file: &InputFile) -> bool {
    let name = file.archive_and_name().1.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let name = name.strip_prefix(b"clang_rt.").unwrap_or(name);
    name.starts_with(b"crtbegin") || name.starts_with(b"crtend")
}
