//! A known problem whose message a log shows, and the set-ups in which it holds.

use crate::{BuildSystem, Environment, Finding, Fix, Platform, Vendor, Wrapper};

/// A rule whose phrases are in the log. Whether it applies depends on what the tree and the machine add.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleMatch {
    pub id: String,
    /// What the holes that its summary names held. Matches of one rule that agree in these are one finding.
    pub names: Vec<String>,
    /// Index into [`crate::Log::entries`].
    pub entry: usize,
    /// How much the rule asks for; of two rules for one line, the greater wins.
    pub specificity: usize,
    /// It comes from the user's own file.
    pub is_added: bool,
    /// The program goes on after this message, so any error comes before it.
    pub is_aside: bool,
    /// The message only passes on a failure, so it says nothing where an error stands before it.
    pub is_echo: bool,
    pub applies: Applies,
    /// Without evidence and fixes.
    pub finding: Finding,
    pub fixes: Vec<(Applies, Fix)>,
}

/// Added rules did all the work that one log may take, and match nothing from this line on.
#[derive(Clone, Debug, PartialEq)]
pub struct WorkLimit {
    pub line: u64,
    /// `None` for all of them together.
    pub rule: Option<String>,
    /// The limit, in lines read.
    pub most: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Applies {
    /// All of these must hold.
    pub when: Vec<Condition>,
    /// None of these may be known to hold.
    pub unless: Vec<Condition>,
}

/// Each holds when one of its values does.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Version { name: String, constraints: Vec<String> },
    Platform(Vec<Platform>),
    Vendor(Vec<Vendor>),
    BuildSystem(Vec<BuildSystem>),
    Cpu(Vec<String>),
    Wrapper(Vec<Wrapper>),
    Project(Vec<String>),
}

impl Applies {
    /// The conditions that the environment leaves open, or `None` where it rules the case out.
    pub fn open_conditions(&self, environment: &Environment) -> Option<Vec<&Condition>> {
        let any_is = |conditions: &[Condition], answer| conditions.iter().any(|one| one.holds(environment) == answer);
        let is_ruled_out = any_is(&self.when, Some(false)) || any_is(&self.unless, Some(true));
        (!is_ruled_out).then(|| self.when.iter().filter(|one| one.holds(environment).is_none()).collect())
    }
}

impl Condition {
    /// `None` where the environment does not say. A wrapper or project that does not show is taken to be absent.
    pub fn holds(&self, environment: &Environment) -> Option<bool> {
        match self {
            Self::Version { name, constraints } if constraints.iter().any(|constraint| constraint == "*") => {
                Some(environment.fact(name).is_some())
            }
            Self::Version { name, constraints } => {
                environment.version(name).map(|version| constraints.iter().any(|constraint| version.is(constraint)))
            }
            Self::Platform(platforms) => environment.platform.map(|platform| platforms.contains(&platform)),
            Self::Vendor(vendors) => environment.vendor.map(|vendor| vendors.contains(&vendor)),
            Self::BuildSystem(systems) => environment.build_system.map(|system| systems.contains(&system)),
            Self::Cpu(cpus) => environment.cpu.as_ref().map(|cpu| cpus.contains(cpu)),
            Self::Wrapper(wrappers) => Some(wrappers.iter().any(|wrapper| environment.under(*wrapper))),
            Self::Project(names) => Some(environment.project.as_ref().is_some_and(|name| names.contains(name))),
        }
    }
}
