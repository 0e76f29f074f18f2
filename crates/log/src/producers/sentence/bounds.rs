//! The numbers in a sentence about versions: which was found, and which bound what is wanted.

use super::is_telling;
use crate::line::Line;

/// What a number stands for, by the words around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Found,
    Bound(&'static str),
    Wanted,
}

pub fn number(word: &str) -> Option<&str> {
    let number = word.trim_start_matches(['v', 'V', '>', '<', '=', '(']).trim_end_matches(['+', ')']);
    let is_dotted = number.contains('.') && !number.contains(['/', ':']);
    let is_short = number.len() <= 4 && number.bytes().all(|byte| byte.is_ascii_digit());
    (number.starts_with(|c: char| c.is_ascii_digit()) && (is_dotted || is_short)).then_some(number)
}

pub fn part(words: &[&str], at: usize) -> Part {
    // The words up to the next number on either side.
    let own = |word: &&&str| number(word).is_none();
    let mut before: Vec<&str> = words[..at].iter().rev().take(4).take_while(own).copied().collect();
    before.reverse();
    let before = format!(" {} {}", before.join(" "), words[at]).to_ascii_lowercase();
    let after =
        words[at + 1..].iter().take(3).take_while(own).copied().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    let follows = |marks: &str| marks.split('|').any(|mark| before.contains(mark));
    let precedes = |marks: &str| marks.split('|').any(|mark| after.starts_with(mark));
    let onwards = after.strip_prefix("or ").or(after.strip_prefix("and ")).and_then(|rest| rest.split(' ').next());
    match onwards {
        Some("newer" | "higher" | "later" | "above" | "greater" | "up" | "upper" | "onwards") => Part::Bound(">="),
        Some("lower" | "earlier" | "older" | "below") => Part::Bound("<="),
        _ if follows(" be less than | be lower than | be older than | be below ") => Part::Bound("<"),
        // "Versions older than 5 are refused" asks for the other side.
        _ if words[at].ends_with('+')
            || follows(">=| least | minimum | older than | lower than | less than ")
            || follows(" prior to | earlier than ") =>
        {
            Part::Bound(">=")
        }
        _ if before.ends_with(&format!("< {}", words[at])) || words[at].starts_with('<') && !follows("<=") => {
            let ends_a_range = at > 0 && words[at - 1].starts_with('>') || before.contains(" and ");
            if ends_a_range { Part::Bound("<") } else { Part::Wanted }
        }
        _ if follows("<=| up to | maximum | most ") => Part::Bound("<="),
        // "Found: requires 2" has not found that number.
        _ if words[..at].iter().rev().take(2).any(|word| word.eq_ignore_ascii_case("requires")) => Part::Wanted,
        _ if follows(" have | found | got | detected | using | running | installed | current | unsupported ")
            || precedes(
                "is too|too |is not supp|is unsupp|detected|was detected|found|is greater|is less|which is",
            ) =>
        {
            Part::Found
        }
        _ => Part::Wanted,
    }
}

/// "9.3 to 13" or "3.9-3.12", whose end takes in all of its later digits.
pub fn range(words: &[&str], at: usize) -> Option<String> {
    let (low, high) = match words[at..] {
        [low, "to" | "through", high, ..] => (low, high),
        _ => words[at].split_once('-').filter(|(low, high)| low.contains('.') && high.contains('.'))?,
    };
    let high = number(high)?;
    let (series, last) = high.rsplit_once('.').map_or((String::new(), high), |(most, last)| (format!("{most}."), last));
    Some(format!(">={},<{series}{}", number(low)?, last.parse::<u32>().ok()?.checked_add(1)?))
}

/// The condition that avoids a range which the message calls bad: `<2` for "does not work with Foo 2 or later".
pub fn refused_side(words: &[&str], numbers: &[(usize, &str, Part)], message: &Line) -> Option<String> {
    const LEADS: [&str; 5] =
        ["not work with", "not support", "not yet support", "not compatible with", "not supported with"];
    const VERDICTS: [&str; 6] =
        ["not supported", "not yet supported", "unsupported", "incorrect", "miscompile", "broken"];
    const DEMANDS: [&str; 8] = [" than ", "prior to", "minimum", "least", "require", "need", "only", "please"];
    let avoiding = |&(at, number, part): &(usize, &str, Part)| {
        let sign = words[at].get(..1).filter(|sign| "<>".contains(sign)).or(words[..at].last().copied());
        match (part, sign) {
            (Part::Bound(">="), _) => Some((at, format!("<{number}"))),
            (Part::Bound("<="), _) => Some((at, format!(">{number}"))),
            (_, Some("<" | "below" | "before")) => Some((at, format!(">={number}"))),
            (_, Some(">" | "above" | "after")) => Some((at, format!("<={number}"))),
            _ => None,
        }
    };
    let (at, condition) = numbers.iter().find_map(avoiding).filter(|_| !message.has_any(&DEMANDS))?;
    let is_name = |word: &&str| is_telling(word) && !["below", "before", "after"].contains(word);
    let lead = words[..at].iter().rposition(is_name).map(|name| words[..name].join(" "));
    let next = numbers.iter().map(|(place, ..)| *place).find(|&place| place > at).unwrap_or(words.len());
    let rest = words[at..next].join(" ").to_ascii_lowercase();
    let is_refused = lead.is_some_and(|lead| LEADS.iter().any(|end| lead.ends_with(end)))
        || VERDICTS.iter().any(|verdict| rest.contains(verdict));
    is_refused.then_some(condition)
}
