//! A place to write a trace or a report.
//!
//! A regular file appears whole or not at all: it is written under another name and renamed. A path that leads to a
//! descriptor, FIFO or device is written to, never replaced.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{Access, CWD, RenameFlags};

use super::signals;

/// As many symbolic links as the kernel follows.
const MOST_LINKS: usize = 40;

pub enum Sink {
    Stream(File),
    /// With no symbolic link in it.
    File(PathBuf),
}

enum Lead {
    Descriptor(PathBuf),
    Name(PathBuf),
}

impl Sink {
    /// Fails now if `path` cannot be written, and leaves what it holds alone. `-` is standard output.
    pub fn open(path: &Path) -> io::Result<Self> {
        let append = || File::options().append(true).open(path).map(Self::Stream);
        // Sharing the descriptor keeps its offset, and works for a socket, which cannot be opened by name.
        let share = |stream: &dyn AsFd| Ok(Self::Stream(stream.as_fd().try_clone_to_owned()?.into()));
        if path == "-" {
            return share(&io::stdout());
        }
        let own = |number: u32| PathBuf::from(format!("/proc/{}/fd/{number}", std::process::id()));
        match follow_links(path)? {
            Lead::Descriptor(link) if link == own(1) => share(&io::stdout()),
            Lead::Descriptor(link) if link == own(2) => share(&io::stderr()),
            Lead::Descriptor(_) => append(),
            Lead::Name(name) => {
                match fs::metadata(&name) {
                    Ok(metadata) if !metadata.is_file() => return append(),
                    Ok(_) => rustix::fs::access(&name, Access::WRITE_OK)?,
                    Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                    Err(cause) => return Err(cause),
                }
                with_temporary(&name, |_, _| Ok(()))?;
                Ok(Self::File(name))
            }
        }
    }

    /// Whether `path` is, or would become, a regular file that is reached by name.
    pub fn replaces_file(path: &Path) -> bool {
        !matches!(follow_links(path), Ok(Lead::Descriptor(_))) && fs::metadata(path).ok().is_none_or(|it| it.is_file())
    }

    /// Whether this is the file that `path` leads to, even if it does not exist yet.
    pub fn is_file_at(&self, path: &Path) -> bool {
        matches!((self, follow_links(path)), (Self::File(own), Ok(Lead::Name(other))) if *own == other)
    }

    /// Of what is there now.
    pub fn metadata(&self) -> Option<Metadata> {
        match self {
            Self::Stream(file) => file.metadata().ok(),
            Self::File(path) => fs::metadata(path).ok(),
        }
    }

    /// A reader that stops early, as `head` does, is no error.
    pub fn write(self, fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Stream(file) => match fill(&mut Patient(file)) {
                Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
                result => result,
            },
            Self::File(path) => with_temporary(&path, |temporary, mut file| {
                fill(&mut file)?;
                // Renaming over a file makes ext4 start writing the new one out at once. Swapping them does not.
                let swap = || rustix::fs::renameat_with(CWD, temporary, CWD, &path, RenameFlags::EXCHANGE);
                if path.is_file() && swap().is_ok() { Ok(()) } else { fs::rename(temporary, &path) }
            }),
        }
    }
}

/// Waits for a stream that its other users have made non-blocking.
struct Patient(File);

impl Write for Patient {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match self.0.write(bytes) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    std::thread::sleep(std::time::Duration::from_millis(1))
                }
                result => return result,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Calls `action` with a new file beside `path`, then removes whatever has that file's name.
fn with_temporary(path: &Path, action: impl FnOnce(&Path, File) -> io::Result<()>) -> io::Result<()> {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let temporary = path.with_file_name(format!(".rld-{}-{time}.tmp", std::process::id()));
    let _guard = signals::remove_on_exit(&temporary);
    let result = action(&temporary, File::create_new(&temporary)?);
    // It is already gone if it was renamed.
    let _ = fs::remove_file(&temporary);
    result
}

/// Follows symbolic links, which need not lead to an existing file, up to one that stands for a descriptor.
fn follow_links(path: &Path) -> io::Result<Lead> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(Lead::Name(path)) };
        let folder = folder.canonicalize()?;
        path = folder.join(name);
        if folder.starts_with("/proc") && folder.ends_with("fd") {
            return Ok(Lead::Descriptor(path));
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Lead::Name(path)),
        }
    }
    Err(rustix::io::Errno::LOOP.into())
}
