//! Parallel efficiency, by the POP metrics: how N threads spent N × T of time, and why the idle part was idle.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Five terms that add up to threads × wall time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct ThreadTime {
    pub useful: u64,
    /// Waiting for the LTO plugin.
    pub offloaded: u64,
    /// Idle outside parallel regions.
    pub serial: u64,
    /// Idle inside a region while its busiest thread worked.
    pub imbalance: u64,
    /// Idle inside a region as long as even its busiest thread was.
    pub scheduling: u64,
}

/// Fractions of one. Parallel efficiency is the product of the next three.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Efficiency {
    pub parallel_efficiency: f64,
    pub serialization: f64,
    pub load_balance: f64,
    pub scheduling: f64,
    pub offload_share: f64,
    /// The part of the useful time that lies outside parallel regions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serial_share: Option<f64>,
}

impl ThreadTime {
    /// `None` if no work was measured.
    pub fn efficiency(self, serial_work: Option<u64>) -> Option<Efficiency> {
        let active = self.useful as f64 + self.offloaded as f64;
        let with_serial = active + self.serial as f64;
        let with_imbalance = with_serial + self.imbalance as f64;
        let all = with_imbalance + self.scheduling as f64;
        (active > 0.0).then(|| Efficiency {
            parallel_efficiency: active / all,
            serialization: active / with_serial,
            load_balance: with_serial / with_imbalance,
            scheduling: with_imbalance / all,
            offload_share: self.offloaded as f64 / all,
            serial_share: serial_work.map(|work| fraction(work, self.useful)),
        })
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            useful: self.useful.saturating_add(other.useful),
            offloaded: self.offloaded.saturating_add(other.offloaded),
            serial: self.serial.saturating_add(other.serial),
            imbalance: self.imbalance.saturating_add(other.imbalance),
            scheduling: self.scheduling.saturating_add(other.scheduling),
        }
    }

    /// From nanoseconds. The useful term takes up the rounding, so that the terms add up to `all_us`.
    pub fn in_microseconds(self, all_us: u64) -> Self {
        let [offloaded, serial, imbalance, scheduling] =
            [self.offloaded, self.serial, self.imbalance, self.scheduling].map(|time| time / 1000);
        let useful = all_us.saturating_sub(offloaded + serial + imbalance + scheduling);
        Self { useful, offloaded, serial, imbalance, scheduling }
    }
}

/// Zero if `whole` is.
pub fn fraction(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

/// When the main thread was in a parallel region or waiting for the plugin. At all other times it worked alone.
#[derive(Debug, Default)]
pub struct Activity {
    pub threads: u64,
    /// In order, and disjoint from each other and from `waits`.
    pub regions: Vec<Region>,
    pub waits: Vec<Range<u64>>,
}

#[derive(Debug, Default)]
pub struct Region {
    pub span: Range<u64>,
    work: u64,
    most_work: u64,
}

impl Region {
    pub fn new(span: Range<u64>) -> Self {
        Self { span, ..Self::default() }
    }

    /// Counts the time that one thread spent in tasks.
    pub fn add_thread(&mut self, work: u64) {
        self.work += work;
        self.most_work = self.most_work.max(work);
    }
}

impl Activity {
    /// The terms for `span`, which must not cut through a region or a wait, and its work outside regions.
    pub fn over(&self, span: Range<u64>) -> (ThreadTime, u64) {
        let length = |span: &Range<u64>| span.end - span.start;
        let mut time = ThreadTime::default();
        let mut outside = length(&span);
        for region in starting_in(&self.regions, &span, |region| region.span.start) {
            outside = outside.saturating_sub(length(&region.span));
            time.useful += region.work;
            time.imbalance += (self.threads * region.most_work).saturating_sub(region.work);
            time.scheduling += self.threads * length(&region.span).saturating_sub(region.most_work);
        }
        time.offloaded = starting_in(&self.waits, &span, |wait| wait.start).iter().map(length).sum();
        let serial_work = outside.saturating_sub(time.offloaded);
        time.useful += serial_work;
        time.serial = (self.threads - 1) * outside;
        (time, serial_work)
    }
}

fn starting_in<'a, T>(items: &'a [T], span: &Range<u64>, start: impl Fn(&T) -> u64) -> &'a [T] {
    let first_from = |time| items.partition_point(|item| start(item) < time);
    &items[first_from(span.start)..first_from(span.end)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_threads(span: Range<u64>, work: [u64; 2], wait: Option<Range<u64>>) -> Activity {
        let mut region = Region::new(span);
        work.into_iter().for_each(|work| region.add_thread(work));
        Activity { threads: 2, regions: vec![region], waits: wait.into_iter().collect() }
    }

    fn efficiency(activity: &Activity, span: Range<u64>) -> Efficiency {
        let (time, serial_work) = activity.over(span);
        time.efficiency(Some(serial_work)).unwrap()
    }

    /// The worked example of `docs/tracing.md`.
    #[test]
    fn documented_example() {
        let activity = two_threads(20..60, [36, 20], Some(60..90));
        let expected = ThreadTime { useful: 86, offloaded: 30, serial: 60, imbalance: 16, scheduling: 8 };
        assert_eq!(activity.over(0..100), (expected, 30));
        let expected = Efficiency {
            parallel_efficiency: 0.58,
            serialization: 29.0 / 44.0,
            load_balance: 11.0 / 12.0,
            scheduling: 0.96,
            offload_share: 0.15,
            serial_share: Some(30.0 / 86.0),
        };
        assert_eq!(efficiency(&activity, 0..100), expected);
    }

    #[test]
    fn a_serial_stretch_lowers_only_serialization() {
        let activity = two_threads(0..50, [50, 50], None);
        assert_eq!(efficiency(&activity, 0..50).parallel_efficiency, 1.0);
        let stretched = efficiency(&activity, 0..100);
        assert_eq!((stretched.serialization, stretched.load_balance, stretched.scheduling), (0.75, 1.0, 1.0));
    }

    #[test]
    fn one_long_task_lowers_only_load_balance() {
        let uneven = efficiency(&two_threads(0..100, [100, 20], None), 0..100);
        assert_eq!((uneven.serialization, uneven.load_balance, uneven.scheduling), (1.0, 0.6, 1.0));
    }
}
