//! Other linkers' options that rld does not act on.
//!
//! One is ignored if it is a hint, a warning or a request for what rld does anyway. One that a program could depend on
//! is refused.

use crate::args::option::{Opt, ignored, refused, with};

#[rustfmt::skip]
pub(super) const OPTIONS: &[Opt] = &[
    with!("--call-graph-profile-sort[=none]", "Accepted with none; rld does not order sections by profile",
        |_, v| v.or("cdsort").choose(&[()])?),
    ignored("-g --EL --Qy --qmagic --long-plt --secure-plt \
        --no-allow-multiple-abs-defs --accept-unknown-input-arch --no-accept-unknown-input-arch --strip-discarded \
        --no-strip-discarded --ld-generated-unwind-info --no-ld-generated-unwind-info --ctf-variables \
        --no-ctf-variables --traditional-format --no-call-graph-profile-sort --no-debug-names \
        --no-use-android-relr-tags --no-optimize-bb-jumps --no-lto-basic-block-address-map \
        --no-lto-unique-basic-block-section-names --no-lto-validate-all-vtables-have-type-infos \
        --disable-linker-version --enable-linker-version"),
    ignored("--branch-to-branch --no-branch-to-branch --relax-gp --no-relax-gp --keep-memory --no-keep-memory \
        --reduce-memory-overheads --map-whole-files --no-map-whole-files --keep-files-mapped --no-keep-files-mapped \
        --posix-fallocate --no-posix-fallocate --merge-exidx-entries --no-merge-exidx-entries"),
    ignored("--warn-once --warn-constructors --warn-multiple-gp --warn-section-align --warn-alternate-em \
        --warn-execstack --no-warn-execstack --warn-execstack-objects --error-execstack --no-error-execstack \
        --warn-rwx-segments --no-warn-rwx-segments --error-rwx-segments --no-error-rwx-segments --warn-search-mismatch \
        --no-warn-search-mismatch --detect-odr-violations --disable-multiple-abs-defs --lto-pgo-warn-mismatch \
        --no-lto-pgo-warn-mismatch --enable-non-contiguous-regions-warnings --print-map-discarded \
        --no-print-map-discarded --print-map-locals --no-print-map-locals --vs-diagnostics --no-enum-size-warning \
        --no-wchar-size-warning"),
    ignored("-G --gpsize -A --architecture --assert --hash-size --max-cache-size --fuse-ld --flto-partition \
        --ctf-share-types --icf-iterations --split-stack-adjust-size --stub-group-size --lto-known-safe-vtables \
        --thread-count-initial --thread-count-middle --thread-count-final=VALUE"),
    ignored("--flto --stats[=VALUE]"),
    refused("--EB --be8 --cmse-implib --fix-cortex-a8 --target1-abs --target1-rel --toc-optimize --no-toc-optimize \
        --pcrel-optimize --no-pcrel-optimize --embedded-relocs --target2 --power10-stubs --no-power10-stubs[=VALUE]",
        "rld links for little-endian x86-64 and AArch64 only"),
    refused("--android-memtag-heap --android-memtag-stack --android-memtag-mode --use-android-relr-tags[=VALUE]",
        "rld does not link for Android"),
    refused("--call-graph-ordering-file --print-symbol-order --irpgo-profile --bp-startup-sort --bp-compression-sort \
        --bp-compression-sort-startup-functions --verbose-bp-section-orderer[=VALUE]",
        "rld does not order sections by profile; use --symbol-ordering-file"),
    refused("--optimize-bb-jumps --lto-basic-block-sections --lto-basic-block-address-map \
        --lto-unique-basic-block-section-names[=VALUE]", "rld has no basic-block sections"),
    refused("--debug-names", "use --gdb-index"),
    refused("--lto-CGO --lto-newpm-passes --lto-aa-pipeline --load-pass-plugin --thinlto-single-module \
        --lto-validate-all-vtables-have-type-infos --thinlto-emit-index-files[=VALUE]",
        "LLVM's plugin has no such option"),
    refused("--thinlto-distributor --thinlto-distributor-arg --thinlto-remote-compiler --thinlto-remote-compiler-arg \
        --thinlto-remote-compiler-prepend-arg=VALUE", "use --thinlto-index-only"),
    refused("--Trodata-segment --Tldata-segment=VALUE", "use --section-start or a linker script"),
    refused("-c --mri-script --out-implib --in-implib --version-exports-section --task-link=VALUE",
        "it belongs to other file formats"),
    refused("--split-by-file --split-by-reloc --force-exe-suffix --default-imported-symver --incremental[=VALUE]",
        "rld has nothing like it"),
];

#[rustfmt::skip]
pub(super) const KEYWORDS: &[Opt] = &[
    ignored("nocommon nounique nounique-symbol noextern-protected-data noindirect-extern-access nomark-plt mark-plt \
        nomemory-seal report-relative-reloc bndplt wxneeded nobtcfi hazardplt"),
    ignored("call-nop lam-report lam-u48-report lam-u57-report isa-level-report=VALUE"),
    refused("common unique unique-symbol indirect-extern-access noreloc-overflow lam-u48 lam-u57 memory-seal",
        "rld has nothing like it"),
];
