//! Where a link's trace goes. It is settled before linking, so that a bad path costs no time and destroys no file.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::SystemTime;

use super::request::{Place, Target};
use crate::analysis::json;
use crate::analysis::model::{Outcome, Trace};
use crate::diagnostic::{Context, Result, warn};
use crate::sys::sink::Sink;
use crate::trace::Options;
use crate::{ensure, error};

const SUFFIX: &str = ".time-trace";
/// Leaves room for the rest of a trace's name within the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 180;

pub struct Destination {
    sink: Sink,
    path: PathBuf,
    is_from_environment: bool,
}

/// The file that the trace would replace.
struct Existing {
    identity: (u64, u64),
    path: PathBuf,
    is_from_environment: bool,
    is_input: AtomicBool,
}

static EXISTING: OnceLock<Existing> = OnceLock::new();

/// Call it with each file that the link reads. It is an error for the trace to replace one.
#[inline]
pub fn check_not_input(device: u64, inode: u64) -> Result<()> {
    match EXISTING.get() {
        Some(existing) if existing.identity == (device, inode) && !existing.is_input.swap(true, SeqCst) => {
            let refusal = Err(error!("{}: it is an input of the link", failure(&existing.path)));
            excuse(refusal, existing.is_from_environment)
        }
        _ => Ok(()),
    }
}

/// It is an error for the trace and the link map to go to one place, which is usually standard output.
pub fn check_not_map(options: &Options, map: Option<&Path>) -> Result<()> {
    let Some((trace, map)) = options.file.as_deref().zip(map) else { return Ok(()) };
    let is_shared = by_name(trace) == by_name(map) && trace != "/dev/null" && !trace.is_dir();
    ensure!(!is_shared, "{}: the link map goes there", failure(trace));
    Ok(())
}

fn by_name(path: &Path) -> &Path {
    if path == "-" { Path::new("/dev/stdout") } else { path }
}

impl Destination {
    /// `None` if there is to be no trace file after all.
    pub fn open(target: &Target, output: &Path, argv: &[OsString]) -> Result<Option<Self>> {
        let is_from_environment = target.is_from_environment;
        let open = || {
            let Some(path) = choose_path(&target.place, output)? else { return Ok(None) };
            let sink = Sink::open(&path).context(|| failure(&path))?;
            ensure!(!is_output(&sink, output), "{}: it is the output of the link", failure(&path));
            protect_inputs(&sink, &path, is_from_environment, argv)?;
            Ok(Some(Self { sink, path, is_from_environment }))
        };
        excuse(open(), is_from_environment)
    }

    pub fn write(self, trace: &Trace, outcome: Outcome) -> Result<()> {
        if let Some(existing) = EXISTING.get() {
            if existing.is_input.load(SeqCst) {
                return Ok(());
            }
            // A link that stopped early has not opened all its inputs.
            if outcome != Outcome::Ok
                && matches!(&first_bytes(&self.path), b"\x7fELF" | b"!<ar" | b"!<th" | b"BC\xc0\xde")
            {
                warn(format_args!("{}: it may be an input of the link", failure(&self.path)));
                return Ok(());
            }
        }
        let written = self.sink.write(|file| json::write(trace, file));
        excuse(written.context(|| failure(&self.path)), self.is_from_environment)
    }
}

fn failure(path: &Path) -> String {
    format!(
        "cannot write the time trace to {}",
        if path == "-" { Path::new("standard output") } else { path }.display()
    )
}

fn excuse<T: Default>(result: Result<T>, is_from_environment: bool) -> Result<T> {
    match result {
        Err(error) if is_from_environment => {
            warn(error);
            Ok(T::default())
        }
        result => result,
    }
}

fn choose_path(place: &Place, output: &Path) -> Result<Option<PathBuf>> {
    let folder = match place {
        Place::BesideOutput => {
            let is_regular = output != "-" && Sink::replaces_file(output);
            return Ok(is_regular.then(|| [output.as_os_str(), SUFFIX.as_ref()].join(OsStr::new("")).into()));
        }
        Place::Path(path) if path == "-" || !(path.is_dir() || path.as_os_str().as_bytes().ends_with(b"/")) => {
            return Ok(Some(path.clone()));
        }
        Place::Path(folder) | Place::Folder(folder) => folder,
    };
    fs::create_dir_all(folder).context(|| failure(folder))?;
    Ok(Some(folder.join(unique_name(output))))
}

/// `OUTPUT-PATHHASH-TIME-PID.time-trace`
fn unique_name(output: &Path) -> OsString {
    let stem = output.file_name().map_or(&b"output"[..], OsStr::as_bytes);
    let absolute = std::path::absolute(output).unwrap_or_else(|_| output.into());
    let path_hash = xxhash_rust::xxh3::xxh3_64(absolute.as_os_str().as_bytes()) as u32;
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    let mut name = OsStr::from_bytes(&stem[..stem.len().min(LONGEST_STEM)]).to_owned();
    name.push(format!("-{path_hash:08x}-{time}-{}{SUFFIX}", std::process::id()));
    name
}

fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

fn is_output(sink: &Sink, output: &Path) -> bool {
    let output = by_name(output);
    match (sink.metadata(), fs::metadata(output)) {
        // Both may go to /dev/null.
        (Some(trace), Ok(output)) => identity(&trace) == identity(&output) && !trace.file_type().is_char_device(),
        _ => sink.is_file_at(output),
    }
}

fn protect_inputs(sink: &Sink, path: &Path, is_from_environment: bool, argv: &[OsString]) -> Result<()> {
    let Some(file) = sink.metadata().filter(Metadata::is_file) else { return Ok(()) };
    let is_input = AtomicBool::new(false);
    EXISTING.get_or_init(|| Existing { identity: identity(&file), path: path.into(), is_from_environment, is_input });
    // The usual case is an earlier trace. Any other file is looked for now, since the link may fail before it opens it.
    if first_bytes(path) == *b"{\"tr" {
        return Ok(());
    }
    let names_trace =
        |word: &OsString| word.as_bytes().starts_with(b"-") && word.to_string_lossy().contains("-time-trace");
    for pair in argv.windows(2) {
        if names_trace(&pair[1]) || names_trace(&pair[0]) && pair[0].as_bytes().ends_with(b"-file") {
            continue;
        }
        let named = match pair[1].as_bytes() {
            [b'@', file @ ..] | [b'-', b'T', file @ ..] => file,
            flag @ [b'-', ..] => flag.splitn(2, |&byte| byte == b'=').nth(1).unwrap_or_default(),
            file => file,
        };
        if let Ok(metadata) = fs::metadata(OsStr::from_bytes(named)) {
            check_not_input(metadata.dev(), metadata.ino())?;
        }
    }
    Ok(())
}

/// Zeros if the file is shorter or cannot be read.
fn first_bytes(path: &Path) -> [u8; 4] {
    let mut bytes = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut bytes)).map_or([0; 4], |()| bytes)
}
