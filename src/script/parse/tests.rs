//! Scripts as projects write them, and as they get them wrong.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::error;
use crate::script::ast::*;

fn script(text: &str) -> Result<Script> {
    parse("main.ld".as_ref(), text.as_bytes(), &mut |name, _| {
        let text = match name.to_str().unwrap() {
            "rom.ld" => "\u{feff}rom (rx) : o = 0, l = 1K\r\n",
            "text.ld" => "*(.text) /* last */",
            "loop.ld" => "INCLUDE loop.ld",
            "bad.ld" => "\n\tx = 1 1;",
            other => return Err(error!("cannot find {other}")),
        };
        Ok((name.into(), text.into()))
    })
}

fn outputs(text: &str) -> Vec<OutputSection> {
    let script = script(&format!("SECTIONS {{ {text} }}")).unwrap();
    let Some(Command::Sections(sections)) = script.commands.last() else { panic!("{script:?}") };
    let outputs = sections.commands.iter().flat_map(|command| match command {
        SectionsCommand::Output(section) => vec![(**section).clone()],
        SectionsCommand::Overlay(overlay) => overlay.sections.clone(),
        _ => Vec::new(),
    });
    outputs.collect()
}

fn inputs(text: &str) -> InputSections {
    let [OutputCommand::Inputs(inputs)] = &outputs(&format!("a : {{ {text} }}"))[0].commands[..] else { panic!() };
    inputs.clone()
}

#[test]
fn input_script_of_a_c_library() {
    let text =
        "/* GNU ld script */\r\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( /lib/a.so.6,-lb AS_NEEDED ( \"c d.so\" ) =/e )";
    let [Command::OutputFormat(..), Command::Group(files)] = &script(text).unwrap().commands[..] else { panic!() };
    let files: Vec<_> =
        files.iter().map(|file| (file.name.to_str().unwrap(), file.is_library, file.as_needed)).collect();
    assert_eq!(
        files,
        [("/lib/a.so.6", false, false), ("b", true, false), ("c d.so", false, true), ("=/e", false, false)]
    );
}

const FIRMWARE: &str = r#"
OUTPUT_ARCH(i386:x86-64) ENTRY(start) EXTERN(a, b c) SEARCH_DIR("=/lib"); # a comment
MEMORY { INCLUDE rom.ld ram (rw!x) : ORIGIN = ORIGIN(rom) + 4K, LENGTH = 1M }
REGION_ALIAS("code", rom);
PHDRS { text PT_LOAD FILEHDR PHDRS FLAGS(5); extra 0x6474e553 AT(base); }
SECTIONS {
  ENTRY(other)
  .=0x100;.+=4; "a b" = .; PROVIDE_HIDDEN(c = 1), d <<= 1;
  .text:AT(ADDR(.text)-load){ INCLUDE text.ld SORT(CONSTRUCTORS) FILL(0x90) BYTE(1); ASCIZ "a\n\101" } >code :text =0xcc
  /DISCARD/ : { *(.note.GNU-stack) }
  .bss start (NOLOAD) : ALIGN(8) SUBALIGN(4) ONLY_IF_RW { *(COMMON) e = .; ASSERT(e, "x") } >ram AT>rom :a :b ,
  .init (READONLY (TYPE = SHT_INIT_ARRAY)) : { } = 0x010203040506
  .comment 0 (INFO) : { x.o }
  OVERLAY 0x10 : NOCROSSREFS AT(0x20) { one { *(.one) } two { *(.two) } :own } >ram :shared
} INSERT AFTER .data;
VERSION { V { global: f; local: *; }; }
. = ASSERT(limit, "too big");
"#;

#[test]
fn expressions_are_found_everywhere() {
    let script = script(FIRMWARE).unwrap();
    let (mut used, mut assigned) = (Vec::new(), Vec::new());
    script.for_each_expr(|expr, assignment| {
        used.extend(expr.symbols());
        assigned.extend(assignment.map(|assignment| assignment.name.clone()));
    });
    assert_eq!(used.join(&b' ').as_bstr(), "base d load start e limit");
    assert_eq!(assigned.join(&b',').as_bstr(), ".,.,a b,c,d,e,.");
}

#[test]
fn output_sections_keep_their_attributes() {
    let body = FIRMWARE.split_once("SECTIONS {").unwrap().1.split_once("} INSERT").unwrap().0;
    let [text, discard, bss, init, comment, one, two] = &outputs(body)[..] else { panic!() };
    assert!(
        text.load_address.is_some()
            && text.phdrs == [b"text"]
            && matches!(&text.fill, Some(Fill::Bytes(bytes)) if bytes == &[0xcc])
    );
    assert!(matches!(&text.commands[..], [_, _, _, OutputCommand::Bytes(bytes)] if bytes == b"a\nA\0"));
    assert!(discard.is_discard() && matches!(comment.kind, SectionKind::NoAlloc));
    assert!(matches!(bss.kind, SectionKind::NoLoad) && bss.constraint == Some(Constraint::OnlyIfReadWrite));
    assert_eq!((bss.load_region.as_deref(), bss.phdrs.len()), (Some(&b"rom"[..]), 2));
    assert!(init.read_only && matches!(&init.fill, Some(Fill::Bytes(bytes)) if bytes == &[1, 2, 3, 4, 5, 6]));
    assert!(one.phdrs == [b"shared"] && two.phdrs == [b"own"] && two.region.is_some());
}

#[test]
fn section_patterns_are_grouped_by_their_wrappers() {
    let inputs = inputs(
        "KEEP(INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) SORT(*)(.a .b EXCLUDE_FILE(*x.o y.o) .c .d \
         SORT(.e) SORT_BY_NAME(.f) SORT_BY_ALIGNMENT(REVERSE(SORT(EXCLUDE_FILE(z.o) .g)))))",
    );
    assert!(inputs.keep && inputs.sort_files && (inputs.with_flags, inputs.without_flags) == (2, 1));
    let shapes = inputs.patterns.iter().map(|p| (p.names.len(), p.exclude_files.len(), p.sort.len(), p.reverse));
    let expected = [(2, 0, 0, false), (1, 2, 0, false), (1, 0, 0, false), (2, 0, 1, false), (1, 1, 2, true)];
    assert_eq!(shapes.collect::<Vec<_>>(), expected);
}

#[test]
fn file_patterns_tell_members_from_files() {
    let files = [(None, "dir/x.o"), (Some("dir/liba.a"), "x.o"), (Some("dir/liba.a"), "y.o")];
    for (text, expected) in [
        ("*x.o(.a)", [true, true, false]),
        ("dir/*.o(.a)", [true, false, false]),
        ("*liba.a(.a)", [false, true, true]),
        ("liba.a:(.a)", [false, true, true]),
        ("*a.a:y.o(.a)", [false, false, true]),
        (":*x.o", [true, false, false]),
    ] {
        let pattern = inputs(text).file;
        assert_eq!(files.map(|(archive, name)| pattern.matches(archive.map(str::as_bytes), name.as_bytes())), expected);
    }
}

#[test]
fn errors_point_at_their_cause() {
    let message = |text| script(text).unwrap_err().to_string();
    assert_eq!(message("INCLUDE bad.ld"), "bad.ld:2: ';' expected, but got '1'\n>>> \tx = 1 1;\n>>> \t      ^");
    for (text, expected) in [
        ("SECTION { }", "main.ld:1: unknown directive: SECTION"),
        ("SECTIONS { .a { } }", "':' expected, but got '{'"),
        ("SECTIONS { .a : { *(.a) }", "'}' expected, but the file ends"),
        ("x = 1 /* open", "unclosed comment"),
        ("INPUT(\"a)", "unclosed quote"),
        ("x = 0x;", "malformed number: 0x"),
        ("x = SIZE(.a);", "unknown function: SIZE"),
        ("INCLUDE loop.ld", "cycle"),
        ("INCLUDE none.ld", "main.ld:1: cannot find none.ld"),
        ("PHDRS { a PT_WHAT; }", "a program header type expected"),
        ("VERSION { V { a b; }; }", "';' expected, but got 'b'"),
    ] {
        assert!(message(text).contains(expected), "{text}: {}", message(text));
    }
}

#[test]
fn dynamic_lists_have_only_global_names() {
    let list = |text: &str| parse_dynamic_list("list".as_ref(), text.as_bytes());
    assert_eq!(list("{ a; extern \"C++\" { b::* }; };\n{ global: c/* d */; };").unwrap().len(), 3);
    assert!(list("{ local: a; };").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_script_is_read_or_refused(at in 0..FIRMWARE.len(), cut in 0..40usize, junk in "[ -~]{0,3}") {
        let text = [&FIRMWARE[..at], &junk, FIRMWARE.get(at + cut..).unwrap_or_default()].concat();
        if let Err(error) = script(&text) {
            prop_assert!(error.to_string().contains(".ld:"));
        }
    }
}
