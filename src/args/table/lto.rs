//! Options of link-time optimisation. lld's own become options of LLVM's plugin.

use crate::args::option::{Opt, flag, llvm, toggle, with};

#[rustfmt::skip]
pub(super) const LTO: &[Opt] = &[
    with!("--plugin=FILE", "Use this LTO plugin when an input needs one", |b, v| b.config.lto.plugin = Some(v.path())),
    with!("--plugin-opt=OPTION", "Pass OPTION to the plugin", |b, v| b.config.lto.plugin_options.push(v.os_string())),
    toggle("--fat-lto-objects | --no-fat-lto-objects", "Use the bitcode of objects that also hold machine code",
        |b, on| b.config.lto.fat_objects = on),
    flag("--save-temps --plugin-save-temps", "Keep the intermediate files", |b| {
        b.config.lto.save_temps = true;
        b.config.lto.llvm_options.push("save-temps".into());
    }),
    with!("--lto-O=0|1|2|3", "Set the optimisation level; also written --lto-O2",
        |b, v| b.config.lto.llvm_options.push(v.choose(&["O0", "O1", "O2", "O3"])?.into())),
    with!("--lto=full|thin|default", "Choose the back end for unified bitcode",
        |b, v| b.config.lto.llvm_options.extend(v.choose(&[Some("unifiedlto"), None, None])?.map(Into::into))),
    llvm("--mllvm=OPTION", "Pass OPTION to LLVM", ""),
    llvm("--lto-partitions=N", "Generate full LTO's code in N parts", "lto-partitions="),
    llvm("--lto-obj-path=FILE", "Keep the generated object here", "obj-path="),
    llvm("--lto-emit-asm", "Write assembly in place of linking", "emit-asm"),
    llvm("--lto-emit-llvm", "Write bitcode in place of linking", "emit-llvm"),
    llvm("--lto-sample-profile=FILE", "Optimise with a sample profile", "sample-profile="),
    llvm("--lto-cs-profile-generate", "Instrument for a context-sensitive profile", "cs-profile-generate"),
    llvm("--lto-cs-profile-file=FILE", "Name the context-sensitive profile", "cs-profile-path="),
    llvm("--lto-debug-pass-manager", "Print the passes as they run", "debug-pass-manager"),
    toggle("--lto-whole-program-visibility | --no-lto-whole-program-visibility",
        "Assert that the link sees every derived class", |b, on| {
            b.config.lto.llvm_options.retain(|option| option != "whole-program-visibility");
            b.config.lto.llvm_options.extend(on.then(|| "whole-program-visibility".into()));
        }),
    llvm("--disable-verify", "Do not verify the bitcode", "disable-verify"),
    llvm("--thinlto-jobs=N", "Run N back ends at once, or all", "jobs="),
    llvm("--thinlto-cache-dir=DIR", "Cache the back ends' objects here", "cache-dir="),
    llvm("--thinlto-cache-policy=POLICY", "Say how to prune the cache", "cache-policy="),
    llvm("--thinlto-index-only[=FILE]", "Write only the modules' indexes, and list the modules in FILE",
        "thinlto-index-only="),
    llvm("--thinlto-emit-imports-files", "Also list what each module imports", "thinlto-emit-imports-files"),
    llvm("--thinlto-prefix-replace=OLD;NEW", "Change the start of the indexes' paths", "thinlto-prefix-replace="),
    llvm("--thinlto-object-suffix-replace=OLD;NEW", "Change the end of the modules' paths",
        "thinlto-object-suffix-replace="),
    llvm("--opt-remarks-filename=FILE", "Write optimisation remarks here", "opt-remarks-filename="),
    llvm("--opt-remarks-format=FORMAT", "Choose the remarks' format", "opt-remarks-format="),
    llvm("--opt-remarks-passes=REGEX", "Keep only these passes' remarks", "opt-remarks-passes="),
    llvm("--opt-remarks-with-hotness", "Add profile counts to remarks", "opt-remarks-with-hotness"),
    llvm("--opt-remarks-hotness-threshold=N", "Leave out colder remarks", "opt-remarks-hotness-threshold="),
];
