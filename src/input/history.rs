//! Why each archive member was loaded, for the options that ask.

use hashbrown::HashMap;

use super::extract::Cause;
use super::parse::Candidate;
use super::{InputFile, Inputs, Names, Role};
use crate::args::Config;

/// Empty unless an option needs it.
#[derive(Default)]
pub struct History {
    /// In the order of loading.
    pub loaded: Vec<InputFile>,
    pub extractions: Vec<Extraction>,
}

pub struct Extraction {
    pub member: InputFile,
    pub symbol: &'static [u8],
    /// `None` if the command line or a script asked for the symbol.
    pub referrer: Option<InputFile>,
    /// Whether a linker that forgets each archive once it has passed it would have missed the definition.
    pub is_backward: bool,
}

impl History {
    pub(super) fn is_wanted(config: &Config) -> bool {
        config.trace_files
            || config.warn_backrefs
            || config.why_extract.is_some()
            || config.print_archive_stats.is_some()
    }

    pub(super) fn new(
        inputs: &Inputs,
        names: &Names,
        candidates: &[Candidate],
        order: &[u32],
        causes: &[Cause],
    ) -> Self {
        let mut first_referrers = vec![None; names.id_limit()];
        for &index in order.iter().rev() {
            let (ids, roles) = candidates[index as usize].symbols();
            let is_strong = |role: &Role| matches!(role, Role::Reference | Role::HiddenReference);
            for (id, _) in ids.iter().zip(roles).filter(|(_, role)| is_strong(role)) {
                first_referrers[id.index()] = Some(index);
            }
        }
        let last_mentions: HashMap<_, _> =
            inputs.archives.iter().map(|archive| (archive.contents.path, archive.last_group)).collect();
        let mut last_offers = vec![0; names.id_limit()];
        for candidate in candidates {
            let (file, (ids, roles)) = (candidate.file(), candidate.symbols());
            let group = last_mentions.get(file.path).copied().unwrap_or(file.state.group);
            let is_definition = |role: &Role| matches!(role, Role::Definition | Role::SharedDefinition);
            for (id, _) in ids.iter().zip(roles).filter(|(_, role)| is_definition(role)) {
                last_offers[id.index()] = last_offers[id.index()].max(group);
            }
        }

        let file = |index: u32| *candidates[index as usize].file();
        let explain = |cause: &Cause| {
            let earlier = first_referrers[cause.symbol.index()].filter(|_| !cause.is_for_root);
            let referrer = cause.referrer.or(earlier).map(file);
            let is_backward = referrer.is_some_and(|referrer| last_offers[cause.symbol.index()] < referrer.state.group);
            Extraction { member: file(cause.member), symbol: names.get(cause.symbol), referrer, is_backward }
        };
        Self { loaded: order.iter().copied().map(file).collect(), extractions: causes.iter().map(explain).collect() }
    }
}
