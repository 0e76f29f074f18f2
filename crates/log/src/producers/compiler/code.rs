//! What compilers say about names, types and calls, after the place and the word "error".

use super::dialect::warning_tag;
use crate::CodeProblem;
use crate::line::{Line, first_quoted};
use crate::pattern::{Match, last_name};

/// A note stands within this many lines of its error.
const NOTE_REACH: usize = 8;
/// Of the identifiers that one message quotes.
const MOST_NAMES: usize = 24;
/// Python's accessors that can no longer be assigned to.
const PYTHON_ACCESSORS: [&str; 3] = ["Py_TYPE", "Py_SIZE", "Py_REFCNT"];

rows!(pub static CPU_FEATURES: CodeProblem = |m| {
    "inlining failed in call to {..}target specific" | "inlining failed in call to {..}optimization options mismatch"
        => needs_feature(last_function(m.get(0)), None),
    "always_inline function {} requires target feature {}" | "{} needs target feature {}"
        => needs_feature(m.get(0), m.optional(1)),
    "no such instruction: {}" | "selected processor does not support {}" | "invalid instruction mnemonic {}"
        | "unsupported instruction {}" | "unrecognized opcode{..} '{..}'" | "{} needs isa option"
        => needs_feature(first_quoted(&m.line.text).unwrap_or(m.get(0)), None),
    "operand type mismatch for {}" | "suffix or operands invalid for {}" | "operand size mismatch for {}"
        | "bad register name {}" | "unknown mnemonic {}" | "unknown architectural extension {}"
        => needs_feature(m.get(0), None),
    "impossible constraint in 'asm'" | "unknown register name {}" | "invalid output constraint {}"
        | "inconsistent operand constraints" => needs_feature("inline-assembly", None),
    "{} is not supported on this target" | "attribute {} argument 'target' is unknown"
        | "attribute(target('{}')) is unknown" | "unknown feature {} in" => needs_feature(m.get(0), None),
    "only meant to be used on x86" | "neon intrinsics not available" | "vector return without {} enabled"
        => needs_feature(if m.line.has("neon") { "NEON" } else { "x86" }, None),
    "instruction requires: {}" | "'{} instruction set not enabled" | "{} support not enabled"
        => needs_feature(m.get(0), m.optional(0)),
});

// Errors that a missing standard header causes without naming what it declares.
rows!(pub static DISGUISED: CodeProblem = |m| {
    "call to 'find({..}iterator" | "call to 'count({..}iterator" | "call to 'transform({..}iterator"
        | "call to 'for_each({..}iterator" | "call to 'remove({..}iterator"
        => from_algorithm(last_function(first_quoted(&m.line.text)?)),
    "iterator{..} to 'const char*'" | "iterator{..} to 'const char *'"
        => m.window.raw_ahead().take(NOTE_REACH).any(|raw| raw.has("remove")).then(|| from_algorithm("remove")),
    "elaborated-type-specifier for a scoped enum" | "found ':' in nested-name-specifier" | "underlying type {} of"
        => fixed_width_type_in_excerpt(m),
});

rows!(pub static PROBLEMS: CodeProblem = |m| {
    "{} marked 'override', but does not override" | "{} marked 'override' but does not override" => bad_call(m),
    "is undefined in device code" | "is not allowed in device code" => unclassified(m.line),
    "no member named {} in the global" | "no type named {} in the global" | "the global scope has no {}"
        => undeclared(m),
    "{} is not a member of {}" | "{} in namespace {} does not name" | "{} has not been declared in {}"
        | "no member named {} in namespace {}" | "no type named {} in namespace {}"
        | "no template named {} in namespace {}" | "no member named {} in {}" | "no type named {} in {}"
        | "{} in 'class {..}' does not name a" | "{}: is not a member of {}" => member(m, m.get(1), m.get(0)),
    "^c2039" => member(m, m.line.text.split('\'').nth(3)?, m.line.text.split('\'').nth(1)?),
    "^'{..}' {..}aka '{..} has no member named {}" => member(m, m.get(0), m.get(3)),
    "{} has no member named {}" | "{} has no member class {}" | "{} has no member {}" | "{} has no field {}"
        | "{} has no non-static data member named {}" => member(m, m.get(0), m.get(1)),
    "field designator {} does not refer to any field in type {}" => member(m, m.get(1), m.get(0)),
    "{} was not declared" | "{} has not been declared" | "{} does not name a t" | "undeclared identifier {}"
        | "^{} undeclared" | "unknown type name {}" | "identifier {} is undefined" | "no template named {}"
        | "{} is not a template" | "{}: is not a class or namespace" | "unknown field {} specified"
        | "{} is not a namespace-name" | "^c2065{..}: {}" | "^c3861{..}: {}" | "^c2653{..}: {}"
        | "there are no arguments to {} that depend" => undeclared(m),
    "incomplete type is not allowed" => unclassified(m.line),
    "has incomplete type '{..}'" | "uses undefined class {}" | "uses undefined struct {}"
        => CodeProblem::IncompleteType { name: m.own(0) },
    // gcc quotes the variable after its type.
    "aggregate {} has incomplete type" | "variable {} has initializer but incomplete"
        => CodeProblem::IncompleteType { name: m.get(0).rsplit_once(' ').map_or(m.get(0), |it| it.0).to_owned() },
    "name followed by '::' must be" => scope_in_excerpt(m),
    "name must be a namespace name" => namespace_in_excerpt(m),
    "lvalue required as" | "expression is not assignable" => assigned_accessor(m),
    "matches these operands" | "more than one conversion function from" => half_arithmetic(m),
    "{} has incomplete type" | "incomplete type {}" | "storage size of {} isn't known"
        | "implicit instantiation of undefined template {}" | "incomplete typedef {}" | "undefined type {}"
        | "incomplete definition of type {}" => CodeProblem::IncompleteType { name: m.own(0) },
    "too few arguments to function call" | "too many arguments to function call" | "too few arguments in function call"
        | "too many arguments in function call"
        => called_function(m).or_else(|| library_call_in_excerpt(m))
            .map_or_else(|| unclassified(m.line), |name| CodeProblem::BadCall { name }),
    "macro {} passed {} argument" | "macro {} requires {} argument" | "no declaration matches {}"
        | "object of abstract class type {}" | "of abstract type {}" | "abstract class type {}"
        | "out-of-line definition of {} does not match" | "no matching function for call to {}"
        | "no matching member function for call to {}" | "too few arguments to function {}"
        | "too many arguments to function {}" | "no instance of overloaded function {}"
        | "no instance of function template {}" | "no matching constructor for initialization of {}"
        | "call to {} is ambiguous" | "call of overloaded {} is" | "no instance of constructor {}" | "^c2660: {}"
        | "^c2664: {}" => bad_call(m),
    "redefinition of {}" | "conflicting types for {}" | "conflicting declaration of c function {}"
        | "incompatible with that of previous function {}" | "redeclaration of {}"
        | "conflicting declaration {}" | "{} has already been de"
        | "declaration of {} follows non-static" | "ambiguating new declaration of {}"
        => CodeProblem::Conflict { name: last_function(m.get(0)).to_owned() },
    // Some warnings are errors by default, with no -Werror.
    "[-w{}]" => unclassified(m.line),
});

/// Whether only a C or C++ compiler would say it, for a paste that has lost the place.
pub fn is_in_compilers_words(message: &Line) -> bool {
    const WORDS: &str = "no matching function|no matching member|no matching constructor|no matching conversion|\
        no instance of|conflicting types|conflicting declaration|redefinition of '|arguments to function|constexpr|\
        consteval|constant expression|specialization|template argument|static assertion failed|static_assert|\
        invalid conversion from|cannot convert '|no match for 'operator|no viable |' is ambiguous|deleted function|\
        incompatible pointer type|expected primary-expression|expected expression|expected unqualified-id|\
        invalid operands to|__device__ function|discards qualifiers";
    // git finds names ambiguous too.
    message.has_one_of(WORDS) && !message.has("refname")
}

/// A message in words that no table has.
pub fn unclassified(message: &Line) -> CodeProblem {
    let quoted = message.text.split('\'').skip(1).step_by(2);
    let names = quoted.flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != ':'));
    let lenience = match warning_tag(message) {
        // GCC 15 puts this tag on any error in a template that is never instantiated.
        Some(warning @ "template-body") => Some(format!("-Wno-{warning}")),
        Some(warning) => Some(format!("-Wno-error={warning}")),
        None if message.has("[-fpermissive]") => Some("-fpermissive".to_owned()),
        None => offered_flag(message),
    };
    let names = names.filter(|name| !name.is_empty()).take(MOST_NAMES).map(str::to_owned).collect();
    CodeProblem::Other { message: message.text.clone(), names, lenience }
}

/// "This check can be disabled with the option '-fno-range-check'", and the like.
fn offered_flag(message: &Line) -> Option<String> {
    let rest = ["with the option ", "enable with ", "use ", "compile with ", "requires "]
        .iter()
        .find_map(|lead| message.after(lead))?;
    let flag = rest.trim_start_matches('\'').split([' ', '\'', ')', ',']).next()?.trim_end_matches('.');
    let is_plain = flag.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    (flag.starts_with("-f") && is_plain).then(|| flag.to_owned())
}

fn bad_call(found: &Match) -> CodeProblem {
    CodeProblem::BadCall { name: last_function(found.get(0)).to_owned() }
}

fn from_algorithm(function: &str) -> CodeProblem {
    CodeProblem::Undeclared { name: format!("std::{function}"), header: Some("algorithm".into()) }
}

fn scope_in_excerpt(found: &Match) -> Option<CodeProblem> {
    let code = found.window.ahead(1).next()?;
    let (scope, _) = code.words().find_map(|word| word.split_once("::"))?;
    Some(CodeProblem::Undeclared { name: scope.to_owned(), header: None })
}

fn namespace_in_excerpt(found: &Match) -> Option<CodeProblem> {
    let code = found.window.ahead(1).next()?;
    let name = code.after("using namespace ")?.split(';').next()?;
    Some(CodeProblem::Undeclared { name: name.to_owned(), header: None })
}

fn assigned_accessor(found: &Match) -> Option<CodeProblem> {
    let code = found.window.ahead(1).next()?;
    let name = PYTHON_ACCESSORS.into_iter().find(|name| code.text.contains(name))?;
    Some(CodeProblem::BadCall { name: name.to_owned() })
}

/// Old GPU targets have no operators for the 16-bit floating types.
fn half_arithmetic(found: &Match) -> Option<CodeProblem> {
    let mut lines = found.window.ahead(1).chain([found.line.clone()]);
    let name = lines.find_map(|line| ["__nv_bfloat16", "__half"].into_iter().find(|name| line.has(name)))?;
    Some(CodeProblem::BadCall { name: format!("{name} arithmetic") })
}

fn undeclared(found: &Match) -> CodeProblem {
    let name = if found.line.starts_any(&["c2065", "c3861", "c2653"]) {
        first_quoted(&found.line.text).unwrap_or(found.get(1))
    } else {
        found.get(0)
    };
    CodeProblem::Undeclared { name: name.to_owned(), header: noted_header(name, found) }
}

fn noted_header(name: &str, found: &Match) -> Option<String> {
    let note =
        found.window.raw_ahead().take(NOTE_REACH).find(|raw| raw.has("is defined in header") && raw.has(name))?;
    Some(note.line().after("in header '<")?.split('>').next()?.to_owned())
}

/// `enum class E : uint8_t` without <cstdint> gets errors that never name the type.
fn fixed_width_type_in_excerpt(found: &Match) -> Option<CodeProblem> {
    let is_fixed_width = |word: &&str| word.contains("int") && word.ends_with("_t");
    let name = found.window.ahead(3).find_map(|line| line.words().find(is_fixed_width).map(str::to_owned))?;
    Some(CodeProblem::Undeclared { name, header: None })
}

/// clang names the function only in its note.
fn called_function(found: &Match) -> Option<String> {
    let note =
        found.window.raw_ahead().take(NOTE_REACH).find(|raw| raw.has("note: ") && raw.has("declared here"))?.line();
    first_quoted(note.after("note:")?).map(str::to_owned)
}

/// nvcc names it nowhere, but shows the line.
fn library_call_in_excerpt(found: &Match) -> Option<String> {
    let code = found.window.ahead(1).next()?;
    let before_brackets = code.text.rsplit_once('(')?.0.split('(');
    let names = before_brackets.filter_map(|text| text.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
    let mut functions = names.filter(|name| name.contains(char::is_lowercase));
    functions.next().filter(|name| buildwhy_knowledge::library_for_identifier(name).is_some()).map(str::to_owned)
}

fn member(found: &Match, owner: &str, member: &str) -> CodeProblem {
    let owner = ["const ", "class ", "struct ", "union "]
        .iter()
        .fold(owner, |name, word| name.strip_prefix(word).unwrap_or(name));
    if let Some(year) = member_since(member).filter(|_| owner.starts_with("std::") && owner != "std::ranges") {
        return CodeProblem::NeedsStandard { standard: format!("c++{year}") };
    }
    if owner == "std" || (owner.starts_with("std::") && !owner.contains('<')) {
        return CodeProblem::Undeclared { name: format!("{owner}::{member}"), header: noted_header(member, found) };
    }
    CodeProblem::NoMember { owner: owner.to_owned(), member: member.to_owned() }
}

/// Members that the standard containers and strings gained late.
fn member_since(member: &str) -> Option<u8> {
    match member {
        "try_emplace" | "insert_or_assign" | "extract" => Some(17),
        "contains" | "starts_with" | "ends_with" => Some(20),
        "append_range" | "resize_and_overwrite" => Some(23),
        _ => None,
    }
}

/// The name in a declaration such as `__m256 _mm256_add_ps(__m256, __m256)`.
pub fn last_function(text: &str) -> &str {
    let name = text.split('(').next().unwrap_or(text).trim_end_matches([':', ' ', '\'']);
    last_name(name).trim_start_matches(['*', '&'])
}

fn needs_feature(name: &str, feature: Option<String>) -> CodeProblem {
    CodeProblem::NeedsCpuFeature { name: name.split(' ').next().unwrap_or(name).to_owned(), feature }
}

// Messages that are warnings unless the build makes them fatal, for when the tag that says so is cut off.
wordings!(pub static ONLY_WARNINGS: &'static str = |m| {
    "unused variable" | "unused parameter" | "unused function" | "set but not used" | "defined but not used"
        => "unused",
    "is deprecated" => "deprecated-declarations",
    "array subscript{..}is {..}" => (!m.line.has("not an integer")).then_some("array-bounds"),
    "used uninitialized" => "maybe-uninitialized",
    "comparison of integer expressions" | "comparison between signed and unsigned" => "sign-compare",
    "may fall through" => "implicit-fallthrough",
    "output may be truncated" | "output truncated" => "format-truncation",
    "specified bound" | "into a region of size" => "stringop-overflow",
    "ignoring return value" => "unused-result",
    "format not a string literal" => "format-security",
    "may be used after" | "used after '" => "use-after-free",
    "possibly dangling reference" => "dangling-reference",
});
