//! The options with which a build tool or a package manager is pointed at another folder's project.

use std::path::PathBuf;

use crate::shell::{Arguments, Command};

/// Programs, and their options whose value is the project's folder or its manifest.
const OPTIONS: &[(&str, &str)] = &[
    ("make gmake ninja go poetry", "-C --directory"),
    ("npm npx pnpm", "-C --dir --prefix"),
    ("yarn bun", "--cwd"),
    ("uv", "--directory --project"),
    ("cargo", "--manifest-path"),
    ("composer", "-d --working-dir"),
    ("gradle gradlew", "-p --project-dir"),
];

impl Command {
    /// The folder of the project that an option picks, as in `make -C ../lib`. `None` if there is
    /// no such option, or its value is only known when the command runs.
    pub fn picked_project(&self) -> Option<PathBuf> {
        let is_for_program = |programs: &str| programs.split(' ').any(|it| it == self.program());
        let (_, options) = OPTIONS.iter().find(|(programs, _)| is_for_program(programs))?;
        let mut folder = self.resolve(Arguments::parse(self.args(), options).value(options)?)?;
        if folder.ends_with("Cargo.toml") {
            folder.pop();
        }
        Some(folder)
    }
}
