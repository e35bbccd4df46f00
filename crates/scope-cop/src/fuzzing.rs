//! Holds the checks that the targets in `fuzz/` run on Scope Cop's private code.

use std::path::Path;

use notary_core::store::Fold;
use notary_core::workspace::Project;

use crate::consent::Prompt;
use crate::record::pattern::{Pattern, Patterns};
use crate::record::request::Request;
use crate::record::state::ScopeState;
use crate::scope::default_scope;
use crate::scope::reader::PatternReader;

/// Reads `text` as a `.claude/scope` and as an argument, and holds `path` against it.
pub fn patterns(text: &str, path: &str, project: &Project) {
    let from_file = |text: &str| default_scope::parse(text, project).ok();
    let scope = from_file(text);
    if !text.contains('\r') {
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(from_file(&from_windows), scope, "a BOM or CRLF changed the scope");
    }
    if let Some(scope) = scope {
        assert!(scope.covering("/elsewhere/a.js").is_none(), "a scope left the project");
        assert!(scope.iter().all(|pattern| !pattern.base().split('/').any(|name| name == "..")));
        assert!(scope.covering(path).is_none_or(|pattern| pattern.matches(path)));
    }
    for pattern in PatternReader::of_settings(project).reaching_outside().each(text).flatten() {
        if !pattern.is_carve_out() {
            let cancelled = Patterns::from_iter([pattern.clone(), pattern.carved_out()]);
            assert!(cancelled.covering(path).is_none(), "a carve-out did not hold");
        }
    }
    if Path::new(path).iter().all(|name| name != ".") && !path.is_empty() {
        let own = Pattern::rooted(path);
        assert!(own.matches(path) && !own.is_carve_out(), "a file's own pattern misses it");
    }
}

/// Reads `text` as Claude's request, and as the user's reply.
pub fn talk(text: &str) {
    let is_known = |name: &str| name == "bin/deploy";
    let request = Request::in_answer(text, &is_known);
    let requested = ["src/a.js".into(), "bin/deploy".into()];
    let agreed = Prompt::read(text, &request, &is_known).agreed(|| requested.to_vec());
    assert!(agreed.iter().all(|path| requested.contains(path)));
}

pub fn fold() -> impl Fold {
    ScopeState::default()
}
