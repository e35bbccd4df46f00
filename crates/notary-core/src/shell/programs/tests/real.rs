//! Holds the table against the programs themselves. Each line runs in a fresh repository, and the
//! files that it changed must be the files that were predicted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::event::Dialect;
use crate::shell::{Extent, Target, TargetExpander, parse};
use crate::workspace::real_path;

/// `src/a.js` and `lib/c.js` have uncommitted changes, and `new` and `out` are not tracked.
const SET_UP: &str = "mkdir -p src/deep lib new out empty
for f in src/a.js src/b.txt src/.rc src/deep/d.js lib/c.js top.js; do echo \"1 $f\" > $f; done
echo 'fn  a(){}' > src/e.rs; echo out > .gitignore; tar cf src.tar -C src a.js; gzip -c top.js > z.gz
gzip -c src.tar > old.tgz; tar cf dot.tar ./src/deep ./top.js; zip -qr src.zip src/deep || true
git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm start
echo 2 > top.js; git rm -q src/b.txt; git mv src/deep/d.js src/deep/f.js; git diff HEAD > ../p.diff
git reset -q --hard; git config user.name a; git config user.email a@example.com
echo 1 >> src/a.js; echo 1 >> lib/c.js; echo 1 | tee new/n.js src/n.js out/o.js";

/// One command on each line. Those that only GNU's programs take are run only on Linux.
const PORTABLE: &str = r#"rm -rf src lib/*.js
mv top.js lib
mv src/*.js lib
mv lib renamed
cp top.js lib/c.js
cp -R src/deep top.js lib
cp -R src/. lib
ln -s top.js link
perl -pi -e s/1/2/ top.js src/a.js
dd if=top.js of=lib/c.js
truncate -s 0 top.js
sort -r -o sorted top.js
uniq src/a.js once
find . -name '*.js' -not -path './lib/*' -delete
find src -maxdepth 1 -type f \( -name '*.txt' -o -iname 'A.*' \) -exec rm {} +
find . -path ./src -prune -o -name '*.js' -exec perl -pi -e s/1/2/ {} \;
find src -name '*.js' -print0 | xargs -0 rm
find lib -type f ! \( -name keep -o -mtime +9 \) -delete
find lib -regex '.*/keep' -prune -o -type f -print0 | xargs -0 rm
find lib -size +9M -o -type f -exec rm {} +
find lib -type f | xargs -I % rm %
find src -name '*.js' -exec cp {} lib \;
find src -name '*.js' -exec mv {} lib/ \;
find src -name '*.js' -exec sh -c 'rm "$1"' _ {} \;
find src -name '*.js' -exec bash -ec 'for f in "$@"; do echo >> "$f"; done' _ {} +
find src -name '*.js' -exec sh -c 'wc -l {} && rm {}' \;
gzip top.js src/*.txt
gzip -k top.js
gzip -c top.js
gunzip z.gz
gunzip *.tgz
bzip2 top.js
xz top.js
zstd -q top.js
zstd -q --rm top.js -o packed
tar czf all.tgz src lib
tar -tf src.tar
tar xf src.tar -C empty
tar xzf old.tgz -C lib
tar xf dot.tar --strip-components 2 -C lib
tar x -C lib < dot.tar
tar xCf lib sr*.tar
unzip -q src.zip -d lib
unzip -qj src -d lib
zip -qrm all lib
rsync -a src/ lib
rsync -a src lib
rsync -a --delete src/ lib/
rsync -an --delete src/ lib/
rsync -a --remove-source-files top.js lib/
rustfmt src/e.rs
rustfmt --check src/e.rs
git -C src rm -q b.txt
git rm -q --cached top.js
git --no-pager mv top.js lib
git -C src reset -q --hard
git reset -q
git checkout -q -- src/a.js
git checkout lib/c.js
git checkout -q lib/c.js src/a.js
git checkout -q HEAD lib/c.js
git checkout -qf
git restore lib/c.js
git switch -qc topic
git clean -qf
git clean -qfd
git clean -qfdx
git clean -qfdX
git clean -qf new
git -C src clean -qfd
git clean -nd
git stash -q
git stash -qu
git stash push -q -m note -- lib
git apply ../p.diff
cat ../p.diff | git apply
git apply --check ../p.diff
git commit -qam more"#;
const GNU: &str = "sed -i s/1/2/ top.js src/a.js
sed --in-place -e s/1/2/ -- top.js
cp -t lib top.js
install -m 600 top.js lib
shred -u top.js
flock -w 5 ../lock -c 'rm top.js'
tar -cf all.tar --remove-files -C src deep
patch -s -p1 < ../p.diff
patch -s -p1 --dry-run -i ../p.diff";

fn run(line: &str, folder: &Path) -> bool {
    let mut bash = Command::new("bash");
    bash.args(["-ec", line]).current_dir(folder);
    bash.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    bash.output().unwrap().status.success()
}

/// Every file at or below a path, with its bytes.
fn files(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match path.read_dir() {
        _ if path.ends_with(".git") => BTreeMap::new(),
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => fs_err::read(path).map(|bytes| (path.to_owned(), bytes)).into_iter().collect(),
    }
}

/// What is wrong with the prediction for a line.
fn mistakes(line: &str, project: &Path) -> Vec<String> {
    let mut expander = TargetExpander::default();
    let script = parse(line, Dialect::Bash, project, None);
    let targets = script.effects().flat_map(|effect| effect.targets);
    let mut predicted: Vec<_> = targets.flat_map(|it| expander.expand(&it).unwrap()).collect();
    if let Some(archive) = script.effects().find_map(|effect| effect.archive) {
        let folder = predicted.pop().unwrap();
        let members = archive.members_in(&folder.path).unwrap().into_iter();
        predicted.extend(members.map(|path| Target { path, ..folder.clone() }));
    }

    let before = files(project);
    assert!(run(line, project) || line.contains("--check"), "`{line}` failed");
    let after = files(project);
    let all: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changed: Vec<_> = all.into_iter().filter(|&it| before.get(it) != after.get(it)).collect();

    let mut mistakes = Vec::new();
    for file in &changed {
        if !predicted.iter().any(|target| file.starts_with(&target.path)) {
            mistakes.push(format!("`{line}` also changed {}", file.display()));
        }
    }
    for target in predicted.iter().filter(|target| target.extent == Extent::Whole) {
        if !changed.iter().any(|file| file.starts_with(&target.path)) {
            mistakes.push(format!("`{line}` did not change {}", target.path.display()));
        }
    }
    mistakes
}

#[test]
fn programs_change_what_their_rows_predict() {
    let folder = tempfile::tempdir().unwrap();
    let top = real_path(folder.path());
    assert!(run(&format!("mkdir start; cd start; {SET_UP}"), &top));
    let mut wrong = Vec::new();
    for line in PORTABLE.lines().chain(GNU.lines().filter(|_| cfg!(target_os = "linux"))) {
        let program = line.split(' ').next().unwrap();
        if run(
            &format!("command -v {program}; command -v {}", program.replace("unzip", "zip")),
            &top,
        ) {
            assert!(run("rm -rf project; cp -R start project; git -C project status", &top));
            wrong.extend(mistakes(line, &top.join("project")));
        }
    }
    assert_eq!(wrong, [""; 0]);
}
