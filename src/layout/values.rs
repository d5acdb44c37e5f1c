//! What a script's expressions see during a pass: symbols, sections and regions, as this pass or the last left them.

use hashbrown::HashMap;

use super::pass::Pass;
use super::runs::Position;
use super::{Material, Pages, Place, regions};
use crate::diagnostic::{Error, Result};
use crate::script::ast::{Assignment, Constant, Expr};
use crate::script::eval::{self, Base, Environment, SectionFacts, Value};
use crate::sections::{Kind, SectionId};
use crate::symbols::{Anchor, Binding, Owner, Program};

pub struct Values {
    /// For each linker-defined symbol: its latest value, if it is assigned and that did not rest on an unknown one.
    latest: Vec<Option<Value<u32>>>,
    /// The same: whether this pass has assigned it.
    is_set: Vec<bool>,
    /// How often this pass has read a symbol whose value is unknown.
    unknown_reads: usize,
    /// Such a read is an error, because no later pass would know more.
    is_reporting: bool,
    /// Places in input sections whose contents move, which are slow to find.
    reshaped: HashMap<(SectionId, u64), Option<Position>>,
}

impl Values {
    pub fn new(program: &Program) -> Self {
        let count = program.symbols.linker_defined.len();
        let (is_set, reshaped) = (vec![false; count], HashMap::new());
        Self { latest: vec![None; count], is_set, unknown_reads: 0, is_reporting: false, reshaped }
    }

    pub fn start_pass(&mut self) {
        self.unknown_reads = 0;
    }

    pub fn forget_assignments(&mut self) {
        self.is_set.fill(false);
    }

    /// Whether one more pass is needed, to report the symbols that have stayed unknown.
    pub fn start_reporting(&mut self) -> bool {
        self.unknown_reads != 0 && !std::mem::replace(&mut self.is_reporting, true)
    }

    pub fn known_count(&self) -> usize {
        self.latest.iter().flatten().count()
    }

    /// For the linker-defined symbol with this index.
    pub fn place(&self, index: usize) -> Place {
        self.latest[index].map_or_else(Place::default, |value| match value.base {
            Base::Section(section) => Place { address: value.number, section },
            Base::Number | Base::Absolute => Place { address: value.number, section: 0 },
        })
    }
}

/// The name's index among the linker-defined symbols.
pub fn linker_index(program: &Program, name: &[u8]) -> Option<usize> {
    let Owner::Linker(index) = program.symbols.get(program.files.names.find(name)?).owner() else { return None };
    Some(index)
}

impl Pass<'_> {
    /// Errors wait in the layout, since only those of the last pass count.
    pub fn evaluate(&mut self, expr: &Expr) -> Value<u32> {
        eval::evaluate(expr, self).unwrap_or(Value::number(0))
    }

    pub fn number(&mut self, expr: &Expr) -> u64 {
        self.evaluate(expr).number
    }

    pub fn optional(&mut self, expr: Option<&Expr>) -> Option<u64> {
        expr.map(|expr| self.number(expr))
    }

    /// `section` is the index of the section that the assignment is in, or that follows it.
    pub fn assign_symbol(&mut self, assignment: &'static Assignment, section: usize) {
        let program = self.material.program;
        let obeys = |&index: &usize| program.symbols.linker_defined[index].obeys(assignment, self.values.is_set[index]);
        let Some(index) = linker_index(program, &assignment.name).filter(obeys) else { return };
        let unknown_reads = self.values.unknown_reads;
        let value = self.evaluate(&assignment.value);
        self.values.latest[index] = (self.values.unknown_reads == unknown_reads).then_some(value);
        self.values.is_set[index] = true;
        self.note(&assignment.location, value.number, 0, section);
    }

    fn linker_symbol(&mut self, index: usize) -> Option<Value<u32>> {
        let symbol = &self.material.program.symbols.linker_defined[index];
        match (symbol.anchor, symbol.replaced) {
            (Anchor::Assigned { .. }, Some(binding)) if !self.values.is_set[index] => self.definition(&binding),
            (Anchor::Assigned { .. }, _) => self.values.latest[index],
            _ => self.layout.linker_places.get(index).map(|place| Value::in_section(place.section, place.address)),
        }
    }

    fn definition(&mut self, binding: &Binding) -> Option<Value<u32>> {
        if !binding.section.is_some() {
            return Some(Value::number(binding.offset));
        }
        let (material, id, offset) = (self.material, binding.section, binding.offset);
        let position = match material.program.sections.get(id).kind {
            Kind::Mergeable => {
                *self.values.reshaped.entry((id, offset)).or_insert_with(|| piece_position(material, id, offset))
            }
            _ => {
                material.runs.position(id).map(|start| Position { offset: start.offset.wrapping_add(offset), ..start })
            }
        }?;
        let run = self.layout.run_places[position.run];
        Some(Value::in_section(run.section, run.address.wrapping_add(position.offset)))
    }
}

fn piece_position(material: &Material, id: SectionId, offset: u64) -> Option<Position> {
    let (sections, merged) = (material.program.sections, &material.kept.merged);
    let home = merged.locate(merged.index(sections.owner(id), sections.get(id)), offset)?;
    let start = material.runs.position(super::locator::mergeable_sections(sections).nth(home.section as usize)?)?;
    Some(Position { offset: start.offset + home.offset, ..start })
}

impl Environment for Pass<'_> {
    /// A section's number.
    type Section = u32;

    fn dot(&self) -> Option<Value<u32>> {
        Some(Value::in_section(self.dot.section, self.dot.address))
    }

    fn section_start(&self) -> Option<u64> {
        self.inside.map(|index| self.layout.sections[index].address)
    }

    fn symbol(&mut self, name: &[u8]) -> Option<Value<u32>> {
        let program = self.material.program;
        let global = program.files.names.find(&program.config.referent(name)).map(|id| program.symbols.get(id));
        let value = global.and_then(|global| match global.owner() {
            Owner::Linker(index) => self.linker_symbol(index),
            Owner::Object(..) => self.definition(&global.binding()),
            Owner::Nobody | Owner::Undefined(..) | Owner::Library(..) => None,
        });
        self.values.unknown_reads += usize::from(value.is_none());
        value.or((!self.values.is_reporting).then_some(Value::number(0)))
    }

    fn is_defined(&self, name: &[u8]) -> bool {
        let program = self.material.program;
        match linker_index(program, name) {
            Some(index) => self.values.is_set[index] || program.symbols.linker_defined[index].precedes_scripts(),
            None => program.find_defined(name).is_some(),
        }
    }

    fn section(&self, name: &[u8]) -> Option<SectionFacts<u32>> {
        let index = *self.plan.by_name.get(name)?;
        let super::OutputSection { address, load_address, size, align, .. } = self.layout.sections[index];
        Some(SectionFacts { id: index as u32 + 1, address, load_address, size, alignment: align })
    }

    fn region(&self, name: &[u8]) -> Option<(u64, u64)> {
        let memory = self.layout.regions[regions::find(self.material.program, name)?];
        Some((memory.origin, memory.length))
    }

    fn constant(&self, constant: Constant) -> u64 {
        match constant {
            Constant::MaxPageSize => Pages::in_memory(self.material.program).max,
            Constant::CommonPageSize => Pages::in_memory(self.material.program).common,
            Constant::SizeofHeaders => self.headers_size,
        }
    }

    fn segment_start(&self, name: &[u8]) -> Option<u64> {
        let config = self.material.program.config;
        let start = config.section_starts.iter().find(|(section, _)| section.strip_prefix(b".") == Some(name));
        if name == b"text-segment" { config.image_base } else { start.map(|start| start.1) }
    }

    fn fail(&mut self, error: Error) -> Result<()> {
        self.layout.faults.push(error);
        Ok(())
    }
}
