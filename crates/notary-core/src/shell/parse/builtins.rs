//! The state of a shell, and the built-in commands that change it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast;

use super::words::Variables;
use crate::shell::{Arguments, Command, ExitReach, Word, WordKind};
use crate::workspace::without_dots;

#[derive(Clone, Default)]
pub(super) struct Shell {
    /// Those that the line itself set, and `PWD`, `OLDPWD` and `HOME`. A subshell shares them until
    /// it sets one.
    pub variables: Rc<Variables>,
    pub exits_on_error: bool,
    pub has_pipefail: bool,
    /// Kept apart from `PWD`, since setting that moves no shell.
    dir: Option<PathBuf>,
    pushed: Vec<Option<PathBuf>>,
}

impl Shell {
    pub fn new(cwd: &Path, home: Option<&Path>) -> Self {
        let mut shell = Self::default();
        shell.move_to(Some(cwd.to_owned()));
        shell.set_path("HOME", home);
        shell
    }

    pub fn dir(&self) -> Option<PathBuf> {
        self.dir.clone()
    }

    pub fn variables_mut(&mut self) -> &mut Variables {
        Rc::make_mut(&mut self.variables)
    }

    pub fn run_builtin(&mut self, command: &Command) {
        let args = command.args();
        match command.program() {
            "cd" | "chdir" | "Set-Location" | "sl" => self.change_dir(command),
            "pushd" | "Push-Location" => {
                self.pushed.push(self.dir());
                self.change_dir(command);
            }
            "popd" | "Pop-Location" => {
                let dir = self.pushed.pop().flatten();
                self.move_to(dir);
            }
            "set" => self.set_options(args),
            "export" | "local" | "declare" | "readonly" => {
                for arg in args {
                    if let Some((name, value)) = arg.text.split_once('=') {
                        let value = Word { text: value.to_owned(), kind: arg.kind };
                        self.variables_mut().insert(name.to_owned(), value);
                    }
                }
            }
            "read" | "unset" | "mapfile" => {
                for arg in args {
                    self.variables_mut().remove(&arg.text);
                }
            }
            _ => {}
        }
    }

    /// Becomes the shell that `bash -c` starts.
    pub fn start_child(&mut self, bash: &Command) {
        self.variables_mut().retain(|name, _| name == "HOME");
        self.move_to(bash.dir.clone());
        (self.exits_on_error, self.has_pipefail) = (false, false);
        self.set_options(bash.args());
    }

    pub fn keep_common(&mut self, other: &Self) {
        self.variables_mut().retain(|name, value| other.variables.get(name) == Some(value));
        self.dir.take_if(|dir| other.dir.as_ref() != Some(dir));
        self.exits_on_error &= other.exits_on_error;
        self.has_pipefail &= other.has_pipefail;
    }

    fn set_options(&mut self, args: &[Word]) {
        for (index, arg) in args.iter().enumerate() {
            let is_on = index > 0 && args[index - 1].text.starts_with('-');
            match arg.text.as_str() {
                "pipefail" => self.has_pipefail = is_on,
                "errexit" => self.exits_on_error = is_on,
                text if text.starts_with('+') && text.contains('e') => self.exits_on_error = false,
                _ => self.exits_on_error |= Arguments::parse(&args[index..=index], "").has("-e"),
            }
        }
    }

    fn change_dir(&mut self, command: &Command) {
        let target =
            command.args().iter().find(|arg| arg.text == "-" || !arg.text.starts_with('-'));
        let target = match target {
            None => self.variables.get("HOME"),
            Some(word) if word.text == "-" => self.variables.get("OLDPWD"),
            word => word,
        };
        let target = target.filter(|word| word.kind == WordKind::Literal);
        let dir = target.and_then(|word| command.resolve(word));
        self.set_path("OLDPWD", self.dir().as_deref());
        // `cd` takes `..` by the spelling of the path, whatever links are in it.
        self.move_to(dir.map(|dir| without_dots(&dir)));
    }

    fn move_to(&mut self, dir: Option<PathBuf>) {
        self.set_path("PWD", dir.as_deref());
        self.dir = dir;
    }

    fn set_path(&mut self, name: &str, path: Option<&Path>) {
        match path.and_then(Path::to_str) {
            Some(path) => self.variables_mut().insert(name.to_owned(), Word::literal(path)),
            None => self.variables_mut().remove(name),
        };
    }
}

/// The exit reach of what stands before `|| fallback`.
pub(super) fn exit_reach_before(fallback: &ast::Pipeline) -> ExitReach {
    match fallback.seq.last() {
        Some(ast::Command::Simple(simple)) => {
            let first_arg = simple.suffix.as_ref().and_then(|suffix| suffix.0.first());
            match simple.word_or_name.as_ref().map(|name| name.value.as_str()) {
                Some("true" | ":") => ExitReach::Excused,
                Some("exit") if first_arg.is_some_and(|arg| arg.to_string() == "0") => {
                    ExitReach::Excused
                }
                Some("exit" | "false") => ExitReach::Binding,
                _ => ExitReach::Lost,
            }
        }
        Some(ast::Command::Compound(ast::CompoundCommand::BraceGroup(group), _)) => {
            match group.list.0.last().map(|item| &item.0.first) {
                // A bare `exit` passes on the status of the command before it.
                Some(last) if last.to_string().trim() != "exit" => exit_reach_before(last),
                _ => ExitReach::Lost,
            }
        }
        _ => ExitReach::Lost,
    }
}
