//! Release numbers, and conditions on them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const LONGEST: usize = 64;

/// Dotted numbers with whatever follows them: `12.4.131`, `2.5.1+rocm6.2`. Only the numbers give the order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Version(String);

impl Version {
    /// The version that the text begins with, a build's label (`+cu124`, `rc1`) included.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '+')).unwrap_or(text.len());
        let text = text[..end].trim_end_matches(['.', '+']);
        (text.starts_with(|c: char| c.is_ascii_digit()) && text.len() <= LONGEST).then(|| Self(text.to_owned()))
    }

    /// Only the dotted numbers that the text begins with: `3.11` for `3.11.so`.
    pub fn leading(text: &str) -> Option<Self> {
        Self::parse(text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        let dotted = self.0.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or("");
        dotted.split('.').map_while(|part| part.parse().ok())
    }

    pub fn major(&self) -> u32 {
        self.numbers().next().unwrap_or(0)
    }

    pub fn minor(&self) -> Option<u32> {
        self.numbers().nth(1)
    }

    /// The first `parts` numbers: `12.4` of `12.4.131`.
    pub fn truncated(&self, parts: usize) -> Self {
        Self(self.numbers().take(parts).map(|number| number.to_string()).collect::<Vec<_>>().join("."))
    }

    /// What follows a `+`: `rocm6.2`.
    pub fn label(&self) -> Option<&str> {
        self.0.split_once('+').map(|(_, label)| label)
    }

    /// The order in as many numbers as both have, so that 12.4.131 is neither before nor after 12.4.
    pub fn compare(&self, other: &Self) -> Ordering {
        let mut orders = self.numbers().zip(other.numbers()).map(|(own, theirs)| own.cmp(&theirs));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// Whether it meets a [`Constraint`] such as `">=12.4, <13"`. Text that is none is never met.
    pub fn is(&self, constraint: &str) -> bool {
        constraint.parse().is_ok_and(|constraint: Constraint| constraint.allows(self))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.numbers().cmp(other.numbers()).then_with(|| self.0.cmp(&other.0))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

/// Comparisons that must all hold, as `>=12.4, <13`. A bare version stands for `==`, and `*` for any version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint(Vec<(&'static [Ordering], Version)>);

impl Constraint {
    pub fn allows(&self, version: &Version) -> bool {
        self.0.iter().all(|(orders, bound)| orders.contains(&version.compare(bound)))
    }
}

impl FromStr for Constraint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        use Ordering::{Equal, Greater, Less};
        let comparison = |part: &str| {
            let bound = part.trim_start_matches(['<', '>', '=', '!']);
            let orders: &[Ordering] = match &part[..part.len() - bound.len()] {
                "<" => &[Less],
                "<=" => &[Less, Equal],
                ">" => &[Greater],
                ">=" => &[Greater, Equal],
                "" | "=" | "==" => &[Equal],
                "!=" => &[Less, Greater],
                _ => return None,
            };
            let bound = bound.trim().trim_end_matches(".*");
            Some((orders, Version::parse(bound).filter(|version| version.0 == bound)?))
        };
        let parts = text.split(',').map(str::trim).filter(|part| *part != "*");
        let comparisons = parts.map(comparison).collect::<Option<_>>();
        comparisons.map(Self).ok_or_else(|| format!("{text:?} is no version condition such as \">=12.4, <13\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap()
    }

    #[test]
    fn a_version_ends_where_other_text_begins() {
        assert_eq!(version("2.5.1+rocm6.2)").label(), Some("rocm6.2"));
        assert_eq!(version("14.2.0-1ubuntu1").as_str(), "14.2.0");
        assert_eq!(Version::leading("3.11.so").unwrap().as_str(), "3.11");
        assert_eq!(Version::parse("unknown"), None);
    }

    #[test]
    fn numbers_are_ordered_as_numbers() {
        assert!(version("6.10.1") > version("6.9"));
    }

    #[test]
    fn a_bound_covers_its_own_patch_releases() {
        assert!(version("12.9.86").is("<=12.9") && !version("12.9.86").is(">12.9"));
        assert!(version("12.4").is(">=12, <13") && !version("13.0").is(">=12, <13"));
        assert!(version("1").is("*"));
        assert!("about 3".parse::<Constraint>().is_err());
    }
}
