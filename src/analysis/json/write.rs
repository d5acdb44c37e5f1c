//! Writing a trace. It is part of the link's time, so each string is escaped once and the rest is copied bytes.

use std::io::{self, Write};

use super::{TOTAL_PREFIX, inert, to_string};
use crate::analysis::model::{Slice, Text, Trace};

/// Small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 128 << 10;

/// Writes `trace` as JSON with one event on each line.
pub fn write(trace: &Trace, sink: &mut dyn Write) -> io::Result<()> {
    let quoted = vec![None; trace.strings.iter().len()];
    let mut out = Output { trace, sink, block: Vec::with_capacity(BLOCK_BYTES + 4096), quoted, separator: "\n" };
    out.raw("{\"traceEvents\":[");
    for lane in &trace.lanes {
        let head = event_head(lane.pid, lane.tid, 'X');
        lane.slices.iter().try_for_each(|slice| out.slice(&head, slice))?;
    }
    for sample in &trace.counters {
        out.open_event(&event_head(sample.pid, sample.pid, 'C'), sample.time)?;
        out.member(",\"name\":", sample.name);
        out.args(Text::NONE, sample.args);
        out.raw("}");
    }
    out.totals()?;
    for (pid, name) in &trace.processes {
        out.metadata(*pid, *pid, "process_name", name)?;
    }
    for lane in &trace.lanes {
        out.metadata(lane.pid, lane.tid, "thread_name", &lane.name)?;
    }
    out.raw("\n]");
    out.top_level()?;
    out.raw("}\n");
    out.flush()
}

fn event_head(pid: u64, tid: u64, phase: char) -> String {
    format!("{{\"pid\":{pid},\"tid\":{tid},\"ph\":\"{phase}\",\"ts\":")
}

struct Output<'a> {
    trace: &'a Trace,
    sink: &'a mut dyn Write,
    block: Vec<u8>,
    /// The JSON form of each of the trace's strings that has been used.
    quoted: Vec<Option<Box<str>>>,
    separator: &'static str,
}

impl Output<'_> {
    fn slice(&mut self, head: &str, slice: &Slice) -> io::Result<()> {
        self.open_event(head, slice.start)?;
        self.raw(",\"dur\":");
        self.number(slice.duration);
        self.member(",\"name\":", slice.name);
        self.category(slice.category);
        self.args(slice.detail, slice.args);
        self.raw("}");
        Ok(())
    }

    /// As in LLVM's traces, each total has a lane to itself.
    fn totals(&mut self) -> io::Result<()> {
        let trace = self.trace;
        let pid = trace.processes.first().map_or(0, |&(pid, _)| pid);
        let first_tid = trace.lanes.iter().map(|lane| lane.tid).max().unwrap_or(pid) + 1;
        for (tid, total) in (first_tid..).zip(&trace.totals) {
            self.open_event(&event_head(pid, tid, 'X'), 0)?;
            let name = to_string(&format!("{TOTAL_PREFIX}{}", &trace.strings[total.name]));
            self.raw(&format!(",\"dur\":{},\"name\":{}", total.duration, inert(&name)));
            self.category(total.category);
            let average_ms = total.duration / total.count.max(1) / 1000;
            self.raw(&format!(",\"args\":{{\"count\":{},\"avg ms\":{average_ms}}}}}", total.count));
        }
        Ok(())
    }

    fn metadata(&mut self, pid: u64, tid: u64, key: &str, name: &str) -> io::Result<()> {
        self.open_event(&event_head(pid, tid, 'M'), 0)?;
        self.raw(&format!(",\"cat\":\"\",\"name\":\"{key}\",\"args\":{{\"name\":{}}}}}", inert(&to_string(&name))));
        Ok(())
    }

    fn top_level(&mut self) -> io::Result<()> {
        let trace = self.trace;
        if let Some(beginning) = trace.beginning {
            self.raw(",\n\"beginningOfTime\":");
            self.number(beginning);
        }
        if trace.is_merged {
            self.raw(",\n\"merged\":true");
        }
        if let Some(link) = &trace.link {
            self.raw(",\n\"argv\":");
            self.raw(&inert(&to_string(&trace.argv)));
            self.raw(",\n\"link\":");
            self.flush()?;
            self.sink.write_all(inert(&to_string(link)).as_bytes())?;
        }
        Ok(())
    }

    fn open_event(&mut self, head: &str, time: u64) -> io::Result<()> {
        if self.block.len() >= BLOCK_BYTES {
            self.flush()?;
        }
        let separator = std::mem::replace(&mut self.separator, ",\n");
        self.raw(separator);
        self.raw(head);
        self.number(time);
        Ok(())
    }

    fn category(&mut self, category: Text) {
        if category != Text::NONE {
            self.member(",\"cat\":", category);
        }
    }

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

    fn member(&mut self, key: &str, text: Text) {
        self.raw(key);
        let quote = || inert(&to_string(&&self.trace.strings[text])).into();
        self.block.extend_from_slice(self.quoted[text.index()].get_or_insert_with(quote).as_bytes());
    }

    fn number(&mut self, number: u64) {
        self.raw(itoa::Buffer::new().format(number));
    }

    #[inline]
    fn raw(&mut self, json: &str) {
        self.block.extend_from_slice(json.as_bytes());
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.write_all(&self.block)?;
        self.block.clear();
        Ok(())
    }
}
