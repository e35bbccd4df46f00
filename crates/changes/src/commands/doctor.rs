//! `changes doctor` runs the shared checks, and says whether this project can be covered.

use notary_core::error::Result;
use notary_core::store::{Conversation, Store};
use notary_core::ui::commands::{self, DoctorFinding};
use notary_core::ui::{Console, Exit, Target};

use crate::CHANGES;
use crate::capture::scan::{Keeping, Manifest, ScannedRoot, baseline};
use crate::context::ProjectContext;
use crate::upkeep::cleanup;

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let store = Store::of(CHANGES.name)?;
    let conversation = match target.conversation(&store) {
        Ok((_, conversation)) => conversation,
        Err(_) => Conversation::in_project(target.project(&store).unwrap_or_default()),
    };
    let context = ProjectContext::new(&store, &conversation);
    let bad_pattern = context.settings.never_copy_error().map(|error| {
        DoctorFinding::wrong(
            "neverCopy",
            format!("nothing is being copied: {error}"),
            "Mend the pattern in /config.",
        )
    });
    let roots = ScannedRoot::all(&context);
    let findings = roots
        .iter()
        .map(|root| coverage(&context, root))
        .chain([size(&store, &context)])
        .chain(bad_pattern)
        .collect();
    commands::doctor(&CHANGES, findings, target, console)
}

fn coverage(context: &ProjectContext, root: &ScannedRoot) -> DoctorFinding {
    const CURE: &str = "Start Claude Code in a smaller folder, or put a CACHEDIR.TAG file in each folder of data or output.";

    let is_first = *root == ScannedRoot::default();
    let detail = |text: String| if is_first { text } else { format!("{}: {text}", root.path) };
    if let Some(why) = baseline::obstacle(context, root) {
        let cure = format!(
            "{CURE} If the disk is full, make room. The scan is tried again at a later prompt."
        );
        return DoctorFinding::wrong(
            "project",
            detail(format!("shell commands are not watched: {why}")),
            &cure,
        );
    }
    let Some(manifest) = Manifest::load(&context.folder.manifest(&root.key)) else {
        let text = "not scanned yet; that happens when a conversation starts";
        return DoctorFinding::fine("project", detail(text.to_owned()));
    };
    let census = manifest.census(&root.path);
    let is_uncopied =
        |keeping| matches!(keeping, Keeping::Postponed(hash) if !context.copies.has(hash));
    match (census.len(), census.iter().filter(|file| is_uncopied(file.2)).count()) {
        (files, 0) => DoctorFinding::fine("project", detail(format!("{files} files covered"))),
        (files, uncopied) => DoctorFinding::wrong(
            "project",
            detail(format!(
                "too large to copy: {uncopied} of its {files} files could not be restored"
            )),
            CURE,
        ),
    }
}

fn size(store: &Store, context: &ProjectContext) -> DoctorFinding {
    let (bytes, cap) = (cleanup::size(store), context.settings.max_store_bytes);
    let detail = format!("{} of {} MB", bytes >> 20, cap >> 20);
    if bytes <= cap {
        return DoctorFinding::fine("size", detail);
    }
    DoctorFinding::wrong(
        "size",
        detail,
        "What the conversations in use need is never cleaned up. Raise maxStoreMb, or run `changes forget`.",
    )
}
