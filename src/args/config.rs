//! What the command line asks for. Plain data: files that options name are read by the pass that needs them.
//!
//! An `Option` is `None` where the default depends on the target or the inputs.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::script::ast::{Assignment, SortKey};
use crate::script::pattern::Pattern;
use crate::{diagnostic, trace};

/// A symbol's or section's name.
pub type Name = Vec<u8>;

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// The command line, from the program's name on, with response files expanded.
    pub arguments: Vec<OsString>,
    /// The response files that were read.
    pub response_files: Vec<PathBuf>,
    /// `-v` or `-V`: print [`BANNER`](super::BANNER) before linking.
    pub print_banner: bool,
    /// Warnings about the command line, to be printed once [`Config::diagnostics`] is in force.
    pub warnings: Vec<String>,

    // Finding inputs.
    pub inputs: Vec<InputArg>,
    /// `-L`, with a leading `=` or `$SYSROOT` already replaced by the sysroot.
    pub library_paths: Vec<PathBuf>,
    pub sysroot: Option<PathBuf>,
    /// `-nostdlib`: ignore `SEARCH_DIR`.
    pub nostdlib: bool,
    pub copy_dt_needed_entries: bool,
    /// `-rpath-link`: where the libraries that shared libraries need may be found.
    pub rpath_link: Vec<PathBuf>,
    pub remap_inputs: Vec<(Pattern, PathBuf)>,
    pub no_dependent_libraries: bool,
    /// `--no-warn-mismatch`: accept unknown section types.
    pub no_warn_mismatch: bool,

    // The kind of output.
    /// `-o`; see [`Config::output_path`].
    pub output: Option<PathBuf>,
    pub output_kind: OutputKind,
    /// `-m`; otherwise the inputs decide.
    pub machine: Option<Machine>,
    /// `--oformat`; otherwise `OUTPUT_FORMAT` decides.
    pub output_format: Option<Format>,
    pub emit_relocs: bool,
    /// With `-r`: dissolve section groups.
    pub force_group_allocation: bool,
    /// `-d`, with `-r`: give common symbols their space.
    pub define_common: bool,

    // Symbols.
    /// `-e`: a symbol, or a number if there is no such symbol.
    pub entry: Option<Name>,
    /// `-init`; `_init` by default.
    pub init: Option<Name>,
    /// `-fini`; `_fini` by default.
    pub fini: Option<Name>,
    pub undefined: Vec<Name>,
    pub undefined_globs: Vec<Pattern>,
    pub require_defined: Vec<Name>,
    /// `--ignore-unresolved-symbol`
    pub ignore_unresolved: Vec<Name>,
    pub wrap: Vec<Name>,
    pub allow_multiple_definition: bool,
    /// `--fortran-common`: a common symbol extracts an archive member that really defines it.
    pub fortran_common: bool,
    pub sort_common: Option<SortOrder>,
    /// `--no-gnu-unique`: `STB_GNU_UNIQUE` becomes `STB_GLOBAL`.
    pub no_gnu_unique: bool,
    /// An object's reference that nothing defines. Already accounts for `-shared`, `-z defs` and `--noinhibit-exec`.
    pub unresolved_in_objects: Report,
    /// The same for a shared library's reference (`--no-allow-shlib-undefined`).
    pub unresolved_in_shared: Report,

    // Dynamic linking.
    pub dynamic_linker: Option<PathBuf>,
    pub no_dynamic_linker: bool,
    pub soname: Option<Name>,
    /// `-rpath`, without repeats; join with `:`.
    pub rpaths: Vec<Name>,
    /// `--disable-new-dtags`: `DT_RPATH` in place of `DT_RUNPATH`.
    pub disable_new_dtags: bool,
    pub auxiliary: Vec<Name>,
    pub filter: Vec<Name>,
    /// `--audit`; join with `:`.
    pub audit: Vec<Name>,
    /// `--depaudit`; join with `:`.
    pub depaudit: Vec<Name>,
    /// Extra `DT_NULL` entries.
    pub spare_dynamic_tags: u32,
    pub hash_style: HashStyle,
    pub symbolic: Symbolic,
    pub export_dynamic: bool,
    pub export_dynamic_symbols: Vec<Pattern>,
    /// `--export-dynamic-symbol-list`: files in the syntax of a dynamic list.
    pub export_dynamic_symbol_lists: Vec<PathBuf>,
    pub dynamic_lists: Vec<PathBuf>,
    /// `--dynamic-list-data`: as a dynamic list of all data symbols.
    pub dynamic_list_data: bool,
    /// `--dynamic-list-cpp-new` and `--dynamic-list-cpp-typeinfo`: as a dynamic list of these mangled names.
    pub dynamic_list_patterns: Vec<Pattern>,
    pub version_scripts: Vec<PathBuf>,
    /// `--no-undefined-version`: a version script may name only symbols that are defined.
    pub no_undefined_version: bool,
    pub default_symver: bool,
    /// `--exclude-libs`: archives' base names, or `ALL`.
    pub exclude_libs: Vec<Name>,
    /// `--pack-dyn-relocs=relr`, or `-z pack-relative-relocs`.
    pub pack_relr: bool,
    pub apply_dynamic_relocs: bool,

    // Sections.
    pub gc_sections: bool,
    /// `--gc-keep-exported`: symbols of default visibility are roots even when they are not exported.
    pub gc_keep_exported: bool,
    pub icf: Icf,
    pub keep_unique: Vec<Name>,
    pub ignore_data_address_equality: bool,
    pub ignore_function_address_equality: bool,
    /// `-O`: 0 merges no strings, 2 also merges their tails.
    pub optimize: Optimize,
    pub no_relax: bool,
    pub eh_frame_hdr: bool,
    pub build_id: BuildId,
    /// Whether an option chose the build ID. A script that lays out memory does not expect one otherwise.
    pub build_id_is_explicit: bool,
    /// The text of `.note.package`, percent-decoded.
    pub package_metadata: Option<Vec<u8>>,
    pub gdb_index: bool,
    pub compress_debug_sections: Option<Compression>,
    /// `--compress-sections`; the last match wins, and `None` leaves a section alone.
    pub compress_sections: Vec<(Pattern, Option<Compression>)>,
    pub strip: Strip,
    pub discard: Discard,
    pub retain_symbols_file: Option<PathBuf>,

    // Layout.
    /// `--image-base`, or `-Ttext-segment`.
    pub image_base: Option<u64>,
    /// `--section-start`, `-Ttext`, `-Tdata` and `-Tbss`; each name once.
    pub section_starts: Vec<(Name, u64)>,
    pub magic: Magic,
    pub no_rosegment: bool,
    pub execute_only: bool,
    pub xosegment: bool,
    pub no_check_sections: bool,
    pub orphan_handling: Orphans,
    /// `--unique`: orphans that match get an output section each.
    pub unique_sections: Vec<Pattern>,
    pub enable_non_contiguous_regions: bool,
    /// `--no-ctors-in-init-array`
    pub keep_ctors: bool,
    /// `--sort-section`: by name or by alignment.
    pub sort_section: Option<SortKey>,
    pub symbol_ordering_file: Option<PathBuf>,
    pub no_warn_symbol_ordering: bool,
    /// Section names and a seed: -1 reverses, 0 is random.
    pub shuffle_sections: Vec<(Pattern, i64)>,
    /// The seed.
    pub randomize_section_padding: Option<u64>,
    pub fix_cortex_a53_843419: bool,
    pub fix_cortex_a53_835769: bool,
    pub pic_veneer: bool,

    // Explaining the link. A path of `-` is standard output.
    /// `-Map`, or `-` for `-M`.
    pub map_file: Option<PathBuf>,
    pub cref: bool,
    pub why_extract: Option<PathBuf>,
    pub why_live: Vec<Pattern>,
    pub print_gc_sections: Option<PathBuf>,
    pub print_icf_sections: bool,
    pub print_memory_usage: bool,
    pub print_archive_stats: Option<PathBuf>,
    /// `--trace`: print each input as it is loaded.
    pub trace_files: bool,
    pub trace_symbols: Vec<Name>,
    pub verbose: bool,
    pub dependency_file: Option<PathBuf>,
    pub reproduce: Option<PathBuf>,

    // Warnings and errors.
    pub diagnostics: diagnostic::Style,
    pub warn_common: bool,
    pub warn_backrefs: bool,
    pub warn_backrefs_exclude: Vec<Pattern>,
    pub warn_ifunc_textrel: bool,
    pub warn_textrel: bool,
    pub noinhibit_exec: bool,
    pub error_handling_script: Option<PathBuf>,

    // Running.
    /// At least 1.
    pub threads: Option<usize>,
    /// `--no-fork`: do not return to the caller before clean-up is over.
    pub no_fork: bool,
    /// `--[no-]mmap-output-file`
    pub mmap_output: Option<bool>,
    pub trace: trace::Options,

    pub z: Keywords,
    pub lto: Lto,
}

impl Config {
    /// The output's path, unless `-o` is absent and a script says `OUTPUT`.
    pub fn output_path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// `-r`
    pub fn is_relocatable(&self) -> bool {
        self.output_kind == OutputKind::Relocatable
    }

    pub fn keeps_relocations(&self) -> bool {
        self.is_relocatable() || self.emit_relocs
    }

    pub fn keeps_groups(&self) -> bool {
        self.is_relocatable() && !self.force_group_allocation
    }

    pub fn keeps_commons(&self) -> bool {
        self.is_relocatable() && !self.define_common
    }

    /// The symbol that a reference to `name` means, under `--wrap`.
    pub fn referent<'a>(&self, name: &'a [u8]) -> Cow<'a, [u8]> {
        let is_wrapped = |name: &&[u8]| self.wrap.iter().any(|wrapped| wrapped == name);
        match name.strip_prefix(b"__real_").filter(is_wrapped) {
            None if is_wrapped(&name) => [b"__wrap_", name].concat().into(),
            real => real.unwrap_or(name).into(),
        }
    }
}

/// The `-z` keywords.
#[derive(Debug, Clone, Default)]
pub struct Keywords {
    pub now: bool,
    pub norelro: bool,
    /// `notext`: allow dynamic relocations in read-only sections.
    pub notext: bool,
    pub nocopyreloc: bool,
    pub nocombreloc: bool,
    pub stack: Stack,
    pub stack_size: u64,
    /// A power of two.
    pub max_page_size: Option<u64>,
    /// A power of two.
    pub common_page_size: Option<u64>,
    pub separate: Separate,
    /// Extra bits of `DT_FLAGS`, from `origin`. `now` adds none here.
    pub dt_flags: u64,
    /// Extra bits of `DT_FLAGS_1`, from `origin`, `nodelete`, `nodlopen`, `initfirst` and so on. `now` adds none here.
    pub dt_flags_1: u64,
    /// `pack-relative-relocs`: besides [`Config::pack_relr`], need glibc's `GLIBC_ABI_DT_RELR`.
    pub pack_relative_relocs: bool,
    /// `[no]dynamic-undefined-weak`
    pub dynamic_undefined_weak: Option<bool>,
    /// `start-stop-gc`: a reference to `__start_X` does not keep the sections `X`.
    pub start_stop_gc: bool,
    /// An `STV_*` value; protected by default.
    pub start_stop_visibility: Option<u8>,
    pub keep_text_section_prefix: bool,
    /// `lrodata-after-bss`
    pub lrodata_after_bss: bool,
    pub rodynamic: bool,
    /// `rel`: dynamic relocations without addends.
    pub rel: bool,
    pub nosectionheader: bool,
    /// `ifunc-noplt`
    pub ifunc_noplt: bool,
    /// `dead-reloc-in-nonalloc`: section names and their tombstone; the last match wins.
    pub dead_reloc_in_nonalloc: Vec<(Pattern, u64)>,
    pub execute_only_report: Report,

    /// `force-ibt`: set the IBT property and warn about inputs without it. `ibt` sets it silently.
    pub force_ibt: bool,
    pub ibt: bool,
    /// `ibtplt`: use the IBT form of the PLT whatever the properties.
    pub ibtplt: bool,
    pub shstk: bool,
    pub cet_report: Report,
    pub retpolineplt: bool,
    /// Bits of `GNU_PROPERTY_X86_ISA_1_NEEDED`, from `x86-64-v2` and the like.
    pub x86_isa_needed: u32,

    pub force_bti: bool,
    pub pac_plt: bool,
    pub bti_report: Report,
    /// `gcs=always|never`; `None` follows the inputs.
    pub gcs: Option<bool>,
    pub gcs_report: Report,
    pub gcs_report_dynamic: Report,
    pub pauth_report: Report,
}

/// Link-time optimisation.
#[derive(Debug, Clone, Default)]
pub struct Lto {
    /// `-plugin`; the last one.
    pub plugin: Option<PathBuf>,
    /// `-plugin-opt`, as given and in order.
    pub plugin_options: Vec<OsString>,
    /// lld's LTO options (`--thinlto-jobs`, `--lto-O2`, `--mllvm`...) in LLVMgold's spelling; for that plugin only.
    pub llvm_options: Vec<OsString>,
    pub fat_objects: bool,
    pub save_temps: bool,
}

/// An input and the positional flags in force where it stood.
#[derive(Debug, Clone)]
pub struct InputArg {
    pub source: InputSource,
    pub state: InputState,
}

#[derive(Debug, Clone)]
pub enum InputSource {
    File(PathBuf),
    /// `-lNAME`; a name that starts with `:` is a file's whole name.
    Library(OsString),
    /// `-T`, or `--default-script` when there is no `-T`.
    Script(PathBuf),
    Defsym(Box<Assignment>),
    JustSymbols(PathBuf),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct InputState {
    pub as_needed: bool,
    pub whole_archive: bool,
    /// `-Bstatic`: `-l` finds only archives, and a shared library is an error.
    pub static_only: bool,
    /// Between `--start-lib` and `--end-lib`: an object is loaded only when needed.
    pub lazy: bool,
    /// `-b`
    pub format: Format,
    /// Rises along the command line; the inputs of one `--start-group` or `--start-lib` share a number.
    pub group: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OutputKind {
    /// At a fixed address; static or dynamic as the inputs decide.
    #[default]
    Executable,
    Pie,
    Shared,
    Relocatable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    X86_64,
    Aarch64,
}

impl Machine {
    /// GNU ld's name for its ELF format.
    pub fn format_name(self) -> &'static str {
        match self {
            Self::X86_64 => "elf64-x86-64",
            Self::Aarch64 => "elf64-littleaarch64",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Elf,
    Binary,
}

/// What to do about a finding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Report {
    #[default]
    Ignore,
    Warn,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SortOrder {
    Ascending,
    Descending,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum HashStyle {
    Sysv,
    Gnu,
    #[default]
    Both,
}

/// Which definitions a shared library binds to itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Symbolic {
    #[default]
    None,
    NonWeakFunctions,
    Functions,
    NonWeak,
    All,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Icf {
    #[default]
    None,
    Safe,
    All,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Optimize {
    NoMerging,
    #[default]
    Merge,
    MergeTails,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum BuildId {
    None,
    /// 128 bits of xxh3.
    #[default]
    Fast,
    Md5,
    Sha1,
    Sha256,
    Uuid,
    Bytes(Vec<u8>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Compression {
    pub codec: Codec,
    pub level: Option<u32>,
    /// The section is renamed `.zdebug_*`, and does not have `SHF_COMPRESSED`.
    pub is_legacy: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    Zlib,
    Zstd,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strip {
    #[default]
    None,
    Debug,
    All,
}

/// Which local symbols to leave out of `.symtab`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Discard {
    /// `.L` symbols in mergeable sections.
    #[default]
    Default,
    None,
    /// `-X`: all `.L` symbols.
    Temporary,
    /// `-x`
    All,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Magic {
    #[default]
    Paged,
    /// `-n`: segments are not aligned to pages.
    Nmagic,
    /// `-N`: as `-n`, with writable code.
    Omagic,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Orphans {
    #[default]
    Place,
    Warn,
    Error,
    Discard,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stack {
    /// As `NoExec`, unless an input asks for more; that also gets a warning.
    #[default]
    Default,
    NoExec,
    Exec,
    /// `nognustack`: no `PT_GNU_STACK`.
    Omit,
}

/// Which segments start on a page of their own in the file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Separate {
    #[default]
    None,
    Code,
    Loadable,
}
