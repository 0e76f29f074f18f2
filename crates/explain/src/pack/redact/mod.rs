//! Replaces secrets, user and host names and home folders.
//!
//! Everything is learnt before anything is replaced, so a word gets the same replacement wherever it
//! stands. Replacements are plain shell words and keep every line break.

mod assignment;
mod names;
mod secrets;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use buildwhy_model::Order;
use buildwhy_model::words::{counted, is_word_character, listed};
use names::{Kind, Names};
use serde_json::Value;

const SECRET: &str = "REDACTED";
/// A shorter secret is replaced only as a whole word.
const UNMISTAKABLE: usize = 12;

/// What is known to be private before any text is read.
#[derive(Default)]
pub struct Private {
    secrets: Vec<secrets::Secret<String>>,
    names: Vec<(Kind, String)>,
}

impl Private {
    /// A value that names a file which `exists` is no secret.
    pub fn of(variables: Vec<(String, String)>, exists: fn(&str) -> bool) -> Self {
        let mut private = Self::default();
        for (name, value) in variables {
            private.secrets.extend(secrets::in_variable(&name, &value, exists));
            private.names.extend(names::in_variable(&name, &value));
        }
        private
    }
}

/// The different things that were replaced.
#[derive(Default)]
pub struct Tally {
    secrets: BTreeSet<String>,
    names: BTreeSet<(Kind, String)>,
}

impl Tally {
    pub fn describe(&self) -> Option<String> {
        let count = |kind| self.names.iter().filter(|(each, _)| *each == kind).count();
        let counts = [
            (self.secrets.len(), "secret"),
            (count(Kind::Home), "home folder"),
            (count(Kind::User), "user name"),
            (count(Kind::Host), "host name"),
        ];
        let words = listed(counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)));
        (!words.is_empty()).then_some(words)
    }
}

pub struct Redactor {
    secrets: AhoCorasick,
    culprits: Vec<String>,
    names: Names,
    tally: Tally,
}

impl Redactor {
    /// `everything` is all that will be redacted. A name that is also a word of one of the
    /// `culprits` is replaced only where it clearly means the user or the host, and the value
    /// of a name that may be harmless stays if it names a culprit.
    pub fn new(mut private: Private, everything: &Value, culprits: Vec<String>) -> anyhow::Result<Self> {
        let mut pending = vec![everything];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => {
                    private.secrets.extend(secrets::distinctive_in(text));
                    private.names.extend(names::in_text(text));
                }
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(fields) => pending.extend(fields.values()),
                _ => {}
            }
        }
        let kept = private.secrets.iter().filter(|secret| secret.is_sure || !is_culprit(&culprits, &secret.value));
        let secrets = searcher(kept.map(|secret| &secret.value).collect::<BTreeSet<_>>())?;
        let names = Names::new(private.names, culprits.iter().map(String::as_str))?;
        Ok(Self { secrets, culprits, names, tally: Tally::default() })
    }

    pub fn tally(self) -> Tally {
        self.tally
    }

    pub fn json(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => {
                let mut is_secret = false;
                for item in items {
                    // In a command's words and in a pair, a value stands apart from its name.
                    let names_secret = item.as_str().is_some_and(secrets::names_a_secret);
                    match item {
                        Value::String(word) if is_secret && !word.starts_with('-') => *word = SECRET.into(),
                        _ => self.json(item),
                    }
                    is_secret = names_secret;
                }
            }
            Value::Object(fields) => {
                let is_named_so = fields.get("name").and_then(Value::as_str).is_some_and(secrets::names_a_secret);
                for (key, mut field) in std::mem::take(fields) {
                    if field.is_string() && (secrets::names_a_secret(&key) || is_named_so && key == "value") {
                        field = SECRET.into();
                    }
                    self.json(&mut field);
                    // Other keys are the names of fields, whoever may share them.
                    fields.insert(if key.contains(['/', '\\']) { self.text(&key) } else { key }, field);
                }
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) -> String {
        let known = self.secrets.find_iter(text).map(|found| found.range());
        let found = secrets::find(text).into_iter();
        let found = found.filter(|secret| secret.is_sure || !is_culprit(&self.culprits, &text[secret.value.clone()]));
        let mut spans: Vec<_> = found.map(|secret| secret.value).collect();
        spans.extend(known.filter(|span| span.len() >= UNMISTAKABLE || is_whole_word(text, span)));
        let spans = merged(spans);
        self.tally.secrets.extend(spans.iter().map(|span| text[span.clone()].to_owned()));
        let text = replaced(text, spans.into_iter().map(|span| (span, SECRET)));
        self.names.replace(&text, &mut self.tally.names)
    }
}

fn is_culprit(culprits: &[String], value: &str) -> bool {
    culprits.iter().any(|culprit| culprit.contains(value))
}

fn searcher(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> anyhow::Result<AhoCorasick> {
    Ok(AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(words)?)
}

fn is_whole_word(text: &str, span: &Range<usize>) -> bool {
    !text[..span.start].ends_with(is_word_character) && !text[span.end..].starts_with(is_word_character)
}

fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.order_by(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    spans
}

/// The spans are in order and do not overlap.
fn replaced<'a>(text: &str, replacements: impl Iterator<Item = (Range<usize>, &'a str)>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in replacements {
        result.extend([&text[copied..span.start], replacement]);
        copied = span.end;
    }
    result + &text[copied..]
}
