//! A root cause with its evidence and fixes. These types are the JSON report's.

use serde::{Deserialize, Serialize};

use crate::words::shorten;
use crate::{Action, CauseId, Change, Clue, Remedy};

const MAX_SUMMARY: usize = 400;
const MAX_CULPRITS: usize = 8;
const MAX_CULPRIT_LENGTH: usize = 120;
const MAX_QUOTES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The evidence allows other causes.
    Possible,
    /// The log shows it.
    Likely,
    /// Files on the machine show it.
    Proven,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Finding {
    pub cause: CauseId,
    pub confidence: Confidence,
    /// At most 400 characters.
    pub summary: String,
    /// At most 8 short names of what is at fault, the chief one first.
    pub culprits: Vec<String>,
    pub evidence: Vec<Evidence>,
    /// Best first.
    pub fixes: Vec<Fix>,
    /// The step that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// What would tell this cause from the others that the evidence allows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settle: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Where the fact that it rests on is published.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The change of a toolchain's default that broke this code, as `C23`. It breaks many projects alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transition: Option<String>,
    /// How many error messages of the log this finding accounts for, repeats and consequences included.
    #[serde(default)]
    pub errors: u64,
    /// The log entries that it accounts for.
    #[serde(skip)]
    pub explains: Vec<usize>,
    /// The folders that the paths in its log lines may start from, the likeliest first.
    #[serde(skip)]
    pub folders: Vec<String>,
    /// Where the log's own words begin in the summary, with those that introduce them.
    #[serde(skip)]
    pub quote_start: Option<usize>,
}

/// A line of the log (`line` alone), a place in a file (`path`), or a fact (neither).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Evidence {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fix {
    pub summary: String,
    /// Shell lines, with every word from the log quoted.
    pub commands: Vec<String>,
    /// A unified diff for `patch -p1`. Only `buildwhy fix` tries it.
    pub patch: Option<String>,
    /// It gives something up or hides the fault; the summary says what.
    pub workaround: bool,
    /// What it changes.
    #[serde(default)]
    pub remedy: Remedy,
    /// What else must change with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Remedy>,
    /// The remedies made concrete, where the failed command is known and no person is needed.
    #[serde(skip)]
    pub action: Option<Action>,
    /// The fix before it is an install, and this one is for a copy that is there already. Both are told as one.
    #[serde(skip)]
    pub follows_install: bool,
}

/// Words that stand in for a name, such as "the source", may open one; a name keeps its case.
fn as_sentence(mut text: String) -> String {
    if ["a ", "an ", "the "].iter().any(|article| text.starts_with(article)) {
        text[..1].make_ascii_uppercase();
    }
    text
}

impl Finding {
    /// The summary, for a report that shows the evidence right below it.
    pub fn headline(&self) -> &str {
        self.quote_start.and_then(|start| self.summary.get(..start)).unwrap_or(&self.summary)
    }

    /// Whether the two name the same cause and culprits. Those without a culprit must quote the same first evidence.
    pub fn blames_the_same(&self, other: &Self) -> bool {
        let is_named = !self.culprits.is_empty();
        (self.cause, &self.culprits, &self.source) == (other.cause, &other.culprits, &other.source)
            && (is_named || self.evidence.first().map(|it| &it.text) == other.evidence.first().map(|it| &it.text))
    }

    /// Whether the two blame the same, for the same evidence wherever it stands.
    pub fn repeats(&self, other: &Self) -> bool {
        self.blames_the_same(other)
            && self.evidence.iter().map(|it| &it.text).eq(other.evidence.iter().map(|it| &it.text))
    }

    pub fn reworded(self, summary: &str) -> Self {
        Self { summary: shorten(summary, MAX_SUMMARY), ..self }
    }

    /// Ends a summary that would not otherwise show which error it is about with the log's own words.
    pub fn in_the_logs_words(mut self, quote: &str) -> Self {
        if self.quote_start.is_none() {
            self.quote_start = Some(self.summary.len());
            self.summary = shorten(&format!("{} The log says: {quote}", self.summary), MAX_SUMMARY);
        }
        self
    }

    pub fn new(cause: CauseId, confidence: Confidence, summary: impl AsRef<str>) -> Self {
        Self {
            cause,
            confidence,
            summary: as_sentence(shorten(summary.as_ref(), MAX_SUMMARY)),
            culprits: Vec::new(),
            evidence: Vec::new(),
            fixes: Vec::new(),
            step: None,
            settle: None,
            notes: Vec::new(),
            source: None,
            transition: None,
            errors: 0,
            explains: Vec::new(),
            folders: Vec::new(),
            quote_start: None,
        }
    }

    pub fn proven(cause: CauseId, summary: impl AsRef<str>) -> Self {
        Self::new(cause, Confidence::Proven, summary)
    }

    pub fn likely(cause: CauseId, summary: impl AsRef<str>) -> Self {
        Self::new(cause, Confidence::Likely, summary)
    }

    pub fn possible(cause: CauseId, summary: impl AsRef<str>, settle: impl Into<String>) -> Self {
        Self::new(cause, Confidence::Possible, summary).doubted(settle)
    }

    /// Lowers it to `possible`, with the way to be sure.
    pub fn doubted(mut self, settle: impl Into<String>) -> Self {
        self.confidence = Confidence::Possible;
        self.settle = Some(settle.into());
        self
    }

    pub fn source(self, source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    pub fn transition(self, name: impl Into<String>) -> Self {
        Self { transition: Some(name.into()), ..self }
    }

    pub fn culprit(self, name: impl AsRef<str>) -> Self {
        self.culprits([name])
    }

    pub fn culprits(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for name in names {
            if self.culprits.len() == MAX_CULPRITS {
                break;
            }
            self.add_culprit(name.as_ref());
        }
        self
    }

    fn add_culprit(&mut self, name: &str) {
        let name = shorten(name, MAX_CULPRIT_LENGTH);
        if !name.is_empty() && !self.culprits.contains(&name) {
            self.culprits.push(name);
        }
    }

    /// Accounts for these log entries, and quotes the first few.
    pub fn explaining<'a>(mut self, clues: impl IntoIterator<Item = Clue<'a>>) -> Self {
        for clue in clues {
            self.explain(clue);
        }
        self
    }

    fn explain(&mut self, Clue { index, entry, .. }: Clue) {
        let has_room = self.evidence.iter().filter(|evidence| evidence.is_from_log()).count() < MAX_QUOTES;
        if entry.line > 0 && has_room && !self.evidence.iter().any(|known| known.text == entry.quote) {
            self.evidence.push(Evidence::log(entry.line, &entry.quote));
        }
        self.explains.push(index);
    }

    /// Accounts for entries that follow from this cause, without quoting them.
    pub fn causing<'a>(mut self, consequences: impl IntoIterator<Item = Clue<'a>>) -> Self {
        for clue in consequences {
            self.explains.push(clue.index);
        }
        self
    }

    pub fn evidence(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    /// Adds a fact to the evidence.
    pub fn because(self, fact: impl Into<String>) -> Self {
        self.evidence([Evidence::fact(fact)])
    }

    pub fn fix(self, fix: Fix) -> Self {
        self.fixes([fix])
    }

    pub fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.notes([note.into()])
    }

    pub fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

impl Evidence {
    pub fn log(line: u64, text: impl Into<String>) -> Self {
        Self { text: text.into(), path: None, line: Some(line) }
    }

    pub fn file(path: impl Into<String>, line: Option<u64>, text: impl Into<String>) -> Self {
        Self { text: text.into(), path: Some(path.into()), line }
    }

    pub fn fact(text: impl Into<String>) -> Self {
        Self { text: text.into(), path: None, line: None }
    }

    pub fn is_from_log(&self) -> bool {
        self.path.is_none() && self.line.is_some()
    }
}

impl Fix {
    pub fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    pub fn workaround(summary: impl Into<String>) -> Self {
        Self { workaround: true, ..Self::new(summary) }
    }

    /// Adds what it changes. The first remedy is the chief one.
    pub fn by(mut self, remedy: impl Into<Remedy>) -> Self {
        match self.remedy {
            Remedy::Manual => self.remedy = remedy.into(),
            _ => self.also.push(remedy.into()),
        }
        self
    }

    pub fn by_any(self, remedy: Option<impl Into<Remedy>>) -> Self {
        remedy.into_iter().fold(self, Self::by)
    }

    pub fn remedies(&self) -> impl Iterator<Item = &Remedy> {
        std::iter::once(&self.remedy).chain(&self.also)
    }

    /// The edit to a build file that would carry it out.
    pub fn change(&self) -> Option<&Change> {
        self.remedies().find_map(|remedy| match remedy {
            Remedy::BuildEdit { change } => change.as_ref(),
            _ => None,
        })
    }
}
