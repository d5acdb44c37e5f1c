//! `--dependency-file`: a Make rule that has the output depend on every file that was read.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

/// Each input also gets an empty rule, so that Make carries on when one is removed.
pub fn write(out: &mut dyn Write, output: &Path, inputs: &[&Path]) -> io::Result<()> {
    let mut inputs = inputs.iter().map(|path| escape(path)).collect::<io::Result<Vec<_>>>()?;
    // No escape hides `=`, and Make takes it for an assignment in a rule's first word, or in its first prerequisite.
    inputs.sort_by_key(|input| input.contains(&b'='));
    out.write_all(&[&as_target(&escape(output)?), &b":"[..]].concat())?;
    inputs.iter().try_for_each(|input| out.write_all(&[b" \\\n ", &input[..]].concat()))?;
    out.write_all(b"\n")?;
    inputs.retain(|input| !input.contains(&b'='));
    inputs.iter().try_for_each(|input| out.write_all(&[b"\n", &as_target(input)[..], b":\n"].concat()))
}

fn escape(path: &Path) -> io::Result<Vec<u8>> {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    let mut escaped = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' => {
                return Err(io::Error::other(format!("Make cannot spell the line break in {path:?}")));
            }
            b'$' => escaped.push(b'$'),
            b' ' | b'\t' | b'#' | b':' | b'|' | b';' => {
                // Backslashes count as escapes only before such a character.
                let backslashes = escaped.iter().rev().take_while(|&&byte| byte == b'\\').count();
                // A command would follow `;`. Make looks for one twice, and halves the backslashes each time.
                let added = if byte == b';' { 3 * backslashes + 3 } else { backslashes + 1 };
                escaped.resize(escaped.len() + added, b'\\');
            }
            _ => {}
        }
        escaped.push(byte);
    }
    Ok(escaped)
}

/// In a target, `%` would make a pattern, and `|` means nothing.
fn as_target(escaped: &[u8]) -> Vec<u8> {
    escaped.replace("%", "\\%").replace("\\|", "|")
}
