//! Patterns as a shell reads them.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

/// A pattern in which `*` matches any text, a `/` too. It is compiled when it is first used.
#[derive(Clone, Debug)]
pub(super) struct NamePattern {
    text: String,
    ignores_case: bool,
    compiled: OnceCell<Option<GlobMatcher>>,
}

impl NamePattern {
    pub fn new(text: &str, ignores_case: bool) -> Self {
        Self { text: text.to_owned(), ignores_case, compiled: OnceCell::new() }
    }

    /// A pattern that is malformed matches its own spelling, as in a shell.
    pub fn matches(&self, name: impl AsRef<Path>) -> bool {
        let compiled = self.compiled.get_or_init(|| {
            let glob = GlobBuilder::new(&self.text).case_insensitive(self.ignores_case).build();
            glob.ok().map(|glob| glob.compile_matcher())
        });
        match compiled {
            Some(matcher) => matcher.is_match(name),
            None => name.as_ref() == Path::new(&self.text),
        }
    }
}

impl PartialEq for NamePattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.ignores_case) == (&other.text, other.ignores_case)
    }
}

/// The paths that a shell would make of a glob, sorted. `may_go_on` is asked before each entry.
///
/// With no match, a word such as `[id].tsx` stands for itself, and one with `*` or `?` for nothing.
pub(super) fn expand(glob: &Path, may_go_on: &mut impl FnMut() -> bool) -> Vec<PathBuf> {
    // The folders that exist are no wildcards, whatever their names.
    let Some(base) = glob.ancestors().skip(1).find(|folder| folder.is_dir()) else {
        return Vec::new();
    };
    let rest = glob.strip_prefix(base).unwrap_or(glob);
    let mut matches = vec![base.to_owned()];
    for component in rest.components() {
        let text = component.as_os_str().to_string_lossy();
        let pattern = NamePattern::new(&text, false);
        for folder in std::mem::take(&mut matches) {
            if component == Component::ParentDir {
                matches.push(folder.join(component));
                continue;
            }
            // A shell passes over what it cannot list.
            let entries = folder.read_dir().into_iter().flatten().flatten();
            for entry in entries.take_while(|_| may_go_on()) {
                let name = entry.file_name();
                let is_hidden = name.as_encoded_bytes().starts_with(b".") && !text.starts_with('.');
                if !is_hidden && pattern.matches(&name) {
                    matches.push(entry.path());
                }
            }
        }
    }
    matches.sort();
    if matches.is_empty() && !rest.to_string_lossy().contains(['*', '?']) {
        vec![glob.to_owned()]
    } else {
        matches
    }
}
