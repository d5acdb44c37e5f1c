//! Recording where a link's time goes. `analysis` turns the recording into a trace.
//!
//! A *scope* is a named stretch of one thread's time: a phase of the link, a task on a file or a block of output,
//! or a wait for the LTO plugin. Each thread appends its scopes to a lane of its own, with no lock and no string.
//! With tracing off, a task costs one branch.

mod charges;
mod details;
mod lane;
mod options;
mod quick_clock;
mod recording;
mod run;
mod scope;
mod table;
pub mod tools;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use charges::{share, timed};
pub use details::{Detail, InputCost, TextId, input_bytes, input_costs, name_input, text};
pub use lane::{Kind, PhaseFacts, Record, open_lane};
pub use options::Options;
pub use recording::{LaneRecords, MemorySample, Recording, merge_foreign, note_error, sample_memory, start, stop};
pub use run::Run;
pub use scope::{Scope, enter_phase, offload, phases_entered, region, task};

static ENABLED: AtomicBool = AtomicBool::new(false);

/// Whether this link is being recorded.
#[inline]
pub fn enabled() -> bool {
    ENABLED.load(Relaxed)
}

/// Opens a phase on the main thread, until the returned [`Scope`] is dropped. Takes a name and optionally a [`Detail`].
#[doc(hidden)]
#[macro_export]
macro_rules! trace_phase {
    ($name:expr $(,)?) => {
        $crate::trace::phase!($name, $crate::trace::Detail::None)
    };
    ($name:expr, $detail:expr $(,)?) => {{
        // The type of an item is named after the function that holds it.
        struct Here;
        $crate::trace::enter_phase($name, $detail, ::std::any::type_name::<Here>())
    }};
}
pub use trace_phase as phase;
