//! What all the scripts of a link say about layout, gathered into flat lists.

use hashbrown::HashMap;

use super::ast::{
    Assert, Assignment, BinaryOp, Command, Expr, ExprKind, Insert, OutputCommand, OutputSection, Overlay, Phdr, Region,
    Script, SectionProperty, SectionsCommand,
};

#[derive(Default)]
pub struct Outline {
    /// In the order in which they choose their input sections.
    pub descriptions: Vec<Description>,
    /// The commands outside `SECTIONS`, and those inside one without `INSERT`.
    pub steps: Vec<Step>,
    /// How many of `steps` come before the first `INSERT`.
    pub early_steps: usize,
    pub insertions: Vec<(&'static Insert, Vec<Step>)>,
    /// Every assignment to a symbol, in order.
    pub assignments: Vec<&'static Assignment>,
    /// There is a `SECTIONS` without `INSERT`.
    pub replaces_default: bool,
    pub regions: Vec<&'static Region>,
    pub phdrs: Vec<&'static Phdr>,
    /// For each `CLASS`: how many descriptions choose their input sections before it does, and how many classes.
    pub classes: HashMap<&'static [u8], (usize, usize)>,
}

/// An output section as a script describes it.
#[derive(Clone, Copy)]
pub struct Description {
    pub section: &'static OutputSection,
    /// Its overlay, and its position there.
    pub overlay: Option<(&'static Overlay, usize)>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Assign(&'static Assignment),
    Assert(&'static Assert),
    /// An output section, by its index in the list that goes with the steps.
    Section(usize),
}

type Filter<'a> = &'a dyn Fn(&OutputSection) -> bool;

impl Outline {
    /// Leaves out the descriptions for which `applies` is false.
    pub fn new(script: &'static Script, applies: Filter) -> Self {
        let mut outline = Self::default();
        for command in &script.commands {
            if let Command::OverwriteSections(sections) = command {
                let sections = sections.iter().filter(|section| applies(section));
                outline.descriptions.extend(sections.map(|section| Description { section, overlay: None }));
            }
        }
        let overwrites = outline.descriptions.len();
        for command in &script.commands {
            match command {
                Command::Assign(assignment) => {
                    let step = outline.assign(assignment);
                    outline.steps.push(step);
                }
                Command::Assert(assert) => outline.steps.push(Step::Assert(assert)),
                Command::Sections(sections) => {
                    let steps = outline.steps_of(&sections.commands, overwrites, applies);
                    outline.replaces_default |= sections.insert.is_none();
                    match &sections.insert {
                        Some(insert) => outline.insertions.push((insert, steps)),
                        None => outline.steps.extend(steps),
                    }
                }
                Command::OverwriteSections(sections) => {
                    sections.iter().filter(|section| applies(section)).for_each(|section| outline.note_body(section));
                }
                Command::Memory(regions) => outline.regions.extend(regions),
                Command::Phdrs(phdrs) => outline.phdrs.extend(phdrs),
                _ => {}
            }
            if outline.insertions.is_empty() {
                outline.early_steps = outline.steps.len();
            }
        }
        outline
    }

    /// Whether the scripts leave layout as it would be without them.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
            && self.insertions.is_empty()
            && self.descriptions.is_empty()
            && self.regions.is_empty()
            && self.phdrs.is_empty()
    }

    fn steps_of(&mut self, commands: &'static [SectionsCommand], overwrites: usize, applies: Filter) -> Vec<Step> {
        let mut steps = Vec::new();
        for command in commands {
            match command {
                SectionsCommand::Assign(assignment) => steps.push(self.assign(assignment)),
                SectionsCommand::Assert(assert) => steps.push(Step::Assert(assert)),
                SectionsCommand::Class(name) => {
                    _ = self.classes.insert(name, (self.descriptions.len(), self.classes.len()))
                }
                SectionsCommand::Output(section) if !applies(section) => {}
                SectionsCommand::Output(section) => {
                    let is_overwrite =
                        |other: &Description| other.section.name == section.name && !section.is_discard();
                    let overwrite = self.descriptions[..overwrites].iter().position(is_overwrite);
                    steps.push(overwrite.map_or_else(|| self.describe(section, None), Step::Section));
                }
                SectionsCommand::Overlay(overlay) => {
                    for (position, section) in overlay.sections.iter().enumerate() {
                        steps.push(self.describe(section, Some((overlay, position))));
                    }
                    for bound in overlay.sections.iter().flat_map(load_bounds) {
                        steps.push(self.assign(Box::leak(Box::new(bound))));
                    }
                }
            }
        }
        steps
    }

    fn assign(&mut self, assignment: &'static Assignment) -> Step {
        self.assignments.extend((!assignment.is_dot()).then_some(assignment));
        Step::Assign(assignment)
    }

    fn describe(&mut self, section: &'static OutputSection, overlay: Option<(&'static Overlay, usize)>) -> Step {
        self.note_body(section);
        self.descriptions.push(Description { section, overlay });
        Step::Section(self.descriptions.len() - 1)
    }

    fn note_body(&mut self, section: &'static OutputSection) {
        for command in &section.commands {
            if let OutputCommand::Assign(assignment) = command {
                self.assign(assignment);
            }
        }
    }
}

/// `__load_start_X` and `__load_stop_X`, between which an overlay manager finds the section.
fn load_bounds(section: &OutputSection) -> [Assignment; 2] {
    let location = &section.location;
    let expr = |kind| Expr { kind, location: location.clone() };
    let property = |property| expr(ExprKind::Section(property, section.name.clone()));
    let start = property(SectionProperty::LoadAddress);
    let stop = expr(ExprKind::Chain(Box::new(start.clone()), vec![(BinaryOp::Add, property(SectionProperty::Size))]));
    [("__load_start_", start), ("__load_stop_", stop)].map(|(prefix, value)| {
        let letters = section.name.iter().copied().filter(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let name = prefix.bytes().chain(letters).collect();
        Assignment { name, value, provide: true, hidden: false, location: location.clone() }
    })
}
