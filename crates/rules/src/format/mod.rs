//! A file of rules. This is a stored format: a key keeps its meaning, and new keys are optional.

mod conditions;
mod fix;
mod values;

use std::collections::BTreeMap;
use std::fmt;

use buildwhy_model::{CauseId, Confidence, Finding, RuleMatch};
use conditions::When;
use fix::RuleFix;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use toml::Spanned;
pub use values::Phrase;
use values::{HoleTest, List, Reach, Template};

use crate::anchors::Short;
use crate::pattern::{Holes, Pattern};

/// The newest `format` that this release reads.
const FORMAT: u32 = 1;
const LARGEST_FILE: usize = 8 << 20;
/// When the more specific rule is chosen, this many conditions count as much as its message does. So they do not
/// lift a few common words above a whole sentence.
const CONDITIONS_PER_MESSAGE: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(default)]
    rule: Vec<Spanned<Rule>>,
}

/// What every format of the file has in common.
#[derive(Deserialize)]
struct Heading {
    format: Spanned<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rule {
    pub id: String,
    pub(crate) message: List<Phrase>,
    #[serde(default)]
    pub(crate) near: List<Phrase>,
    #[serde(default)]
    pub(crate) unless_near: List<Phrase>,
    #[serde(default)]
    pub(crate) within: Reach,
    #[serde(default)]
    pub(crate) anywhere: List<Phrase>,
    #[serde(default)]
    pub(crate) unless_anywhere: List<Phrase>,
    #[serde(default)]
    holes: BTreeMap<String, HoleTest>,
    #[serde(default)]
    pub(crate) warning: bool,
    #[serde(default)]
    pub(crate) aside: bool,
    #[serde(default)]
    echo: bool,
    #[serde(default)]
    when: When,
    #[serde(default)]
    unless: When,
    cause: CauseId,
    summary: Template,
    #[serde(default)]
    culprits: List<Template>,
    /// Makes the finding `possible`.
    settle: Option<Template>,
    #[serde(default)]
    notes: List<Template>,
    pub source: Option<String>,
    /// Logs whose first finding must be this rule's.
    #[serde(default)]
    pub examples: List<String>,
    /// Logs in which it must find nothing.
    #[serde(default)]
    pub counterexamples: List<String>,
    fix: Vec<RuleFix>,
}

/// Why a file of rules was refused.
#[derive(Debug, PartialEq)]
pub struct BadRules {
    pub line: usize,
    pub reason: String,
}

impl fmt::Display for BadRules {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.reason)
    }
}

impl std::error::Error for BadRules {}

/// Reads and checks the rules of one file.
#[inline] // Leaves the TOML reader, half of this crate's code, to callers that are compiled without optimisation.
pub fn read(text: &str) -> Result<Vec<Rule>, BadRules> {
    let refused = |offset: usize, reason: String| BadRules {
        line: 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count(),
        reason,
    };
    if text.len() > LARGEST_FILE {
        return Err(refused(0, format!("a file of rules has at most {} MiB", LARGEST_FILE >> 20)));
    }
    // A newer format is the reason for whatever else this release cannot read.
    let preamble = text.split("[[").next().unwrap_or(text);
    if let Ok(Heading { format }) = toml::from_str(preamble)
        && *format.get_ref() > FORMAT
    {
        let reason = format!("these rules are in format {}, and this buildwhy reads up to {FORMAT}", format.get_ref());
        return Err(refused(format.span().start, reason));
    }
    let file: File = toml::from_str(text)
        .map_err(|error| refused(error.span().map_or(0, |span| span.start), error.message().trim().to_owned()))?;
    let mut ids = FxHashSet::default();
    for rule in &file.rule {
        let (start, rule) = (rule.span().start, rule.get_ref());
        let checked = if ids.insert(&rule.id) { rule.check() } else { Err("an earlier rule has this id".into()) };
        checked.map_err(|reason| refused(start, format!("rule {:?}: {reason}", rule.id)))?;
    }
    Ok(file.rule.into_iter().map(Spanned::into_inner).collect())
}

impl Rule {
    /// The phrases that are looked for anywhere in the log.
    pub(crate) fn context(&self) -> impl Iterator<Item = &Pattern> {
        self.anywhere.iter().chain(self.unless_anywhere.iter()).map(|phrase| &phrase.0)
    }

    fn check(&self) -> Result<(), String> {
        if self.id.is_empty() || !self.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
            return Err("an id is made of letters, digits, `-`, `_` and `.`".into());
        }
        if self.message.is_empty() {
            return Err("it has no message".into());
        }
        if !self.message.iter().map(|phrase| &phrase.0).chain(self.context()).all(Short::fits) {
            return Err(format!("each phrase needs {} characters in a row without a hole", Short::LENGTH));
        }
        if self.fix.is_empty() {
            return Err("it has no fix".into());
        }
        let wording = [&self.summary].into_iter().chain(&*self.culprits).chain(&self.settle).chain(&*self.notes);
        let templates = wording.chain(self.fix.iter().flat_map(RuleFix::templates));
        let mut used = templates.flat_map(Template::holes).chain(self.holes.keys().map(String::as_str));
        let always_fills = |phrases: &List<Phrase>, hole: &str| {
            !phrases.is_empty() && phrases.iter().all(|phrase| phrase.0.has_hole(hole))
        };
        match used.find(|hole| ![&self.message, &self.near, &self.anywhere].iter().any(|list| always_fills(list, hole)))
        {
            Some(hole) => Err(format!("{{{hole}}} is not a hole of every phrase of `message`, `near` or `anywhere`")),
            None => Ok(()),
        }
    }

    /// Whether the holes that are filled so far pass the rule's tests.
    pub(crate) fn takes(&self, holes: &Holes) -> bool {
        holes.iter().all(|(name, value)| self.holes.get(name).is_none_or(|test| test.passes(value)))
    }

    pub(crate) fn matched(&self, entry: usize, holes: &Holes, message_size: usize, is_added: bool) -> RuleMatch {
        let confidence = if self.settle.is_some() { Confidence::Possible } else { Confidence::Likely };
        let mut finding = Finding::new(self.cause, confidence, self.summary.filled(holes))
            .culprits(self.culprits.iter().map(|culprit| culprit.filled(holes)))
            .notes(self.notes.iter().map(|note| note.filled(holes)));
        finding.settle = self.settle.as_ref().map(|settle| settle.filled(holes));
        finding.source = self.source.clone();
        let phrases = [&self.near, &self.anywhere].iter().filter(|phrases| !phrases.is_empty()).count();
        RuleMatch {
            id: self.id.clone(),
            names: self.summary.holes().map(|name| values::value_of(holes, name).to_owned()).collect(),
            entry,
            specificity: message_size * (CONDITIONS_PER_MESSAGE + phrases + self.holes.len() + self.when.0.len()),
            is_added,
            is_aside: self.aside,
            is_echo: self.echo,
            applies: conditions::applies(&self.when, &self.unless),
            finding,
            fixes: self.fix.iter().map(|fix| fix.filled(holes)).collect(),
        }
    }
}
