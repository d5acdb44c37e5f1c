//! Demangles C++ names into the spelling of GNU's tools, which people search for and write in version scripts.

/// Where `cpp_demangle` spells differently, whatever surrounds it.
const RESPELLINGS: [(&str, &str); 5] = [
    ("std::nullptr_t", "decltype(nullptr)"),
    // An empty parameter pack.
    (", , ", ", "),
    (", >", ">"),
    (", )", ")"),
    ("<, ", "<"),
];

/// Classes with a code of their own: the code, the short name and the template's arguments. GNU uses the short name,
/// except for a constructor or destructor.
const ABBREVIATIONS: [(&str, &str, &str); 4] = [
    ("Ss", "string", "<char, std::char_traits<char>, std::allocator<char> >"),
    ("Si", "istream", "<char, std::char_traits<char> >"),
    ("So", "ostream", "<char, std::char_traits<char> >"),
    ("Sd", "iostream", "<char, std::char_traits<char> >"),
];

const LITERAL_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

pub fn demangle(name: &[u8]) -> Option<String> {
    if !name.starts_with(b"_Z") {
        return None;
    }
    let mut text = cpp_demangle::Symbol::new(name).ok()?.demangle().ok()?;
    // A map demangles every symbol, and the mangled name shows more quickly which searches can be spared.
    let has_code =
        |code: &str| has_pair(name, |first, second| (first == code.as_bytes()[0]) & (second == code.as_bytes()[1]));
    if has_code("Dn") || name.contains(&b'I') {
        text = RESPELLINGS.into_iter().fold(text, |text, (theirs, gnu)| replace(text, theirs, gnu));
    }
    if has_pair(name, |first, second| (first == b'L') & matches!(second, b'j' | b'l' | b'm' | b'x' | b'y')) {
        text = LITERAL_SUFFIXES.into_iter().fold(text, suffix_literals);
    }
    Some(ABBREVIATIONS.into_iter().filter(|(code, ..)| has_code(code)).fold(text, abbreviate))
}

/// Without an early exit, the compiler tests many bytes at once.
#[inline]
fn has_pair(name: &[u8], is_wanted: impl Fn(u8, u8) -> bool) -> bool {
    name.iter().zip(&name[1..]).fold(false, |found, (&first, &second)| found | is_wanted(first, second))
}

fn replace(text: String, from: &str, to: &str) -> String {
    if text.contains(from) { text.replace(from, to) } else { text }
}

fn abbreviate(text: String, (_, short, arguments): (&str, &str, &str)) -> String {
    if !text.contains(short) {
        return text;
    }
    let long = format!("std::basic_{short}{arguments}");
    let text = replace(text, &long, &format!("std::{short}"));
    let respell_member = |text, tilde| {
        let gnu = format!("{long}::{tilde}basic_{short}");
        let text = replace(text, &format!("std::{short}::{tilde}basic_{short}"), &gnu);
        replace(text, &format!("std::{short}::{tilde}{short}"), &gnu)
    };
    ["", "~"].into_iter().fold(text, respell_member)
}

/// `(unsigned int)8` becomes `8u`.
fn suffix_literals(text: String, (cast, suffix): (&str, &str)) -> String {
    if !text.contains(cast) {
        return text;
    }
    let mut pieces = text.split(cast);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        let number = &piece[..piece.len() - rest.len()];
        result.extend(if number.is_empty() { [cast, rest, ""] } else { [number, suffix, rest] });
    }
    result
}

/// Drops the spaces that do not part two words. Demanglers disagree about them, as in `> >`.
pub fn without_spare_spaces(name: &[u8]) -> Vec<u8> {
    let is_word = |at: usize| name.get(at).is_some_and(|&byte| byte == b'_' || byte.is_ascii_alphanumeric());
    let is_kept = |&at: &usize| name[at] != b' ' || is_word(at.wrapping_sub(1)) && is_word(at + 1);
    (0..name.len()).filter(is_kept).map(|at| name[at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_spelled_as_by_gnu_tools() {
        for (mangled, expected) in [
            ("_Z1f1AILj8ELln2EEm", "f(A<8u, -2l>, unsigned long)"),
            ("_Z1f1AIiJEE", "f(A<int>)"),
            ("_ZNSirsERb", "std::istream::operator>>(bool&)"),
            ("_ZNSoD1Ev", "std::basic_ostream<char, std::char_traits<char> >::~basic_ostream()"),
            ("_ZTV1A", "vtable for A"),
            ("_ZThn8_N1A1fEv", "non-virtual thunk to A::f()"),
        ] {
            assert_eq!(demangle(mangled.as_bytes()).unwrap(), expected);
        }
        assert_eq!(without_spare_spaces(b"f(A<B<unsigned int> >, char const *)"), b"f(A<B<unsigned int>>,char const*)");
    }
}
