//! Splitting classes of sections until the members of each refer to the same classes.
//!
//! A class is a stretch of one array. Only sections whose targets have just changed class are looked at again, and the
//! largest part of a split keeps its class, so each section moves a logarithmic number of times. A long chain, which
//! needs as many rounds as it has links, therefore takes near-linear time.

use std::ops::Range;

use super::Suspect;
use crate::sections::SectionId;
use crate::trace;

/// Each section that can be removed, with the first of its class.
pub fn equal_pairs(suspects: &[Suspect], id_limit: usize) -> Vec<(SectionId, SectionId)> {
    let _phase = trace::phase!("Refine classes");
    let mut partition = Partition::new(suspects, id_limit);
    while let Some(class) = partition.unsettled.pop() {
        partition.split(class);
    }
    let mut firsts = vec![SectionId::NONE; partition.classes.len()];
    let pairs = suspects.iter().map(|suspect| {
        let first = &mut firsts[partition.class_of[suspect.id.index()] as usize];
        *first = suspect.id.min(*first);
        (suspect.id, *first)
    });
    pairs.filter(|(id, first)| id != first).collect()
}

struct Class {
    members: Range<usize>,
    /// How many at the end of `members` must be looked at again. The others agree with each other.
    changed: usize,
}

struct Partition<'a> {
    suspects: &'a [Suspect],
    /// By section. One that is no suspect is a class of its own, numbered from the top.
    class_of: Vec<u32>,
    classes: Vec<Class>,
    /// Indices of suspects, class by class, and each one's place in that order.
    order: Vec<u32>,
    places: Vec<u32>,
    /// For suspect `i`, the suspects that refer to it are `users[user_starts[i]..user_starts[i + 1]]`.
    users: Vec<u32>,
    user_starts: Vec<u32>,
    unsettled: Vec<u32>,
}

impl<'a> Partition<'a> {
    /// `suspects` are in input order, so each comes after its twin.
    fn new(suspects: &'a [Suspect], id_limit: usize) -> Self {
        let mut class_of: Vec<u32> = (0..id_limit as u32).map(|id| !id).collect();
        let (mut index_of, mut classes) = (vec![u32::MAX; id_limit], Vec::new());
        for (index, suspect) in suspects.iter().enumerate() {
            if suspect.id == suspect.twin {
                class_of[suspect.id.index()] = classes.len() as u32;
                classes.push(Class { members: 0..0, changed: 0 });
            }
            (index_of[suspect.id.index()], class_of[suspect.id.index()]) =
                (index as u32, class_of[suspect.twin.index()]);
            classes[class_of[suspect.id.index()] as usize].changed += 1;
        }
        let mut start = 0;
        for class in &mut classes {
            class.members = start..start;
            start += class.changed;
        }
        let (mut order, mut places) = (vec![0; suspects.len()], Vec::with_capacity(suspects.len()));
        for (index, suspect) in suspects.iter().enumerate() {
            let end = &mut classes[class_of[suspect.id.index()] as usize].members.end;
            order[*end] = index as u32;
            places.push(*end as u32);
            *end += 1;
        }

        let edges = || {
            let of_user =
                |(user, suspect): (usize, &'a Suspect)| suspect.edges.iter().map(move |target| (user as u32, target));
            let all =
                suspects.iter().enumerate().flat_map(of_user).map(|(user, target)| (user, index_of[target.index()]));
            all.filter(|&(_, target)| target != u32::MAX)
        };
        let mut user_starts = vec![0u32; suspects.len() + 1];
        edges().for_each(|(_, target)| user_starts[target as usize] += 1);
        (1..user_starts.len()).for_each(|index| user_starts[index] += user_starts[index - 1]);
        let mut users = vec![0; user_starts[suspects.len()] as usize];
        edges().for_each(|(user, target)| {
            user_starts[target as usize] -= 1;
            users[user_starts[target as usize] as usize] = user;
        });
        let unsettled = (0..classes.len() as u32).collect();
        Self { suspects, class_of, classes, order, places, users, user_starts, unsettled }
    }

    fn split(&mut self, class: u32) {
        let Class { members, changed } = &mut self.classes[class as usize];
        let (members, first_changed) = (members.clone(), members.end - std::mem::take(changed));
        let (suspects, class_of) = (self.suspects, &self.class_of);
        let targets = |index: &u32| suspects[*index as usize].edges.iter().map(|target| class_of[target.index()]);
        let changed = &mut self.order[first_changed..members.end];
        changed.sort_unstable_by(|one, other| targets(one).cmp(targets(other)));
        changed.iter().zip(first_changed..).for_each(|(&index, place)| self.places[index as usize] = place as u32);

        // A changed member refers to a class that is newer than any which the others refer to, so it differs from them.
        let mut parts = Vec::from_iter(Some(members.start..first_changed).filter(|part| !part.is_empty()));
        for part in changed.chunk_by(|one, other| targets(one).eq(targets(other))) {
            let start = parts.last().map_or(members.start, |previous| previous.end);
            parts.push(start..start + part.len());
        }
        let Some(largest) = (0..parts.len()).max_by_key(|&index| parts[index].len()) else { return };
        self.classes[class as usize].members = parts.swap_remove(largest);
        let mut moved = Vec::new();
        for part in parts {
            for &index in &self.order[part.clone()] {
                self.class_of[suspects[index as usize].id.index()] = self.classes.len() as u32;
                moved.push(index as usize);
            }
            self.classes.push(Class { members: part, changed: 0 });
        }
        for index in moved {
            for at in self.user_starts[index]..self.user_starts[index + 1] {
                self.mark_changed(self.users[at as usize]);
            }
        }
    }

    fn mark_changed(&mut self, index: u32) {
        let number = self.class_of[self.suspects[index as usize].id.index()];
        let (class, place) = (&mut self.classes[number as usize], self.places[index as usize] as usize);
        if class.members.len() == 1 || place >= class.members.end - class.changed {
            return;
        }
        class.changed += 1;
        let boundary = class.members.end - class.changed;
        self.places.swap(index as usize, self.order[boundary] as usize);
        self.order.swap(place, boundary);
        if class.changed == 1 {
            self.unsettled.push(number);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Compares with the plain method: drop pairs whose targets are not a pair, until none is dropped.
    #[test]
    fn random_graphs_get_the_coarsest_stable_classes() {
        for seed in 0..300u64 {
            let random = |salt: usize, limit: usize| {
                xxhash_rust::xxh3::xxh3_64_with_seed(&salt.to_le_bytes(), seed) as usize % limit
            };
            let (count, kinds) = (3 + random(0, 30), 1 + random(1, 3));
            let suspect = |at: usize| {
                let kind = if at < kinds { at } else { random(100 + at, kinds) };
                let edges =
                    (0..=kind % 2).map(|edge| SectionId(random(1000 + 2 * at + edge, count + 1) as u32)).collect();
                Suspect { id: SectionId(at as u32), twin: SectionId(kind as u32), edges }
            };
            let suspects: Vec<_> = (0..count).map(suspect).collect();

            let is_twin = |one: usize, other: usize| {
                one == other || one.max(other) < count && suspects[one].twin == suspects[other].twin
            };
            let mut equal: Vec<Vec<bool>> =
                (0..=count).map(|one| (0..=count).map(|other| is_twin(one, other)).collect()).collect();
            for _ in 0..count {
                for (one, other) in suspects.iter().flat_map(|one| suspects.iter().map(move |other| (one, other))) {
                    equal[one.id.index()][other.id.index()] &=
                        one.edges.iter().zip(&other.edges).all(|(a, b)| equal[a.index()][b.index()]);
                }
            }
            let first_equal =
                |at: usize| (SectionId(at as u32), SectionId(equal[at].iter().position(|&is| is).unwrap() as u32));
            let expected: Vec<_> = (0..count).map(first_equal).filter(|(id, first)| id != first).collect();
            assert_eq!(equal_pairs(&suspects, count + 1), expected, "seed {seed}");
        }
    }
}
