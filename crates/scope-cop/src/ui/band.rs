//! Draws the band, which is one line on Claude's request or on what has newly left the scope.

use notary_core::text;
use notary_core::ui::view::{Button, Line, Tone};
use notary_core::workspace::ProjectPath;

use super::row;
use super::{Press, StatusReport, accept, allow};
use crate::record::FileStanding;
use crate::record::pseudo_path;
use crate::record::state::Opening;
use crate::scope::default_scope::PATH;

const LISTED_PATHS: usize = 3;
/// The room for names at 80 columns, between the band's words and its buttons.
const ROOM: usize = 24;

impl StatusReport {
    pub fn band(&self) -> Option<Line> {
        let line = self.proposal().or_else(|| self.paths_outside()).or_else(|| self.opening())?;
        let open = Button::new("open", "Open", &Press::Open);
        Some(line.button(open).button(Button::new("dismiss", "Dismiss", &Press::Dismiss)))
    }

    fn proposal(&self) -> Option<Line> {
        let proposed = self.proposed.as_ref()?;
        let patterns =
            if proposed.is_empty() { "no scope".to_owned() } else { proposed.to_string() };
        let line = Line::of(Tone::Warning, format!("New {PATH}: ")).then(Tone::Strong, patterns);
        Some(line.button(accept(proposed)))
    }

    fn opening(&self) -> Option<Line> {
        let line = match self.opening? {
            Opening::Expired => Line::of(Tone::Warning, "This conversation's scope has expired. "),
            Opening::Resumed if self.scope.is_empty() => return None,
            Opening::Resumed => Line::plain(""),
        };
        if self.scope.is_empty() {
            return Some(line);
        }
        Some(line.then(Tone::Accent, "Scope: ").then(Tone::Strong, self.scope.to_string()))
    }

    fn paths_outside(&self) -> Option<Line> {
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
        Some(if self.read_only { line } else { line.button(allow("band", paths)) })
    }

    fn news(&self, standing: FileStanding) -> Vec<ProjectPath> {
        let news = self.outside.iter().filter(|it| it.is_news && it.state == standing);
        row::by_folder(news).into_iter().map(|(row, _)| row.path).collect()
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
    let folder = folder.filter(|_| !paths.iter().any(pseudo_path::is_pseudo));
    let place = folder.map(|folder| format!(" in {folder}/")).unwrap_or_default();
    line.then(Tone::Strong, text::some_of(names, LISTED_PATHS)).then(Tone::Dim, place)
}
