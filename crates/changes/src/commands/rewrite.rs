//! What `revert`, `restore` and `redo` share: check, say, ask, and only then write.

use notary_core::store::shared::changes::{Change, FileState};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit};
use notary_core::workspace::ProjectPath;
use serde_json::{Value, json};

use crate::capture::activity::Activity;
use crate::error::{Error, Result};
use crate::session::Session;
use crate::ui::present::outcome::{self, Tense};
use crate::undo::{self, Plan, Refused, UndoManner, UndoRequest};

const LISTED_FILES: usize = 50;

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Consent {
    /// Override a refusal. What is replaced is still saved, and `redo` brings it back
    #[arg(long)]
    force: bool,
    /// Write the files. Without it, only say what would be done
    #[arg(long, short)]
    yes: bool,
}

pub struct Rewriting<'a> {
    pub session: &'a Session,
    pub request: UndoRequest,
    pub merge: bool,
    pub consent: Consent,
    pub as_json: bool,
}

impl Rewriting<'_> {
    pub fn run(&self, console: &mut Console) -> Result<Exit> {
        let Consent { force, yes } = self.consent;
        if !force {
            undo::check_idle(&Activity::open(&self.session.context.folder)?)?;
        }
        let planned =
            Plan::new(&self.request, UndoManner { merge: self.merge, force }, self.session);
        if let Err(Error::Refused { files, can_merge }) = &planned {
            self.explain(files, *can_merge, console)?;
        }
        let plan = planned?;
        let exit = if plan.has_work() || (plan.left_out.is_empty() && plan.unseen.is_empty()) {
            Exit::Done
        } else {
            Exit::Refused
        };

        if self.as_json {
            let writes = yes && plan.has_work();
            if writes {
                plan.carry_out(self.session, force)?;
            }
            console.json(&self.json(writes, Some(&plan), &Refused::new()))?;
        } else if !plan.has_work() {
            console.show(outcome::plan_view(&plan, Tense::Would, LISTED_FILES))?;
            console.say("There is nothing to write.")?;
        } else if self.is_confirmed(&plan, console)? {
            plan.carry_out(self.session, force)?;
            console.show(outcome::plan_view(&plan, Tense::Did, LISTED_FILES))?;
            if self.request != UndoRequest::Redo {
                let redo = console.as_typed("changes redo");
                console.show(Line::of(Tone::Dim, format!("`{redo}` takes this back.")))?;
            }
        }
        Ok(exit)
    }

    fn is_confirmed(&self, plan: &Plan, console: &mut Console) -> Result<bool> {
        if self.merge {
            console.show(outcome::merge_view(plan, &self.session.context))?;
        }
        if self.consent.yes {
            return Ok(true);
        }
        console.show(outcome::plan_view(plan, Tense::Would, LISTED_FILES))?;
        match console.confirm("Go ahead?")? {
            Some(true) => return Ok(true),
            Some(false) => console.say("Nothing was written.")?,
            None => console.say("Nothing was written. Add --yes to go ahead.")?,
        }
        Ok(false)
    }

    fn explain(&self, refused: &Refused, can_merge: bool, console: &mut Console) -> Result<()> {
        if self.as_json {
            console.json(&self.json(false, None, refused))?;
        }
        let mut view = View::default();
        for (path, refusal) in refused.iter().take(LISTED_FILES) {
            view.push(
                Line::of(Tone::Strong, path.to_string()).then(Tone::Plain, format!(": {refusal}.")),
            );
            view.push(
                Line::of(Tone::Accent, "Hint: ")
                    .then(Tone::Plain, refusal.next_step(can_merge))
                    .indented(2),
            );
        }
        Ok(console.warn(view)?)
    }

    fn json(&self, written: bool, plan: Option<&Plan>, refused: &Refused) -> Value {
        let action = |change: &Change| match (change.before, change.after) {
            (_, FileState::Absent) => "remove",
            (FileState::Absent, _) => "create",
            _ => "rewrite",
        };
        let plan = || plan.into_iter();
        let files = plan()
            .flat_map(|plan| &plan.rewrite.changes)
            .map(|it| json!({ "path": it.path.to_text(), "action": action(it) }));
        let already = plan().flat_map(|plan| &plan.already).map(ProjectPath::to_text);
        let left_out = plan()
            .flat_map(|plan| &plan.left_out)
            .map(|(path, why)| json!({ "path": path.to_text(), "why": why.to_string() }));
        let refused = refused.iter().map(|(path, refusal)| {
            json!({ "path": path.to_text(), "reason": refusal.code(), "why": refusal.to_string() })
        });
        json!({
            "session": self.session.id,
            "written": written,
            "files": files.collect::<Value>(),
            "already": already.collect::<Value>(),
            "left_out": left_out.collect::<Value>(),
            "refused": refused.collect::<Value>(),
            "unseen": plan().flat_map(|plan| &plan.unseen).collect::<Vec<_>>(),
        })
    }
}
