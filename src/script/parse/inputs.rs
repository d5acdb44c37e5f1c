//! Input section descriptions, such as `KEEP(*crtend.o(SORT(.ctors.*)))`.

use bstr::ByteSlice;
use object::elf;

use super::Parser;
use super::expr::parse_number;
use crate::diagnostic::Result;
use crate::script::ast::{FilePattern, InputSections, Location, SectionPattern, SortKey};
use crate::script::cursor::Alphabet;
use crate::script::pattern::Pattern;

const SORTS: &[(&str, SortKey)] = &[
    ("SORT", SortKey::Name),
    ("SORT_BY_NAME", SortKey::Name),
    ("SORT_BY_ALIGNMENT", SortKey::Alignment),
    ("SORT_BY_INIT_PRIORITY", SortKey::InitPriority),
    ("SORT_NONE", SortKey::None),
];

impl Parser<'_, '_> {
    /// One description, or all those of a `CLASS`. None for `SORT(CONSTRUCTORS)`, which means nothing for ELF.
    pub(super) fn input_sections(&mut self, allows_class: bool) -> Result<Vec<InputSections>> {
        let location = self.cursor.location();
        let keep = self.cursor.eat_call("KEEP");
        let [with_flags, without_flags] =
            if self.cursor.eat_call("INPUT_SECTION_FLAGS") { self.closed(Self::section_flags)? } else { [0, 0] };
        let mut described = match self.class_reference(allows_class)? {
            Some(members) => members,
            None => Vec::from_iter(self.file_and_sections(location)?),
        };
        if keep {
            self.cursor.expect(")")?;
        }
        for inputs in &mut described {
            inputs.keep |= keep;
            inputs.with_flags |= with_flags;
            inputs.without_flags |= without_flags;
        }
        Ok(described)
    }

    fn file_and_sections(&mut self, location: Location) -> Result<Option<InputSections>> {
        let file_sort = self.call_choice(SORTS);
        let excluded = self.excluded_files()?;
        let file = self.cursor.word(Alphabet::Path, "a file pattern")?;
        if file_sort.is_some() {
            self.cursor.expect(")")?;
        }
        let mut patterns = Vec::new();
        if self.cursor.eat("(") {
            self.list(|parser| parser.section_pattern(&mut patterns))?;
        } else {
            patterns.push(SectionPattern { names: vec![Pattern::new(b"*")], ..no_sections() });
        }
        patterns.iter_mut().for_each(|pattern| pattern.exclude_files.extend_from_slice(&excluded));
        Ok((file != b"CONSTRUCTORS").then(|| InputSections {
            file: file_pattern(&file),
            sort_files: file_sort == Some(SortKey::Name),
            patterns,
            keep: false,
            with_flags: 0,
            without_flags: 0,
            class: None,
            location,
        }))
    }

    /// Reads one pattern with its wrappers. Neighbours that are wrapped alike are sorted as one, as in GNU ld.
    fn section_pattern(&mut self, patterns: &mut Vec<SectionPattern>) -> Result<()> {
        let location = self.cursor.location();
        let mut next = no_sections();
        let mut wrappers = 0;
        loop {
            next.exclude_files.extend(self.excluded_files()?);
            if let Some(key) = self.call_choice(SORTS) {
                next.sort.push(key);
            } else if self.cursor.eat_call("REVERSE") {
                next.reverse = true;
            } else {
                break;
            }
            wrappers += 1;
        }
        if next.sort.len() > 2 {
            return Err(location.error("sorting commands nest at most two deep"));
        } else if next.reverse && next.sort.is_empty() {
            next.sort.push(SortKey::Name);
        }
        loop {
            next.names.push(Pattern::new(&self.cursor.word(Alphabet::Path, "a section pattern")?));
            if wrappers == 0 || self.cursor.at(")") {
                break;
            }
        }
        (0..wrappers).try_for_each(|_| self.cursor.expect(")"))?;
        match patterns.last_mut() {
            Some(last)
                if (&last.sort, last.reverse) == (&next.sort, next.reverse)
                    && last.exclude_files.is_empty()
                    && next.exclude_files.is_empty() =>
            {
                last.names.append(&mut next.names);
            }
            _ => patterns.push(next),
        }
        Ok(())
    }

    /// `EXCLUDE_FILE(...)`, if that is next.
    fn excluded_files(&mut self) -> Result<Vec<FilePattern>> {
        if !self.cursor.eat_keyword("EXCLUDE_FILE") {
            return Ok(Vec::new());
        }
        Ok(self.arguments("a file pattern")?.iter().map(|word| file_pattern(word)).collect())
    }

    /// `SHF_A & !SHF_B`, as the flags to have and to lack.
    fn section_flags(&mut self) -> Result<[u64; 2]> {
        let names = [
            ("SHF_WRITE", elf::SHF_WRITE),
            ("SHF_ALLOC", elf::SHF_ALLOC),
            ("SHF_EXECINSTR", elf::SHF_EXECINSTR),
            ("SHF_MERGE", elf::SHF_MERGE),
            ("SHF_STRINGS", elf::SHF_STRINGS),
            ("SHF_INFO_LINK", elf::SHF_INFO_LINK),
            ("SHF_LINK_ORDER", elf::SHF_LINK_ORDER),
            ("SHF_OS_NONCONFORMING", elf::SHF_OS_NONCONFORMING),
            ("SHF_GROUP", elf::SHF_GROUP),
            ("SHF_TLS", elf::SHF_TLS),
            ("SHF_COMPRESSED", elf::SHF_COMPRESSED),
            ("SHF_GNU_RETAIN", elf::SHF_GNU_RETAIN),
            ("SHF_EXCLUDE", elf::SHF_EXCLUDE),
            ("SHF_X86_64_LARGE", elf::SectionFlags(0x1000_0000)),
            ("SHF_AARCH64_PURECODE", crate::elf::SHF_AARCH64_PURECODE),
        ];
        let mut flags = [0, 0];
        loop {
            let lacks = self.cursor.eat("!");
            flags[usize::from(lacks)] |= match self.choice(&names) {
                Some(flag) => flag.0,
                None => self.number("a section flag")?,
            };
            if !self.cursor.eat("&") {
                return Ok(flags);
            }
        }
    }

    /// A number in place of the keyword that `what` describes.
    pub(super) fn number<T: TryFrom<u64>>(&mut self, what: &str) -> Result<T> {
        let word = self.cursor.peek(Alphabet::Symbol);
        let number = parse_number(word).and_then(|n| n.try_into().ok()).ok_or_else(|| self.cursor.expected(what))?;
        self.cursor.advance(word.len());
        Ok(number)
    }
}

fn no_sections() -> SectionPattern {
    SectionPattern { names: Vec::new(), exclude_files: Vec::new(), sort: Vec::new(), reverse: false }
}

fn file_pattern(word: &[u8]) -> FilePattern {
    match word.split_once_str(":") {
        None if word == b"*" => FilePattern::Any,
        None => FilePattern::Name(Pattern::new(word)),
        Some((b"", file)) => FilePattern::OutsideArchive(Pattern::new(file)),
        Some((archive, member)) => {
            let member = Pattern::new(if member.is_empty() { b"*" } else { member });
            FilePattern::Member { archive: Pattern::new(archive), member }
        }
    }
}
