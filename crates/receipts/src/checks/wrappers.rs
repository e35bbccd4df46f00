//! Programs that set up an environment and then run the command in their arguments.

use notary_core::shell;

/// A wrapper's words, and how many operands of its own follow them.
const WRAPPERS: &[(&str, usize)] = &[
    ("npx", 0),
    ("pnpx", 0),
    ("bunx", 0),
    ("bun x", 0),
    ("npm exec", 0),
    ("pnpm exec", 0),
    ("pnpm dlx", 0),
    ("yarn exec", 0),
    ("yarn dlx", 0),
    ("corepack", 0),
    ("cross-env", 0),
    ("dotenv", 0),
    ("c8", 0),
    ("nyc", 0),
    ("uv run", 0),
    ("uv tool run", 0),
    ("uvx", 0),
    ("poetry run", 0),
    ("pipenv run", 0),
    ("pipx run", 0),
    ("pdm run", 0),
    ("hatch run", 0),
    ("pixi run", 0),
    ("rye run", 0),
    ("conda run", 0),
    ("micromamba run", 0),
    ("coverage run", 0),
    ("bundle exec", 0),
    ("go tool", 0),
    ("rustup run", 1),
    ("xcrun", 0),
    ("fvm", 0),
    ("sail", 0),
    ("mise exec", 0),
    ("mise x", 0),
    ("asdf exec", 0),
    ("direnv exec", 1),
    ("devbox run", 0),
    ("nix develop", 0),
    ("nix-shell", 0),
    ("doppler run", 0),
    ("op run", 0),
    ("xvfb-run", 0),
    ("wsl", 0),
    ("rtk proxy", 0),
    ("rtk", 0),
    ("docker exec", 1),
    ("docker run", 1),
    ("docker compose exec", 1),
    ("docker compose run", 1),
    ("docker-compose exec", 1),
    ("docker-compose run", 1),
    ("podman exec", 1),
    ("podman run", 1),
    ("kubectl exec", 1),
    ("env", 0),
    ("timeout", 1),
];

/// The options of wrappers and package managers that take a value.
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "-C", "-F", "-e", "-f", "-n", "-p", "-u", "-v", "-w", "--cwd", "--dir", "--directory", "--env",
    "--env-file", "--extra", "--file", "--filter", "--from", "--group", "--name", "--network",
    "--package", "--platform", "--prefix", "--profile", "--project", "--python", "--user",
    "--volume", "--with", "--workdir", "--workspace",
];

/// The options among those that pick a package or a folder.
const PLACES: &[&str] =
    &["-C", "-F", "-w", "--cwd", "--dir", "--directory", "--filter", "--prefix", "--workspace"];

/// A command's words, as far as they have been read.
#[derive(Clone)]
pub(super) struct Words<'a> {
    pub rest: &'a [&'a str],
    /// The packages and folders that the options so far have picked.
    pub places: Vec<&'a str>,
}

impl<'a> Words<'a> {
    /// The next word as a program's name, without its folder, `.exe` or `@version`.
    pub fn program(&self) -> &'a str {
        let name = shell::program_name(self.rest.first().unwrap_or(&""));
        &name[..name.bytes().position(|byte| byte == b'@').unwrap_or(name.len())]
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

    /// Moves past options and `NAME=value` words.
    pub fn skip_options(&mut self) {
        while let Some(&word) = self.rest.first() {
            if !word.starts_with(['-', '+']) && !word.contains('=') {
                return;
            }
            let is_valued = VALUED.contains(&word);
            let (option, value) =
                word.split_once('=').unwrap_or((word, self.rest.get(1).unwrap_or(&"")));
            if PLACES.contains(&option) {
                self.places.push(value);
            }
            self.advance(1 + usize::from(is_valued));
        }
    }

    /// Moves past one wrapper, if there is one.
    pub fn enter_wrapper(&mut self) -> bool {
        let program = self.program();
        let initial = program.bytes().next();
        let mut wrappers = WRAPPERS.iter().filter(|(wrapper, _)| wrapper.bytes().next() == initial);
        let unwrapped = wrappers.find_map(|&(wrapper, operands)| {
            let mut names = wrapper.split(' ');
            names.next().filter(|&name| name == program)?;
            let mut words = self.clone();
            words.advance(1);
            for name in names {
                words.skip_options();
                words.eat(&[name]).then_some(())?;
            }
            // These list tools or flakes of their own before the command.
            if matches!(program, "mise" | "nix" | "kubectl") {
                let end =
                    words.rest.iter().position(|word| ["--", "-c", "--command"].contains(word));
                words.advance(end.map_or(0, |end| end + 1));
            } else {
                words.skip_options();
                words.advance(operands);
            }
            Some(words)
        });
        unwrapped.map(|words| *self = words).is_some()
    }
}
