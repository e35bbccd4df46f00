//! Finds a scope's *own tests*, which are the tests of the sources that it covers.
//!
//! From a test's path it guesses the sources that the test could be of, and asks the scope about
//! each. That works for any glob, and reads no disk. Where it finds nothing, the test's name is
//! held against the sources that are there.

use std::iter;

use notary_core::workspace::{Language, Project, role};

use super::files;
use super::namesakes;
use crate::record::pattern::{Pattern, Patterns, is_within};

/// These come between a test folder and the part that mirrors the source.
const SUITES: &[&str] = &["unit", "integration", "functional", "e2e", "__snapshots__"];
const SOURCE_FOLDERS: &[&str] = &["", "src", "lib", "app", "main"];

/// The files that the scope covers, and those that it names but that do not exist yet.
pub fn sources(scope: &Patterns, home: &Project) -> Vec<String> {
    let mut sources: Vec<String> = scope.iter().map(|pattern| pattern.base().to_owned()).collect();
    for base in scope.bases() {
        files::visit_briefly(home, &home.root().join(base), |path| sources.push(path.to_text()));
    }
    sources
        .retain(|source| Language::of_file(source).is_some() && scope.covering(source).is_some());
    sources
}

/// The one of `sources` that this path is named after.
pub fn namesake<'a>(
    path: &str,
    home: &Project,
    sources: impl FnOnce() -> &'a [String],
) -> Option<&'a String> {
    let language = Language::of_file(path.strip_suffix(".snap").unwrap_or(path))?;
    if !namesakes::may_be_test(path) {
        return None;
    }
    let is_folder = |folder: &str| home.root().join(folder).is_dir();
    sources().iter().find(|source| {
        Language::of_file(source) == Some(language)
            && namesakes::is_test_of(path, source, is_folder)
    })
}

/// The pattern that covers the source which this path is a test of.
pub fn tested_by<'a>(path: &str, scope: &'a Patterns) -> Option<&'a Pattern> {
    let names: Vec<&str> = path.split('/').collect();
    let (file, folders) = names.split_last()?;
    let (is_named_as_test, subjects) = subjects(file);
    let covering = |folder: &str, names: &[String]| {
        names.iter().find_map(|name| scope.covering(&join(&[folder, name])))
    };

    let beside = covering(&folders.join("/"), &subjects).filter(|_| is_named_as_test);
    beside.or_else(|| {
        mirrored(folders, scope).iter().find_map(|folder| {
            // `test/auth` itself, or any file in it, belongs to a scope that holds all of `src/auth`.
            let as_folder =
                || scope.covering(&join(&[folder, file])).filter(|_| !file.contains('.'));
            let whole = || scope.covering(folder).filter(|_| subjects.is_empty());
            covering(folder, &subjects).or_else(as_folder).or_else(whole)
        })
    })
}

/// Whether the name marks a test, and the files and the folder that it could be of.
fn subjects(file: &str) -> (bool, Vec<String>) {
    let file = file.strip_suffix(".snap").unwrap_or(file);
    let (Some((stem, _)), Some(language)) = (file.rsplit_once('.'), Language::of_file(file)) else {
        return (false, Vec::new());
    };
    let subject = role::tested_name(stem);
    let stem = subject.unwrap_or(stem);
    let files = language.extensions().map(|extension| format!("{stem}.{extension}"));
    (subject.is_some(), files.chain([stem.to_owned()]).collect())
}

/// The source folders that a folder of tests could mirror.
fn mirrored(folders: &[&str], scope: &Patterns) -> Vec<String> {
    let mut mirrored = Vec::new();
    for at in (0..folders.len()).filter(|&at| role::is_test_folder(folders[at])) {
        let owner = folders[..at].join("/");
        let rest = &folders[at + 1..];
        let past_suite = rest.split_first().filter(|(suite, _)| SUITES.contains(suite));
        // The scope's own parents stand in for source folders with other names, such as a package's.
        let parents = scope.iter().flat_map(|pattern| {
            pattern.base().match_indices('/').map(|(end, _)| pattern.base()[..end].to_owned())
        });
        let usual = SOURCE_FOLDERS.iter().map(|source| join(&[&owner, source]));
        for source in usual.chain(parents.filter(|parent| is_within(parent, &owner))) {
            let rests = iter::once(rest).chain(past_suite.map(|(_, rest)| rest));
            mirrored.extend(rests.map(|rest| join(&[&source, &rest.join("/")])));
        }
    }
    mirrored.sort();
    mirrored.dedup();
    mirrored
}

fn join(parts: &[&str]) -> String {
    parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join("/")
}
