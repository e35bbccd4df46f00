//! Works out which files the user's words approve.
//!
//! It reads English by fixed rules, and in doubt approves nothing: a yes that is missed costs a
//! press of Allow, and a yes that is imagined costs the scope. It writes nothing to the log.

mod assent;
mod clauses;
mod lexicon;
mod orders;
mod request;
pub mod resolver;
#[cfg(test)]
mod tests;

use notary_core::prose::IsKnown;
use notary_core::workspace::ProjectPath;

use self::assent::Assent;
use self::lexicon::PROHIBITION;
use self::orders::Stance;
use crate::record::request::Request;

/// A prompt of the user's, as far as it bears on files.
pub struct Prompt {
    assent: Assent,
    files: Vec<(String, Stance)>,
}

impl Prompt {
    /// `request` is what Claude's last answer asked for.
    pub fn read(text: &str, request: &Request, is_known: IsKnown) -> Self {
        let sentences = clauses::sentences(text, is_known);
        // What may have been pasted approves nothing, but a no in it still stands against a yes.
        let pasted = clauses::pasted_sentences(text, is_known);
        let has_no =
            pasted.iter().flat_map(|it| &it.clauses).any(|it| PROHIBITION.is_in(&it.words));
        let assent = if has_no { Assent::None } else { Assent::of(&sentences, request) };
        Self { assent, files: orders::stances(&sentences) }
    }

    /// Which of the files that Claude named the prompt agrees to. They are looked up only if need be.
    pub fn agreed(&self, requested: impl FnOnce() -> Vec<ProjectPath>) -> Vec<ProjectPath> {
        let is_willing = |stance| matches!(stance, Stance::Ordered | Stance::Accepted);
        if self.assent == Assent::None && !self.files.iter().any(|(_, stance)| is_willing(*stance))
        {
            return Vec::new();
        }
        let requested = requested();
        let meant = |name: &str| -> Vec<&ProjectPath> {
            requested.iter().filter(|path| is_short_for(name, &path.to_text())).collect()
        };
        let (mut picked, mut doubted) = (Vec::new(), Vec::new());
        for (name, stance) in &self.files {
            match &meant(name)[..] {
                [path] if is_willing(*stance) => picked.push(*path),
                [] if is_willing(*stance) => {}
                // "Not B.ts" may well be about `b.js`.
                [] => {
                    doubted.extend(requested.iter().filter(|it| stem(&it.to_text()) == stem(name)));
                }
                paths => doubted.extend(paths),
            }
        }
        let is_for_all = match self.assent {
            Assent::None => false,
            Assent::ToSome => requested.len() == 1,
            Assent::Plain => picked.is_empty(),
            Assent::ToAll => true,
        };
        let agreed = requested.iter().filter(|path| is_for_all || picked.contains(path));
        agreed.filter(|path| !doubted.contains(path)).cloned().collect()
    }

    /// The files that it tells Claude to change.
    pub fn ordered(&self) -> impl Iterator<Item = &str> {
        let is_forbidden = |name: &str| {
            self.forbidden().any(|other| is_short_for(name, other) || is_short_for(other, name))
        };
        self.with(Stance::Ordered).filter(move |name| !is_forbidden(name))
    }

    /// The files that it tells Claude to leave alone.
    pub fn forbidden(&self) -> impl Iterator<Item = &str> {
        self.with(Stance::Forbidden)
    }

    fn with(&self, wanted: Stance) -> impl Iterator<Item = &str> {
        self.files
            .iter()
            .filter(move |(_, stance)| *stance == wanted)
            .map(|(name, _)| name.as_str())
    }
}

/// Whether `name` is the path, or its last parts.
pub fn is_short_for(name: &str, path: &str) -> bool {
    let name = name.trim_start_matches("./").trim_end_matches('/');
    path.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

fn stem(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').find(|part| !part.is_empty()).unwrap_or(name).to_lowercase()
}
