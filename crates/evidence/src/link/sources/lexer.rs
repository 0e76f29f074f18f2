//! Splits C-like source into tokens, and follows its preprocessor conditions without deciding them.

use buildwhy_model::words::is_word_character;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a str),
    /// `::` or one character.
    Sign(&'a str),
    Literal,
    /// A preprocessor line's name and the rest of it.
    Directive(&'a str, &'a str),
}

/// Each token with its line.
pub fn tokens(mut rest: &str) -> impl Iterator<Item = (u64, Token<'_>)> {
    let mut line = 1;
    std::iter::from_fn(move || {
        loop {
            let (length, token) = next_token(rest)?;
            let start = line;
            line += memchr::memchr_iter(b'\n', &rest.as_bytes()[..length]).count() as u64;
            rest = &rest[length..];
            if let Some(token) = token {
                return Some((start, token));
            }
        }
    })
}

/// The length of what comes next, and its token unless it is a comment or space.
fn next_token(text: &str) -> Option<(usize, Option<Token<'_>>)> {
    let through = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
    let first = text.chars().next()?;
    Some(match first {
        '/' if text.starts_with("/*") => (through(2, "*/"), None),
        '/' if text.starts_with("//") => (through(2, "\n"), None),
        '#' => {
            let is_continued = |at: usize| text[..at].trim_end_matches('\r').ends_with('\\');
            let end = text.match_indices('\n').map(|(at, _)| at).find(|&at| !is_continued(at)).unwrap_or(text.len());
            // A comment that begins here may go on below.
            let comment =
                text[..end].rfind("/*").filter(|&at| !text[at..end].contains("*/") && !text[..at].contains('"'));
            let body = text[1..comment.unwrap_or(end)].trim_start();
            let (name, rest) = body.split_at(body.find(|c| !is_word_character(c)).unwrap_or(body.len()));
            (comment.unwrap_or(end), Some(Token::Directive(name, rest.trim())))
        }
        '"' | '\'' => {
            let mut is_escaped = false;
            let closes = |c: char| {
                !std::mem::replace(&mut is_escaped, false)
                    && (c == first || c == '\n' || {
                        is_escaped = c == '\\';
                        false
                    })
            };
            (text[1..].find(closes).map_or(text.len(), |at| at + 2), Some(Token::Literal))
        }
        'R' if text.starts_with("R\"") => {
            let delimiter = text[2..].chars().take(16).take_while(|&c| c != '(').collect::<String>();
            (through(2, &format!("){delimiter}\"")), Some(Token::Literal))
        }
        '0'..='9' => (text.find(|c| !is_word_character(c) && c != '\'').unwrap_or(text.len()), Some(Token::Literal)),
        ':' if text.starts_with("::") => (2, Some(Token::Sign("::"))),
        _ if first.is_whitespace() => (text.len() - text.trim_start().len(), None),
        _ if is_word_character(first) => {
            let length = text.find(|c| !is_word_character(c)).unwrap_or(text.len());
            (length, Some(Token::Word(&text[..length])))
        }
        _ => (first.len_utf8(), Some(Token::Sign(&text[..first.len_utf8()]))),
    })
}

/// One open `#if`.
#[derive(Clone, Copy, Debug)]
pub struct Condition<'a> {
    pub line: u64,
    pub directive: &'a str,
    pub test: &'a str,
    pub in_else: bool,
}

impl Condition<'_> {
    /// The macros whose definition leads into this branch.
    pub fn wanted_macros(&self) -> Vec<&str> {
        let mut is_negated = false;
        let mut macros = Vec::new();
        for (_, token) in tokens(self.test) {
            match token {
                Token::Sign("!") => is_negated = true,
                Token::Word(name)
                    if name != "defined"
                        && std::mem::take(&mut is_negated) ^ (self.directive == "ifndef") == self.in_else =>
                {
                    macros.push(name);
                }
                _ => {}
            }
        }
        macros
    }

    pub fn describe(&self) -> String {
        let test = self.test.split("/*").flat_map(|code| code.split("//")).next().unwrap_or_default().trim();
        let condition = format!("#{} {}", self.directive, buildwhy_model::words::shorten(test, 80));
        if self.in_else { format!("the #else of {condition}") } else { condition }
    }
}

/// The conditions that enclose a point, outermost first. An include guard is none.
#[derive(Default)]
pub struct Conditions<'a>(Vec<Option<Condition<'a>>>);

impl<'a> Conditions<'a> {
    pub fn follow(&mut self, line: u64, directive: &'a str, test: &'a str) {
        let condition = Some(Condition { line, directive, test, in_else: false });
        match (directive, self.0.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => self.0.push(condition),
            ("elif", Some(last)) => *last = condition,
            ("else", Some(Some(last))) => last.in_else = true,
            ("endif", _) => drop(self.0.pop()),
            ("define", Some(last))
                if last.is_some_and(|open| open.directive == "ifndef" && test.starts_with(open.test)) =>
            {
                *last = None
            }
            _ => {}
        }
    }

    pub fn innermost_first(&self) -> impl Iterator<Item = &Condition<'a>> {
        self.0.iter().rev().take(32).flatten()
    }
}
