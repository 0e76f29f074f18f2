//! What changed between a build that passed and one that failed.

use std::collections::{BTreeMap, BTreeSet};

use buildwhy_model::command::{posix_words, tool_name};
use buildwhy_model::{Fact, Order, path};
use buildwhy_report::{Difference, DifferenceKind, Report};

/// Bounds a line, and each of the lists.
const LONGEST_LINE: usize = 64 * 1024;
const MOST_ITEMS: usize = 2000;
const MOST_DIFFERENCES: usize = 50;
/// A wrapper's prefix and a `cd` may stand before the program.
const MOST_LEADING_WORDS: usize = 8;
/// A change of these reaches every file.
const TOOLCHAIN: &[&str] = &["gcc", "clang", "msvc", "cuda", "rocm", "cmake", "glibc", "libstdc++", "python", "torch"];

/// The options and flags that a log's commands show, and the packages that it installs.
#[derive(Default)]
pub struct Settings {
    options: BTreeMap<String, String>,
    packages: BTreeMap<String, String>,
    flags: BTreeSet<String>,
    /// Those that every compile has. A failed build stops early, so the absence of any other says nothing.
    constant_flags: Option<BTreeSet<String>>,
    line: Vec<u8>,
}

impl Settings {
    pub fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            // Commands are ASCII, which UTF-16 only spaces out.
            let room = LONGEST_LINE - self.line.len();
            self.line.extend(piece.iter().filter(|&&byte| byte != 0).take(room));
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                self.read(&String::from_utf8_lossy(&line));
            }
        }
    }

    fn read(&mut self, line: &str) {
        let installed = installed(line).into_iter().map(|(name, version)| (name.to_lowercase(), version.to_owned()));
        self.packages.extend(installed.take(MOST_ITEMS.saturating_sub(self.packages.len())));
        let mut leading = line.split_whitespace().take(MOST_LEADING_WORDS).map(path::file_name);
        let configures = |program: &str| matches!(program, "cmake" | "meson" | "configure");
        let Some(program) = leading.find(|word| configures(word) || tool_name(word).is_some()) else { return };
        let words = posix_words(line);
        if configures(program) {
            let options = words.iter().filter_map(|word| option(word));
            self.options.extend(options.take(MOST_ITEMS.saturating_sub(self.options.len())));
        } else if words.iter().any(|word| word == "-c") {
            let flags: BTreeSet<_> = words.into_iter().filter(|word| is_telling(word)).collect();
            self.constant_flags.get_or_insert_with(|| flags.clone()).retain(|flag| flags.contains(flag));
            self.flags.extend(flags.into_iter().take(MOST_ITEMS.saturating_sub(self.flags.len())));
        }
    }
}

/// The names and versions in a line of pip, dpkg or uv.
fn installed(line: &str) -> Vec<(&str, &str)> {
    if let Some((_, list)) = line.split_once("Successfully installed ") {
        return list.split_whitespace().filter_map(|word| word.rsplit_once('-')).collect();
    }
    let of_dpkg = || {
        let (name, rest) = line.split_once("Setting up ")?.1.split_once(" (")?;
        Some((name.split(':').next()?, rest.split_once(") ...")?.0))
    };
    let of_uv = || line.split_once(" + ")?.1.trim_end().split_once("==");
    let is_sound = |(name, version): &(&str, &str)| {
        !name.contains(' ') && !version.contains(' ') && version.starts_with(|c: char| c.is_ascii_digit())
    };
    of_dpkg().or_else(of_uv).filter(is_sound).into_iter().collect()
}

fn option(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=').unwrap_or((word, "given"));
    let is_switch = ["--enable-", "--disable-", "--with"].iter().any(|start| name.starts_with(start));
    let name = if is_switch { name } else { name.strip_prefix("-D")?.split(':').next()? };
    Some((name.to_owned(), value.to_owned()))
}

/// Flags that name files differ from build to build.
fn is_telling(word: &str) -> bool {
    let starts = ["-std", "-f", "-m", "-O", "-W", "-D", "-U", "--offload", "-arch", "-gencode", "-pedantic"];
    starts.iter().any(|start| word.starts_with(start)) && !word.contains(['/', '\\'])
}

/// The differences, those that the first finding mentions first, then the toolchain's.
pub fn differences(good: (&[Fact], Settings), failed: (&Report, Settings)) -> Vec<Difference> {
    let ((old_facts, mut old), (report, mut new)) = (good, failed);
    [&mut old, &mut new].into_iter().for_each(|settings| settings.feed(b"\n"));
    let mut all = versions(old_facts, &report.environment);
    if !old.options.is_empty() && !new.options.is_empty() {
        let names: BTreeSet<_> = old.options.keys().chain(new.options.keys()).collect();
        let of_name = |name: &String| {
            difference(DifferenceKind::Option, name, old.options.get(name).cloned(), new.options.get(name).cloned())
        };
        all.extend(names.into_iter().filter_map(of_name));
    }
    if let (Some(constant), Some(_)) = (&old.constant_flags, &new.constant_flags) {
        let flag = |flag: &String, was_given: bool| {
            let given = |is_given: bool| is_given.then(|| "given".to_owned());
            difference(DifferenceKind::Flag, flag, given(was_given), given(!was_given))
        };
        all.extend(new.flags.difference(&old.flags).filter_map(|added| flag(added, false)));
        all.extend(constant.difference(&new.flags).filter_map(|dropped| flag(dropped, true)));
    }
    let of_package = |(name, before): (&String, &String)| {
        difference(DifferenceKind::Version, name, Some(before.clone()), Some(new.packages.get(name)?.clone()))
    };
    let packages = old.packages.iter().filter(|(name, _)| all.iter().all(|known| known.name != **name));
    let packages: Vec<_> = packages.filter_map(of_package).collect();
    all.extend(packages);
    let said = mentioned(report);
    all.order_by(|change| (!said.contains(&change.name.to_lowercase()), !TOOLCHAIN.contains(&change.name.as_str())));
    all.truncate(MOST_DIFFERENCES);
    all
}

/// A part that only one log names may be in both builds, so it is no difference.
fn versions(old: &[Fact], new: &[Fact]) -> Vec<Difference> {
    let first = |facts: &[Fact], name: &str| {
        facts.iter().filter(|fact| fact.name == name).find_map(|fact| fact.version.clone())
    };
    let of_name = |name: &str| {
        let (before, after) = (first(old, name)?, first(new, name)?);
        let differs = before.compare(&after).is_ne() || before.label() != after.label();
        difference(DifferenceKind::Version, name, Some(before.to_string()), Some(after.to_string())).filter(|_| differs)
    };
    let compiler = |facts: &[Fact]| {
        facts.iter().find(|fact| matches!(fact.name.as_str(), "gcc" | "clang" | "msvc")).map(|fact| fact.name.clone())
    };
    let other_compiler = compiler(old)
        .zip(compiler(new))
        .and_then(|(before, after)| difference(DifferenceKind::Version, "compiler", Some(before), Some(after)));
    let names: BTreeSet<&str> = new.iter().map(|fact| fact.name.as_str()).collect();
    other_compiler.into_iter().chain(names.into_iter().filter_map(of_name)).collect()
}

fn difference(kind: DifferenceKind, name: &str, before: Option<String>, after: Option<String>) -> Option<Difference> {
    (before != after).then(|| Difference { kind, name: name.to_owned(), before, after })
}

fn mentioned(report: &Report) -> BTreeSet<String> {
    let texts = report.findings.iter().take(1).flat_map(|finding| {
        let evidence = finding.evidence.iter().map(|evidence| &evidence.text);
        std::iter::once(&finding.summary).chain(&finding.culprits).chain(evidence)
    });
    let is_part_of_name = |c: char| c.is_alphanumeric() || "-_=+".contains(c);
    texts.flat_map(|text| text.split(move |c| !is_part_of_name(c))).map(str::to_lowercase).collect()
}
