//! Archives: their members, and what the index says that each defines.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use object::read::archive::{ArchiveFile, ArchiveKind, ArchiveMember};

use super::search;
use crate::args::Config;
use crate::diagnostic::{Context, Result};
use crate::sys::cpu::prefetch;
use crate::sys::mapping::Contents;

pub struct Member {
    pub name: &'static [u8],
    pub bytes: &'static [u8],
    /// Empty unless the index describes it in a way that can stand in for reading it.
    pub listed: &'static [&'static [u8]],
    /// For a member of a thin archive.
    pub file: Option<Contents>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

pub fn members(config: &Config, archive: &Contents, reads_index: bool) -> Result<Vec<Member>> {
    let malformed = || format!("{}: malformed archive", archive.path.display());
    let parsed = ArchiveFile::parse(archive.bytes).context(malformed)?;
    let mut index =
        reads_index.then(|| index(&parsed, archive.bytes)).flatten().unwrap_or_default().into_iter().peekable();
    let read = |member: object::Result<ArchiveMember<'static>>| {
        let member = member.context(malformed)?;
        let offset = member.header().map(|header| std::ptr::from_ref(header).addr() - archive.bytes.as_ptr().addr());
        let (name, listed) =
            (member.name(), index.next_if(|entry| Some(entry.0) == offset).map_or(&[][..], |entry| entry.1));
        if !member.is_thin() {
            return Ok(Member { name, bytes: member.data(archive.bytes).context(malformed)?, listed, file: None });
        }
        let path = archive.path.with_file_name(OsStr::from_bytes(name));
        let file = search::open(config, &path).map_err(|error| error.within(archive.path.display()))?;
        // The file may have been compiled again since the index was made.
        Ok(Member { name, bytes: file.bytes, listed: &[], file: Some(file) })
    };
    parsed.members().map(read).collect()
}

/// A member's offset, and the names that it defines.
type Entry = (usize, &'static [&'static [u8]]);

/// `None` if the index is absent, damaged or not in the members' order.
fn index(archive: &ArchiveFile<'static>, bytes: &[u8]) -> Option<Vec<Entry>> {
    let symbols = archive.symbols().ok()??;
    let (mut names, mut counts) = (Vec::with_capacity(symbols.size_hint().0), Vec::<(usize, usize)>::new());
    for symbol in symbols {
        let symbol = symbol.ok()?;
        match (counts.last_mut(), symbol.offset().0 as usize) {
            (Some(last), offset) if last.0 == offset => last.1 += 1,
            (Some(last), offset) if last.0 > offset => return None,
            (_, offset) => counts.push((offset, 1)),
        }
        prefetch(symbol.name().as_ptr().wrapping_add(2048));
        names.push(symbol.name());
    }
    let mut names = &*names.leak();
    // One search of all the names, which lie side by side, is much quicker than one for each.
    let offset = |pointer: *const u8| pointer.addr() - bytes.as_ptr().addr();
    let all = bytes.get(offset(names.first()?.as_ptr())..offset(names.last()?.as_ptr_range().end));
    let has_versions = archive.kind() != ArchiveKind::Gnu || all.is_none_or(|all| memchr::memchr(b'@', all).is_some());
    let entries = counts.into_iter().filter_map(|(offset, count)| Some((offset, names.split_off(..count)?)));
    Some(entries.filter(|(_, names)| !needs_reading(names, has_versions)).collect())
}

/// A versioned name also defines the plain one, and without the compiler's plugin `ar` sees nothing of an LTO object.
fn needs_reading(names: &[&[u8]], has_versions: bool) -> bool {
    names.iter().any(|name| has_versions && name.contains(&b'@') || *name == b"__gnu_lto_slim")
}
