//! Large vectors. Fresh memory costs as much as the work on it, so all threads share in fetching it.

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

/// An empty vector that one thread will fill.
pub fn room<T: Send>(capacity: usize) -> Vec<T> {
    let mut room = Vec::with_capacity(capacity);
    fetch(room.spare_capacity_mut());
    room
}

fn fetch<T: Send>(items: &mut [T]) {
    if size_of_val(items) > LARGEST_RESIDENT_ZEROS {
        let shares = items.chunks_mut(HUGE_PAGE / size_of::<T>()).collect();
        map_items("Fetch memory", shares, |_| Detail::None, |_, share| pages::make_resident(share));
    }
}
