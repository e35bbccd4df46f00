//! A command or an MCP call may write anywhere. Before it runs, the roots that it can reach are
//! scanned, and what it plainly threatens beyond them is saved.

use std::io::Write;
use std::path::Path;

use notary_core::client::tools;
use notary_core::debug;
use notary_core::error::Result;
use notary_core::event::Call;
use notary_core::git::HeadMark;
use notary_core::shell::{
    Access, Command, Effect, EffectKind, Extent, Script, Target, TargetExpander, Word, WordKind,
};
use notary_core::workspace::{ProjectPath, is_home_or_above, real_path};
use notary_core::{sys, text};

use super::Recorder;
use crate::capture::activity::{TreeWatch, WatchedRoot};
use crate::capture::saved_first::{self, Held, Survey, Threat};
use crate::capture::scan::{self, HOOK_TIME, Manifest, ScannedRoot, View, baseline};
use crate::capture::shell_line::Names;

impl Recorder<'_> {
    pub(super) fn watch_tree(&mut self, call: &Call) -> Result<TreeWatch> {
        let (mut watch, mut view) = (TreeWatch::default(), View::default());
        for root in self.reached.clone() {
            let scanned = self.scan_before(call, &root)?;
            let blind = scanned.map(|manifest| view.0.push((root.clone(), manifest))).err();
            watch.roots.push(WatchedRoot { root, blind });
        }

        let (context, cwd) = (self.context, &self.event.cwd);
        let mut survey = Survey::new(context, &view);
        if let Some(script) = self.script {
            watch.names = Names::of(script, &context.roots);
            self.survey_line(script, &mut watch, &mut survey, &view);
        } else if tools::may_remove_worktree(&call.tool_name)
            && let Some(worktree) = context.roots.around(&real_path(cwd))
            && notary_core::git::is_linked_worktree(worktree.path())
        {
            watch.names = Names::removing(worktree.path(), &context.roots);
            watch.discarded_worktrees.push(context.project.relative(worktree.path()));
            // The same tool also leaves a worktree as it is, so nothing is sure to be lost.
            survey.add(worktree.path(), Threat::MayRemove);
        }
        watch.cut_short.append(&mut survey.cut_short);
        let held = Held::save(survey, context.folder.held(self.session, &call.id), context)?;
        if context.settings.asks_before_loss {
            let at_risk = [held.at_risk(context), watch.cut_short.clone()].concat();
            if !at_risk.is_empty() {
                let paths = text::some_of(at_risk, 3);
                self.reply.ask(&format!("Changes cannot save what this would destroy: {paths}."));
            }
        }

        let git_folder = self.script.and_then(|it| it.commands.iter().find_map(|it| it.git()?.dir));
        watch.head_mark = self.mark_head(git_folder.as_deref().unwrap_or(cwd))?;
        Ok(watch)
    }

    /// What this scan finds is someone else's work: saved, but put on no timeline. The inner error
    /// is why there could be none.
    fn scan_before(&mut self, call: &Call, root: &ScannedRoot) -> Result<Result<Manifest, String>> {
        if let Some(why) = baseline::obstacle(self.context, root) {
            return Ok(Err(why));
        }
        let folder = &self.context.folder;
        let (newest, pin) =
            (folder.manifest(&root.key), folder.pin(self.session, &call.id, &root.key));
        let Some(mut manifest) = baseline::pin(&newest, &pin)? else {
            return Ok(Err(format!("the first scan of {} had not finished", root.name())));
        };
        match scan::scan(&mut manifest, root, self.context, HOOK_TIME)? {
            Ok(scan) => {
                if scan.is_news {
                    baseline::publish(&manifest, &newest, &pin)?;
                }
                self.has_postponed_copies |= scan.is_over_budget;
                Ok(Ok(manifest))
            }
            Err(limit) => Ok(Err(limit.to_string())),
        }
    }

    fn survey_line(
        &self,
        script: &Script,
        watch: &mut TreeWatch,
        survey: &mut Survey<'_>,
        view: &View,
    ) {
        let project = &self.context.project;
        let mut expander = TargetExpander::default();
        let effects: Vec<Effect> = script.effects().collect();
        // What is moved lives on, unless the line also removes something, which may be its new name.
        let removes = effects.iter().any(|effect| effect.kind == EffectKind::Removes);
        for (index, (command, effect)) in script.commands.iter().zip(&effects).enumerate() {
            let mut all_files = Vec::new();
            for target in &effect.targets {
                let files = expander.expand(&narrowed(target, effect)).unwrap_or_else(|why| {
                    debug!("{} could not be expanded: {why}", target.path.display());
                    watch.cut_short.push(project.locate(&target.path));
                    Vec::new()
                });
                let mut is_attended = !files.is_empty() || target.is_glob;
                for file in &files {
                    let threat = threat(command, effect, file, removes);
                    if threat == Some(Threat::DiscardsWorktree) {
                        watch.discarded_worktrees.push(project.locate(&file.path));
                    }
                    is_attended &= threat.is_some_and(|threat| survey.add(&file.path, threat));
                }
                if let Some(is_exact) = target.is_exactly_found()
                    && target.access == Access::Write
                {
                    let sure = files.iter().filter(|_| is_exact);
                    let sure: Vec<_> = sure.map(|file| file.path.clone()).collect();
                    watch.names.narrow(&target.path, &sure, &self.context.roots);
                }
                all_files.extend(files);

                let path = project.locate(&target.path);
                let is_covered = view.covers(&path);
                if target.is_plain() && (is_covered || !is_attended) && self.is_of_concern(&path) {
                    watch.targets.push((path, is_covered));
                } else if effect.kind == EffectKind::Unpacks && target.extent == Extent::Part {
                    let (earlier, names) = (&effects[..index], &mut watch.names);
                    let is_seen =
                        self.survey_unpacking(effect, earlier, &target.path, names, survey);
                    if !is_seen && !view.covers_inside(&path) && self.is_of_concern(&path) {
                        // Nothing tells which of the folder's files it overwrites.
                        watch.targets.push((path, false));
                    }
                }
            }
            watch.routes.add(command, effect, &all_files, project);
            let new_folder =
                effect.dir.as_deref().filter(|it| !effect.kind.spares_source() && !it.exists());
            watch.new_folders.extend(
                new_folder.map(|it| project.locate(it)).filter(|it| self.is_of_concern(it)),
            );
        }
        for listed in listed_for_removal(script, &effects) {
            for file in expander.expand(&listed).unwrap_or_default() {
                survey.add(&file.path, Threat::MayRemove);
            }
        }
        if expander.was_cut_short() {
            watch.cut_short.push(project.locate(&self.event.cwd).join(b"*"));
        }
    }

    /// Returns whether all that a command unpacks into a folder will be seen. `earlier` are the
    /// effects of the commands before it in its line.
    fn survey_unpacking(
        &self,
        effect: &Effect,
        earlier: &[Effect],
        folder: &Path,
        names: &mut Names,
        survey: &mut Survey<'_>,
    ) -> bool {
        let located = self.context.project.locate(folder);
        if !folder.is_dir() || saved_first::is_scratch(&located, self.context) {
            survey.add(folder, Threat::Extends);
            return true;
        }
        let Some(archive) = &effect.archive else { return false };
        let Some(members) = archive.members_in(folder) else { return false };
        let mut is_seen = true;
        for member in &members {
            if survey.is_spent() {
                survey.cut_short.push(located);
                break;
            }
            is_seen &= survey.add(member, Threat::Overwrites(None));
            is_seen &= !archive.empties_folders || survey.add(member, Threat::MayRemove);
        }
        if earlier.iter().any(|it| may_write(it, &archive.file)) {
            return false;
        }
        let sure = if archive.is_picked_from { &[] } else { &members[..] };
        names.narrow(folder, sure, &self.context.roots);
        is_seen
    }

    fn is_of_concern(&self, path: &ProjectPath) -> bool {
        !path.as_bytes().is_empty() && !saved_first::is_scratch(path, self.context)
    }

    /// The project's last mark is kept, since git need not be asked while that one holds.
    fn mark_head(&self, folder: &Path) -> Result<Option<HeadMark>> {
        let file = self.context.folder.head_mark();
        let earlier = fs_err::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        // Where git fails, no change is put down to it, and so each can be reverted.
        let mark = HeadMark::now(&real_path(folder), earlier.as_ref()).unwrap_or_default();
        if mark != earlier {
            let mut file =
                sys::private_file().write(true).create(true).truncate(true).open(file)?;
            file.write_all(&serde_json::to_vec(&mark)?)?;
        }
        Ok(mark)
    }
}

/// In `rm $(ls old/*)` or `grep -rl x old | xargs rm`, what goes is among what the reader is given.
fn listed_for_removal(script: &Script, effects: &[Effect]) -> Vec<Target> {
    let steps = || script.commands.iter().zip(effects);
    let removes_input = |(command, effect): (&Command, &Effect)| {
        effect.kind == EffectKind::Removes
            && (effect.has_computed_targets || command.reads_pipe && effect.targets.is_empty())
    };
    if !steps().any(removes_input) {
        return Vec::new();
    }
    let readers = steps().filter(|(it, effect)| it.feeds_pipe && effect.kind == EffectKind::Reads);
    let operands = readers.flat_map(|(reader, _)| reader.args().iter().map(move |it| (reader, it)));
    let target = |(reader, word): (&Command, &Word)| {
        Some(Target {
            path: reader.resolve(word).filter(|path| !is_home_or_above(&real_path(path)))?,
            is_glob: word.kind == WordKind::Glob,
            follows_link: true,
            access: Access::Remove,
            extent: Extent::Whole,
            source: None,
        })
    };
    operands.filter_map(target).collect()
}

fn may_write(effect: &Effect, file: &Path) -> bool {
    let holds_it = |target: &Target| {
        target.access == Access::Write
            && (target.is_glob || real_path(file).starts_with(real_path(&target.path)))
    };
    effect.has_computed_targets
        || effect.targets.iter().any(holds_it)
        || (effect.targets.is_empty() && !effect.kind.spares_source())
}

/// Of a folder or a pattern, `git restore` overwrites only the files that have uncommitted changes.
fn narrowed(target: &Target, effect: &Effect) -> Target {
    let restores_folder = effect.kind == EffectKind::DiscardsGitWork
        && (target.access, &target.extent) == (Access::Write, &Extent::Whole)
        && (target.path.is_dir() || !target.is_glob && target.path.to_string_lossy().contains('*'));
    let extent = if restores_folder { Extent::Uncommitted } else { target.extent.clone() };
    Target { extent, ..target.clone() }
}

/// What a command does to one of its expanded targets, if there can be anything to save or list.
fn threat<'a>(
    command: &Command,
    effect: &Effect,
    target: &'a Target,
    line_removes: bool,
) -> Option<Threat<'a>> {
    let is_appended = || {
        let appends_to = |word| command.resolve(word).is_some_and(|it| it == target.path);
        command.appended.iter().any(appends_to)
            || (command.program() == "tee" && command.has_flag('a'))
    };
    let is_worktree = || command.git().is_some_and(|git| git.subcommand == "worktree");
    match (target.access, target.is_plain()) {
        (Access::Remove, _) if effect.kind == EffectKind::Moves => {
            line_removes.then_some(Threat::MayRemove)
        }
        // A stash and an archive hold what they take away.
        (Access::Remove | Access::Write, true) if effect.kind == EffectKind::Stashes => {
            Some(Threat::MayRemove)
        }
        (Access::Remove, _) if matches!(effect.kind, EffectKind::Packs | EffectKind::Unpacks) => {
            Some(Threat::MayRemove)
        }
        (Access::Remove, false) => Some(Threat::MayRemove),
        (Access::Remove, true) if is_worktree() => Some(Threat::DiscardsWorktree),
        (Access::Remove, true) => Some(Threat::Removes),
        (Access::Write, true) if is_appended() => Some(Threat::Extends),
        (Access::Write, true) => Some(Threat::Overwrites(target.source.as_deref())),
        (Access::Touch, true) if !target.path.is_dir() => Some(Threat::Extends),
        (Access::Write | Access::Touch | Access::MakeFolder, _) => None,
    }
}
