//! Splits C and C++ into tokens that know their place.

use std::ops::Range;

use buildwhy_model::words::is_word_character;

/// The longest delimiter of a raw string.
const MOST_DELIMITER: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string or character literal.
    Text,
    /// One character.
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
    /// It stands under an `#if` other than the include guard.
    pub is_conditional: bool,
    /// The open braces around it; a brace itself counts as outside.
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub struct Directive {
    /// From its name on.
    pub tokens: Vec<Token>,
    pub span: Range<usize>,
    pub is_conditional: bool,
}

#[derive(Default)]
pub struct Lexed {
    /// Without what stands under `#if 0`, and without the braces of `extern "C"`.
    pub code: Vec<Token>,
    pub directives: Vec<Directive>,
    /// The position in `directives` of the include guard's `#define`.
    pub guard: Option<usize>,
}

/// An open `#if`.
struct Branch {
    /// Each branch starts from this many braces.
    depth: usize,
    is_dead: bool,
    is_conditional: bool,
}

#[derive(Default)]
struct Lexer {
    lexed: Lexed,
    branches: Vec<Branch>,
    depth: usize,
}

pub fn lex(text: &str) -> Lexed {
    let mut lexer = Lexer::default();
    let mut at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    while let Some(token) = next_token(text, &mut at, false) {
        if &text[token.span.clone()] == "#" {
            let tokens: Vec<Token> = std::iter::from_fn(|| next_token(text, &mut at, true)).collect();
            let span = token.span.start..tokens.last().unwrap_or(&token).span.end;
            lexer.directive(text, Directive { tokens, span, is_conditional: lexer.is_conditional() });
        } else if !lexer.is_dead() {
            lexer.code(text, token);
        }
    }
    lexer.lexed
}

impl Lexer {
    fn is_conditional(&self) -> bool {
        self.branches.last().is_some_and(|branch| branch.is_conditional)
    }

    fn is_dead(&self) -> bool {
        self.branches.last().is_some_and(|branch| branch.is_dead)
    }

    fn code(&mut self, text: &str, token: Token) {
        let sign = &text[token.span.clone()];
        let opens_linkage = sign == "{" && self.lexed.code.last().is_some_and(|last| last.kind == Kind::Text);
        if opens_linkage {
            return self.lexed.code.truncate(self.lexed.code.len().saturating_sub(["extern", "\"C\""].len()));
        }
        if sign == "}" {
            let Some(depth) = self.depth.checked_sub(1) else { return };
            self.depth = depth;
        }
        self.lexed.code.push(Token { depth: self.depth, is_conditional: self.is_conditional(), ..token });
        self.depth += usize::from(sign == "{");
    }

    fn directive(&mut self, text: &str, directive: Directive) {
        let words: Vec<&str> = directive.tokens.iter().map(|token| &text[token.span.clone()]).collect();
        match words.as_slice() {
            ["if" | "ifdef" | "ifndef", test @ ..] => {
                let is_dead = self.is_dead() || test == ["0"];
                self.branches.push(Branch { depth: self.depth, is_dead, is_conditional: true });
            }
            ["else" | "elif", ..] => {
                if let Some(branch) = self.branches.pop() {
                    self.depth = branch.depth;
                    self.branches.push(Branch { is_dead: self.is_dead(), is_conditional: true, ..branch });
                }
            }
            ["endif", ..] => drop(self.branches.pop()),
            ["define", name, ..] if self.opens_with_test_of(text, name) && !name.ends_with("_SOURCE") => {
                self.lexed.guard = Some(self.lexed.directives.len());
                self.branches[0].is_conditional = false;
            }
            _ => {}
        }
        if !self.is_dead() {
            self.lexed.directives.push(directive);
        }
    }

    fn opens_with_test_of(&self, text: &str, name: &str) -> bool {
        let [test] = self.lexed.directives.as_slice() else { return false };
        let has = |word: &str| test.tokens.iter().any(|token| &text[token.span.clone()] == word);
        self.lexed.code.is_empty() && self.branches.len() == 1 && has(name) && (has("ifndef") || has("!"))
    }
}

/// The token at or after `at`. In a directive, the end of the line ends them.
fn next_token(text: &str, at: &mut usize, is_in_directive: bool) -> Option<Token> {
    loop {
        let rest = &text[*at..];
        let first = rest.chars().next().filter(|first| !is_in_directive || *first != '\n')?;
        let (length, kind) = match first {
            '/' if rest.starts_with("/*") => (through(rest, "/*", "*/"), None),
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), None),
            '\\' if rest[1..].starts_with(['\r', '\n']) => (through(rest, "\\", "\n"), None),
            '"' | '\'' => (quoted_length(rest, first), Some(Kind::Text)),
            'R' if rest.starts_with("R\"") => (raw_string_length(rest), Some(Kind::Text)),
            '0'..='9' => (length_of(rest, |c| is_word_character(c) || c == '.' || c == '\''), Some(Kind::Number)),
            _ if is_word_character(first) => (length_of(rest, is_word_character), Some(Kind::Word)),
            _ => (first.len_utf8(), (!first.is_whitespace()).then_some(Kind::Sign)),
        };
        let span = *at..*at + length;
        *at = span.end;
        if let Some(kind) = kind {
            return Some(Token { kind, span, is_conditional: false, depth: 0 });
        }
    }
}

fn length_of(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn through(text: &str, open: &str, close: &str) -> usize {
    text[open.len()..].find(close).map_or(text.len(), |at| open.len() + at + close.len())
}

/// A quote that is never closed, as in prose under `#if 0`, ends with its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' if text[at..].starts_with("\\\r\n") => drop(characters.nth(1)),
            '\\' => drop(characters.next()),
            '\n' => return at,
            _ if character == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

fn raw_string_length(text: &str) -> usize {
    let delimiter: String = text["R\"".len()..].chars().take(MOST_DELIMITER).take_while(|&c| c != '(').collect();
    through(text, "R\"", &format!("){delimiter}\""))
}
