//! Compiler commands that the build files put together wrongly.

use buildwhy_model::command::tool_name;
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{
    CauseId, Change, Clue, Command, Confidence, Event, Evidence, Finding, Fix, Garbling, Order, path,
};
use buildwhy_project::project::{Place, Project};
use buildwhy_project::tree::{Job, JobKind};
use buildwhy_project::world::{Question, Scene, recorded_as};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Case;
use crate::causes::compile::MAX_QUESTIONS;
use crate::causes::configure::step_name::StepName;
use crate::predict::Configured;

const MAX_WORDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sign {
    /// A generator expression, or what is left of one.
    Unevaluated,
    /// `-l` with no name, which swallows the next word.
    EmptyLibrary,
    /// A library or object among the inputs of a compile.
    LinkInput,
    /// A CMake list that reached the shell with its semicolons.
    JoinedList,
    /// Several flags quoted as one word.
    QuotedFlags,
    /// A failed `find_library` or `find_path` result.
    NotFound,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Garbled {
    sign: Sign,
    words: Vec<String>,
    output: std::path::PathBuf,
    step: String,
    origin: Option<Place>,
}

/// The words of a toolchain command that cannot be what was meant, each with its sign.
pub(crate) fn signs(command: &Command) -> Vec<(Sign, &str)> {
    let words = if command.is_toolchain() { command.arguments() } else { &[] };
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let follows = |test: fn(&str) -> bool| index > 0 && test(&words[index - 1]);
        // A macro's value, or a list for another tool, may hold anything.
        if word.starts_with("-D")
            || follows(|flag| flag == "-D" || flag.starts_with("-X") || flag.ends_with("-options"))
        {
            continue;
        }
        let is_flag = ["-f", "-m", "-O", "-std=", "-g", "-I"].iter().any(|start| word.starts_with(start))
            || word.starts_with("-W") && !word.contains(',');
        let is_leftover =
            word.starts_with("SHELL:") || word.starts_with("-l") && (word.contains("::@") || word.ends_with('>'));
        let sign = if word.contains("$<") && word != "$<" || is_leftover {
            Sign::Unevaluated
        } else if word == "-l" && words.get(index + 1).is_none_or(|next| next.starts_with(['-', '/'])) {
            Sign::EmptyLibrary
        } else if word.starts_with('-') && word.contains(";-") {
            Sign::JoinedList
        } else if is_flag && !word.starts_with("-I") && word.contains(" -") && !word.contains("-map=") {
            Sign::QuotedFlags
        } else if word.ends_with("-NOTFOUND") && !word.starts_with(['/', '-'])
            || word.starts_with("-l") && word.ends_with("-NOTFOUND")
        {
            Sign::NotFound
        } else {
            continue;
        };
        found.push((sign, word.as_str()));
    }
    if command.is_toolchain() && command.only_compiles() && tool_name(command.program()) != Some("cl") {
        // Without `-x`, the driver only warns that it will not use a library.
        let forced =
            command.words.iter().position(|word| word.starts_with("-x") && word != "-xHost").unwrap_or(usize::MAX);
        let is_binary = |word: &str| !word.starts_with('-') && (path::is_library(word) || path::is_object(word));
        let is_forced = !command.values("-x").any(|language| language == "none");
        let strays = command.inputs().filter(|(index, word)| is_forced && *index > forced && is_binary(word));
        found.extend(strays.map(|(_, word)| (Sign::LinkInput, word)));
    }
    found.truncate(MAX_WORDS);
    found
}

fn in_job(scene: &Scene, job: &Job) -> Option<Garbled> {
    let mut found: Vec<_> = job.commands().flat_map(signs).collect();
    found.order_by(|(sign, _)| *sign as u8);
    let sign = found.first()?.0;
    let words = distinct(found.into_iter().map(|(_, word)| word.to_owned()));
    let origin = Project::of(scene).and_then(|project| match sign {
        Sign::JoinedList | Sign::QuotedFlags => {
            let mut flags = words[0].split([';', ' ']).filter(|flag| flag.starts_with('-'));
            project
                .mentions(&words[0])
                .into_iter()
                .next()
                .or_else(|| flags.find_map(|flag| project.flag(job.target.as_deref(), flag)))
        }
        Sign::NotFound => {
            project.variable(words[0].trim_start_matches("-l").trim_end_matches("-NOTFOUND")).into_iter().next()
        }
        _ => {
            project.leak(&words).or_else(|| project.mentions(&words[0]).into_iter().next().filter(|_| words[0] != "-l"))
        }
    });
    let step = if job.kind == JobKind::Compile { job.label() } else { job.name() }.to_owned();
    Some(Garbled { sign, words, output: job.output.clone(), step, origin })
}

impl Garbled {
    fn finding(&self, confidence: Confidence) -> Finding {
        let Self { step, origin, .. } = self;
        let words =
            listed(self.words.iter().map(|word| if word.starts_with('/') { path::file_name(word) } else { word }));
        let (fault, remedy) = match self.sign {
            Sign::Unevaluated => (
                "a generator expression that was handled as text",
                "Let CMake evaluate the expression: pass it to a target_* command, or link the target, in place of \
                 copying its property",
            ),
            Sign::EmptyLibrary => (
                "a -l with no name, left where a value or generator expression came to nothing",
                "Keep link items out of the flags, or skip the empty ones",
            ),
            Sign::LinkInput => {
                ("a link input that the compiler will read as source code", "Keep link items out of the compile flags")
            }
            Sign::JoinedList => (
                "a CMake list used as one string, so the shell cuts the command at its semicolon",
                "Join the flags with spaces, or pass them to add_compile_options",
            ),
            Sign::QuotedFlags => {
                ("several flags quoted as one word", "Write the flags as separate words, without the quotes")
            }
            Sign::NotFound => (
                "the result of a search that found nothing",
                "Install what the search looks for, or test its result before using it",
            ),
        };
        let source = origin.as_ref().map_or(String::new(), |place| format!(" It comes from {place}."));
        let at = origin.as_ref().map_or(String::new(), |place| format!(" ({place})"));
        let mut fix = Fix::new(format!("{remedy}{at}."));
        if matches!(self.sign, Sign::Unevaluated | Sign::EmptyLibrary | Sign::LinkInput) {
            fix = fix.by(Change::StopLeak { output: self.output.clone(), words: self.words.clone() });
        } else if self.sign != Sign::NotFound {
            fix = fix.by(Change::SeparateFlags { output: self.output.clone(), word: self.words[0].clone() });
        }
        Finding::new(
            CauseId::MalformedCommand,
            confidence,
            format!("The command for {step} holds {words}: {fault}.{source}"),
        )
        .culprits(origin.as_ref().map(Place::to_string))
        .culprits(&self.words)
        .evidence(origin.clone().map(Evidence::from))
        .fix(fix)
    }
}

#[derive(Serialize)]
struct GarbledWords {
    step: StepName,
    /// The log says that build-system syntax was left in a command.
    is_unexpanded: bool,
}

impl Question for GarbledWords {
    recorded_as!("garbled-words");
    type Reply = Garbled;

    fn answer(&self, scene: &Scene) -> Option<Garbled> {
        // Ninja refuses the whole file over one `$<`, and so names no step.
        let is_unevaluated = |job: &&Job| job.command.words.iter().any(|word| word.contains("$<"));
        let anywhere = || scene.tree?.jobs.iter().find(is_unevaluated).filter(|_| self.is_unexpanded);
        in_job(scene, self.step.job(scene).or_else(anywhere)?)
    }
}

pub(super) fn prove(case: &Case) -> Vec<Finding> {
    // A compiler that got as far as the code took its command line.
    let is_about_command = |clue: &Clue| {
        matches!(
            clue.event,
            Event::CommandGarbled { .. }
                | Event::FlagRejected { .. }
                | Event::FlagMisspelt { .. }
                | Event::LibraryNotFound { .. }
                | Event::SourceNotFound { .. }
                | Event::ToolNotFound { .. }
                | Event::Other { .. }
        )
    };
    let steps = distinct(case.clues().filter(is_about_command).map(|clue| clue.entry.step));
    let mut findings: Vec<Finding> = Vec::new();
    for step in steps.into_iter().take(MAX_QUESTIONS) {
        let clues = || case.clues().filter(|clue| clue.entry.step == step);
        let is_unexpanded =
            clues().any(|clue| matches!(clue.event, Event::CommandGarbled { sign: Garbling::Unexpanded, .. }));
        let question = GarbledWords { step: StepName::of(&case.log.steps[step], None), is_unexpanded };
        let Some(finding) = case.world.ask(&question).map(|garbled| garbled.finding(Confidence::Proven)) else {
            continue;
        };
        match findings.iter_mut().find(|known| known.culprits == finding.culprits) {
            Some(known) => known.explains.extend(clues().map(|clue| clue.index)),
            None => findings.push(finding.explaining(clues())),
        }
    }
    findings
}

pub(crate) fn predict(configured: &Configured) -> Vec<Finding> {
    let mut seen = FxHashSet::default();
    let first_word = |job: &Job| Some(job.commands().flat_map(signs).next()?.1.to_owned());
    let jobs = configured.jobs().filter(|job| first_word(job).is_some_and(|word| seen.insert(word)));
    let found = jobs.take(MAX_WORDS).filter_map(|job| in_job(configured.scene, job));
    found.map(|garbled| garbled.finding(Confidence::Likely)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(line: &str) -> Vec<Sign> {
        signs(&Command::parse(line).unwrap()).into_iter().map(|(sign, _)| sign).collect()
    }

    #[test]
    fn garbled_words_are_named() {
        assert_eq!(found("cc '$<$<CONFIG:Debug>:-g>' -c a.c"), [Sign::Unevaluated]);
        assert_eq!(found("clang++ -c -x hip -l /l/libz.so /l/libm.a a.cpp"), [Sign::EmptyLibrary, Sign::LinkInput]);
        assert_eq!(
            found("cc -Wall;-O2 '-fPIC -g' Z_LIB-NOTFOUND"),
            [Sign::JoinedList, Sign::QuotedFlags, Sign::NotFound]
        );
    }

    #[test]
    fn odd_but_valid_words_are_not() {
        assert_eq!(found("cc '-DA=$<b>;-c' -l z -Xcompiler '-fPIC -g' -c a.c libz.a -x c -o a.o"), []);
        assert_eq!(found("sed 's/$<x>/y/' -l"), []);
    }
}
