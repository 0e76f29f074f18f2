//! Strips what CI services, package managers and Markdown put before a tool's own words.

use crate::Wrapper;

const MAX_LAYERS: usize = 8;
const MARKS: &[&str] = &[
    "##[error]",
    "##[warning]",
    "::error::",
    "cargo:warning=",
    "cargo::warning=",
    "= note: ",
    "npm ERR! ",
    "gyp ERR! stack ",
    "npm error ",
    "[stderr] ",
    "[stdout] ",
    "remote: ",
    "│",
    "╰─▶ ",
    "├─▶ ",
    "╰─> ",
    "× ",
    "cause: ",
    "┃",
    "```",
    "E   ",
    "DEBUG: ",
    "DEBUG ",
    "INFO:root:",
];

pub struct Stripped<'a> {
    pub text: &'a str,
    /// Spaces between the last prefix and the text.
    pub indent: usize,
    pub wrapper: Option<Wrapper>,
}

pub fn strip(line: &str) -> Stripped<'_> {
    let (mut rest, mut wrapper) = (line, None);
    for _ in 0..MAX_LAYERS {
        // BitBake's bar stands at the margin, and that of a compiler's excerpt does not.
        let bar = rest.strip_prefix("| ").map(|after| (after, None));
        let Some((after, named)) = bar.or_else(|| layer(rest.trim_start())) else { break };
        (rest, wrapper) = (after, named.or(wrapper));
    }
    let text = rest.trim_start();
    Stripped { indent: rest.len() - text.len(), text: without_emphasis(text.trim_end()), wrapper }
}

fn layer(text: &str) -> Option<(&str, Option<Wrapper>)> {
    let (word, after) = memchr::memchr2(b' ', b'\t', text.as_bytes()).map_or((text, ""), |end| text.split_at(end));
    let first = *text.as_bytes().first()?;
    if let Some(rest) = MARKS.iter().filter(|mark| mark.as_bytes()[0] == first).find_map(|mark| text.strip_prefix(mark))
    {
        return Some((rest, None));
    }
    if word.strip_prefix('#').is_some_and(is_number) {
        return Some((after, Some(Wrapper::Docker)));
    }
    if let Some(package) = word.strip_suffix('>').filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic())) {
        return package
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
            .then_some((after, Some(Wrapper::Nix)));
    }
    if word == "warning:" {
        return cargo_warning(after.trim_start()).map(|rest| (rest, Some(Wrapper::Cargo)));
    }
    let rest = quote(text)
        .or_else(|| is_counter(word, after).then_some(after))
        .or_else(|| after_source(text, word, after))
        .or_else(|| worker(text))
        .or_else(|| logged_error(text))
        .or_else(|| annotated(text))
        .or_else(|| msbuild_node(text))
        .or_else(|| bracketed(text))
        .or_else(|| text.strip_prefix("Step #")?.split_once(": ").map(|(_, rest)| rest))?;
    Some((rest, None))
}

/// Markdown's and Nix's `>` and Spack's `>>`, but not lld's `>>>`.
fn quote(text: &str) -> Option<&str> {
    (!text.starts_with(">>>")).then(|| text.strip_prefix('>')).flatten()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A timestamp, elapsed seconds, a rank or test number (`7:`), or Spack's line number.
fn is_counter(word: &str, after: &str) -> bool {
    let is_time = |byte: u8| byte.is_ascii_digit() || b"-:.,TZ+/".contains(&byte);
    if is_number(word) {
        let is_excerpt = after.trim_start().starts_with('|');
        return !is_excerpt && (after.is_empty() || after.starts_with("  ") || after.starts_with('\t'));
    }
    word.starts_with(|c: char| c.is_ascii_digit()) && word.bytes().all(is_time) && !word.ends_with('.')
}

/// Compose's `service-1 |`, syslog's date, host and process, mock's source line, and the job and step that
/// `gh run view` prints.
fn after_source<'a>(text: &'a str, word: &str, after: &'a str) -> Option<&'a str> {
    const MONTHS: &[&str] = &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    if matches!(word.as_bytes(), [b'a'..=b'z', .., b'-' | b'_', b'0'..=b'9']) {
        return after.trim_start().strip_prefix('|');
    }
    if word.len() == 3 && MONTHS.contains(&word) {
        return after.split_once(": ").map(|(_, rest)| rest);
    }
    if word.strip_prefix("util.py:").and_then(|rest| rest.strip_suffix(':')).is_some_and(is_number) {
        return Some(after);
    }
    let head = &text.as_bytes()[..text.len().min(160)];
    let rest = &text[memchr::memrchr(b'\t', head)? + 1..];
    matches!(rest.as_bytes(), [b'2', b'0', _, _, b'-', _, _, b'-', _, _, b'T', ..]).then_some(rest)
}

/// `(Worker_TP0 pid=31)`, as vLLM and Ray mark a process's output.
fn worker(text: &str) -> Option<&str> {
    let (label, rest) = text.strip_prefix('(')?.split_once(')')?;
    label.split_once(' ')?.1.starts_with("pid=").then_some(rest)
}

/// `ERROR 07-02 07:04:46 [core.py:500]`, which vLLM puts before every line of a traceback; the date is optional.
fn logged_error(text: &str) -> Option<&str> {
    let (stamp, rest) = text.strip_prefix("ERROR ")?.split_once(']')?;
    let is_dated = matches!(stamp.as_bytes(), [b'0' | b'1', _, b'-', _, _, b' ', ..]);
    ((is_dated || stamp.starts_with('[')) && stamp.contains(".py:")).then_some(rest)
}

/// GitHub's pages show `##[error]` as "Error:", before a compiler's whole message.
fn annotated(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("Error: ")?;
    let (place, _) = rest.split_once(": error").or_else(|| rest.split_once(": fatal error"))?;
    (place.ends_with(|c: char| c.is_ascii_digit() || c == ')') && !place.contains(": ")).then_some(rest)
}

fn msbuild_node(text: &str) -> Option<&str> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    text[digits..].strip_prefix('>').filter(|_| digits > 0)
}

/// `[  168s]`, `[build]` or `[12:00:01]`, but not a progress count, a severity or pnpm's code for an error.
fn bracketed(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('[')?;
    let end = inner.bytes().take(48).position(|byte| byte == b']')?;
    let (label, rest) = (&inner[..end], &inner[end + 1..]);
    let is_progress = label.ends_with('%')
        || label.split_once('/').is_some_and(|(done, all)| is_number(done.trim()) && is_number(all.trim()));
    let is_warning =
        label.ends_with(" WARNING") || label.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("warn"));
    // torchrun and mpirun leave no space after their marks.
    if let Some(rest) =
        rest.strip_prefix("<stderr>:").or(rest.strip_prefix(':').filter(|_| label.starts_with("default")))
    {
        return Some(rest);
    }
    let rest = rest.strip_prefix(':').unwrap_or(rest);
    let is_error_code = label.starts_with("ERR_");
    (!is_progress && !is_warning && !is_error_code && (rest.is_empty() || rest.starts_with([' ', '\t', '['])))
        .then_some(rest)
}

/// Cargo shows a build script's compiler output as warnings, newer releases with the crate's name.
fn cargo_warning(text: &str) -> Option<&str> {
    match text.split_once(' ') {
        Some((name, rest)) if name.ends_with(':') && name.contains('@') => Some(rest),
        _ => (text.contains(": error: ") || text.contains(": fatal error: ")).then_some(text),
    }
}

fn without_emphasis(text: &str) -> &str {
    if text.starts_with("***") || !(text.starts_with(['*', '`', '_']) || text.ends_with(['*', '`'])) {
        return text;
    }
    let text = text.trim_start_matches("**").trim_end_matches("**").trim_end_matches("```");
    match text.strip_prefix('`') {
        Some(code) if code.ends_with('`') || !code.contains(['\'', '`']) => code.trim_matches('`'),
        _ => text.strip_prefix("_[").map_or(text, |_| &text[1..]),
    }
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn layers_of_wrappers_come_off() {
        for line in [
            "2025-01-02T03:04:05.6Z #8 24.5   > pkg-1.0> ld: x",
            "  >> 13    ld: x",
            "3>[build] ld: x",
            "warning: a-sys@1.0: ld: x",
            "``ld: x``",
            "| ld: x",
            "app-1  | ld: x",
            "[default0]:ld: x",
            "[1,0]<stderr>:ld: x",
            "(Server pid=1) (Core_DP0 pid=9, ip=10.0.0.2) ERROR 07-02 07:04:46 [v1/core.py:500] ld: x",
            "ERROR 11-02 07:04:46 engine.py:45] ld: x",
            "May 04 10:11:12 host app[7]: ld: x",
            "test (gcc)\tRun make\t2025-01-02T03:04:05.6Z ld: x",
        ] {
            assert_eq!(strip(line).text, "ld: x", "{line}");
        }
    }

    #[test]
    fn a_tools_own_marks_stay() {
        for line in [
            ">>> referenced by a.c",
            "[3/9] Linking",
            "[ 50%] Built",
            "1 error generated.",
            "[ERR_PNPM_X] y",
            "12 |  int x;",
        ] {
            assert_eq!(strip(line).text, line);
        }
    }
}
