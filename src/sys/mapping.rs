//! Input files in memory. Their bytes stay until the process ends, so every pass can borrow them freely.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use super::{lock, signals};
use crate::diagnostic::{Context, Error, Result};
use crate::error;

/// Below this size, copying a file is cheaper than mapping it and taking the faults.
const SMALLEST_MAPPED: u64 = 16 << 10;
/// Leaves room under the kernel's usual limit of 65,530 mappings.
const MOST_MAPPINGS: usize = 60_000;
/// For a pipe or device, whose size is unknown and may be endless.
const LONGEST_STREAM: u64 = 1 << 30;

/// A file's device and inode.
pub type Identity = (u64, u64);

#[derive(Clone, Copy)]
pub struct Contents {
    pub path: &'static Path,
    pub bytes: &'static [u8],
    pub identity: Identity,
}

static MAPPED: Mutex<Vec<Contents>> = Mutex::new(Vec::new());

pub fn open(path: &Path) -> io::Result<Contents> {
    let file = File::open(path)?;
    let status = file.metadata()?;
    let (path, identity) = (&*Box::leak(Box::<Path>::from(path)), (status.dev(), status.ino()));
    let is_worth_mapping = status.is_file() && status.len() >= SMALLEST_MAPPED && lock(&MAPPED).len() < MOST_MAPPINGS;
    // SAFETY: every read of the bytes is bounds-checked, so a concurrent writer can spoil only the link, and
    // `on_truncation` catches a file that shrinks.
    let map = || unsafe { memmap2::MmapOptions::new().len(status.len() as usize).map(&file) }.ok();
    // Some file systems cannot map.
    if let Some(map) = is_worth_mapping.then(map).flatten() {
        let contents = Contents { path, bytes: Box::leak(Box::new(map)), identity };
        lock(&MAPPED).push(contents);
        return Ok(contents);
    }
    let mut bytes = vec![0; if status.is_file() { status.len() as usize } else { 0 }];
    (&file).read_exact(&mut bytes)?;
    if !status.is_file() && file.take(LONGEST_STREAM).read_to_end(&mut bytes)? as u64 == LONGEST_STREAM {
        return Err(io::Error::other("a pipe or device may supply at most 1 GiB"));
    }
    Ok(Contents { path, bytes: bytes.leak(), identity })
}

/// The bytes of a file that an option names, such as a version script or a list of symbols.
///
/// It is read only once: some passes run twice, and a pipe would then be empty.
pub fn read(path: &Path) -> Result<&'static [u8]> {
    static READ: Mutex<Vec<Contents>> = Mutex::new(Vec::new());
    if let Some(contents) = lock(&READ).iter().find(|contents| contents.path == path) {
        return Ok(contents.bytes);
    }
    let contents = open(path).context(|| format!("cannot open {}", path.display()))?;
    lock(&READ).push(contents);
    Ok(contents.bytes)
}

fn truncated(path: &Path) -> Error {
    error!("{}: the file shrank or became unreadable during the link", path.display())
}

/// The files that were mapped, which [`check_unshrunk`] applies to.
pub fn mapped_files() -> Vec<Contents> {
    lock(&MAPPED).clone()
}

/// The rest of a mapping's last page reads as zeros without a fault, so a small loss shows only in the size.
pub fn check_unshrunk(file: &Contents) -> Result<()> {
    match std::fs::metadata(file.path) {
        Ok(now) if (now.dev(), now.ino()) == file.identity && now.len() < file.bytes.len() as u64 => {
            Err(truncated(file.path))
        }
        _ => Ok(()),
    }
}

/// Has `fail` called when a thread reads past the new end of a mapped file.
pub fn on_truncation(fail: fn(&Error) -> !) {
    static FAIL: OnceLock<fn(&Error) -> !> = OnceLock::new();

    // The fault is synchronous and comes from reading an input, which no holder of a lock taken here does.
    extern "C" fn handle(_: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        // SAFETY: the kernel passes a valid description of the fault.
        let address = unsafe { (*info).si_addr() }.cast::<u8>().cast_const();
        let file = lock(&MAPPED).iter().find(|file| file.bytes.as_ptr_range().contains(&address)).copied();
        if let (Some(file), Some(fail)) = (file, FAIL.get()) {
            fail(&truncated(file.path));
        }
        signals::die(libc::SIGBUS);
    }

    FAIL.get_or_init(|| fail);
    // SAFETY: the structure is zeroed plain data, and the handler has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
    }
}
