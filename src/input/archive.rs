//! Archives. Their symbol index is not used: it may be stale or absent, and the members' own tables say the same.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use object::read::archive::ArchiveFile;

use super::search;
use crate::args::Config;
use crate::diagnostic::{Context, Result};
use crate::sys::mapping::Contents;

pub struct Member {
    pub name: &'static [u8],
    pub bytes: &'static [u8],
    /// For a member of a thin archive.
    pub file: Option<Contents>,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

pub fn members(config: &Config, archive: &Contents) -> Result<Vec<Member>> {
    let malformed = || format!("{}: malformed archive", archive.path.display());
    let read = |member: object::Result<object::read::archive::ArchiveMember<'static>>| {
        let member = member.context(malformed)?;
        let name = member.name();
        if !member.is_thin() {
            return Ok(Member { name, bytes: member.data(archive.bytes).context(malformed)?, file: None });
        }
        let path = archive.path.with_file_name(OsStr::from_bytes(name));
        let file = search::open(config, &path).map_err(|error| error.within(archive.path.display()))?;
        Ok(Member { name, bytes: file.bytes, file: Some(file) })
    };
    ArchiveFile::parse(archive.bytes).context(malformed)?.members().map(read).collect()
}
