//! Finds the sentences that the writer of some Markdown says in their own voice.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub struct Sentence {
    /// Emphasis is dropped, inline code keeps its backquotes, and ` | ` parts a table's cells.
    pub text: String,
    pub block: Block,
}

/// The kind of block that a sentence stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Text,
    Heading,
    Item,
    /// An item with a box to tick.
    Task {
        is_done: bool,
    },
}

/// Leaves out code blocks, block quotes, struck text and the heads of tables.
pub fn sentences(markdown: &str) -> Vec<Sentence> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut reader = SentenceReader::default();
    // In inline code, the parser makes two spaces of a CRLF.
    let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (event, range) in Parser::new_ext(&markdown, options).into_offset_iter() {
        reader.take(match event {
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                Event::Text(literal_marks(&markdown, range, 1).into())
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                Event::Text(literal_marks(&markdown, range, 2).into())
            }
            event => event,
        });
    }
    reader.end_line();
    reader.sentences
}

/// The marks of an emphasis if they are really part of a path, as in `__init__.py`. Else nothing.
fn literal_marks(markdown: &str, emphasis: Range<usize>, width: usize) -> &str {
    let (before, after) = (&markdown[..emphasis.start], &markdown[emphasis.end..]);
    let has_extension =
        after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_lowercase));
    let is_in_path = before.ends_with('/') || after.starts_with('/') || has_extension;
    if is_in_path { &markdown[emphasis][..width] } else { "" }
}

#[derive(Default)]
struct SentenceReader {
    sentences: Vec<Sentence>,
    line: String,
    muted_depth: usize,
    list_depth: usize,
    /// Whether the open list item has a box, and if that is checked.
    checkbox: Option<bool>,
    is_in_heading: bool,
}

impl SentenceReader {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::Strikethrough) => {
                self.muted_depth += 1;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::BlockQuote(_) | TagEnd::Strikethrough) => {
                self.muted_depth -= 1;
            }
            _ if self.muted_depth > 0 => {}
            Event::Text(text) => self.line.push_str(&text),
            Event::Code(code) => self.line.extend(["`", &code.replace('`', "'"), "`"]),
            Event::TaskListMarker(is_checked) => self.checkbox = Some(is_checked),
            Event::End(TagEnd::TableCell) => self.line.push_str(" | "),
            Event::End(TagEnd::TableHead) => self.line.clear(),
            Event::Start(Tag::List(_)) => {
                self.end_line();
                self.list_depth += 1;
            }
            Event::End(TagEnd::List(_)) => self.list_depth -= 1,
            Event::End(TagEnd::Item) => {
                self.end_line();
                self.checkbox = None;
            }
            Event::Start(Tag::Heading { .. }) => self.is_in_heading = true,
            Event::End(TagEnd::Heading(_)) => {
                self.end_line();
                self.is_in_heading = false;
            }
            // A long line that ends in lower case is taken for a sentence that was wrapped.
            Event::SoftBreak
                if self.line.ends_with(|c: char| c.is_lowercase() || c == ',')
                    && self.line.len() > 60 =>
            {
                self.line.push(' ');
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(TagEnd::Paragraph | TagEnd::TableRow) => self.end_line(),
            _ => {}
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let line = line.trim_matches([' ', '|']);
        if line.is_empty() {
            return;
        }
        let block = match self.checkbox {
            Some(is_done) => Block::Task { is_done },
            None if self.is_in_heading => Block::Heading,
            None if self.list_depth > 0 => Block::Item,
            None => Block::Text,
        };
        let sentence = |text: &str| Sentence { text: text.to_owned(), block };
        self.sentences.extend(split(line).into_iter().map(sentence));
    }
}

fn split(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let (mut start, mut in_code, mut in_quote) = (0, false, false);
    let has_paired_quotes = line.matches(['"', '“', '”']).count().is_multiple_of(2);
    for (at, letter) in line.char_indices() {
        match letter {
            '`' => in_code = !in_code,
            '"' | '“' | '”' if !in_code && has_paired_quotes => in_quote = !in_quote,
            '.' | '!' | '?' if !in_code && !in_quote && line[at + 1..].starts_with(' ') => {
                let is_short_form =
                    ["e.g", "i.e", " vs", " etc"].iter().any(|end| line[..at].ends_with(end));
                if !is_short_form {
                    sentences.push(line[start..=at].trim());
                    start = at + 1;
                }
            }
            _ => {}
        }
    }
    sentences.push(line[start..].trim());
    sentences
}
