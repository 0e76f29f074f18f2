//! Sorts a compiler's complaints about the code. Each step's first telling error leads it, and the
//! others follow from that one.

mod command;
mod dependency;
mod gpu;
pub(super) mod shapes;
mod standard;

use buildwhy_knowledge::{ApiChange, Library};
use buildwhy_model::words::distinct;
use buildwhy_model::{Clue, CodeProblem, Construct, Event, Finding, path};
pub use command::{Compile, year_of};
pub use dependency::{clashes_with_c_library, may_apply, noted_c_header};
pub use gpu::gpu_compiler;
pub use standard::header_for;

use crate::Case;
use crate::causes::clues::join;
use crate::causes::device::claims_compiler;

/// Errors after these many are too likely to be echoes of the first.
const TELLING_ERRORS: usize = 4;

#[derive(Clone)]
pub enum Reading<'a> {
    /// A system header that the GPU compiler cannot digest; `true` for a well-known clash.
    HostCompiler(bool),
    GpuFeature {
        floor: Option<&'static str>,
    },
    CpuFeature,
    KnownApiChange(&'static ApiChange),
    LibraryApi(&'static Library),
    /// So many of a library's names are undeclared that its header cannot have been read.
    LibraryInclude(&'static Library),
    /// A module uses the kernel's interfaces, which change with each release.
    KernelApi,
    /// The declaration or the error lies in this header or type of someone else's.
    Foreign(&'a str),
    /// Another file seems to have been taken for this standard header.
    Shadowed(String),
    /// This file in /usr/local/include hides or repeats one of the system's.
    Stray(&'a str),
    /// A name that looks like some dependency's.
    UnknownApi,
    /// `is_shown` when the log shows that the standard in use is older.
    NewerStandard {
        standard: String,
        is_shown: bool,
    },
    /// `standard` is the last that accepts it.
    OlderStandard {
        standard: String,
        construct: Construct,
    },
    /// Old C; the name of the warning that it used to get.
    LaxC(&'a str),
    Include {
        header: String,
    },
    Warning,
    Own,
}

#[derive(Clone)]
pub struct Lead<'a> {
    pub clue: Clue<'a>,
    /// The name that the error is about; empty if there is none.
    pub name: &'a str,
    pub reading: Reading<'a>,
    /// All of the step's complaints.
    pub errors: Vec<Clue<'a>>,
    pub compile: Compile,
}

/// One complaint, with all that is known around it.
struct Complaint<'a, 'c> {
    case: &'c Case<'a>,
    clue: Clue<'a>,
    problem: &'a CodeProblem,
    name: &'a str,
    compile: &'c Compile,
}

impl Reading<'_> {
    /// A later error of the step may say more.
    fn is_vague(&self) -> bool {
        matches!(self, Self::Own | Self::UnknownApi | Self::Foreign(_) | Self::KernelApi | Self::HostCompiler(false))
    }

    fn may_be_old_c(&self) -> bool {
        matches!(self, Self::LaxC(_) | Self::Include { .. } | Self::OlderStandard { .. })
    }
}

impl<'a> Lead<'a> {
    pub fn problems(&self) -> impl Iterator<Item = &'a CodeProblem> {
        self.errors.iter().filter_map(|clue| problem_of(*clue))
    }
}

pub fn problem_of<'a>(clue: Clue<'a>) -> Option<&'a CodeProblem> {
    if let Event::Code(problem) = clue.event { Some(problem) } else { None }
}

/// The name that the compiler offers in place of one that it lacks.
pub fn offered_name<'a>(clue: Clue<'a>) -> Option<&'a str> {
    Some(clue.entry.quote.split_once("did you mean ")?.1.trim_matches(['\'', '‘', '’', '?']))
}

/// Whether it leaves out a type, as only C before C99 may.
pub fn omits_type(problem: &CodeProblem) -> bool {
    let is_about_types = |warning: &str| matches!(warning, "implicit-int" | "declaration-missing-parameter-type");
    matches!(problem, CodeProblem::LaxC { warning, .. } if is_about_types(warning))
}

/// Whether a template refuses the types that it is given, which shows inside the template's own header.
pub fn is_misuse(problem: &CodeProblem) -> bool {
    const WORDS: [&str; 4] = ["static assertion failed", "no viable", "deleted function", "incomplete type"];
    match problem {
        CodeProblem::Other { message, .. } => WORDS.iter().any(|words| message.contains(words)),
        CodeProblem::IncompleteType { name } => !name.contains("std::"),
        _ => false,
    }
}

/// Whether this warning of old C is about a `return` that does not fit its function.
pub fn is_about_return(warning: &str) -> bool {
    matches!(warning, "return-type" | "return-mismatch")
}

pub fn leads<'a>(case: &Case<'a>) -> &'a [Lead<'a>] {
    case.readings.leads.get_or_init(|| read_leads(case))
}

fn read_leads<'a>(case: &Case<'a>) -> Vec<Lead<'a>> {
    let complaints: Vec<Clue> = case.clues().filter(|clue| problem_of(*clue).is_some()).collect();
    let steps = complaints.chunk_by(|a, b| a.entry.step == b.entry.step);
    steps
        .filter(|errors| !errors.iter().any(|clue| claims_compiler(case, *clue)))
        .enumerate()
        .filter_map(|(position, errors)| lead(case, errors, Compile::of(case, errors[0], position)))
        .collect()
}

fn lead<'a>(case: &Case<'a>, errors: &[Clue<'a>], compile: Compile) -> Option<Lead<'a>> {
    let read = |clue: &Clue<'a>| {
        let problem = problem_of(*clue)?;
        Some((*clue, Complaint { case, clue: *clue, problem, name: name_in(problem), compile: &compile }.read()))
    };
    let mut readings = errors.iter().take(TELLING_ERRORS).filter_map(read);
    let first = readings.next()?;
    let better = match &first.1 {
        vague if vague.is_vague() => {
            readings.find(|(_, later)| !later.is_vague() && !matches!(later, Reading::Warning))
        }
        // One missing type dates the whole file, and explains its other habits.
        old if old.may_be_old_c() => {
            errors.iter().find(|clue| problem_of(**clue).is_some_and(omits_type)).and_then(read)
        }
        _ => None,
    };
    let (clue, reading) = better.unwrap_or(first);
    let reading = match reading {
        Reading::LibraryApi(library) if dependency::is_unincluded(library, errors) => Reading::LibraryInclude(library),
        other => other,
    };
    Some(Lead { clue, name: name_in(problem_of(clue)?), reading, errors: errors.to_vec(), compile })
}

impl<'a> Complaint<'a, '_> {
    fn read(&self) -> Reading<'a> {
        let by_tables = dependency::in_kernel_module(self)
            .or_else(|| standard::stated(self))
            .or_else(|| self.stated())
            .or_else(|| gpu::read(self.case, self.clue, self.problem, self.name))
            .or_else(|| dependency::stray(self))
            .or_else(|| dependency::shadowed(self))
            .or_else(|| dependency::known_change(self))
            .or_else(|| standard::by_name(self))
            .or_else(|| dependency::known_library(self));
        by_tables.unwrap_or_else(|| match self.problem {
            _ if self.is_about_intrinsic() => Reading::CpuFeature,
            CodeProblem::LaxC { .. } if dependency::calls_another_library(self) => Reading::UnknownApi,
            CodeProblem::LaxC { warning, .. } => Reading::LaxC(warning),
            _ => dependency::by_shape(self).unwrap_or(Reading::Own),
        })
    }

    /// What the message says outright.
    fn stated(&self) -> Option<Reading<'a>> {
        match self.problem {
            CodeProblem::WarningMadeFatal { .. } | CodeProblem::Mendable { warning: Some(_), .. } => {
                Some(Reading::Warning)
            }
            CodeProblem::Mendable { .. } => Some(Reading::Own),
            CodeProblem::LaxC { warning, .. } if is_about_return(warning) => Some(Reading::LaxC(warning)),
            // A GPU's assembler refuses an instruction in the same words.
            CodeProblem::NeedsCpuFeature { name, .. }
                if name == "instructions" && self.clue.step.gpu_target.as_deref().is_some_and(|it| it != "host") =>
            {
                Some(Reading::GpuFeature { floor: None })
            }
            CodeProblem::NeedsCpuFeature { .. } | CodeProblem::IllegalInstruction => Some(Reading::CpuFeature),
            _ => None,
        }
    }

    /// Whether the compiler does not know the name at all.
    fn is_absent(&self) -> bool {
        use CodeProblem::*;
        matches!(self.problem, Undeclared { .. } | LaxC { .. } | IncompleteType { .. })
    }

    /// A compiler takes an unknown intrinsic for a function that returns `int`, and so complains of types.
    fn is_about_intrinsic(&self) -> bool {
        let has_int =
            matches!(self.problem, CodeProblem::Other { names, .. } if names.iter().any(|name| name == "int"));
        (self.is_absent() || has_int) && shapes::is_intrinsic(self.name)
    }

    /// The error's file, then those of its notes and include chain.
    fn files(&self) -> impl Iterator<Item = &'a str> {
        self.clue.file().into_iter().chain(self.clue.entry.related.iter().map(String::as_str))
    }
}

/// The leads that `pick` takes, grouped by what it returns.
pub fn grouped<'a, K: PartialEq>(case: &Case<'a>, pick: impl Fn(&Lead<'a>) -> Option<K>) -> Vec<(K, Vec<Lead<'a>>)> {
    let mut groups: Vec<(K, Vec<Lead>)> = Vec::new();
    for lead in leads(case) {
        let Some(key) = pick(lead) else { continue };
        join(&mut groups, key, lead.clone());
    }
    groups
}

pub trait LedBy {
    /// Quotes the leads, and accounts for the errors that follow them.
    fn led_by(self, leads: &[Lead]) -> Self;
}

impl LedBy for Finding {
    fn led_by(self, leads: &[Lead]) -> Self {
        self.explaining(leads.iter().map(|lead| lead.clue))
            .causing(leads.iter().flat_map(|lead| lead.errors.iter().copied()))
    }
}

/// The names in all the errors of these steps, the leading ones first.
pub fn names<'a>(leads: &[Lead<'a>]) -> Vec<&'a str> {
    let others = leads.iter().flat_map(Lead::problems).map(name_in);
    distinct(leads.iter().map(|lead| lead.name).chain(others).filter(|name| !name.is_empty()))
}

/// `file.c:12`, or "the source".
pub fn place(clue: Clue) -> String {
    match &clue.entry.at {
        Some(at) => {
            format!("{}{}", path::file_name(&at.file), at.line.map(|line| format!(":{line}")).unwrap_or_default())
        }
        None => "the source".to_owned(),
    }
}

/// Of the names in a message of unknown wording, one that a table knows.
fn name_in(problem: &CodeProblem) -> &str {
    let CodeProblem::Other { names, message, .. } = problem else { return problem.name().unwrap_or("") };
    if message.contains("#error") {
        return "";
    }
    // A macro that a release has dropped shows as a syntax error.
    let is_dropped_macro = |name: &&String| {
        message.starts_with("expected ")
            && !name.contains(char::is_lowercase)
            && buildwhy_knowledge::api_change(name).is_some_and(|change| change.removed)
    };
    let of_library = names.iter().find(|name| dependency::is_library_type(name));
    let of_library = of_library.or_else(|| names.last().filter(is_dropped_macro));
    of_library.or_else(|| names.iter().find(|name| shapes::is_intrinsic(name))).map_or("", String::as_str)
}
