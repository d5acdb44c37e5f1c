//! Large vectors. Fresh memory costs as much as the work on it, so all threads share in fetching it.

use std::mem::MaybeUninit;

use bytemuck::Zeroable;

use super::map_items;
use crate::sys::pages::{self, HUGE_PAGE, LARGEST_RESIDENT_ZEROS};
use crate::trace::Detail;

/// A table of zeros that a later loop will write all over.
pub fn table<T: Zeroable + Send>(length: usize) -> Vec<T> {
    let mut table = bytemuck::zeroed_vec(length);
    fetch(&mut table);
    table
}

/// An empty vector that is about to be filled.
pub fn room<T: Send>(capacity: usize) -> Vec<T> {
    if capacity * size_of::<T>() <= LARGEST_RESIDENT_ZEROS {
        return Vec::with_capacity(capacity);
    }
    // The allocator would fetch anything but zeros at once, on this thread alone.
    let (start, _, capacity) = table::<MaybeUninit<T>>(capacity).into_raw_parts();
    // SAFETY: the block has the layout of `capacity` items, and none is claimed to be there.
    unsafe { Vec::from_raw_parts(start.cast(), 0, capacity) }
}

/// A vector of which each task makes `step` items. It has room for a few more.
pub fn filled<T: Send>(task: &'static str, count: usize, step: usize, make: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut items = room(count + 8);
    let shares = items.spare_capacity_mut()[..count].chunks_mut(step).collect();
    let fill = |task: usize, share: &mut [MaybeUninit<T>]| {
        share.iter_mut().zip(task * step..).for_each(|(item, index)| _ = item.write(make(index)));
    };
    map_items(task, shares, |_| Detail::None, fill);
    // SAFETY: the tasks have written every item.
    unsafe { items.set_len(count) };
    items
}

fn fetch<T: Send>(items: &mut [T]) {
    if size_of_val(items) > LARGEST_RESIDENT_ZEROS {
        let shares = items.chunks_mut(HUGE_PAGE / size_of::<T>()).collect();
        map_items("Fetch memory", shares, |_| Detail::None, |_, share| pages::make_resident(share));
    }
}
