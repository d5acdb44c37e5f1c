//! A place to write a trace or a report.
//!
//! A regular file appears whole or not at all: it is written under another name and renamed. A path that leads to a
//! descriptor, FIFO or device is written to, never replaced.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use rustix::fs::Access;

use super::exit;
use super::temporary::{TemporaryName, close};
use crate::diagnostic::{Context, Result};

/// As many symbolic links as the kernel follows.
const MOST_LINKS: usize = 40;
const MODE: u32 = 0o666;

/// Writes a report, unless it would replace one of `inputs`. `-` is standard output.
pub fn write_report(path: &Path, inputs: &[&Path], fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let written = Sink::open(path).and_then(|sink| {
        if inputs.iter().any(|input| input.file_name() == path.file_name() && sink.is_file_at(input)) {
            return Err(io::Error::other("it is an input"));
        }
        sink.write(|out| {
            let mut out = BufWriter::with_capacity(256 << 10, out);
            fill(&mut out).and_then(|()| out.flush())
        })
    });
    written.context(|| format!("cannot write {}", path.display()))
}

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
                TemporaryName::create(&name, MODE)?;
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
            Self::File(path) => {
                let (mut file, name) = TemporaryName::create(&path, MODE)?;
                fill(&mut file)?;
                close(file)?;
                exit::hold_until_exit(&path);
                name.swap_with(&path)
            }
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
