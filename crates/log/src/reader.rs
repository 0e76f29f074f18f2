//! Hands each anchored line to the producers, and collects what they make of it.

use memchr::memmem::Finder;

use crate::flood::{Admission, Flood};
use crate::known::Known;
use crate::line::Line;
use crate::producers::{self, Said, State};
use crate::steps::Steps;
use crate::window::Window;
use crate::{Environment, Log, Rules, glean, standing};

/// The start of a log names its tools and platform.
const HEAD_BYTES: usize = 3 * 1024;

pub struct Reader {
    pub command_failed: bool,
    pub known: Known,
    state: State,
    steps: Steps,
    environment: Environment,
    pub flood: Flood,
    /// Set once so many undefined symbols were kept that further ones are only counted.
    undefined_phrases: Option<[Finder<'static>; 3]>,
}

impl Reader {
    pub fn new(rules: Rules) -> Self {
        Self {
            command_failed: false,
            known: Known::new(rules),
            state: State::default(),
            steps: Steps::default(),
            environment: Environment::default(),
            flood: Flood::default(),
            undefined_phrases: None,
        }
    }

    pub fn read_head(&mut self, window: &Window) {
        glean::from_lines(
            Window::within(window.raw_ahead(), HEAD_BYTES),
            window,
            &mut self.steps.gleaned,
            &mut self.environment,
        );
    }

    /// Returns how many of the following lines were read along with this one. A line without a general anchor
    /// goes only to the rules.
    pub fn read(&mut self, window: &Window, is_general: bool) -> usize {
        if self.flood.is_routine(window.raw) {
            return 0;
        }
        if self.is_surplus_symbol(window) {
            self.steps.count_repeat(window.number);
            return 0;
        }
        if let Admission::Pass { is_error } = self.flood.admit(window.raw) {
            if is_error {
                self.steps.count_repeat(window.number);
            }
            return 0;
        }
        let line = window.line();
        if is_general && line.number >= self.steps.gleaned {
            glean::from_line(&line, window, &mut self.environment);
        }
        let mut said = is_general.then(|| producers::read(&line, window, &mut self.state)).flatten();
        if let Some(found) = self.known.read(&line, window, &mut said) {
            self.steps.add(found, &line, window, &mut self.environment);
        }
        self.flood.learn(matches!(said, Some(Said::Event(_))));
        said.map_or(0, |said| self.take(said, &line, window))
    }

    fn take(&mut self, said: Said, line: &Line, window: &Window) -> usize {
        match said {
            Said::Event(found) => {
                let further_lines = found.further_lines;
                self.steps.add(found, line, window, &mut self.environment);
                further_lines
            }
            Said::Verdict(verdict) => {
                self.steps.judge(verdict, line, window, &mut self.environment);
                0
            }
            Said::Directory(directory) => {
                self.steps.directory = Some(directory);
                0
            }
            Said::Nothing { further_lines } => further_lines,
        }
    }

    fn is_surplus_symbol(&mut self, window: &Window) -> bool {
        if !self.steps.has_enough_undefined_symbols(window.number) {
            return false;
        }
        let phrases = ["undefined reference to", "error: undefined symbol", "unresolved external symbol"];
        self.undefined_phrases
            .get_or_insert_with(|| phrases.map(Finder::new))
            .iter()
            .any(|phrase| phrase.find(window.raw).is_some())
    }

    /// `end` is an empty line after the last.
    pub fn finish(mut self, end: &Window) -> Log {
        if self.command_failed {
            self.steps.command_failed(end);
        }
        let lines = end.number - 1;
        standing::weigh(&mut self.steps, end);
        let log = self.steps.into_log(self.environment, lines);
        Log { unread_lines: self.flood.unread, ..self.known.finish(log) }
    }
}
