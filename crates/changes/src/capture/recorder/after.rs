//! After a command or an MCP call, the disk is held against what was there before, and a step is logged.
//!
//! The step is logged before any pin moves or any held file is dropped. So if the hook is killed,
//! the next one either finds the step in the log or can work it out again.

use std::collections::{BTreeMap, BTreeSet};

use notary_core::error::Result;
use notary_core::git::DOT_GIT;
use notary_core::store::shared::changes::{FileState, FolderChange, GapKind};
use notary_core::workspace::ProjectPath;
use notary_core::{sys, text};

use super::blame::Blame;
use super::{Ending, Recorder, unseen};
use crate::capture::activity::{CallPhase, TreeWatch, Watch, WatchedCall, WatchedRoot};
use crate::capture::saved_first::{Held, Settlement};
use crate::capture::scan::{self, Difference, HOOK_TIME, Manifest, Scan, View, baseline};

/// What the scans after a call found.
#[derive(Default)]
struct Rescan {
    scan: Scan,
    view: View,
    /// For each root of the view, whether its manifest is worth saving.
    is_news: Vec<bool>,
    /// Why a root could not be scanned, and whether that was known before the call.
    failures: Vec<(String, bool)>,
}

impl Recorder<'_> {
    /// With a `next` phase, the watch goes on from here.
    pub(super) fn end_tree(
        &mut self,
        mut call: WatchedCall,
        ending: Ending,
        next: Option<CallPhase>,
    ) -> Result<()> {
        let Watch::Tree(watch) = &call.watch else { return Ok(()) };
        let context = self.context;
        let Rescan { mut scan, view, is_news, failures } = self.rescan(&call, watch)?;
        let mut held = Held::load(context.folder.held(self.session, &call.call))?;
        let settlement = held.settle(context)?;
        let Settlement { files, folders, unsaved, unexamined } = settlement;
        let beyond_scans = merge(&mut scan, files, folders);
        self.drop_what_a_worktree_shared(watch, &mut scan);

        let mut step = call.empty_step();
        scan.unseen.drain(..).for_each(|(kind, sentence)| step.add_gap(kind, sentence));
        let blame = Blame::new(&call, watch, ending, self.arrived, &self.activity, context)?;
        let left_to_others = blame.share_out(scan.files, &mut step);
        for change in &mut step.changes {
            change.beyond_scans = beyond_scans.contains(&change.path);
        }
        unseen::note_losses(
            &mut step,
            watch,
            scan.uncovered_losses,
            &scan.folders,
            &unsaved,
            context,
        );
        step.folders = scan.folders;
        step.folders.retain(|folder| blame.owns_folder(folder, &step.changes));

        // A further step of a call, or one that may never have run, is logged only if it has news.
        let is_first_step = matches!(call.phase, CallPhase::Running | CallPhase::Superseded);
        let surely_ran = is_first_step && ending != Ending::Inferred;
        let has_no_other_end =
            call.phase == CallPhase::Running && next != Some(CallPhase::Superseded);
        for (why, was_known) in &failures {
            if surely_ran || has_no_other_end || !was_known {
                let command = text::excerpt(&call.summary, 40);
                step.add_gap(
                    GapKind::NotScanned,
                    format!("What `{command}` changed was not seen: {why}."),
                );
            }
        }
        if surely_ran && failures.is_empty() {
            unseen::note_uncovered_writes(&mut step, watch, unexamined, &view, context);
        }
        let changed: Vec<_> = step.changes.iter().map(|change| change.path.clone()).collect();
        if surely_ran || !step.changes.is_empty() || !step.unseen.is_empty() {
            self.log_step(&call, step)?;
        }
        self.activity.leave_to_others(&call, left_to_others);

        self.activity.forget_claims(&call)?;
        for ((root, manifest), is_news) in view.0.iter().zip(is_news) {
            let newest = context.folder.manifest(&root.key);
            if !root.path.as_bytes().is_empty() && !context.project.absolute(&root.path).exists() {
                sys::remove_if_present(&newest)?;
            } else if is_news {
                let pin = context.folder.pin(self.session, &call.call, &root.key);
                baseline::publish(manifest, &newest, &pin)?;
            }
        }
        let Some(phase) = next else { return Ok(self.activity.release(&call)?) };
        held.write_list()?;
        if let Watch::Tree(watch) = &mut call.watch {
            watch.roots.retain(|it| context.project.absolute(&it.root.path).exists());
            if let CallPhase::Background(_) = phase {
                watch.names.go_to_background(changed);
            }
        }
        self.activity.calls.push(WatchedCall { phase, was_asked: false, ..call });
        Ok(())
    }

    fn rescan(&mut self, call: &WatchedCall, watch: &TreeWatch) -> Result<Rescan> {
        let mut rescan = Rescan::default();
        for WatchedRoot { root, blind } in &watch.roots {
            if let Some(why) = blind {
                rescan.failures.push((why.clone(), true));
                continue;
            }
            let pin = self.context.folder.pin(self.session, &call.call, &root.key);
            let Some(mut manifest) = Manifest::load(&pin) else {
                rescan.failures.push(("the scan before it was lost".to_owned(), false));
                continue;
            };
            match scan::scan(&mut manifest, root, self.context, HOOK_TIME)? {
                Ok(scan) => {
                    self.has_postponed_copies |= scan.is_over_budget;
                    rescan.is_news.push(scan.is_news);
                    rescan.view.0.push((root.clone(), manifest));
                    rescan.scan.extend(scan);
                }
                Err(limit) => rescan.failures.push((limit.to_string(), false)),
            }
        }
        Ok(rescan)
    }

    /// Removing a worktree discards only the files that its repository's first work tree lacks.
    /// Listing the rest would bury those among thousands.
    fn drop_what_a_worktree_shared(&self, watch: &TreeWatch, scan: &mut Scan) {
        let (project, roots) = (&self.context.project, &self.context.roots);
        for worktree in &watch.discarded_worktrees {
            scan.files.retain(|Difference { path, before, after, .. }| {
                let twin = || project.relative(&roots.unmirrored(&project.absolute(path)));
                let is_gone = *after == FileState::Absent && path.is_within(worktree);
                !(is_gone && before.is(self.context.snapshot(&twin()).state))
            });
            let needed: BTreeSet<_> =
                scan.files.iter().flat_map(|it| it.path.ancestors()).collect();
            scan.folders.retain(|it| !it.path().is_within(worktree) || needed.contains(it.path()));
            scan.uncovered_losses
                .retain(|it| it != worktree && *it != worktree.join(DOT_GIT.as_bytes()));
        }
    }
}

/// Adds what was saved first to what the scans found. Returns the files that no scan covers.
fn merge(
    scan: &mut Scan,
    held: Vec<(Difference, bool)>,
    folders: Vec<FolderChange>,
) -> BTreeSet<ProjectPath> {
    let mut beyond_scans = BTreeSet::new();
    let mut files: BTreeMap<_, _> = scan.files.drain(..).map(|it| (it.path.clone(), it)).collect();
    for (difference, is_beyond) in held {
        let is_scanned = files.contains_key(&difference.path);
        if is_beyond && !is_scanned {
            beyond_scans.insert(difference.path.clone());
        }
        if difference.before.is_known() || (is_beyond && !is_scanned) {
            files.insert(difference.path.clone(), difference);
        }
    }
    scan.files = files.into_values().collect();
    let known: BTreeSet<_> = scan.folders.iter().map(|it| it.path().clone()).collect();
    scan.folders.extend(folders.into_iter().filter(|it| !known.contains(it.path())));
    beyond_scans
}
