//! A remark tells of a place where a change lives on although its file goes back.

use std::collections::BTreeMap;

use notary_core::git::Repositories;
use notary_core::store::shared::changes::Change;
use notary_core::sys;
use notary_core::text;
use notary_core::workspace::ProjectPath;

use crate::context::ProjectContext;
use crate::record::ChangeKind;

/// A sentence for each kind of remark that holds for some of the files.
pub(super) fn on(changes: &[Change], context: &ProjectContext, git: &Repositories) -> Vec<String> {
    let (linked, parted) = hard_links(changes, context);
    let (mut staged, mut foreign) = (Vec::new(), Vec::new());
    let mut git_failure = None;
    for change in changes {
        let file = context.project.absolute(&change.path);
        if is_rewrite(change) && sys::is_someone_elses(&file) {
            foreign.push(&change.path);
        }
        let bytes = || change.after.hash().and_then(|hash| context.copies.load(hash).ok());
        match git.stages_other_than(&file, bytes) {
            Ok(true) => staged.push(&change.path),
            Ok(false) => {}
            Err(error) => git_failure = Some(error),
        }
    }
    let remark = |words: &str, paths: Vec<&ProjectPath>| {
        (!paths.is_empty()).then(|| format!("{words}: {}.", text::some_of(paths, 5)))
    };
    let remarks = [
        remark("Another hard link keeps the changed content, and is parted from", linked),
        remark("Hard links to one file become separate files", parted),
        remark("A change is still staged in git, until you run `git add` on", staged),
        remark(
            "Only root can keep another user's file theirs, so you become the owner of",
            foreign,
        ),
    ];
    let unknown = |error| format!("Whether a change is still staged is not known: {error}");
    remarks.into_iter().flatten().chain(git_failure.map(unknown)).collect()
}

fn is_rewrite(change: &Change) -> bool {
    ChangeKind::of(change.before, change.after) == ChangeKind::Modified
}

/// The rewritten files that have a name which the undo leaves alone, and those that have only
/// names which it writes too.
fn hard_links<'a>(
    changes: &'a [Change],
    context: &ProjectContext,
) -> (Vec<&'a ProjectPath>, Vec<&'a ProjectPath>) {
    let mut files = BTreeMap::<_, Vec<&Change>>::new();
    for change in changes {
        let file = context.project.absolute(&change.path);
        if let (Ok(links @ 2..), Ok(stat)) = (sys::link_count(&file), sys::stat(&file)) {
            files.entry((links, stat.inode)).or_default().push(change);
        }
    }
    let (mut linked, mut parted) = (Vec::new(), Vec::new());
    for ((links, _), names) in files {
        let rewritten: Vec<_> =
            names.iter().filter(|it| is_rewrite(it)).map(|it| &it.path).collect();
        if links > names.len() as u64 {
            linked.extend(rewritten);
        } else if rewritten.len() > 1 {
            parted.extend(rewritten);
        }
    }
    linked.sort();
    parted.sort();
    (linked, parted)
}
