//! A command or an MCP call may write anywhere, so the project is scanned before and after it.

use std::path::Path;

use notary_core::error::Result;
use notary_core::event::ids::CallId;
use notary_core::git::{HeadMark, Repositories};
use notary_core::shell::{EffectKind, Script};
use notary_core::store::shared::changes::{Change, FileState, GapKind, Step};
use notary_core::text;
use notary_core::workspace::{ProjectPath, real_path};

use super::blame::Blame;
use super::{Ending, Recorder};
use crate::capture::activity::{CallPhase, TreeWatch, Watch, WatchedCall};
use crate::capture::scan::{self, HOOK_TIME, Manifest, Scan, baseline};
use crate::capture::shell_line::Names;

/// For a call whose start no hook saw.
pub(super) fn missed() -> TreeWatch {
    TreeWatch { blind: Some("its start was not recorded".to_owned()), ..TreeWatch::default() }
}

impl Recorder<'_> {
    /// What the scan before a call finds is someone else's work: saved, but put on no timeline.
    pub(super) fn watch_tree(&self, call: &CallId) -> Result<TreeWatch> {
        let pin = self.context.folder.pin(self.session, call);
        let scanned = match baseline::obstacle(self.context) {
            Some(why) => Err(why),
            None => self.rescan(
                baseline::pin(self.context, &pin)?,
                &pin,
                "the project's first scan had not finished",
            )?,
        };
        let script = self.script.as_ref();
        let git_folder =
            script.and_then(|it| it.commands.iter().find_map(|command| command.git()?.dir));
        let seen = script.zip(scanned.as_ref().ok().map(|(manifest, _)| manifest));
        Ok(TreeWatch {
            names: script
                .map(|script| Names::of(script, &self.context.project))
                .unwrap_or_default(),
            head_mark: self.mark_head(git_folder.as_deref().unwrap_or(&self.event.cwd))?,
            overlapped: false,
            moves_in: seen.is_some_and(|(script, manifest)| self.moves_in(script, manifest)),
            targets: seen.map_or_else(Vec::new, |(script, manifest)| {
                let paths =
                    script.plain_targets().filter_map(|target| self.beyond_scratch(&target.path));
                paths.map(|path| (path.clone(), manifest.covers(&path))).collect()
            }),
            blind: scanned.err(),
        })
    }

    /// The project's last mark is kept, since git need not be asked while that one holds.
    fn mark_head(&self, folder: &Path) -> Result<Option<HeadMark>> {
        let file = self.context.folder.head_mark();
        let earlier = fs_err::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        // Where git fails, no change is put down to it, and so each can be reverted.
        let mark = HeadMark::now(&real_path(folder), earlier.as_ref()).unwrap_or_default();
        if mark != earlier {
            fs_err::write(file, serde_json::to_vec(&mark)?)?;
        }
        Ok(mark)
    }

    /// Scans after a call and logs what it changed. With a `next` phase, the watch goes on from here.
    pub(super) fn end_tree(
        &mut self,
        mut call: WatchedCall,
        ending: Ending,
        next: Option<CallPhase>,
    ) -> Result<()> {
        let Watch::Tree(watch) = &call.watch else { return Ok(()) };
        let pin = self.context.folder.pin(self.session, &call.call);
        let scanned = match &watch.blind {
            Some(why) => Err(why.clone()),
            None => self.rescan(Manifest::load(&pin), &pin, "the scan before it was lost")?,
        };
        // A further step of a call, or one that may never have run, is logged only if it has news.
        let surely_ran = matches!(call.phase, CallPhase::Running | CallPhase::Superseded)
            && ending != Ending::Inferred;
        let mut step = call.empty_step();
        match scanned {
            Ok((manifest, scan)) => {
                self.fill_in(&mut step, &call, watch, ending, scan)?;
                let out_of_view = watch
                    .targets
                    .iter()
                    .filter(|(path, was_covered)| !was_covered || !manifest.covers(path));
                let paths = text::some_of(out_of_view.map(|(path, _)| path), 3);
                if surely_ran && !paths.is_empty() {
                    let sentence = format!("A command wrote where Changes does not look: {paths}.");
                    step.add_gap(GapKind::NotCovered, sentence);
                }
            }
            Err(_) if watch.blind.is_some() && !surely_ran => {}
            Err(why) => {
                let command = text::excerpt(&call.summary, 40);
                let sentence = format!("What `{command}` changed was not seen: {why}.");
                step.add_gap(GapKind::NotScanned, sentence);
            }
        }
        if surely_ran || !step.changes.is_empty() || !step.unseen.is_empty() {
            self.log_step(&call, step)?;
        }

        let Some(phase) = next else { return Ok(self.activity.release(&call)?) };
        if let (CallPhase::Background(_), Watch::Tree(watch)) = (&phase, &mut call.watch) {
            watch.names.forget_mentions();
        }
        self.activity.calls.push(WatchedCall { phase, was_asked: false, ..call });
        Ok(())
    }

    /// Scans from a pinned manifest and moves the pin along. The inner error is why it could not.
    fn rescan(
        &self,
        pinned: Option<Manifest>,
        pin: &Path,
        if_none: &str,
    ) -> Result<Result<(Manifest, Scan), String>> {
        let Some(mut manifest) = pinned else { return Ok(Err(if_none.to_owned())) };
        Ok(match scan::scan(&mut manifest, self.context, HOOK_TIME)? {
            Ok(scan) => {
                if scan.is_news {
                    baseline::publish(self.context, &manifest, pin)?;
                }
                Ok((manifest, scan))
            }
            Err(limit) => Err(limit.to_string()),
        })
    }

    fn fill_in(
        &self,
        step: &mut Step,
        call: &WatchedCall,
        watch: &TreeWatch,
        ending: Ending,
        scan: Scan,
    ) -> Result<()> {
        let blame =
            Blame::new(call, watch, ending, self.arrived, &self.activity, &self.context.folder)?;
        blame.share_out(scan.files, step);
        scan.unseen.into_iter().for_each(|(kind, sentence)| step.add_gap(kind, sentence));
        step.moved_in = watch.moves_in;
        step.folders = scan.folders;
        step.folders.retain(|folder| blame.owns_folder(folder, &step.changes));

        if let Some(mark) = watch.head_mark.as_ref().filter(|_| !step.changes.is_empty())
            && let Ok(moved_over) = mark.files_moved_over()
        {
            let repositories = Repositories::default();
            for change in &mut step.changes {
                let file = self.context.project.absolute(&change.path);
                change.by_git =
                    moved_over.contains(&file) && self.is_all_in_git(change, &file, &repositories);
            }
            step.moved_head = step.changes.iter().any(|change| change.by_git);
        }
        Ok(())
    }

    /// Uncommitted work that a reset threw away is no part of the move: only Changes has it now.
    fn is_all_in_git(&self, change: &Change, file: &Path, repositories: &Repositories) -> bool {
        [change.before, change.after].into_iter().all(|state| {
            state == FileState::Absent
                || self
                    .context
                    .copies
                    .bytes_of(state)
                    .ok()
                    .is_none_or(|bytes| matches!(repositories.holds(file, &bytes), Ok(true)))
        })
    }

    fn moves_in(&self, script: &Script, manifest: &Manifest) -> bool {
        let moves = script.effects().filter(|effect| effect.kind == EffectKind::Moves);
        let targets = moves.flat_map(|effect| effect.targets);
        let mut sources = targets.filter_map(|target| self.beyond_scratch(&target.source?));
        sources.any(|path| !manifest.covers(&path) || !manifest.covers(&path.join(b"any")))
    }

    /// Where a path leads, unless that is the project's own folder or a place for temporary files.
    fn beyond_scratch(&self, path: &Path) -> Option<ProjectPath> {
        let project = &self.context.project;
        let path = project.locate(path);
        let scratch = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev".into()];
        let is_scratch = path.is_outside()
            && scratch.iter().any(|folder| path.is_within(&project.locate(folder)));
        (!is_scratch && !path.as_bytes().is_empty()).then_some(path)
    }
}
