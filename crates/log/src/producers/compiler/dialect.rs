//! What compilers say of code that was written for another standard, or for a more lenient compiler.

use super::code::last_function;
use crate::line::{Line, first_quoted};
use crate::pattern::Match;
use crate::{CodeEdit, CodeProblem, Construct};

/// A note stands within this many lines of its error, excerpts included.
const NOTE_REACH: usize = 8;
const C23_KEYWORDS: &[&str] =
    &["bool", "true", "false", "nullptr", "constexpr", "thread_local", "static_assert", "alignas", "alignof"];
/// Everyday names that `using namespace std` brings in since C++17.
const CXX17_NAMES: &[&str] = &["byte", "data", "size", "empty", "sample", "clamp", "apply", "any", "optional", "gcd"];
/// The same, since C++20.
const CXX20_NAMES: &[&str] = &["identity", "lerp", "span", "format", "midpoint", "barrier", "ssize"];
/// The same, since C++11.
const CXX11_NAMES: &[&str] =
    &["array", "hash", "function", "shared_ptr", "tuple", "end", "begin", "next", "prev", "ref"];

rows!(pub static WORDINGS: CodeProblem = |m| {
    "{} cannot be defined via 'typedef'" | "cannot use keyword {} as" | "typedef redefinition{..}'bool'"
        | "{} is a keyword with '-std=c23'" | "{} is a keyword in c23"
        => c23_keyword(first_quoted(&m.line.text).unwrap_or("bool")),
    "expected identifier before {}" | "expected identifier or '(' before {}"
        | "expected ';', identifier or '(' before {}"
        => (C23_KEYWORDS.contains(&m.get(0)) && !is_cxx(m)).then(|| c23_keyword(m.get(0))),
    "'constexpr' in empty declaration" | "expected expression before 'constexpr'"
        | "'constexpr' can only be used in variable declarations" | "function parameter cannot be constexpr"
        => m.window.line().has(".c:").then(|| c23_keyword("constexpr")),
    "two or more data types in declaration specifiers"
        => excerpt(m).is_none_or(|code| code.has("bool")).then(|| c23_keyword("bool")),
    "macro 'unreachable' passed" | "macro 'unreachable' requires" => c23_keyword("unreachable"),
    "too many arguments to function {}; expected 0" => (!is_declared_void(m)).then(|| empty_parameters(m.optional(0))),
    "too many arguments to function {}" => is_unprototyped(m).then(|| empty_parameters(m.optional(0))),
    "number of arguments doesn't match prototype" => empty_parameters(None),
    "[-wincompatible-pointer-types" | "[-werror=incompatible-pointer-types" | " from incompatible pointer type"
        | "conflicting types for {}; have"
        => has_empty_prototype(m).then(|| empty_parameters(m.optional(0))),
    "incompatible types when {..}'_bool'" => m.line.has("*'").then(|| older("gnu17", Construct::FalseAsPointer)),

    "c++17 does not allow 'register'" | "c++1z does not allow 'register'" => older("c++14", Construct::Register),
    "does not allow dynamic exception" => older("c++14", Construct::ThrowList),
    "c++17 does not allow {..}" | "c++1z does not allow {..}" => older("c++14", Construct::Unnamed),
    "comparison object must be invocable as const" => older("c++14", Construct::MutableComparator),
    "reference to {} is ambiguous" => taken_name(m.get(0)),
    "template-id not allowed for" => older("c++17", Construct::TemplateIdAsConstructor),
    "cannot convert {..}from 'const char [{..}to 'char *'" => older("c++17", Construct::LiteralAsMutable),
    "'const char8_t" => older("c++17", Construct::Char8),
    "[-wc++11-narrowing" | "[-wnarrowing]" => older("c++98", Construct::Narrowing),
    "requires a space between literal and" | "unable to find string literal operator"
        => is_macro_after_literal(m).then(|| older("c++98", Construct::MacroAfterLiteral)),
    "cannot convert 'bool' to '{..}*'" | "*' with an rvalue of type 'bool'"
        => older("c++98", Construct::FalseAsPointer),

    "boz literal constant" => older("legacy", Construct::BozConstant),
    "type mismatch in argument{..}" | "rank mismatch in argument{..}" | "mismatch between actual argument{..}"
        | "actual argument contains too few elements" => older("legacy", Construct::ArgumentMismatch),
    "deleted feature: " | "legacy extension: " => older("legacy", Construct::DeletedFortran),

    "^'asm' undeclared" | "undeclared identifier 'asm'" | "implicit declaration of function 'typeof'"
        | "undeclared function 'typeof'" => needs_c("gnu11"),
    "function 'static_assert' is invalid in c99" => needs_c("c11"),
    "implicit declaration of function {}" | "call to undeclared function {}" | "call to undeclared library function {}"
        | "implicitly declaring library function {}" => implicit_declaration(m),
    "non-void function {} should return a value" | "void function {} should not return a value"
        => (!is_cxx(m)).then(|| lax_c(m, m.optional(0))).flatten(),
    "implicit-int]" | "int-conversion]" | "incompatible-pointer-types]" | "incompatible-function-pointer-types]"
        | "return-mismatch]" | "declaration-missing-parameter-type]" => lax_c(m, None),

    "need 'typename' before {}" | "missing 'typename' prior to dependent type name {}"
        => mendable(m, CodeEdit::Insert { text: "typename ".into(), code: m.own(0) }),
    "explicit qualification required to use member {}"
        | "{} was not declared in this scope, and no declarations were found by argument-dependent"
        => is_member_of_base(m).then(|| mendable(m, CodeEdit::Insert { text: "this->".into(), code: m.own(0) })),
    "inlining failed in call to {..}: function body can be overwritten"
        => mendable(m, CodeEdit::MarkInline { function: unscoped(last_function(m.get(0))).to_owned() }),

    "'auto' parameter not permitted" | "parameter declared 'auto'" | "'auto' not allowed in template parameter"
        | "one-argument version of static_assert" => needs_standard("17"),
    "is a c++{} extension" | "are a c++{} extension" | "only available with '-std=c++{}'"
        | "only available with -std=c++{}" | "only available from c++{}" | "requires at least '/std:c++{}'"
        | "requires '-std=c++{}'" | "only available with '-std=gnu++{}'" => needs_standard(m.get(0)),

    "unused variable {}" | "unused function {}" | "unused parameter {}" | "{} defined but not used"
        | "{} set but not used"
        => mendable_warning(m, CodeEdit::MarkUnused { name: unscoped(last_function(m.get(0))).to_owned() }),
    "format not a string literal and no format" | "format string is not a string literal (potentially"
        => mendable_warning(m, CodeEdit::LiteralFormat),
    "declaration isn't a prototype" | "without a prototype is deprecated"
        => mendable_warning(m, CodeEdit::VoidParameters),
    "[-werror={}]" | "[-werror,-w{}]" | "[-werror,{}]"
        => CodeProblem::WarningMadeFatal { warning: fatal_warning(m.line) },
    // A paste may lose the tag.
    "from incompatible pointer type" => untagged(m, "incompatible-pointer-types"),
    "makes pointer from integer" | "makes integer from pointer" => untagged(m, "int-conversion"),
    "c2220" => CodeProblem::WarningMadeFatal { warning: following_warning(m) },
    "[-werror{..}" | "was declared but never referenced" | "was set but never used"
        | "warning treated as error" => CodeProblem::WarningMadeFatal { warning: None },

    "unknown type name 'inline'" | "unknown type name 'restrict'" | "comments are not allowed in iso c90"
        => needs_c("c99"),
    "only allowed in c99" => needs_c("gnu99"),
    "'concept' does not name a type" | "unknown type name 'concept'" | "'consteval' does not name"
        | "'requires' does not name" => needs_standard("20"),
    "'constexpr' does not name a type" | "unknown type name 'constexpr'" | "'nullptr' was not declared"
        | "not allowed in c++98" | "in c++98 {} must be initialized" => needs_standard("11"),
    "requires compiler flag '/std:c++{}'" | "available only with c++{}"
        | "incompatible with c++ standards before c++{}" => needs_standard(m.get(0)),
    "c++ 20{} standard" | "c++{..}" | "c++ {..}" => stated_standard(m.line),
    "is not a member of 'std" | "in namespace 'std" | "has not been declared" | "does not name a type"
        => noted_standard(m),
});

// Warnings that name the cause of a vague error soon after them.
wordings!(pub static FOREWARNINGS: CodeProblem = |m| {
    "implicit declaration of function {}" => implicit_declaration(m),
    "is a c++{} extension" | "are a c++{} extension" | "only available with '-std=c++{}'"
        | "only available with -std=c++{}" | "is a keyword in c++{}" | "changes meaning in c++{}"
        | "available only with c++{}" => needs_standard(m.get(0)),
});

pub fn older(standard: &str, construct: Construct) -> CodeProblem {
    CodeProblem::NeedsOlderStandard { standard: standard.to_owned(), construct }
}

fn c23_keyword(word: &str) -> CodeProblem {
    older("gnu17", Construct::Keyword(word.to_owned()))
}

fn empty_parameters(function: Option<String>) -> CodeProblem {
    older("gnu17", Construct::EmptyParameters(function))
}

fn taken_name(name: &str) -> Option<CodeProblem> {
    let (_, last) = [(CXX20_NAMES, "c++17"), (CXX17_NAMES, "c++14"), (CXX11_NAMES, "c++98")]
        .into_iter()
        .find(|(names, _)| names.contains(&name))?;
    Some(older(last, Construct::TakenName(name.to_owned())))
}

fn needs_c(standard: &str) -> CodeProblem {
    CodeProblem::NeedsStandard { standard: standard.to_owned() }
}

fn is_cxx(found: &Match) -> bool {
    found.window.line().has_any(&[".cpp:", ".cc:", ".cxx:", ".hpp:", ".hh:", ".cu:", ".hip:"])
}

fn unscoped(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// The line of source that the compiler shows below its message.
fn excerpt(found: &Match) -> Option<Line> {
    found.window.ahead(1).find(Line::is_excerpt)
}

/// The lines below an error, up to the next one.
fn notes(found: &Match) -> impl Iterator<Item = Line> {
    found.window.ahead(NOTE_REACH).take_while(|line| !line.has(": error:"))
}

/// The warning's name in a closing `[-Wname]`, `[-Werror=name]` or `[-Werror,-Wname]`.
pub fn warning_tag(message: &Line) -> Option<&str> {
    let tag = message.text.rsplit_once("[-W")?.1.split(']').next()?;
    let name = ["error=", "error,-W", "error,"].iter().find_map(|start| tag.strip_prefix(start)).unwrap_or(tag);
    name.split(',').next().filter(|name| !name.is_empty() && *name != "error")
}

fn fatal_warning(message: &Line) -> Option<String> {
    warning_tag(message).filter(|_| message.has("[-werror")).map(str::to_owned)
}

fn mendable(found: &Match, edit: CodeEdit) -> CodeProblem {
    CodeProblem::Mendable { message: found.line.text.clone(), edit, warning: fatal_warning(found.line) }
}

fn mendable_warning(found: &Match, edit: CodeEdit) -> Option<CodeProblem> {
    fatal_warning(found.line).map(|_| mendable(found, edit))
}

fn lax_c(found: &Match, name: Option<String>) -> Option<CodeProblem> {
    let warning = warning_tag(found.line)?.to_owned();
    Some(CodeProblem::LaxC { warning, name, header: None, is_asked_for: found.line.has("[-werror") })
}

fn untagged(found: &Match, warning: &str) -> CodeProblem {
    CodeProblem::LaxC {
        warning: warning.to_owned(),
        name: None,
        header: None,
        is_asked_for: found.line.has("[-werror"),
    }
}

/// MSVC prints the warning below the error that it causes.
fn following_warning(found: &Match) -> Option<String> {
    let next = found.window.ahead(1).next()?;
    Some(format!("C4{}", next.after("warning c4")?.split(':').next()?))
}

fn implicit_declaration(found: &Match) -> CodeProblem {
    let offered = |note: Line| {
        let header = note.after("note: include")?.split_once('<')?.1.split_once('>')?.0;
        note.text.contains(found.get(0)).then(|| header.to_owned())
    };
    CodeProblem::LaxC {
        warning: "implicit-function-declaration".into(),
        name: found.optional(0),
        header: notes(found).find_map(offered),
        is_asked_for: found.line.has("[-werror"),
    }
}

/// C23 reads `f()` as `f(void)`, and gcc then shows the type so.
fn has_empty_prototype(found: &Match) -> bool {
    let shows_void = |line: &Line| line.has("(void)'");
    !is_declared_void(found)
        && (shows_void(found.line) || notes(found).any(|line| line.has("note:") && shows_void(&line)))
}

/// The source itself says `(void)`, so no standard would take arguments for it.
fn is_declared_void(found: &Match) -> bool {
    let name = found.get(0);
    let says_so = |code: &str| code.contains(&format!("{name}(void)")) || code.contains(&format!("{name})(void)"));
    !name.is_empty() && notes(found).any(|line| line.is_excerpt() && says_so(&line.text.replace(' ', "")))
}

/// Old C declares a function, or more often a pointer to one, with `()`.
fn is_unprototyped(found: &Match) -> bool {
    let name = found.get(0);
    let shows = |line: Line| {
        line.text.contains(&format!("(*{name})")) || line.text.replace(' ', "").contains(&format!("{name}();"))
    };
    found.window.line().has(".c:") && notes(found).any(shows)
}

/// A suffix of the program's own starts with an underscore, and the library's are in lower case.
fn is_macro_after_literal(found: &Match) -> bool {
    let suffix = found.line.text.split_once("operator").map(|(_, rest)| rest.trim_start_matches([' ', '\'']));
    let suffix = suffix.map(|rest| rest.trim_start_matches("operator").trim_start_matches('\''));
    suffix.is_none_or(|suffix| suffix.starts_with(|c: char| c.is_ascii_uppercase()) || suffix.starts_with("__"))
}

fn is_member_of_base(found: &Match) -> bool {
    found.line.has("dependent base") || notes(found).any(|line| line.has("use 'this->"))
}

/// gcc notes when a standard name exists only in a later standard.
fn noted_standard(found: &Match) -> Option<CodeProblem> {
    let note = found.window.raw_ahead().take(NOTE_REACH / 2).find(|raw| raw.has("only available from C++"))?;
    needs_standard(note.line().after("only available from c++")?)
}

fn needs_standard(year: &str) -> Option<CodeProblem> {
    let year = crate::command::final_year(year.get(..2)?);
    matches!(year, "11" | "14" | "17" | "20" | "23" | "26")
        .then(|| CodeProblem::NeedsStandard { standard: format!("c++{year}") })
}

/// A header's own check, such as `#error C++17 is required`. The newest standard named is the one asked for.
fn stated_standard(message: &Line) -> Option<CodeProblem> {
    let asks = message.has_any(&[
        "require",
        "need",
        "at least",
        "or later",
        "or newer",
        "not supported",
        "must",
        "minimum",
        "enable",
    ]);
    let years = message.lower.match_indices("c++").map(|(at, _)| message.lower[at + 3..].trim_start());
    let years = years.map(|year| {
        year.strip_prefix("20").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(year)
    });
    years.filter(|year| needs_standard(year).is_some()).max().filter(|_| asks).and_then(needs_standard)
}
