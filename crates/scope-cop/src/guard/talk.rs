//! Records what Claude's answers ask for, and what the user's prompts approve or take back.

use std::path::Path;

use notary_core::client::Reply;
use notary_core::error::Result;
use notary_core::store::shared::changes::ContentHash;

use super::notes;
use crate::consent::{Prompt, is_short_for};
use crate::guard::log::ScopeLog;
use crate::record::pattern::Pattern;
use crate::record::request::Request;
use crate::record::{Approver, Record};

/// The client cuts a scheduled prompt short where it lists it, so only this much is compared.
const COMPARED_CHARS: usize = 400;

pub fn hear_schedule(log: &mut ScopeLog, prompts: &[String]) -> Result<()> {
    let hashes: Vec<_> = prompts.iter().map(|prompt| hash_of_start(prompt)).collect();
    if hashes == log.state().scheduled { Ok(()) } else { log.append(Record::Scheduled(hashes)) }
}

/// Whether these are words that Claude has scheduled for itself.
pub fn is_scheduled(log: &ScopeLog, prompt: &str) -> bool {
    log.state().scheduled.contains(&hash_of_start(prompt))
}

fn hash_of_start(prompt: &str) -> ContentHash {
    ContentHash::of(prompt.trim().chars().take(COMPARED_CHARS).collect::<String>().as_bytes())
}

pub fn hear_answer(log: &mut ScopeLog, text: &str, cwd: &Path) -> Result<()> {
    let names = log.name_resolver(cwd);
    let request = Request::in_answer(text, &|name| names.is_known(name));
    replace_request(log, request)
}

pub fn hear_prompt(log: &mut ScopeLog, text: &str, cwd: &Path, reply: &mut Reply) -> Result<()> {
    let (names, rules) = (log.name_resolver(cwd), log.rules());
    let prompt = Prompt::read(text, &log.state().request, &|name| names.is_known(name));

    let mut agreed = prompt.agreed(|| names.requested(&log.state().request, &rules));
    let is_agreed = |name: &&str| agreed.iter().any(|path| is_short_for(name, &path.to_text()));
    let ordered = prompt.ordered().filter(|name| !is_agreed(name));
    let mut ordered: Vec<_> = ordered.filter_map(|name| names.outside(name, &rules)).collect();
    // With no approvals there is none to take back, and no need to look for the file.
    let forbidden = prompt.forbidden().filter(|_| !rules.approved.is_empty());
    let mut withdrawn: Vec<_> = forbidden.filter_map(|name| names.resolve(name)).collect();
    agreed.retain(|path| rules.forbids(path));
    ordered.retain(|path| rules.forbids(path));
    withdrawn.retain(|path| rules.is_approved(path));

    for (paths, what) in
        [([&agreed[..], &ordered].concat(), "approved"), (withdrawn.clone(), "no longer approved")]
    {
        if !paths.is_empty() {
            reply.tell_user(&format!("Scope Cop: {what}: {}", notes::listing(&paths, 0)));
        }
    }
    log.approve(agreed.iter().map(Pattern::of_path).collect(), Approver::Reply)?;
    let withdrawn = withdrawn.iter().map(|path| Pattern::of_path(path).carved_out());
    let instructed = ordered.iter().map(Pattern::of_path).chain(withdrawn).collect();
    log.approve(instructed, Approver::Instruction)?;
    replace_request(log, Request::default())
}

fn replace_request(log: &mut ScopeLog, request: Request) -> Result<()> {
    if request.is_empty() && log.state().request.is_empty() {
        return Ok(());
    }
    log.append(Record::Requested(request))
}
