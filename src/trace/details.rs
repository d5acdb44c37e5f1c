//! What a scope worked on, and what each input file has cost so far.
//!
//! A detail stays an ID while the link runs. It becomes a string only if its slice is written.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hashbrown::HashMap;

use super::enabled;
use super::lane::{self, LANES};
use super::table::Table;
use crate::sys::lock;

/// The part of a slice's label that varies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Detail {
    #[default]
    None,
    /// An input named by [`name_input`]. The scope's time is charged to it.
    Input(u32),
    Text(TextId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextId(u32);

impl Detail {
    /// For keeping it in an atomic.
    pub(super) fn to_bits(self) -> u64 {
        match self {
            Self::None => 0,
            Self::Input(id) => 1 << 32 | u64::from(id),
            Self::Text(TextId(id)) => 2 << 32 | u64::from(id),
        }
    }

    pub(super) fn from_bits(bits: u64) -> Self {
        match bits >> 32 {
            0 => Self::None,
            1 => Self::Input(bits as u32),
            _ => Self::Text(TextId(bits as u32)),
        }
    }

    /// Empty for no detail, and for an input that has not been named.
    pub fn resolve(self) -> String {
        match self {
            Self::None => None,
            Self::Input(id) => INPUTS.at(id as usize).name.get().map(InputName::path),
            Self::Text(TextId(id)) => TEXTS.at(id as usize).get().cloned(),
        }
        .unwrap_or_default()
    }
}

static TEXTS: Table<OnceLock<String>> = Table::new();
static TEXT_COUNT: AtomicU32 = AtomicU32::new(0);

/// A free-form detail, such as an output section's name. `make` runs only when tracing is on.
pub fn text(make: impl FnOnce() -> String) -> Detail {
    if enabled() { keep_text(make()) } else { Detail::None }
}

fn keep_text(text: String) -> Detail {
    let id = TEXT_COUNT.fetch_add(1, Relaxed);
    TEXTS.at(id as usize).get_or_init(|| text);
    Detail::Text(TextId(id))
}

static INPUTS: Table<Input> = Table::new();

#[derive(Default)]
struct Input {
    name: OnceLock<InputName>,
    /// Read, kept and debug.
    bytes: OnceLock<[u64; 3]>,
}

#[derive(Clone, Copy, Default)]
pub struct InputName {
    archive: Option<&'static [u8]>,
    name: &'static [u8],
}

impl InputName {
    pub fn path(&self) -> String {
        let path = match self.archive {
            Some(archive) => [archive, b"(", self.name, b")"].concat(),
            None => self.name.to_vec(),
        };
        String::from_utf8(path).unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into())
    }
}

/// Gives input `id` its name, `name` or `archive(name)`, and the time spent on it before it had an ID. IDs should be dense.
pub fn name_input(id: u32, (archive, name): (Option<&'static [u8]>, &'static [u8]), time_ns: u64) {
    INPUTS.at(id as usize).name.get_or_init(|| InputName { archive, name });
    lane::own().charge(id, time_ns);
}

/// Gives the size of input `id`, how much of it reached the output, and how much of that is debug information.
pub fn input_bytes(id: u32, read: u64, kept: u64, debug: u64) {
    if enabled() {
        INPUTS.at(id as usize).bytes.get_or_init(|| [read, kept, debug]);
    }
}

/// What one file cost, over all phases.
#[derive(Default)]
pub struct InputCost {
    pub name: InputName,
    pub time_ns: u64,
    pub bytes_read: u64,
    pub bytes_kept: u64,
    pub debug_bytes: u64,
}

/// A row for each input, in ID order. The members of which nothing was kept share a row, under their archive's path.
pub fn input_costs() -> Vec<InputCost> {
    let mut times_ns = vec![0; INPUTS.iter().last().map_or(0, |(id, _)| id + 1)];
    for (id, time_ns) in lock(&LANES).iter().flat_map(|lane| lane.charges_ns()) {
        if let Some(sum) = times_ns.get_mut(id) {
            *sum += time_ns;
        }
    }
    let mut rows: Vec<InputCost> = Vec::with_capacity(times_ns.len());
    let mut row_of_file: HashMap<&[u8], usize> = HashMap::new();
    for (id, input) in INPUTS.iter() {
        let Some(name) = input.name.get() else { continue };
        let file = match (name.archive, input.bytes.get()) {
            (Some(_), Some([_, kept, _])) if *kept != 0 => None,
            (archive, _) => archive.or(Some(name.name)),
        };
        let index = file.map_or(rows.len(), |file| *row_of_file.entry(file).or_insert(rows.len()));
        if index == rows.len() {
            let name = file.map_or(*name, |name| InputName { archive: None, name });
            rows.push(InputCost { name, ..InputCost::default() });
        }
        let [read, kept, debug] = input.bytes.get().copied().unwrap_or_default();
        let row = &mut rows[index];
        row.time_ns += times_ns.get(id).copied().unwrap_or(0);
        row.bytes_read += read;
        row.bytes_kept += kept;
        row.debug_bytes += debug;
    }
    rows
}
