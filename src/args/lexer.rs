//! Splits words into options and their values, as `ld` does.
//!
//! A long option takes one dash or two. A word with one dash that names none is a one-letter option with its value
//! attached (`-lm`), or a run of one-letter flags (`-sX`). Abbreviations are refused, with the full name as a
//! suggestion, because each new option could change what they mean.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use bstr::ByteSlice;

use super::InputSource;
use super::builder::Builder;
use super::help::Suggester;
use super::option::{Action, Arity, Opt};
use super::table::{KEYWORDS, OPTIONS};
use super::values::Value;
use crate::diagnostic::Result;
use crate::{bail, ensure, error};

pub(super) struct Lexer<'a> {
    words: std::slice::Iter<'a, OsString>,
    suggester: Suggester,
}

impl<'a> Lexer<'a> {
    pub fn new(words: &'a [OsString]) -> Self {
        Self { words: words.iter(), suggester: Suggester::default() }
    }

    /// Applies the next input or option; `None` at the end.
    pub fn apply_next(&mut self, builder: &mut Builder) -> Option<Result<()>> {
        let word = self.words.next()?;
        if let [b'-', _, ..] = word.as_bytes() {
            return Some(self.option(word.as_bytes(), builder));
        }
        builder.add_input(InputSource::File(word.into()));
        Some(Ok(()))
    }

    fn option(&mut self, word: &'a [u8], builder: &mut Builder) -> Result<()> {
        let (spelling, attached) = split_value(word);
        let has_one_dash = word[1] != b'-';
        let name = &spelling[if has_one_dash { 1 } else { 2 }..];
        // `-library` is the library `ibrary`, and `-omagic` the output `magic`.
        let is_short = name.len() == 1 || has_one_dash && (word[1] == b'l' || word[1] == b'o' && attached.is_none());
        if !is_short && let Some((option, is_on)) = OPTIONS.find(name) {
            return self.apply(option, is_on, spelling, attached, builder);
        }
        // lld writes these levels without `=`.
        if let Some(stem) = [&b"--lto-O"[..], b"--lto-CGO"].into_iter().find(|stem| word.starts_with(stem))
            && let Some((option, _)) = OPTIONS.find(&stem[2..])
        {
            return self.apply(option, true, stem, Some(&word[stem.len()..]), builder);
        }
        let letter = |letter: &u8| OPTIONS.find(&[*letter]).map(|found| found.0).filter(|_| has_one_dash);
        // A longer word that starts with `-a` is more likely a mistyped long option.
        let may_be_attached = word[1] != b'a' || word.len() == 2;
        if let Some(option) = letter(&word[1]).filter(|option| option.arity == Arity::Required && may_be_attached) {
            return self.apply(option, true, &word[..2], Some(&word[2..]).filter(|rest| !rest.is_empty()), builder);
        }
        let flags = word[1..].iter().map(|byte| letter(byte).filter(|option| option.arity == Arity::None));
        match flags.collect::<Option<Vec<_>>>() {
            Some(flags) => flags.into_iter().try_for_each(|option| self.apply(option, true, word, None, builder)),
            None => bail!("unknown argument '{}'{}", word.as_bstr(), self.suggester.hint(&OPTIONS, name)),
        }
    }

    fn apply(
        &mut self,
        option: &Opt,
        is_on: bool,
        spelling: &[u8],
        attached: Option<&'a [u8]>,
        builder: &mut Builder,
    ) -> Result<()> {
        let is_number = |word: &OsString| !word.is_empty() && word.as_bytes().iter().all(u8::is_ascii_digit);
        let takes_next = match option.arity {
            Arity::Required => true,
            Arity::OptionalNumber => self.words.as_slice().first().is_some_and(is_number),
            Arity::None | Arity::Optional => false,
        };
        let value = attached.or_else(|| takes_next.then(|| self.words.next()).flatten().map(|word| word.as_bytes()));
        match value {
            Some(keyword) if spelling == b"-z" => self.keyword(keyword, builder).map_err(|error| error.within("-z")),
            _ => run(option, is_on, spelling, value, builder),
        }
    }

    fn keyword(&mut self, word: &[u8], builder: &mut Builder) -> Result<()> {
        let (name, value) = split_value(word);
        if let Some((option, is_on)) = KEYWORDS.find(name) {
            return run(option, is_on, name, value, builder);
        }
        // Every linker lets unknown keywords pass, and builds rely on that.
        let hint = self.suggester.hint(&KEYWORDS, name);
        builder.config.warnings.push(format!("unknown -z value: {}{hint}", word.as_bstr()));
        Ok(())
    }
}

fn split_value(word: &[u8]) -> (&[u8], Option<&[u8]>) {
    word.split_once_str("=").map_or((word, None), |(name, value)| (name, Some(value)))
}

fn run(option: &Opt, is_on: bool, spelling: &[u8], value: Option<&[u8]>, builder: &mut Builder) -> Result<()> {
    let spelling = spelling.as_bstr();
    ensure!(option.arity != Arity::Required || value.is_some(), "{spelling}: missing argument");
    ensure!(option.arity != Arity::None || value.is_none(), "{spelling} takes no value");
    match option.action {
        Action::Flag(apply) => apply(builder),
        Action::Toggle(apply) => apply(builder, is_on),
        Action::Value(apply) => apply(builder, Value::new(value, option)).map_err(|error| error.within(spelling))?,
        Action::Llvm(name) => {
            let name = if value.is_some() { name } else { name.trim_end_matches('=') };
            let joined = [name.as_bytes(), value.unwrap_or_default()].concat();
            builder.config.lto.llvm_options.push(OsString::from_vec(joined));
        }
        Action::Ignore => {}
        Action::Refuse => return Err(error!("{spelling} is not supported: {}", option.help)),
    }
    Ok(())
}
