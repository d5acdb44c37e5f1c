//! Whole command lines, and the reference that is generated from the table.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::option::{Action, Group};
use super::table::{KEYWORDS, OPTIONS};
use super::*;

fn command(line: &str) -> Result<Command> {
    parse(&["rld"].into_iter().chain(line.split_whitespace()).map(OsString::from).collect::<Vec<_>>())
}

fn config(line: &str) -> Config {
    match command(&format!("{line} x.o")).unwrap() {
        Command::Link(config) => *config,
        Command::Print(_) | Command::Greet(_) => panic!("{line} does not link"),
    }
}

fn printed(line: &str) -> String {
    match command(line).unwrap() {
        Command::Print(text) => String::from_utf8(text).unwrap(),
        Command::Greet(_) => format!("{BANNER}\n"),
        Command::Link(_) => panic!("{line} prints nothing"),
    }
}

#[test]
fn gcc_command_line() {
    let config = config(
        "-plugin /p.so -plugin-opt=/lto-wrapper -plugin-opt=-pass-through=-lc --sysroot=/ --build-id --eh-frame-hdr \
         -m elf_x86_64 --hash-style=gnu --as-needed -dynamic-linker /ld.so -pie -z now -zrelro -o out -L/lib -L /usr/lib",
    );
    assert_eq!(config.lto.plugin_options, ["/lto-wrapper", "-pass-through=-lc"]);
    assert_eq!((config.output_kind, config.machine), (OutputKind::Pie, Some(Machine::X86_64)));
    assert_eq!((&config.build_id, config.hash_style), (&BuildId::Fast, HashStyle::Gnu));
    assert_eq!(config.library_paths, ["/lib", "/usr/lib"].map(PathBuf::from));
    assert_eq!(config.output_path(), Path::new("out"));
    assert!(config.z.now && config.eh_frame_hdr && config.warnings.is_empty() && config.inputs.len() == 1);
}

#[test]
fn spellings_of_one_option_agree() {
    for spellings in [
        &["-soname a", "--soname a", "-soname=a", "--soname=a", "-h a", "-ha"][..],
        &["-e main", "-emain", "--entry=main", "-entry main"],
        &["-omagic", "-o magic", "--output=magic"],
        &["-library", "-l ibrary", "--library=ibrary"],
        &["-s -X", "-sX", "--strip-all --discard-locals"],
        &["-Ttext=1000", "-Ttext 0x1000", "--section-start=.text=5 --section-start .text=0x1000"],
        &["--threads=3", "--threads 3", "--thread-count 3", "--no-threads --thread-count=3"],
        &["--lto-O2", "--lto-O=2"],
        &["-time-trace-file=t", "--time-trace=t", "-time-trace-file t"],
        &["-time-trace-granularity=0", "--time-trace-granularity 0"],
        &["--sysroot=/s -L=/lib", "-L$SYSROOT/lib --sysroot /s", "--sysroot=/s -L/s/lib"],
        &["-rpath a -rpath a", "-Ra"],
        &["", "--gc-sections --no-gc-sections", "-z now -z lazy", "-g -G 8 -flto=auto -fuse-ld=lld", "--threads"],
    ] {
        let describe = |line| format!("{:?}", Config { arguments: Vec::new(), ..config(line) });
        spellings.iter().for_each(|line| assert_eq!(describe(line), describe(spellings[0]), "{line}"));
    }
}

#[test]
fn flags_apply_by_position() {
    let config =
        config("a --push-state --as-needed -Bstatic -( -lb c -) --pop-state --start-lib d e --end-lib -b binary");
    let states = config.inputs.iter().map(|input| input.state);
    let flags: Vec<_> = states.clone().map(|state| (state.as_needed && state.static_only, state.lazy)).collect();
    assert_eq!(flags, [(false, false), (true, false), (true, false), (false, true), (false, true), (false, false)]);
    let groups: Vec<u32> = states.map(|state| state.group).collect();
    assert_eq!(groups.chunk_by(|a, b| a == b).map(<[u32]>::len).collect::<Vec<_>>(), [1, 2, 2, 1]);
    assert!(groups.is_sorted() && config.inputs[5].state.format == Format::Binary);
}

#[test]
fn undefined_symbols_follow_the_kind_of_output() {
    use Report::{Error, Ignore, Warn};
    for (line, expected) in [
        ("", (Error, Error)),
        ("-shared", (Ignore, Ignore)),
        ("-z defs -shared", (Error, Ignore)),
        ("--allow-shlib-undefined --noinhibit-exec", (Warn, Ignore)),
        ("--unresolved-symbols=ignore-in-object-files", (Ignore, Error)),
        ("-r --no-undefined", (Ignore, Ignore)),
    ] {
        let config = config(line);
        assert_eq!((config.unresolved_in_objects, config.unresolved_in_shared), expected, "{line}");
    }
}

#[test]
fn values_are_decoded() {
    assert_eq!(config("--build-id=0xAB-01").build_id, BuildId::Bytes(vec![0xab, 1]));
    assert_eq!(config("-r").build_id, BuildId::None);
    assert_eq!(config("--package-metadata={%22a%22%2C}").package_metadata.unwrap(), b"{\"a\",}");
    assert_eq!(config("--shuffle-sections=.t*=-1").shuffle_sections[0].1, -1);
    assert_eq!(config("--exclude-libs a.a,b.a:ALL").exclude_libs.len(), 3);
    assert_eq!(config("-z dead-reloc-in-nonalloc=.d*=0xffffffffffffffff").z.dead_reloc_in_nonalloc[0].1, u64::MAX);
    let lto = config("--thinlto-jobs=1 --thinlto-index-only --thinlto-index-only=f -mllvm -x=1").lto;
    assert_eq!(lto.llvm_options, ["jobs=1", "thinlto-index-only", "thinlto-index-only=f", "-x=1"]);
    assert_eq!(lines(b"\xef\xbb\xbfa \r\n\r\n# note\n b").collect::<Vec<_>>(), [b"a", b"b"]);
}

#[test]
fn mistakes_are_explained() {
    for (line, expected) in [
        ("", "no input files"),
        ("x.o --gc-section", "unknown argument '--gc-section', did you mean '--gc-sections'?"),
        ("x.o --verison-script=v", "did you mean '--version-script'?"),
        ("x.o -o", "-o: missing argument"),
        ("x.o --shared=1", "--shared takes no value"),
        ("x.o --icf=some", "--icf: expected none|safe|all, but got 'some'"),
        ("x.o --threads=0", "positive integer"),
        ("x.o -z max-page-size=3", "-z: max-page-size: value isn't a power of 2"),
        ("x.o --build-id=0x12g", "but got '0x12g'"),
        ("x.o --no-warn-rwx-segment", "did you mean '--no-warn-rwx-segments'?"),
        ("x.o --no-undefined-ver", "did you mean '--no-undefined-version'?"),
        ("x.o -Wl,-z,now", "-Wl, is for the compiler"),
        ("x.o --start-group --end-group --end-group", "no group is open"),
        ("x.o -m elf_i386", "unknown emulation: elf_i386"),
        ("x.o --debug-names", "--debug-names is not supported"),
        ("x.o --defsym a=1+", "an expression expected"),
        ("x.o --pop-state", "unbalanced"),
        ("x.o -shared -pie", "may not be used together"),
    ] {
        let message = command(line).unwrap_err().to_string();
        assert!(message.contains(expected), "{line}: {message}");
    }
    for far in ["--enable-auto-import", "-gdwarf-4", "--no-strip-all"] {
        assert_eq!(command(&format!("x.o {far}")).unwrap_err().to_string(), format!("unknown argument '{far}'"));
    }
    assert_eq!(config("-z noexecstak").warnings, ["unknown -z value: noexecstak, did you mean 'noexecstack'?"]);
}

#[test]
fn build_systems_find_what_they_look_for() {
    assert_eq!(printed("-v"), format!("{BANNER}\n"));
    assert_eq!(printed("-m other x.o --version"), format!("{BANNER}\n"));
    assert!(config("-V").print_banner);
    let help = printed("--help");
    for phrase in [": supported targets: elf64-x86-64", "--no-whole-archive", "--dependency-file", "-z relro"] {
        assert!(help.contains(phrase), "{phrase}");
    }
    for line in ["--print-manual", "--print-completions=bash", "--print-completions=zsh", "--print-completions=fish"] {
        assert!(printed(line).replace('\\', "").contains("time-trace-granularity"), "{line}");
    }
}

#[test]
fn every_spelling_finds_its_own_row() {
    let options = OPTIONS.options().map(|option| (option, false));
    for (option, is_keyword) in options.chain(KEYWORDS.options().map(|option| (option, true))) {
        for (spelling, is_on) in option.spellings() {
            let name = spelling.trim_start_matches('-').as_bytes();
            let found = if is_keyword { KEYWORDS.find(name) } else { OPTIONS.find(name) };
            assert_eq!(found.map(|(row, is_on)| (row.names, is_on)), Some((option.names, is_on)), "{spelling}");
        }
    }
}

fn markdown_tables(groups: &[Group], prefix: &str) -> String {
    let mut text = String::new();
    for group in groups {
        _ = write!(text, "\n## {}\n\n| Option | Meaning |\n|---|---|\n", group.title);
        for option in group.options {
            let mut names = [Vec::new(), Vec::new()];
            for (usage, (name, is_on)) in option.usages().iter().zip(option.spellings()) {
                names[usize::from(!is_on)]
                    .push(format!("`{prefix}{}`", if option.has_effect() { usage } else { name }));
            }
            let meaning = match option.action {
                Action::Ignore => "Accepted, with no effect".to_owned(),
                Action::Refuse => format!("An error: {}", option.help),
                _ if names[1].is_empty() => option.help.to_owned(),
                _ => format!("{}. Opposite: {}", option.help, names[1].join(", ")),
            };
            _ = writeln!(text, "| {} | {} |", names[0].join(", ").replace('|', "\\|"), meaning.replace("__", "\\_\\_"));
        }
    }
    text
}

#[test]
fn the_reference_is_current() {
    const MARK: &str = "<!-- The rest is generated: RLD_UPDATE_DOCS=1 cargo test the_reference_is_current -->\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/options.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (introduction, _) = page.split_once(MARK).unwrap();
    let current = [introduction, MARK, &markdown_tables(OPTIONS.groups, ""), &markdown_tables(KEYWORDS.groups, "-z ")];
    if std::env::var_os("RLD_UPDATE_DOCS").is_some() {
        std::fs::write(&path, current.concat()).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == current.concat(), "docs/options.md is stale; see its comment");
}

fn any_word() -> impl Strategy<Value = String> {
    // These would touch files, or take long.
    let is_quiet = |name: &&str| !["dir", "file", "help", "manual"].iter().any(|end| name.ends_with(end));
    let names = OPTIONS.options().flat_map(|option| option.spellings()).map(|(name, _)| name.to_owned());
    let keywords = KEYWORDS.options().flat_map(|option| option.spellings()).map(|(name, _)| format!("-z{name}"));
    let names: Vec<String> = names.filter(|name| is_quiet(&&**name)).chain(keywords).chain([String::new()]).collect();
    (prop::sample::select(names), "|[-=:%0x9a(*]{1,5}").prop_map(|(name, tail)| name + &tail)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, ..ProptestConfig::default() })]

    #[test]
    fn any_command_line_is_read_or_refused(words in prop::collection::vec(any_word(), 0..4)) {
        match command(&words.join(" ")) {
            Ok(Command::Link(config)) => prop_assert!(!config.inputs.is_empty()),
            Ok(Command::Greet(config)) => prop_assert!(config.print_banner),
            Ok(Command::Print(text)) => prop_assert!(!text.is_empty()),
            Err(error) => prop_assert!(!error.messages().is_empty()),
        }
    }
}

#[test]
fn the_output_format_follows_the_emulation() {
    assert_eq!(printed("--print-output-format"), "elf64-x86-64\n");
    assert_eq!(printed("--print-output-format -maarch64linux"), "elf64-littleaarch64\n");
}
