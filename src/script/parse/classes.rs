//! `CLASS`: input descriptions with a name. They take their sections where they are defined, and output sections then
//! refer to them.

use bstr::ByteSlice;

use super::Parser;
use crate::diagnostic::Result;
use crate::script::ast::{ClassMember, InputSections, Location, Name};
use crate::script::cursor::Alphabet;

/// Each reference copies its class, so a short script could otherwise ask for a huge one.
const MOST_COPIED_PATTERNS: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Classes {
    by_name: hashbrown::HashMap<Name, Class>,
    copied_patterns: usize,
}

struct Class {
    members: Vec<InputSections>,
    number: usize,
    location: Location,
    is_referenced: bool,
}

impl Parser<'_, '_> {
    /// `CLASS(name) { ... }`, if that is next.
    pub(super) fn class_definition(&mut self) -> Result<Option<Name>> {
        let location = self.cursor.location();
        let Some(name) = self.class_name()? else { return Ok(None) };
        let members = self.block(|parser| parser.input_sections(false))?.concat();
        let class =
            Class { members, number: self.classes.by_name.len(), location: location.clone(), is_referenced: false };
        match self.classes.by_name.insert(name.clone(), class) {
            Some(_) => Err(location.error(format_args!("section class '{}' is already defined", name.as_bstr()))),
            None => Ok(Some(name)),
        }
    }

    /// The descriptions that `CLASS(name)` stands for, if that is next.
    pub(super) fn class_reference(&mut self, is_allowed: bool) -> Result<Option<Vec<InputSections>>> {
        let location = self.cursor.location();
        let Some(name) = self.class_name()? else { return Ok(None) };
        let fault = |what| location.error(format_args!("section class '{}' {what}", name.as_bstr()));
        let class = self.classes.by_name.get_mut(&name).ok_or_else(|| fault("is undefined"))?;
        let patterns = class.members.iter().flat_map(|member| &member.patterns);
        self.classes.copied_patterns += patterns.map(|it| it.names.len() + it.exclude_files.len()).sum::<usize>();
        if !is_allowed {
            return Err(fault("cannot be part of another class"));
        } else if self.classes.copied_patterns > MOST_COPIED_PATTERNS {
            return Err(
                location.error(format_args!("references to classes hold more than {MOST_COPIED_PATTERNS} patterns"))
            );
        }
        class.is_referenced = true;
        let copy = |(position, member): (usize, &InputSections)| InputSections {
            class: Some(ClassMember { class: name.clone(), position }),
            ..member.clone()
        };
        Ok(Some(class.members.iter().enumerate().map(copy).collect()))
    }

    fn class_name(&mut self) -> Result<Option<Name>> {
        self.cursor
            .eat_call("CLASS")
            .then(|| self.closed(|parser| parser.cursor.word(Alphabet::Name, "a class")))
            .transpose()
    }
}

impl Classes {
    pub(super) fn check_referenced(&self) -> Result<()> {
        let idle = self.by_name.iter().filter(|(_, class)| !class.is_referenced).min_by_key(|(_, class)| class.number);
        idle.map_or(Ok(()), |(name, class)| {
            Err(class.location.error(format_args!("section class '{}' is unreferenced", name.as_bstr())))
        })
    }
}
