//! Finding the piece that holds an offset.
//!
//! The section is cut into equal buckets, of one or two average pieces, and a table gives the piece at the start of each. The
//! wanted piece is nearly always one of the next few, which are counted without a branch.

/// How many pieces after a bucket's first are looked at together.
pub const WINDOW: usize = 7;

#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u32,
    /// Its number among its group's distinct pieces; zero if nothing uses it.
    pub id: u32,
}

#[derive(Default)]
pub struct PieceIndex {
    /// With a window of padding at the end.
    pieces: Box<[Piece]>,
    buckets: Box<[u32]>,
    bucket_log2: u32,
    size: u32,
}

impl PieceIndex {
    /// `pieces` is not empty, and covers `size` bytes.
    pub fn new(pieces: &[Piece], size: u32) -> Self {
        let bucket_log2 = (size / pieces.len() as u32).ilog2() + 1;
        let mut buckets = vec![0u32; (u64::from(size) >> bucket_log2) as usize + 2];
        // Counting and summing compiles to no branches, which a running maximum does not.
        for piece in &pieces[1..] {
            buckets[((u64::from(piece.start) + (1 << bucket_log2) - 1) >> bucket_log2) as usize] += 1;
        }
        let mut passed = 0;
        for first in &mut buckets {
            passed += *first;
            *first = passed;
        }
        let pieces = [pieces, &[Piece { start: u32::MAX, id: 0 }; WINDOW]].concat();
        Self { pieces: pieces.into(), buckets: buckets.into(), bucket_log2, size }
    }

    /// The first step of a search. `None` if `offset` lies past the end, which itself counts as in the last piece.
    #[inline(always)]
    pub fn bucket(&self, offset: u64) -> Option<&u32> {
        self.buckets.get((offset >> self.bucket_log2) as usize).filter(|_| offset <= self.size.into())
    }

    /// The second step: the pieces from the bucket's first on.
    #[inline(always)]
    pub fn candidates(&self, bucket: &u32) -> &[Piece] {
        &self.pieces[*bucket as usize..]
    }
}

/// The last step.
#[inline(always)]
pub fn choose(candidates: &[Piece], offset: u32) -> Piece {
    let passed = candidates[1..=WINDOW].iter().map(|piece| usize::from(piece.start <= offset)).sum::<usize>();
    if passed < WINDOW {
        return candidates[passed];
    }
    // No piece is empty, so the search need not go further than the offset is from here.
    let near = &candidates[WINDOW..candidates.len().min(WINDOW + 1 + (offset - candidates[WINDOW].start) as usize)];
    near[near.partition_point(|piece| piece.start <= offset) - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_is_found_in_its_piece() {
        for sizes in [vec![1], vec![64, 64], vec![8; 30], [vec![1; 40], vec![5000], vec![2; 9], vec![700]].concat()] {
            let starts = sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)));
            let pieces: Vec<_> = starts.zip(1..).map(|(start, id)| Piece { start, id }).collect();
            let size = sizes.iter().sum();
            let index = PieceIndex::new(&pieces, size);
            for offset in 0..=size {
                let found = choose(index.candidates(index.bucket(offset.into()).unwrap()), offset);
                assert_eq!(found.id, pieces.iter().rfind(|piece| piece.start <= offset).unwrap().id);
            }
            assert!(index.bucket(u64::from(size) + 1).is_none());
        }
    }
}
