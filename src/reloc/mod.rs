//! Deciding what a relocation does.
//!
//! The scan, which reserves slots, and the writer, which fills them, ask the same function, so they cannot disagree.
//! It sees no addresses.

use crate::arch::{Action, Expr, Refusal, Relocator};
use crate::args::Config;
use crate::elf::{Rela, RelaFields, RelocationType};
use crate::script::ast::Command;
use crate::symbols::{Class, Mode, Program};
use crate::with_relocator;

bitflags::bitflags! {
    /// What the output must provide for a symbol.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Needs: u8 {
        const GOT = 1;
        const TP_OFFSET = 1 << 1;
        const TLS_PAIR = 1 << 2;
        const TLS_DESCRIPTOR = 1 << 3;
        const PLT = 1 << 4;
        /// Its PLT entry is its address, in every module.
        const CANONICAL = 1 << 5;
        /// The executable holds a copy of the library's variable.
        const COPY = 1 << 6;
        /// It is in no input section, and live code refers to it.
        const USED = 1 << 7;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Decision {
    pub action: Action,
    pub needs: Needs,
}

/// Every answer of [`decide`] for one link.
pub struct Decisions {
    /// By whether the section is writable, expression and class.
    table: [[[Answers; Class::ALL.len()]; Expr::ALL.len()]; 2],
    /// By relocation type and class.
    shortcuts: Box<[[Shortcut; Class::ALL.len()]]>,
    /// Whether to make the rewrites that only save time.
    pub optimizes: bool,
    /// Whether the place of an [`Action::Rebase`] gets its addend, and whether that of an [`Action::Lookup`] does.
    pub fills_rebases: bool,
    pub fills_lookups: bool,
}

/// Whether every dynamic relocation's addend is written at its place.
pub fn writes_addends(config: &Config) -> bool {
    config.apply_dynamic_relocs || config.z.rel
}

/// Above the numbers of all common relocation types.
const TYPE_LIMIT: u32 = 320;

/// The three commonest decisions, in a form that hot loops can follow without a branch for each.
#[derive(Clone, Copy)]
pub struct Shortcut {
    /// `None` if there is no shortcut.
    pub way: Option<Way>,
    pub needs: Needs,
}

/// The address that a relocation gets, with no instruction rewritten and nothing left to the loader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Direct,
    Got,
    Plt,
}

impl Shortcut {
    const NONE: Self = Self { way: None, needs: Needs::empty() };

    fn of(class: Class, [read_only, writable]: [&Answers; 2]) -> Self {
        let Decision { action, needs } = read_only.relaxed;
        let way = match action {
            // The scan checks each plain use of a thread-local symbol, and notes branches to absolute addresses.
            _ if read_only.differ
                || writable.differ
                || writable.relaxed != read_only.relaxed
                || matches!(class, Class::Tls | Class::Absolute) =>
            {
                return Self::NONE;
            }
            Action::Direct => Way::Direct,
            Action::Got => Way::Got,
            Action::Plt => Way::Plt,
            _ => return Self::NONE,
        };
        Self { way: Some(way), needs }
    }
}

#[derive(Clone, Copy)]
#[repr(align(8))]
struct Answers {
    relaxed: Decision,
    unrelaxed: Decision,
    differ: bool,
}

impl Decisions {
    pub fn new(program: &Program) -> Self {
        let Program { config, mode, .. } = *program;
        // Whoever lays an image out by hand, or rewrites it from its relocations, expects the code as it was written.
        let is_verbatim = config.emit_relocs
            || program.inputs.script.commands.iter().any(|command| matches!(command, Command::Sections(_)));
        let optimizes = !config.no_relax && (program.files.arch.always_relaxes || !is_verbatim);
        let table = [false, true].map(|is_writable| {
            let rules = Rules {
                mode,
                loader_may_write: is_writable || config.z.notext,
                may_copy: !config.z.nocopyreloc,
                is_relocatable: config.is_relocatable(),
                defers_ifuncs: config.z.ifunc_noplt && mode.is_dynamic,
            };
            Expr::ALL.map(|expr| {
                Class::ALL.map(|class| {
                    let [relaxed, unrelaxed] = [true, false].map(|can_relax| decide(rules, expr, class, can_relax));
                    Answers { relaxed, unrelaxed, differ: relaxed != unrelaxed }
                })
            })
        });
        let by_expr = Expr::ALL.map(|expr| {
            Class::ALL
                .map(|class| Shortcut::of(class, table.each_ref().map(|rows| &rows[expr as usize][class as usize])))
        });
        let kinds = (0..TYPE_LIMIT).map(RelocationType);
        let shortcuts =
            with_relocator!(program.files.arch, R => kinds.map(|kind| by_expr[R::expr(kind) as usize]).collect());
        let fills_lookups = writes_addends(config);
        Self { table, shortcuts, optimizes, fills_rebases: fills_lookups || config.pack_relr, fills_lookups }
    }

    /// Where there is none, [`Self::get`] has the answer.
    #[inline(always)]
    pub fn shortcut(&self, kind: RelocationType, class: Class) -> Shortcut {
        self.shortcuts.get(kind.0 as usize).map_or(Shortcut::NONE, |by_class| by_class[class as usize])
    }

    /// Whether this type of relocation reaches an address in the output without any help.
    #[inline(always)]
    pub fn is_direct(&self, kind: RelocationType) -> bool {
        self.shortcut(kind, Class::Address).way == Some(Way::Direct)
    }

    /// For `relocs[0]`, in a section that holds `bytes`.
    #[inline(always)]
    pub fn get<R: Relocator>(&self, is_writable: bool, class: Class, bytes: &[u8], relocs: &[Rela]) -> Decision {
        let answers = &self.table[usize::from(is_writable)][R::expr(relocs[0].kind()) as usize][class as usize];
        if answers.differ && R::can_relax(bytes, relocs, self.optimizes) { answers.relaxed } else { answers.unrelaxed }
    }
}

#[derive(Clone, Copy)]
struct Rules {
    mode: Mode,
    loader_may_write: bool,
    may_copy: bool,
    is_relocatable: bool,
    defers_ifuncs: bool,
}

fn just(action: Action) -> Decision {
    Decision { action, needs: Needs::empty() }
}

fn with(action: Action, needs: Needs) -> Decision {
    Decision { action, needs }
}

fn refuse(why: Refusal) -> Decision {
    just(Action::Refuse(why))
}

fn decide(rules: Rules, expr: Expr, class: Class, can_relax: bool) -> Decision {
    let is_pic = rules.mode.is_pic;
    match (expr, class) {
        // The next link decides.
        _ if rules.is_relocatable && class != Class::Discarded => just(Action::Direct),
        (Expr::Unknown, _) => refuse(Refusal::UnknownType),
        (Expr::Nothing, _) => just(Action::Skip),
        (_, Class::Discarded) => refuse(Refusal::Discarded),
        (Expr::GotBase, _) => just(Action::GotBase),
        (Expr::Size, _) => just(Action::Size),
        (
            Expr::TlsGeneralDynamic
            | Expr::TlsLocalDynamic
            | Expr::TlsDescriptor
            | Expr::TlsInitialExec
            | Expr::TlsLocalExec
            | Expr::TlsOffset,
            _,
        ) => decide_tls(rules, expr, class, can_relax),
        (_, Class::ImportedTls) => refuse(Refusal::TlsMismatch),

        (Expr::RelaxableGot, Class::Address) if can_relax => just(Action::GotToDirect),
        (Expr::Got | Expr::RelaxableGot, Class::Ifunc) => with(Action::Got, Needs::GOT | Needs::PLT | Needs::CANONICAL),
        (Expr::Got | Expr::RelaxableGot, _) => with(Action::Got, Needs::GOT),
        (_, Class::Ifunc) if rules.defers_ifuncs => just(Action::Lookup),
        (Expr::Call, _) if class.is_dynamic() || class == Class::Ifunc => with(Action::Plt, Needs::PLT),
        (Expr::Call | Expr::Distance, Class::Absolute) if is_pic => refuse(Refusal::AbsoluteSymbol),
        (Expr::Call | Expr::Distance, Class::Null) => just(Action::Missing),
        (Expr::Distance, Class::Unresolved) if !rules.mode.is_shared => just(Action::Missing),
        (_, Class::Absolute | Class::Null) => just(Action::Direct),
        (Expr::Word, _) if class.is_dynamic() && rules.loader_may_write => just(Action::Lookup),
        (_, Class::Unresolved) if !rules.mode.is_shared => just(Action::Direct),
        _ => decide_address(rules, expr, class),
    }
}

/// The relocation wants an address that this link fixes, so an imported symbol has to be given one.
fn decide_address(rules: Rules, expr: Expr, class: Class) -> Decision {
    let action = match expr {
        Expr::Word if rules.mode.is_pic && rules.loader_may_write => Action::Rebase,
        Expr::Word | Expr::Narrow if rules.mode.is_pic => return refuse(Refusal::NeedsPic),
        _ => Action::Direct,
    };
    match class {
        _ if class.is_dynamic() && rules.mode.is_shared => refuse(Refusal::NeedsPic),
        Class::Ifunc | Class::ImportedFunction => with(action, Needs::PLT | Needs::CANONICAL),
        Class::ImportedData | Class::ImportedUntyped if rules.may_copy => with(action, Needs::COPY),
        _ if class.is_dynamic() => refuse(Refusal::NoCopy),
        _ => just(action),
    }
}

fn decide_tls(rules: Rules, expr: Expr, class: Class, can_relax: bool) -> Decision {
    // An executable's own block lies at a fixed offset from the thread pointer, and so do those of its libraries.
    let is_executable = !rules.mode.is_shared;
    let is_imported = class.is_dynamic();
    let relaxed = if is_imported { with(Action::ToInitialExec, Needs::TP_OFFSET) } else { just(Action::ToLocalExec) };
    match expr {
        Expr::TlsLocalDynamic if is_executable && can_relax => just(Action::ToLocalExec),
        Expr::TlsLocalDynamic => just(Action::TlsModule),
        _ if !matches!(class, Class::Tls | Class::ImportedTls | Class::Null | Class::Unresolved) => {
            refuse(Refusal::TlsMismatch)
        }
        Expr::TlsGeneralDynamic if is_executable && can_relax => relaxed,
        Expr::TlsGeneralDynamic => with(Action::TlsPair, Needs::TLS_PAIR),
        // A descriptor's instructions have a relocation each, which must all decide alike.
        Expr::TlsDescriptor if is_executable => relaxed,
        Expr::TlsDescriptor => with(Action::TlsDescriptor, Needs::TLS_DESCRIPTOR),
        Expr::TlsInitialExec if is_executable && !is_imported && can_relax => relaxed,
        Expr::TlsInitialExec => with(Action::GotTpOffset, Needs::TP_OFFSET),
        Expr::TlsLocalExec if !is_executable || class == Class::ImportedTls => refuse(Refusal::LocalExec),
        // In an executable, a local-dynamic sequence yields the thread pointer whether or not it is rewritten.
        _ if is_executable => just(Action::TpOffset),
        _ => just(Action::TlsOffset),
    }
}
