//! What an error in a project's own words demands.

use buildwhy_model::words::{distinct, shorten};
use buildwhy_model::{BuildSystem, CauseId, Clue, CodeProblem, Environment, Event, Finding, Fix, Remedy};

use crate::rank::with_quote;

const CLASHES: &str = "mutually exclusive|not supported with|not supported when|incompatible|not compatible|\
    not be used with|not be used together|not be combined|conflicts with|not both|cannot both|at the same time|only \
    one of";
const NEEDS: &str = " requires | needs | depends on |only be used with |only supported with ";
const UNSET: &str = " must be set| must be defined| must be specified| is not set| not set.| needs to be set|\
     to be set| to be defined| but not set";
const LACKS: &str = " built without | compiled without | configured without | not built with | not compiled with |\
     not configured with | not been built with | not been compiled with ";
const MUST_HAVE: &str = " be built with | be compiled with | be configured with ";
/// What may stand between a sentence's subject and its verb, and subjects that name nothing.
const FILLER: &str = "was were is are has have been must should need needs to only can also library libraries version \
    be cannot reliably installation module package file code project it this that your the";
const COMPILERS: &[&str] = &["clang", "clang++", "gcc", "g++", "msvc", "nvcc", "hipcc", "clang-cl", "amdclang++"];
/// Packages of Go's own library, and built-in names that came late.
const GO_STANDARD: &str = "atomic binary bytes cmp context debug errors exec filepath fs http io maps math netip os \
    reflect runtime slices sort strconv strings sync time tls unsafe url x509 any comparable min max clear";
const LONGEST_FEATURE: usize = 60;
const READ_THE_CHECK: &str = "Read the check that printed it: this is only what its words seem to ask.";

/// The finding to give in place of one that would only quote the error.
pub fn read(environment: &Environment, clue: Clue) -> Option<Finding> {
    let (message, is_in_code) = match clue.event {
        Event::Other { message } | Event::NeedUnmet { message, .. } => (message, false),
        Event::Code(CodeProblem::Other { message, .. }) if message.contains("#error") => (message, true),
        _ => return None,
    };
    let said = Said { text: message, lower: message.to_ascii_lowercase() };
    let demand = said.of_options(environment, is_in_code).or_else(|| said.of_needed_option(environment));
    let demand = demand.or_else(|| said.of_build()).or_else(|| said.of_go()).or_else(|| said.of_go_module());
    let demand = demand.or_else(|| said.of_git())?;
    Some(with_quote(demand, &clue.entry.quote))
}

struct Said<'a> {
    text: &'a str,
    lower: String,
}

impl<'a> Said<'a> {
    /// The text before and after the first of these phrases that it has.
    fn around(&self, phrases: &str) -> Option<(&'a str, &'a str)> {
        let (at, phrase) = phrases.split('|').find_map(|phrase| Some((self.lower.find(phrase)?, phrase)))?;
        Some((&self.text[..at], &self.text[at + phrase.len()..]))
    }

    fn of_options(&self, environment: &Environment, is_in_code: bool) -> Option<Finding> {
        // "Cannot both be disabled" asks for the opposite of a clash.
        if self.around("be disabled|be off|be used without").is_some() {
            return None;
        }
        let given = distinct(words(self.text).filter(|word| is_option(word)));
        let (summary, fix) = match given[..] {
            [first, ..] if self.around(&format!("{} to ", first.to_ascii_lowercase())).is_some_and(is_way_round) => {
                let fix = format!("Give the build what the message asks for, or pass {}.", given.join(" or "));
                (format!("A check of the project's own failed, and offers {first} as a way round."), Fix::new(fix))
            }
            [first, second] if self.around(CLASHES).is_some() => (
                format!("{first} and {second} do not go together."),
                Fix::new(format!(
                    "Turn off whichever of {first} and {second} you need less. Say so outright, since it may be on by \
                     default or from an earlier run."
                )),
            ),
            [first, second] => {
                let (before, after) = self.around(NEEDS)?;
                let is_plain = |word: &str| {
                    word == second || "the option to be set also on enabled".split(' ').any(|it| is(word, it))
                };
                (before.contains(first) && words(after.split(". ").next()?).all(is_plain)).then_some(())?;
                let how = if second.contains('=') || second.starts_with("--") { "Pass" } else { "Turn on" };
                let fix = Fix::new(format!("{how} {second} too, or go without {first}."));
                (format!("{first} works only with {second}."), fix)
            }
            [only] if !only.starts_with('-') => {
                let is_needed = self.around(NEEDS).is_some_and(|(_, after)| after.trim_end_matches('.') == only);
                let is_unset = self.around(UNSET).is_some_and(|(before, _)| before.contains(only));
                if let Some((_, value)) = self.around(" must be set to ").filter(|_| is_unset) {
                    let value = shorten(value.split(". ").next()?.trim_end_matches('.'), LONGEST_FEATURE);
                    let finding =
                        Finding::possible(CauseId::InvalidOption, format!("{only} must be {value}."), READ_THE_CHECK);
                    let fix = format!("Set {only} to {value}, and configure in an empty folder.");
                    return Some(finding.culprit(only).fix(Fix::new(fix)));
                }
                let how = match environment.build_system {
                    _ if is_in_code => format!("with -D{only}=... among the compiler's flags"),
                    _ if self.lower.contains("environment") => "in the environment".to_owned(),
                    Some(BuildSystem::CMake) => format!("with -D{only}=... on the cmake command"),
                    _ => "in the environment".to_owned(),
                };
                let fix = Fix::new(format!("Set {only} {how}; the project's instructions give its values."));
                (is_needed || is_unset).then(|| (format!("{only} must be set, and is not."), fix))?
            }
            _ => return None,
        };
        Some(Finding::possible(CauseId::InvalidOption, summary, READ_THE_CHECK).culprits(given).fix(fix))
    }

    /// "Foo needs the bar option", whose name may be any word.
    fn of_needed_option(&self, environment: &Environment) -> Option<Finding> {
        let (_, after) = self.around(NEEDS)?;
        let mut after = words(after).filter(|word| !is(word, "the"));
        let name = after.next().filter(|name| !FILLER.split(' ').chain(["a", "an", "one"]).any(|it| is(name, it)))?;
        after.next().filter(|noun| is(noun, "option"))?;
        let how = match environment.build_system {
            Some(BuildSystem::Meson) => format!(" (-D{name}=true, or =enabled for a feature)"),
            _ => String::new(),
        };
        let fix = Fix::new(format!("Turn on {name} too{how}, or go without what needs it."));
        let summary = format!("What was asked for works only with the option {name}.");
        Some(Finding::possible(CauseId::InvalidOption, summary, READ_THE_CHECK).culprit(name).fix(fix))
    }

    /// "Foo was built without threads", and "Foo must be built with Clang".
    fn of_build(&self) -> Option<Finding> {
        let is_order = |(before, _): &(&str, &str)| !before.ends_with("not") && !before.ends_with("n't");
        let (before, after) = self.around(LACKS).or_else(|| self.around(MUST_HAVE).filter(is_order))?;
        let ends = [". ", ", ", "; ", " (", " to ", " for ", " in ", " but ", " and ", " - "];
        let end = ends.iter().filter_map(|end| after.find(end)).min().unwrap_or(after.len());
        let feature = shorten(after[..end].trim_matches(['.', '!', '\'', '"', ' ']), LONGEST_FEATURE);
        let settle = "Read the check that printed it: it shows which copy or setting it looks at.";
        let is_compiler = COMPILERS.iter().any(|compiler| feature.split(" or ").any(|it| is(it, compiler)));
        if is_compiler || feature.starts_with('-') && !feature.starts_with("--") && !feature.starts_with("-D") {
            let (cause, how) = match is_compiler {
                true => (CauseId::HostCompilerUnsupported, "name it in CC and CXX"),
                false => (CauseId::InvalidOption, "add that to CFLAGS and CXXFLAGS"),
            };
            let fix = Fix::new(format!("Build with {feature}: {how}, and configure in an empty folder."));
            let summary = format!("The code's own check asks for a build with {feature}.");
            return Some(Finding::possible(cause, summary, settle).culprit(&feature).fix(fix));
        }
        let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && !FILLER.split(' ').any(|it| is(word, it));
        let named = words(before.rsplit(": ").next()?).rfind(is_name);
        let subject = named.unwrap_or("the program");
        let fix = format!(
            "Install a build of {subject} that has {feature}, or build it again with that, from an empty folder and \
             with what that needs installed first. See that no other copy is found before it."
        );
        let summary = format!("The build of {subject} that is in use lacks {feature}.");
        let finding = Finding::possible(CauseId::FeatureLeftOut, summary, settle).culprits(named).culprit(&feature);
        (!feature.is_empty()).then(|| finding.fix(Fix::new(fix)))
    }

    fn of_git(&self) -> Option<Finding> {
        self.around("not a git repository (or any|cannot describe anything|no tags can describe")?;
        let summary = "The build asks git about its sources, and this copy has no history or no tags.";
        let fix = "Build in a git clone, with its .git folder, not in a downloaded archive. In a shallow clone or a \
            fork, fetch the original's history and tags (`git fetch --unshallow --tags`).";
        let settle = "Many builds go on after this message: look for a later error.";
        Some(Finding::possible(CauseId::MissingSource, summary, settle).culprit("git").fix(Fix::new(fix)))
    }

    /// With cgo off, Go says nothing of the files that it skips: https://github.com/golang/go/issues/24068
    fn of_go(&self) -> Option<Finding> {
        let (_, after) = self.around(": undefined: ").filter(|(before, _)| before.contains(".go:"))?;
        let name = words(after).next()?;
        if GO_STANDARD.split(' ').any(|known| name.split('.').next() == Some(known)) {
            let summary = format!("The code uses {name}, which came with a later Go than this one.");
            let fix = "Install a newer Go, at least the release that go.mod names, in place of the distribution's.";
            let finding = Finding::possible(CauseId::VersionMismatch, summary, "Compare `go version` with go.mod.");
            return Some(finding.culprits([name, "Go"]).fix(Fix::new(fix)));
        }
        if let Some(module) = self.of_go_module() {
            let cgo = "If the module wraps a C library and `go env CGO_ENABLED` prints 0, install a C compiler for \
                the target, and build with CGO_ENABLED=1.";
            return Some(module.culprit(name).fix(Fix::new(cgo).by(Remedy::variable("CGO_ENABLED", "1"))));
        }
        let summary = format!(
            "Go does not find {name}. With cgo off, as in a cross build or without a C compiler, it silently skips \
             the files that import \"C\", and it always skips those for another system."
        );
        let fix = "If `go env CGO_ENABLED` prints 0, install a C compiler for the target, and build with \
            CGO_ENABLED=1. If not, the code needs a newer Go, another version of the package that has the name, or \
            another system or CPU; in code of your own, look for a slip.";
        let settle = format!("Search for the file that defines {name}, and see what keeps it out of the build.");
        let finding = Finding::possible(CauseId::FeatureLeftOut, summary, settle).culprits([name, "CGO_ENABLED"]);
        Some(finding.fix(Fix::new(fix).by(Remedy::variable("CGO_ENABLED", "1"))))
    }

    /// A module that Go has downloaded compiled once, with the Go and the other modules of its day.
    fn of_go_module(&self) -> Option<Finding> {
        let (file, _) = self.around(".go:")?;
        let (module, _) = file.split_once("pkg/mod/")?.1.split_once('@')?;
        let fix = format!(
            "Update {module} (`go get -u {module}`), or build with the Go and the versions that the project's go.mod \
             names."
        );
        let summary = format!("The module {module} does not compile with this Go, or with the modules beside it.");
        let settle = "Compare `go version` with the `go` line of that module's go.mod.";
        Some(Finding::possible(CauseId::ApiMismatch, summary, settle).culprit(module).fix(Fix::new(fix)))
    }
}

/// "--without-foo to disable", and the like.
fn is_way_round((_, after): (&str, &str)) -> bool {
    ["disable", "ignore", "skip", "override", "build without"].iter().any(|verb| after.starts_with(verb))
}

fn is(word: &str, known: &str) -> bool {
    word.eq_ignore_ascii_case(known)
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let marks = [' ', '\'', '"', '`', ',', '(', ')'];
    text.split(marks).map(|word| word.trim_end_matches(['.', ':', '!'])).filter(|word| !word.is_empty())
}

/// `--with-foo`, `FOO_BAR` or `-DFOO_BAR=ON`.
fn is_option(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    let name = name.strip_prefix("-D").unwrap_or(name);
    let is_upper = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    name.len() > 3 && (name.starts_with("--") || name.contains('_') && name.chars().all(is_upper))
}
