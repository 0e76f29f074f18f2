//! Matches the rules against the lines of one log, in bounded memory.

use std::ops::Range;
use std::sync::Arc;

use buildwhy_model::{RuleMatch, WorkLimit};
use rustc_hash::FxHashMap;

use crate::anchors::{Phrases, Target};
use crate::format::{Phrase, Rule};
use crate::pattern::{Holes, Subject};
use crate::{ANCHORS, Rules, built_in_count};

/// Of one rule: the first ones, and the latest.
const MOST_HITS: usize = 8;
/// How many lines one rule may read around its messages, in one log.
const MOST_LINES_NEAR: usize = 20_000;
/// How many lines the added rules together may try or read around. Only thousands for one message come near it.
const MOST_WORK: usize = 2_000_000;
/// One that is kept becomes a whole finding.
const WORK_OF_A_HIT: usize = 20;

/// Thinning the index costs about as much as passing over this many anchors.
const UNWANTED_AT_FIRST: usize = 2000;

/// The lines before and after one, up to this many on either side.
pub type Surroundings<'a> = &'a dyn Fn(usize) -> Vec<Subject<'static>>;

pub struct Matcher<Place> {
    rules: Rules,
    /// The rules of which a phrase was seen.
    seen: FxHashMap<u32, Seen<Place>>,
    work: usize,
    /// The first that one added rule reached, and that of them all.
    pub limits: Vec<WorkLimit>,
    /// How many anchors were found and not wanted, and the count at which the search is next rid of such.
    unwanted: (usize, usize),
}

struct Seen<Place> {
    rule: Arc<Rule>,
    hits: Vec<(Hit, Place)>,
    /// What the holes of `anywhere` held, once it is found.
    anywhere: Option<Holes>,
    is_ruled_out: bool,
    lines_read: usize,
}

/// A rule's message in a line.
pub struct Hit {
    rule: u32,
    holes: Holes,
    pub size: usize,
    /// A line near it bears it out.
    pub is_placed: bool,
    /// It counts even where the line is worded as a warning.
    pub takes_warnings: bool,
    /// It does not make the line an error.
    pub is_aside: bool,
}

impl<Place> Matcher<Place> {
    pub fn new(rules: Rules) -> Self {
        Self { rules, seen: FxHashMap::default(), work: 0, limits: Vec::new(), unwanted: (0, UNWANTED_AT_FIRST) }
    }

    /// Where, in `range` of the raw log, the next line worth [`Self::read`]ing has its anchor.
    pub fn next_anchor(&mut self, text: &[u8], range: Range<usize>) -> Option<usize> {
        let (mut unwanted, mut limit) = self.unwanted;
        if unwanted > limit {
            self.rules.thinned = Some(Arc::new(ANCHORS.only(&|target| self.wants(target))));
            limit = 4 * unwanted;
        }
        let found = self.rules.find(text, range, |target| {
            let is_wanted = self.wants(target);
            unwanted += usize::from(!is_wanted);
            is_wanted
        });
        self.unwanted = (unwanted, limit);
        found
    }

    fn wants(&self, target: Target) -> bool {
        let is_open = |seen: &Seen<Place>| {
            let needs_context = !seen.rule.unless_anywhere.is_empty() || seen.anywhere.is_none();
            !seen.is_ruled_out && (target.is_message() || needs_context)
        };
        self.seen.get(&target.rule()).is_none_or(is_open)
    }

    /// Notes what a line, without its colours and prefixes, tells the rules, and returns the messages in it.
    pub fn read(&mut self, subject: &Subject, line_number: u64, surroundings: Surroundings) -> Vec<Hit> {
        if self.work >= MOST_WORK && self.rules.added.take().is_some() {
            self.limits.push(WorkLimit { line: line_number, rule: None, most: MOST_WORK });
        }
        let text = subject.lower.as_bytes();
        let mut targets = Vec::new();
        self.rules.find(text, 0..text.len(), |target| {
            targets.extend(self.wants(target).then_some(target));
            false
        });
        targets.sort_unstable();
        let mut hits = Vec::new();
        for list in targets.chunk_by(Target::is_of_same_list) {
            let (target, anchored) = (list[0], Phrases::of(list));
            let number = target.rule();
            let Some(rule) = self.rules.get(number) else { continue };
            let is_added = number >= built_in_count();
            if !target.is_message() {
                let first = |phrases, start| found_in(phrases, start, anchored, subject).next().map(|(holes, _)| holes);
                let (anywhere, is_ruled_out) =
                    (first(&rule.anywhere, 0), first(&rule.unless_anywhere, rule.anywhere.len()));
                if is_ruled_out.is_some() || anywhere.is_some() {
                    let seen = self.seen.entry(number).or_insert_with(|| Seen::new(rule));
                    seen.is_ruled_out |= is_ruled_out.is_some();
                    seen.anywhere = seen.anywhere.take().or(anywhere);
                }
                continue;
            }
            self.work += usize::from(is_added);
            let Some(hit) = Hit::of(number, rule, anchored, subject) else { continue };
            let seen = self.seen.entry(number).or_insert_with(|| Seen::new(rule));
            let read_before = seen.lines_read.min(MOST_LINES_NEAR);
            hits.extend(seen.in_its_place(hit, subject, surroundings));
            if is_added {
                self.work += seen.lines_read.min(MOST_LINES_NEAR) - read_before;
                if seen.lines_read > MOST_LINES_NEAR && self.limits.is_empty() {
                    let rule = Some(rule.id.clone());
                    self.limits.push(WorkLimit { line: line_number, rule, most: MOST_LINES_NEAR });
                }
            }
        }
        hits
    }

    pub fn keep(&mut self, hit: Hit, place: Place) {
        if let Some(seen) = self.seen.get_mut(&hit.rule) {
            self.work += if seen.hits.len() < MOST_HITS { WORK_OF_A_HIT } else { 0 };
            seen.hits.truncate(MOST_HITS - 1);
            seen.hits.push((hit, place));
        }
    }

    /// The hits that the whole log bears out. `entry_at` gives the log's entry for a place.
    pub fn finish(self, entry_at: impl Fn(&Place) -> Option<usize>) -> Vec<RuleMatch> {
        let is_borne_out =
            |seen: &Seen<Place>| !seen.is_ruled_out && (seen.rule.anywhere.is_empty() || seen.anywhere.is_some());
        let mut matches = Vec::new();
        for seen in self.seen.into_values().filter(is_borne_out) {
            for (mut hit, place) in seen.hits {
                hit.holes.extend(seen.anywhere.iter().flatten().cloned());
                if let Some(entry) = entry_at(&place).filter(|_| seen.rule.takes(&hit.holes)) {
                    let is_added = hit.rule >= built_in_count();
                    matches.push(seen.rule.matched(entry, &hit.holes, hit.size, is_added));
                }
            }
        }
        matches.sort_by(|one, other| (one.entry, &one.id).cmp(&(other.entry, &other.id)));
        matches
    }
}

impl Hit {
    fn of(number: u32, rule: &Rule, anchored: Phrases, subject: &Subject) -> Option<Self> {
        let (holes, size) = found_in(&rule.message, 0, anchored, subject).find(|(holes, _)| rule.takes(holes))?;
        let (is_placed, takes_warnings) = (!rule.near.is_empty(), rule.warning || rule.aside);
        Some(Self { rule: number, holes, size, is_placed, takes_warnings, is_aside: rule.aside })
    }
}

impl<Place> Seen<Place> {
    fn new(rule: &Arc<Rule>) -> Self {
        Self { rule: rule.clone(), hits: Vec::new(), anywhere: None, is_ruled_out: false, lines_read: 0 }
    }

    /// The hit, if the lines near it allow.
    fn in_its_place(&mut self, mut hit: Hit, subject: &Subject, surroundings: Surroundings) -> Option<Hit> {
        let rule = &*self.rule;
        if rule.near.is_empty() && rule.unless_near.is_empty() {
            return Some(hit);
        }
        self.lines_read += 2 * rule.within.0;
        if self.lines_read > MOST_LINES_NEAR {
            return None;
        }
        let others = surroundings(rule.within.0);
        let lines = || std::iter::once(subject).chain(&others);
        if lines().any(|line| first_in(&rule.unless_near, line).is_some()) {
            return None;
        }
        if !rule.near.is_empty() {
            hit.holes.extend(lines().find_map(|line| first_in(&rule.near, line).filter(|holes| rule.takes(holes)))?);
        }
        Some(hit)
    }
}

/// The holes and the size of each phrase that is there. The anchors count the phrases from `start`.
fn found_in(
    phrases: &[Phrase],
    start: usize,
    anchored: Phrases,
    subject: &Subject,
) -> impl Iterator<Item = (Holes, usize)> {
    let tried = phrases.iter().zip(start..).filter(move |(_, place)| anchored.has(*place));
    tried.filter_map(|(phrase, _)| Some((phrase.0.find(subject)?, phrase.0.size())))
}

fn first_in(phrases: &[Phrase], subject: &Subject) -> Option<Holes> {
    phrases.iter().find_map(|phrase| phrase.0.find(subject))
}
