//! The table of programs. The first row that fits a command applies, so a row with `when` stands
//! before the same program's plain row. Names are in lower case.
//!
//! Options that mean the same everywhere, such as `--dry-run`, `--check` and `--fix`, need no row.

use super::operands as by;
use super::{Call, Row, archivers, find, git, tasks};
use crate::shell::EffectKind::{
    self, Builds, Checks, Commits, Copies, DiscardsGitWork, Formats, Installs, LeavesFiles, Mounts,
    Moves, MovesHead, Packs, Patches, Reads, Removes, Stashes, Unknown, Unpacks, Unstashes, Writes,
};

/// The options of formatters and linters whose value could be taken for a file to format.
const STYLE: &str = "--config --config-path --config-file --settings-path --ignore-path --exclude \
    --extend-exclude --ignore-pattern --skip --plugin --stdin-filepath --cache-location --rulesdir";
const TAR: &str = "-f --file -C --directory -T --files-from -X --exclude-from --exclude -I -b -g \
    --strip-components --strip --transform";
const COMPRESSORS: &str = "gzip|pigz|bzip2|xz|zstd";

#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    // Looking around
    row(Reads, ":|[|[[|basename|cat|cd|cksum|cmp|column|comm|cut|date|df|diff|dirname|du|echo|egrep, \
        exit|false|fgrep|grep|head|hexdump|id|jq|ls|md5sum|nl|od|popd|printenv|printf|ps|pushd|pwd, \
        readlink|realpath|rev|seq|set|sha1sum|sha256sum|shasum|sleep|stat|tac|tail|test|tr|true, \
        type|uname|wc|which|whoami|zcat|bzcat|xzcat"),
    row(Unknown, "rg").when("--pre --hostname-bin"),
    row(Writes, "sort|tree").when("-o --o* --co* -R").output("-o --output").targets(by::output),
    row(Reads, "rg|sort|tree"),
    row(Writes, "uniq").valued("-f -s -w").targets(by::second),
    row(Reads, "find").targets(find::actions),
    row(Unknown, "gh pr checkout, gh repo clone|sync, gh run|release download"),
    row(LeavesFiles, "ag|export|file|gh|kill|less|lsof|man|pgrep|pkill|unset|wait, docker|podman build|ps|logs|images, \
        get-childitem|get-content|select-object|select-string|set-location|write-host|write-output"),

    // Files
    row(Removes, "rm|rmdir|unlink|trash|rimraf|del").targets(by::removed),
    row(Removes, "remove-item").valued("-ErrorAction -Filter -Include -Exclude").targets(by::removed),
    row(Removes, "shred").when("-u --remove").valued("-n -s").targets(by::removed),
    row(Writes, "shred").valued("-n -s").targets(by::written),
    row(Writes, "tee|sponge|dos2unix|unix2dos").targets(by::written),
    row(Writes, "truncate").valued("-s --size -r --reference").targets(by::written),
    row(Writes, "touch").valued("-d --date -t -r --reference").targets(by::touched),
    row(Writes, "mkdir").valued("-m --mode").targets(by::folders),
    row(Writes, "install").when("-d --directory").valued("-m -o -g").targets(by::folders),
    row(Writes, "chmod|chown|chgrp").targets(by::after_mode),
    row(Writes, "dd").targets(by::dd),
    row(Writes, "curl").output("-o --output").valued("-X -H -d -u -w").targets(by::download),
    row(Writes, "wget").output("-O --output-document").targets(by::download),
    row(Writes, "set-content|add-content|out-file|tee-object|new-item")
        .output("-Path -LiteralPath -FilePath").valued("-Value -Encoding -ItemType").targets(by::first),
    row(Copies, "cp|ln|install").output("-t --target-directory").valued("-m -o -g -S").targets(by::transfer),
    row(Moves, "mv").output("-t --target-directory").valued("-S").targets(by::transfer),
    row(Copies, "copy-item").valued("-ErrorAction").targets(by::transfer),
    row(Moves, "move-item").valued("-ErrorAction").targets(by::transfer),
    row(Copies, "rsync|scp").unless("-n --list-only").targets(by::rsync)
        .valued("-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from"),
    row(Mounts, "mount|umount|sshfs|bindfs").valued("-t -o").targets(by::mount),

    // Editing in place
    row(Writes, "sed|gsed").when("-i -I --in-place").valued("-e --expression -f --file -l -i= -I=").targets(by::in_place),
    row(Reads, "sed|gsed").valued("-e --expression -f --file").targets(by::sed_script),
    row(Writes, "perl|ruby").when("-i").valued("-e -E -i= -I= -M= -m= -r=").targets(by::in_place),
    row(Writes, "awk|gawk").when("-i").valued("-i -f -v -F").targets(by::in_place),
    row(LeavesFiles, "awk|gawk"),
    row(Patches, "patch").unless("-C --check").valued("-p --strip -i --input -d --directory -r -F -z -B")
        .output("-o --output").targets(by::patch),

    // Archives
    row(Packs, "tar|gtar|bsdtar").valued(TAR).targets(archivers::tar),
    row(Packs, "zip").valued("-x -i -P -b").targets(archivers::zip),
    row(Unpacks, "unzip").unless("-l -t -p -v -Z").output("-d").valued("-x -P").targets(archivers::unpacked),
    row(Unpacks, "7z|7za|7zz x|e").valued("-o= -p=").targets(archivers::unpacked),
    row(Packs, "7z|7za|7zz a").targets(archivers::zip),
    row(Unpacks, COMPRESSORS).when("-d --decompress").unless("-c --stdout -t -l").output("-o").targets(archivers::compressed),
    row(Packs, COMPRESSORS).unless("-c --stdout -t --test -l --list").output("-o").valued("-T -p").targets(archivers::compressed),
    row(Unpacks, "gunzip|bunzip2|unxz|unzstd").unless("-c --stdout -t -l").output("-o").targets(archivers::compressed),

    // Git
    row(LeavesFiles, "git log|diff|show|shortlog|blame|rev-list").when("--output --ext-diff").output("--output").targets(by::output),
    row(DiscardsGitWork, "git branch").when("-D"),
    row(Reads, "git status|log|diff|show|blame|branch|rev-parse|rev-list|ls-files|ls-tree|describe, \
        git shortlog|cat-file|merge-base"),
    row(LeavesFiles, "git add|fetch|push|tag|remote|config|grep|reflog|init|gc|notes|ls-remote|check-ignore, \
        git stash list|show|create, git worktree list|prune|lock|unlock"),
    row(Commits, "git commit").valued("-m --message -F"),
    row(Removes, "git rm").unless("-n --cached").targets(by::removed),
    row(Moves, "git mv").unless("-n").targets(by::transfer),
    row(DiscardsGitWork, "git reset").when("--hard").targets(git::uncommitted),
    row(MovesHead, "git reset").when("--merge --keep"),
    row(LeavesFiles, "git reset"),
    row(DiscardsGitWork, "git clean").unless("-n").valued("-e --exclude").targets(git::clean),
    row(DiscardsGitWork, "git restore").when("-W --worktree").valued("-s --source").targets(by::written),
    row(DiscardsGitWork, "git restore").unless("-S --staged").valued("-s --source").targets(by::written),
    row(MovesHead, "git checkout").valued("-b -B --orphan").targets(git::checkout),
    row(MovesHead, "git switch").valued("-c -C --create --orphan").targets(git::switch),
    row(MovesHead, "git pull|merge|rebase|cherry-pick|revert|bisect"),
    row(DiscardsGitWork, "git stash drop|clear"),
    row(Unstashes, "git stash pop|apply|branch"),
    row(Stashes, "git stash push, git stash").valued("-m --message").targets(git::stash),
    row(Patches, "git apply").when("--apply").valued("-p --directory").targets(git::apply),
    row(Patches, "git apply|am").unless("--check --stat --numstat --summary --cached")
        .valued("-p --directory --exclude --include").targets(git::apply),
    row(DiscardsGitWork, "git worktree remove").when("-f --force").targets(git::worktree_removed),
    row(Removes, "git worktree remove").targets(git::worktree_removed),
    row(Moves, "git worktree move").targets(by::transfer),

    // Formatters, and linters that can fix
    row(Formats, "gofmt|gofumpt|goimports|shfmt|prettier").when("-w --write").valued(STYLE).targets(by::under),
    row(Formats, "clang-format|autopep8|yapf|autoflake|swift-format").when("-i --in-place").valued(STYLE).targets(by::under),
    row(Formats, "rubocop|standardrb").when("-a -A -x").valued(STYLE).targets(by::under),
    row(Formats, "black|isort|rustfmt|stylua|swiftformat|pint|phpcbf, ruff|dart|mix format, deno|zig|terraform|tofu|dprint|taplo fmt, \
        php-cs-fixer fix").valued(STYLE).targets(by::under),
    row(Formats, "cargo|go fmt|fix, dotnet format, pre-commit|prek|lefthook run, lint-staged"),
    row(Checks, "ruff check, biome check|lint|format|ci, golangci-lint run, eslint|oxlint|stylelint|prettier|ruff|rubocop|standardrb, \
        gofmt|gofumpt|goimports|shfmt|clang-format|autopep8|yapf|markdownlint|swiftlint|ktlint|codespell|typos")
        .valued(STYLE).targets(by::under),

    // Checkers, test runners and compilers
    row(Unknown, "jest|vitest, playwright|bun test").when("-u"),
    row(Checks, "node|tsx").when("--test --check"),
    row(Checks, "tsc|vue-tsc").when("--noEmit"),
    row(Checks, "mypy|pyright|basedpyright|pylint|flake8|pyflakes|bandit|shellcheck|hadolint|actionlint|yamllint|staticcheck, \
        phpstan|psalm|phpcs|svelte-check|pytest|unittest|py_compile|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats, \
        cargo test|t|nextest|check|clippy|bench, go test|vet, deno test|check|lint, dart|flutter test|analyze, ty check, \
        bun|dotnet|swift|mix|zig|playwright|rails test, cypress run, terraform validate"),
    row(Builds, "cc|c++|gcc|g++|clang|clang++|rustc, go build"),
    row(Builds, "tsc|vue-tsc|javac|cmake|ninja|webpack|rollup|esbuild, cargo build|b|doc, dotnet|swift|zig|vite|next|flutter build, mix compile"),

    // Package managers, task runners and interpreters
    row(Installs, "npm|pnpm|yarn|bun install|i|ci|add|remove|rm|uninstall|update|upgrade|up|dedupe|prune, \
        pip|gem|brew|apt|apt-get|conda|micromamba install|uninstall, uv pip|sync|lock|add|remove|venv, venv|virtualenv, \
        poetry|pdm|pipenv|bundle|composer|pod install|add|remove|require|update|lock|sync, \
        cargo add|remove|update|fetch|install, go get|mod|install, dotnet restore|add, dart|flutter pub, mix deps.get"),
    row(Unknown, "npm|pnpm|yarn|bun run|run-script, deno task, npm|pnpm|yarn").targets(tasks::script),
    row(Unknown, "make|gmake|just|task|rake|turbo|nx|gradle|gradlew|mvn|mvnw|sbt|bazel|composer|poe, cargo xtask|make")
        .valued("-C -f --file -x -pl --filter --tests").targets(tasks::named),
    row(Unknown, "python|py|pypy").targets(by::python),
    row(Unknown, "bun|deno|go|cargo|dotnet run, bash|dash|ksh|sh|zsh|node|tsx|bun|deno|ruby|perl|php|cargo|go|dotnet|git|uv|poetry")
        .targets(by::after_script),
];

const fn row(kind: EffectKind, commands: &'static str) -> Row {
    Row { commands, kind, when: "", unless: "", valued: "", output: "", targets: |_| {} }
}

impl Row {
    const fn when(self, when: &'static str) -> Self {
        Self { when, ..self }
    }

    const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    const fn output(self, output: &'static str) -> Self {
        Self { output, ..self }
    }

    const fn targets(self, targets: fn(&mut Call<'_>)) -> Self {
        Self { targets, ..self }
    }
}
