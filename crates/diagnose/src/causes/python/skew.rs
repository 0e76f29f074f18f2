//! Errors of code that uses a package's function or class as some other release has it.

use buildwhy_model::{CauseId, Clue, Event, Finding, Fix};

use crate::causes::load::origin::{is_compiled_module, python_packages};
use crate::rank::with_quote;

/// An attribute is missing from these because a value is wrong.
const PLAIN_TYPES: [&str; 9] = ["NoneType", "str", "int", "float", "bool", "list", "dict", "tuple", "function"];
/// Files that only pass on their caller's arguments or lookups.
const WRAPPERS: [&str; 5] = ["module.py", "_contextlib.py", "_ops.py", "grad_mode.py", "decorators.py"];

/// What the caller expects of a function or class, and the installed one does not meet.
struct Misfit<'a> {
    owner: &'a str,
    /// The argument or attribute.
    name: &'a str,
    relation: &'static str,
    /// Which release of the owner's package would fit.
    direction: &'static str,
}

fn misfit(message: &str) -> Option<Misfit<'_>> {
    const EITHER: &str = "a newer one if that name is new there, else an older one";
    if let Some((_, call)) = message.split_once("TypeError: ") {
        let (function, rest) = call.split_once("() ")?;
        let owner = function.trim_end_matches(".__init__").trim_end_matches(".__new__");
        let (relation, direction) = match () {
            () if rest.starts_with("got an unexpected keyword") => ("does not take", EITHER),
            () => rest.starts_with("missing ").then_some(("requires", "mostly an older one"))?,
        };
        return Some(Misfit { owner, name: rest.split('\'').nth(1)?, relation, direction });
    }
    let subject = message.split_once("AttributeError: ")?.1.trim_start_matches("type object ").strip_prefix('\'')?;
    let (owner, rest) = subject.split_once('\'')?;
    let name = rest.trim_start_matches(" object").strip_prefix(" has no attribute '")?.split('\'').next()?;
    (!PLAIN_TYPES.contains(&owner)).then_some(Misfit { owner, name, relation: "lacks", direction: EITHER })
}

pub(crate) fn read(clue: Clue) -> Option<Finding> {
    let Event::Other { message } = clue.event else { return None };
    let frames = &clue.entry.related;
    let is_passed_on = frames.first().is_some_and(|innermost| WRAPPERS.iter().any(|it| innermost.ends_with(it)));
    let package = python_packages(frames).first().copied().filter(|_| !is_passed_on);
    let finding = misfit(message).map(|misfit| of_misfit(&misfit, package)).or_else(|| of_result(message, package?));
    let finding = finding.or_else(|| of_language(message)).or_else(|| of_swallowed_import(message))?;
    Some(with_quote(finding, &clue.entry.quote))
}

fn of_misfit(Misfit { owner, name, relation, direction }: &Misfit, package: Option<&str>) -> Finding {
    let user = package.unwrap_or("The calling code");
    let summary =
        format!("{user} seems written for another release of the package with {owner}, which here {relation} {name}.");
    let settle = "See whether code or settings of your own supply that object or argument; then the slip is there.";
    let fix = match package {
        Some(package) => format!(
            "Upgrade {package}. If it is up to date, install the version that it requires of the package that defines \
             {owner}: {direction}. `pip check` shows unmet requirements."
        ),
        None => format!(
            "If the calling code is not yours, update it, and install the package that defines {owner} again, in the \
             version that its requirements name or from its own submodule. If it names none, take {direction}."
        ),
    };
    let finding = Finding::possible(CauseId::VersionMismatch, summary, settle);
    finding.culprits(package).culprits([*owner, name]).fix(Fix::new(fix))
}

/// A function that gains a result breaks each caller that unpacks them all.
fn of_result(message: &str, package: &str) -> Option<Finding> {
    let direction = match message.split_once("ValueError: ")?.1 {
        said if said.starts_with("too many values to unpack") => "an older",
        said => said.starts_with("not enough values to unpack").then_some("a newer")?,
    };
    let summary = format!("{package} gets another number of results from a call than it was written for.");
    let settle = "Read the traceback's last line of code: if it unpacks a shape or your own data, the input is wrong.";
    let fix = format!(
        "If the traceback's last line of code calls another package, upgrade {package}, or install {direction} \
         version of that package. If it unpacks a shape or data, correct what you pass in."
    );
    Some(Finding::possible(CauseId::VersionMismatch, summary, settle).culprit(package).fix(Fix::new(fix)))
}

/// Code for another release of Python itself.
fn of_language(message: &str) -> Option<Finding> {
    let has = |words| message.contains(words);
    let (what, python) = match () {
        () if has("operand type(s) for |: ") && (has("'type'") || has("GenericAlias'")) => {
            ("writes a type as `A | B`", "3.10 or newer")
        }
        () if has("TypeError: 'type' object is not subscriptable") => ("writes a type as `list[A]`", "3.9 or newer"),
        // A list, dict or set, whose name has no dot, was always refused.
        () if message.split_once("mutable default <class '")?.1.split('\'').next()?.contains('.') => {
            ("has an unhashable default in a dataclass", "3.10 or older")
        }
        () => return None,
    };
    let summary = format!("The code {what}, which needs Python {python}.");
    let fix = format!("Use Python {python}, in a new virtual environment, or a release of that code for your Python.");
    let settle = "See `python --version`: with such a Python, it is a slip in the code.";
    Some(Finding::possible(CauseId::VersionMismatch, summary, settle).culprit("Python").fix(Fix::new(fix)))
}

/// Packages catch the failed import of their extension, and go on to use its name.
fn of_swallowed_import(message: &str) -> Option<Finding> {
    let name = message.split_once("NameError: name '")?.1.split('\'').next().filter(|name| is_compiled_module(name))?;
    let summary = format!("By its name, {name} is a compiled extension whose import failed without stopping the code.");
    let fix = format!(
        "Run by itself the line that imports {name}, in the traceback's last file, to see the real error. If it was \
         never built, install the package again with pip's --no-build-isolation, where its GPU compiler is found."
    );
    let settle = "Look for a warning about that import further up.";
    Some(Finding::possible(CauseId::FeatureLeftOut, summary, settle).culprit(name).fix(Fix::new(fix)))
}
