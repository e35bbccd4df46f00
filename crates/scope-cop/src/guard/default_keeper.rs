//! Keeps `.claude/scope` the user's.
//!
//! A new version of the file comes into force at once if the user wrote it, or if it is no wider.
//! Otherwise it is only *proposed*, in every conversation, until the user accepts it.
//!
//! A version counts as Claude's if it appears while a call is running in any conversation of the
//! project. Hooks look at the file before and after each call, so the user's own edits are seen
//! first. An edit that the user makes during a call costs one press of Accept.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use notary_core::error::{Error, Result};
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{Lock, Store};
use notary_core::sys;
use notary_core::workspace::Project;

use crate::SCOPE_COP;
use crate::record::kept_default::KeptDefault;
use crate::record::pattern::Patterns;
use crate::record::state::ScopeState;
use crate::scope::checkouts;
use crate::scope::default_scope::{self, PATH};
use crate::scope::rules::ScopeRules;

/// A client that crashed leaves its calls running in the log, so they count for this long only.
const LONGEST_SILENCE: Duration = Duration::from_secs(24 * 60 * 60);

pub struct DefaultKeeper<'a> {
    project: &'a Project,
    store: Store,
    file: PathBuf,
}

impl<'a> DefaultKeeper<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let store = Store::of(SCOPE_COP.name)?;
        let name = ContentHash::of(project.root().as_os_str().as_encoded_bytes());
        let file = store.root().join(format!("defaults/{name:.32}.json"));
        Ok(Self { project, store, file })
    }

    /// The scope that a new conversation would have. This writes nothing, so it works in CI.
    pub fn in_force(&self) -> Result<Patterns> {
        let kept = self.load()?;
        if kept.is_claudes { Ok(kept.in_force) } else { default_scope::read(self.project) }
    }

    /// Takes in the file as it is now. Returns what is kept, and why the file cannot be used.
    pub fn review(&self, has_call_ended: bool) -> Result<(KeptDefault, Option<Error>)> {
        let text = default_scope::read_text(self.project);
        let hash = match &text {
            Ok(text) if text.is_empty() => None,
            Ok(text) => Some(ContentHash::of(text.as_bytes())),
            Err(fault) => Some(ContentHash::of(fault.to_string().as_bytes())),
        };
        let kept = self.load()?;
        if kept.text == hash && !kept.is_faulty {
            return Ok((kept, None));
        }

        let _lock = Lock::exclusive(&self.file.with_extension("lock"))?;
        let before = self.load()?;
        let mut kept = KeptDefault { text: hash, proposed: None, ..before.clone() };
        if before.text != hash && !before.in_force.is_empty() {
            kept.is_claudes |= has_call_ended || self.is_call_running()?;
        }
        let patterns = text.and_then(|text| default_scope::parse(&text, self.project));
        kept.is_faulty = patterns.is_err();
        if let Ok(patterns) = &patterns {
            let rules = ScopeRules::of_project(self.project, kept.in_force.clone());
            if kept.is_claudes && !rules.holds_all_of(patterns) {
                kept.proposed = Some(patterns.clone());
            } else {
                (kept.in_force, kept.is_claudes) = (patterns.clone(), false);
            }
        }
        if kept != before {
            notary_core::debug!("{PATH} has a new version: {kept:?}");
            self.save(&kept)?;
        }
        Ok((kept, patterns.err()))
    }

    /// Puts the proposed version in force. If the user was `shown` one, it must still be that one.
    pub fn accept(&self, shown: Option<&Patterns>) -> Result<Patterns> {
        if let (_, Some(fault)) = self.review(false)? {
            return Err(fault);
        }
        let _lock = Lock::exclusive(&self.file.with_extension("lock"))?;
        let mut kept = self.load()?;
        let Some(proposed) = kept.proposed.take() else {
            return Err(Error::refusal(format!("no change to {PATH} is waiting")));
        };
        if shown.is_some_and(|shown| *shown != proposed) {
            return Err(Error::refusal(format!("{PATH} has changed again")));
        }
        self.save(&KeptDefault { in_force: proposed.clone(), is_claudes: false, ..kept })?;
        Ok(proposed)
    }

    fn is_call_running(&self) -> Result<bool> {
        for listed in self.store.list()? {
            if listed.conversation.is_none() || listed.idle_for(SystemTime::now()) > LONGEST_SILENCE
            {
                continue;
            }
            let (conversation, state) = self.store.state::<ScopeState>(&listed.session)?;
            if checkouts::home(&conversation.roots) == *self.project && !state.running.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn load(&self) -> Result<KeptDefault> {
        let Some(json) = sys::if_present(fs_err::read(&self.file))? else {
            return Ok(KeptDefault::default());
        };
        serde_json::from_slice(&json).map_err(|_| {
            Error::new(format!("{} is damaged", self.file.display()))
                .hinted(format!("Check {PATH}, and then delete the damaged file."))
        })
    }

    fn save(&self, kept: &KeptDefault) -> Result<()> {
        Ok(sys::write_atomically(&self.file, &serde_json::to_vec(kept)?)?)
    }
}
