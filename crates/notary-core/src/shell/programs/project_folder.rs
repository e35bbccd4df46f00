//! The options with which a build tool or a package manager is pointed at another project, or at
//! some packages of a workspace.

use std::path::PathBuf;

use crate::shell::{Arguments, Command, WordCursor, WrapperKind};
use crate::words::{Words, words};

pub struct ProjectOptions {
    programs: Words,
    /// Those whose value is a project's folder or its manifest, as [`Arguments`] takes them.
    folder: &'static str,
    /// Those whose value is a package, by its name or its folder.
    package: Words,
    /// The words that pick every package.
    all: Words,
}

#[rustfmt::skip]
static TABLE: &[ProjectOptions] = &[
    row("make gmake ninja poetry", "-C --directory", "", ""),
    row("go", "-C --directory", "", "./..."),
    row("npm npx", "-C --dir --prefix", "-w --workspace", "--workspaces -ws"),
    row("pnpm", "-C --dir --prefix", "-F --filter", "-r --recursive"),
    row("yarn", "--cwd", "workspace", "workspaces"),
    row("bun turbo", "--cwd", "-F --filter", ""),
    row("nx", "", "-p --projects", ""),
    row("lerna", "", "--scope", ""),
    row("tsc vue-tsc", "-p --project", "", ""),
    row("uv", "--directory --project", "--package", ""),
    row("cargo", "--manifest-path", "-p --package", "--workspace --all"),
    row("composer", "-d --working-dir", "", ""),
    row("mvn mvnw", "-f --file", "-pl --projects", ""),
    row("gradle gradlew", "-p --project-dir", "", ""),
];

const fn row(
    programs: &'static str,
    folder: &'static str,
    package: &'static str,
    all: &'static str,
) -> ProjectOptions {
    ProjectOptions { programs: words(programs), folder, package: words(package), all: words(all) }
}

impl ProjectOptions {
    pub fn of(program: &str) -> Option<&'static Self> {
        TABLE.iter().find(|row| row.programs.has(program))
    }

    /// Whether the option's value is a folder, a manifest or a package.
    pub fn picks_one(&self, option: &str) -> bool {
        self.package.has(option) || self.folder.split_ascii_whitespace().any(|it| it == option)
    }

    pub fn picks_all(&self, word: &str) -> bool {
        self.all.has(word)
    }

    /// A manifest stands for the folder that it is in.
    pub fn folder_of(picked: &str) -> &str {
        let is_manifest = [".toml", ".json", ".xml"].iter().any(|end| picked.ends_with(end));
        if is_manifest { picked.rsplit_once('/').map_or(".", |(folder, _)| folder) } else { picked }
    }
}

impl Command {
    /// The folder of the project that an option picks, as in `make -C ../lib` and
    /// `npx tsc -p ../lib`. `None` if there is no such option, or its value is only known when the
    /// command runs.
    pub fn picked_project(&self) -> Option<PathBuf> {
        let texts: Vec<&str> = self.words.iter().map(|word| word.text.as_str()).collect();
        let mut cursor = WordCursor::new(&texts);
        let mut picked = None;
        loop {
            let (program, rest) = (cursor.program(), texts.len() - cursor.rest.len());
            let is_launcher = match cursor.enter_wrapper() {
                Some(WrapperKind::Remote) => return picked,
                Some(_) => true,
                // These run a package's program by its name, too.
                None if matches!(program, "pnpm" | "yarn" | "bun") => {
                    cursor.advance(1);
                    cursor.skip_options();
                    true
                }
                None => false,
            };
            // What follows the launched program is that program's to read.
            let launches_tool = is_launcher && ProjectOptions::of(cursor.program()).is_some();
            let end = texts.len() - if launches_tool { cursor.rest.len() } else { 0 };
            if let Some(&ProjectOptions { folder, .. }) = ProjectOptions::of(program)
                && let Some(word) = Arguments::parse(&self.words[rest..end], folder).value(folder)
            {
                let from = picked.as_deref().or(self.dir.as_deref());
                picked = Some(word.with_text(ProjectOptions::folder_of(&word.text)).resolve(from)?);
            }
            if !is_launcher {
                return picked;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::event::Dialect;

    #[test]
    fn an_option_picks_a_project_through_whatever_launches_its_program() {
        for (line, expected) in [
            ("make -C ../lib test", Some("/p/../lib")),
            ("cargo test --manifest-path=../lib/Cargo.toml", Some("/p/../lib")),
            ("./mvnw -f /q/pom.xml test", Some("/q")),
            ("npx tsc -p ../lib/tsconfig.json --noEmit", Some("/p/../lib")),
            ("pnpm -C web tsc --project api", Some("/p/web/api")),
            ("uv run --project /q pytest", Some("/q")),
            ("bundle exec make -C/q", Some("/q")),
            ("cargo test -p core", None),
            ("npm test -- -C /q", None),
            ("make -C \"$THERE\"", None),
            ("docker exec app make -C /q", None),
            ("echo make -C /q", None),
        ] {
            let script = crate::shell::parse(line, Dialect::Bash, Path::new("/p"), None);
            assert_eq!(
                script.commands[0].picked_project().as_deref(),
                expected.map(Path::new),
                "{line}"
            );
        }
    }
}
