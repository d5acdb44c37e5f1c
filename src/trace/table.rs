//! A growable array whose elements never move, so that any thread may read it while others extend it.
//!
//! That is what lets a signal's watcher take a whole recording without stopping the threads that write it.

use std::sync::OnceLock;

const PAGE_LEN: usize = 128;

type Page<T> = OnceLock<Box<[T]>>;

/// Every index holds `T::default()` until it is changed through a shared reference.
pub struct Table<T> {
    /// Shelf `n` holds 2^n pages.
    shelves: [OnceLock<Box<[Page<T>]>>; 32],
}

impl<T: Default> Table<T> {
    pub const fn new() -> Self {
        Self { shelves: [const { OnceLock::new() }; 32] }
    }

    #[inline]
    pub fn at(&self, index: usize) -> &T {
        let page = index / PAGE_LEN + 1;
        let shelf = page.ilog2() as usize;
        let pages = self.shelves[shelf].get_or_init(|| defaults(1 << shelf));
        &pages[page - (1 << shelf)].get_or_init(|| defaults(PAGE_LEN))[index % PAGE_LEN]
    }

    /// In order, the elements of the pages that have been touched, with their indices.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let shelves = self.shelves.iter().enumerate().filter_map(|(shelf, pages)| Some((1 << shelf, pages.get()?)));
        let pages = shelves.flat_map(|(first_page, pages)| (first_page - 1..).zip(pages));
        pages.filter_map(|(number, page)| Some((number * PAGE_LEN..).zip(page.get()?))).flatten()
    }
}

fn defaults<T: Default>(count: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_scattered_elements_in_index_order() {
        let table = Table::<OnceLock<usize>>::new();
        for index in [70_000, 0, 127, 128, 383, 384] {
            table.at(index).set(index).unwrap();
        }
        let found: Vec<_> = table.iter().filter_map(|(index, cell)| Some((index, *cell.get()?))).collect();
        assert_eq!(found, [0, 127, 128, 383, 384, 70_000].map(|index| (index, index)));
    }
}
