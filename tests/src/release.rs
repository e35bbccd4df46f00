//! The last release, built from this repository's history, for tests that mix two versions.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::{cache_dir, checkout};

/// Version 0.1.1.
const RELEASED_COMMIT: &str = "35dda83";

/// A checkout of the release, with its binaries in `bin/`. It is built on first use.
pub(crate) fn folder() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = cache_dir().join(format!("release-{RELEASED_COMMIT}"));
        let lock = File::create(folder.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        if !folder.exists() {
            // Renamed into place, so that an interrupted build is not taken for a whole one.
            let partial = tempfile::tempdir_in(cache_dir()).unwrap();
            build_in(partial.path());
            fs_err::rename(partial.path(), &folder).unwrap();
        }
        folder
    })
}

fn build_in(folder: &Path) {
    let script = r#"git -C "$1" archive "$2" | tar -x
        "$3" build --quiet --locked --target-dir target
        mkdir bin && (cd target/debug && mv changes receipts scope-cop ../../bin) && rm -r target"#;
    let mut command = Command::new("bash");
    command.args(["-eo", "pipefail", "-c", script, "-"]).arg(checkout());
    let output =
        command.args([RELEASED_COMMIT, env!("CARGO")]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
