//! What an error message tells its reader to do.

use crate::line::{Line, bare};
use crate::window::Window;
use crate::{Advice, AdvisedSetting, CodeProblem, Event, Finder, words};

const LINES_BELOW: usize = 3;
const LONGEST: usize = 240;
/// What may stand before the verb.
const LEAD_INS: &[&str] = &[
    "hint: ",
    "help: ",
    "please ",
    "either ",
    "you can ",
    "you may ",
    "you should ",
    "you must ",
    "you need to ",
    "must ",
    "need to ",
    "try to ",
    "first ",
];
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "set", "use", "run", "re-run", "rerun", "pass", "add", "install", "reinstall", "uninstall", "export", "specify",
    "define", "try", "configure", "reconfigure", "rebuild", "recompile", "downgrade", "upgrade", "update", "remove",
    "delete", "disable", "enable", "unset", "build", "turn", "provide", "choose", "select", "switch", "point",
    "increase", "reduce", "decrease", "lower",
];
/// After these, the verb was a noun: "Use of X", "Build failed".
const AFTER_A_NOUN: &[&str] = &["of", "failed", "error", "errors", "step", "type", "directory", "is", "was", "has"];
/// Advice on getting more output, or on reporting the error, cures nothing.
const NO_CURE: &[&str] = &[
    "help",
    "verbose",
    "backtrace",
    "stacktrace",
    "stack trace",
    "traceback",
    "debug",
    "report",
    "details",
    "to see",
    "more info",
    "again later",
    "-x switch",
    "-e switch",
    "--trace",
    "--output-on-failure",
    "if you are certain",
];

/// Only for a script's own words: a known tool's stock advice is seldom the best.
pub fn read(event: &Event, message: &str, below: usize, window: &Window) -> Option<Advice> {
    let is_scripts_own = matches!(
        event,
        Event::Other { .. }
            | Event::NeedUnmet { .. }
            | Event::OutOfMemory { .. }
            | Event::ToolNotFound { .. }
            | Event::SourceNotFound { .. }
            | Event::VersionRejected { .. }
            | Event::VersionSkew { .. }
            | Event::PlatformUnsupported { .. }
            | Event::PackageNotFound { finder: Finder::Script | Finder::RootVariable, .. }
    );
    let is_check = message.contains("#error") || message.contains("static assertion failed");
    if is_check && matches!(event, Event::Code(CodeProblem::Other { .. })) {
        return in_text(&message.replace("#error ", ": ").replace('"', ""), true);
    }
    if !is_scripts_own {
        return None;
    }
    // Where the error is not understood, even an order in plain words is the best advice that there is.
    in_text(message, matches!(event, Event::Other { .. })).or_else(|| command_below(message, window)).or_else(|| {
        let following = window.raw_ahead().skip(below).take(LINES_BELOW).map(|raw| raw.line());
        let mut following = following.take_while(|line| !line.is_command() && !line.has("error:"));
        following.find_map(|line| in_text(line.shown.trim_start_matches(['*', ' ']), false))
    })
}

/// "Run this:", and an install or a fetch on the next line.
fn command_below(message: &str, window: &Window) -> Option<Advice> {
    let lead = message.strip_suffix(':')?;
    let command = window.ahead(LINES_BELOW).find(|line| !line.is_blank())?;
    let is_order = lead.contains(" run") && command.has_any(&[" install ", "git submodule "]);
    is_order.then(|| Advice { words: words::shorten(&format!("run {}", command.shown), LONGEST), setting: None })
}

fn in_text(text: &str, takes_prose: bool) -> Option<Advice> {
    let breaks = [". ", "! ", ": ", ", ", "; ", " - "].into_iter();
    let mut starts: Vec<usize> =
        breaks.flat_map(|mark| text.match_indices(mark)).map(|(at, mark)| at + mark.len()).collect();
    starts.push(0);
    starts.sort_unstable();
    let sentence = starts
        .into_iter()
        .find_map(|start| instruction(text[start..].trim_start_matches([' ', '*', '"']), takes_prose))
        .or_else(|| install_line(text))?;
    let setting = setting(&Line::of_text(sentence.to_owned(), 0));
    Some(Advice { words: words::shorten(sentence, LONGEST), setting })
}

/// A package manager's command, wherever the message has it.
fn install_line(text: &str) -> Option<&str> {
    const MANAGERS: [&str; 8] = ["apt", "apt-get", "dnf", "yum", "brew", "pip", "pip3", "conda"];
    let (before, after) = text.split_once(" install ")?;
    let manager = before.rsplit([' ', '"', '\'', '`', '(']).next().filter(|word| MANAGERS.contains(word))?;
    let packages = after.split(['"', '\'', '`', ')', ',']).next()?.split(". ").next()?.trim_end_matches(['.', ' ']);
    let is_set_off = before[..before.len() - manager.len()].trim_end_matches("sudo ").ends_with(['"', '\'', '`', '(']);
    let end = before.len() + " install ".len() + packages.len();
    (is_set_off && !packages.is_empty()).then(|| &text[before.len() - manager.len()..end])
}

/// The sentence that the text begins with, if it is an order that names something to type, or one in prose.
fn instruction(text: &str, takes_prose: bool) -> Option<&str> {
    let is_lead_in =
        |rest: &str, lead: &str| rest.get(..lead.len()).is_some_and(|start| start.eq_ignore_ascii_case(lead));
    let order =
        LEAD_INS.iter().fold(text, |rest, lead| if is_lead_in(rest, lead) { &rest[lead.len()..] } else { rest });
    let (verb, object) = order.split_once(' ')?;
    let is_order = VERBS.iter().any(|known| verb.eq_ignore_ascii_case(known)) || order != text && verb.starts_with('`');
    let is_noun = verb == "Build" && order == text;
    if !is_order || is_noun || AFTER_A_NOUN.contains(&object.split([' ', ':']).next()?) {
        return None;
    }
    let end = text.match_indices(". ").map(|(at, _)| at).find(|&at| !text[..at].ends_with("e.g"));
    let sentence = text[..end.unwrap_or(text.len())].trim_end_matches(['.', '!', ' ']);
    let sentence =
        if sentence.matches('"').count() % 2 == 1 { sentence.trim_end_matches(['"', '.']) } else { sentence };
    let line = Line::of_text(sentence.to_owned(), 0);
    let is_concrete = line.text.contains(['\'', '=']) || line.has(" ./") || line.words().any(is_setting_name);
    // Without "please" or the like, "Install failed" would read as an order.
    let is_prose_order = takes_prose && order != text && !line.has_any(&["try again", "rerun", "re-run"]);
    ((is_concrete || is_prose_order) && !sentence.ends_with(':') && !line.has_any(NO_CURE)).then_some(sentence)
}

/// `--with-foo`, `-DFOO` or `FOO_BAR`.
pub fn is_setting_name(word: &str) -> bool {
    let is_upper = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let is_long_option = word.strip_prefix("--").is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()));
    let is_variable =
        word.starts_with(|c: char| c.is_ascii_uppercase()) && word.contains('_') && word.chars().all(is_upper);
    is_long_option || is_variable || word.len() > 3 && word.starts_with("-D")
}

/// The first setting that is given with a real value, not with `<path>` or `/path/to/it`.
fn setting(sentence: &Line) -> Option<AdvisedSetting> {
    if sentence.has_any(&["e.g", "remove", "unset", "delete", "instead of", "install "]) {
        return None;
    }
    let all: Vec<&str> = sentence.words().collect();
    let at = all.iter().position(|word| is_setting_name(word.split('=').next().unwrap_or(word)))?;
    let is_value = |value: &&str| {
        !value.is_empty()
            && value.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
            && !["DIR", "PATH", "PREFIX", "FILE", "path", "dir"].contains(value)
    };
    let after_to = || all.get(at + 2).copied().filter(|value| all[at + 1] == "to" && is_switch_value(value));
    let (name, value) = match all[at].split_once('=') {
        Some((name, value)) => (name, Some(bare(value)).filter(is_value)?),
        None if all[at].starts_with("--") => return Some(AdvisedSetting::Argument(all[at].to_owned())),
        None => (all[at], after_to()?),
    };
    let value = value.to_owned();
    Some(match name.strip_prefix("-D") {
        Some(name) => AdvisedSetting::Option { name: name.to_owned(), value },
        None if name.starts_with("--") => AdvisedSetting::Argument(format!("{name}={value}")),
        None if ["ON", "OFF"].contains(&value.as_str()) && !sentence.has_any(&["export", "environment"]) => {
            AdvisedSetting::Option { name: name.to_owned(), value }
        }
        None => AdvisedSetting::Variable { name: name.to_owned(), value },
    })
}

fn is_switch_value(word: &str) -> bool {
    ["ON", "OFF", "0", "1", "true", "false", "TRUE", "FALSE"].contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_is_quoted_with_its_setting() {
        let advice = in_text("No BLAS here. Please set COG_BLAS=0 to go without. Giving up", false).unwrap();
        assert_eq!(advice.words, "Please set COG_BLAS=0 to go without");
        assert_eq!(advice.setting, Some(AdvisedSetting::Variable { name: "COG_BLAS".into(), value: "0".into() }));
    }

    #[test]
    fn a_placeholder_is_no_value() {
        assert_eq!(in_text("not found, pass -DCOG_ROOT=/path/to/cog", false).unwrap().setting, None);
    }

    #[test]
    fn ways_to_more_output_are_no_advice() {
        assert_eq!(in_text("Try 'cog --help' for more information.", false), None);
        assert_eq!(in_text("run with `RUST_BACKTRACE=1` to display a backtrace", false), None);
    }
}
