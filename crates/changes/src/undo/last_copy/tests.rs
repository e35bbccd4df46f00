//! Each case is a history, the file whose last change is taken back, and how things stand then.
//!
//! Steps are parted by `;` and their changes by `,`. A change is `path before after`, with `-` for no
//! file and `?` for one too large to read, and may go on with how it arrived and from where. In a
//! content, `+` parts the lines, and `gz` at the start makes it an archive.

use jiff::Timestamp;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::Unknown;
use serde_json::json;

use super::*;
use crate::copies::disk::Snapshot;

/// Each fact is `back content`, `git content`, `disk path content`, `replaces path` or `stands path`.
struct Facts {
    facts: Vec<Vec<&'static str>>,
    history: &'static str,
}

fn bytes_of(word: &str) -> Vec<u8> {
    let magic: &[u8] = if word.starts_with("gz") { b"\x1f\x8b\0" } else { b"" };
    [magic, word.replace('+', "\n").as_bytes()].concat()
}

fn state(word: &str) -> FileState {
    match word {
        "-" => FileState::Absent,
        "?" => FileState::Unknown(Unknown::TooLarge),
        _ => Snapshot::file(bytes_of(word), 0o644).state,
    }
}

impl Facts {
    fn says(&self, opening: &[&str], content: ContentHash) -> bool {
        let mut facts = self.facts.iter().filter(|fact| fact.starts_with(opening));
        facts.any(|fact| state(fact[opening.len()]).hash() == Some(content))
    }
}

impl Aftermath for Facts {
    fn brings_back(&self, content: ContentHash) -> bool {
        self.says(&["back"], content)
    }

    fn replaces(&self, path: &ProjectPath) -> bool {
        self.facts.iter().any(|fact| *fact == ["replaces", &path.to_text()])
    }

    fn leaves(&self, path: &ProjectPath, content: ContentHash) -> bool {
        self.says(&["disk", &path.to_text()], content)
    }

    fn has_stood_since(&self, path: &ProjectPath, _: &Logged<Step>) -> bool {
        self.facts.iter().any(|fact| *fact == ["stands", &path.to_text()])
    }

    fn is_in_git(&self, _: &ProjectPath, content: ContentHash) -> bool {
        self.says(&["git"], content)
    }

    fn bytes(&self, wanted: FileState) -> Option<Vec<u8>> {
        self.history.split([' ', ',', ';']).find(|word| state(word).is(wanted)).map(bytes_of)
    }
}

fn step((position, text): (usize, &str)) -> Logged<Step> {
    let change = |text: &str| {
        let words: Vec<_> = text.split(' ').collect();
        let origin = words.get(3).filter(|way| !["moved_in", "uncertain"].contains(*way));
        json!({
            "path": words[0],
            "before": state(words[1]),
            "after": state(words[2]),
            "uncertain": words.contains(&"uncertain"),
            "origin": origin.map(|way| json!({ "way": way, "source": words.get(4) })),
        })
    };
    let changes: Vec<_> = text.split(", ").map(change).collect();
    let moved_in = text.contains("moved_in");
    let record =
        json!({ "call": "", "tool": "", "summary": "", "changes": changes, "moved_in": moved_in });
    let record = serde_json::from_str(&record.to_string()).unwrap();
    Logged { position, at: Timestamp::UNIX_EPOCH, turn: TurnNumber(1), record }
}

/// `lost` is the path whose content would be lost, `carried`, or empty if nothing would.
#[track_caller]
fn check(history: &'static str, path: &str, facts: &'static str, lost: &str) {
    let steps: Vec<_> = history.split("; ").enumerate().map(step).collect();
    let aftermath =
        Facts { facts: facts.split(", ").map(|it| it.split(' ').collect()).collect(), history };
    let newest = steps.iter().flat_map(links_of).filter(|it| it.change.path == path.into()).last();
    let Link { step, change } = newest.unwrap();
    let found = match Lineage::new(&steps, &aftermath).loss(step, change) {
        None => String::new(),
        Some(LastCopy::CarriedIn) => "carried".to_owned(),
        Some(LastCopy::Of(path)) => path.to_text(),
    };
    assert_eq!(found, lost, "{history} | {facts}");
}

#[test]
fn claudes_own_work_may_go() {
    check("a - new", "a", "", "");
    check("a mine new", "a", "back mine", "");
    check("a mine one; a one two", "a", "back one", "");
    check("a mine mine+debug; a mine+debug mine", "a", "back mine+debug", "");
    check("a - new; a new -, b - new moved a", "b", "", "");
    check("a mine -, b - unlike", "b", "", "");
    check("big ? -, a mine new", "a", "back mine", "");
}

#[test]
fn a_renamed_file_goes_only_if_it_is_still_somewhere() {
    let rename = "a mine -, b - mine moved a";
    check(rename, "b", "", "a");
    check(rename, "b", "back mine", "");
    check(rename, "b", "git mine", "");
    check(rename, "b", "disk a mine", "");
    check("a mine -, b - mine; b mine -, c - mine", "c", "", "a");
    check("a - draft; a draft+mine -, b - draft+mine", "b", "", "a");
    check("a ? -, b - ?", "b", "", "a");
}

#[test]
fn what_was_made_from_a_file_that_is_gone_stays() {
    check("a mine -, b - mine+more", "b", "", "a");
    check("a mine -, b - mine+more", "b", "back mine", "");
    check("a mine -, b - mine; b mine mine+more", "b", "", "a");
    check("a mine mine+more; b - mine+more; a mine+more -", "b", "", "a");
    check("a one -, b two -, c - one+two", "c", "back one", "b");
    check("a mine fresh, b - mine+more", "b", "", "a");
    check("backup - mine; a mine junk", "backup", "", "a");
}

#[test]
fn text_that_went_to_another_file_in_another_step_stays() {
    let merged = "all - title+one+two; a one -, b two -";
    check(merged, "all", "", "a");
    check(merged, "all", "git one", "b");
    check(merged, "all", "back one, git two", "");
    check("b - title+one+two+three; a one+two+three some+much+longer+text+here", "b", "", "a");
    check("a mine -; a - mine", "a", "", "a");
    check("a one+two -; b - one+two+more", "b", "", "a");
    check("b old old+mine; b old+mine old+mine+more; a mine -", "b", "back old", "a");
    check("b - f+g+h; a d+e+f+g+h d+e", "b", "", "a");
    check("b - f+g+h; a d+e+f+g+h d+e", "b", "back d+e+f+g+h", "");
}

#[test]
fn lines_that_are_claudes_or_stay_or_are_shared_by_chance_keep_no_file() {
    check("a - draft; b - draft+more; a draft -", "b", "", "");
    check("b mine+x mine+x+more; a mine -", "b", "back mine+x", "");
    check("b - import+x; a import+d+e+f -", "b", "", "");
    check("b - import; a import+d d", "b", "", "");
    check("b - {+}+new; a {+}+mine -", "b", "", "");
}

#[test]
fn an_archive_and_its_files_keep_each_other() {
    check("a mine -, a.gz - gz1 packed a", "a.gz", "", "a");
    check("a mine -, a.gz - gz1 packed a", "a.gz", "back mine", "");
    check("a ? -, a.gz - gz1", "a.gz", "", "a");
    check("all.tgz - gz1 packed src", "all.tgz", "stands src", "");
    check("all.tgz - gz1; src/a mine -", "all.tgz", "", "src/a");
    check("a - mine unpacked x.tgz", "a", "stands x.tgz", "");
    check("a - mine unpacked x.tgz", "a", "", "carried");
    check("a - mine unpacked x.tgz; x.tgz gz1 -", "a", "", "x.tgz");
    check("a - mine unpacked x.tgz; x.tgz gz1 -", "a", "back gz1", "");
}

#[test]
fn what_came_in_from_elsewhere_stays_unless_it_is_still_there() {
    check("a old mine moved /notes", "a", "back old", "carried");
    check("a old mine moved /notes", "a", "back old, stands /notes", "carried");
    check("a old mine copied /notes", "a", "back old, disk /notes mine", "");
    check("a - mine moved; a mine mine+more", "a", "", "carried");
    check("a old mine unstashed", "a", "back old", "carried");
    check("a old mine unstashed", "a", "back old, git mine", "");
    check("a mine old; a old mine unstashed", "a", "back old", "carried");
    check("a - mine mounted /nas/a", "a", "disk /nas/a mine, git mine", "carried");
}

#[test]
fn an_uncertain_change_goes_only_under_the_name_that_the_user_gave() {
    check("a old old+save uncertain", "a", "back old, replaces a", "");
    check("a old old+save uncertain; a old+save -, b - old+save", "b", "back old, replaces b", "a");
}

#[test]
fn in_an_older_log_any_file_of_a_step_that_moved_something_in_may_be_that() {
    check("a - mine moved_in", "a", "", "carried");
    check("a old mine moved_in", "a", "back old", "carried");
}
