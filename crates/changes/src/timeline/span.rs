//! A span is a stretch of the conversation: one step, one turn, or a range of turns.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use notary_core::event::turns::TurnNumber;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Span {
    /// A turn's calls count from 1.
    Step(TurnNumber, usize),
    Turn(TurnNumber),
    /// Both ends are included. Without an end, it runs to the newest turn.
    Range(TurnNumber, Option<TurnNumber>),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadSpan {
    #[error("expected a turn (3), a step (3.2), a range (2..5 or 2..) or `all`")]
    Spelling,
    #[error("a range goes from the earlier turn to the later one")]
    Backwards,
    #[error("steps count from 1")]
    StepZero,
}

impl Span {
    pub const ALL: Self = Self::Range(TurnNumber(0), None);

    pub fn turns(self) -> RangeInclusive<TurnNumber> {
        match self {
            Self::Step(turn, _) | Self::Turn(turn) => turn..=turn,
            Self::Range(first, last) => first..=last.unwrap_or(TurnNumber(u32::MAX)),
        }
    }

    /// The span as the subject or object of a sentence.
    pub fn in_words(self) -> String {
        match self {
            Self::ALL => "this conversation".to_owned(),
            Self::Step(..) => format!("step {self}"),
            Self::Turn(_) => format!("turn {self}"),
            Self::Range(..) => format!("turns {self}"),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ALL => write!(f, "all turns"),
            Self::Step(turn, number) => write!(f, "{turn}.{number}"),
            Self::Turn(turn) => write!(f, "{turn}"),
            Self::Range(first, Some(last)) => write!(f, "{first} to {last}"),
            Self::Range(first, None) => write!(f, "{first} and later"),
        }
    }
}

impl FromStr for Span {
    type Err = BadSpan;

    fn from_str(text: &str) -> Result<Self, BadSpan> {
        let turn = |text: &str| text.parse::<TurnNumber>().map_err(|_| BadSpan::Spelling);
        if text.eq_ignore_ascii_case("all") {
            return Ok(Self::ALL);
        }
        if let Some((first, last)) = text.split_once("..") {
            let first = turn(first)?;
            let last = if last.is_empty() { None } else { Some(turn(last)?) };
            if last.is_some_and(|last| last < first) {
                return Err(BadSpan::Backwards);
            }
            return Ok(Self::Range(first, last));
        }
        let Some((of_turn, number)) = text.split_once('.') else {
            return turn(text).map(Self::Turn);
        };
        match number.parse() {
            Ok(0) => Err(BadSpan::StepZero),
            Ok(number) => Ok(Self::Step(turn(of_turn)?, number)),
            Err(_) => Err(BadSpan::Spelling),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_as_people_type_them() {
        for (typed, expected) in [
            ("3", Ok("#3")),
            ("#3", Ok("#3")),
            ("3.10", Ok("#3.10")),
            ("#2..#5", Ok("#2 to #5")),
            ("2..", Ok("#2 and later")),
            ("All", Ok("all turns")),
            ("5..2", Err(BadSpan::Backwards)),
            ("3.0", Err(BadSpan::StepZero)),
            ("..", Err(BadSpan::Spelling)),
            ("2.1..3", Err(BadSpan::Spelling)),
            ("3.", Err(BadSpan::Spelling)),
            ("a.py", Err(BadSpan::Spelling)),
        ] {
            let read = typed.parse::<Span>().map(|span| span.to_string());
            assert_eq!(read, expected.map(str::to_owned), "{typed}");
        }
    }
}
