//! Where the sections go that a `SECTIONS` command does not mention: each after the described section most like it.

use super::OutputSection;
use super::plan::Spec;
use super::rank::{Rank, rank};
use crate::script::outline::Step;
use crate::sections::Traits;
use crate::symbols::Program;

/// In the usual order of a script.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Code,
    ReadOnly,
    Tls,
    TlsZeros,
    Data,
    Zeros,
    NotLoaded,
}

impl OutputSection {
    /// Before addresses are assigned: whether it is loaded, and its inputs show what kind of section it is.
    fn takes_inputs(&self) -> bool {
        self.is_alloc() && self.size != 0 && !self.parts.is_empty()
    }
}

impl Kind {
    fn of(section: &OutputSection) -> Self {
        let has = |traits| section.traits.contains(traits);
        match () {
            _ if !section.is_alloc() => Self::NotLoaded,
            _ if section.is_tls_zeros() => Self::TlsZeros,
            _ if has(Traits::TLS) => Self::Tls,
            _ if has(Traits::EXECUTE) => Self::Code,
            _ if !section.has_bytes() => Self::Zeros,
            _ if has(Traits::WRITE) => Self::Data,
            _ => Self::ReadOnly,
        }
    }

    /// The section that its orphans follow, if the script has it.
    fn leader(self) -> Option<&'static [u8]> {
        match self {
            Self::Code => Some(b".text"),
            Self::ReadOnly => Some(b".rodata"),
            Self::Data => Some(b".data"),
            Self::Zeros => Some(b".bss"),
            Self::Tls | Self::TlsZeros | Self::NotLoaded => None,
        }
    }
}

/// `steps` with `orphans`, which are indices of `sections`, among them.
pub fn place(
    program: &Program,
    steps: &[Step],
    sections: &[OutputSection],
    specs: &[Spec],
    mut orphans: Vec<usize>,
) -> Vec<Step> {
    let described = steps.iter().enumerate().filter_map(|(position, step)| match *step {
        Step::Section(index) if sections[index].name != b"/DISCARD/" => {
            Some((position, Node { section: &sections[index], spec: &specs[index] }))
        }
        _ => None,
    });
    let script = Described { steps, sections: described.collect() };
    let mut known = [None; Kind::NotLoaded as usize + 1];
    let mut key = |index: usize| {
        let (section, spec) = (&sections[index], &specs[index]);
        let (kind, rank) = (Kind::of(section), rank(program, section));
        let position = match rank {
            _ if kind == Kind::NotLoaded || spec.start.is_some() => steps.len(),
            Rank::Interpreter | Rank::Note(_) | Rank::LoaderTable if script.last_named(b".interp").is_some() => {
                script.after(script.last_named(b".interp").unwrap_or(0))
            }
            _ => *known[kind as usize].get_or_insert_with(|| script.position_for(kind)),
        };
        (position, kind == Kind::NotLoaded, spec.start.is_some(), kind)
    };
    orphans.sort_by_cached_key(|&index| key(index));

    let mut orphans = orphans.into_iter().peekable();
    let mut placed = Vec::with_capacity(steps.len() + orphans.len());
    for position in 0..=steps.len() {
        placed.extend(std::iter::from_fn(|| orphans.next_if(|&index| key(index).0 == position)).map(Step::Section));
        placed.extend(steps.get(position));
    }
    placed
}

struct Described<'a> {
    steps: &'a [Step],
    /// Each with its position in `steps`.
    sections: Vec<(usize, Node<'a>)>,
}

#[derive(Clone, Copy)]
struct Node<'a> {
    section: &'a OutputSection,
    spec: &'a Spec,
}

impl Described<'_> {
    /// The position of the step before which orphans of this kind go.
    fn position_for(&self, kind: Kind) -> usize {
        let with_contents = || self.sections.iter().filter(|(_, node)| node.section.takes_inputs());
        let kinds = || with_contents().map(|&(position, node)| (position, Kind::of(node.section)));
        let last = |wanted: &dyn Fn(Kind) -> bool| kinds().rfind(|found| wanted(found.1)).map(|found| found.0);
        let is_tls = |other| matches!(other, Kind::Tls | Kind::TlsZeros);
        let like = kind.leader().and_then(|name| self.last_named(name)).or_else(|| last(&|other| other == kind));
        // All thread-local sections must be neighbours.
        match (kind, like, last(&is_tls)) {
            (_, Some(position), _) | (Kind::TlsZeros, _, Some(position)) => self.after(position),
            (Kind::Tls, _, Some(_)) => kinds().find(|found| is_tls(found.1)).map_or(0, |found| found.0),
            (Kind::Tls | Kind::TlsZeros, ..) => self.position_for(Kind::Data),
            _ => match last(&|other| other < kind) {
                Some(position) => self.after(position),
                None if kind == Kind::Code => {
                    last(&|other| other == Kind::ReadOnly).map_or_else(|| self.first(), |at| self.after(at))
                }
                None => self.first(),
            },
        }
    }

    fn last_named(&self, name: &[u8]) -> Option<usize> {
        self.sections.iter().rfind(|(_, node)| node.section.name == name).map(|found| found.0)
    }

    fn first(&self) -> usize {
        self.sections.first().map_or(self.steps.len(), |first| first.0)
    }

    /// Symbols after a section mark its end, but moving the location counter prepares for the next section.
    fn after(&self, position: usize) -> usize {
        let next = self.sections.iter().find(|(at, node)| {
            *at > position && node.spec.description.and_then(|it| it.overlay).is_none_or(|(_, nth)| nth == 0)
        });
        let Some(&(next, node)) = next else { return self.steps.len() };
        let moves_dot = |at: &usize| matches!(self.steps[*at], Step::Assign(assignment) if assignment.is_dot());
        (position..next).find(moves_dot).filter(|_| node.section.is_alloc()).unwrap_or(next)
    }
}
