use Step::{Elsewhere, Replace, SamePrompt, Unseen, Write};
use notary_core::event::Replacement;
use proptest::prelude::*;

use super::*;
use crate::history::conversation::Origin;
use crate::history::oversight::Basis;
use crate::record::Oversight;

#[derive(Clone, Copy, Debug)]
enum Step<'a> {
    Replace(&'a str, &'a str),
    Write(&'a str),
    /// The next steps are in another file, which starts empty.
    Elsewhere,
    /// The file becomes this, and no transcript shows it.
    Unseen(&'a str),
    SamePrompt,
}

fn change(path: &str, prompt: u32, edit: Edit, original: Option<String>) -> HistoryChange {
    let prompt = Some(TurnNumber(prompt));
    HistoryChange {
        path: path.into(),
        time: None,
        tool: String::new(),
        origin: Origin { prompt, oversight: Oversight::Unknown, basis: Basis::Inferred },
        uncertain: false,
        call: Some("call".into()),
        states: None,
        request: Some(EditRequest { edit, original }),
    }
}

fn replacement(old: &str, new: &str) -> Replacement {
    Replacement { old: old.into(), new: new.into(), everywhere: false }
}

/// Plays each edit in a prompt of its own, unless told otherwise.
fn play(start: &str, steps: &[Step], shows_files: bool) -> String {
    let (mut text, mut path, mut prompt) = (start.to_owned(), "a", 1);
    let mut changes = Vec::new();
    for step in steps {
        let original = shows_files.then(|| text.clone());
        let (edit, after) = match *step {
            Replace(old, new) => {
                (Edit::Replace(vec![replacement(old, new)]), text.replacen(old, new, 1))
            }
            Write(content) => (Edit::Write { content: content.into() }, content.into()),
            Elsewhere => {
                (path, text) = ("b", String::new());
                continue;
            }
            Unseen(content) => {
                content.clone_into(&mut text);
                continue;
            }
            SamePrompt => {
                prompt -= 1;
                continue;
            }
        };
        changes.push(change(path, prompt, edit, original));
        (text, prompt) = (after, prompt + 1);
    }
    outline(&changes)
}

fn outline(changes: &[HistoryChange]) -> String {
    let gist = |loss: &Loss| {
        let [made, lost] = [loss.made, loss.lost].map(|change| change.origin.prompt.unwrap());
        format!("{made} {:?} by {lost}: {}", loss.shape, loss.lines.join(" | "))
    };
    find(changes, &|_| None, &|| ()).iter().map(gist).collect::<Vec<_>>().join("; ")
}

/// The result is the same whether or not the transcript shows whole files.
#[track_caller]
fn check(start: &str, steps: &[Step], expected: &str) {
    assert_eq!(play(start, steps, true), expected, "with whole files");
    assert_eq!(play(start, steps, false), expected, "with fragments");
}

#[test]
fn the_three_shapes() {
    let made = Replace("port = 80", "port = 81");
    check(
        "port = 80\n",
        &[made, Replace("port = 81", "port = 82")],
        "#1 Overwritten by #2: port = 81",
    );
    check(
        "port = 80\n",
        &[made, Replace("port = 81", "port = 80")],
        "#1 Reverted by #2: port = 81",
    );
    check("port = 80\n", &[made, Write("socket\n")], "#1 Discarded by #2: port = 81");
    check("port = 80\n", &[made, Write("port = 80\n")], "#1 Reverted by #2: port = 81");
    check("port = 80\n", &[made, Write("host = x\nport = 81\n")], "");
}

#[test]
fn a_revert_is_seen_past_other_edits_and_in_an_operator() {
    let steps = [Replace("a - b", "a * b"), Replace("one", "two"), Replace("a * b", "a - b")];
    check("a - b\none\n", &steps, "#1 Reverted by #3: a * b");
}

#[test]
fn a_deletion_can_be_reverted() {
    let steps = [Replace("keep\ndrop\n", "keep\n"), Replace("keep\n", "keep\ndrop\n")];
    check("keep\ndrop\n", &steps, "#1 Reverted by #2: ");
}

#[test]
fn a_deletion_still_stands_when_the_file_returns_to_an_older_state() {
    let steps = [
        Replace("a", "setup\na"),
        Replace("b", "b extra"),
        Replace("b extra", "b"),
        Replace("setup\n", ""),
    ];
    let expected = "#2 Reverted by #3: b extra; #1 Reverted by #4: setup";
    assert_eq!(play("a\nb\n", &steps, true), expected);
}

#[test]
fn work_survives_what_leaves_its_words_alone() {
    let (start, made) = ("add = f(a)\n", Replace("add = f(a)", "add = f(a, limit)"));
    check(start, &[made, Replace("add =", "sum =")], "");
    check(start, &[made, Replace("limit)", "limit, more)")], "");
    check(start, &[made, Replace("(a, limit)", "(\n\ta,\n\tlimit,\n)")], "");
}

#[test]
fn a_change_does_not_own_the_words_between_its_own() {
    let steps = [Replace("a ctx a", "b ctx b"), Replace("ctx", "context")];
    check("a ctx a", &steps, "");
}

#[test]
fn text_that_only_moved_is_not_lost() {
    let made = Write("first()\nsecond()\nthird()\n");
    let cut = Replace("first()\n", "");
    check("", &[made, Write("third()\nsecond()\n  first()\n")], "");
    check("", &[made, cut, SamePrompt, Replace("third()", "third()\nfirst()")], "");
    check("", &[made, cut, SamePrompt, Elsewhere, Write("first()\n")], "");
    let adapted = Write("first()\nsecond()\nlib.third()\n");
    check("", &[made, Write(""), SamePrompt, Elsewhere, adapted], "");
    check("", &[made, cut], "#1 Overwritten by #2: first()");
}

#[test]
fn removing_the_users_twin_of_a_line_loses_nothing() {
    let steps = [Replace("two:\n", "two:\nretry()\n"), Replace("one:\nretry()\n", "one:\n")];
    check("one:\nretry()\ntwo:\n", &steps, "");
}

#[test]
fn a_line_is_lost_once_and_polish_comes_last() {
    let steps = [Write("let n = 1;"), SamePrompt, Replace("1", "2"), Replace("let n = 2;", "")];
    check("", &steps, "#1 Overwritten by #2: let n = 2;; #1 Overwritten by #1: let n = 1;");
}

#[test]
fn a_later_edit_is_not_blamed_for_what_vanished_before_it() {
    assert_eq!(play("", &[Write("mine\n"), Unseen("theirs\n"), Write("new\n")], true), "");
}

#[test]
fn overlapping_fragments_are_joined() {
    let steps = [
        Replace("open_the_database()", "open_the_database()\nrun_every_migration_now()"),
        Replace("run_every_migration_now()\nserve()", "skip()\nserve()"),
    ];
    check(
        "open_the_database()\nserve()\n",
        &steps,
        "#1 Overwritten by #2: run_every_migration_now()",
    );
}

#[test]
fn cells_and_several_replacements_in_one_call_are_followed() {
    let cell = |prompt, old: Option<&str>, new: &str| {
        change("n", prompt, Edit::Notebook { new_source: new.into() }, old.map(str::to_owned))
    };
    let cells = [cell(1, None, "x=10"), cell(2, Some("x=1"), "y"), cell(3, Some("x=10"), "z")];
    assert_eq!(outline(&cells), "#1 Overwritten by #3: x=10");

    let both = Edit::Replace(vec![
        replacement("a", "draft"),
        replacement("b", "c"),
        replacement("draft", "d"),
    ]);
    let later = Edit::Replace(vec![replacement("d", "e")]);
    let changes = [change("m", 1, both, None), change("m", 2, later, None)];
    assert_eq!(outline(&changes), "#1 Overwritten by #2: d");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: prop::test_runner::RngSeed::Fixed(6),
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_adding_lines_loses_nothing(lines in prop::collection::vec(("[abé }]{0,6}", 0..9usize), 1..9)) {
        let mut file = Vec::new();
        let versions = lines.iter().map(|(line, at)| {
            file.insert((*at).min(file.len()), line.as_str());
            file.join("\n")
        });
        let versions: Vec<_> = versions.collect();
        let steps: Vec<_> = versions.iter().map(|version| Write(version)).collect();
        prop_assert_eq!(play("", &steps, true), "");
    }

    #[test]
    fn no_loss_comes_before_its_change(edits in prop::collection::vec(("[aé\n]{0,40}", "[aé\n]{0,40}"), 1..8)) {
        let edit = |(prompt, (old, new)): (u32, &(String, String))| {
            change("a", prompt, Edit::Replace(vec![replacement(old, new)]), None)
        };
        let changes: Vec<_> = (1..).zip(&edits).map(edit).collect();
        for loss in find(&changes, &|_| None, &|| ()) {
            prop_assert!(loss.made.origin.prompt < loss.lost.origin.prompt);
        }
    }
}

#[test]
fn a_passage_is_still_known_after_hundreds_of_edits_elsewhere() {
    let passage = |name: &str, number: u32| {
        format!("let {name}_{number} = 1;\nuse_{name}_{number}();\nend_{number}();")
    };
    let edit = |prompt, old: &str, new: &str| {
        change("a", prompt, Edit::Replace(vec![replacement(old, new)]), None)
    };
    let mut changes: Vec<_> =
        (1..=200).map(|n| edit(n, &passage("old", n), &passage("new", n))).collect();
    changes.push(edit(201, &passage("new", 1), &passage("old", 1)));
    changes.push(edit(202, "use_new_2(", "other("));
    let losses = find(&changes, &|_| None, &|| ());
    let found: Vec<_> =
        losses.iter().map(|loss| (loss.made.origin.prompt.unwrap().0, loss.shape)).collect();
    assert_eq!(found, [(1, Shape::Reverted), (2, Shape::Overwritten)]);
}
