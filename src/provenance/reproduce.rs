//! `--reproduce`: a tar file with which someone else can repeat the link.
//!
//! Its one folder stands for the root of the file system, and holds `response.txt`, the command with its paths changed
//! to match. That folder is also the command's sysroot, which takes care of absolute paths in scripts.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use hashbrown::HashSet;

use crate::args::{BANNER, Config, Format, InputSource};
use crate::input::{Inputs, remapped};
use crate::sys::mapping;

/// What becomes of an option's value.
#[derive(Clone, Copy)]
enum Change {
    /// It is not a path, even if it is spelled as an input is.
    Keep,
    Input,
    /// It goes to the current folder.
    Output,
    Omit,
}

const OPTIONS: [(Change, &str); 4] = [
    (Change::Keep, "h soname e entry u undefined rpath dynamic-linker plugin plugin-opt"),
    (
        Change::Input,
        "L library-path T script dT default-script R just-symbols sysroot rpath-link version-script \
        dynamic-list export-dynamic-symbol-list symbol-ordering-file retain-symbols-file",
    ),
    (Change::Output, "o output Map why-extract print-archive-stats dependency-file"),
    (Change::Omit, "reproduce remap-inputs remap-inputs-file"),
];

pub fn write(out: &mut dyn Write, tar: &Path, config: &Config, inputs: &Inputs, paths: &[&Path]) -> io::Result<()> {
    let root = Path::new(tar.file_stem().unwrap_or_default());
    let rewriter = Rewriter { config, current: std::env::current_dir()? };
    let mut tar = tar::Builder::new(out);
    let mut add = |path: &Path, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(0);
        tar.append_data(&mut header, root.join(path), bytes)
    };
    add("response.txt".as_ref(), &rewriter.response(inputs))?;
    add("version.txt".as_ref(), format!("{BANNER}\n").as_bytes())?;
    let mut packed = HashSet::new();
    // A file that is missing is the link's to report, and a pipe has been emptied.
    for path in paths.iter().filter(|path| path.is_file() && packed.insert(rewriter.rooted(path))) {
        add(&rewriter.rooted(path), mapping::open(path)?.bytes)?;
    }
    tar.finish()
}

struct Rewriter<'a> {
    config: &'a Config,
    current: PathBuf,
}

impl Rewriter<'_> {
    fn response(&self, inputs: &Inputs) -> Vec<u8> {
        let mut text = Vec::new();
        let mut add = |parts: &[&[u8]]| text.extend(quoted(&parts.concat()));
        add(&[b"--sysroot=."]);
        let files = self.config.inputs.iter().filter_map(|input| match &input.source {
            InputSource::File(path) => Some((path, input.state.format)),
            _ => None,
        });
        let mut files = files.peekable();
        let mut words = self.config.arguments.iter().skip(1).map(|word| word.as_bytes());
        while let Some(word) = words.next() {
            if let Some((change, option, attached)) = recognise(word) {
                let value = attached.or_else(|| words.next()).unwrap_or_default();
                let path = Path::new(OsStr::from_bytes(value));
                let value = match change {
                    Change::Omit => continue,
                    // Whatever is not there was found by a search, or not at all.
                    Change::Input if path.exists() && (option != b"-R" || path.is_file()) => self.rooted(path),
                    Change::Output => path.file_name().unwrap_or(path.as_os_str()).into(),
                    Change::Input | Change::Keep => path.into(),
                };
                add(&[option]);
                add(&[value.as_os_str().as_bytes()]);
            } else if let Some((path, format)) = files.next_if(|(path, _)| path.as_os_str().as_bytes() == word) {
                let packed = self.rooted(remapped(self.config, path));
                let packed = packed.as_os_str().as_bytes();
                // The symbols of raw data are named after the path as it was given.
                if format == Format::Binary {
                    add(&[b"--remap-inputs=", word, b"=", packed]);
                }
                add(&[if format == Format::Binary { word } else { packed }]);
            } else {
                add(&[word]);
            }
        }
        // Scripts may add folders, and may name files in the current one.
        for folder in inputs.folders()[self.config.library_paths.len()..].iter().chain([&self.current]) {
            add(&[b"-L", self.rooted(folder).as_os_str().as_bytes()]);
        }
        text
    }

    /// Where `path` is in the tar file's folder.
    fn rooted(&self, path: &Path) -> PathBuf {
        let mut rooted = PathBuf::new();
        for part in self.current.join(path).components() {
            match part {
                Component::Normal(name) => rooted.push(name),
                Component::ParentDir => _ = rooted.pop(),
                _ => {}
            }
        }
        if rooted.as_os_str().is_empty() { ".".into() } else { rooted }
    }
}

/// One of [`OPTIONS`]: its change, its spelling, and its value unless that is the next word.
type Recognised<'a> = (Change, &'a [u8], Option<&'a [u8]>);

fn recognise(word: &[u8]) -> Option<Recognised<'_>> {
    let (spelling, value) = word.split_once_str("=").map_or((word, None), |(name, value)| (name, Some(value)));
    let name = spelling.strip_prefix(b"--").or(spelling.strip_prefix(b"-"))?;
    let find = |name: &[u8]| {
        OPTIONS.iter().find(|(_, names)| names.split(' ').any(|known| known.as_bytes() == name)).map(|row| row.0)
    };
    match (find(name), word) {
        (Some(change), _) if name.len() > 1 || value.is_none() => Some((change, spelling, value)),
        // `-Ttext=` and its kind are not scripts.
        (_, [b'-', letter @ (b'L' | b'T' | b'R'), rest @ ..]) => {
            let is_path = *letter == b'L' || Path::new(OsStr::from_bytes(rest)).is_file();
            is_path.then_some((Change::Input, &word[..2], Some(rest)))
        }
        (_, [b'-', b'o', rest @ ..]) if value.is_none() => Some((Change::Output, &word[..2], Some(rest))),
        _ => None,
    }
}

/// One line of a response file.
fn quoted(word: &[u8]) -> Vec<u8> {
    if !word.is_empty() && word.iter().all(|byte| !matches!(byte, 0..=b' ' | b'"' | b'\'' | b'\\')) {
        return [word, b"\n"].concat();
    }
    [b"\"", &word.replace("\\", "\\\\").replace("\"", "\\\"")[..], b"\"\n"].concat()
}
