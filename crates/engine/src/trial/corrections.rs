//! Tells a step that only corrects an earlier one as a part of that one.

use buildwhy_model::{Fix, Language, Remedy, Setting};
use buildwhy_project::edit::FileEdit;

use super::step::Step;

/// A setting of which only the last value counts.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Standard(Language),
    /// With the other flags of its value, where that is a list with a `-std`.
    Option(String, Vec<String>),
    Variable(String),
}

impl Subject {
    pub fn of(fix: &Fix) -> Option<Self> {
        // A list or a flag may be changed again for another reason, and both changes count.
        let is_plain = |value: &str| !value.is_empty() && !value.starts_with('-') && !value.contains([' ', ';']);
        fix.also.iter().all(|remedy| *remedy == Remedy::Clean).then_some(())?;
        match &fix.remedy {
            Remedy::Option { settings } => match &settings[..] {
                [Setting::Standard { language, .. }] => Some(Self::Standard(*language)),
                [Setting::Named { name, value }] if is_plain(value) => Some(Self::Option(name.clone(), Vec::new())),
                [Setting::Named { name, value }] if value.contains("-std=") => {
                    let others = value.split([' ', ';']).filter(|flag| !flag.starts_with("-std="));
                    Some(Self::Option(name.clone(), others.map(str::to_owned).collect()))
                }
                _ => None,
            },
            Remedy::Variable { set, prepend } if set.len() == 1 && prepend.is_empty() => {
                let (name, value) = set.first_key_value()?;
                is_plain(value.as_ref()?).then(|| Self::Variable(name.clone()))
            }
            _ => None,
        }
    }
}

/// A sentence for each step that stands by itself.
pub fn told(steps: &[&Step]) -> Vec<String> {
    // Each with the last step that it speaks for.
    let mut told: Vec<(&Step, String)> = Vec::new();
    'steps: for &step in steps {
        for (earlier, sentence) in &mut told {
            if let Some(corrected) = corrected(earlier, sentence, step) {
                (*earlier, *sentence) = (step, corrected);
                continue 'steps;
            }
        }
        told.push((step, step.summary.clone()));
    }
    told.into_iter().map(|(_, sentence)| sentence).collect()
}

fn corrected(earlier: &Step, sentence: &str, later: &Step) -> Option<String> {
    if let ([first], [second]) = (&earlier.edits[..], &later.edits[..]) {
        let (old, new) = corrected_word(first, second).filter(|_| later.is_edit_only())?;
        // Only the earlier step can say where the word goes in the user's own file.
        let at = sentence.find(&format!("{old} ")).filter(|&at| sentence[..at].ends_with([' ', '=']))?;
        return Some(format!("{}{new}{}", &sentence[..at], &sentence[at + old.len()..]));
    }
    let is_same = later.sets.is_some() && later.sets == earlier.sets;
    (is_same && later.findings[0].cause == earlier.findings[0].cause).then(|| later.summary.clone())
}

/// The only word that `second` changes, and what it becomes, if `first` wrote it.
fn corrected_word(first: &FileEdit, second: &FileEdit) -> Option<(String, String)> {
    (first.path == second.path).then_some(())?;
    let (before, after) = (words(&second.before), words(&second.after));
    let mut changes = before.iter().zip(&after).filter(|(old, new)| old != new);
    let (old, new) = changes.next().filter(|_| before.len() == after.len() && changes.next().is_none())?;
    let count = |text: &[u8]| words(text).iter().filter(|word| *word == old).count();
    let text = |word: &[u8]| String::from_utf8_lossy(word).into_owned();
    (count(&first.after) > count(&first.before)).then(|| (text(old), text(new)))
}

fn words(text: &[u8]) -> Vec<&[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && !b"_+-.".contains(byte)).collect()
}
