//! The link: its passes, in order. Each returns a result that later ones borrow.

use crate::eh_frame::{self, Frames};
use crate::layout::{self, Draft, Kept, Locator, Runs};
use crate::symbols::{self, Bindings, Mode, Program};
use crate::synthetic::{self, Image, Synthetic};
use crate::{args::Config, diagnostic::Result, reloc::Decisions};
use crate::{explain, icf, input, live, lto, merge, output, provenance, sections, trace};

/// Returns the size of the inputs.
pub fn link(config: &Config) -> Result<u64> {
    let mut inputs = input::open(config)?;
    let config = &*inputs.amend(config);
    let _phase = trace::phase!("Link");
    let files = input::parse(config, &mut inputs);
    provenance::record_files(config, &inputs)?;
    let files = lto::compile(config, &mut inputs, files?)?;
    provenance::report_loading(config, &inputs, &files.history)?;
    let mut sections = sections::read(config, &inputs, &files)?;
    let symbols = symbols::resolve(config, &inputs, &files, &mut sections)?;
    let mode = Mode::of(config, &files);
    let program = &Program { config, mode, inputs: &inputs, files: &files, sections: &sections, symbols: &symbols };
    explain::trace_symbols(program)?;
    explain::check_duplicates(program)?;
    let (mut bindings, frames) = program.bind(eh_frame::split).map(|(bindings, frames)| (bindings, Frames(frames)))?;
    let decisions = Decisions::new(program);
    explain::why_live(program, &bindings, &frames, &decisions)?;

    let (mut draft, mut synthetic) = arrange(program, &bindings, &frames, &decisions)?;
    if !config.is_relocatable() && draft.mark_distant(program, &mut bindings) {
        (draft, synthetic) = arrange(program, &bindings, &frames, &decisions)?;
    }
    let (layout, locator) = (&draft.layout, &Locator::new(program, &draft.kept, &draft.runs, &draft.layout));
    let verdict = layout::check(locator, &bindings);
    let targets = synthetic.resolve(locator, bindings);
    let image = Image { program, layout, locator, synthetic: &synthetic, targets: &targets, compressed: &[] };
    // The map helps to find out why a layout is wrong.
    explain::describe(&image).and(verdict)?;
    output::write(&image, &decisions)?;

    // The process is about to end, and freeing millions of small things would only delay it.
    std::mem::forget((draft, synthetic, targets));
    std::mem::forget((frames, symbols, sections, files));
    Ok(std::mem::ManuallyDrop::new(inputs).size)
}

/// Decides what the output holds, and where.
fn arrange<'a>(
    program: &Program,
    bindings: &Bindings,
    frames: &'a Frames,
    decisions: &Decisions,
) -> Result<(Draft<'a>, Synthetic)> {
    let mut live = live::mark(program, bindings, frames, decisions);
    explain::check_references(program, &live)?;
    let merged = merge::merge(program, &live)?;
    let folds = icf::fold_identical(program, bindings, frames, &live, &merged);
    let compact_frames = eh_frame::compact(program, frames, |id| live.has(id) && !folds.has(id));
    live.forget_dropped_records(program, frames, &compact_frames);
    let kept = Kept { live, merged, folds, frames, compact_frames };
    let runs = Runs::pack(program, &kept)?;
    let mut synthetic = synthetic::size(program, bindings, &kept)?;
    let mut layout = synthetic.lay_out(program, bindings, decisions, &kept, &runs)?;
    synthetic.add_late_sections(program, &kept, &runs, &mut layout)?;
    Ok((Draft { kept, runs, layout }, synthetic))
}
