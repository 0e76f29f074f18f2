//! What stops a package build around its compiles: patches, tests, packaging tools and watchdogs.

use crate::line::{Line, occurrences};
use crate::pattern::Match;
use crate::window::Window;
use crate::{Event, PackagingProblem, PatchProblem, PlatformProblem, path};

/// How far above its complaint `patch` may have been started.
const LINES_TO_PATCH: usize = 40;
const MOST_FILES: usize = 8;

rows!(pub static WORDINGS: Event = |m| {
    "be stuck here{..}(after {..} of inactivity" | "build killed with signal{..}after {..} of inactivity"
        | "no output has been received in the{..}last {..}," | "too long with no output{..}(exceeded {..})"
        | "timed out{..}after {..} of silence" | "command timed out{..}: {..} without output"
        => timed_out(m.optional(1), true),
    "exceeded the maximum execution time of {..}" | "job failed: execution took longer than {..} seconds"
        | "error{..}ran longer than the maximum time of {..}. " | "build timed out (after {..})"
        | "job exceeded the maximum time limit" | "error{..}due to time limit"
        | "error: building of{..}timed out after {..}"
        | "the action {} has timed out after {..}" | "the action has timed out"
        => timed_out(
            [1, 0]
                .into_iter()
                .find_map(|hole| m.optional(hole))
                .filter(|limit| limit.starts_with(|c: char| c.is_ascii_digit())),
            false,
        ),

    "hunk #{} failed at" | "hunk failed -- saving" | "hunks failed -- saving" | "error: patch failed: "
        | ": patch does not apply" | "does not apply (enforce"
        => rejected_patch(
            m,
            if m.line.has("line endings") { PatchProblem::LineEndings } else { PatchProblem::Mismatch },
        ),
    "previously applied) patch detected" => rejected_patch(m, PatchProblem::AlreadyApplied),
    "can't find file to patch" => rejected_patch(m, PatchProblem::NoSuchFile),

    "error: file not found: {}" | "error: file not found by glob: {}" | "error: directory not found: {}"
        => m.line.has("buildroot").then(|| refused(vec![in_package(m.get(0))], PackagingProblem::ListedAbsent)),
    "error: installed (but unpackaged) file(s) found" => refused(listed_below(m.window), PackagingProblem::Unlisted),
    "dh_missing: error: missing files"
        => refused(named_above(m.window, "dh_missing: warning: ", "exists in"), PackagingProblem::Unlisted),
    "dh_install: error: missing files" | "dh_install: missing files, aborting"
        => refused(named_above(m.window, "(any matches for) ", "cannot find"), PackagingProblem::ListedAbsent),
    "dh_install{..}error: cannot find (any matches for) {}" => refused(vec![m.own(1)], PackagingProblem::ListedAbsent),
    "error{..}file {} contains an invalid r" | "error{..}file {} contains a standard r"
        => refused(vec![m.own(1)], PackagingProblem::RunPath),
    "dpkg-gensymbols: error: some " => refused(Vec::new(), PackagingProblem::Symbols),
    "error: empty %files file{..}debugsource" => refused(Vec::new(), PackagingProblem::NoDebugSources),
    "error: cannot repair {} to{..}too-recent versioned"
        => refused(vec![path::file_name(m.get(0)).to_owned()], PackagingProblem::WheelTag),

    "cannot guess build type" | "unable to guess system type" => unsupported(None, PlatformProblem::OldConfigScripts),
    "invalid configuration {}: {..} not recognized" => unsupported(m.optional(0), PlatformProblem::OldConfigScripts),
    "error: architecture is not included: {}" | "error: architecture is excluded: {}"
        | "architecture {} does not appear in package" | "{} not in arch list"
        | "is not available for the {} architecture" => unsupported(m.optional(0), PlatformProblem::Excluded),
});

fn timed_out(limit: Option<String>, is_silence: bool) -> Event {
    Event::TimedOut { limit: limit.map(|limit| limit.trim_end_matches('.').to_owned()), is_silence }
}

fn refused(files: Vec<String>, problem: PackagingProblem) -> Event {
    Event::PackagingRefused { files, problem }
}

fn unsupported(platform: Option<String>, problem: PlatformProblem) -> Event {
    Event::PlatformUnsupported { platform, problem }
}

fn rejected_patch(found: &Match, problem: PatchProblem) -> Event {
    let patch_in = |line: &Line| {
        let patch = line.words().rfind(|word| path::has_extension(word, &["patch", "diff"]))?;
        Some(path::file_name(patch).to_owned())
    };
    let patch = patch_in(found.line).or_else(|| found.window.behind(LINES_TO_PATCH).find_map(|line| patch_in(&line)));
    let file = (found.line.after("rejects to file ").map(|file| file.trim_end_matches(".rej")))
        .or_else(|| found.line.after("patch failed: ")?.split(':').next());
    Event::PatchRejected { patch, file: file.map(str::to_owned), problem }
}

/// `/usr/bin/a` for `/build/BUILDROOT/a-1.x86_64/usr/bin/a`.
fn in_package(file: &str) -> String {
    let start = ["/usr/", "/etc/", "/opt/", "/var/"].iter().filter_map(|root| {
        let below = file.to_ascii_lowercase().find("buildroot")?;
        Some(below + file[below..].find(root)?)
    });
    file[start.min().unwrap_or(0)..].to_owned()
}

fn listed_below(window: &Window) -> Vec<String> {
    window.ahead(MOST_FILES).map(|line| line.shown.clone()).take_while(|file| file.starts_with('/')).collect()
}

/// The files that debhelper warned of before it gave up.
fn named_above(window: &Window, lead: &str, sign: &str) -> Vec<String> {
    let warnings = window.behind(LINES_TO_PATCH).filter(|line| line.has(sign));
    let files = warnings.filter_map(|line| Some(crate::pattern::first_name(line.after(lead)?).to_owned()));
    files.take(MOST_FILES).collect()
}

/// The test that a runner's line reports as failed.
pub fn failed_test(line: &Line, window: &Window) -> Option<Event> {
    let is_google_tests = occurrences(window.raw, "[  FAILED  ]").next().is_some();
    if !is_google_tests
        && !line.has_any(&["fail", "***", "(wstat: ", "timeout", "not run", "fault)", "aborted)", "not ok ", "error"])
    {
        return None;
    }
    let text = line.text.as_str();
    let name = by_leading_mark(text)
        .or_else(|| text.strip_suffix(" ... FAILED")?.strip_prefix("test "))
        .or_else(|| by_tap(line))
        .or_else(|| by_ctest(line))
        .or_else(|| by_meson(line))
        // Boost.Test and doctest, which write as compilers do.
        .or_else(|| line.after("error: in '")?.split_once("': ").map(|(name, _)| name).filter(|_| line.has("): ")))
        .or_else(|| text.strip_suffix(" is NOT correct!")?.split_once("ERROR: ").map(|(_, check)| check))
        // Perl's harness and Maven's.
        .or_else(|| {
            line.around("(Wstat: ").filter(|_| !line.has("(wstat: 0 ") || !line.has("failed: 0")).map(|(name, _)| name)
        })
        .or_else(|| text.strip_suffix("<<< FAILURE!")?.trim_start_matches("[ERROR] ").split(' ').next())
        .or_else(|| by_google_test(line).filter(|_| is_google_tests))?;
    let name = name.trim();
    (!name.is_empty()).then(|| Event::TestFailed { name: name.to_owned() })
}

/// Automake, unittest, Go and pytest.
fn by_leading_mark(text: &str) -> Option<&str> {
    let marked = ["FAIL: ", "XPASS: ", "--- FAIL: "].iter().find_map(|mark| text.strip_prefix(mark));
    let is_pytests = |rest: &&str| {
        rest.split(' ')
            .next()
            .is_some_and(|name| name.contains(".py::") || name.contains("test") && name.ends_with(".py"))
    };
    // A module that does not import has run no test, and the exception after its name is the error.
    let is_collected = |rest: &&str| rest.contains(".py::") || !rest.contains("Error: ");
    let by_pytest =
        || text.strip_prefix("FAILED ").or(text.strip_prefix("ERROR ").filter(is_collected)).filter(is_pytests);
    let by_unittest = || text.strip_prefix("ERROR: ").filter(|rest| rest.starts_with("test") && rest.ends_with(')'));
    marked.or_else(by_pytest).or_else(by_unittest)?.split(' ').next().filter(|name| name.contains(char::is_alphabetic))
}

/// `not ok 3 - name`. A test that is marked TODO may fail.
fn by_tap(line: &Line) -> Option<&str> {
    let name = line.text.strip_prefix("not ok ").filter(|_| !line.has_any(&["# todo", "# skip"]))?;
    name.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-').split(" # ").next()
}

/// `2/9 Test #2: name ....***Failed`, and `2 - name (Failed)` in the closing list.
fn by_ctest(line: &Line) -> Option<&str> {
    const ENDS: &[&str] = &["(Failed)", "(SEGFAULT)", "(Timeout)", "(Subprocess aborted)", "(Not Run)", "(ILLEGAL)"];
    if let Some((before, result)) = line.around("***") {
        let name = before.split_once("Test ")?.1.split_once(": ")?.1.trim_end_matches(['.', ' ']);
        return ["Failed", "Exception", "Timeout"].iter().any(|bad| result.starts_with(bad)).then_some(name);
    }
    let (number, rest) = line.around(" - ")?;
    ENDS.iter().find_map(|end| rest.strip_suffix(end)).filter(|_| number.trim().parse::<u32>().is_ok())
}

/// `3/9 suite / name   FAIL   0.02s   exit status 1`.
fn by_meson(line: &Line) -> Option<&str> {
    let (before, after) = line.around(" FAIL ").or_else(|| line.around(" TIMEOUT "))?;
    after.split_whitespace().next()?.strip_suffix('s')?.parse::<f32>().ok()?;
    Some(before.trim_start_matches(|c: char| c.is_ascii_digit() || c == '/'))
}

/// Its mark looks like a wrapper's prefix, and may have been stripped.
fn by_google_test(line: &Line) -> Option<&str> {
    line.text.trim_start_matches("[  FAILED  ]").split([' ', ',']).find(|word| word.contains('.'))
}
