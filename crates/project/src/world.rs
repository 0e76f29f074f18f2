//! The core's only way to the machine: typed questions, answered live or from a recording.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use buildwhy_model::Finding;
use buildwhy_model::machine::Machine;
use serde::{Deserialize, Serialize};
#[doc(hidden)]
pub use serde_json::{Value, to_value};

use crate::project::{Memo, Project};
use crate::tree::Tree;

/// The page has none, and is far smaller without the code that reads one.
pub(crate) const HAS_MACHINE: bool = !cfg!(target_family = "wasm");

/// Something that a proof wants to know. The reply is all that a pack keeps, so it holds small
/// facts and never object code or program sources.
pub trait Question {
    type Reply;

    /// `None` when the files do not tell.
    fn answer(&self, scene: &Scene) -> Option<Self::Reply>;

    // `recorded_as!` writes the rest.
    const NAME: &'static str;
    fn stored(&self) -> Option<Value>;
    fn stored_reply(reply: &Self::Reply) -> Option<Value>;
    fn restored_reply(reply: &Value) -> Option<Self::Reply>;
}

/// Gives a [`Question`] its name in packs. Released packs must keep their meaning, so give a reply that changes
/// incompatibly a new name.
///
/// Generic methods would all be compiled in `diagnose`, which is the slowest crate to build.
#[macro_export]
macro_rules! recorded_as {
    ($name:literal) => {
        $crate::recorded_as!($name, $crate::world::to_value, serde::Deserialize::deserialize);
    };
    ($name:literal, $store:expr, $restore:expr) => {
        const NAME: &'static str = $name;

        fn stored(&self) -> Option<$crate::world::Value> {
            $crate::world::to_value(self).ok()
        }

        fn stored_reply(reply: &Self::Reply) -> Option<$crate::world::Value> {
            $store(reply).ok()
        }

        fn restored_reply(reply: &$crate::world::Value) -> Option<Self::Reply> {
            $restore(reply).ok()
        }
    };
}
pub use recorded_as;

/// With [`restore_findings`], for a reply whose code is too large to compile in `diagnose`.
pub fn store_findings(findings: &[Finding]) -> serde_json::Result<Value> {
    to_value(findings)
}

pub fn restore_findings(stored: &Value) -> serde_json::Result<Vec<Finding>> {
    Vec::deserialize(stored)
}

/// A machine, and the build tree on it that matches the log.
pub struct Scene<'a> {
    pub machine: &'a dyn Machine,
    pub tree: Option<&'a Tree>,
    notes: RefCell<Vec<String>>,
    project: Rc<Memo>,
}

impl<'a> Scene<'a> {
    pub fn new(machine: &'a dyn Machine, tree: Option<&'a Tree>) -> Self {
        Self { machine, tree, notes: RefCell::default(), project: Rc::default() }
    }

    /// Tells the reader that some evidence is unknown, as when a file is damaged.
    pub fn note(&self, note: String) {
        let mut notes = self.notes.borrow_mut();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }
}

impl<'a> Project<'a> {
    /// `None` without a build tree.
    pub fn of(scene: &Scene<'a>) -> Option<Self> {
        Some(Self::new(scene.machine, scene.tree?, Rc::clone(&scene.project)))
    }
}

pub enum World<'a> {
    /// `--log-only`: nothing is known.
    Empty,
    Live(&'a Scene<'a>),
    /// Live, and keeping every reply for a pack.
    Recording(&'a Scene<'a>, &'a RefCell<Recording>),
    Recorded(&'a Recording),
}

/// Replies by question name, then by the question as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recording(pub BTreeMap<String, Vec<Exchange>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchange {
    pub question: Value,
    pub reply: Value,
}

impl World<'_> {
    /// Whether no question has an answer, so that none need be prepared.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    /// `None` means unknown.
    pub fn ask<Q: Question>(&self, question: &Q) -> Option<Q::Reply> {
        match self {
            Self::Empty => None,
            Self::Live(_) | Self::Recording(..) if !HAS_MACHINE => None,
            Self::Live(scene) => question.answer(scene),
            Self::Recording(scene, recording) => {
                let reply = question.answer(scene)?;
                recording.borrow_mut().keep(Q::NAME, question.stored(), Q::stored_reply(&reply));
                Some(reply)
            }
            Self::Recorded(recording) => Q::restored_reply(recording.reply(Q::NAME, question.stored()?)?),
        }
    }
}

impl Recording {
    fn keep(&mut self, name: &str, question: Option<Value>, reply: Option<Value>) {
        let exchange = question.zip(reply).map(|(question, reply)| Exchange { question, reply });
        self.0.entry(name.to_owned()).or_default().extend(exchange);
    }

    fn reply(&self, name: &str, question: Value) -> Option<&Value> {
        self.0.get(name)?.iter().find(|exchange| exchange.question == question).map(|exchange| &exchange.reply)
    }
}
