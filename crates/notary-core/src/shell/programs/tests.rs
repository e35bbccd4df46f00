use std::path::Path;

use crate::event::Dialect;
use crate::shell::EffectKind::{self, *};
use crate::shell::{Script, Target, parse};

#[cfg(unix)]
mod real;

fn bash(line: &str) -> Script {
    parse(line, Dialect::Bash, Path::new("/p"), None)
}

/// Lines apart by ` ¦ `, each of which ends in a command of this kind.
#[track_caller]
fn check(expected: EffectKind, lines: &str) {
    for line in lines.split(" ¦ ") {
        assert_eq!(bash(line).effects().last().unwrap().kind, expected, "{line}");
    }
}

#[test]
fn a_command_has_the_kind_of_its_row() {
    check(Reads, "git -C a --no-pager log -3 ¦ find . -name a -exec grep b {} + ¦ sed -n 1,9p a");
    check(
        LeavesFiles,
        "git add . ¦ git clean -nd ¦ git stash list ¦ git switch -c a ¦ tar tf a.tar",
    );
    check(LeavesFiles, "rsync -an a b ¦ git apply --check p ¦ gzip -c a ¦ docker build src");
    check(LeavesFiles, "git restore --staged a ¦ git rm --cached a ¦ git reset HEAD~ ¦ curl -s a");
    check(Checks, "mypy src ¦ npx eslint src ¦ python3.12 -m unittest discover src ¦ npm test");
    check(
        Checks,
        "uv run pytest ¦ cargo +nightly fmt --check ¦ black --diff . ¦ make -j 4 lint test",
    );
    check(Checks, "prettier -c . ¦ pnpm -F web run type-check ¦ npm run format:check ¦ gofmt -l .");
    check(Checks, "./gradlew testDebugUnitTest ¦ yarn jest ¦ vault-run --env dev -- go test ./...");
    check(Checks, "docker compose exec app pytest ¦ node --test ¦ tsc --noEmit ¦ cargo clippy");
    check(Formats, "cargo fmt -p a ¦ ruff check --fix . ¦ ruff format ¦ npx prettier@3 --write .");
    check(Formats, "npm run lint -- --fix ¦ yarn prettier -w a ¦ make fmt test ¦ rubocop -A");
    check(Checks, "npm run jest ¦ npm run types ¦ yarn tsc --noEmit");
    check(Unknown, "npm run test:reset ¦ make test-db-up ¦ npm run generate:types");
    check(
        Builds,
        "yarn tsc ¦ npm run build:tsc ¦ mvn package ¦ cargo build ¦ make ¦ npm run build ¦ tsc",
    );
    check(Installs, "npm ci ¦ yarn ¦ pip3 install a ¦ python -m pip install a ¦ uv sync");
    check(
        DiscardsGitWork,
        "git -c a=b reset --hard ¦ git checkout . ¦ git switch -f a ¦ git stash drop",
    );
    check(MovesHead, "git checkout main ¦ git checkout -b a origin/a ¦ git pull --rebase");
    check(Stashes, "git stash ¦ git stash -u ¦ git stash push -m a");
    check(Unstashes, "git stash pop");
    check(Commits, "git --git-dir .git commit -m --dry-run");
    check(Mounts, "mount --bind a b");
    check(Unknown, "./gen.sh ¦ node a.js ¦ npm run docs ¦ jest -u ¦ npm test -- -u ¦ $X a ¦ ./ls");
    check(
        Unknown,
        "docker exec app rm a ¦ make clean test ¦ git frobnicate ¦ pytest --snapshot-update",
    );
}

#[test]
fn finds_what_is_plainly_written() {
    for (line, expected) in [
        ("a > x 2>&1 <y 2>/dev/null; { b; } >> /z", "Write /p/x, Write /z"),
        ("cd s && cat > a.js <<EOF\nrm b\nEOF", "Write /p/s/a.js"),
        ("sed -i '' 's/a/b/' x y; sed -n 1p z", "Write /p/x, Write /p/y"),
        ("sed -i .bak s/a/b/ x; sed -e s/a/b/ -i .env", "Write /p/x, Write /p/.env"),
        ("sed -E -i.bak -e s/a/b/ x; perl -pi -e s/a/b/ y", "Write /p/x, Write /p/y"),
        ("perl -i -pe s/a/b/ x; perl -Mstrict y z", "Write /p/x"),
        ("rm -rf -- -a $B; touch c", "Remove /p/-a, Touch /p/c"),
        ("mv a b; cp c/d e f", "Remove /p/a, Write /p/b, Write /p/f/d, Write /p/f/e"),
        ("a | tee -a x /dev/null; chmod +x y", "Write /p/x, Touch /p/y"),
        ("git checkout main -- a; git restore --staged b; git rm c", "Write /p/a, Remove /p/c"),
        (
            "git -C a -C b rm c > d; git --work-tree=/w rm e",
            "Write /p/d, Remove /p/a/b/c, Remove /w/e",
        ),
        ("npx rimraf a; odd -x -- rm b; docker exec c rm d", "Remove /p/a, Remove /p/b"),
        ("rsync a host:b; Remove-Item -Recurse c -erroraction stop", "Remove /p/c"),
    ] {
        let spell = |target: Target| format!("{:?} {}", target.access, target.path.display());
        let targets: Vec<_> = bash(line).plain_targets().map(spell).collect();
        assert_eq!(targets.join(", ").replace('\\', "/"), expected, "{line}");
    }
}

#[test]
fn bytes_that_arrive_keep_their_source() {
    for line in ["mv /a b", "cp -t b /a", "tar xf /a", "unzip /a -d b", "gzip /a", "mount /a b"] {
        let source = bash(line).effects().next().unwrap().targets.pop().unwrap().source;
        assert_eq!(source.as_deref(), Some(Path::new("/a")), "{line}");
    }
}

#[test]
fn looking_around_surely_writes_nothing() {
    for line in [
        "ls -la && cat a.txt | head -5",
        "cd src; git --no-pager diff HEAD~1 2>/dev/null",
        "find . -name '*.rs' | xargs wc -l | sort -rn | uniq -c",
        "sed -n 10,20p a.rs",
        "echo \"$(pwd)\"",
    ] {
        assert!(bash(line).surely_writes_nothing(), "{line}");
    }
}

#[test]
fn anything_else_might_write() {
    let lines = "echo a > b ¦ { ls; } >> log ¦ echo $(touch x) ¦ cat <<E\n$(touch x)\nE ¦ \
        cat <(touch x) ¦ for ((i=0; i<$(touch x; echo 1); i++)); do :; done ¦ [[ -n $(touch x) ]] ¦ \
        ./ls ¦ PATH=. ls ¦ ls() { touch x; }; ls ¦ $EDITOR a ¦ find . -delete ¦ find . $ACTION ¦ \
        find . -fprint x ¦ find . -exec ./cat {} + ¦ sort -ro out in ¦ sort --out=x in ¦ sort $X ¦ \
        uniq in out ¦ uniq * ¦ sed -n 1p -i a ¦ sed -n '1w out' a ¦ git diff --output=x ¦ \
        git -c core.pager=./x log ¦ git stash ¦ nohup ls ¦ npx ls ¦ ls | tee x ¦ ls | xargs sed -n 1p ¦ \
        echo a > $X ¦ if then";
    for line in lines.split(" ¦ ") {
        assert!(!bash(line).surely_writes_nothing(), "{line}");
    }
}
