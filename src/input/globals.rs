//! Interning one file's global names.

use super::object::malformed;
use super::parse::Candidate;
use super::{FileKind, InputFile, Library, Object, ObjectFile, Role, SymbolId, Versioned};
use crate::arch::Arch;
use crate::diagnostic::Result;
use crate::elf::{self, SymFields};
use crate::interner::{BATCH, NOBODY, Writer};
use crate::sys::cpu::prefetch;

/// The names that an archive's index lists for a member, with their IDs. They come in the order of its definitions, so
/// comparing with the next one saves hashing a name again.
#[derive(Default)]
pub struct Listed<'a> {
    pub names: &'static [&'static [u8]],
    pub ids: &'a [SymbolId],
}

impl Listed<'_> {
    /// Takes the next, if it is the string that `strings` starts with.
    #[inline]
    fn take(&mut self, strings: &[u8]) -> Option<SymbolId> {
        (strings.strip_prefix(*self.names.first()?)?.first() == Some(&0)).then_some(())?;
        self.names = &self.names[1..];
        self.ids.split_off_first().copied()
    }
}

enum Name {
    Known(SymbolId),
    New(&'static [u8]),
}

pub fn intern_listed(names: &[&'static [u8]], owner: u32, writer: &mut Writer) -> Vec<SymbolId> {
    let mut ids = Vec::with_capacity(names.len());
    for batch in names.chunks(BATCH) {
        ids.extend(writer.intern(batch, owner).iter().map(|found| SymbolId(found.id)));
    }
    ids
}

pub(super) fn read(file: InputFile, arch: &Arch, listed: Listed, writer: &mut Writer) -> Result<Candidate> {
    match file.kind {
        FileKind::Shared => {
            let mut library = Library::parse(file, arch)?;
            library.ids = intern_all(writer, library.symbols.len(), |index| {
                Ok(Name::New(library.name(&library.symbols[index])))
            })?;
            Ok(Candidate::Library(Box::new(library)))
        }
        _ => read_object(file, arch, listed, writer).map(Candidate::Object),
    }
}

fn read_object(file: InputFile, arch: &Arch, mut listed: Listed, writer: &mut Writer) -> Result<Object> {
    let elf = ObjectFile::parse(file.bytes, arch)?;
    let globals = &elf.symbols[elf.first_global..];
    let (mut roles, mut versioned, mut commons) = (Vec::with_capacity(globals.len()), Vec::new(), Vec::new());
    let ids = intern_all(writer, globals.len(), |index| {
        if let Some(ahead) = globals.get(index + 16) {
            let name = elf.symbol_names.as_ptr().wrapping_add(ahead.name_offset() as usize);
            prefetch(name);
            prefetch(name.wrapping_add(64));
        }
        let sym = &globals[index];
        let rest = elf.symbol_names.get(sym.name_offset() as usize..).unwrap_or_default();
        if rest.is_empty() || sym.st_bind() == elf::STB_LOCAL {
            return Err(malformed("a global symbol has an invalid name or binding"));
        }
        if sym.is_common() {
            commons.push((elf.first_global + index) as u32);
        }
        roles.push(match sym.is_undefined() {
            false => Role::Definition,
            true if sym.is_weak() => Role::WeakReference,
            true if sym.st_visibility() != elf::STV_DEFAULT => Role::HiddenReference,
            true => Role::Reference,
        });
        if !sym.is_undefined()
            && let Some(id) = listed.take(rest)
        {
            return Ok(Name::Known(id));
        }
        let end = memchr::memchr2(0, b'@', rest).unwrap_or(0);
        if rest[end] == 0 {
            return Ok(Name::New(&rest[..end]));
        }
        let whole = elf::string_at(rest, 0).unwrap_or_default();
        let (name, suffix) = (&rest[..end], whole.get(end + 1..).unwrap_or_default());
        let (version, is_default) = suffix.strip_prefix(b"@").map_or((suffix, false), |version| (version, true));
        if name.is_empty() || version.is_empty() {
            return Ok(Name::New(whole));
        }
        versioned.push(Versioned { index: (elf.first_global + index) as u32, name, version, is_default });
        Ok(Name::New(if is_default { name } else { whole }))
    })?;
    Ok(Object { file, elf, ids, roles, versioned, commons, groups: Vec::new(), section_room: 0 })
}

#[inline]
fn intern_all(writer: &mut Writer, count: usize, mut name: impl FnMut(usize) -> Result<Name>) -> Result<Vec<SymbolId>> {
    let mut ids = Vec::with_capacity(count);
    let (mut batch, mut places): ([&[u8]; BATCH], _) = ([&[]; BATCH], [0; BATCH]);
    while ids.len() < count {
        let mut waiting = 0;
        while waiting < BATCH && ids.len() < count {
            ids.push(match name(ids.len())? {
                Name::Known(id) => id,
                Name::New(name) => {
                    (batch[waiting], places[waiting]) = (name, ids.len());
                    waiting += 1;
                    SymbolId(0)
                }
            });
        }
        for (found, &place) in writer.intern(&batch[..waiting], NOBODY).iter().zip(&places) {
            ids[place] = SymbolId(found.id);
        }
    }
    Ok(ids)
}
