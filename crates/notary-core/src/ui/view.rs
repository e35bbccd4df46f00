//! What a mod shows, as data. A pane draws it, and a command prints it.
//!
//! Text is made inert on the way in, so nothing that is in a view can act on a terminal.

mod print;

use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Row {
    Line(Line),
    /// Unified hunks. The path picks the syntax colours.
    Diff {
        path: String,
        source: String,
    },
    /// Two views side by side, the left one `width` columns wide.
    Columns {
        left: View,
        width: usize,
        right: View,
    },
    Field(Field),
}

/// Words, then buttons. In a pane it is cut at the edge unless it wraps; the buttons never are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Line {
    indent: usize,
    spans: Vec<Span>,
    buttons: Vec<Button>,
    wraps: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Span {
    text: String,
    tone: Tone,
    /// The button that these words are, in a pane.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    link: Option<Button>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Plain,
    Strong,
    Dim,
    Good,
    Warning,
    Bad,
    Accent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Button {
    key: String,
    label: String,
    /// Comes back as `Trigger::Press`.
    action: serde_json::Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hotkey: Option<char>,
    #[serde(default)]
    is_plain: bool,
}

/// A place to type. Enter sends its action back, with the text as [`super::pane::Request::typed`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    key: String,
    placeholder: String,
    action: serde_json::Value,
}

impl View {
    pub fn push(&mut self, line: Line) {
        self.rows.push(Row::Line(line));
    }

    /// An empty line, unless the view starts here or has just had one.
    pub fn gap(&mut self) {
        if self.rows.last().is_some_and(|row| row.weight() > 0) {
            self.push(Line::default());
        }
    }

    pub fn diff(&mut self, path: &str, hunks: &str) {
        self.rows.push(Row::Diff {
            path: text::inert(path).into(),
            source: text::inert_lines(hunks).into(),
        });
    }

    pub fn columns(&mut self, left: Self, width: usize, right: Self) {
        self.rows.push(Row::Columns { left, width, right });
    }

    pub fn field(&mut self, field: Field) {
        self.rows.push(Row::Field(field));
    }

    pub fn append(&mut self, other: Self) {
        self.rows.extend(other.rows);
    }

    #[must_use]
    pub fn indented(mut self, columns: usize) -> Self {
        for row in &mut self.rows {
            if let Row::Line(line) = row {
                line.indent += columns;
            }
        }
        self
    }

    pub fn has_diffs(&self) -> bool {
        self.rows.iter().any(|row| matches!(row, Row::Diff { .. }))
    }

    /// The same without diffs, for wherever the model might read it.
    #[must_use]
    pub fn without_diffs(mut self) -> Self {
        self.rows.retain(|row| matches!(row, Row::Line(_)));
        self
    }

    /// About how many characters a drawing of it takes.
    pub fn weight(&self) -> usize {
        self.rows.iter().map(Row::weight).sum()
    }

    /// About how many rows of a screen it takes, if no line of a diff wraps.
    pub fn height(&self, columns: usize) -> usize {
        let of_row = |row: &Row| match row {
            Row::Line(line) if line.wraps => line.width().div_ceil(columns.max(1)).max(1),
            Row::Line(_) | Row::Field(_) => 1,
            Row::Diff { source, .. } => source.lines().count(),
            Row::Columns { left, width, right } => {
                left.height(*width).max(right.height(columns.saturating_sub(*width)))
            }
        };
        self.rows.iter().map(of_row).sum()
    }

    /// Drops the rows past `limit` characters, and says so.
    pub fn cut_at(&mut self, limit: usize) {
        let mut total = 0;
        let overflow = self.rows.iter().position(|row| {
            total += row.weight();
            total > limit
        });
        if let Some(index) = overflow {
            self.rows.truncate(index);
            self.push(Line::of(Tone::Dim, "The rest does not fit in a pane."));
        }
    }
}

impl From<Line> for View {
    fn from(line: Line) -> Self {
        Self { rows: vec![Row::Line(line)] }
    }
}

impl FromIterator<Line> for View {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        Self { rows: lines.into_iter().map(Row::Line).collect() }
    }
}

impl Extend<Line> for View {
    fn extend<I: IntoIterator<Item = Line>>(&mut self, lines: I) {
        self.rows.extend(lines.into_iter().map(Row::Line));
    }
}

impl Row {
    fn weight(&self) -> usize {
        match self {
            Self::Diff { path, source } => path.len() + source.len(),
            Self::Columns { left, right, .. } => left.weight() + right.weight(),
            Self::Field(field) => field.key.len() + field.placeholder.len(),
            Self::Line(line) => {
                let spans = line.spans.iter().map(|span| span.text.len());
                spans
                    .chain(line.buttons.iter().map(|button| button.label.len() + button.key.len()))
                    .sum()
            }
        }
    }
}

impl Line {
    pub fn of(tone: Tone, words: impl AsRef<str>) -> Self {
        Self::default().then(tone, words)
    }

    pub fn plain(words: impl AsRef<str>) -> Self {
        Self::of(Tone::Plain, words)
    }

    /// Adds words, with no space before them.
    #[must_use]
    pub fn then(mut self, tone: Tone, words: impl AsRef<str>) -> Self {
        self.spans.push(Span { text: text::inert(words.as_ref()).into(), tone, link: None });
        self
    }

    /// Adds a button's label as words that can be pressed. Of the tones, a pane shows only `Dim`.
    #[must_use]
    pub fn link(mut self, tone: Tone, button: Button) -> Self {
        self.spans.push(Span { text: button.label.clone(), tone, link: Some(button.plain()) });
        self
    }

    /// How many columns its words take.
    pub fn width(&self) -> usize {
        self.indent + self.spans.iter().map(|span| text::width(&span.text)).sum::<usize>()
    }

    #[must_use]
    pub fn followed_by(mut self, other: Self) -> Self {
        self.spans.extend(other.spans);
        self
    }

    #[must_use]
    pub fn button(mut self, button: Button) -> Self {
        self.buttons.push(button);
        self
    }

    #[must_use]
    pub fn indented(self, columns: usize) -> Self {
        Self { indent: self.indent + columns, ..self }
    }

    #[must_use]
    pub fn wrapping(self) -> Self {
        Self { wraps: true, ..self }
    }
}

impl Button {
    /// The key is unique in its view.
    pub fn new(key: impl AsRef<str>, label: impl AsRef<str>, action: &impl Serialize) -> Self {
        Self {
            key: text::inert(key.as_ref()).into(),
            label: text::inert(label.as_ref()).into(),
            action: serde_json::to_value(action).unwrap_or_default(),
            hotkey: None,
            is_plain: false,
        }
    }

    /// A lowercase letter that presses it while its pane has the keyboard.
    #[must_use]
    pub fn hotkey(self, letter: char) -> Self {
        Self { hotkey: Some(letter), ..self }
    }

    /// Drawn as `k: label`, or as the label alone, instead of `[ label ]`.
    #[must_use]
    pub fn plain(self) -> Self {
        Self { is_plain: true, ..self }
    }

    /// How many columns a terminal gives it.
    pub fn width(&self) -> usize {
        let frame = match (self.is_plain, self.hotkey) {
            (false, _) => "[  ]",
            (true, Some(_)) => "k: ",
            (true, None) => "",
        };
        frame.len() + text::width(&self.label)
    }
}

impl Field {
    pub fn new(key: &str, placeholder: &str, action: &impl Serialize) -> Self {
        let Button { key, label, action, .. } = Button::new(key, placeholder, action);
        Self { key, placeholder: label, action }
    }
}
