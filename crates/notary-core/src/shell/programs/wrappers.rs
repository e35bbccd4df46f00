//! Programs that only run the command in their arguments.

use std::sync::LazyLock;

use super::index::CommandIndex;
use crate::shell::program_name;
use crate::words::{Words, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrapperKind {
    /// Runs the command as it is, so the parser moves it out of the command's words: `sudo`, `env`.
    Prefix,
    /// Finds the program or sets up its environment, so the command needs it to run: `npx`.
    Launcher,
    /// Runs the command where paths mean other files: `docker exec`.
    Remote,
}

pub(in crate::shell) struct Wrapper {
    /// As [`CommandIndex`] takes them.
    commands: &'static str,
    pub kind: WrapperKind,
    /// Its options that take a value.
    pub valued: Words,
    /// How many operands of its own precede the command.
    pub operands: usize,
}

/// The options of launchers and package managers that take a value.
const VALUED: Words = words(
    "-C -F -e -f -n -p -u -v -w --cwd --dir --directory --env --env-file --extra \
    --file --filter --from --group --name --network --package --platform --prefix --profile \
    --project --python --user --volume --with --workdir --workspace",
);
/// The options among those that pick a package or a folder.
const PLACES: Words = words("-C -F -w --cwd --dir --directory --filter --prefix --workspace");

#[rustfmt::skip]
const WRAPPERS: &[Wrapper] = {
    use WrapperKind::{Launcher, Prefix, Remote};
    const fn row(kind: WrapperKind, commands: &'static str, valued: Words, operands: usize) -> Wrapper {
        Wrapper { commands, kind, valued, operands }
    }
    &[
        row(Prefix, "builtin, busybox, command, nohup", words(""), 0),
        row(Prefix, "caffeinate", words("-t -w"), 0),
        row(Prefix, "env", words("-u --unset -C --chdir"), 0),
        row(Prefix, "exec", words("-a"), 0),
        row(Prefix, "flock", words("-w --timeout -E"), 1),
        row(Prefix, "nice, ionice", words("-c -n --adjustment"), 0),
        row(Prefix, "stdbuf", words("-i -o -e"), 0),
        row(Prefix, "sudo, doas", words("-u --user -g --group -p -C -D --chdir"), 0),
        row(Prefix, "time", words("-f --format"), 0),
        row(Prefix, "timeout, gtimeout", words("-k --kill-after -s --signal"), 1),
        row(Prefix, "xargs", words("-I -n -P -L -d -a -s -E"), 0),
        row(Launcher, "npx, pnpx, bunx, bun x, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, corepack, \
            cross-env, dotenv, c8, nyc, uv run, uv tool run, uvx, poetry run, pipenv run, pipx run, pdm run, \
            hatch run, pixi run, rye run, conda run, micromamba run, coverage run, bundle exec, go tool, xcrun, \
            fvm, mise exec, mise x, asdf exec, devbox run, nix develop, nix-shell, doppler run, op run, \
            xvfb-run, rtk proxy, rtk", VALUED, 0),
        row(Launcher, "rustup run, direnv exec", VALUED, 1),
        row(Remote, "sail, wsl", VALUED, 0),
        row(Remote, "docker exec, docker run, docker compose exec, docker compose run, docker-compose exec, \
            docker-compose run, podman exec, podman run, kubectl exec", VALUED, 1),
    ]
};

static INDEX: LazyLock<CommandIndex<Wrapper>> =
    LazyLock::new(|| CommandIndex::of(WRAPPERS, |row| row.commands));

/// The wrapper that the parser moves out of a command's words, if the program is one.
pub(in crate::shell) fn prefix(program: &str) -> Option<&'static Wrapper> {
    let (row, _) = INDEX.rows(program, &WordCursor::new(&[])).next()?;
    (row.kind == WrapperKind::Prefix).then_some(row)
}

/// A command's words, as far as they have been read on the way to the program that does the work.
#[derive(Clone)]
pub struct WordCursor<'a> {
    pub rest: &'a [&'a str],
    /// The packages and folders that the options so far have picked.
    pub places: Vec<&'a str>,
}

impl<'a> WordCursor<'a> {
    pub fn new(words: &'a [&'a str]) -> Self {
        Self { rest: words, places: Vec::new() }
    }

    /// The next word as a program's name, without its folder, `.exe` or `@version`.
    pub fn program(&self) -> &'a str {
        let name = program_name(self.rest.first().unwrap_or(&""));
        name.split_once('@').map_or(name, |(name, _)| name)
    }

    pub fn advance(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }

    /// Moves past the next word, if it is one of these.
    pub fn eat(&mut self, words: &[&str]) -> bool {
        let is_next = self.rest.first().is_some_and(|next| words.contains(next));
        self.advance(usize::from(is_next));
        is_next
    }

    /// Moves past the options of a launcher or a package manager, and `NAME=value` words.
    pub fn skip_options(&mut self) {
        self.skip_options_of(&VALUED);
    }

    fn skip_options_of(&mut self, valued: &Words) {
        while let Some(&word) = self.rest.first() {
            if !word.starts_with(['-', '+']) && !word.contains('=') {
                return;
            }
            let (option, value) =
                word.split_once('=').unwrap_or((word, self.rest.get(1).unwrap_or(&"")));
            if PLACES.has(option) {
                self.places.push(value);
            }
            self.advance(1 + usize::from(valued.has(word)));
        }
    }

    /// Moves past one wrapper, if there is one.
    pub fn enter_wrapper(&mut self) -> Option<WrapperKind> {
        let (program, mut after_program) = (self.program(), self.clone());
        after_program.advance(1);
        let (row, inner) = INDEX.rows(program, &after_program).next()?;
        *self = inner;
        // These list tools or flakes of their own before the command.
        if matches!(program, "mise" | "nix" | "kubectl") {
            let end = self.rest.iter().position(|it| ["--", "-c", "--command"].contains(it));
            self.advance(end.map_or(0, |end| end + 1));
        } else {
            self.skip_options_of(&row.valued);
            self.advance(row.operands);
        }
        Some(row.kind)
    }
}
