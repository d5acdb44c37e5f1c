//! Finds the sections, assignments and expressions of a script, wherever they stand.

use super::ast::{
    Assignment, BinaryOp, Command, Expr, ExprKind, Fill, InputSections, OutputCommand, OutputSection, Script,
    SectionKind, Sections, SectionsCommand,
};

impl Sections {
    /// With those of overlays.
    pub fn outputs(&self) -> impl Iterator<Item = &OutputSection> {
        self.commands.iter().flat_map(|command| match command {
            SectionsCommand::Output(section) => std::slice::from_ref(&**section),
            SectionsCommand::Overlay(overlay) => &overlay.sections,
            _ => &[],
        })
    }
}

impl Script {
    pub fn sections(&self) -> impl Iterator<Item = &Sections> {
        self.commands
            .iter()
            .filter_map(|command| if let Command::Sections(sections) = command { Some(sections) } else { None })
    }

    /// Calls `visit` with every whole expression in order, and with its assignment if it is the value of one.
    pub fn for_each_expr<'a>(&'a self, mut visit: impl FnMut(&'a Expr, Option<&'a Assignment>)) {
        let visit = &mut visit;
        for command in &self.commands {
            match command {
                Command::Assign(assignment) => visit(&assignment.value, Some(assignment)),
                Command::Assert(assert) => visit(&assert.condition, None),
                Command::Sections(sections) => sections.commands.iter().for_each(|command| command.walk(visit)),
                Command::OverwriteSections(sections) => sections.iter().for_each(|section| section.walk(visit)),
                Command::Memory(regions) => {
                    regions.iter().flat_map(|region| [&region.origin, &region.length]).for_each(|e| visit(e, None));
                }
                Command::Phdrs(phdrs) => {
                    phdrs
                        .iter()
                        .flat_map(|phdr| [&phdr.load_address, &phdr.flags])
                        .flatten()
                        .for_each(|e| visit(e, None));
                }
                _ => {}
            }
        }
    }
}

type Visitor<'v, 'a> = &'v mut dyn FnMut(&'a Expr, Option<&'a Assignment>);

impl SectionsCommand {
    fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        match self {
            Self::Assign(assignment) => visit(&assignment.value, Some(assignment)),
            Self::Assert(assert) => visit(&assert.condition, None),
            Self::Output(section) => section.walk(visit),
            Self::Class(_) => {}
            Self::Overlay(overlay) => {
                [&overlay.address, &overlay.load_address].into_iter().flatten().for_each(|expr| visit(expr, None));
                overlay.sections.iter().for_each(|section| section.walk(visit));
            }
        }
    }
}

impl OutputSection {
    pub fn inputs(&self) -> impl Iterator<Item = &InputSections> {
        self.commands
            .iter()
            .filter_map(|command| if let OutputCommand::Inputs(inputs) = command { Some(inputs) } else { None })
    }

    fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        let attributes = [&self.address, &self.load_address, &self.align, &self.subalign];
        attributes.into_iter().flatten().for_each(|expr| visit(expr, None));
        if let SectionKind::Type(expr) = &self.kind {
            visit(expr, None);
        }
        if let Some(Fill::Value(expr)) = &self.fill {
            visit(expr, None);
        }
        for command in &self.commands {
            match command {
                OutputCommand::Assign(assignment) => visit(&assignment.value, Some(assignment)),
                OutputCommand::Assert(assert) => visit(&assert.condition, None),
                OutputCommand::Data { value, .. } | OutputCommand::Fill(Fill::Value(value)) => visit(value, None),
                OutputCommand::Inputs(_) | OutputCommand::Bytes(_) | OutputCommand::Fill(Fill::Bytes(_)) => {}
            }
        }
    }
}

impl Expr {
    /// Calls `visit` with this expression and every one inside it.
    pub fn for_each_part<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match &self.kind {
            ExprKind::Unary(_, inner)
            | ExprKind::SegmentStart(_, inner)
            | ExprKind::DataSegmentAlign(inner)
            | ExprKind::DataSegmentRelroEnd(inner) => inner.for_each_part(visit),
            ExprKind::Assert(assert) => assert.condition.for_each_part(visit),
            ExprKind::Conditional(parts) => parts.iter().for_each(|part| part.for_each_part(visit)),
            ExprKind::Chain(first, steps) => {
                first.for_each_part(visit);
                steps.iter().for_each(|(_, operand)| operand.for_each_part(visit));
            }
            _ => {}
        }
    }

    /// The symbols whose values it uses. `DEFINED` uses none.
    pub fn symbols(&self) -> Vec<&[u8]> {
        let mut names = Vec::new();
        self.for_each_part(&mut |part| names.extend(part.as_symbol()));
        names
    }

    /// Whether it is a sum that adds the location counter.
    pub fn adds_to_dot(&self) -> bool {
        let ExprKind::Chain(first, steps) = &self.kind else { return matches!(self.kind, ExprKind::Dot) };
        steps.iter().all(|step| matches!(step.0, BinaryOp::Add | BinaryOp::Subtract))
            && (first.adds_to_dot()
                || steps.iter().any(|(operator, term)| *operator == BinaryOp::Add && term.adds_to_dot()))
    }

    /// The symbol that is the whole expression. An alias takes that symbol's type and size.
    pub fn as_symbol(&self) -> Option<&[u8]> {
        if let ExprKind::Symbol(name) = &self.kind { Some(name) } else { None }
    }
}
