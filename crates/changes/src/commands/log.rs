//! `changes log`.

use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Target};
use notary_core::workspace::ProjectPath;
use serde_json::{Value, json};

use super::{Access, open};
use crate::error::Result;
use crate::session::Session;
use crate::timeline::green::TestRuns;
use crate::timeline::{FileChange, Timeline};
use crate::ui::present::{self, Standing, Standings};

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let session = open(target, Access::Read, console)?;
    let timeline = session.timeline()?;
    let tests = TestRuns::read(&session.id);
    if target.json {
        console.json(&as_json(&session, &timeline, tests.as_ref()))?;
    } else {
        console.show(as_view(&session, &timeline, tests.as_ref()))?;
    }
    Ok(Exit::Done)
}

fn as_json(session: &Session, timeline: &Timeline, tests: Option<&TestRuns>) -> Value {
    let copies = &session.context.copies;
    let standings = Standings::new(timeline, &session.context);
    let file = |file: &FileChange<'_>| {
        let (added, removed) = file.compare(copies).counts();
        json!({
            "path": file.path.to_text(),
            "change": file.kind(),
            "added": added,
            "removed": removed,
            "state": standings.of(file),
            "restorable": copies.can_restore(file.before),
            "uncertain": file.is_uncertain(),
            "renamed_from": file.renamed_from.map(ProjectPath::to_text),
            "by_git": file.is_by_git(),
        })
    };
    let step = |call: &present::Call<'_>| {
        let passed = tests.and_then(|tests| tests.passed(&call.step.call));
        json!({
            "tool": call.step.tool,
            "summary": call.step.summary,
            "agent": call.step.agent,
            "paths": call.paths.iter().map(|path| path.to_text()).collect::<Vec<_>>(),
            "risks": call.risks,
            "moved_head": call.moved_head,
            "oversight": call.oversight(timeline),
            "tests": passed.map(|passed| if passed { "passed" } else { "failed" }),
        })
    };
    let turns = timeline.notable_turns().map(|(number, turn, files)| {
        let calls = present::calls_of(timeline.steps_of(number));
        json!({
            "turn": number,
            "prompt": turn.prompt,
            "follow_ups": turn.follow_ups,
            "files": files.iter().map(file).collect::<Vec<_>>(),
            "steps": calls.iter().map(step).collect::<Vec<_>>(),
            "unseen": turn.unseen,
        })
    });
    json!({ "session": session.id, "turns": turns.collect::<Vec<_>>() })
}

fn as_view(session: &Session, timeline: &Timeline, tests: Option<&TestRuns>) -> View {
    let context = &session.context;
    let standings = Standings::new(timeline, context);
    let mut view = View::default();
    for (number, turn, files) in timeline.notable_turns() {
        view.gap();
        view.append(present::turn_heading(number, turn));
        let steps =
            present::step_lines(&present::calls_of(timeline.steps_of(number)), timeline, tests);
        steps.into_iter().chain(present::unseen_lines(turn)).for_each(|line| view.push(line));

        let (own, by_git) = present::fold_git(&files);
        for file in own {
            let line = match (
                present::file_line(file, &file.compare(&context.copies)),
                standings.of(file),
            ) {
                (line, Standing::Open) => line,
                (line, Standing::Kept) => line.then(Tone::Dim, " (kept)"),
                (line, Standing::Reverted) => line.then(Tone::Dim, " (reverted)"),
            };
            let caveats = present::caveats(file, context).into_iter();
            view.push(
                caveats
                    .fold(line, |line, words| line.then(Tone::Warning, format!(" ({words})")))
                    .indented(2),
            );
        }
        view.append(by_git);
    }
    if view.weight() == 0 {
        view.push(Line::plain("No turn of this conversation has changed a file."));
    }
    view
}
