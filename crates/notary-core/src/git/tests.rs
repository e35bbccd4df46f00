//! Every question, on every kind of repository, against what git itself does there.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use super::*;

/// Each script leaves a work tree named `work`, with two commits on `main` and one more on `side`.
#[rustfmt::skip]
const KINDS: &[(&str, &str)] = &[
    ("plain", "first work"),
    ("packed", "first work; git gc -q"),
    ("reftable", "first work --ref-format=reftable"),
    ("sha256", "first work --object-format=sha256"),
    ("sparse", "first work; git sparse-checkout set src target"),
    ("sparse index", "first work; git sparse-checkout set --sparse-index src target"),
    ("split index", "first work; git update-index --split-index"),
    ("partial", "first origin; cd ..; git clone -q --filter=blob:none file://$PWD/origin work
                 cd work; git checkout -q side; git checkout -q main"),
    ("worktree", "first origin; git checkout -q --detach; git worktree add -q ../work main"),
    ("reftable worktree", "first origin --ref-format=reftable; git checkout -q --detach
                           git worktree add -q ../work main"),
    ("submodule", "first origin; cd ..; git init -q
                   git -c protocol.file.allow=always submodule -q add ./origin work
                   git -C work branch -q side origin/side"),
];

const FIRST: &str = "first() {
    git init -q -b main \"$@\"; cd $1; git config uploadpack.allowFilter true
    mkdir src target other; echo old > src/a; echo t > target/t; echo o > other/o
    printf 'dist/\\nout/*\\n!out/any\\n:x\\n' > .gitignore; git add .; git commit -qm 1
    echo a > src/a; git commit -qam 2
    git checkout -qb side; echo s > src/a; git commit -qam 3; git checkout -q main
}";

struct Fixture {
    home: tempfile::TempDir,
    work: PathBuf,
}

impl Fixture {
    fn new(script: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let config = "[user]\nname=T\nemail=t@example.com\n[maintenance]\nauto=false\n";
        fs_err::write(home.path().join(".gitconfig"), config).unwrap();
        let fixture = Self { work: dunce::canonicalize(home.path()).unwrap().join("work"), home };
        fixture.sh_in(fixture.home.path(), &format!("{FIRST}\n{script}"));
        fixture
    }

    fn sh(&self, script: &str) -> String {
        self.sh_in(&self.work, script)
    }

    fn sh_in(&self, folder: &Path, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        shell.env("HOME", self.home.path()).args(["-ec", script]).current_dir(folder);
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    fn at(&self, name: &str) -> PathBuf {
        self.work.join(name)
    }

    fn files(&self, names: &[&str]) -> BTreeSet<PathBuf> {
        names.iter().map(|name| self.at(name)).collect()
    }

    fn unchanged_blob(&self, name: &str) -> Result<Option<ObjectId>> {
        Repositories::default().unchanged_blob(&self.at(name), &sys::stat(&self.at(name)).unwrap())
    }

    /// Every file of the fixture, in or out of `.git`.
    fn bytes(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = self.sh_in(self.home.path(), "find \"$PWD\" -type f");
        files.lines().map(|file| (file.into(), fs_err::read(file).unwrap())).collect()
    }
}

/// Reftables came with git 2.45.
fn each_kind(check: impl Fn(&Fixture)) {
    let usage = Command::new("git").args(["init", "-h"]).output().unwrap();
    let has_reftable =
        String::from_utf8_lossy(&[usage.stdout, usage.stderr].concat()).contains("ref-format");
    for (kind, script) in KINDS.iter().filter(|it| has_reftable || !it.0.contains("reftable")) {
        println!("{kind}");
        check(&Fixture::new(script));
    }
}

#[test]
fn questions_about_files_are_answered_as_git_has_it_and_leave_no_trace() {
    each_kind(|it| {
        it.sh("echo n > src/new; git add src/new; echo u > target/untracked; echo x >> .gitignore");
        let (before, git) = (it.bytes(), Repositories::default());

        let paths = ["src/new", "target", "other/o", "target/untracked", "tar", "dist"];
        let tracked = paths.map(|path| git.tracks(&it.at(path)).unwrap());
        assert_eq!(tracked, [true, true, true, false, false, false]);
        assert_eq!(git.tracked_names(&it.at("target")).unwrap(), [b"t".to_vec()].into());
        let ignored = ["dist", "src/dist", ":x", "out", "src"];
        let ignored = ignored.map(|folder| git.ignores_folder(&it.at(folder)).unwrap());
        assert_eq!(ignored, [true, true, true, false, false]);

        let (file, blob) = (it.at("src/a"), it.unchanged_blob("src/a").unwrap().unwrap());
        assert_eq!(blob.to_string(), it.sh("git hash-object src/a"));
        assert_eq!(git.blob(&file, blob).unwrap().unwrap(), b"a\n");
        assert_eq!(it.unchanged_blob(".gitignore").unwrap(), None);
        let held = ["a\n", "a\r\n", "u\n"].map(|text| git.holds(&file, text.as_bytes()).unwrap());
        assert_eq!(held, [true, true, false]);
        assert_eq!(head(&it.at("src")).unwrap().unwrap().to_string(), it.sh("git rev-parse HEAD"));
        let changed = typed_command::changed_files(&it.work, None).unwrap();
        assert_eq!(changed, it.files(&[".gitignore", "src/new", "target/untracked"]));
        let status = status_without_filters(&it.work).unwrap();
        assert!(status.keys().eq(&changed));
        assert!(status.into_values().eq([Status::Unstaged, Status::Staged, Status::Untracked]));
        assert!(it.bytes() == before);
    });
}

#[test]
fn a_dropped_stash_is_not_kept_and_a_staged_change_is_seen() {
    each_kind(|it| {
        let file = it.at("src/a");
        assert!(Repositories::default().keeps(&file, b"a\n").unwrap());
        it.sh("for word in older newer dropped; do echo $word > src/a; git stash -q; done
               git stash drop -q; echo staged > src/a; git add src/a; git rm -q target/t");
        let (before, git) = (it.bytes(), Repositories::default());
        let texts = ["older\n", "newer\n", "staged\n", "s\n", "dropped\n"];
        let kept = texts.map(|text| git.keeps(&file, text.as_bytes()).unwrap());
        assert_eq!(kept, [true, true, true, true, false]);

        for (name, content, is_other) in [
            ("src/a", Some("a\n"), true),
            ("src/a", None, true),
            ("src/a", Some("staged\n"), false),
            ("target/t", Some("t\n"), true),
            ("target/t", None, false),
            (".gitignore", Some("any"), false),
        ] {
            let answer = git.stages_other_than(&it.at(name), || content.map(Vec::from)).unwrap();
            assert_eq!(answer, is_other, "{name}");
        }
        assert!(it.bytes() == before);
    });
}

#[test]
fn a_checkout_moves_over_files_and_a_commit_does_not() {
    each_kind(|it| {
        let mut mark = None;
        let mut moved_over = |script| {
            mark = HeadMark::now(&it.work, mark.as_ref()).unwrap();
            it.sh(script);
            mark.as_ref().unwrap().files_moved_over().unwrap()
        };
        assert_eq!(moved_over("true"), it.files(&[]));
        assert_eq!(moved_over("git checkout -q side"), it.files(&["src/a"]));
        let index = IndexStamp::now(&it.work).unwrap();
        assert_eq!(moved_over("echo 2 > target/t; git commit -qam 4"), it.files(&[]));
        assert_ne!(IndexStamp::now(&it.work).unwrap(), index);
        let there_and_back = "git checkout -q main; git checkout -q side; git checkout -q main";
        assert_eq!(moved_over(there_and_back), it.files(&["src/a", "target/t"]));
        let round_trip =
            "echo 5 > src/a; git commit -qam 5; git checkout -q side; git checkout -q main";
        assert_eq!(moved_over(round_trip), it.files(&[]));
        let and_then_work = "git checkout -q side; echo 6 > src/a; git commit -qam 6";
        assert_eq!(moved_over(and_then_work), it.files(&["target/t"]));
    });
}

#[test]
fn a_partial_clone_does_not_fetch_what_it_lacks() {
    let it = Fixture::new(KINDS.iter().find(|kind| kind.0 == "partial").unwrap().1);
    let before = it.bytes();
    // A git before 2.44 fails here, where a later one says no.
    assert!(!matches!(Repositories::default().holds(&it.at("src/a"), b"old\n"), Ok(true)));
    assert!(it.bytes() == before);
}

#[test]
fn only_a_typed_command_runs_a_filter_and_nothing_runs_a_monitor_or_a_hook() {
    let it = Fixture::new(
        "first work; git config filter.caps.clean \"touch $HOME/filtered; tr a-z A-Z\"
         git config filter.caps.required true
         echo 'caps filter=caps' > .gitattributes; echo c > caps; git add .; git commit -qm c
         printf '#!/bin/sh\\ntouch %s/started' ~ > .git/hooks/post-index-change
         chmod +x .git/hooks/post-index-change
         git config core.fsmonitor .git/hooks/post-index-change; rm ~/filtered",
    );
    assert_eq!(it.unchanged_blob("caps").unwrap(), None);
    it.sh("touch -t 200001010000 caps");
    let (before, git) = (it.bytes(), Repositories::default());
    assert!(git.tracks(&it.at("caps")).unwrap() && git.ignores_folder(&it.at("dist")).unwrap());
    assert!(it.unchanged_blob("src/a").unwrap().is_some() && head(&it.work).unwrap().is_some());
    assert_eq!(
        status_without_filters(&it.work).unwrap(),
        [(it.at("caps"), Status::Unstaged)].into()
    );
    assert!(git.holds(&it.at("caps"), b"C\n").unwrap());
    let mut mark = serde_json::to_value(HeadMark::now(&it.work, None).unwrap()).unwrap();
    (mark["entries"], mark["stamps"][0]) = (1.into(), ().into());
    let mark: HeadMark = serde_json::from_value(mark).unwrap();
    assert_eq!(mark.files_moved_over().unwrap(), it.files(&["src/a"]));
    assert!(it.bytes() == before);

    assert_eq!(typed_command::changed_files(&it.work, None).unwrap(), it.files(&[]));
    it.sh("rm ~/filtered");
    assert!(it.bytes() == before);
    it.sh("git status; test -e ~/started");
}

#[test]
fn bytes_are_held_through_lfs_but_not_borrowed_from_a_conversion() {
    // As git-lfs 3.3 writes it for the three bytes `big`.
    let pointer = "version https://git-lfs.github.com/spec/v1\n\
        oid sha256:2a21fe6d592a19b7de898b50eb53c429608de1a66f3e9f62da19714a770553d1\nsize 3\n";
    let it = Fixture::new(&format!(
        "first work; printf '{pointer}' > big; printf 'a\\r\\n' > crlf; git -c core.autocrlf=true add ."
    ));
    assert!(Repositories::default().holds(&it.at("big"), b"big").unwrap());
    assert_eq!(it.unchanged_blob("crlf").unwrap(), None);
}

#[test]
fn each_of_thousands_of_files_is_held_against_its_own_blob() {
    let it = Fixture::new(
        "first work; for n in $(seq 2500); do printf \"%${n}s\" > $n; done
         printf 'a\\r\\n' > 900; git -c core.autocrlf=true add .",
    );
    let git = Repositories::default();
    let is_converted = |number: &u32| {
        let file = it.at(&number.to_string());
        git.unchanged_blob(&file, &sys::stat(&file).unwrap()).unwrap().is_none()
    };
    assert_eq!((1..=2500).filter(is_converted).collect::<Vec<_>>(), [900]);
}

#[test]
fn a_repository_is_read_whatever_its_folder_is_called() {
    let it = Fixture::new(r#"first work; cp -R . '../a:b;"c\d é'"#);
    let folder = it.work.with_file_name(r#"a:b;"c\d é"#);
    it.sh_in(&folder, "echo new > src/a; git add src/a");
    let status = status_without_filters(&folder).unwrap();
    assert_eq!(status, [(folder.join("src/a"), Status::Staged)].into());
}

#[test]
fn a_repository_that_cannot_be_read_is_an_error_and_never_a_no() {
    let damages = [
        ("git config core.repositoryformatversion 99", "99"),
        ("echo junk > .git/HEAD", "fatal: "),
        ("rm -rf .git; echo 'gitdir: ../gone' > .git", "gone"),
    ];
    for (damage, cause) in damages {
        let it = Fixture::new(&format!("git init -q; first work; {damage}"));
        let (git, file) = (Repositories::default(), it.at("src/a"));
        let failures = [
            git.tracks(&file).err(),
            git.ignores_folder(&it.at("dist")).err(),
            git.ignores_folder(&it.at("out")).err(),
            git.holds(&file, b"a\n").err(),
            it.unchanged_blob("src/a").err(),
            head(&it.work).err(),
            status_without_filters(&it.work).err(),
            HeadMark::now(&it.work, None).err(),
            typed_command::changed_files(&it.work, None).err(),
        ];
        for failure in failures {
            let failure = failure.expect(damage).to_string();
            assert!(failure.contains(cause), "{damage}: {failure}");
        }
    }
}

#[test]
fn with_no_repository_or_no_commit_the_answer_is_no() {
    for script in ["mkdir -p work/.git", "git init -q work"] {
        let (it, git) = (Fixture::new(script), Repositories::default());
        assert!(!git.tracks(&it.at("a")).unwrap() && !git.holds(&it.at("a"), b"a").unwrap());
        assert_eq!(head(&it.work).unwrap(), None);
        HeadMark::now(&it.work, None).unwrap();
    }
}
