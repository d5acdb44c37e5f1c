//! The output file. It is written without a name and published whole, so that a reader, a running program or an
//! interrupted link only ever finds the old file or the new one.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use memmap2::{Advice, MmapRaw, UncheckedAdvice};
use rustix::fs::{self, AtFlags, CWD, FallocateFlags, Mode, OFlags};
use rustix::io::Errno;

use super::exit;
use super::sink::Sink;
use super::temporary::{TemporaryName, close, folder_of};
use super::write_turns::WriteTurns;

pub struct OutputFile {
    file: File,
    path: PathBuf,
    mode: u32,
    staging: Staging,
    /// Where writes go, if the file is mapped.
    mapping: Option<MmapRaw>,
    turns: WriteTurns,
}

enum Staging {
    Nameless,
    /// On a file system that has no nameless files.
    Named(TemporaryName),
    /// In memory, because the path is a device, a pipe or `-`, which is standard output.
    Stream,
}

impl OutputFile {
    /// A file of `size` zeros. `mode` is subject to the umask. With `maps`, threads can write at the same time, but
    /// each write costs more.
    pub fn create(path: &Path, size: u64, mode: u32, maps: bool) -> io::Result<Self> {
        let in_memory = || fs::memfd_create("rld", fs::MemfdFlags::CLOEXEC).map(|file| (file.into(), Staging::Stream));
        let (file, staging) = match std::fs::metadata(path) {
            _ if path == "-" => in_memory()?,
            Ok(status) if status.is_dir() => return Err(Errno::ISDIR.into()),
            Ok(status) if !status.is_file() || leads_to_descriptor(path) => in_memory()?,
            _ => match fs::open(
                folder_of(path),
                OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC,
                Mode::from_raw_mode(mode),
            ) {
                Ok(file) => (file.into(), Staging::Nameless),
                Err(_) => TemporaryName::create(path, mode).map(|(file, name)| (file, Staging::Named(name)))?,
            },
        };
        // Without the space in hand, a full disk would show as a crash on writing to the mapping.
        let mapping = (reserve(&file, size, maps)? && maps).then(|| MmapRaw::map_raw(&file).ok()).flatten();
        let _ = mapping.as_ref().map(|mapping| mapping.advise(Advice::HugePage));
        Ok(Self { file, path: path.into(), mode, staging, mapping, turns: WriteTurns::default() })
    }

    /// No two writes that run at the same time may overlap.
    pub fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let start = offset as usize;
        if let Some(mapping) = self.mapping.as_ref().filter(|mapping| start + bytes.len() <= mapping.len()) {
            // SAFETY: the range is inside the mapping, which nothing borrows. Dropping the pages of a shared mapping
            // loses nothing, and keeps them out of this process's memory.
            unsafe {
                mapping.as_mut_ptr().add(start).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                let _ = mapping.unchecked_advise_range(UncheckedAdvice::DontNeed, start, bytes.len());
            }
            return Ok(());
        }
        self.turns.write(&self.file, bytes, offset)
    }

    /// Whether a write would now have to wait for another.
    pub fn is_busy(&self) -> bool {
        self.turns.is_taken()
    }

    pub fn publish(self) -> io::Result<()> {
        let Self { mut file, path, mode, staging, mapping, .. } = self;
        // A file that is mapped for writing cannot be run.
        drop(mapping);
        let replaces = exit::hold_until_exit(&path);
        let name = match staging {
            Staging::Stream if path == *"-" => {
                return Sink::open(&path)?.write(|out| io::copy(&mut file, out).map(drop));
            }
            Staging::Stream => return io::copy(&mut file, &mut File::create(&path)?).map(drop),
            Staging::Named(name) => name,
            Staging::Nameless if !replaces && give_name(&file, &path).is_ok() => return Ok(()),
            Staging::Nameless => match TemporaryName::claim(&path, |name| give_name(&file, name)) {
                Ok(((), name)) => name,
                Err(_) => {
                    let (mut copy, name) = TemporaryName::create(&path, mode)?;
                    io::copy(&mut file, &mut copy)?;
                    close(copy)?;
                    name
                }
            },
        };
        close(file)?;
        name.rename(&path)
    }
}

/// Sets the file's size, and says whether the space is allocated. That finds a full disk at once, and keeps ext4 from
/// flushing the file when it replaces another. On tmpfs it touches every page, so it is done only if it `must`.
fn reserve(file: &File, size: u64, must: bool) -> io::Result<bool> {
    let skips = !must && fs::fstatfs(file).is_ok_and(|system| system.f_type == libc::TMPFS_MAGIC as fs::FsWord);
    match if skips { Err(Errno::OPNOTSUPP) } else { fs::fallocate(file, FallocateFlags::empty(), 0, size) } {
        Err(error @ (Errno::NOSPC | Errno::FBIG | Errno::DQUOT)) => Err(error.into()),
        Err(_) => file.set_len(size).map(|()| false),
        Ok(()) => Ok(true),
    }
}

/// `/dev/stdout` and its kind are links to open files, and must not be replaced even when those are regular.
fn leads_to_descriptor(path: &Path) -> bool {
    let is_descriptor = |path: &Path| path.starts_with("/proc") || path.starts_with("/dev/fd");
    is_descriptor(path) || path.starts_with("/dev") && path.read_link().is_ok_and(|target| is_descriptor(&target))
}

/// The first way needs Linux 6.10 or a privilege, and the second needs `/proc`.
fn give_name(file: &File, name: &Path) -> io::Result<()> {
    let through_proc =
        |_| fs::linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW);
    Ok(fs::linkat(file, "", CWD, name, AtFlags::EMPTY_PATH).or_else(through_proc)?)
}
