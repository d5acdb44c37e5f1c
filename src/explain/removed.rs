//! `--print-gc-sections` and `--print-icf-sections`: the input sections that the output does without.

use super::report::{self, Text};
use crate::diagnostic::Result;
use crate::icf::Folds;
use crate::live::Live;
use crate::sections::Kind;
use crate::symbols::Program;
use crate::trace;

pub fn list_collected(program: &Program, live: &Live) -> Result<()> {
    let Some(path) = &program.config.print_gc_sections else { return Ok(()) };
    let _phase = trace::phase!("List collected sections");
    let pieces = program.map_objects("List sections", |file| {
        let (mut text, sections) = (Text::default(), program.sections.objects[file].iter());
        for (id, _) in sections.filter(|&(id, section)| !live.has(id) && section.kind != Kind::Unused) {
            text.add("removing unused section ").section(program, id).add("\n");
        }
        text
    });
    report::write(path, &pieces)
}

pub fn list_folded(program: &Program, folds: &Folds) -> Result<()> {
    if !program.config.print_icf_sections {
        return Ok(());
    }
    let _phase = trace::phase!("List folded sections");
    let mut pairs = folds.pairs.clone();
    pairs.sort_unstable_by_key(|&(removed, kept)| (kept, removed));
    let classes: Vec<_> = pairs.chunk_by(|one, other| one.1 == other.1).collect();
    report::print(&report::describe_each(&classes, |class| {
        let mut text = Text::default();
        text.add("selected section ").section(program, class[0].1).add("\n");
        for &(removed, _) in *class {
            text.add("  removing identical section ").section(program, removed).add("\n");
        }
        text
    }))
}
