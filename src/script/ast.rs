//! The syntax tree of a linker script. It owns its data, and `INCLUDE` has already been replaced by what it names.

use std::path::PathBuf;

pub use super::location::Location;
use super::pattern::Pattern;

/// The name of a symbol, section, region or segment.
pub type Name = Vec<u8>;

#[derive(Debug, Clone, Default)]
pub struct Script {
    pub commands: Vec<Command>,
}

#[derive(Debug, Clone)]
pub enum Command {
    /// `INPUT(...)`
    Input(Vec<InputFile>),
    /// `GROUP(...)`
    Group(Vec<InputFile>),
    /// `STARTUP(file)`: an input that goes before all others.
    Startup(InputFile),
    SearchDir(PathBuf),
    Output(PathBuf),
    /// The BFD name for little-endian output, such as `elf64-x86-64` or `binary`.
    OutputFormat(Name, Location),
    /// `TARGET(...)`: whether the files that follow are raw data.
    Target {
        binary: bool,
    },
    Entry(Name),
    Extern(Vec<Name>),
    /// `FORCE_COMMON_ALLOCATION`, as `-d`.
    ForceCommonAllocation,
    /// `FORCE_GROUP_ALLOCATION`, as `--force-group-allocation`.
    ForceGroupAllocation,
    Assign(Assignment),
    Assert(Assert),
    Sections(Sections),
    /// Descriptions that replace those of the same name, or else are placed as orphans.
    OverwriteSections(Vec<OutputSection>),
    Memory(Vec<Region>),
    RegionAlias {
        alias: Name,
        region: Name,
        location: Location,
    },
    Phdrs(Vec<Phdr>),
    Version(Vec<VersionNode>),
    NoCrossRefs(NoCrossRefs),
}

#[derive(Debug, Clone)]
pub struct InputFile {
    /// As written: a path, perhaps starting with `=` or `$SYSROOT`; for `-lNAME`, the name alone.
    pub name: PathBuf,
    pub is_library: bool,
    /// Inside `AS_NEEDED(...)`.
    pub as_needed: bool,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub struct Sections {
    pub commands: Vec<SectionsCommand>,
    /// With `INSERT`, the commands join the layout that there would otherwise be.
    pub insert: Option<Insert>,
}

#[derive(Debug, Clone)]
pub struct Insert {
    pub after: bool,
    pub section: Name,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub enum SectionsCommand {
    Assign(Assignment),
    Assert(Assert),
    Output(Box<OutputSection>),
    Overlay(Box<Overlay>),
    /// Where a `CLASS` is defined. Each reference to it has become a copy of its descriptions.
    Class(Name),
}

/// `name [address] [(type)] : [AT(..)] [ALIGN(..)] [SUBALIGN(..)] [ONLY_IF_..] { commands } [>region] [AT>region]
/// [:phdr]... [=fill]`
#[derive(Debug, Clone)]
pub struct OutputSection {
    pub name: Name,
    pub address: Option<Expr>,
    pub kind: SectionKind,
    /// `(READONLY)`: never writable.
    pub read_only: bool,
    pub load_address: Option<Expr>,
    pub align: Option<Expr>,
    pub align_with_input: bool,
    pub subalign: Option<Expr>,
    pub constraint: Option<Constraint>,
    pub commands: Vec<OutputCommand>,
    pub region: Option<Name>,
    pub load_region: Option<Name>,
    pub phdrs: Vec<Name>,
    pub fill: Option<Fill>,
    pub location: Location,
}

impl OutputSection {
    /// A description with nothing but a name.
    pub fn new(name: Name, location: Location) -> Self {
        Self {
            name,
            address: None,
            kind: SectionKind::FromInputs,
            read_only: false,
            load_address: None,
            align: None,
            align_with_input: false,
            subalign: None,
            constraint: None,
            commands: Vec::new(),
            region: None,
            load_region: None,
            phdrs: Vec::new(),
            fill: None,
            location,
        }
    }

    pub fn is_discard(&self) -> bool {
        self.name == b"/DISCARD/"
    }
}

#[derive(Debug, Clone)]
pub enum SectionKind {
    FromInputs,
    NoLoad,
    /// `(COPY)`, `(INFO)`, `(DSECT)` or `(OVERLAY)`.
    NoAlloc,
    /// `(TYPE=...)`; an `SHT_*` name has become its number.
    Type(Expr),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Constraint {
    OnlyIfReadOnly,
    OnlyIfReadWrite,
}

/// Sections that run at one address and load one after another. Each has been given the overlay's regions, and its
/// segments and fill unless it has its own.
#[derive(Debug, Clone)]
pub struct Overlay {
    pub address: Option<Expr>,
    pub load_address: Option<Expr>,
    pub no_cross_refs: bool,
    pub sections: Vec<OutputSection>,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub enum OutputCommand {
    Assign(Assignment),
    Assert(Assert),
    Inputs(InputSections),
    /// `BYTE`, `SHORT`, `LONG`, `QUAD` or `SQUAD`; `size` is in bytes.
    Data {
        size: u8,
        value: Expr,
        location: Location,
    },
    /// `ASCIZ "text"`, with its terminator.
    Bytes(Vec<u8>),
    /// `FILL(...)`
    Fill(Fill),
}

#[derive(Debug, Clone)]
pub enum Fill {
    /// A bare hexadecimal number: exactly its digits.
    Bytes(Vec<u8>),
    /// The low four bytes of the value, big-endian.
    Value(Expr),
}

/// `[KEEP(] [INPUT_SECTION_FLAGS(..)] file(sections...) [)]`
#[derive(Debug, Clone)]
pub struct InputSections {
    pub file: FilePattern,
    /// `SORT(file)(...)`: order by file name first.
    pub sort_files: bool,
    /// A section is taken if any one matches. Unsorted neighbours stay mingled in input order.
    pub patterns: Vec<SectionPattern>,
    pub keep: bool,
    /// `SHF_*` bits that must all be set.
    pub with_flags: u64,
    /// `SHF_*` bits that must all be clear.
    pub without_flags: u64,
    pub class: Option<ClassMember>,
    pub location: Location,
}

/// Which description of which `CLASS` one was copied from.
#[derive(Debug, Clone)]
pub struct ClassMember {
    pub class: Name,
    pub position: usize,
}

/// Section names that share their exclusions and their order.
#[derive(Debug, Clone)]
pub struct SectionPattern {
    pub names: Vec<Pattern>,
    pub exclude_files: Vec<FilePattern>,
    /// Outermost first; at most two.
    pub sort: Vec<SortKey>,
    /// `REVERSE`: the sorted order, backwards. Alone it implies a sort by name, which `sort` then holds.
    pub reverse: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SortKey {
    Name,
    /// Largest first.
    Alignment,
    InitPriority,
    /// `SORT_NONE`: input order, whatever `--sort-section` says.
    None,
}

#[derive(Debug, Clone)]
pub enum FilePattern {
    /// `*`
    Any,
    /// A file's path, or a member's name or archive.
    Name(Pattern),
    /// `archive:member`; `archive:` has the member `*`.
    Member { archive: Pattern, member: Pattern },
    /// `:file`
    OutsideArchive(Pattern),
}

impl FilePattern {
    /// `name` is a file's path, or the name of a member of the archive at the path `archive`.
    pub fn matches(&self, archive: Option<&[u8]>, name: &[u8]) -> bool {
        let is_archive = |pattern: &Pattern| archive.is_some_and(|path| pattern.matches(path));
        match self {
            Self::Any => true,
            Self::Name(pattern) => {
                pattern.matches(name)
                    || is_archive(pattern)
                    || archive.is_some_and(|path| pattern.as_exact() == Some(base_name(path)))
            }
            Self::Member { archive: pattern, member } => {
                (is_archive(pattern) || archive.is_some_and(|path| pattern.matches(base_name(path))))
                    && member.matches(name)
            }
            Self::OutsideArchive(pattern) => archive.is_none() && pattern.matches(name),
        }
    }
}

pub fn base_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

/// `name = value`. `a += b` has become `a = a + b`. The location counter is named `.`.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub name: Name,
    pub value: Expr,
    /// Define it only if something refers to it and nothing else defines it.
    pub provide: bool,
    pub hidden: bool,
    pub location: Location,
}

impl Assignment {
    pub fn is_dot(&self) -> bool {
        self.name == b"."
    }

    /// `. += 0`
    pub fn adds_nothing_to_dot(&self) -> bool {
        let ExprKind::Chain(first, steps) = &self.value.kind else { return false };
        let adds_zero = matches!(steps[..], [(BinaryOp::Add, Expr { kind: ExprKind::Number(0), .. })]);
        self.is_dot() && matches!(first.kind, ExprKind::Dot) && adds_zero
    }
}

#[derive(Debug, Clone)]
pub struct Assert {
    pub condition: Expr,
    pub message: String,
    pub location: Location,
}

/// `name (attributes) : ORIGIN = .., LENGTH = ..`
#[derive(Debug, Clone)]
pub struct Region {
    pub name: Name,
    /// An orphan may go here if it has one of these attributes and none of `rejects`.
    pub accepts: Attributes,
    pub rejects: Attributes,
    pub origin: Expr,
    pub length: Expr,
    pub location: Location,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Attributes {
    pub read_only: bool,
    pub writable: bool,
    pub executable: bool,
    pub allocated: bool,
    pub initialized: bool,
}

/// `name type [FILEHDR] [PHDRS] [AT(..)] [FLAGS(..)];`
#[derive(Debug, Clone)]
pub struct Phdr {
    pub name: Name,
    /// A `PT_*` value.
    pub kind: u32,
    pub has_file_header: bool,
    pub has_program_headers: bool,
    pub load_address: Option<Expr>,
    pub flags: Option<Expr>,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub struct NoCrossRefs {
    pub sections: Vec<Name>,
    /// `NOCROSSREFS_TO`: only references to the first section are forbidden.
    pub to_first: bool,
    pub location: Location,
}

/// `name { global: ...; local: ...; } parents;`. The anonymous version has an empty name.
#[derive(Debug, Clone)]
pub struct VersionNode {
    pub name: Name,
    pub parents: Vec<Name>,
    pub globals: Vec<SymbolPattern>,
    pub locals: Vec<SymbolPattern>,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub struct SymbolPattern {
    pub pattern: Pattern,
    /// Inside `extern "C++"`: matches the demangled name.
    pub is_cxx: bool,
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub enum ExprKind {
    Number(u64),
    Dot,
    Symbol(Name),
    Defined(Name),
    Constant(Constant),
    Section(SectionProperty, Name),
    Origin(Name),
    Length(Name),
    Unary(UnaryOp, Box<Expr>),
    /// Operators applied from left to right. A long sum is a list, so the tree stays shallow. `ALIGN(n)` is
    /// `. Align n`.
    Chain(Box<Expr>, Vec<(BinaryOp, Expr)>),
    /// Condition, then, else.
    Conditional(Box<[Expr; 3]>),
    /// `SEGMENT_START(segment, default)`
    SegmentStart(Name, Box<Expr>),
    /// `DATA_SEGMENT_ALIGN(max_page_size, common_page_size)`, with the first.
    DataSegmentAlign(Box<Expr>),
    /// `DATA_SEGMENT_RELRO_END(offset, end)`, with the second.
    DataSegmentRelroEnd(Box<Expr>),
    /// `ASSERT` used as a value.
    Assert(Box<Assert>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Constant {
    MaxPageSize,
    CommonPageSize,
    SizeofHeaders,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SectionProperty {
    Address,
    LoadAddress,
    Size,
    Alignment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
    Absolute,
    Log2Ceil,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Min,
    Max,
    Align,
}

impl BinaryOp {
    pub fn compares(self) -> bool {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Max, Min, NotEqual};
        matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual | Min | Max)
    }
}
