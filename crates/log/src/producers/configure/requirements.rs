//! Package managers that find nothing to install: pip, uv, conda, cargo, apt, dnf and others.

use crate::line::Line;
use crate::pattern::Match;
use crate::window::Window;
use crate::{Event, Unsatisfied, Version, path, words};

const MOST_NAMES: usize = 12;
const LINES_OF_REASON: usize = 12;
const LONGEST_REASON: usize = 260;
/// pip may name yanked releases in between.
const LINES_TO_VERDICT: usize = 2;
const SATISFIES_NONE: &str = "version that satisfies the requirement ";

rows!(pub static WORDINGS: Event = |m| {
    "unmet build dependencies: {..}" => Event::BuildDependenciesUnmet { names: debian_names(m.get(0)) },
    "{} is needed by " => Event::BuildDependenciesUnmet { names: vec![needed_by_rpm(m.line)?.to_owned()] },
    "nothing provides requested {..}" | "no match for argument: {..}" | "no matching package to install: {..}"
        | "package {} has no installation candidate" | "unable to locate package {..}" | "error: target not found: {..}"
        => Event::NotInRepositories { name: rpm_name(m.get(0)).to_owned() },
    "packagesnotfounderror" | "resolvepackagenotfound"
        => Event::NotInRepositories {
            name: m.window.ahead(3).find_map(|line| line.text.strip_prefix("- ").map(str::to_owned))?,
        },
    "nothing provides {..}" | "requires {..}, but none of the providers"
        | "depends: {} {..}but it is not going to be installed" | "depends: {} {..}but it is not installable"
        => unsatisfiable(m.get(0).split(" needed by").next()?, Unsatisfied::Uninstallable),
    "trying to overwrite {}, which is also in package {}"
        => unsatisfiable(m.get(0), Unsatisfied::SharedFile { owner: m.own(1) }),
    "file {} from install of {} conflicts with file from package {}"
        => unsatisfiable(m.get(1), Unsatisfied::SharedFile { owner: m.own(2) }),

    "could not find a version that satisfies the requirement {..}" => {
        let wrapped = m.window.ahead(1).find(|next| next.starts("(from versions"));
        no_release(&format!("{} {}", m.get(0), wrapped.map_or(String::new(), |next| next.text.clone())), m.window)
    },
    "ignored the following versions that require a different python" => {
        let verdict = m.window.ahead(LINES_TO_VERDICT).find(|next| next.has(SATISFIES_NONE))?;
        no_release(verdict.after(SATISFIES_NONE)?, m.window)
    },
    "no matching distribution found for {}"
        => unsatisfiable(m.get(0), Unsatisfied::NoRelease { offered: None, python: None }),
    "{} is not a supported wheel on this platform"
        => unsatisfiable(path::file_name(m.get(0)), Unsatisfied::ForeignWheel),
    "cannot install {..} because these package versions have conflicting"
        => unsatisfiable(m.get(0), Unsatisfied::Conflict { with: pips_reasons(m) }),
    "no solution found when resolving" => absent_release(m),
    "no solution found when resolving" | "unsatisfiableerror" | "could not solve for environment specs"
        | "eresolve unable to resolve" | "eresolve could not resolve"
        => unsatisfiable("", Unsatisfied::Conflict { with: reason_below(m).into_iter().collect() }),
    "failed to select a version for the requirement {}" | "failed to select a version for {}"
        => unsatisfiable(m.get(0), Unsatisfied::Conflict { with: reason_below(m).into_iter().collect() }),
});

fn unsatisfiable(requirement: &str, reason: Unsatisfied) -> Event {
    Event::Unsatisfiable { requirement: requirement.to_owned(), reason }
}

/// `a` and `b | c` of `a (>= 1) b:native | c`.
fn debian_names(list: &str) -> Vec<String> {
    let (mut names, mut is_choice) = (Vec::<String>::new(), false);
    for word in list.split_whitespace() {
        if word.starts_with(|c: char| c.is_ascii_alphanumeric()) && !word.ends_with([')', ']', '>']) {
            let name = word.split(':').next().unwrap_or(word);
            match names.last_mut().filter(|_| is_choice) {
                Some(others) => others.extend([" | ", name]),
                None => names.push(name.to_owned()),
            }
        }
        is_choice = word == "|";
    }
    names.truncate(MOST_NAMES);
    names
}

/// The name stands first, before any version.
fn needed_by_rpm(line: &Line) -> Option<&str> {
    line.after("failed dependencies:").unwrap_or(&line.text).split_whitespace().next()
}

/// `pkgconfig(zlib)` of `(pkgconfig(zlib) >= 1.2 with ...)`.
fn rpm_name(requirement: &str) -> &str {
    requirement.trim_start_matches(['(', '\'']).split([' ', '\'']).next().unwrap_or(requirement)
}

/// `torch==1.7 (from versions: 2.0, 2.1)`.
fn no_release(rest: &str, window: &Window) -> Option<Event> {
    let listed = rest.split_once("(from versions: ").and_then(|(_, list)| list.split(')').next()?.rsplit(", ").next());
    let is_numbered = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    // A lone 0.0.1 only holds the name.
    let is_release = |newest: &&str| is_numbered(newest) && newest.strip_prefix("0.0.1").is_none_or(is_numbered);
    let offered = listed.filter(is_release).map(|newest| newest.trim_end_matches([',', ' ']).to_owned());
    let requirement = rest.split([' ', ';']).next()?;
    let mut lines = [window.line()].into_iter().chain(window.behind(LINES_TO_VERDICT));
    let python = lines.find_map(|line| python_for(requirement, offered.is_some(), &line));
    Some(unsatisfiable(requirement, Unsatisfied::NoRelease { offered, python }))
}

/// pip lists `1.2 Requires-Python <3.12; ...` for all the packages of a run together, and sorts that as text.
fn python_for(requirement: &str, has_others: bool, line: &Line) -> Option<String> {
    let list = line.after("require a different python version: ")?.split("; ");
    let mut releases = list.filter_map(|entry| entry.split_once(" Requires-Python "));
    let (_, python) = match requirement.split_once("==") {
        Some((_, pin)) => releases.find(|(release, _)| *release == pin)?,
        None if has_others => return None,
        None => {
            let numbered = releases.filter_map(|(release, python)| Some((Version::parse(release)?, python)));
            numbered.max_by(|(one, _), (other, _)| one.compare(other)).map(|(_, python)| ("", python))?
        }
    };
    Some(python.to_owned())
}

/// uv words a release that does not exist, or has no wheel for this system, as it does a conflict.
fn absent_release(found: &Match) -> Option<Event> {
    let reason = reason_below(found)?;
    let unlisted = reason.split_once("there is no version of ").and_then(|(_, rest)| rest.split(' ').next());
    let unbuilt = || reason.split_once(" has no wheels with")?.0.rsplit(' ').next();
    Some(unsatisfiable(unlisted.or_else(unbuilt)?, Unsatisfied::NoRelease { offered: None, python: None }))
}

fn pips_reasons(found: &Match) -> Vec<String> {
    let reasons = found.window.ahead(LINES_OF_REASON).filter(|line| line.has_any(&[" depends on ", "user requested"]));
    reasons.map(|line| line.shown.clone()).collect()
}

fn reason_below(found: &Match) -> Option<String> {
    let below = found.window.ahead(LINES_OF_REASON).skip_while(Line::is_blank).take_while(|line| !line.is_blank());
    let reason = below.map(|line| line.shown.clone()).collect::<Vec<_>>().join(" ");
    (!reason.is_empty()).then(|| words::shorten(&reason, LONGEST_REASON))
}
