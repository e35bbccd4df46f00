//! Text as sentences of clauses of words. Code blocks and quotations are nobody's own words, and
//! are left out.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::lexicon::{AFTER_LIST, FILE, IDIOMS};
use super::{IsKnown, file_names};
use crate::scope::typed;

/// Text past any of these is mostly pasted, and is not read at all.
pub const MAX_TEXT_BYTES: usize = 32 * 1024;
const MAX_SENTENCE_WORDS: usize = 400;
const MAX_FILE_NAMES: usize = 200;

/// Each of these starts a clause.
const JOINTS: &[&str] = &["and", "but", "then", "except", "though", "however"];
/// Stands for quoted words.
const QUOTATION: &str = "…";

#[derive(Debug, Default)]
pub struct Sentence {
    pub clauses: Vec<Clause>,
    pub is_question: bool,
    /// Whether it is in a list, and so goes on from the sentence before the list.
    pub is_item: bool,
}

#[derive(Debug, Default)]
pub struct Clause {
    /// Never empty. Each file's name is [`FILE`] here.
    pub words: Vec<String>,
    pub files: Vec<String>,
}

impl Clause {
    /// Each file, with the index of its word.
    pub fn placed_files(&self) -> impl Iterator<Item = (usize, &String)> {
        (0..self.words.len()).filter(|&at| self.words[at] == FILE).zip(&self.files)
    }
}

pub fn of(text: &str, is_known: IsKnown) -> Vec<Sentence> {
    if text.len() > MAX_TEXT_BYTES {
        return Vec::new();
    }
    let mut builder = Builder::default();
    // A prompt is not quite Markdown: there a quotation or a pasted line needs no blank line.
    for line in outside_code_blocks(text).into_iter().flat_map(|range| text[range].lines()) {
        let trimmed = line.trim();
        let item = without_bullet(trimmed);
        let is_pasted = item.is_none() && (line.starts_with("    ") || line.starts_with('\t'));
        if !is_pasted && !trimmed.starts_with('>') {
            builder.is_item = item.is_some();
            builder.line(item.unwrap_or(trimmed), is_known);
        }
    }
    let words =
        |sentence: &Sentence| sentence.clauses.iter().map(|it| it.words.len()).sum::<usize>();
    let files =
        builder.sentences.iter().flat_map(|it| &it.clauses).flat_map(|it| &it.files).count();
    let is_prose = files <= MAX_FILE_NAMES
        && builder.sentences.iter().all(|it| words(it) <= MAX_SENTENCE_WORDS);
    if is_prose { builder.sentences } else { Vec::new() }
}

fn outside_code_blocks(text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    // A tag such as `<log>` would open a block of HTML, and hide the fences in it.
    for (event, range) in Parser::new(&text.replace('<', "(")).into_offset_iter() {
        if let Event::Start(Tag::CodeBlock(_)) = event {
            ranges.push(start..range.start.max(start));
            start = range.end;
        }
    }
    ranges.push(start..text.len());
    ranges
}

fn without_bullet(line: &str) -> Option<&str> {
    let (bullet, rest) = line.split_once(' ')?;
    let is_number = bullet.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u8>().is_ok());
    (is_number || matches!(bullet, "-" | "*" | "+" | "•" | "|")).then_some(rest)
}

#[derive(Default)]
struct Builder {
    sentences: Vec<Sentence>,
    clauses: Vec<Clause>,
    /// The words since the last punctuation mark.
    run: Clause,
    is_item: bool,
}

impl Builder {
    fn line(&mut self, mut rest: &str, is_known: IsKnown) {
        while !rest.is_empty() {
            let quoted = quoted(rest);
            let start = quoted.map_or(0, |(_, end)| end);
            let ends_word = |c: char| c.is_whitespace() || ",;—，".contains(c);
            let end = rest[start..].split_inclusive(ends_word).next().map_or(0, str::len) + start;
            let word = rest[..end].trim_end();
            match quoted {
                Some((name, _)) if is_known(name) => self.file(name.to_owned()),
                Some(_) => self.run.words.push(QUOTATION.to_owned()),
                None => self.word(word, is_known),
            }
            self.punctuate(&word[start..]);
            rest = rest[end..].trim_start();
        }
        self.end_sentence(false);
    }

    fn word(&mut self, word: &str, is_known: IsKnown) {
        if word.starts_with('(') {
            self.end_run();
        }
        if let Some(name) = file_names::in_word(word, is_known) {
            return self.file(name);
        }
        let is_kept = |c: &char| c.is_alphanumeric() || "+-/👍✅👌👎❌".contains(*c);
        let plain: String = word.chars().filter(is_kept).flat_map(char::to_lowercase).collect();
        match plain.trim_matches('-') {
            "" if word == "&" => self.run.words.push("and".to_owned()),
            "" => self.end_run(),
            plain => self.run.words.push(plain.to_owned()),
        }
    }

    fn file(&mut self, name: String) {
        self.run.words.push(FILE.to_owned());
        self.run.files.push(name);
    }

    fn punctuate(&mut self, word: &str) {
        let marks = &word[word.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
        // In "a.js: yes" the colon joins.
        let is_after_file = self.run.words.last().is_some_and(|word| word == FILE);
        if marks.contains(['?', '？']) {
            self.end_sentence(true);
        } else if marks.contains(['.', '!', ';', '。', '…']) && !matches!(word, "e.g." | "i.e.")
        {
            self.end_sentence(false);
        } else if marks.contains([',', ')', '—', '，']) || (marks.contains(':') && !is_after_file)
        {
            self.end_run();
        }
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        let (mut files, mut rest) = (run.files.into_iter(), &run.words[..]);
        let mut clause = Clause::default();
        while let Some(first) = rest.first() {
            let idiom =
                IDIOMS.iter().find_map(|(idiom, word)| Some((idiom.length_at(rest)?, *word)));
            let (length, word) = idiom.unwrap_or((1, first));
            if JOINTS.contains(&word) {
                self.push(std::mem::take(&mut clause));
            }
            clause.files.extend((word == FILE).then(|| files.next()).flatten());
            clause.words.push(word.to_owned());
            rest = &rest[length..];
        }
        self.push(clause);
    }

    /// A comma or an `and` between two files ends no clause.
    fn push(&mut self, clause: Clause) {
        let is_list = |word: &&String| matches!(word.as_str(), FILE | "and" | "or");
        let listed = clause.words.iter().take_while(is_list).count();
        let (start, rest) = clause.words.split_at(listed);
        match self.clauses.last_mut() {
            _ if clause.words.is_empty() => {}
            Some(last)
                if last.words.last().is_some_and(|word| word == FILE)
                    && start.iter().any(|word| word == FILE)
                    && (rest.is_empty()
                        || AFTER_LIST.starts(rest)
                        || last.words.iter().all(|word| is_list(&word) || word == "but")) =>
            {
                last.words.extend(clause.words);
                last.files.extend(clause.files);
            }
            _ => self.clauses.push(clause),
        }
    }

    fn end_sentence(&mut self, is_question: bool) {
        self.end_run();
        let clauses = std::mem::take(&mut self.clauses);
        if !clauses.is_empty() {
            self.sentences.push(Sentence { clauses, is_question, is_item: self.is_item });
        }
    }
}

/// If the text starts with several words in quotes: those words, and where the quotes end.
fn quoted(text: &str) -> Option<(&str, usize)> {
    let opened = text.trim_start_matches(['(', '*', '@']);
    let opening = opened.chars().next()?;
    let closing = typed::closing_quote(opening)?;
    let (inner, rest) = opened[opening.len_utf8()..].split_once(closing)?;
    inner.contains(' ').then_some((inner, text.len() - rest.len()))
}
