//! The mod's options are read here into typed values. The core stores and validates them.

use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use notary_core::store::options::{KEEP_HISTORY_DAYS, Kind, Options, Spec};
use notary_core::workspace::{Location, ProjectPath, Roots};

const MAX_STORE_MB: Spec = Spec { name: "maxStoreMb", kind: Kind::Number, default: "1024" };
const MAX_FILE_MB: Spec = Spec { name: "maxFileMb", kind: Kind::Number, default: "5" };
const NEVER_COPY: Spec = Spec { name: "neverCopy", kind: Kind::List, default: "" };
const BAND: Spec = Spec { name: "band", kind: Kind::Flag, default: "true" };
const ASK_BEFORE_LOSS: Spec = Spec { name: "askBeforeLoss", kind: Kind::Flag, default: "false" };

pub const OPTIONS: &[Spec] =
    &[KEEP_HISTORY_DAYS, MAX_STORE_MB, MAX_FILE_MB, NEVER_COPY, BAND, ASK_BEFORE_LOSS];

pub struct Settings {
    pub max_store_bytes: u64,
    pub max_file_bytes: u64,
    pub shows_band: bool,
    pub asks_before_loss: bool,
    pub forgets_on_close: bool,
    never_copy: Vec<String>,
    /// A pattern holds from the top of each of these.
    roots: Roots,
    /// Compiled at first use, which most hooks never come to.
    matcher: OnceLock<Option<Gitignore>>,
}

impl Settings {
    pub fn new(options: &Options) -> Self {
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
        let bytes = |spec| (options.number(spec) * 1024.0 * 1024.0) as u64;
        Self {
            max_store_bytes: bytes(&MAX_STORE_MB),
            max_file_bytes: bytes(&MAX_FILE_MB),
            shows_band: options.flag(&BAND),
            asks_before_loss: options.flag(&ASK_BEFORE_LOSS),
            forgets_on_close: options.number(&KEEP_HISTORY_DAYS) == 0.0,
            never_copy: options.list(&NEVER_COPY).into_iter().map(str::to_owned).collect(),
            roots: Roots::default(),
            matcher: OnceLock::new(),
        }
    }

    pub fn within(self, roots: &Roots) -> Self {
        Self { roots: roots.clone(), ..self }
    }

    /// A pattern that cannot be read forbids every copy: it was meant to protect something.
    pub fn may_copy(&self, path: &ProjectPath) -> bool {
        if self.never_copy.is_empty() {
            return true;
        }
        match self.roots.locate(path) {
            Location::In(_, inside) if inside != *path && !self.is_allowed(&inside) => false,
            _ => self.is_allowed(path),
        }
    }

    fn is_allowed(&self, path: &ProjectPath) -> bool {
        let relative =
            path.components().fold(ProjectPath::default(), |folder, name| folder.join(name));
        let matcher = self.matcher.get_or_init(|| self.compile().ok());
        matcher.as_ref().is_some_and(|it| {
            !it.matched_path_or_any_parents(relative.to_path(), false).is_ignore()
        })
    }

    /// The patterns of `neverCopy`, one to a line.
    pub fn never_copy_text(&self) -> String {
        self.never_copy.join("\n")
    }

    /// Why `neverCopy` cannot be read, if it cannot.
    pub fn never_copy_error(&self) -> Option<ignore::Error> {
        self.compile().err()
    }

    fn compile(&self) -> Result<Gitignore, ignore::Error> {
        let mut builder = GitignoreBuilder::new("");
        builder.case_insensitive(true)?;
        for pattern in &self.never_copy {
            builder.add_line(None, pattern.replace('\\', "/").trim_start_matches("./"))?;
        }
        builder.build()
    }
}
