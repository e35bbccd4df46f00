//! The three mods, and where their sources and binaries are.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

static BUILD: OnceLock<Build> = OnceLock::new();

/// How the binaries are built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    Debug,
    /// Optimised, for this machine.
    Release,
    /// As they are published. On Linux the C library is linked in, so that any distribution will do.
    Portable,
}

impl Build {
    /// Makes [`Mod::binary`] this kind of build. It must come before the first binary is asked for.
    pub fn choose(self) {
        assert_eq!(*BUILD.get_or_init(|| self), self, "binaries of another build are in use");
    }

    fn options(self) -> Vec<String> {
        match self {
            Self::Debug => Vec::new(),
            // With a target named, the flag spares procedural macros, which cannot be static.
            Self::Portable if cfg!(target_os = "linux") => vec![
                "--release".into(),
                format!("--target={}-unknown-linux-gnu", env::consts::ARCH),
                "--config=build.rustflags=['-Ctarget-feature=+crt-static']".into(),
            ],
            Self::Release | Self::Portable => vec!["--release".into()],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mod {
    Changes,
    Receipts,
    ScopeCop,
}

impl Mod {
    pub const ALL: [Self; 3] = [Self::Changes, Self::Receipts, Self::ScopeCop];

    /// The name of its plugin, its crate and its binary.
    pub fn name(self) -> &'static str {
        match self {
            Self::Changes => "changes",
            Self::Receipts => "receipts",
            Self::ScopeCop => "scope-cop",
        }
    }

    pub fn plugin_dir(self) -> PathBuf {
        checkout().join("plugins").join(self.name())
    }

    pub fn launcher(self) -> PathBuf {
        self.plugin_dir().join("libexec").join(self.name())
    }

    /// The binary in `NOTARY_BIN_DIR`, or else one built on first use. Unless a [`Build`] was
    /// chosen, that is in this program's profile.
    pub fn binary(self) -> &'static Path {
        static BINARIES: [OnceLock<PathBuf>; 3] = [const { OnceLock::new() }; 3];
        BINARIES[self as usize].get_or_init(|| match env::var_os("NOTARY_BIN_DIR") {
            Some(folder) => checkout().join(folder).join(self.file_name()),
            None => build(&["--bin", self.name()]),
        })
    }

    fn file_name(self) -> String {
        format!("{}{}", self.name(), env::consts::EXE_SUFFIX)
    }
}

/// The program behind `cargo xtask`, built on first use.
pub fn xtask() -> &'static Path {
    static XTASK: OnceLock<PathBuf> = OnceLock::new();
    XTASK.get_or_init(|| build(&["--package", "xtask"]))
}

fn build(selection: &[&str]) -> PathBuf {
    let usual = if cfg!(debug_assertions) { Build::Debug } else { Build::Release };
    let output = Command::new(env!("CARGO"))
        .args(["build", "--message-format=json-render-diagnostics"])
        .args(BUILD.get_or_init(|| usual).options())
        .args(selection)
        .current_dir(checkout())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .find_map(|message| message.ok()?["executable"].as_str().map(PathBuf::from))
        .expect("cargo names the executable that it built")
}

/// The root of this repository, which is also the marketplace.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the workspace")
}

/// Holds the downloaded clients and the sandboxes. It is outside any git repository, and outside
/// the system's temp folder, which the mods treat as scratch.
pub fn cache_dir() -> PathBuf {
    let user_cache = env::var_os("XDG_CACHE_HOME")
        .map_or_else(|| env::home_dir().expect("HOME is set").join(".cache"), PathBuf::from);
    let folder = user_cache.join("notary-tests");
    fs_err::create_dir_all(&folder).unwrap();
    dunce::canonicalize(folder).unwrap()
}
