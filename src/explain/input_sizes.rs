//! What each input brought to the link and what the output kept of it, for the trace.

use crate::layout::Locator;
use crate::sections::Traits;
use crate::trace;

pub fn record_sizes(locator: &Locator) {
    if !trace::enabled() {
        return;
    }
    let program = locator.program;
    let mut kept = vec![(0, 0); program.inputs.files.len()];
    for (object, runs) in program.files.objects.iter().zip(&locator.runs.objects) {
        let (all, debug) = &mut kept[object.file.id as usize];
        for run in &runs.runs {
            *all += run.size;
            *debug += if run.any_traits.contains(Traits::DEBUG) { run.size } else { 0 };
        }
    }
    for (file, (all, debug)) in program.inputs.files.iter().zip(kept) {
        trace::input_bytes(file.id, file.bytes.len() as u64, all, debug);
    }
}
