//! Programs that only run the command in their arguments.

use std::sync::LazyLock;

use super::cursor::{VALUED, WordCursor};
use super::index::CommandIndex;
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

pub(super) struct Wrapper {
    /// As [`CommandIndex`] takes them.
    commands: &'static str,
    pub kind: WrapperKind,
    /// Its options that take a value.
    pub valued: Words,
    /// How many operands of its own precede the command.
    pub operands: usize,
}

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
pub(super) fn prefix(program: &str) -> Option<&'static Wrapper> {
    let (row, _) = INDEX.rows(program, &WordCursor::new(&[])).next()?;
    (row.kind == WrapperKind::Prefix).then_some(row)
}

impl WordCursor<'_> {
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
