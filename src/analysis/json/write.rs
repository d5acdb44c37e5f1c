//! Writing a trace. It is part of the link's time, so it is mostly copied bytes, and
//! the file is made in pieces, in parallel.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{TOTAL_PREFIX, inert, to_members, to_string};
use crate::analysis::model::{InputRow, Lane, Slice, Text, Trace};
use crate::parallel;
use crate::sys::lock;
use crate::trace::Detail;

/// Slices or rows in a piece: few enough for it to stay in the processor's cache.
const PIECE_LEN: usize = 512;
const OPENING: &str = "{\"traceEvents\":[\n";
const PIECE_BYTES: usize = PIECE_LEN * 256;

/// Writes `trace` as JSON with one event on each line.
pub fn write(trace: &Trace, sink: &mut (dyn Write + Send)) -> io::Result<()> {
    let mut pieces = Vec::new();
    for lane in &trace.lanes {
        pieces.extend(lane.slices.chunks(PIECE_LEN).map(|slices| Piece::Slices(lane, slices)));
    }
    pieces.push(Piece::OtherEvents);
    let rows = trace.link.as_ref().map_or(&[][..], |link| &link.inputs);
    pieces.extend(rows.chunks(PIECE_LEN).enumerate().map(|(index, rows)| Piece::Rows { rows, are_first: index == 0 }));
    pieces.push(Piece::End);

    let plain: Vec<AtomicBool> = bytemuck::zeroed_vec(trace.strings.iter().len());
    let made: Vec<Mutex<Option<Vec<u8>>>> = pieces.iter().map(|_| Mutex::default()).collect();
    let ordered = Mutex::new(Ordered { sink, made: &made, result: Ok(()) });
    let write_piece = |index: usize| {
        let mut out = Output { trace, plain: &plain, bytes: Vec::with_capacity(PIECE_BYTES), is_first: index == 0 };
        out.piece(&pieces[index]);
        *lock(&made[index]) = Some(out.bytes);
        // While another thread writes, this one makes the next piece.
        if let Ok(mut ordered) = ordered.try_lock() {
            ordered.catch_up();
        }
    };
    parallel::for_each("Write trace", pieces.len(), |_| Detail::None, write_piece);
    let mut ordered = lock(&ordered);
    ordered.catch_up();
    std::mem::replace(&mut ordered.result, Ok(()))
}

enum Piece<'a> {
    Slices(&'a Lane, &'a [Slice]),
    /// And the top-level keys, up to the rows of the inputs.
    OtherEvents,
    Rows {
        rows: &'a [InputRow],
        are_first: bool,
    },
    End,
}

/// Writes pieces in order, whichever is made first.
struct Ordered<'a> {
    sink: &'a mut (dyn Write + Send),
    /// The pieces that have not been written.
    made: &'a [Mutex<Option<Vec<u8>>>],
    result: io::Result<()>,
}

impl Ordered<'_> {
    fn catch_up(&mut self) {
        while let Some(piece) = self.made.first().and_then(|next| lock(next).take()) {
            if self.result.is_ok() {
                self.result = self.sink.write_all(&piece);
            }
            self.made = &self.made[1..];
        }
    }
}

/// Whether it needs no escapes. Without an early exit, this compiles to vector code.
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |is_plain, byte| {
        is_plain & (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\') & (byte != b'<')
    })
}

/// How an event starts, up to its time. A copy of a fixed size needs no call, so it has padding.
struct Head {
    bytes: [u8; 80],
    length: usize,
}

impl Head {
    fn new(pid: u64, tid: u64, phase: char) -> Self {
        let (text, mut bytes) = (format!("{{\"pid\":{pid},\"tid\":{tid},\"ph\":\"{phase}\",\"ts\":"), [0; 80]);
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self { bytes, length: text.len() }
    }
}

struct Output<'a> {
    trace: &'a Trace,
    /// For each of the trace's strings: it has been found to need no escapes.
    plain: &'a [AtomicBool],
    bytes: Vec<u8>,
    /// The file has no event yet.
    is_first: bool,
}

impl Output<'_> {
    fn piece(&mut self, piece: &Piece) {
        match *piece {
            Piece::Slices(lane, slices) => {
                let head = Head::new(lane.pid, lane.tid, 'X');
                slices.iter().for_each(|slice| self.slice(&head, slice));
            }
            Piece::OtherEvents => {
                self.counters();
                self.totals();
                self.names();
                self.top_level();
            }
            Piece::Rows { rows, are_first } => {
                for (index, row) in rows.iter().enumerate() {
                    self.raw(if are_first && index == 0 { "\n" } else { ",\n" });
                    self.row(row);
                }
            }
            Piece::End => self.raw(if self.trace.link.is_some() { "]}}\n" } else { "}\n" }),
        }
    }

    fn slice(&mut self, head: &Head, slice: &Slice) {
        self.open_event(head, slice.start);
        self.figure(",\"dur\":", slice.duration);
        self.member(",\"name\":", slice.name);
        self.category(slice.category);
        self.args(slice.detail, slice.args);
        self.raw("}");
    }

    fn row(&mut self, row: &InputRow) {
        self.raw("{\"path\":");
        self.quoted(&row.path, is_plain(&row.path));
        self.figure(",\"time_us\":", row.time_us);
        self.figure(",\"bytes_read\":", row.bytes_read);
        self.figure(",\"bytes_kept\":", row.bytes_kept);
        self.figure(",\"debug_bytes\":", row.debug_bytes);
        self.raw("}");
    }

    fn counters(&mut self) {
        for sample in &self.trace.counters {
            self.open_event(&Head::new(sample.pid, sample.pid, 'C'), sample.time);
            self.member(",\"name\":", sample.name);
            self.args(Text::NONE, sample.args);
            self.raw("}");
        }
    }

    /// As in LLVM's traces, each total has a lane to itself.
    fn totals(&mut self) {
        let trace = self.trace;
        let pid = trace.processes.first().map_or(0, |&(pid, _)| pid);
        let first_tid = trace.lanes.iter().map(|lane| lane.tid).max().unwrap_or(pid) + 1;
        for (tid, total) in (first_tid..).zip(&trace.totals) {
            self.open_event(&Head::new(pid, tid, 'X'), 0);
            let name = to_string(&format!("{TOTAL_PREFIX}{}", &trace.strings[total.name]));
            self.raw(&format!(",\"dur\":{},\"name\":{}", total.duration, inert(&name)));
            self.category(total.category);
            let average_ms = total.duration / total.count.max(1) / 1000;
            self.raw(&format!(",\"args\":{{\"count\":{},\"avg ms\":{average_ms}}}}}", total.count));
        }
    }

    fn names(&mut self) {
        let processes = self.trace.processes.iter().map(|(pid, name)| (*pid, *pid, "process_name", name));
        let threads = self.trace.lanes.iter().map(|lane| (lane.pid, lane.tid, "thread_name", &lane.name));
        for (pid, tid, key, name) in processes.chain(threads) {
            self.open_event(&Head::new(pid, tid, 'M'), 0);
            self.raw(&format!(",\"cat\":\"\",\"name\":\"{key}\",\"args\":{{\"name\":{}}}}}", inert(&to_string(name))));
        }
    }

    fn top_level(&mut self) {
        let trace = self.trace;
        // The array has not been opened if it has no event.
        self.raw(if self.is_first { OPENING } else { "" });
        self.raw("\n]");
        if let Some(beginning) = trace.beginning {
            self.figure(",\n\"beginningOfTime\":", beginning);
        }
        if trace.is_merged {
            self.raw(",\n\"merged\":true");
        }
        if let Some(link) = &trace.link {
            let (argv, link) = (to_string(&trace.argv), to_members(link));
            self.raw(&inert(&format!(",\n\"argv\":{argv},\n\"link\":{{{link},\"inputs\":[")));
        }
    }

    #[inline]
    fn open_event(&mut self, head: &Head, time: u64) {
        match std::mem::take(&mut self.is_first) {
            true => self.raw(OPENING),
            false => self.raw(",\n"),
        }
        self.bytes.extend_from_slice(&head.bytes);
        self.bytes.truncate(self.bytes.len() - head.bytes.len() + head.length);
        self.number(time);
    }

    #[inline]
    fn category(&mut self, category: Text) {
        if category != Text::NONE {
            self.member(",\"cat\":", category);
        }
    }

    #[inline]
    fn args(&mut self, detail: Text, others: Text) {
        match (detail, others) {
            (Text::NONE, Text::NONE) => return,
            (Text::NONE, _) => self.raw(",\"args\":{"),
            _ => self.member(",\"args\":{\"detail\":", detail),
        }
        if others != Text::NONE {
            self.raw(if detail == Text::NONE { "" } else { "," });
            self.raw(&inert(&self.trace.strings[others]));
        }
        self.raw("}");
    }

    /// Inlined so that `key` is copied as a constant.
    #[inline(always)]
    fn member(&mut self, key: &str, text: Text) {
        self.raw(key);
        let (string, is_known_plain) = (&self.trace.strings[text], &self.plain[text.index()]);
        if !is_known_plain.load(Relaxed) && is_plain(string) {
            is_known_plain.store(true, Relaxed);
        }
        self.quoted(string, is_known_plain.load(Relaxed));
    }

    #[inline(always)]
    fn quoted(&mut self, text: &str, is_plain: bool) {
        if !is_plain {
            return self.raw(&inert(&to_string(&text)));
        }
        self.raw("\"");
        self.raw(text);
        self.raw("\"");
    }

    #[inline(always)]
    fn figure(&mut self, key: &str, number: u64) {
        self.raw(key);
        self.number(number);
    }

    #[inline]
    fn number(&mut self, number: u64) {
        itoa::Buffer::new().format(number).bytes().for_each(|digit| self.bytes.push(digit));
    }

    #[inline(always)]
    fn raw(&mut self, json: &str) {
        self.bytes.extend_from_slice(json.as_bytes());
    }
}
