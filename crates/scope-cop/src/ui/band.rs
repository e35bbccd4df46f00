//! Draws the band, which is one line on Claude's request or on what has newly left the scope.

use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone};
use notary_core::workspace::ProjectPath;

use super::{Press, StatusReport, allow};
use crate::record::FileStanding;
use crate::record::pseudo_path;

const LISTED_PATHS: usize = 3;
/// The room for names at 80 columns, between the band's words and its buttons.
const ROOM: usize = 24;

impl StatusReport {
    pub fn band(&self) -> Option<Line> {
        let (flagged, blocked) =
            (self.news(FileStanding::Flagged), self.news(FileStanding::Blocked));
        let (tone, words, paths) = [
            (Tone::Accent, "Claude asks for ", &self.requested),
            (Tone::Warning, "Outside the scope: ", &flagged),
            (Tone::Warning, "Scope Cop blocked ", &blocked),
        ]
        .into_iter()
        .find(|(.., paths)| !paths.is_empty())?;

        let mut line = with_names(Line::of(tone, words), paths);
        if let others @ 1.. = flagged.iter().filter(|path| !paths.contains(path)).count() {
            line = line.then(Tone::Warning, format!(" · {others} flagged"));
        }
        let open = Button::new("open", "Open", &Press::Open);
        let dismiss = Button::new("dismiss", "Dismiss", &Press::Dismiss);
        Some(line.button(allow("band", paths)).button(open).button(dismiss))
    }

    fn news(&self, standing: FileStanding) -> Vec<ProjectPath> {
        let news = self.outside.iter().filter(|it| it.is_news && it.standing == standing);
        news.map(|finding| finding.path.clone()).collect()
    }
}

/// A narrow screen cuts the line's end, so long paths give their files' names first.
fn with_names(line: Line, paths: &[ProjectPath]) -> Line {
    let whole = text::some_of(paths.iter().map(pseudo_path::name), LISTED_PATHS);
    if whole.chars().count() <= ROOM {
        return line.then(Tone::Strong, whole);
    }
    let names = paths.iter().map(pseudo_path::short_name);
    let folder =
        paths[0].ancestors().find(|folder| paths.iter().all(|path| path.is_within(folder)));
    let place = folder.map(|folder| format!(" in {folder}/")).unwrap_or_default();
    line.then(Tone::Strong, text::some_of(names, LISTED_PATHS)).then(Tone::Dim, place)
}
