//! What causes and proofs are given to reason from.

use buildwhy_model::{Clue, Entry, Environment, Log, Standing};
use buildwhy_project::world::World;

use crate::causes::Readings;

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub log: &'a Log,
    pub world: &'a World<'a>,
    pub(crate) environment: &'a Environment,
    pub(crate) readings: &'a Readings<'a>,
}

impl<'a> Case<'a> {
    /// The log's environment, with what the tree and the machine add.
    pub fn environment(&self) -> &'a Environment {
        self.environment
    }

    /// Every entry, whether or not it stopped anything.
    pub fn all_clues(&self) -> impl Iterator<Item = Clue<'a>> + use<'a> {
        let log = self.log;
        let clue = |(index, entry): (usize, &'a Entry)| Clue {
            index,
            entry,
            event: &entry.event,
            step: &log.steps[entry.step],
        };
        log.entries.iter().enumerate().map(clue)
    }

    /// The errors that need a cause.
    pub fn clues(&self) -> impl Iterator<Item = Clue<'a>> + use<'a> {
        self.all_clues().filter(|clue| clue.entry.standing >= Standing::Doubtful)
    }

    /// The errors and warnings of one clue's step, itself included.
    pub fn beside(&self, clue: Clue) -> impl Iterator<Item = Clue<'a>> + use<'a> {
        let step = clue.entry.step;
        self.all_clues().filter(move |other| other.entry.step == step && other.entry.standing > Standing::Survived)
    }
}
