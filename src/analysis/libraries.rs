//! Rolling the cost of input files up to what a person chose to link: an archive, a crate, or a loose file.

use std::borrow::Cow;
use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::model::InputRow;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Library {
    /// Short, and the same from one build to the next.
    pub name: String,
    /// The path and the sums.
    #[serde(flatten)]
    pub cost: InputRow,
    pub files: u64,
}

/// Costliest first.
pub fn roll_up(rows: &[InputRow]) -> Vec<Library> {
    let mut libraries: HashMap<&str, Library> = HashMap::new();
    for row in rows {
        let library = libraries.entry(split(&row.path).0).or_insert_with_key(|&path| Library {
            name: stable_name(path).into(),
            cost: InputRow { path: path.into(), ..InputRow::default() },
            files: 0,
        });
        library.add(row);
        library.files += 1;
    }
    let mut libraries: Vec<Library> = libraries.into_values().collect();
    libraries.sort_unstable_by(|a, b| a.rank().cmp(&b.rank()));
    libraries
}

impl Library {
    /// Sorts the costliest first.
    pub fn rank(&self) -> impl Ord {
        (Reverse((self.cost.time_us, self.cost.bytes_read)), &self.cost.path)
    }

    pub fn add(&mut self, row: &InputRow) {
        let cost = &mut self.cost;
        cost.time_us = cost.time_us.saturating_add(row.time_us);
        cost.bytes_read = cost.bytes_read.saturating_add(row.bytes_read);
        cost.bytes_kept = cost.bytes_kept.saturating_add(row.bytes_kept);
        cost.debug_bytes = cost.debug_bytes.saturating_add(row.debug_bytes);
    }
}

/// An input's library, and its name within that, which is empty for a loose file.
pub fn split(path: &str) -> (&str, &str) {
    if let Some(inside) = path.strip_suffix(')') {
        // Folders and members may have parentheses of their own.
        let after_suffix =
            [".a(", ".rlib("].into_iter().find_map(|suffix| Some(inside.find(suffix)? + suffix.len() - 1));
        if let Some(open) = after_suffix.or_else(|| inside.rfind('(')) {
            return (&inside[..open], &inside[open + 1..]);
        }
    }
    // rustc hands over the crate being built as many objects, named CRATE.UNIT.rcgu.o.
    let name = file_name(path);
    match name.split_once('.').filter(|_| name.ends_with(".rcgu.o")) {
        Some((_, unit)) => (&path[..path.len() - unit.len() - 1], unit),
        None => (path, ""),
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A file's name without the hash that cargo adds.
pub fn stable_name(path: &str) -> Cow<'_, str> {
    let name = file_name(path);
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    match stem.rsplit_once('-') {
        Some((base, hash)) if hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            [base, extension].concat().into()
        }
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_library_of_each_kind_of_input() {
        for (path, library, name) in [
            ("main.o", "main.o", "main.o"),
            ("old (2)/libm.a(sin(x).o)", "old (2)/libm.a", "libm.a"),
            ("d/libregex-0123456789abcdef.rlib(x.rcgu.o)", "d/libregex-0123456789abcdef.rlib", "libregex.rlib"),
            ("v1.2/app-0123456789abcdef.app.1-cgu.0.rcgu.o", "v1.2/app-0123456789abcdef", "app"),
            ("bundle(a.o)", "bundle", "bundle"),
        ] {
            assert_eq!((split(path).0, &*stable_name(split(path).0)), (library, name));
        }
    }
}
