//! `find`: which files its expression picks, and what its actions do to them.

use std::path::Path;

use super::{Call, look_up};
use crate::event::Dialect;
use crate::shell::find_filter::{Expression, FindFilter};
use crate::shell::glob::NamePattern;
use crate::shell::{Access, Command, Effect, EffectKind, Extent, Target, Word, WordKind};
use crate::shell::{SHELLS, Script, parse};
use crate::words::{Words, words};

/// Stands for the file that was found while the command that gets it is looked up.
const FOUND: &str = "/{}";
/// A longer expression is not read, which bounds how deep it nests.
const MAX_WORDS: usize = 200;
/// The options and harmless actions that take no value, and the tests that take none.
const BARE_OPTIONS: Words =
    words("-a -and -print -print0 -ls -depth -xdev -mount -follow -daystart -true -quit");
const BARE_TESTS: Words = words("-readable -writable -executable -nouser -nogroup -false");

pub(super) fn actions(call: &mut Call<'_>) {
    let search = Search::read(call.words, &[]);
    let is_computed = call.words.iter().any(|word| word.kind == WordKind::Dynamic);
    if search.is_unread || is_computed {
        call.effect.kind =
            if search.is_unread { EffectKind::Unknown } else { EffectKind::LeavesFiles };
    }
    for action in &search.actions {
        let inner = look_up(call.command, action, call.effect.dir.clone(), call.depth + 1);
        let inner = search.apply(inner, call.effect.dir.as_deref());
        if action.first().is_some_and(|word| word.text != word.program())
            && inner.kind == EffectKind::Reads
        {
            call.effect.kind = EffectKind::Unknown;
        } else if call.effect.kind.spares_source() && inner.kind != EffectKind::Reads {
            call.effect.kind = inner.kind;
        }
        call.effect.targets.extend(inner.targets);
        call.effect.has_computed_targets |= inner.has_computed_targets;
        let script = shell_script(action, call.effect.dir.as_deref()).unwrap_or_default();
        for effect in script.effects() {
            call.effect.targets.extend(search.apply(effect, call.effect.dir.as_deref()).targets);
        }
    }
}

/// The line of `sh -c 'rm "$1"' _ {}`, with [`FOUND`] wherever it has the file.
fn shell_script(action: &[Word], dir: Option<&Path>) -> Option<Script> {
    let (shell, [option, line, parameters @ ..]) = action.split_first()? else { return None };
    if !SHELLS.has(shell.program()) || !option.text.starts_with('-') || !option.text.ends_with('c')
    {
        return None;
    }
    // Each `find` within it would read a line of its own, with no bound on them all.
    let line = Some(&line.text).filter(|line| !line.contains("find "))?;
    let mut line = line.replace("{}", FOUND);
    for (number, _) in parameters.iter().enumerate().filter(|(_, word)| word.text == FOUND) {
        let spellings = [format!("${number}"), format!("${{{number}}}"), "$@".to_owned()];
        line = spellings.iter().fold(line, |line, spelling| line.replace(spelling, FOUND));
    }
    Some(parse(&line, Dialect::Bash, dir?, None))
}

/// The effect of `find … | xargs command`, if that is what the two are.
pub(super) fn through_xargs(find: &Command, command: &Command) -> Option<Effect> {
    if find.program() != "find" || command.prefixes.iter().all(|prefix| prefix != "xargs") {
        return None;
    }
    let search = Search::read(find.args(), &["-print", "-print0"]);
    if search.is_unread || !search.actions.is_empty() {
        return None;
    }
    let words: Vec<Word> = command.words.iter().map(with_found).collect();
    let effect = look_up(command, &words, command.dir.clone(), 0);
    (effect.kind != EffectKind::Reads).then(|| search.apply(effect, find.dir.as_deref()))
}

fn with_found(word: &Word) -> Word {
    match word.text.as_str() {
        "{}" | "$@" => Word::literal(FOUND),
        "%" | "@" if word.kind == WordKind::Dynamic => Word::literal(FOUND),
        text if text.contains("{}") => Word::dynamic(text),
        _ => word.clone(),
    }
}

struct Search<'a> {
    starts: Vec<Word>,
    filter: FindFilter,
    /// The commands that it runs on each file.
    actions: Vec<Vec<Word>>,
    is_unread: bool,
    rest: &'a [Word],
    /// The printing actions, where a pipe takes their output.
    printing: &'a [&'a str],
}

impl<'a> Search<'a> {
    fn read(words: &'a [Word], printing: &'a [&'a str]) -> Self {
        let is_flag = |word: &&Word| ["-H", "-L", "-P", "-E"].contains(&word.text.as_str());
        let follows_links = words.iter().any(|word| word.text == "-L" || word.text == "-follow");
        let words = &words[words.iter().take_while(is_flag).count()..];
        let count = words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count();
        let (starts, rest) = words.split_at(count);
        let expression = Expression::Act;
        let mut search = Self {
            starts: if starts.is_empty() { vec![Word::literal(".")] } else { starts.to_vec() },
            filter: FindFilter {
                start: String::new(),
                expression,
                follows_links,
                min_depth: 0,
                max_depth: usize::MAX,
            },
            actions: Vec::new(),
            is_unread: rest.len() > MAX_WORDS,
            rest,
            printing,
        };
        if !search.is_unread {
            let expression = search.alternatives();
            let prints = rest.iter().any(|word| printing.contains(&word.text.as_str()));
            let implied = (search.actions.is_empty() && !prints).then_some(Expression::Act);
            search.filter.expression =
                Expression::All([expression].into_iter().chain(implied).collect());
            search.is_unread |= !search.rest.is_empty();
        }
        search
    }

    fn next(&mut self) -> &'a str {
        self.rest.split_off_first().map_or("", |word| word.text.as_str())
    }

    fn is_at(&self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|word| words.contains(&word.text.as_str()))
    }

    fn alternatives(&mut self) -> Expression {
        let mut alternatives = Vec::new();
        loop {
            let mut terms = Vec::new();
            while !self.rest.is_empty() && !self.is_at(&["-o", "-or", ")"]) {
                terms.push(self.term());
            }
            alternatives.push(Expression::All(terms));
            if !self.is_at(&["-o", "-or"]) {
                return Expression::Any(alternatives);
            }
            self.next();
        }
    }

    fn term(&mut self) -> Expression {
        let word = self.next();
        match word {
            "(" => {
                let inner = self.alternatives();
                self.next();
                return inner;
            }
            "!" | "-not" => return Expression::Not(Box::new(self.term())),
            "-name" | "-iname" => {
                return Expression::Name(NamePattern::new(self.next(), word == "-iname"));
            }
            "-path" | "-ipath" | "-wholename" => {
                return Expression::Path(NamePattern::new(self.next(), word == "-ipath"));
            }
            "-type" => return Expression::Type(self.next().to_owned()),
            "-empty" => return Expression::Empty,
            "-prune" => return Expression::Prune,
            "-delete" => {
                self.actions.push(vec![Word::literal("rm"), Word::literal(FOUND)]);
                return Expression::Act;
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let length =
                    self.rest.iter().take_while(|it| it.text != ";" && it.text != "+").count();
                let runs_line = self.rest.first().is_some_and(|it| SHELLS.has(it.program()));
                self.actions.push(self.rest[..length].iter().map(with_found).collect());
                self.rest = self.rest.get(length + 1..).unwrap_or_default();
                // A shell's line may have tests of its own.
                let tests = runs_line.then_some(Expression::Untested);
                return Expression::All(tests.into_iter().chain([Expression::Act]).collect());
            }
            _ if self.printing.contains(&word) => return Expression::Act,
            "-mindepth" => self.filter.min_depth = self.next().parse().unwrap_or(0),
            "-maxdepth" => self.filter.max_depth = self.next().parse().unwrap_or(usize::MAX),
            _ if BARE_OPTIONS.has(word) => {}
            _ if BARE_TESTS.has(word) => return Expression::Untested,
            _ => {
                // `-fprint` and its kin write a file, and a stray word means that one was misread.
                self.is_unread |=
                    word.starts_with("-fp") || word == "-fls" || !word.starts_with('-');
                self.next();
                return Expression::Untested;
            }
        }
        Expression::True
    }

    /// Puts the search in the place of [`FOUND`] among a command's targets.
    fn apply(&self, inner: Effect, dir: Option<&Path>) -> Effect {
        let mut effect = Effect {
            dir: dir.map(Path::to_owned),
            targets: Vec::new(),
            unexplained: Vec::new(),
            ..inner
        };
        for target in inner.targets {
            if target.path == Path::new(FOUND) {
                self.add_found(target.access, &mut effect);
            } else if let Some(folder) = gathering_folder(&target) {
                let mut sources = Effect { dir: effect.dir.clone(), ..Effect::default() };
                self.add_found(Access::Touch, &mut sources);
                effect.targets.extend(sources.targets.into_iter().map(|found| Target {
                    path: folder.to_owned(),
                    extent: Extent::Gathered(Box::new(found)),
                    source: None,
                    ..target
                }));
            } else if !target.path.to_string_lossy().contains("{}") {
                effect.targets.push(Target { source: None, ..target });
            } else if let Some(folder) = target.path.parent().filter(|it| it.parent().is_some()) {
                let (path, access) = (folder.to_owned(), Access::Write);
                effect.targets.push(Target {
                    path,
                    access,
                    extent: Extent::Part,
                    source: None,
                    ..target
                });
            }
        }
        effect
    }

    fn add_found(&self, access: Access, effect: &mut Effect) {
        for start in &self.starts {
            let filter = FindFilter { start: start.text.clone(), ..self.filter.clone() };
            effect.add(start, access, Extent::Found(filter));
        }
    }
}

/// The folder into which `cp {} lib` puts each file that is found.
fn gathering_folder(target: &Target) -> Option<&Path> {
    let takes_found = target.source.as_deref() == Some(Path::new(FOUND));
    match target.extent {
        Extent::WholeOrInside if takes_found => Some(&target.path),
        Extent::Whole if takes_found && target.path.ends_with("{}") => target.path.parent(),
        _ => None,
    }
}
