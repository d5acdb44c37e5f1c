//! The entries of `MEMORY` and `PHDRS`.

use object::elf;

use super::Parser;
use crate::diagnostic::Result;
use crate::script::ast::{Attributes, Expr, Phdr, Region};
use crate::script::cursor::Alphabet;

impl Parser<'_, '_> {
    pub(super) fn region(&mut self) -> Result<Region> {
        let location = self.cursor.location();
        let name = self.cursor.word(Alphabet::Name, "a region")?;
        let [accepts, rejects] = if self.cursor.eat("(") { self.region_attributes()? } else { Default::default() };
        self.cursor.expect(":")?;
        let origin = self.region_bound(["ORIGIN", "org", "o"])?;
        self.cursor.eat(",");
        let length = self.region_bound(["LENGTH", "len", "l"])?;
        Ok(Region { name, accepts, rejects, origin, length, location })
    }

    /// `rw!x)`, as what is accepted and what is rejected.
    fn region_attributes(&mut self) -> Result<[Attributes; 2]> {
        let mut sides = [Attributes::default(); 2];
        let mut side = 0;
        while !self.cursor.eat(")") {
            match self.cursor.rest().first().map(u8::to_ascii_lowercase) {
                Some(b'!') => side ^= 1,
                Some(b'r') => sides[side].read_only = true,
                Some(b'w') => sides[side].writable = true,
                Some(b'x') => sides[side].executable = true,
                Some(b'a') => sides[side].allocated = true,
                Some(b'i' | b'l') => sides[side].initialized = true,
                _ => return Err(self.cursor.expected("a memory region attribute")),
            }
            self.cursor.advance(1);
        }
        Ok(sides)
    }

    fn region_bound(&mut self, spellings: [&str; 3]) -> Result<Expr> {
        if !spellings.into_iter().any(|keyword| self.cursor.eat_keyword(keyword)) {
            return Err(self.cursor.expected(spellings[0]));
        }
        self.cursor.expect("=")?;
        self.expr()
    }

    pub(super) fn phdr(&mut self) -> Result<Phdr> {
        let kinds = [
            ("PT_NULL", elf::PT_NULL),
            ("PT_LOAD", elf::PT_LOAD),
            ("PT_DYNAMIC", elf::PT_DYNAMIC),
            ("PT_INTERP", elf::PT_INTERP),
            ("PT_NOTE", elf::PT_NOTE),
            ("PT_SHLIB", elf::PT_SHLIB),
            ("PT_PHDR", elf::PT_PHDR),
            ("PT_TLS", elf::PT_TLS),
            ("PT_GNU_EH_FRAME", elf::PT_GNU_EH_FRAME),
            ("PT_GNU_STACK", elf::PT_GNU_STACK),
            ("PT_GNU_RELRO", elf::PT_GNU_RELRO),
            ("PT_GNU_PROPERTY", elf::PT_GNU_PROPERTY),
            ("PT_GNU_SFRAME", elf::PT_GNU_SFRAME),
        ];
        let location = self.cursor.location();
        let name = self.cursor.word(Alphabet::Name, "a segment")?;
        let kind = match self.choice(&kinds) {
            Some(kind) => kind.0,
            None => self.number("a program header type")?,
        };
        let (has_file_header, has_program_headers) = (false, false);
        let mut phdr =
            Phdr { name, kind, has_file_header, has_program_headers, load_address: None, flags: None, location };
        loop {
            if self.cursor.eat_keyword("FILEHDR") {
                phdr.has_file_header = true;
            } else if self.cursor.eat_keyword("PHDRS") {
                phdr.has_program_headers = true;
            } else if let Some(address) = self.attribute("AT")? {
                phdr.load_address = Some(address);
            } else if let Some(flags) = self.attribute("FLAGS")? {
                phdr.flags = Some(flags);
            } else {
                return self.cursor.expect(";").map(|()| phdr);
            }
        }
    }
}
