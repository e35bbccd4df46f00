//! Reads English that is written in Markdown: first into sentences, and then each into tokens.
//!
//! This module knows the form of the text and nothing of its meaning. What counts as a claim is
//! for Receipts to say, and what counts as a yes is for Scope Cop.
//!
//! ```
//! use notary_core::prose::{self, Token};
//!
//! let sentences = prose::sentences("> Is it done?\n\n**No.** See src/a.js:12");
//! assert_eq!(sentences[0].text, "No.");
//! assert_eq!(
//!     prose::tokens(&sentences[1].text),
//!     [Token::Word("see".into()), Token::File("src/a.js".into())]
//! );
//! ```

mod file_names;
mod markdown;
#[cfg(test)]
mod tests;
mod tokens;

pub use self::file_names::IsKnown;
pub use self::markdown::{Block, Sentence, sentences};
pub use self::tokens::{Token, tokens, tokens_with_names};
use crate::words::{Words, words};

/// Takes a word in lower case. "No" is left out, since it also counts things and answers questions.
pub fn is_negation(word: &str) -> bool {
    const AUXILIARIES: Words =
        words("do does did is are was were has have had ca could wo would should must need");
    // People leave the apostrophe out.
    let is_contracted = |verb| AUXILIARIES.has(verb);
    word.ends_with("n't")
        || word.strip_suffix("nt").is_some_and(is_contracted)
        || matches!(
            word,
            "not" | "never" | "cannot" | "neither" | "nor" | "none" | "nothing" | "unable"
        )
}
