//! The keywords of `-z`.

use object::elf;

use crate::args::builder::Builder;
use crate::args::option::{Opt, flag, toggle, with};
use crate::args::{Separate, Stack};

#[rustfmt::skip]
pub(super) const GENERAL: &[Opt] = &[
    toggle("now | lazy", "Bind all symbols at load time", |b, on| b.config.z.now = on),
    toggle("relro | norelro", "Make data read-only once it is relocated (default)", |b, on| b.config.z.norelro = !on),
    toggle("text | notext textoff", "Refuse dynamic relocations in read-only sections (default)",
        |b, on| b.config.z.notext = !on),
    toggle("defs | undefs", "The same as --no-undefined", |b, on| b.report_in_objects = Some(on)),
    flag("muldefs", "The same as --allow-multiple-definition", |b| b.config.allow_multiple_definition = true),
    toggle("copyreloc | nocopyreloc", "Allow copy relocations (default)", |b, on| b.config.z.nocopyreloc = !on),
    toggle("combreloc | nocombreloc", "Sort dynamic relocations (default)", |b, on| b.config.z.nocombreloc = !on),
    toggle("pack-relative-relocs | nopack-relative-relocs", "Pack relative relocations, and ask glibc for support",
        |b, on| b.config.z.pack_relative_relocs = on),
    toggle("rela | rel", "Give dynamic relocations addends (default)", |b, on| b.config.z.rel = !on),
    toggle("dynamic-undefined-weak | nodynamic-undefined-weak", "Leave undefined weak symbols to the dynamic linker",
        |b, on| b.config.z.dynamic_undefined_weak = Some(on)),
    flag("ifunc-noplt", "Relocate calls of indirect functions in place, without a PLT",
        |b| b.config.z.ifunc_noplt = true),
    toggle("execstack | noexecstack", "Make the stack executable",
        |b, on| b.config.z.stack = if on { Stack::Exec } else { Stack::NoExec }),
    flag("nognustack", "Write no PT_GNU_STACK", |b| b.config.z.stack = Stack::Omit),
    with!("stack-size=BYTES", "Ask for a stack of this size", |b, v| b.config.z.stack_size = v.number()?),
    with!("max-page-size=BYTES", "Align segments for pages up to this size",
        |b, v| b.config.z.max_page_size = Some(v.page_size()?)),
    with!("common-page-size=BYTES", "Lay out for pages of this size",
        |b, v| b.config.z.common_page_size = Some(v.page_size()?)),
    toggle("separate-code | noseparate-code", "Keep code on pages of its own in the file",
        |b, on| b.config.z.separate = if on { Separate::Code } else { Separate::None }),
    flag("separate-loadable-segments", "Keep every segment on pages of its own in the file",
        |b| b.config.z.separate = Separate::Loadable),
    toggle("start-stop-gc | nostart-stop-gc", "Do not let __start_X and __stop_X keep the sections X",
        |b, on| b.config.z.start_stop_gc = on),
    with!("start-stop-visibility=default|internal|hidden|protected", "Set the visibility of __start_X and __stop_X",
        |b, v| b.config.z.start_stop_visibility =
            Some(v.choose(&[elf::STV_DEFAULT, elf::STV_INTERNAL, elf::STV_HIDDEN, elf::STV_PROTECTED])?.0)),
    toggle("keep-text-section-prefix | nokeep-text-section-prefix", "Keep .text.hot and its kin apart from .text",
        |b, on| b.config.z.keep_text_section_prefix = on),
    flag("rodynamic", "Make .dynamic read-only", |b| b.config.z.rodynamic = true),
    toggle("sectionheader | nosectionheader", "Write section headers (default)",
        |b, on| b.config.z.nosectionheader = !on),
    with!("dead-reloc-in-nonalloc=GLOB=VALUE", "Write VALUE where these sections refer to removed code",
        |b, v| b.config.z.dead_reloc_in_nonalloc.push((v.pair()?.0.pattern(), v.pair()?.1.number()?))),
    flag("origin", "Say that the paths use $ORIGIN", |b| {
        b.config.z.dt_flags |= elf::DF_ORIGIN.0;
        mark(b, elf::DF_1_ORIGIN.0);
    }),
    flag("global", "Offer the symbols to libraries that are loaded later", |b| mark(b, elf::DF_1_GLOBAL.0)),
    flag("globalaudit", "Audit the whole process", |b| mark(b, elf::DF_1_GLOBAUDIT.0)),
    flag("initfirst", "Initialise this library before all others", |b| mark(b, elf::DF_1_INITFIRST.0)),
    flag("interpose", "Put the symbols before those of all other libraries", |b| mark(b, elf::DF_1_INTERPOSE.0)),
    flag("loadfltr", "Load filtees at once", |b| mark(b, elf::DF_1_LOADFLTR.0)),
    flag("nodefaultlib", "Ignore the default search path at run time", |b| mark(b, elf::DF_1_NODEFLIB.0)),
    flag("nodelete", "Never unload this library", |b| mark(b, elf::DF_1_NODELETE.0)),
    flag("nodlopen", "Forbid dlopen of this library", |b| mark(b, elf::DF_1_NOOPEN.0)),
    flag("nodump", "Forbid dldump of this library", |b| mark(b, elf::DF_1_NODUMP.0)),
];

#[rustfmt::skip]
pub(super) const X86_64: &[Opt] = &[
    flag("ibt", "Mark the output as ready for indirect branch tracking", |b| b.config.z.ibt = true),
    flag("force-ibt", "As ibt, and warn about inputs that are not", |b| b.config.z.force_ibt = true),
    flag("ibtplt", "Write a PLT for indirect branch tracking", |b| b.config.z.ibtplt = true),
    flag("shstk", "Mark the output as ready for a shadow stack", |b| b.config.z.shstk = true),
    with!("cet-report=none|warning|error", "Report inputs that lack IBT or SHSTK",
        |b, v| b.config.z.cet_report = v.report()?),
    flag("retpolineplt", "Write a PLT of retpolines", |b| b.config.z.retpolineplt = true),
    toggle("lrodata-after-bss | nolrodata-after-bss", "Put .lrodata after .bss",
        |b, on| b.config.z.lrodata_after_bss = on),
    flag("x86-64-baseline", "Mark the output as needing the baseline instructions", |b| b.config.z.x86_isa_needed |= 1),
    flag("x86-64-v2", "Mark the output as needing level 2", |b| b.config.z.x86_isa_needed |= 2),
    flag("x86-64-v3", "Mark the output as needing level 3", |b| b.config.z.x86_isa_needed |= 4),
    flag("x86-64-v4", "Mark the output as needing level 4", |b| b.config.z.x86_isa_needed |= 8),
];

#[rustfmt::skip]
pub(super) const AARCH64: &[Opt] = &[
    flag("force-bti", "Mark the output as ready for BTI, and warn about inputs that are not",
        |b| b.config.z.force_bti = true),
    with!("bti-report[=none|warning|error]", "Report inputs that lack BTI",
        |b, v| b.config.z.bti_report = v.or("warning").report()?),
    flag("pac-plt", "Authenticate pointers in the PLT", |b| b.config.z.pac_plt = true),
    with!("pauth-report=none|warning|error", "Report inputs that lack the pointer authentication ABI's note",
        |b, v| b.config.z.pauth_report = v.report()?),
    with!("gcs[=implicit|always|never]", "Mark the output as ready for a guarded control stack",
        |b, v| b.config.z.gcs = v.or("implicit").choose(&[None, Some(true), Some(false)])?),
    with!("gcs-report[=none|warning|error]", "Report objects that lack GCS",
        |b, v| b.config.z.gcs_report = v.or("warning").report()?),
    with!("gcs-report-dynamic[=none|warning|error]", "Report shared libraries that lack GCS",
        |b, v| b.config.z.gcs_report_dynamic = v.or("warning").report()?),
    with!("execute-only-report=none|warning|error", "Report code that is not execute-only",
        |b, v| b.config.z.execute_only_report = v.report()?),
];

fn mark(builder: &mut Builder, flag_1: u64) {
    builder.config.z.dt_flags_1 |= flag_1;
}
