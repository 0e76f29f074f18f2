//! What the keys of a rule mean, seen through whole logs.

use buildwhy_log::Scanner;
use buildwhy_model::{Confidence, Finding, Remedy};
use buildwhy_project::world::World;
use buildwhy_rules::Rules;

const MESSAGE: &str = "loom: thread table warp.bin is tangled\n";
const STOP: &str = "make: *** [Makefile:9: cloth] Error 1\n";

fn rule(id: &str, keys: &str, fix: &str) -> String {
    let message = if keys.contains("message") { "" } else { "message = 'loom: thread table {table} is tangled'" };
    let head = format!("[[rule]]\nid = '{id}'\n{message}\ncause = 'known-bug'\nsummary = '{id}'");
    format!("{head}\n{keys}\n[[rule.fix]]\nsummary = 'Mend.'\n{fix}\n")
}

fn findings_in_chunks(file: &str, log: &str, chunk: usize) -> Vec<Finding> {
    let mut rules = Rules::default();
    rules.add(file).unwrap();
    let mut scanner = Scanner::with_rules(rules);
    log.as_bytes().chunks(chunk).for_each(|chunk| scanner.feed(chunk));
    let findings = buildwhy_diagnose::diagnose(&scanner.finish(), &World::Empty);
    findings.into_iter().filter(|finding| finding.cause.as_str() == "known-bug").collect()
}

fn found(keys: &str, log: &str) -> Option<Finding> {
    findings_in_chunks(&rule("loom", keys, ""), log, log.len()).pop()
}

fn refusal(file: &str) -> String {
    Rules::default().add(file).unwrap_err().to_string()
}

#[test]
fn holes_fill_the_wording_and_the_remedy() {
    let file = rule("loom", "culprits = '{table}'", "variable = 'LOOM_SKIP={table}'");
    let finding = findings_in_chunks(&file, &format!("{MESSAGE}{STOP}"), 7).remove(0);
    assert_eq!(finding.culprits, ["warp.bin"]);
    assert_eq!(finding.fixes[0].remedy, Remedy::variable("LOOM_SKIP", "warp.bin"));
}

#[test]
fn a_log_puts_only_names_into_a_remedy() {
    for table in ["/tmp/other.so", "--force", "'a b'", "$(id)"] {
        let file = rule("loom", "", "command = 'loom-repair {table}'");
        let log = MESSAGE.replace("warp.bin", table);
        assert_eq!(findings_in_chunks(&file, &log, 64)[0].fixes[0].remedy, Remedy::Manual, "{table}");
    }
}

#[test]
fn an_unknown_version_leaves_doubt_and_a_wrong_one_rules_it_out() {
    let with_gcc = |version: &str| format!("-- The C compiler identification is GNU {version}\n{MESSAGE}{STOP}");
    let when = "when = { gcc = '<13' }";
    assert_eq!(found(when, &with_gcc("12.2.0")).unwrap().confidence, Confidence::Likely);
    assert_eq!(found(when, &with_gcc("13.1.0")), None);
    assert!(found(when, MESSAGE).unwrap().settle.unwrap().contains("gcc is <13"));
    let unless = "unless = { gcc = '>=13' }";
    assert_eq!(found(unless, MESSAGE).unwrap().confidence, Confidence::Likely);
    assert_eq!(found(unless, &with_gcc("13.1.0")), None);
}

#[test]
fn other_words_must_be_near_or_anywhere() {
    let filler = "weaving row\n".repeat(50_000);
    let (close, far) = (format!("Shuttle model 7\n{MESSAGE}"), format!("{filler}Shuttle model 7\n{filler}{MESSAGE}"));
    for (key, in_close, in_far) in [
        ("near", true, false),
        ("unless-near", false, true),
        ("anywhere", true, true),
        ("unless-anywhere", false, false),
    ] {
        let keys = format!("{key} = 'shuttle model {{}}'");
        assert_eq!((found(&keys, &close).is_some(), found(&keys, &far).is_some()), (in_close, in_far), "{key}");
    }
}

#[test]
fn of_a_run_of_commands_the_nearest_is_near() {
    let command = |count: u32, tool: &str| format!("[{count}/9] {tool}{}\n", " -Iyarn".repeat(40));
    let after = |first, second| format!("{}{}{MESSAGE}", command(1, first), command(2, second));
    assert!(found("near = 'spinning-jenny'", &after("cc", "spinning-jenny")).is_some());
    assert!(found("near = 'spinning-jenny'", &after("spinning-jenny", "cc")).is_none());
    let between = format!("{}{MESSAGE}{}", command(1, "cc"), command(2, "spinning-jenny"));
    assert!(found("near = 'spinning-jenny'\nwithin = 1", &between).is_some());
}

#[test]
fn holes_can_be_tested() {
    let keys = "message = 'loom needs wool {version}'\nholes = { version = '>=2.1' }";
    assert!(found(keys, "loom needs wool 2.10.").is_some() && found(keys, "loom needs wool 2.0.9").is_none());
}

#[test]
fn the_more_specific_rule_wins() {
    let general = rule("general", "message = 'thread table {} is'", "");
    for file in [general.clone() + &rule("exact", "", ""), rule("exact", "", "") + &general] {
        let findings = findings_in_chunks(&file, MESSAGE, 64);
        assert!(matches!(findings.as_slice(), [only] if only.summary.starts_with("exact")), "{findings:?}");
    }
}

#[test]
fn conditions_decide_between_like_messages_only() {
    let conditions = "near = 'loom'\nanywhere = 'thread table'";
    for (message, winner) in [("is tangled", "plain"), ("thread table {} is tangled", "guarded")] {
        let file = rule("plain", "", "") + &rule("guarded", &format!("message = '{message}'\n{conditions}"), "");
        assert!(findings_in_chunks(&file, MESSAGE, 64)[0].summary.starts_with(winner), "{message}");
    }
}

#[test]
fn a_rule_beats_the_general_reading() {
    let log = "weave.c:1:10: fatal error: loom/heddle.h: No such file or directory\n";
    assert!(found("message = 'loom/heddle.h: No such file'", log).is_some());
}

#[test]
fn what_the_build_survived_or_only_quoted_is_not_blamed() {
    for log in [
        format!("{MESSAGE}-- Build files have been written to: /b\nBuild succeeded.\n"),
        format!("{MESSAGE}make: [Makefile:9: cloth] Error 1 (ignored)\n"),
        format!("warning: {MESSAGE}"),
        format!("    raise RuntimeError('{}')\nValueError: other\n", MESSAGE.trim()),
    ] {
        assert_eq!(found("", &log), None, "{log}");
    }
    assert!(found("warning = true", &format!("warning: {MESSAGE}")).is_some());
}

#[test]
fn a_message_is_found_through_wraps_colours_and_prefixes() {
    for log in [
        "CMake Error at CMakeLists.txt:4 (message):\n  Sorry.  loom: thread table\n  warp.bin is tangled\n\n",
        "#8 2.45 \x1b[31mLoom: thread table ‘warp.bin’ is tangled\x1b[0m\r\n",
    ] {
        assert_eq!(found("culprits = '{table}'", log).unwrap().culprits, ["warp.bin"], "{log}");
    }
}

#[test]
fn a_phrase_is_found_at_any_offset_and_only_as_whole_words() {
    for offset in 0..20 {
        let padding = " ".repeat(offset);
        assert!(found("", &format!("{padding}{MESSAGE}")).is_some());
        assert!(found("message = 'bobbin'", &format!("{padding}bobbin")).is_some());
    }
    assert_eq!(found("message = 'bobbin'", "error: bobbins\nerror: my_bobbin\n"), None);
}

#[test]
fn a_bad_file_gets_its_line_and_reason() {
    for (file, wanted) in [
        (rule("a", "colour = 1", ""), "line 6: unknown field `colour`"),
        (rule("a", "when = { gcc = 'old' }", ""), "line 6: \"old\" is no version condition"),
        (rule("a", "when = { platform = 'beos' }", ""), "line 6: \"beos\" is no platform"),
        (rule("a", "", "option = 'ON'"), "line 9: \"ON\" is not NAME=value"),
        (rule("a", "", "command = '{table} x'"), "must begin with a program"),
        (rule("a", "", "cuda-host-compiler = '{table}'"), "line 9: \"{table}\" names a compiler"),
        (rule("a", "", "compiler = { c = 'gcc-{table}' }"), "those have no holes"),
        (rule("a", "culprits = '{other}'", ""), "line 1: rule \"a\": {other} is not a hole"),
        (rule("a", "message = 'no {}'", ""), "6 characters in a row"),
        (rule("a", "", "") + &rule("a", "", ""), "line 10: rule \"a\": an earlier rule has this id"),
        (format!("format = 2\n{}", rule("a", "colour = 1", "")), "line 1: these rules are in format 2"),
        ("[[rule]\n".into(), "line 1: "),
    ] {
        assert!(refusal(&file).contains(wanted), "{}", refusal(&file));
    }
}

#[test]
fn an_aside_comes_after_any_error() {
    let (keys, log) = ("aside = true", format!("warning: {MESSAGE}"));
    assert!(found(keys, &log).is_some());
    let mut rules = Rules::default();
    rules.add(&rule("loom", keys, "")).unwrap();
    let mut scanner = Scanner::with_rules(rules);
    scanner.feed(format!("{log}ValueError: the pattern has no rows\n").as_bytes());
    let findings = buildwhy_diagnose::diagnose(&scanner.finish(), &World::Empty);
    assert!(findings[0].summary.contains("no rows"), "{findings:?}");
}

#[test]
fn an_echo_holds_only_where_no_error_stands_before_it() {
    let log = format!("{MESSAGE}{STOP}");
    assert!(found("echo = true", &log).is_some());
    let log = format!("ValueError: the pattern has no rows\n{log}");
    assert!(found("", &log).is_some() && found("echo = true", &log).is_none());
}

#[test]
fn every_phrase_of_a_long_list_counts() {
    let phrases = |words: &str| (0..40).map(|number| format!("'{words} {number} of the loom'")).collect::<Vec<_>>();
    let [messages, ruling_out] = ["a snapped heddle", "a spare shuttle"].map(|words| phrases(words).join(", "));
    let keys = format!("message = [{messages}]\nanywhere = 'the weaver is in'\nunless-anywhere = [{ruling_out}]");
    for number in [0, 30, 31, 39] {
        let log = format!("the weaver is in\na snapped heddle {number} of the loom\n{STOP}");
        assert!(found(&keys, &log).is_some(), "{number}");
        assert!(found(&keys, &format!("a spare shuttle {number} of the loom\n{log}")).is_none(), "{number}");
    }
}
