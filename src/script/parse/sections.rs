//! `SECTIONS`: output section descriptions and overlays.

use object::elf;

use super::Parser;
use crate::diagnostic::Result;
use crate::script::ast::{
    Command, Constraint, Expr, ExprKind, Fill, Insert, OutputCommand, OutputSection, Overlay, SectionKind, Sections,
    SectionsCommand,
};
use crate::script::cursor::Alphabet;
use crate::text::hex_bytes;

const SECTION_KINDS: [&str; 7] = ["NOLOAD", "READONLY", "TYPE", "COPY", "INFO", "DSECT", "OVERLAY"];

impl Parser<'_, '_> {
    pub(super) fn sections(&mut self) -> Result<Sections> {
        let commands = self.block(Self::sections_command)?.into_iter().flatten().collect();
        while self.cursor.eat(";") {}
        let location = self.cursor.location();
        if !self.cursor.eat_keyword("INSERT") {
            return Ok(Sections { commands, insert: None });
        }
        let after = self.choice(&[("AFTER", true), ("BEFORE", false)]);
        let after = after.ok_or_else(|| self.cursor.expected("AFTER or BEFORE"))?;
        let section = self.cursor.word(Alphabet::Name, "a section")?;
        Ok(Sections { commands, insert: Some(Insert { after, section, location }) })
    }

    fn sections_command(&mut self) -> Result<Option<SectionsCommand>> {
        Ok(Some(if let Some(name) = self.class_definition()? {
            SectionsCommand::Class(name)
        } else if let Some(assignment) = self.assignment()? {
            SectionsCommand::Assign(assignment)
        } else if let Some(assert) = self.assert()? {
            SectionsCommand::Assert(assert)
        } else if self.cursor.eat_keyword("ENTRY") {
            let entry = self.argument("a symbol")?;
            self.commands.push(Command::Entry(entry));
            return Ok(None);
        } else if self.cursor.peek(Alphabet::Name) == b"OVERLAY" {
            SectionsCommand::Overlay(Box::new(self.overlay()?))
        } else {
            SectionsCommand::Output(Box::new(self.output_section()?))
        }))
    }

    fn named_section(&mut self) -> Result<OutputSection> {
        let location = self.cursor.location();
        Ok(OutputSection::new(self.cursor.word(Alphabet::Name, "an output section")?, location))
    }

    pub(super) fn output_section(&mut self) -> Result<OutputSection> {
        let mut section = self.named_section()?;
        if self.cursor.at("{") {
            return Err(self.cursor.expected("':'"));
        } else if !self.cursor.at(":") && !self.at_section_kind() {
            section.address = Some(self.expr()?);
        }
        if self.cursor.eat("(") {
            self.closed(|parser| parser.section_kind(&mut section))?;
        }
        self.cursor.expect(":")?;
        while !self.cursor.at("{") {
            self.section_attribute(&mut section)?;
        }
        self.section_body(&mut section)?;
        self.section_placement(&mut section)?;
        Ok(section)
    }

    /// Tells `(NOLOAD)` and its kin from an address in parentheses.
    pub(super) fn at_section_kind(&self) -> bool {
        let is_next = |keyword: &str| {
            let following = self.cursor.after(1).strip_prefix(keyword.as_bytes());
            following.is_some_and(|text| matches!(text.trim_ascii_start(), [b')' | b'(' | b'=', ..]))
        };
        self.cursor.at("(") && (self.cursor.after(1).starts_with(b")") || SECTION_KINDS.into_iter().any(is_next))
    }

    fn section_kind(&mut self, section: &mut OutputSection) -> Result<()> {
        section.read_only = self.cursor.eat_keyword("READONLY");
        let is_wrapped = section.read_only && self.cursor.eat("(");
        if self.cursor.eat_pair("TYPE", "=") {
            section.kind = SectionKind::Type(self.section_type()?);
        } else if self.cursor.eat_keyword("NOLOAD") {
            section.kind = SectionKind::NoLoad;
        } else if ["COPY", "INFO", "DSECT", "OVERLAY"].into_iter().any(|keyword| self.cursor.eat_keyword(keyword)) {
            section.kind = SectionKind::NoAlloc;
        }
        if is_wrapped { self.cursor.expect(")") } else { Ok(()) }
    }

    fn section_type(&mut self) -> Result<Expr> {
        let location = self.cursor.location();
        let types = [
            ("SHT_PROGBITS", elf::SHT_PROGBITS),
            ("SHT_STRTAB", elf::SHT_STRTAB),
            ("SHT_NOTE", elf::SHT_NOTE),
            ("SHT_NOBITS", elf::SHT_NOBITS),
            ("SHT_INIT_ARRAY", elf::SHT_INIT_ARRAY),
            ("SHT_FINI_ARRAY", elf::SHT_FINI_ARRAY),
            ("SHT_PREINIT_ARRAY", elf::SHT_PREINIT_ARRAY),
        ];
        match self.choice(&types) {
            Some(kind) => Ok(Expr { kind: ExprKind::Number(kind.0.into()), location }),
            None if self.cursor.at("SHT_") => Err(self.cursor.expected("a known section type")),
            None => self.expr(),
        }
    }

    fn section_attribute(&mut self, section: &mut OutputSection) -> Result<()> {
        let constraints = [("ONLY_IF_RO", Constraint::OnlyIfReadOnly), ("ONLY_IF_RW", Constraint::OnlyIfReadWrite)];
        if let Some(address) = self.attribute("AT")? {
            section.load_address = Some(address);
        } else if let Some(align) = self.attribute("ALIGN")? {
            section.align = Some(align);
        } else if let Some(align) = self.attribute("SUBALIGN")? {
            section.subalign = Some(align);
        } else if self.cursor.eat_keyword("ALIGN_WITH_INPUT") {
            section.align_with_input = true;
        } else {
            section.constraint = Some(self.choice(&constraints).ok_or_else(|| self.cursor.expected("'{'"))?);
        }
        Ok(())
    }

    fn section_body(&mut self, section: &mut OutputSection) -> Result<()> {
        section.commands = self.block(Self::output_command)?.into_iter().flatten().collect();
        Ok(())
    }

    /// What follows the closing brace.
    fn section_placement(&mut self, section: &mut OutputSection) -> Result<()> {
        loop {
            if self.cursor.eat(">") {
                section.region = Some(self.cursor.word(Alphabet::Name, "a region")?);
            } else if self.cursor.eat_pair("AT", ">") {
                section.load_region = Some(self.cursor.word(Alphabet::Name, "a region")?);
            } else if self.cursor.eat(":") {
                section.phdrs.push(self.cursor.word(Alphabet::Name, "a segment")?);
            } else if self.cursor.eat("=") {
                section.fill = Some(self.fill()?);
            } else if section.load_address.is_some() && section.load_region.is_some() {
                return Err(section.location.error("section can't have both LMA and a load region"));
            } else {
                return Ok(());
            }
        }
    }

    fn output_command(&mut self) -> Result<Vec<OutputCommand>> {
        let location = self.cursor.location();
        let sizes = [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];
        // These mean nothing for ELF.
        let idle = ["CONSTRUCTORS", "CREATE_OBJECT_SYMBOLS", "LINKER_VERSION"];
        Ok(vec![if let Some(assignment) = self.assignment()? {
            OutputCommand::Assign(assignment)
        } else if let Some(assert) = self.assert()? {
            OutputCommand::Assert(assert)
        } else if let Some(size) = self.call_choice(&sizes) {
            OutputCommand::Data { size, value: self.closed(Self::expr)?, location }
        } else if self.cursor.eat_call("FILL") {
            OutputCommand::Fill(self.closed(Self::fill)?)
        } else if self.cursor.eat_keyword("ASCIZ") {
            OutputCommand::Bytes(c_string(&self.cursor.word(Alphabet::Path, "a string")?))
        } else if idle.into_iter().any(|keyword| self.cursor.eat_keyword(keyword)) {
            return Ok(Vec::new());
        } else {
            return Ok(self.input_sections(true)?.into_iter().map(OutputCommand::Inputs).collect());
        }])
    }

    fn fill(&mut self) -> Result<Fill> {
        let word = self.cursor.peek(Alphabet::Symbol);
        let digits = word.strip_prefix(b"0x").or(word.strip_prefix(b"0X")).unwrap_or_default();
        // A bare hexadecimal number is as many bytes as it spells out. Any other expression is four.
        let Some(bytes) = hex_bytes(digits) else { return self.expr().map(Fill::Value) };
        if bytes.len() > 4 {
            self.cursor.advance(word.len());
        } else {
            let value = self.expr()?;
            if !matches!(value.kind, ExprKind::Number(_)) {
                return Ok(Fill::Value(value));
            }
        }
        Ok(Fill::Bytes(bytes))
    }

    fn overlay(&mut self) -> Result<Overlay> {
        let mut shared = self.named_section()?;
        let address = (!self.cursor.at(":")).then(|| self.expr()).transpose()?;
        self.cursor.expect(":")?;
        let no_cross_refs = self.cursor.eat_keyword("NOCROSSREFS");
        shared.load_address = self.attribute("AT")?;
        shared.subalign = self.attribute("SUBALIGN")?;
        let mut sections = self.block(|parser| {
            let mut section = parser.named_section()?;
            parser.section_body(&mut section)?;
            parser.section_placement(&mut section)?;
            Ok(section)
        })?;
        self.section_placement(&mut shared)?;
        for section in &mut sections {
            section.subalign.clone_from(&shared.subalign);
            section.region.clone_from(&shared.region);
            section.load_region.clone_from(&shared.load_region);
            section.fill = section.fill.take().or_else(|| shared.fill.clone());
            if section.phdrs.is_empty() {
                section.phdrs.clone_from(&shared.phdrs);
            }
        }
        Ok(Overlay { address, load_address: shared.load_address, no_cross_refs, sections, location: shared.location })
    }
}

/// Replaces `\n`, `\r`, `\t` and octal escapes, and adds the terminator.
fn c_string(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match text {
            [] => break,
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'0'..=b'7', ..] => {
                let digits = text[1..].iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7'));
                digits.fold((0, 1), |(byte, length), digit| (byte << 3 | (digit - b'0'), length + 1))
            }
            [b'\\', byte, ..] => (*byte, 2),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    bytes.push(0);
    bytes
}
