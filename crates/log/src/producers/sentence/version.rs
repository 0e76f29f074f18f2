//! "Foo needs Bar 2.1 or newer", in its many forms.

use super::absence::is_known;
use super::bounds::{Part, number, part, range, refused_side};
use super::is_telling;
use crate::line::Line;
use crate::producers::advice::is_setting_name;
use crate::producers::configure::versions::{other_release, rejected};
use crate::{Event, Skew};

/// Compilers, languages and toolkits whose releases are plain numbers, as in "GCC 11".
const TOOLCHAINS: &[&str] = &[
    "gcc", "g++", "clang", "llvm", "cuda", "rocm", "hip", "python", "java", "jdk", "node", "msvc", "xcode", "compiler",
];
/// How many words may stand between a name and its number.
const REACH: usize = 8;

wordings!(pub static SHAPES: Event = |m| {
    "was removed in {} {}" | "has been removed in {} {}" => removed_in(m.get(0), m.get(1)),
    "requires a newer version of {}" | "needs a newer version of {}"
        => is_telling(m.get(0)).then(|| Event::VersionSkew { subject: m.own(0), skew: Skew::TooOld }),
    "too old" | "too new" | "or newer" | "or higher" | "or later" | "or above" | "or greater" | "at least"
        | "unsupported" | "minimum" | "must be" | "only support" | "and above" | "or lower" | "or earlier"
        | "not supported" | "not support" | "wrong version" | " >=" | "mismatch" | "not compatible" | "incompatible"
        | "require" | "need" | "older than" | "newer than" | "no longer supported" | "not match" | "upgrade" | "too low"
        | "miscompile" | "less than" | "maximum supported version" | "please install{..}, found"
        | "expected version" | "was built for"
        | "was built with" | "was built against"
        | "was compiled for" | "was compiled with" | "was compiled against" => numbered(m.line),
    "gnu make >= {} is required" | "gnu make {} or newer" | "gnu make {} or later"
        => rejected("make", None, Some(format!(">={}", number(m.get(0))?))),
    "programs are missing or too old: {..}" => Event::VersionSkew { subject: m.own(0), skew: Skew::TooOld },
    "{..} is too old" | "{..} is too new" | "{..} too old" | "{..} is too outdated" | "{..} are too outdated"
        | "{..} is outdated" => skewed(m.get(0), m.line),
    "version of {}" | "{} version" | "{} headers are incompatible"
        => (is_known(m.get(0)) && is_refusal(m.line)).then(|| other_release(m.get(0))),
    "unsupported {} version" | "untested {} version" | "wrong {} version"
        => is_telling(m.get(0)).then(|| other_release(m.get(0))),
    "{..} are incompatible" | "{..} is incompatible with" | "{..} is not compatible with"
        => m.get(0)
            .split([' ', '\'', '#'])
            .find(|word| is_telling(word) && is_known(word))
            .filter(|_| m.line.has_any(&["version", "headers"]))
            .map(other_release),
});

fn removed_in(subject: &str, release: &str) -> Option<Event> {
    let release = number(release.trim_end_matches([':', '.', ',']))?;
    is_versioned(subject).then(|| rejected(subject, None, Some(format!("<{release}"))))
}

fn is_refusal(message: &Line) -> bool {
    const REFUSALS: &str = "too old|too new|unsupported|not supported|incompatible|not compatible|mismatch|wrong |\
        newer version|older version|not match|different version";
    message.has_one_of(REFUSALS)
}

fn skewed(phrase: &str, message: &Line) -> Option<Event> {
    const MOST_WORDS: usize = 3;
    let phrase = phrase.rsplit([':', ',', '\'']).next()?;
    let words: Vec<&str> = phrase.split(' ').filter(|word| is_telling(word) || *word == "compiler").collect();
    let skew = if message.has("too new") { Skew::TooNew } else { Skew::TooOld };
    (1..=MOST_WORDS).contains(&words.len()).then(|| Event::VersionSkew { subject: words.join(" "), skew })
}

/// A name that the tables know, or else the word that stands right beside the number.
fn subject<'a>(words: &[&'a str], at: usize) -> Option<&'a str> {
    let is_named = |word: &&str| is_telling(word) && is_known(word) || is_toolchain(word);
    if words.get(at + 1) == Some(&"of") {
        return words[at + 2..].iter().copied().find(|word| is_telling(word));
    }
    let before = || words[..at].iter().rev().take(REACH).copied();
    let is_link = |word: &&str| {
        ["version", "release", "module", ">=", "at", "least"].contains(&word.to_ascii_lowercase().as_str())
    };
    // "Foo version must be", and "Foo is installed with version".
    let versioned = || before().skip_while(|word| *word != "version").find(|word| is_telling(word));
    let beside = words[..at].iter().rposition(|word| !is_link(word)).filter(|&place| is_a_name(words, place));
    let name = beside.map(|place| words[place]).or_else(|| before().find(is_named));
    let refused = || words.windows(2).find(|pair| pair[0] == "Incompatible").map(|pair| pair[1]);
    let name = name.or_else(|| refused().filter(|name| is_telling(name)));
    let name = name.or_else(|| versioned().filter(|name| name.contains(['-', '_'])))?;
    let plain = ["_VERSION", ".version", ".__version__"].iter().find_map(|end| name.strip_suffix(end));
    plain.or(Some(name)).filter(|name| !is_setting_name(name))
}

/// A plain word in lower case is more often English, unless it stands where a sentence has what it asks for.
fn is_a_name(words: &[&str], at: usize) -> bool {
    const LEADS: &str = "require need install upgrade update found least your of library package module";
    let is_asked_for = words[..at].last().is_none_or(|before| {
        let before = before.to_ascii_lowercase();
        before.ends_with("error") || LEADS.split(' ').any(|lead| before.starts_with(lead))
    });
    let is_plain = words[at].bytes().all(|byte| byte.is_ascii_lowercase());
    is_telling(words[at]) && (!is_plain || is_asked_for || is_versioned(words[at]))
}

/// Whether it is known to have releases.
pub fn is_versioned(name: &str) -> bool {
    is_known(name) || is_toolchain(name)
}

fn is_toolchain(word: &str) -> bool {
    TOOLCHAINS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// `torch` and `>=2.4` of `torch>=2.4`.
fn apart(word: &str) -> impl Iterator<Item = &str> {
    let (name, bound) = word.split_at(word.find(">=").or(word.find("<=")).filter(|_| word.contains('.')).unwrap_or(0));
    [name, bound].into_iter().filter(|part| !part.is_empty())
}

fn numbered(message: &Line) -> Option<Event> {
    let words: Vec<&str> = message.words().flat_map(apart).collect();
    let numbers: Vec<(usize, &str, Part)> =
        (0..words.len()).filter_map(|at| Some((at, number(words[at])?, part(&words, at)))).take(REACH).collect();
    // In "Python (3.x) mako module >= 0.8" and "Foo 1 requires Bar 2", the first number is not what is asked for.
    let is_aside = match numbers[..] {
        [(first, text, _), (second, ..), ..] => {
            let asks = ["requires", "needs"].contains(&words[first + 1]);
            text.ends_with(".x") || asks && subject(&words, first) != subject(&words, second)
        }
        _ => false,
    };
    let numbers = &numbers[usize::from(is_aside)..];
    // These number a GPU and a language, and no release.
    if message.has_any(&["capability", "_standard"]) {
        return None;
    }
    let &(first, text, first_part) = numbers.first()?;
    let subject = subject(&words, first)?;
    // A plain number after an unknown word is more often a count.
    let is_release = is_versioned(subject) || message.has("version");
    if !(is_release || text.contains('.') && (first_part != Part::Wanted || message.has("require"))) {
        return None;
    }
    // "Because you have CUDA >= 10.2" asks for nothing.
    if first_part != Part::Found && words[..first].windows(2).rev().take(3).any(|pair| pair == ["you", "have"]) {
        return None;
    }
    let is_absent = message.has_any(&["not found", "not find", "cannot find", "unable to find", "not installed"]);
    // A later sentence may give the release of something else.
    let is_another = |at: usize| words[at].starts_with('v') && self::subject(&words, at) != Some(subject);
    let found = numbers
        .iter()
        .find(|(at, _, part)| *part == Part::Found && !is_another(*at))
        .map(|(_, number, _)| (*number).to_owned());
    if is_absent && found.is_none() && !is_refusal(message) {
        return None;
    }
    let bound_with = |sign: char| {
        numbers.iter().find_map(|(_, number, part)| match part {
            Part::Bound(order) if order.starts_with(sign) => Some(format!("{order}{number}")),
            _ => None,
        })
    };
    let bounds = ['>', '<'].into_iter().filter_map(bound_with).reduce(|low, high| format!("{low},{high}"));
    // "2.0 and later are not supported" names the refused side, not the wanted one.
    let is_inverted =
        message.has_any(&["not supported", "unsupported"]) && !message.has_any(&["require", "need", "use "]);
    let plain =
        numbers.iter().find(|(.., part)| *part == Part::Wanted).filter(|_| found.is_some() || !is_refusal(message));
    let bound = bounds.filter(|_| !is_inverted || message.has_any(&[" than ", "prior to", "minimum", "least"]));
    let bound = refused_side(&words, numbers, message).or(bound);
    let listed = plain.and_then(|&(at, ..)| {
        let last = || {
            let list = words[at..].iter().filter(|word| !["and", "or", subject].contains(word));
            list.map_while(|word| number(word)).last().map(str::to_owned)
        };
        range(&words, at).or_else(last)
    });
    let wanted = range(&words, first).or(bound).or(listed);
    let language = ["C", "C++", "Fortran"].into_iter().find(|language| words.contains(language));
    let subject = match language {
        Some(language) if subject == language || subject == "compiler" => format!("{language} compiler"),
        _ => subject.to_owned(),
    };
    Some(match (&wanted, message.has("too old"), message.has("too new")) {
        (None, true, _) => Event::VersionSkew { subject, skew: Skew::TooOld },
        (None, _, true) => Event::VersionSkew { subject, skew: Skew::TooNew },
        _ => rejected(&subject, found, wanted),
    })
}
