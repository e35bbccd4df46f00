//! Flattens a syntax tree, following what a shell would keep track of: folder, variables, options.

use std::path::Path;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};

use super::builtins::{self, Shell};
use super::{prefixes, syntax, words};
use crate::shell::effect::is_stream;
use crate::shell::{Command, ExitReach, MAX_COMMANDS, MAX_DEPTH, ParseGap, Script, Word, WordKind};

/// A loop over at most this many known words is listed once for each.
const MAX_ROUNDS: usize = 16;
/// Bounds the walk where loops multiply words or blocks but list no commands.
const MAX_STEPS: usize = 50 * MAX_COMMANDS;

pub(super) fn script(line: &str, cwd: &Path, home: Option<&Path>) -> Script {
    let shell = Shell::new(cwd, home);
    let mut walk = Walk { script: Script::default(), shell, depth: 0, steps: 0 };
    walk.line(
        line,
        Surroundings { exit_reach: ExitReach::Binding, reads_pipe: false, feeds_pipe: false },
    );
    // A command is listed after its substitutions, which may have used up the room.
    walk.note((walk.script.commands.len() > MAX_COMMANDS).then_some(ParseGap::TooLong));
    walk.script.commands.truncate(MAX_COMMANDS);
    walk.script
}

struct Walk {
    script: Script,
    shell: Shell,
    depth: usize,
    steps: usize,
}

/// What the surrounding syntax does to a command.
#[derive(Clone, Copy)]
struct Surroundings {
    exit_reach: ExitReach,
    reads_pipe: bool,
    feeds_pipe: bool,
}

impl Surroundings {
    fn at_most(self, exit_reach: ExitReach) -> Self {
        Self { exit_reach: self.exit_reach.max(exit_reach), ..self }
    }
}

impl Walk {
    fn line(&mut self, line: &str, around: Surroundings) {
        if self.depth > MAX_DEPTH {
            return self.note(Some(ParseGap::TooDeep));
        }
        // A loop may read an inner line many times. The outer one is read once, whatever its size.
        if self.depth > 0 && !self.spend(line.len() / 16) {
            return;
        }
        match syntax::parse(line) {
            Ok((program, gap)) => {
                self.note(gap);
                let items = program.complete_commands.into_iter().flat_map(|list| list.0);
                self.depth += 1;
                self.list(&ast::CompoundList(items.collect()), around);
                self.depth -= 1;
            }
            Err(gap) => self.note(Some(gap)),
        }
    }

    fn list(&mut self, list: &ast::CompoundList, around: Surroundings) {
        for (index, ast::CompoundListItem(chain, separator)) in list.0.iter().enumerate() {
            if matches!(separator, ast::SeparatorOperator::Async) {
                self.subshell(|walk| walk.chain(chain, around.at_most(ExitReach::Detached), true));
            } else {
                self.chain(chain, around, index + 1 == list.0.len());
            }
        }
    }

    /// Pipelines joined by `&&` and `||`.
    fn chain(&mut self, chain: &ast::AndOrList, around: Surroundings, ends_list: bool) {
        let rest = &chain.additional;
        let is_or = |link: &ast::AndOr| matches!(link, ast::AndOr::Or(_));
        let pipelines = rest.iter().map(|(ast::AndOr::And(next) | ast::AndOr::Or(next))| next);
        let mut may_be_skipped = false;
        for (index, pipeline) in std::iter::once(&chain.first).chain(pipelines).enumerate() {
            let is_fallback = index > 0 && is_or(&rest[index - 1]);
            may_be_skipped |= is_fallback;
            let exit_reach = match rest[index..].iter().find(|link| is_or(link)) {
                Some(ast::AndOr::Or(fallback)) => builtins::exit_reach_before(fallback),
                _ if ends_list => ExitReach::Binding,
                // `set -e` heeds only the last of a chain.
                _ if self.shell.exits_on_error && rest.is_empty() => ExitReach::Binding,
                _ if self.shell.exits_on_error && index == rest.len() => ExitReach::Conditional,
                _ => ExitReach::Lost,
            };
            let around = around.at_most(exit_reach);
            let around =
                if may_be_skipped { around.at_most(ExitReach::Conditional) } else { around };
            if is_fallback {
                self.branch(|walk| walk.pipeline(pipeline, around));
            } else {
                let first = self.script.commands.len();
                self.pipeline(pipeline, around);
                if let Some(command) = self.script.commands.get_mut(first) {
                    command.follows_success |= index > 0 && !may_be_skipped;
                }
            }
        }
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, around: Surroundings) {
        let around = if pipeline.bang { around.at_most(ExitReach::Lost) } else { around };
        if let [command] = &pipeline.seq[..] {
            return self.command(command, around);
        }
        for (index, command) in pipeline.seq.iter().enumerate() {
            let is_last = index + 1 == pipeline.seq.len();
            let is_heard = is_last || self.shell.has_pipefail;
            let around = Surroundings {
                reads_pipe: around.reads_pipe || index > 0,
                feeds_pipe: around.feeds_pipe || !is_last,
                ..if is_heard { around } else { around.at_most(ExitReach::Lost) }
            };
            self.subshell(|walk| walk.command(command, around));
        }
    }

    fn command(&mut self, command: &ast::Command, around: Surroundings) {
        if !self.spend(1) {
            return;
        }
        let mut own = self.blank(around);
        let redirects = match command {
            ast::Command::Simple(simple) => return self.simple(simple, own, around),
            ast::Command::Compound(compound, redirects) => {
                self.compound(compound, around);
                redirects
            }
            ast::Command::Function(function) => {
                self.script.defines_function = true;
                self.branch(|walk| {
                    walk.compound(&function.body.0, around.at_most(ExitReach::Lost));
                });
                &function.body.1
            }
            ast::Command::ExtendedTest(test, redirects) => {
                self.note_substitutions(&test.expr.to_string());
                own.words.push(Word::literal("[["));
                redirects
            }
        };
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut own, around);
        }
        if !own.words.is_empty() || !own.redirects.is_empty() {
            self.script.commands.push(own);
        }
    }

    fn compound(&mut self, compound: &Compound, around: Surroundings) {
        // Only a loop's last round sets its status, unless `set -e` stops it sooner.
        let in_loop =
            if self.shell.exits_on_error { ExitReach::Conditional } else { ExitReach::Lost };
        let (in_loop, as_condition) = (around.at_most(in_loop), around.at_most(ExitReach::Lost));
        let in_branch = around.at_most(ExitReach::Conditional);
        match compound {
            Compound::BraceGroup(group) => self.list(&group.list, around),
            Compound::Subshell(group) => self.subshell(|walk| walk.list(&group.list, around)),
            Compound::ForClause(clause) => self.branch(|walk| walk.for_loop(clause, in_loop)),
            Compound::ArithmeticForClause(clause) => {
                for sum in
                    [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten()
                {
                    self.note_substitutions(&sum.value);
                }
                self.branch(|walk| walk.list(&clause.body.list, in_loop));
            }
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => self.branch(|walk| {
                walk.list(&clause.0, as_condition);
                walk.list(&clause.1.list, in_loop);
            }),
            Compound::IfClause(clause) => {
                self.list(&clause.condition, as_condition);
                self.branch(|walk| walk.list(&clause.then, in_branch));
                for other in clause.elses.iter().flatten() {
                    self.branch(|walk| {
                        other.condition.iter().for_each(|list| walk.list(list, as_condition));
                        walk.list(&other.body, in_branch);
                    });
                }
            }
            Compound::CaseClause(clause) => {
                self.expand(&clause.value, around);
                for list in clause.cases.iter().filter_map(|case| case.cmd.as_ref()) {
                    self.branch(|walk| walk.list(list, in_branch));
                }
            }
            Compound::Arithmetic(sum) => self.note_substitutions(&sum.expr.value),
            Compound::Coprocess(_) => self.note(Some(ParseGap::Syntax)),
        }
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand, around: Surroundings) {
        let typed = clause.values.iter().flatten();
        let mut values: Vec<Word> = typed.flat_map(|word| self.expand(word, around)).collect();
        if values.is_empty() || values.len() > MAX_ROUNDS {
            values = vec![Word::dynamic(format!("${}", clause.variable_name))];
        }
        for value in values {
            self.shell.variables_mut().insert(clause.variable_name.clone(), value);
            self.list(&clause.body.list, around);
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, mut command: Command, around: Surroundings) {
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            if let Item::AssignmentWord(assignment, typed) = item {
                let name = assignment.name.to_string();
                let value = match &assignment.value {
                    ast::AssignmentValue::Scalar(value) if !assignment.append => {
                        prefixes::join(&self.expand(value, around))
                    }
                    _ => {
                        self.note_substitutions(&typed.value);
                        Word::dynamic(format!("${name}"))
                    }
                };
                command.assignments.push((name, value));
            } else {
                self.item(item, &mut command, around);
            }
        }
        if let Some(name) = &simple.word_or_name {
            command.words = self.expand(name, around);
        }
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &mut command, around);
        }
        if command.words.is_empty() {
            self.shell.variables_mut().extend(command.assignments.iter().cloned());
        }
        prefixes::strip(&mut command);
        if let Some(line) = prefixes::inner_line(&command) {
            return self.inner_shell(&line, command, around);
        }
        self.shell.run_builtin(&command);
        self.script.commands.push(command);
    }

    fn inner_shell(&mut self, line: &Word, mut outer: Command, around: Surroundings) {
        if line.kind == WordKind::Dynamic {
            self.note(Some(ParseGap::Computed));
        }
        let first = self.script.commands.len();
        if outer.program() == "eval" {
            self.line(&line.text, around);
        } else {
            self.subshell(|walk| {
                walk.shell.start_child(&outer);
                walk.line(&line.text, around);
            });
        }
        outer.prefixes.push(outer.program().to_owned());
        for inner in &mut self.script.commands[first..] {
            inner.prefixes.splice(..0, outer.prefixes.iter().cloned());
            inner.assignments.extend_from_slice(&outer.assignments);
        }
        if !outer.redirects.is_empty() {
            self.script.commands.push(Command { words: Vec::new(), ..outer });
        }
    }

    fn item(&mut self, item: &Item, command: &mut Command, around: Surroundings) {
        match item {
            Item::IoRedirect(redirect) => self.redirect(redirect, command, around),
            Item::Word(word) | Item::AssignmentWord(_, word) => {
                command.words.extend(self.expand(word, around));
            }
            Item::ProcessSubstitution(_, group) => {
                self.substitution(around, |walk, around| walk.list(&group.list, around));
                command.words.push(Word::dynamic("<(…)"));
            }
        }
    }

    fn redirect(
        &mut self,
        redirect: &ast::IoRedirect,
        command: &mut Command,
        around: Surroundings,
    ) {
        use ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as To, IoRedirect};
        let (word, writes) = match redirect {
            IoRedirect::File(_, _, To::ProcessSubstitution(_, group)) => {
                return self.substitution(around, |walk, around| walk.list(&group.list, around));
            }
            IoRedirect::File(_, kind, To::Filename(word) | To::Duplicate(word)) => {
                let is_descriptor = matches!(kind, Kind::DuplicateOutput)
                    && word.value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                (word, !is_descriptor && !matches!(kind, Kind::Read | Kind::DuplicateInput))
            }
            IoRedirect::OutputAndError(word, _) => (word, true),
            IoRedirect::HereString(_, word) => (word, false),
            IoRedirect::File(_, _, To::Fd(_)) | IoRedirect::HereDocument(..) => return,
        };
        let file = prefixes::join(&self.expand(word, around));
        let is_of_output = !matches!(redirect, IoRedirect::File(Some(0 | 2..), ..));
        command.drops_output |= writes && is_of_output && file.text == "/dev/null";
        if is_stream(&file.text) {
            return;
        }
        if matches!(
            redirect,
            IoRedirect::File(_, Kind::Append, _) | IoRedirect::OutputAndError(_, true)
        ) {
            command.appended.push(file.clone());
        }
        if writes {
            command.redirects.push(file);
        } else if matches!(redirect, IoRedirect::File(_, Kind::Read, _)) {
            command.input = Some(file);
        }
    }

    fn expand(&mut self, word: &ast::Word, around: Surroundings) -> Vec<Word> {
        if !self.spend(1 + word.value.len() / 16) {
            return Vec::new();
        }
        let expansion = words::expand(&word.value, &self.shell.variables);
        self.spend(expansion.words.iter().map(|word| word.text.len() / 16).sum());
        self.note(expansion.gap);
        for line in &expansion.substitutions {
            self.substitution(around, |walk, around| walk.line(line, around));
        }
        expansion.words
    }

    fn substitution(&mut self, around: Surroundings, walk: impl FnOnce(&mut Self, Surroundings)) {
        let around =
            Surroundings { reads_pipe: false, feeds_pipe: true, ..around.at_most(ExitReach::Lost) };
        self.subshell(|this| walk(this, around));
    }

    fn subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.shell.clone();
        walk(self);
        self.shell = outer;
    }

    /// Walks what may or may not run, and then forgets whatever it would have changed.
    fn branch(&mut self, walk: impl FnOnce(&mut Self)) {
        let skipped = self.shell.clone();
        walk(self);
        self.shell.keep_common(&skipped);
    }

    fn blank(&self, Surroundings { exit_reach, reads_pipe, feeds_pipe }: Surroundings) -> Command {
        Command {
            words: Vec::new(),
            prefixes: Vec::new(),
            assignments: Vec::new(),
            dir: self.shell.dir(),
            redirects: Vec::new(),
            appended: Vec::new(),
            drops_output: false,
            input: None,
            reads_pipe,
            feeds_pipe,
            follows_success: false,
            exit_reach,
        }
    }

    /// Counts work done, and tells whether there is room for more.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        let has_room = self.steps <= MAX_STEPS && self.script.commands.len() < MAX_COMMANDS;
        self.note((!has_room).then_some(ParseGap::TooLong));
        has_room
    }

    fn note_substitutions(&mut self, unwalked: &str) {
        self.note(
            (unwalked.contains("$(") || unwalked.contains('`')).then_some(ParseGap::Computed),
        );
    }

    fn note(&mut self, gap: Option<ParseGap>) {
        self.script.gap = self.script.gap.or(gap);
    }
}
