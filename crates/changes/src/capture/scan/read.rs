//! The files that a walk found stale are read and copied here, within a budget of bytes and time.

use std::io;
use std::time::Instant;

use notary_core::git::Repositories;
use notary_core::store::shared::changes::{ContentHash, FileState, Unknown};
use notary_core::workspace::ProjectPath;
use rayon::prelude::*;

use super::COPY_BUDGET_MB;
use super::findings::{Earlier, StaleFile};
use super::manifest::{Content, CopyStatus, FileEntry};
use crate::context::ProjectContext;
use crate::copies::disk::Snapshot;

/// What a copy of a file that git has too counts for at least. Making a file takes the time,
/// whatever its size, so this stops at 20,000 of them.
const LEAST_COST: u64 = 10 << 10;

/// Fills in the content of each stale file.
pub(super) fn read_all(
    stale: &mut [StaleFile<'_>],
    context: &ProjectContext,
    repositories: &Repositories,
    deadline: Instant,
) -> io::Result<()> {
    let copies = allot(stale, context, repositories);
    stale.par_iter_mut().zip(copies).try_for_each(|(stale, copy)| {
        stale.file.content = if Instant::now() > deadline {
            Content::Unknown(Unknown::Unseen)
        } else {
            read(stale, copy, context)?
        };
        Ok(())
    })
}

/// Makes sure that what a changed file held is among the copies, if it was only borrowed. If git
/// cannot give it back, the step names the file among those that have no copy.
pub(super) fn secure(
    path: &ProjectPath,
    file: &FileEntry,
    context: &ProjectContext,
    repositories: &Repositories,
) -> io::Result<()> {
    if let Content::Known { hash, copy: CopyStatus::InGit(blob) } = file.content
        && let Ok(Some(bytes)) = repositories.blob(&context.project.absolute(path), blob)
        && ContentHash::of(&bytes).0 == hash
    {
        context.copies.save(ContentHash(hash), &bytes)?;
    }
    Ok(())
}

/// How each stale file is to be kept. Past the budget, what git cannot give back comes first.
fn allot(
    stale: &[StaleFile<'_>],
    context: &ProjectContext,
    repositories: &Repositories,
) -> Vec<CopyStatus> {
    let settings = &context.settings;
    let mut copies: Vec<_> =
        stale
            .iter()
            .map(|it| {
                if settings.may_copy(&it.path) { CopyStatus::Saved } else { CopyStatus::Forbidden }
            })
            .collect();
    let bytes = |index: usize| stale[index].file.stat.size;
    let eligible: Vec<_> = (0..stale.len())
        .filter(|&index| {
            copies[index] == CopyStatus::Saved && bytes(index) <= settings.max_file_bytes
        })
        .collect();
    let mut budget = (COPY_BUDGET_MB << 20).min(settings.max_store_bytes);
    if eligible.iter().map(|&index| bytes(index).max(LEAST_COST)).sum::<u64>() <= budget {
        return copies;
    }

    // Nothing is borrowed from a git that fails.
    let blob_of = |index: usize| {
        let file = context.project.absolute(&stale[index].path);
        repositories.unchanged_blob(&file, &stale[index].file.stat).unwrap_or_default()
    };
    let mut queue: Vec<_> = eligible.into_iter().map(|index| (blob_of(index), index)).collect();
    queue.sort_by_key(|&(blob, index)| (blob.is_some(), bytes(index)));
    for (blob, index) in queue {
        let charge = if blob.is_some() { bytes(index).max(LEAST_COST) } else { bytes(index) };
        match budget.checked_sub(charge) {
            Some(rest) => budget = rest,
            None => copies[index] = blob.map_or(CopyStatus::OverBudget, CopyStatus::InGit),
        }
    }
    copies
}

fn read(
    stale: &mut StaleFile<'_>,
    copy: CopyStatus,
    context: &ProjectContext,
) -> io::Result<Content> {
    let snapshot = Snapshot::of(
        &context.project.absolute(&stale.path),
        &stale.file.stat,
        context.settings.max_file_bytes,
    );
    let Some(hash) = snapshot.state.hash() else {
        // A file that vanished since its stat is for the next scan to settle.
        return Ok(Content::Unknown(if let FileState::Unknown(why) = snapshot.state {
            why
        } else {
            Unknown::Unseen
        }));
    };
    if let FileState::File { size, .. } = snapshot.state {
        stale.file.stat.size = size;
    }
    let copy = match stale.earlier {
        // Only its stat moved, or may have: how it was kept still holds.
        Earlier::Was(FileEntry {
            content:
                Content::Known {
                    hash: earlier,
                    copy: kept @ (CopyStatus::Saved | CopyStatus::InGit(_)),
                },
            ..
        }) if earlier == hash.0 => kept,
        _ if copy == CopyStatus::Saved => {
            let earlier = match &stale.earlier {
                Earlier::Was(file) => file.state().hash(),
                Earlier::Absent | Earlier::Uncovered => None,
            };
            context.copies.save_version(hash, &snapshot.bytes, earlier).map(|()| copy)?
        }
        _ => copy,
    };
    Ok(Content::Known { hash: hash.0, copy })
}
