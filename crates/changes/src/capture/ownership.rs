//! Whose change it is. The disk does not say who wrote, so [`owner`] weighs what is known.
//!
//! It is a pure function of the [`Facts`] about one file that differs after a call. Gathering those
//! and acting on the answer is the recorder's job.

use super::shell_line::{Conduct, Naming};
use crate::record::ChangeKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Call,
    /// Git rewrote the file in moving HEAD.
    Git,
    /// It is listed as the call's, but is reverted only if the user insists.
    Doubtful(Doubt),
    /// Another call that plainly writes the file is under way, and is to list it.
    OtherCall,
    /// The user saved the file before the command started.
    User,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    MayNotHaveRun,
    DialogWasOpen,
    /// The command only checks or tests, and the file is existing source.
    OnlyChecks,
    OtherCallRan,
    /// The user had time to save the file.
    TookLong,
}

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub kind: ChangeKind,
    pub naming: Naming,
    /// What the command does to this file, if it does not name it.
    pub conduct: Conduct,
    pub timing: Timing,
    /// Whether the file may have changed while the call's permission dialog was open.
    pub during_dialog: bool,
    pub rivalry: Rivalry,
    /// Whether HEAD moved over the file, and git holds both of its states.
    pub is_in_head_move: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The call was over before the user could have saved a file.
    Quick,
    Slow,
    /// The call went on in the background, and the file changed long after its plain writes were due.
    LongAfter,
    /// No hook saw the call end, so it may never have run.
    Unconfirmed,
}

/// The strongest tie that another call has to the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rivalry {
    None,
    /// One ran at the same time.
    Overlaps,
    Mentions,
    /// One is under way that plainly does to the file what happened to it.
    Writes,
}

pub fn owner(facts: Facts) -> Owner {
    let Facts { kind, naming, conduct, timing, rivalry, .. } = facts;
    let is_edit = kind == ChangeKind::Modified;
    if rivalry == Rivalry::Writes {
        return Owner::OtherCall;
    }
    if facts.is_in_head_move {
        return Owner::Git;
    }
    if facts.during_dialog && is_edit && naming != Naming::Writes {
        return Owner::User;
    }
    if timing == Timing::Unconfirmed {
        return Owner::Doubtful(Doubt::MayNotHaveRun);
    }
    // Of a deletion there is no time, and a hook that ran late misjudges the command's start.
    if facts.during_dialog && (is_edit || naming == Naming::Not) {
        return Owner::Doubtful(Doubt::DialogWasOpen);
    }
    if naming == Naming::Writes && timing != Timing::LongAfter {
        return Owner::Call;
    }
    if conduct == Conduct::SparesSource && kind != ChangeKind::Created {
        return Owner::Doubtful(Doubt::OnlyChecks);
    }
    let is_meant = naming == Naming::Mentions || (conduct == Conduct::Formats && is_edit);
    if rivalry == Rivalry::Mentions || (rivalry == Rivalry::Overlaps && !is_meant) {
        return Owner::Doubtful(Doubt::OtherCallRan);
    }
    if is_meant || timing == Timing::Quick { Owner::Call } else { Owner::Doubtful(Doubt::TookLong) }
}

#[cfg(test)]
mod tests {
    use super::Doubt::{DialogWasOpen, MayNotHaveRun, OnlyChecks, OtherCallRan, TookLong};
    use super::Owner::{Call, Doubtful, Git, OtherCall, User};
    use super::*;

    /// Each word changes one fact about a quick, lone command that edited a file without naming it.
    fn facts(words: &str) -> Facts {
        let mut facts = Facts {
            kind: ChangeKind::Modified,
            naming: Naming::Not,
            conduct: Conduct::Unknown,
            timing: Timing::Quick,
            during_dialog: false,
            rivalry: Rivalry::None,
            is_in_head_move: false,
        };
        for word in words.split_whitespace() {
            match word {
                "created" => facts.kind = ChangeKind::Created,
                "deleted" => facts.kind = ChangeKind::Deleted,
                "mentioned" => facts.naming = Naming::Mentions,
                "written" => facts.naming = Naming::Writes,
                "checker" => facts.conduct = Conduct::SparesSource,
                "formatter" => facts.conduct = Conduct::Formats,
                "slow" => facts.timing = Timing::Slow,
                "long-after" => facts.timing = Timing::LongAfter,
                "unconfirmed" => facts.timing = Timing::Unconfirmed,
                "dialog" => facts.during_dialog = true,
                "overlap" => facts.rivalry = Rivalry::Overlaps,
                "rival-mentions" => facts.rivalry = Rivalry::Mentions,
                "rival-writes" => facts.rivalry = Rivalry::Writes,
                "checkout" => facts.is_in_head_move = true,
                _ => panic!("{word} is no fact"),
            }
        }
        facts
    }

    #[test]
    fn whose_change_it_is() {
        for (words, expected) in [
            ("", Call),
            ("slow", Doubtful(TookLong)),
            ("slow mentioned", Call),
            ("slow written overlap", Call),
            ("long-after written", Doubtful(TookLong)),
            ("unconfirmed written", Doubtful(MayNotHaveRun)),
            ("checker", Doubtful(OnlyChecks)),
            ("checker deleted", Doubtful(OnlyChecks)),
            ("checker created", Call),
            ("checker written slow", Call),
            ("formatter slow", Call),
            ("formatter slow overlap", Call),
            ("formatter slow created", Doubtful(TookLong)),
            ("formatter slow deleted", Doubtful(TookLong)),
            ("formatter rival-mentions", Doubtful(OtherCallRan)),
            ("overlap", Doubtful(OtherCallRan)),
            ("overlap mentioned", Call),
            ("rival-mentions mentioned", Doubtful(OtherCallRan)),
            ("rival-mentions written", Call),
            ("rival-writes mentioned", OtherCall),
            ("checkout slow overlap", Git),
            ("checkout dialog", Git),
            ("dialog", User),
            ("dialog formatter", User),
            ("dialog written", Doubtful(DialogWasOpen)),
            ("dialog deleted", Doubtful(DialogWasOpen)),
            ("dialog deleted written", Call),
        ] {
            assert_eq!(owner(facts(words)), expected, "{words}");
        }
    }
}
