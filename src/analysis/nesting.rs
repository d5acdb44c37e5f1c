//! Which slice lies inside which, and the sums that follow from it.
//!
//! A trace gives only times. Viewers break ties by file order, drop a child that outlasts its parent and misplace
//! empty slices, so a lane is put in a form that leaves them no choice.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::model::{Slice, Text, Total};

fn parents_first(slice: &Slice) -> (u64, Reverse<u64>) {
    (slice.start, Reverse(slice.duration))
}

pub fn is_parents_first(slices: &[Slice]) -> bool {
    slices.is_sorted_by_key(parents_first)
}

/// Moves each slice before its children, in a lane that lists them in the order of their ends. Quicker than sorting.
pub fn lift_parents(slices: &mut [Slice]) {
    let mut open: Vec<Slice> = Vec::new();
    let mut placed = slices.len();
    for index in (0..slices.len()).rev() {
        let slice = slices[index];
        while let Some(complete) = open.pop_if(|parent| parent.start > slice.start) {
            placed -= 1;
            slices[placed] = complete;
        }
        open.push(slice);
    }
    slices[..placed].copy_from_slice(&open);
}

/// Orders a lane parents first, cuts each slice to its parent, and sets depths. Of two slices with the same times,
/// the earlier one is the parent.
pub fn nest(slices: &mut [Slice]) {
    if !is_parents_first(slices) {
        slices.sort_by_key(parents_first);
    }
    let mut open_ends: Vec<u64> = Vec::new();
    for slice in slices {
        while open_ends.pop_if(|end| *end <= slice.start).is_some() {}
        slice.duration = slice.duration.min(open_ends.last().map_or(u64::MAX, |end| end - slice.start));
        slice.depth = open_ends.len() as u32;
        open_ends.push(slice.end());
    }
}

/// Nests a lane and removes what a viewer would draw badly: empty slices, and those that repeat their parent.
pub fn tidy(slices: &mut Vec<Slice>) {
    nest(slices);
    let count = slices.len();
    let mut labels: Vec<(Text, Text)> = Vec::new();
    slices.retain(|slice| {
        labels.truncate(slice.depth as usize);
        let repeats = labels.last() == Some(&(slice.name, slice.detail));
        labels.push((slice.name, slice.detail));
        slice.duration != 0 && !repeats
    });
    if slices.len() != count {
        nest(slices);
    }
}

/// For each slice of a nested lane, the time that none of its children covers.
pub fn self_times(slices: &[Slice]) -> Vec<u64> {
    let mut times: Vec<u64> = slices.iter().map(|slice| slice.duration).collect();
    let mut open: Vec<usize> = Vec::new();
    for (index, slice) in slices.iter().enumerate() {
        open.truncate(slice.depth as usize);
        if let Some(&parent) = open.last() {
            times[parent] -= slice.duration;
        }
        open.push(index);
    }
    times
}

/// Adds up slices by name, in any unit of time. A recursive scope counts once.
#[derive(Default)]
pub struct Tally {
    /// With the lane and the end of the slice that was counted last.
    sums: HashMap<Text, (Total, usize, u64)>,
}

impl Tally {
    /// Each lane's slices must come together, parents first.
    pub fn add(&mut self, lane: usize, slice: &Slice) {
        self.add_series(lane, slice, 1);
    }

    /// For a slice that stands for `count` scopes, back to back.
    pub fn add_series(&mut self, lane: usize, slice: &Slice, count: u64) {
        let empty = Total { name: slice.name, category: slice.category, ..Total::default() };
        let (total, last_lane, last_end) = self.sums.entry(slice.name).or_insert((empty, lane, 0));
        if *last_lane != lane || slice.start >= *last_end {
            total.duration = total.duration.saturating_add(slice.duration);
            total.count += count;
            (*last_lane, *last_end) = (lane, slice.end());
        }
    }

    pub fn totals(self) -> Vec<Total> {
        let mut totals: Vec<Total> = self.sums.into_values().map(|(total, ..)| total).collect();
        sort_totals(&mut totals);
        totals
    }
}

pub fn sort_totals(totals: &mut [Total]) {
    totals.sort_unstable_by_key(|total| (Reverse(total.duration), total.name));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_lane_ends_up_nested(spans in prop::collection::vec((0..30u64, 0..30u64, any::<bool>()), 0..30)) {
            let name = |first| if first { Text::PHASE } else { Text::WORKER };
            let slice = |&(start, duration, first)| Slice { start, duration, name: name(first), ..Slice::default() };
            let mut slices: Vec<Slice> = spans.iter().map(slice).collect();
            tidy(&mut slices);

            prop_assert!(is_parents_first(&slices));
            for (index, child) in slices.iter().enumerate() {
                let parents: Vec<&Slice> = slices[..index].iter().filter(|other| other.end() > child.start).collect();
                prop_assert!(child.duration > 0 && parents.iter().all(|parent| parent.end() >= child.end()));
                prop_assert_eq!(parents.len(), child.depth as usize);
                prop_assert!(parents.last().is_none_or(|parent| parent.name != child.name));
            }
            let roots = slices.iter().filter(|slice| slice.depth == 0).map(|slice| slice.duration);
            prop_assert_eq!(self_times(&slices).into_iter().sum::<u64>(), roots.sum::<u64>());
        }
    }
}
