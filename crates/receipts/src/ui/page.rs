//! A page is a title and labelled sections of rows. It is drawn as a view or as Markdown.

use std::fmt::Write;

use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};

use crate::record::Verdict;
use crate::ui::wording;

const LABEL_COLUMNS: usize = 10;
/// How many rows a section has on a page that the user did not ask for.
const SHORT_ROWS: usize = 25;

/// A title and labelled sections. An audit's receipt has the same form.
pub(crate) struct Page {
    pub title: String,
    pub sections: Vec<(&'static str, Vec<Row>)>,
}

/// A mark, some outside text, and Receipts' own words about it, which may quote more.
#[derive(Clone, Default)]
pub(crate) struct Row {
    pub mark: Option<(&'static str, Tone)>,
    pub subject: String,
    pub remark: String,
}

impl Row {
    pub fn new(subject: impl Into<String>, remark: impl Into<String>) -> Self {
        Self { mark: None, subject: subject.into(), remark: remark.into() }
    }

    pub fn judged(self, verdict: Verdict) -> Self {
        let mark = if verdict == Verdict::Unverified {
            ("[GUESS]", Tone::Warning)
        } else {
            wording::mark(verdict)
        };
        Self { mark: Some(mark), ..self }
    }
}

impl Page {
    #[must_use]
    pub fn shortened(mut self) -> Self {
        for (_, rows) in self.sections.iter_mut().filter(|(_, rows)| rows.len() > SHORT_ROWS) {
            let rest = rows.split_off(SHORT_ROWS).len();
            rows.push(Row::new("", format!("and {rest} more, which /receipts print lists")));
        }
        self
    }

    pub fn view(&self) -> View {
        let mut view = View::from(Line::of(Tone::Strong, &self.title));
        for (label, rows) in &self.sections {
            for (index, row) in rows.iter().enumerate() {
                let mut line = Line::of(
                    Tone::Dim,
                    format!("{:LABEL_COLUMNS$}", if index == 0 { label } else { "" }),
                );
                if let Some((mark, tone)) = row.mark {
                    line = line.then(tone, format!("{mark} "));
                }
                let gap = if row.subject.is_empty() || row.remark.is_empty() { "" } else { " · " };
                view.push(
                    line.then(Tone::Plain, format!("{}{gap}{}", row.subject, row.remark))
                        .indented(2),
                );
            }
        }
        view
    }

    pub fn markdown(&self) -> String {
        let mut page = format!("### {}\n", self.title);
        for (label, rows) in self.sections.iter().filter(|(_, rows)| !rows.is_empty()) {
            let _ = writeln!(page, "\n**{label}**\n");
            for row in rows {
                let mark = row.mark.map(|(mark, _)| mark.replace('[', "\\[") + " ");
                let subject = (!row.subject.is_empty()).then(|| code_span(&row.subject));
                let remark = (!row.remark.is_empty()).then(|| {
                    let is_plain =
                        row.remark.chars().all(|c| c.is_alphanumeric() || " ,+−".contains(c));
                    if is_plain { row.remark.clone() } else { code_span(&row.remark) }
                });
                let words = [subject, remark].into_iter().flatten().collect::<Vec<_>>().join(" · ");
                let _ = writeln!(page, "- {}{words}", mark.unwrap_or_default());
            }
        }
        page
    }
}

/// Nothing in a code span is markup, a link or a mention, and its fence is longer than any run inside.
fn code_span(outside: &str) -> String {
    let inside = text::inert(outside);
    let fence = "`".repeat(1 + inside.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let pad = if inside.contains('`') { " " } else { "" };
    format!("{fence}{pad}{inside}{pad}{fence}")
}
