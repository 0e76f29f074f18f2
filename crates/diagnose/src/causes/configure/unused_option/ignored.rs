//! `-D` options that no build file reads, and what each was meant to be.

use std::path::PathBuf;

use buildwhy_model::words::{distinct, shorten};
use buildwhy_model::{CauseId, Confidence, Evidence, Finding, Order};
use buildwhy_project::project::{DeclaredOption, Place, Project};
use buildwhy_project::tree::{CacheEntry, System, Tree};
use buildwhy_project::world::Scene;
use serde::{Deserialize, Serialize};

use super::names::{Likeness, are_opposite, are_synonyms, likeness};
use crate::causes::configure::Folders;
use buildwhy_model::words::{has_word, is_word_character};

const MAX_OPTIONS: usize = 200;
const MAX_NAME: usize = 120;
const MAX_MEANINGS: usize = 6;
/// The help that CMake gives an entry until a build file declares it.
const UNDECLARED: &str = "No help, variable specified on the command line.";
/// What CMake itself reads, and users often set.
const BUILT_IN: &[&str] = &[
    "BUILD_SHARED_LIBS",
    "CMAKE_BUILD_RPATH",
    "CMAKE_BUILD_TYPE",
    "CMAKE_C_STANDARD",
    "CMAKE_CUDA_ARCHITECTURES",
    "CMAKE_CUDA_SEPARABLE_COMPILATION",
    "CMAKE_CUDA_STANDARD",
    "CMAKE_CXX_STANDARD",
    "CMAKE_HIP_ARCHITECTURES",
    "CMAKE_HIP_STANDARD",
    "CMAKE_INCLUDE_PATH",
    "CMAKE_INSTALL_RPATH",
    "CMAKE_INTERPROCEDURAL_OPTIMIZATION",
    "CMAKE_LIBRARY_PATH",
    "CMAKE_MODULE_PATH",
    "CMAKE_POSITION_INDEPENDENT_CODE",
    "CMAKE_PREFIX_PATH",
    "CMAKE_TOOLCHAIN_FILE",
];
/// Families of names that CMake or a packaging tool reads without any build file spelling them.
const RESERVED: &[&str] =
    &["CMAKE_", "CPACK_", "CTEST_", "FETCHCONTENT_", "SKBUILD", "VCPKG_", "CONAN_", "ANDROID_", "_"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ignored {
    pub name: String,
    pub value: String,
    pub cache_line: Option<u64>,
    /// Options that it may stand for and that do not have its value, the likeliest first.
    pub meanings: Vec<Meaning>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Meaning {
    pub name: String,
    pub likeness: Likeness,
    pub present: Option<String>,
    pub wanted: String,
    pub place: Option<Place>,
}

/// The options that were given and had no effect. One whose intent another option fulfils is left out.
pub fn options(scene: &Scene) -> Vec<Ignored> {
    let (Some(tree), Some(project)) = (scene.tree.filter(|tree| tree.system == System::CMake), Project::of(scene))
    else {
        return Vec::new();
    };
    let is_given = |(name, entry): &(&String, &CacheEntry)| {
        is_undeclared(entry) && name.len() <= MAX_NAME && !BUILT_IN.contains(&name.as_str())
    };
    let given: Vec<_> = tree.cache.iter().filter(is_given).take(MAX_OPTIONS).collect();
    if given.is_empty() || tree.build_files.is_empty() {
        return Vec::new();
    }
    let text_of = |file: &PathBuf| Some(without_comments(&scene.machine.text(file)?));
    let texts: Vec<String> = tree.build_files.iter().filter_map(text_of).collect();
    let unread: Vec<_> = given.into_iter().filter(|(name, _)| !texts.iter().any(|text| has_word(text, name))).collect();
    let declared = if unread.is_empty() { Vec::new() } else { project.options() };
    let judge = |(name, entry): (&String, &CacheEntry)| {
        if declared.iter().any(|option| option.name == *name) {
            return None;
        }
        let mut meanings = meanings(tree, &declared, name, &entry.value);
        let best = meanings.first().map(|meaning| meaning.likeness);
        let is_fulfilled =
            |meaning: &Meaning| meaning.present.as_ref().is_some_and(|present| are_same(present, &meaning.wanted));
        if meanings.iter().any(|meaning| {
            Some(meaning.likeness) == best && meaning.likeness < Likeness::Related && is_fulfilled(meaning)
        }) {
            return None;
        }
        meanings.retain(|meaning| !is_fulfilled(meaning));
        if is_reserved(name, &texts) || texts.iter().any(|text| composes(text, name)) {
            // Something may read it after all, so only an evident slip or an older word for the same counts.
            let is_cut = |meaning: &Meaning| {
                BUILT_IN.contains(&meaning.name.as_str()) && meaning.name.starts_with(&format!("{name}_"))
            };
            meanings.retain(|meaning| {
                meaning.likeness == Likeness::Misspelt || is_cut(meaning) || are_synonyms(name, &meaning.name)
            });
            meanings.first()?;
        }
        meanings.truncate(MAX_MEANINGS);
        Some(Ignored { name: name.clone(), value: entry.value.clone(), cache_line: entry.line, meanings })
    };
    unread.into_iter().filter_map(judge).collect()
}

pub fn is_undeclared(entry: &CacheEntry) -> bool {
    entry.kind == "UNINITIALIZED" || entry.help == UNDECLARED
}

fn without_comments(text: &str) -> String {
    let is_comment =
        |line: &str| line.trim_start().starts_with('#') && !line.contains("cmakedefine") && !line.contains("define ");
    text.lines().filter(|line| !is_comment(line)).flat_map(|line| [line, "\n"]).collect()
}

/// Whether the text builds such a name from a variable, as `${PROJECT_NAME}_TESTS` or `WITH_${part}`.
fn composes(text: &str, name: &str) -> bool {
    name.match_indices('_').any(|(at, _)| {
        let (head, tail) = (format!("{}${{", &name[..=at]), format!("}}{}", &name[at..]));
        let is_start = |(start, _): (usize, _)| !text[..start].ends_with(is_word_character);
        let is_end = |(start, _): (usize, _)| !text[start + tail.len()..].starts_with(is_word_character);
        text.match_indices(&head).any(is_start) || text.match_indices(&tail).any(is_end)
    })
}

fn is_reserved(name: &str, texts: &[String]) -> bool {
    let package = ["_ROOT", "_DIR"].iter().find_map(|end| name.strip_suffix(end)).map(str::to_ascii_lowercase);
    let is_found = |package: String| texts.iter().any(|text| has_word(&text.to_ascii_lowercase(), &package));
    RESERVED.iter().any(|prefix| name.starts_with(prefix)) || package.is_some_and(is_found)
}

fn meanings(tree: &Tree, declared: &[DeclaredOption], name: &str, value: &str) -> Vec<Meaning> {
    let is_public =
        |entry: &CacheEntry| !is_undeclared(entry) && !["INTERNAL", "STATIC"].contains(&entry.kind.as_str());
    let cached = tree.cache.iter().filter(|(_, entry)| is_public(entry)).map(|(name, _)| name.as_str());
    let known =
        distinct(declared.iter().map(|option| option.name.as_str()).chain(cached).chain(BUILT_IN.iter().copied()));
    let meaning = |known: &str| {
        let option = declared.iter().find(|option| option.name == known);
        let likeness = likeness(name, known, option.map_or("", |option| &option.help))?;
        let entry = tree.cache.get(known);
        let is_switch = entry.map(|entry| entry.kind == "BOOL" || truth(&entry.value).is_some());
        let is_cmakes = known.starts_with("CMAKE_") && !BUILT_IN.contains(&known);
        // An option that configuring never reached decides nothing.
        let is_live =
            entry.is_some() || BUILT_IN.contains(&known) && has_language_of(tree, known) || tree.jobs.is_empty();
        let fits = is_switch.is_none_or(|is_switch| is_switch == truth(value).is_some()) && !is_cmakes;
        let wanted = match truth(value) {
            Some(on) if are_opposite(name, known) && likeness != Likeness::Misspelt => {
                if on {
                    "OFF"
                } else {
                    "ON"
                }
            }
            _ => value,
        };
        (is_live && (fits || likeness == Likeness::Misspelt)).then(|| Meaning {
            name: known.to_owned(),
            likeness,
            present: entry.map(|entry| entry.value.clone()).or_else(|| Some(option?.default.clone())),
            wanted: wanted.to_owned(),
            place: option.map(|option| option.place.clone()),
        })
    };
    let mut meanings: Vec<_> = known.into_iter().filter(|known| known.len() <= MAX_NAME).filter_map(meaning).collect();
    meanings.order_by(|meaning| (meaning.likeness, strsim::damerau_levenshtein(name, &meaning.name)));
    meanings
}

/// `CMAKE_HIP_ARCHITECTURES` means nothing to a project that has not enabled HIP.
fn has_language_of(tree: &Tree, option: &str) -> bool {
    let language = ["CMAKE_CUDA_", "CMAKE_HIP_"].into_iter().find(|start| option.starts_with(start));
    language.is_none_or(|start| tree.setting(&format!("{start}COMPILER")).is_some())
}

/// What CMake's `if` makes of one of its constants.
pub fn truth(value: &str) -> Option<bool> {
    match value.to_ascii_uppercase().as_str() {
        "ON" | "TRUE" | "YES" | "Y" | "1" => Some(true),
        "OFF" | "FALSE" | "NO" | "N" | "0" => Some(false),
        _ => None,
    }
}

fn are_same(a: &str, b: &str) -> bool {
    a == b || truth(a).is_some() && truth(a) == truth(b)
}

impl Ignored {
    /// `consequence` continues the sentence that says which value the meant option kept.
    pub(super) fn finding(
        &self,
        meaning: &Meaning,
        confidence: Confidence,
        consequence: &str,
        folders: &Folders,
    ) -> Finding {
        let Meaning { name: meant, wanted, .. } = meaning;
        let given = format!("-D{}={}", self.name, shorten(&self.value, 60));
        let kept = match meaning.present.as_deref() {
            None | Some("") => "unset".to_owned(),
            Some(value) => shorten(value, 60),
        };
        let relation = match meaning.likeness {
            Likeness::Misspelt => "is spelt",
            Likeness::Related if confidence < Confidence::Proven => "that comes closest is",
            _ => "here is called",
        };
        let summary = format!("{given} did nothing: the option {relation} {meant}. That stayed {kept}{consequence}.");
        Finding::new(CauseId::UnusedOption, confidence, summary)
            .culprits([&self.name, meant])
            .evidence([self.evidence(folders)])
            .evidence(meaning.place.clone().map(Evidence::from))
            .fix(super::replace(&self.name, meant, wanted))
    }

    pub(super) fn evidence(&self, folders: &Folders) -> Evidence {
        Evidence::file(
            folders.cache_file(),
            self.cache_line,
            format!("{} was given, and no build file reads it", self.name),
        )
    }
}
