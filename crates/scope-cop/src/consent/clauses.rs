//! Splits the sentences of a prompt or an answer into clauses, which the rules of consent read.
//!
//! A *clause* is a run of words between two marks or joining words. Code blocks and quotations are
//! nobody's own words, and are left out.

use notary_core::prose::{self, Block, IsKnown, Token};

use super::lexicon::{AFTER_LIST, FILE, IDIOMS};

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

/// The speaker's own sentences, without the lines that look pasted.
pub fn sentences(text: &str, is_known: IsKnown) -> Vec<Sentence> {
    read(text, is_known, |line| !looks_pasted(line))
}

/// The lines that look pasted may be the speaker's own after all.
pub fn pasted_sentences(text: &str, is_known: IsKnown) -> Vec<Sentence> {
    read(text, is_known, looks_pasted)
}

fn read(text: &str, is_known: IsKnown, is_wanted: fn(&str) -> bool) -> Vec<Sentence> {
    if text.len() > MAX_TEXT_BYTES {
        return Vec::new();
    }
    let mut builder = ClauseBuilder::default();
    for sentence in prose::sentences(&as_markdown(text.lines().filter(|it| is_wanted(it)))) {
        builder.is_item = matches!(sentence.block, Block::Item | Block::Task { .. });
        builder.read(&sentence.text, is_known);
        builder.end_sentence(false);
    }
    let words =
        |sentence: &Sentence| sentence.clauses.iter().map(|it| it.words.len()).sum::<usize>();
    let files =
        builder.sentences.iter().flat_map(|it| &it.clauses).flat_map(|it| &it.files).count();
    let is_prose = files <= MAX_FILE_NAMES
        && builder.sentences.iter().all(|it| words(it) <= MAX_SENTENCE_WORDS);
    if is_prose { builder.sentences } else { Vec::new() }
}

/// A prompt is not quite Markdown. Each line stands alone, `<log>` opens no block of HTML, and a
/// backslash parts folders. A link's target may be a file's name.
fn as_markdown<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut markdown = String::new();
    for line in lines.map(str::trim) {
        match list_item(line) {
            Some(item) => markdown.extend(["- ", item, "\n\n"]),
            None => markdown.extend([line, "\n\n"]),
        }
    }
    markdown.replace('\\', "/").replace('<', "\\<").replace("](", "] (")
}

fn list_item(line: &str) -> Option<&str> {
    let (bullet, item) = line.trim().split_once(' ')?;
    let is_number = bullet.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u8>().is_ok());
    (is_number || matches!(bullet, "-" | "*" | "+" | "•" | "|")).then_some(item)
}

fn looks_pasted(line: &str) -> bool {
    let is_indented = line.starts_with("    ") || line.starts_with('\t');
    list_item(line).is_none() && (is_indented || is_diagnostic(line))
}

/// Whether a line opens as a program's message does: `error:`, `[WARN]`, `npm ERR!`, `TypeError:`.
fn is_diagnostic(line: &str) -> bool {
    const LEVELS: [&str; 8] = ["error", "err", "warning", "warn", "fatal", "hint", "help", "info"];
    line.split_whitespace().take(2).any(|word| {
        let label = word.strip_suffix([':', '!', ']']).unwrap_or_default().to_lowercase();
        LEVELS.iter().any(|level| label.ends_with(level))
    })
}

#[derive(Default)]
struct ClauseBuilder {
    sentences: Vec<Sentence>,
    clauses: Vec<Clause>,
    /// The words since the last punctuation mark.
    run: Clause,
    is_item: bool,
}

impl ClauseBuilder {
    fn read(&mut self, text: &str, is_known: IsKnown) {
        for token in prose::tokens_with_names(text, is_known) {
            match token {
                // Without its apostrophe, this would be another word.
                Token::Word(word) if word == "we'll" => {
                    self.run.words.extend(["we", "will"].map(str::to_owned));
                }
                Token::Word(word) => self.run.words.push(word.replace(['\'', '.'], "")),
                Token::File(name) => self.file(name),
                Token::Code(text) | Token::Quotation(text) if !text.contains(' ') => {
                    self.read(text, is_known);
                }
                Token::Code(name) | Token::Quotation(name) if is_known(name) => {
                    self.file(name.to_owned());
                }
                Token::Code(_) | Token::Quotation(_) => self.run.words.push(QUOTATION.to_owned()),
                Token::Mark(mark) => self.mark(mark),
            }
        }
    }

    fn file(&mut self, name: String) {
        self.run.words.push(FILE.to_owned());
        self.run.files.push(name);
    }

    fn mark(&mut self, mark: char) {
        match mark {
            '?' | '？' => self.end_sentence(true),
            ';' | '。' | '…' => self.end_sentence(false),
            // In "a.js: yes" the colon joins.
            ':' if self.run.words.last().is_some_and(|word| word == FILE) => {}
            ',' | '，' | ':' | '(' | ')' | '—' | '|' | '→' => self.end_run(),
            '&' => self.run.words.push("and".to_owned()),
            '+' | '👍' | '✅' | '👌' | '👎' | '❌' => self.run.words.push(mark.to_string()),
            _ => {}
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
