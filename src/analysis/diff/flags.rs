//! The flags of a recorded command line that are worth comparing.
//!
//! The trace may come from another release, so this goes by the look of a word and not by the option table.

use hashbrown::HashSet;

use crate::analysis::libraries;
use crate::analysis::summary::Summary;

/// These differ between builds that are the same: the output, search folders, and a driver's temporary files.
const NOISE: [&str; 5] = ["-o", "--output", "-L", "-plugin-opt=-fresolution=", "--dependency-file"];

/// Each flag, with its value if that is a separate word.
pub fn of(run: &Summary) -> Vec<String> {
    let inputs: HashSet<&str> = run.inputs.iter().map(|input| &*input.cost.path).collect();
    let is_value = |word: &&String| {
        let is_input = inputs.contains(libraries::split(word).0) || word.ends_with(".so") || word.ends_with(".o");
        !word.starts_with(['-', '@']) && !is_input
    };
    let mut words = run.argv.iter().skip(1).peekable();
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let is_noise = NOISE.iter().any(|noise| word.starts_with(noise)) || word.contains("-time-trace");
        if word.starts_with('-') && !is_noise {
            let value = if word.contains('=') { None } else { words.next_if(is_value) };
            flags
                .push(without_temporary_folder(&value.map_or_else(|| word.clone(), |value| format!("{word} {value}"))));
        }
    }
    flags
}

/// rustc passes its scripts in a new folder, `rustcXXXXXX`, each time.
fn without_temporary_folder(flag: &str) -> String {
    let is_temporary = |part: &str| part.strip_prefix("rustc").is_some_and(|rest| rest.len() == 6);
    match (flag.rsplit('/').nth(1).is_some_and(is_temporary), flag.split_once('/')) {
        (true, Some((name, _))) => format!("{name}{}", libraries::file_name(flag)),
        _ => flag.into(),
    }
}
