//! Response files: `@FILE` stands for the words in FILE, quoted as for GNU tools.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Context, Result};
use crate::{bail, ensure};

const MAX_DEPTH: usize = 64;
const MAX_FILES: usize = 10_000;
const MAX_BYTES: usize = 256 << 20;

/// The arguments with every `@FILE` replaced, and the files that were read.
pub(super) fn expand(argv: &[OsString]) -> Result<(Vec<OsString>, Vec<PathBuf>)> {
    let quoting =
        |(at, word): (usize, &OsString)| match word.to_str()?.trim_start_matches('-').strip_prefix("rsp-quoting")? {
            "" => Some(argv.get(at + 1)? == "windows"),
            value => Some(value == "=windows"),
        };
    let is_windows =
        argv.iter().enumerate().filter(|(_, word)| word.as_bytes().starts_with(b"-")).rev().find_map(quoting)
            == Some(true);
    let mut expansion = Expansion { is_windows, ..Expansion::default() };
    expansion.words.reserve(argv.len());
    expansion.words.extend(argv.first().cloned());
    argv.iter().skip(1).try_for_each(|word| expansion.add(word.clone()))?;
    Ok((expansion.words, expansion.files))
}

#[derive(Default)]
struct Expansion {
    words: Vec<OsString>,
    files: Vec<PathBuf>,
    /// The files being expanded, outermost first.
    open: Vec<PathBuf>,
    bytes: usize,
    is_windows: bool,
}

impl Expansion {
    fn add(&mut self, word: OsString) -> Result<()> {
        if let [b'@', name @ ..] = word.as_bytes() {
            let path = Path::new(OsStr::from_bytes(name));
            match File::open(path) {
                // It may be an ordinary word, as in `-rpath @loader_path`.
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                file => return self.add_file(path, file),
            }
        }
        self.words.push(word);
        Ok(())
    }

    fn add_file(&mut self, path: &Path, file: std::io::Result<File>) -> Result<()> {
        let name = path.display();
        ensure!(!self.open.iter().any(|open| open == path), "response file {name} includes itself");
        ensure!(self.open.len() < MAX_DEPTH, "{name}: response files are nested over {MAX_DEPTH} deep");
        ensure!(self.files.len() < MAX_FILES, "{name}: more than {MAX_FILES} response files");
        let mut text = Vec::new();
        let room = (MAX_BYTES - self.bytes + 1) as u64;
        self.bytes += file
            .and_then(|file| file.take(room).read_to_end(&mut text))
            .context(|| format!("cannot read response file {name}"))?;
        ensure!(self.bytes <= MAX_BYTES, "{name}: response files hold more than {} MiB", MAX_BYTES >> 20);
        self.files.push(path.into());
        self.open.push(path.into());
        let text = if self.is_windows { from_windows_quoting(&text) } else { text };
        split(&text).map_err(|error| error.within(name))?.into_iter().try_for_each(|word| self.add(word))?;
        self.open.pop();
        Ok(())
    }
}

/// On Windows only `"` quotes, `""` inside quotes is one, and backslashes are special only before a `"`.
fn from_windows_quoting(mut text: &[u8]) -> Vec<u8> {
    let (mut posix, mut is_quoted) = (Vec::with_capacity(text.len()), false);
    loop {
        let backslashes = text.iter().take_while(|&&byte| byte == b'\\').count();
        let rest = &text[backslashes..];
        // Before a quote they are in pairs already, and an odd one protects it in both styles.
        posix.resize(posix.len() + backslashes * if rest.starts_with(b"\"") { 1 } else { 2 }, b'\\');
        let (written, length): (&[u8], _) = match rest {
            [] => return posix,
            [b'"', ..] if backslashes % 2 == 1 => (b"\"", 1),
            [b'"', b'"', ..] if is_quoted => (b"\\\"", 2),
            [b'"', ..] => {
                is_quoted = !is_quoted;
                (b"\"", 1)
            }
            [b'\'', ..] => (b"\\'", 1),
            _ => (&rest[..1], 1),
        };
        posix.extend(written);
        text = &rest[length..];
    }
}

/// Blanks separate words, quotes of both kinds join them, and a backslash protects the next byte everywhere.
fn split(text: &[u8]) -> Result<Vec<OsString>> {
    ensure!(!text.contains(&0), "a response file cannot hold NUL bytes; save it as UTF-8");
    let mut text = crate::text::without_byte_order_mark(text);
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    loop {
        let plain = text.iter().position(|byte| matches!(byte, 0..=b' ' | b'"' | b'\'' | b'\\')).unwrap_or(text.len());
        let kept;
        (kept, text) = match (text, quote) {
            _ if plain > 0 => text.split_at(plain),
            ([], Some(_)) => bail!("a quote is never closed"),
            ([], None) => break,
            ([b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..], _) => {
                text = rest;
                continue;
            }
            ([b'\\', _, ..], _) => text[1..].split_at(1),
            ([mark @ (b'"' | b'\''), rest @ ..], _) if quote.is_none_or(|open| open == *mark) => {
                quote = quote.xor(Some(*mark));
                (&[][..], rest)
            }
            ([b' ' | b'\t'..=b'\r', rest @ ..], None) => {
                words.extend(word.take().map(OsString::from_vec));
                text = rest;
                continue;
            }
            _ => text.split_at(1),
        };
        word.get_or_insert_default().extend_from_slice(kept);
    }
    words.extend(word.map(OsString::from_vec));
    Ok(words)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn quotes_escapes_and_line_ends() {
        let text = "\u{feff}a 'b c' \"d'e\" \"f\\\"g\"\th\\ i\r\n\r\n'' j'k'l \\\r\n m\\\\n";
        assert_eq!(split(text.as_bytes()).unwrap(), ["a", "b c", "d'e", "f\"g", "h i", "", "jkl", "m\\n"]);
        assert!(split(b"a 'b").is_err() && split(b"a\0").is_err());
    }

    #[test]
    fn windows_quoting_spares_most_backslashes() {
        let text = br#"a\b "c d\\" e\"f "g""h" i'j k\\l\"#;
        assert_eq!(split(&from_windows_quoting(text)).unwrap(), [r"a\b", r"c d\", "e\"f", "g\"h", "i'j", r"k\\l\"]);
    }

    #[test]
    fn files_nest_but_not_in_cycles() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| format!("@{}", folder.path().join(name).display());
        let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
        let expand = |name: &str| expand(&["rld".into(), at(name).into(), "@missing".into()]);
        write("inner", "b".into());
        write("outer", format!("a {0} {0}", at("inner")));
        assert_eq!(expand("outer").unwrap().0, ["rld", "a", "b", "b", "@missing"]);
        write("inner", at("outer"));
        assert!(expand("outer").unwrap_err().to_string().contains("includes itself"));
        (0..40).for_each(|level| write(&level.to_string(), format!("{0} {0}", at(&(level + 1).to_string()))));
        assert!(expand("0").unwrap_err().to_string().contains("more than 10000 response files"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn quoted_words_come_back(words in prop::collection::vec("[a \"'\\\\\t\né]{0,6}", 0..6)) {
            let quote = |word: &String| format!("\"{}\"\r\n", word.replace('\\', "\\\\").replace('"', "\\\""));
            let text: String = words.iter().map(quote).collect();
            prop_assert_eq!(split(text.as_bytes()).unwrap(), words.iter().map(OsString::from).collect::<Vec<_>>());
        }
    }
}
