//! Each object's table of bindings, turned in place into final addresses. Applying a relocation is then one load.

use super::slots::{Numbers, Slots};
use super::{Image, Synthetic, got};
use crate::elf::WORD;
use crate::layout::{Locator, Made};
use crate::reloc::Needs;
use crate::sections::Kind;
use crate::symbols::{Binding, Bindings, Class, Form};
use crate::{parallel, trace};

pub struct Targets(pub Vec<Vec<Target>>);

#[derive(Clone, Copy)]
pub struct Target {
    /// For [`State::Piece`], an offset in the section.
    pub address: u64,
    /// Its row of slots; for [`State::Piece`], the index of the mergeable section.
    index: u32,
    pub class: Class,
    pub state: State,
    needs: Needs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Placed,
    /// In a section that ICF replaced. Code can use the address, but debug information would be misleading.
    Folded,
    /// A mergeable section, in which the addend chooses the piece.
    Piece,
    /// Not in the output.
    Absent,
}

impl Synthetic {
    pub fn resolve(&self, locator: &Locator, bindings: Bindings) -> Targets {
        let _phase = trace::phase!("Resolve addresses");
        let (program, slots) = (locator.program, &self.slots);
        let bindings_of = parallel::hand_out(bindings.0);
        let (_, targets) = parallel::map_beside(
            ("Order dynamic symbols", || _ = self.dynamic_symbols.order()),
            "Address symbols",
            &program.files.tasks,
            |file| program.detail(file),
            |file| {
                let (object, bindings) = (&program.files.objects[file], bindings_of(file));
                bindings.iter().take(4096).for_each(|binding| locator.prefetch(binding.section));
                let mut targets: Vec<Target> =
                    bindings.into_iter().map(|binding| Target::new(locator, &binding)).collect();
                for (&(index, _), row) in
                    locator.kept.live.findings[file].local_needs.iter().zip(slots.first_local_rows[file]..)
                {
                    targets[index as usize].add_slots(slots, locator, row);
                }
                for (target, &id) in targets[object.elf.first_global..].iter_mut().zip(&object.ids) {
                    if let row @ 1.. = slots.row_of(id) {
                        target.add_slots(slots, locator, row);
                    }
                }
                targets
            },
        );
        Targets(targets)
    }
}

impl Target {
    #[inline]
    fn new(locator: &Locator, binding: &Binding) -> Self {
        let mut target =
            Self { address: 0, index: 0, class: binding.class, state: State::Absent, needs: Needs::empty() };
        if binding.form == Form::ReshapedSection && locator.kept.live.has(binding.section) {
            let sections = locator.program.sections;
            let section = sections.get(binding.section);
            if section.kind == Kind::Mergeable {
                let index = locator.kept.merged.index(sections.owner(binding.section), section);
                return Self { address: binding.offset, index, state: State::Piece, ..target };
            }
        }
        let Some(place) = locator.binding(binding) else { return target };
        target.address = place.address;
        target.state = if locator.kept.folds.has(binding.section) { State::Folded } else { State::Placed };
        target
    }

    #[inline]
    fn add_slots(&mut self, slots: &Slots, locator: &Locator, row: u32) {
        // Its index is taken, so `Image::got_address_of_section` looks its row up.
        if self.state == State::Piece {
            return;
        }
        (self.index, self.needs) = (row, slots.numbers[row as usize].needs);
        if self.needs.intersects(Needs::CANONICAL | Needs::COPY) {
            (self.address, self.state) = (slots.address(locator, row), State::Placed);
        }
    }

    /// For [`State::Piece`], the index of the mergeable section.
    #[inline(always)]
    pub fn mergeable(&self) -> u32 {
        self.index
    }

    /// The symbol's address plus `addend`. `None` if that lies outside a mergeable section.
    #[inline(always)]
    pub fn plus(&self, addend: u64, locator: &Locator) -> Option<u64> {
        let sum = self.address.wrapping_add(addend);
        if self.state == State::Piece { locator.piece(self.index, sum).map(|place| place.address) } else { Some(sum) }
    }
}

/// Where GOT slots and PLT entries are.
pub struct SlotAddresses<'a> {
    numbers: &'a [Numbers],
    got: u64,
    first_plt_entry: u64,
    plt_entry_size: u64,
}

impl SlotAddresses<'_> {
    /// By [`Way`](crate::reloc::Way). One that the target has no slot for is meaningless.
    #[inline(always)]
    pub fn addresses(&self, target: &Target) -> [u64; 3] {
        let numbers = &self.numbers[target.index as usize];
        let (got, plt) = (u64::from(numbers.got) * WORD, u64::from(numbers.plt) * self.plt_entry_size);
        [target.address, self.got.wrapping_add(got), self.first_plt_entry.wrapping_add(plt)]
    }
}

impl<'a> Image<'a> {
    pub fn slot_addresses(&self) -> SlotAddresses<'a> {
        let slots = &self.synthetic.slots;
        // Row 0 has no entry, and so has the number of the first.
        let (got, first_plt_entry) = (self.layout.address_of(Made::Got), slots.plt_place(self.locator, 0).address);
        SlotAddresses { numbers: &slots.numbers, got, first_plt_entry, plt_entry_size: slots.plt.entry_size() }
    }

    /// The address of the words that the target has for one of its needs.
    #[inline]
    pub fn got_address(&self, target: &Target, wanted: Needs) -> u64 {
        let word = self.synthetic.slots.numbers[target.index as usize].got + got::words_before(target.needs, wanted);
        self.layout.address_of(Made::Got) + u64::from(word) * WORD
    }

    /// The GOT slot of a mergeable section's own symbol, which only hand-written code asks for.
    #[cold]
    pub fn got_address_of_section(&self, file: usize, symbol: usize) -> u64 {
        let (slots, locals) = (&self.synthetic.slots, &self.locator.kept.live.findings[file].local_needs);
        let row = slots.first_local_rows[file] as usize + locals.partition_point(|local| (local.0 as usize) < symbol);
        self.layout.address_of(Made::Got) + u64::from(slots.numbers[row].got) * WORD
    }

    /// The address of the words that stand for the output's thread-local block.
    pub fn tls_module_address(&self) -> u64 {
        self.layout.address_of(Made::Got)
    }
}
