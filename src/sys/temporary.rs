//! A name beside a file's own, under which it waits until it is whole.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags};

use super::signals;

/// It is removed however the link ends, unless it is renamed.
pub struct TemporaryName {
    path: PathBuf,
    exists: bool,
    _guard: signals::Guard,
}

impl TemporaryName {
    /// `mode` is subject to the umask.
    pub fn create(beside: &Path, mode: u32) -> io::Result<(File, Self)> {
        Self::claim(beside, |name| OpenOptions::new().read(true).write(true).create_new(true).mode(mode).open(name))
    }

    /// `make` must fail if the name is taken.
    pub fn claim<T>(beside: &Path, make: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        // Process IDs repeat across containers that share a folder.
        let unique = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id());
        let path = folder_of(beside).join(format!(".rld-{unique:016x}.tmp"));
        let guard = signals::remove_on_exit(&path);
        Ok((make(&path)?, Self { path, exists: true, _guard: guard }))
    }

    pub fn rename(mut self, to: &Path) -> io::Result<()> {
        std::fs::rename(&self.path, to)?;
        self.exists = false;
        Ok(())
    }

    /// Renaming over a file whose space was not reserved makes ext4 start writing it out at once. Swapping does not.
    pub fn swap_with(self, other: &Path) -> io::Result<()> {
        let swap = || rustix::fs::renameat_with(CWD, &self.path, CWD, other, RenameFlags::EXCHANGE);
        if other.is_file() && swap().is_ok() { Ok(()) } else { self.rename(other) }
    }
}

impl Drop for TemporaryName {
    fn drop(&mut self) {
        if self.exists {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// A network file system may report a failed write only now, and dropping the file would ignore that.
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is owned, and is not used again.
    let has_failed = unsafe { libc::close(file.into_raw_fd()) } != 0;
    if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
