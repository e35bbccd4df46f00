//! Programs that only run the command in their arguments.

use crate::shell::program_name;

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
    /// The commands, apart by `, `.
    pub commands: &'static str,
    pub kind: WrapperKind,
    /// Its options that take a value.
    pub valued: &'static str,
    /// How many operands of its own precede the command.
    pub operands: usize,
}

/// The options of launchers and package managers that take a value.
const VALUED: &str = "-C -F -e -f -n -p -u -v -w --cwd --dir --directory --env --env-file --extra \
    --file --filter --from --group --name --network --package --platform --prefix --profile \
    --project --python --user --volume --with --workdir --workspace";
/// The options among those that pick a package or a folder.
const PLACES: &str = "-C -F -w --cwd --dir --directory --filter --prefix --workspace";

#[rustfmt::skip]
const WRAPPERS: &[Wrapper] = {
    use WrapperKind::{Launcher, Prefix, Remote};
    const fn row(kind: WrapperKind, commands: &'static str, valued: &'static str, operands: usize) -> Wrapper {
        Wrapper { commands, kind, valued, operands }
    }
    &[
        row(Prefix, "builtin, command, nohup", "", 0),
        row(Prefix, "caffeinate", "-t -w", 0),
        row(Prefix, "env", "-u --unset -C --chdir", 0),
        row(Prefix, "exec", "-a", 0),
        row(Prefix, "nice, ionice", "-c -n --adjustment", 0),
        row(Prefix, "stdbuf", "-i -o -e", 0),
        row(Prefix, "sudo, doas", "-u --user -g --group -p -C -D --chdir", 0),
        row(Prefix, "time", "-f --format", 0),
        row(Prefix, "timeout, gtimeout", "-k --kill-after -s --signal", 1),
        row(Prefix, "xargs", "-I -n -P -L -d -a -s -E", 0),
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

/// The wrapper that the parser moves out of a command's words, if the program is one.
pub(in crate::shell) fn prefix(program: &str) -> Option<&'static Wrapper> {
    let mut prefixes = WRAPPERS.iter().filter(|row| row.kind == WrapperKind::Prefix);
    prefixes.find(|row| row.commands.split(", ").any(|name| name == program))
}

impl Wrapper {
    pub(in crate::shell) fn takes_value(&self, option: &str) -> bool {
        is_among(option, self.valued)
    }
}

fn is_among(option: &str, options: &str) -> bool {
    options.split_ascii_whitespace().any(|listed| listed == option)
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
        self.skip_options_of(VALUED);
    }

    fn skip_options_of(&mut self, valued: &str) {
        while let Some(&word) = self.rest.first() {
            if !word.starts_with(['-', '+']) && !word.contains('=') {
                return;
            }
            let (option, value) =
                word.split_once('=').unwrap_or((word, self.rest.get(1).unwrap_or(&"")));
            if is_among(option, PLACES) {
                self.places.push(value);
            }
            self.advance(1 + usize::from(is_among(word, valued)));
        }
    }

    /// Moves past one wrapper, if there is one.
    pub fn enter_wrapper(&mut self) -> Option<WrapperKind> {
        let program = self.program();
        for row in WRAPPERS.iter().filter(|row| row.commands.contains(program)) {
            let mut commands = row.commands.split(", ");
            let Some(mut inner) = commands.find_map(|command| self.after(command)) else {
                continue;
            };
            // These list tools or flakes of their own before the command.
            if matches!(program, "mise" | "nix" | "kubectl") {
                let end = inner.rest.iter().position(|it| ["--", "-c", "--command"].contains(it));
                inner.advance(end.map_or(0, |end| end + 1));
            } else {
                inner.skip_options_of(row.valued);
                inner.advance(row.operands);
            }
            *self = inner;
            return Some(row.kind);
        }
        None
    }

    fn after(&self, command: &str) -> Option<Self> {
        let mut names = command.split(' ');
        names.next().filter(|&name| name == self.program())?;
        let mut inner = self.clone();
        inner.advance(1);
        for name in names {
            inner.skip_options();
            inner.eat(&[name]).then_some(())?;
        }
        Some(inner)
    }
}
