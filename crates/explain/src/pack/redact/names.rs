//! User names, host names and home folders.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;
use buildwhy_model::Order;
use buildwhy_model::words::distinct;

use super::{is_whole_word, is_word_character, replaced, searcher};

/// Names that builds also use as words. They say nothing about anyone.
const ORDINARY: &str = "admin administrator alpine archlinux arch bazel build builder buildd buildkit centos clang \
    cmake code compute conan conda core cuda data debian default demo desktop developer docker error fedora gentoo \
    github gitlab guest home host include intel jenkins laptop link linux llvm local localhost login main make \
    master meson mockbuild ninja nixbld nixos node nobody nvidia portage project public python rocm root runner \
    rust server shared source spack static support system target test tester tests torch ubuntu user users vagrant \
    vscode work worker workspace workstation";
const LONGEST_PROMPT: usize = 200;
const HOME_PARENTS: [&str; 4] = ["/home/", "/Users/", r"\Users\", r"\Users\\"];
/// What stands before a name that is too ordinary to be replaced everywhere.
const BEFORE_USER: [&str; 8] = ["USER=", "USERNAME=", "LOGNAME=", "~", "-of-", "ser: ", "built by ", "Built by "];
const BEFORE_HOST: [&str; 7] = ["HOST=", "HOSTNAME=", "COMPUTERNAME=", "Linux ", "ost: ", "ostname: ", "://"];

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Home,
    User,
    Host,
}

pub fn in_variable(name: &str, value: &str) -> Vec<(Kind, String)> {
    match name {
        "HOME" | "USERPROFILE" => home(value),
        "USER" | "USERNAME" | "LOGNAME" | "SUDO_USER" => vec![(Kind::User, value.into())],
        "HOSTNAME" | "COMPUTERNAME" => host(value),
        _ => Vec::new(),
    }
}

fn home(path: &str) -> Vec<(Kind, String)> {
    let path = path.trim_end_matches(['/', '\\']);
    let is_shared = ["", "/tmp", "/var/tmp", "/usr", "/opt", "/home", "/build"].contains(&path);
    if is_shared || !path.contains(['/', '\\']) {
        return Vec::new();
    }
    // Under a usual parent, the folder's name is replaced as its user's.
    let found = in_text(path);
    let is_usual = found.iter().any(|(_, name)| path.ends_with(name) && path.matches(['/', '\\']).count() == 2);
    if is_usual { found } else { vec![(Kind::Home, path.into())] }
}

fn host(name: &str) -> Vec<(Kind, String)> {
    [name, name.split('.').next().unwrap_or(name)].map(|name| (Kind::Host, name.to_owned())).into()
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_.-".contains(c)
}

/// The names in home folders and shell prompts, which a log from another machine has too.
pub fn in_text(text: &str) -> Vec<(Kind, String)> {
    let name_at =
        |at: usize| text[at..].split(|c| !is_name_character(c)).next().unwrap_or_default().trim_end_matches('.');
    let mut names = Vec::new();
    for parent in HOME_PARENTS {
        let starts = text.match_indices(parent).filter(|(at, _)| parent != "/home/" || starts_path(&text[..*at]));
        for at in starts.map(|(at, _)| at + parent.len()) {
            // A Windows profile is often "First Last".
            let (first, rest) = (name_at(at), &text[at + name_at(at).len()..]);
            let last = if rest.starts_with(' ') && parent != "/home/" { name_at(at + first.len() + 1) } else { "" };
            let is_full = last.starts_with(char::is_uppercase) && rest[1 + last.len()..].starts_with(['/', '\\']);
            names.push((Kind::User, if is_full { format!("{first} {last}") } else { first.to_owned() }));
        }
    }
    for (user, machine) in text.lines().filter_map(prompt) {
        names.push((Kind::User, user.to_owned()));
        names.extend(host(machine));
    }
    names
}

/// The user and the host in the prompt that a line begins with.
fn prompt(line: &str) -> Option<(&str, &str)> {
    let line = &line[..line.floor_char_boundary(LONGEST_PROMPT)];
    let line = line.trim_start_matches(['>', ' ', '╭', '─', '┌']);
    // A Python environment puts its name first.
    let line = line.split_once(") ").filter(|_| line.starts_with('(')).map_or(line, |(_, rest)| rest);
    let (first, rest) = split_name(line.trim_start_matches(['[', '(']))?;
    if let Some(folder) = rest.strip_prefix(':') {
        // macOS's Bash: `host:folder user$`.
        let (_, user) = folder.split_once("$ ")?.0.split_once(' ')?;
        return user.chars().all(is_name_character).then_some((user, first));
    }
    let (machine, rest) = split_name(rest.strip_prefix(['@', '㉿'])?)?;
    let has_folder =
        [":~", ":/", " ~", " /", ")-[", " MINGW", " MSYS", " UCRT"].iter().any(|start| rest.starts_with(start));
    let has_sign = ["$ ", "# ", "% ", "> "].iter().any(|sign| rest.contains(sign)) || rest.ends_with(['$', '#', '%']);
    ((has_folder || has_sign) && first != "git" && !machine.starts_with(char::is_numeric)).then_some((first, machine))
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    text.find(|c| !is_name_character(c)).filter(|end| *end > 0).map(|end| text.split_at(end))
}

/// Whether an absolute path can start after this text.
fn starts_path(before: &str) -> bool {
    let is_path = |c: char| is_name_character(c) || c == '/';
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(32))..];
    let word = near.rsplit(|c| !is_path(c)).next().unwrap_or_default();
    let is_flag = word.starts_with('-') && !word.contains('/');
    is_flag || ["", "//", "a", "b"].contains(&word) || [".dir", "..", "/var"].iter().any(|end| word.ends_with(end))
}

struct Name {
    kind: Kind,
    replacement: String,
    is_ordinary: bool,
}

pub struct Names {
    homes: Vec<String>,
    searcher: AhoCorasick,
    names: Vec<Name>,
}

impl Names {
    pub fn new<'a>(found: Vec<(Kind, String)>, culprits: impl Iterator<Item = &'a str>) -> anyhow::Result<Self> {
        let relative =
            culprits.map(|name| if name.starts_with('/') { name.rsplit('/').next().unwrap_or(name) } else { name });
        let words = relative.flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
        let words = words.flat_map(|word| [Some(word), word.strip_prefix("lib"), word.strip_prefix('l')]).flatten();
        let ordinary: HashSet<_> = words.chain(ORDINARY.split_whitespace()).map(str::to_lowercase).collect();

        let (homes, mut found): (Vec<_>, Vec<_>) =
            distinct(found).into_iter().partition(|(kind, _)| *kind == Kind::Home);
        let mut homes: Vec<_> = homes.into_iter().map(|(_, path)| path).collect();
        homes.order_by(|path| std::cmp::Reverse(path.len()));
        found.retain(|(_, name)| !["", "me", "user", "host", "localhost"].contains(&name.as_str()));

        // Two users keep two names, or their folders would merge.
        let mut counts = HashMap::<Kind, usize>::new();
        let names = found.iter().map(|(kind, name)| {
            let count = counts.entry(*kind).or_default();
            *count += 1;
            let stem = if *kind == Kind::User { "user" } else { "host" };
            let replacement = if *count == 1 { stem.to_owned() } else { format!("{stem}{count}") };
            let is_ordinary =
                name.len() < 4 || ordinary.contains(&name.to_lowercase()) || !name.contains(char::is_alphabetic);
            Name { kind: *kind, replacement, is_ordinary }
        });
        Ok(Self { homes, names: names.collect(), searcher: searcher(found.iter().map(|(_, name)| name))? })
    }

    pub fn replace(&self, text: &str, tally: &mut BTreeSet<(Kind, String)>) -> String {
        let mut text = text.to_owned();
        for home in &self.homes {
            let spans = text.match_indices(home.as_str()).map(|(at, _)| at..at + home.len());
            let is_deep = home.matches(['/', '\\']).count() > 1;
            let spans =
                spans.filter(|span| ends_name(&text[span.end..]) && (is_deep || starts_path(&text[..span.start])));
            text = replaced(
                &text,
                spans.inspect(|_| _ = tally.insert((Kind::Home, String::new()))).map(|span| (span, "/home/me")),
            );
        }
        let spans = self.searcher.find_iter(&text).filter_map(|found| {
            let name = &self.names[found.pattern().as_usize()];
            self.means(name, &text, &found.range()).then(|| {
                tally.insert((name.kind, text[found.range()].to_owned()));
                (found.range(), name.replacement.as_str())
            })
        });
        replaced(&text, spans)
    }

    /// Whether the text means this name here, and is no other word that is spelt the same.
    fn means(&self, name: &Name, text: &str, span: &Range<usize>) -> bool {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let follows = |openings: &[&str]| openings.iter().any(|opening| before.ends_with(opening));
        if !name.is_ordinary {
            let is_letter = |c: char| c.is_ascii_alphanumeric();
            return !before.ends_with(is_letter) && !after.starts_with(is_letter);
        }
        if !is_whole_word(text, span) {
            return false;
        }
        let is_at_host = after.strip_prefix('@').is_some_and(|rest| {
            let next = self.searcher.find(aho_corasick::Input::new(rest).range(..rest.len().min(256)));
            next.is_some_and(|host| host.start() == 0 && self.names[host.pattern().as_usize()].kind == Kind::Host)
        });
        let is_id =
            before.strip_suffix('(').is_some_and(|rest| rest.trim_end_matches(char::is_numeric).ends_with("id="));
        match name.kind {
            Kind::Host => {
                ends_name(after)
                    && (follows(&BEFORE_HOST)
                        || before.strip_suffix('@').is_some_and(|user| user.ends_with(is_word_character)))
            }
            _ => {
                is_at_host
                    || (ends_name(after)
                        && (is_id || follows(&HOME_PARENTS) || (follows(&BEFORE_USER) && !after.starts_with('('))))
            }
        }
    }
}

fn ends_name(after: &str) -> bool {
    !after.strip_prefix('.').unwrap_or(after).starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c))
}
