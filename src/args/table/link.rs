//! Options that decide what is linked, and into what.

use crate::args::builder::Builder;
use crate::args::config::*;
use crate::args::option::{Opt, flag, toggle, value, with};
use crate::args::values::Value;
use crate::diagnostic::Result;
use crate::script::ast::SortKey;
use crate::script::parse_defsym;
use crate::script::pattern::Pattern;

#[rustfmt::skip]
pub(super) const INPUTS: &[Opt] = &[
    with!("-l --library=NAME", "Link libNAME.so or libNAME.a; -l:FILE links FILE",
        |b, v| b.add_input(InputSource::Library(v.os_string()))),
    with!("-L --library-path=DIR", "Search DIR for libraries; a leading = is the sysroot",
        |b, v| b.config.library_paths.push(v.path())),
    with!("--sysroot=DIR", "Set the root of the target's files",
        |b, v| b.config.sysroot = Some(v.path()).filter(|_| !v.bytes.is_empty())),
    with!("-Y=DIRS", "Search these folders, separated by colons, after those of -L",
        |b, v| b.late_library_paths.extend(v.list(b":").map(Value::path))),
    flag("--nostdlib", "Ignore SEARCH_DIR in scripts", |b| b.config.nostdlib = true),
    with!("-T --script=FILE", "Read a linker script", |b, v| b.add_input(InputSource::Script(v.path()))),
    with!("--default-script --dT=FILE", "Read this linker script if there is no -T",
        |b, v| b.default_script = Some(v.path())),
    toggle("--Bstatic --static --dn --non_shared | --Bdynamic --dy --call_shared",
        "Link no shared libraries from here on", |b, on| b.state.static_only = on),
    with!("-a=archive|shared|default", "The same as -Bstatic for archive, and as -Bdynamic for the others",
        |b, v| b.state.static_only = v.choose(&[true, false, false])?),
    toggle("--as-needed | --no-as-needed", "Depend on the following shared libraries only if they are used",
        |b, on| b.state.as_needed = on),
    toggle("--whole-archive | --no-whole-archive", "Load every member of the following archives",
        |b, on| b.state.whole_archive = on),
    flag("--push-state", "Save --as-needed, --whole-archive, -Bstatic and -b", |b| b.saved_states.push(b.state)),
    with!("--pop-state", "Restore what --push-state saved", |b, _| b.pop_state()?),
    with!("--start-group -(", "Open a group; it matters only to --warn-backrefs", |b, _| b.set_group(true)?),
    with!("--end-group -)", "Close a group", |b, _| b.set_group(false)?),
    with!("--start-lib", "Treat the following objects as the members of an archive", |b, _| b.set_lib(true)?),
    with!("--end-lib", "End --start-lib", |b, _| b.set_lib(false)?),
    with!("-b --format=elf|binary", "Read the following files as ELF or as raw data",
        |b, v| b.state.format = format(v)?),
    with!("--just-symbols=FILE", "Take the addresses of FILE's symbols, and none of its contents",
        |b, v| b.add_input(InputSource::JustSymbols(v.path()))),
    with!("--remap-inputs=GLOB=FILE", "Read FILE in place of the inputs that match", |b, v| b.remap_input(v)?),
    with!("--remap-inputs-file=FILE", "Read a --remap-inputs rule from each line", |b, v| b.remap_inputs_from(v)?),
    toggle("--dependent-libraries | --no-dependent-libraries", "Link the libraries that objects ask for (default)",
        |b, on| b.config.no_dependent_libraries = !on),
];

#[rustfmt::skip]
pub(super) const OUTPUT: &[Opt] = &[
    with!("-o --output=FILE", "Write the output here (default: a.out)", |b, v| b.config.output = Some(v.path())),
    flag("--shared --Bshareable", "Make a shared library", |b| b.shared = true),
    toggle("--pie --pic-executable | --no-pie --no-pic-executable", "Make a position-independent executable",
        |b, on| b.pie = on),
    flag("-r -i --relocatable --Ur", "Make an object that can be linked again", |b| b.relocatable = true),
    with!("-m=EMULATION", "Link for elf_x86_64, aarch64linux or aarch64elf (default: as the inputs)",
        |b, v| b.config.machine = Some(machine(v)?)),
    with!("--oformat=elf|binary", "Write ELF, or a raw memory image", |b, v| b.config.output_format = Some(format(v)?)),
    flag("-q --emit-relocs", "Keep the relocations in the output", |b| b.config.emit_relocs = true),
    flag("--force-group-allocation", "With -r, dissolve section groups", |b| b.config.force_group_allocation = true),
    toggle("-d --dc --dp --define-common | --no-define-common", "With -r, give common symbols their space",
        |b, on| b.config.define_common = on),
    flag("-s --strip-all", "Leave out the symbol table and debug information", |b| b.config.strip = Strip::All),
    flag("-S --strip-debug", "Leave out debug information", |b| b.config.strip = Strip::Debug),
    flag("-x --discard-all", "Leave out all local symbols", |b| b.config.discard = Discard::All),
    flag("-X --discard-locals", "Leave out local symbols that start with .L",
        |b| b.config.discard = Discard::Temporary),
    flag("--discard-none", "Keep all local symbols", |b| b.config.discard = Discard::None),
    with!("--retain-symbols-file=FILE", "Keep only the symbols listed in FILE",
        |b, v| b.config.retain_symbols_file = Some(v.path())),
    with!("--build-id[=fast|md5|sha1|sha256|uuid|0xHEX|none]", "Choose the build ID (default: fast, a 128-bit xxh3)",
        |b, v| (b.config.build_id, b.config.build_id_is_explicit) = (v.or("fast").build_id()?, true)),
    flag("--no-build-id", "The same as --build-id=none", |b| b.config.build_id = BuildId::None),
    with!("--package-metadata[=JSON]", "Put JSON, with %XX decoded, in .note.package",
        |b, v| b.config.package_metadata = Some(v.percent_decoded()?).filter(|text| !text.is_empty())),
    // The lexer hands the value to the table of keywords.
    value("-z=KEYWORD", "Apply one of the keywords listed below", |_, _| Ok(())),
];

#[rustfmt::skip]
pub(super) const SYMBOLS: &[Opt] = &[
    with!("-e --entry=SYMBOL", "Start the program here (default: _start)", |b, v| b.config.entry = Some(v.name())),
    with!("--init=SYMBOL", "Name the DT_INIT function (default: _init)", |b, v| b.config.init = Some(v.name())),
    with!("--fini=SYMBOL", "Name the DT_FINI function (default: _fini)", |b, v| b.config.fini = Some(v.name())),
    with!("-u --undefined=SYMBOL", "Refer to SYMBOL, so that it is loaded and kept",
        |b, v| b.config.undefined.push(v.name())),
    with!("--undefined-glob=GLOB", "As -u, for each symbol that matches",
        |b, v| b.config.undefined_globs.push(v.pattern())),
    with!("--require-defined=SYMBOL", "As -u, and fail if nothing defines it",
        |b, v| b.config.require_defined.push(v.name())),
    with!("--defsym=SYMBOL=EXPRESSION", "Define a symbol",
        |b, v| b.add_input(InputSource::Defsym(Box::new(parse_defsym(v.bytes)?)))),
    with!("--wrap=SYMBOL", "Send references to SYMBOL to __wrap_SYMBOL, and those to __real_SYMBOL to SYMBOL",
        |b, v| b.config.wrap.push(v.name())),
    toggle("--allow-multiple-definition | --no-allow-multiple-definition", "Take the first of duplicate definitions",
        |b, on| b.config.allow_multiple_definition = on),
    toggle("--fortran-common | --no-fortran-common", "Look in archives for definitions of common symbols",
        |b, on| b.config.fortran_common = on),
    with!("--sort-common[=ascending|descending]", "Order common symbols by alignment",
        |b, v| b.config.sort_common = Some(v.or("descending").choose(&[SortOrder::Ascending, SortOrder::Descending])?)),
    toggle("--gnu-unique | --no-gnu-unique", "Keep the STB_GNU_UNIQUE binding (default)",
        |b, on| b.config.no_gnu_unique = !on),
    flag("--no-undefined", "Report undefined symbols in a shared library too", |b| b.report_in_objects = Some(true)),
    toggle("--allow-shlib-undefined | --no-allow-shlib-undefined",
        "Let input shared libraries refer to undefined symbols (default with -shared)",
        |b, on| b.report_in_shared = Some(!on)),
    with!("--unresolved-symbols=report-all|ignore-all|ignore-in-object-files|ignore-in-shared-libs",
        "Choose which undefined symbols to report",
        |b, v| [b.report_in_objects, b.report_in_shared] =
            v.choose(&[[true, true], [false, false], [false, true], [true, false]])?.map(Some)),
    toggle("--warn-unresolved-symbols | --error-unresolved-symbols", "Report undefined symbols as warnings",
        |b, on| b.unresolved_is_warning = on),
    with!("--ignore-unresolved-symbol=SYMBOL", "Let SYMBOL stay undefined",
        |b, v| b.config.ignore_unresolved.push(v.name())),
];

#[rustfmt::skip]
pub(super) const DYNAMIC: &[Opt] = &[
    with!("-I --dynamic-linker=FILE", "Name the program interpreter",
        |b, v| (b.config.dynamic_linker, b.config.no_dynamic_linker) = (Some(v.path()), false)),
    flag("--no-dynamic-linker", "Name no program interpreter",
        |b| (b.config.dynamic_linker, b.config.no_dynamic_linker) = (None, true)),
    with!("-h --soname=NAME", "Set DT_SONAME", |b, v| b.config.soname = Some(v.name())),
    with!("--rpath=DIR", "Add DIR to the run-time search path (default: $LD_RUN_PATH)",
        |b, v| b.config.rpaths.push(v.name())),
    with!("-R=PATH", "As --just-symbols for a file; otherwise as --rpath", |b, v| if v.path().is_file() {
        b.add_input(InputSource::JustSymbols(v.path()))
    } else {
        b.config.rpaths.push(v.name())
    }),
    with!("--rpath-link=DIR", "Search DIR for the libraries that shared libraries need",
        |b, v| b.config.rpath_link.extend(v.list(b":").map(Value::path))),
    toggle("--copy-dt-needed-entries --add-needed | --no-copy-dt-needed-entries --no-add-needed",
        "Also take symbols from the libraries that any shared library needs",
        |b, on| b.config.copy_dt_needed_entries |= on),
    toggle("--enable-new-dtags | --disable-new-dtags", "Write DT_RUNPATH in place of DT_RPATH (default)",
        |b, on| b.config.disable_new_dtags = !on),
    with!("-f --auxiliary=NAME", "Add a DT_AUXILIARY", |b, v| b.config.auxiliary.push(v.name())),
    with!("-F --filter=NAME", "Add a DT_FILTER", |b, v| b.config.filter.push(v.name())),
    with!("--audit=LIBRARY", "Add LIBRARY to DT_AUDIT", |b, v| b.config.audit.push(v.name())),
    with!("-P --depaudit=LIBRARY", "Add LIBRARY to DT_DEPAUDIT", |b, v| b.config.depaudit.push(v.name())),
    with!("--spare-dynamic-tags=N", "Leave N free entries in .dynamic",
        |b, v| b.config.spare_dynamic_tags = v.number::<u16>()?.into()),
    with!("--hash-style=sysv|gnu|both", "Choose the symbol hash tables (default: both)",
        |b, v| b.config.hash_style = v.choose(&[HashStyle::Sysv, HashStyle::Gnu, HashStyle::Both])?),
    toggle("--Bsymbolic | --Bno-symbolic", "Bind a shared library's references to its own definitions",
        |b, on| b.config.symbolic = if on { Symbolic::All } else { Symbolic::None }),
    flag("--Bsymbolic-functions", "As -Bsymbolic, for functions", |b| b.config.symbolic = Symbolic::Functions),
    flag("--Bsymbolic-non-weak", "As -Bsymbolic, except for weak symbols", |b| b.config.symbolic = Symbolic::NonWeak),
    flag("--Bsymbolic-non-weak-functions", "As -Bsymbolic, for functions that are not weak",
        |b| b.config.symbolic = Symbolic::NonWeakFunctions),
    flag("--Bgroup", "Resolve symbols only within this library and its dependencies", |b| {
        b.config.z.dt_flags_1 |= object::elf::DF_1_GROUP.0;
        [b.report_in_objects, b.report_in_shared] = [Some(true); 2];
    }),
    toggle("-E --export-dynamic | --no-export-dynamic", "Export all of an executable's symbols",
        |b, on| b.config.export_dynamic = on),
    with!("--export-dynamic-symbol=GLOB", "Export the symbols that match, and let them be preempted",
        |b, v| b.config.export_dynamic_symbols.push(v.pattern())),
    with!("--export-dynamic-symbol-list=FILE", "As --export-dynamic-symbol, for each pattern in FILE",
        |b, v| b.config.export_dynamic_symbol_lists.push(v.path())),
    with!("--dynamic-list=FILE", "As --export-dynamic-symbol-list; a shared library binds all other symbols itself",
        |b, v| b.config.dynamic_lists.push(v.path())),
    flag("--dynamic-list-data", "Add all data symbols to the dynamic list", |b| b.config.dynamic_list_data = true),
    flag("--dynamic-list-cpp-new", "Add operators new and delete to the dynamic list",
        |b| list_dynamic(b, [b"_Zn[wa]*", b"_Zd[la]*"])),
    flag("--dynamic-list-cpp-typeinfo", "Add C++ type information to the dynamic list",
        |b| list_dynamic(b, [b"_ZTI*", b"_ZTS*"])),
    with!("--version-script=FILE", "Read a version script", |b, v| b.config.version_scripts.push(v.path())),
    toggle("--undefined-version | --no-undefined-version", "Let version scripts name undefined symbols (default)",
        |b, on| b.config.no_undefined_version = !on),
    flag("--default-symver", "Use the soname as the version of symbols that have none",
        |b| b.config.default_symver = true),
    with!("--exclude-libs=ARCHIVES", "Export no symbols from these archives, or from ALL",
        |b, v| b.config.exclude_libs.extend(v.list(b",:").map(Value::name))),
    with!("--pack-dyn-relocs=none|relr", "Pack relative relocations",
        |b, v| b.config.pack_relr = v.choose(&[false, true])?),
    toggle("--apply-dynamic-relocs | --no-apply-dynamic-relocs", "Also write dynamic relocations' addends in place",
        |b, on| b.config.apply_dynamic_relocs = on),
];

#[rustfmt::skip]
pub(super) const SECTIONS: &[Opt] = &[
    toggle("--gc-sections | --no-gc-sections", "Remove sections that nothing uses", |b, on| b.config.gc_sections = on),
    flag("--gc-keep-exported", "Keep all symbols of default visibility", |b| b.config.gc_keep_exported = true),
    with!("--icf=none|safe|all", "Fold identical code; safe keeps apart what has its address compared",
        |b, v| b.config.icf = v.choose(&[Icf::None, Icf::Safe, Icf::All])?),
    with!("--keep-unique=SYMBOL", "Never fold SYMBOL", |b, v| b.config.keep_unique.push(v.name())),
    flag("--ignore-data-address-equality", "Let data have different addresses in different modules, or be folded",
        |b| b.config.ignore_data_address_equality = true),
    flag("--ignore-function-address-equality", "Let functions have different addresses in different modules",
        |b| b.config.ignore_function_address_equality = true),
    with!("-O=LEVEL", "0 merges no strings, 1 merges equal ones (default), 2 also merges their tails",
        |b, v| b.config.optimize = match v.level()? {
            0 => Optimize::NoMerging,
            1 => Optimize::Merge,
            _ => Optimize::MergeTails,
        }),
    toggle("--ctors-in-init-array | --no-ctors-in-init-array",
        "Move .ctors and .dtors to .init_array and .fini_array (default)", |b, on| b.config.keep_ctors = !on),
    toggle("--relax | --no-relax", "Rewrite instructions into faster forms (default)", |b, on| b.config.no_relax = !on),
    toggle("--eh-frame-hdr | --no-eh-frame-hdr", "Write the index that unwinders search",
        |b, on| b.config.eh_frame_hdr = on),
    toggle("--gdb-index | --no-gdb-index", "Write .gdb_index", |b, on| b.config.gdb_index = on),
    with!("--compress-debug-sections=none|zlib|zlib-gnu|zstd", "Compress debug information",
        |b, v| b.config.compress_debug_sections = v.compression()?),
    with!("--compress-sections=GLOB=CODEC", "Compress unallocated sections with none, zlib[:LEVEL] or zstd[:LEVEL]",
        |b, v| b.config.compress_sections.push((v.pair()?.0.pattern(), v.pair()?.1.compression()?))),
];

#[rustfmt::skip]
pub(super) const LAYOUT: &[Opt] = &[
    with!("--image-base=ADDRESS", "Put the first segment here", |b, v| b.config.image_base = Some(v.number()?)),
    with!("--Ttext-segment=HEX", "The same as --image-base", |b, v| b.config.image_base = Some(v.address()?)),
    with!("--section-start=SECTION=HEX", "Put a section here", |b, v| b.start_section(v.pair()?.0.bytes, v.pair()?.1)?),
    with!("--Ttext=HEX", "Put .text here", |b, v| b.start_section(b".text", v)?),
    with!("--Tdata=HEX", "Put .data here", |b, v| b.start_section(b".data", v)?),
    with!("--Tbss=HEX", "Put .bss here", |b, v| b.start_section(b".bss", v)?),
    toggle("-n --nmagic | --no-nmagic", "Do not align segments to pages; implies -Bstatic",
        |b, on| set_magic(b, Magic::Nmagic, on)),
    toggle("-N --omagic | --no-omagic", "As -n, with writable code", |b, on| set_magic(b, Magic::Omagic, on)),
    toggle("--rosegment | --no-rosegment", "Give read-only data a segment apart from code (default)",
        |b, on| b.config.no_rosegment = !on),
    toggle("--execute-only | --no-execute-only", "Make code unreadable", |b, on| b.config.execute_only = on),
    toggle("--xosegment | --no-xosegment", "Give execute-only sections their own segment",
        |b, on| b.config.xosegment = on),
    toggle("--check-sections | --no-check-sections", "Fail if sections overlap (default)",
        |b, on| b.config.no_check_sections = !on),
    with!("--orphan-handling=place|warn|error|discard", "Choose what happens to sections that no script names",
        |b, v| b.config.orphan_handling =
            v.choose(&[Orphans::Place, Orphans::Warn, Orphans::Error, Orphans::Discard])?),
    with!("--unique[=GLOB]", "Give each orphan section, or each that matches, its own output section",
        |b, v| b.config.unique_sections.push(v.or("*").pattern())),
    flag("--enable-non-contiguous-regions", "Let sections spill into a later match when a region is full",
        |b| b.config.enable_non_contiguous_regions = true),
    with!("--sort-section=name|alignment", "Sort the sections that a script's patterns match",
        |b, v| b.config.sort_section = Some(v.choose(&[SortKey::Name, SortKey::Alignment])?)),
    with!("--symbol-ordering-file=FILE", "Put the sections of the listed symbols first, in that order",
        |b, v| b.config.symbol_ordering_file = Some(v.path())),
    with!("--shuffle-sections=GLOB=SEED", "Shuffle input sections; seed -1 reverses them and 0 is random",
        |b, v| b.config.shuffle_sections.push((v.pair()?.0.pattern(), v.pair()?.1.number()?))),
    with!("--randomize-section-padding=SEED", "Put random padding between input sections",
        |b, v| b.config.randomize_section_padding = Some(v.number()?)),
    toggle("--fix-cortex-a53-843419 | --no-fix-cortex-a53-843419", "Work around Cortex-A53 erratum 843419",
        |b, on| b.config.fix_cortex_a53_843419 = on),
    toggle("--fix-cortex-a53-835769 | --no-fix-cortex-a53-835769", "Work around Cortex-A53 erratum 835769",
        |b, on| b.config.fix_cortex_a53_835769 = on),
    flag("--pic-veneer", "Make all range-extension thunks position-independent", |b| b.config.pic_veneer = true),
];

fn format(name: Value) -> Result<Format> {
    match name.bytes {
        b"binary" => Ok(Format::Binary),
        b"default" | b"elf" | b"elf64-x86-64" | b"elf64-littleaarch64" | b"elf64-little" => Ok(Format::Elf),
        _ => Err(name.invalid()),
    }
}

fn machine(emulation: Value) -> Result<Machine> {
    match emulation.bytes {
        b"elf_x86_64" | b"elf_amd64" => Ok(Machine::X86_64),
        b"aarch64linux" | b"aarch64elf" => Ok(Machine::Aarch64),
        other => crate::bail!(
            "unknown emulation: {}; rld supports elf_x86_64, aarch64linux and aarch64elf",
            bstr::BStr::new(other)
        ),
    }
}

fn list_dynamic(builder: &mut Builder, patterns: [&[u8]; 2]) {
    builder.config.dynamic_list_patterns.extend(patterns.map(Pattern::new));
}

fn set_magic(builder: &mut Builder, magic: Magic, is_on: bool) {
    builder.config.magic = if is_on { magic } else { Magic::Paged };
    builder.state.static_only |= is_on;
}
