//! What the kernel has counted for this process: processor time, page faults and memory.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// User and system time, over all threads.
    pub cpu_us: u64,
    pub minor_faults: u64,
    pub major_faults: u64,
    pub peak_resident_bytes: u64,
}

impl Usage {
    pub fn own() -> Self {
        Self::of(libc::RUSAGE_SELF)
    }

    /// Over the child processes that have been waited for. The peak is that of the largest.
    pub fn children() -> Self {
        Self::of(libc::RUSAGE_CHILDREN)
    }

    fn of(who: libc::c_int) -> Self {
        // SAFETY: `rusage` is plain integers, and the call only fills it in.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        let micros = |time: libc::timeval| time.tv_sec as u64 * 1_000_000 + time.tv_usec as u64;
        Self {
            cpu_us: micros(usage.ru_utime) + micros(usage.ru_stime),
            minor_faults: usage.ru_minflt as u64,
            major_faults: usage.ru_majflt as u64,
            peak_resident_bytes: usage.ru_maxrss as u64 * 1024,
        }
    }

    /// The growth since `earlier`. The peak stays as it is.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            cpu_us: self.cpu_us.saturating_sub(earlier.cpu_us),
            minor_faults: self.minor_faults.saturating_sub(earlier.minor_faults),
            major_faults: self.major_faults.saturating_sub(earlier.major_faults),
            ..self
        }
    }
}

/// `None` where `/proc` is not mounted.
pub fn resident_bytes() -> Option<u64> {
    static STATM: LazyLock<Option<File>> = LazyLock::new(|| File::open("/proc/self/statm").ok());
    let mut buffer = [0; 128];
    let length = STATM.as_ref()?.read_at(&mut buffer, 0).ok()?;
    let pages: u64 = str::from_utf8(&buffer[..length]).ok()?.split(' ').nth(1)?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64)
}

/// The peak of this program alone: `getrusage` also counts the one that `exec` replaced.
pub fn peak_resident_bytes() -> u64 {
    let from_status = || {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
        Some(kibibytes * 1024)
    };
    from_status().unwrap_or_else(|| Usage::own().peak_resident_bytes)
}
