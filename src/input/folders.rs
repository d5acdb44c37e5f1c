//! Narrowing the search for libraries. Some builds give each library a folder of its own, and trying each name in each
//! folder would then take longer than the link.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::args::Config;
use crate::parallel;
use crate::trace::Detail;

/// Fewer tries cost less than listing the system's folders, which hold thousands of files.
const FEWEST_TRIES: usize = 4096;

pub struct Listing<'a> {
    folders: &'a [PathBuf],
    /// For each `NAME`, the indices of the folders with a `libNAME.so` or `libNAME.a`. `None` if they were not listed.
    holders: Option<HashMap<Vec<u8>, Vec<usize>>>,
}

impl<'a> Listing<'a> {
    /// `tries` is the number of libraries times that of folders.
    pub fn new(config: &'a Config, tries: usize) -> Self {
        let folders = &config.library_paths[..];

        let list = || {
            let mut holders: HashMap<_, Vec<_>> = HashMap::new();
            let listed =
                parallel::map("List folder", folders.len(), |_| Detail::None, |at| library_names(&folders[at]));
            for (at, names) in listed.into_iter().enumerate() {
                names?.into_iter().for_each(|name| holders.entry(name).or_default().push(at));
            }
            Some(holders)
        };
        Self { folders, holders: (tries >= FEWEST_TRIES).then(list).flatten() }
    }

    /// The folders in which `-lNAME` is worth trying, in order.
    pub fn folders_for(&self, name: &OsStr) -> Cow<'a, [PathBuf]> {
        match self.holders.as_ref().and_then(|holders| holders.get(name.as_bytes())) {
            Some(holders) => holders.iter().map(|&at| self.folders[at].clone()).collect(),
            None => self.folders.into(),
        }
    }
}

/// `None` if the folder may hold files that cannot be listed.
fn library_names(folder: &Path) -> Option<Vec<Vec<u8>>> {
    let entries = match std::fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Some(Vec::new()),
        entries => entries.ok()?,
    };
    let mut names = Vec::new();
    for entry in entries {
        let file = entry.ok()?.file_name();
        let name = file.as_bytes().strip_prefix(b"lib");
        names.extend(name.and_then(|name| name.strip_suffix(b".so").or(name.strip_suffix(b".a"))).map(Vec::from));
    }
    Some(names)
}
