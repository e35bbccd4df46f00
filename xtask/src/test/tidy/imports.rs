//! Finds imports that run the wrong way.
//!
//! *Siblings* are the modules with one parent, each taken with all that is below it. Siblings may
//! not import each other in a circle. A module may use its parent, as its parent uses it.

use std::collections::{BTreeMap, BTreeSet};

use super::SourceFile;

/// Each module, and the siblings that it imports.
type ImportGraph = BTreeMap<String, BTreeSet<String>>;

pub(super) fn faults(files: &[SourceFile]) -> impl Iterator<Item = String> {
    let graph = sibling_imports(files);
    let mut faults = Vec::new();
    for (module, imported) in &graph {
        // A circle is told from its first member only.
        if let Some(circle) = path_between(&graph, module, module, &mut BTreeSet::new()) {
            faults.push(format!("a circle of imports: {module} -> {}", circle.join(" -> ")));
        }
        if module == "record" {
            faults.extend(
                imported.iter().map(|it| format!("`record` is a leaf, but imports `{it}`")),
            );
        }
    }
    faults.into_iter()
}

fn sibling_imports(files: &[SourceFile]) -> ImportGraph {
    let modules: BTreeSet<&[String]> = files.iter().map(|file| &file.module[..]).collect();
    let mut graph = ImportGraph::new();
    for file in files {
        for target in imported_paths(file) {
            let shared = file.module.iter().zip(&target).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (file.module.get(..=shared), target.get(..=shared))
                && modules.contains(to)
            {
                graph.entry(from.join("::")).or_default().insert(to.join("::"));
            }
        }
    }
    graph
}

/// Every path in the code that starts with `crate` or `super`, from the crate's root.
fn imported_paths(file: &SourceFile) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for keyword in ["crate::", "super::"] {
        for (at, _) in file.code.match_indices(keyword) {
            if !file.code[..at].ends_with("::") {
                read_tree(&file.code[at..], file.module.clone(), &mut paths);
            }
        }
    }
    paths
}

/// Reads `a::{b, c::d}` from the start of `text`, and returns what follows it.
fn read_tree<'a>(
    mut text: &'a str,
    mut path: Vec<String>,
    paths: &mut Vec<Vec<String>>,
) -> &'a str {
    loop {
        if let Some(mut list) = text.strip_prefix('{') {
            loop {
                let rest = read_tree(list.trim_start(), path.clone(), paths);
                let end = rest.find([',', '}']).unwrap_or(rest.len());
                match rest[end..].strip_prefix(',') {
                    Some(next) => list = next,
                    None => return rest.get(end + 1..).unwrap_or_default(),
                }
            }
        }
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        match &text[..end] {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            name => path.push(name.to_owned()),
        }
        let Some(rest) = text[end..].strip_prefix("::") else {
            paths.push(path);
            return &text[end..];
        };
        text = rest;
    }
}

/// The imports that lead from one module to another, through none that sorts before the goal.
fn path_between<'a>(
    graph: &'a ImportGraph,
    from: &str,
    goal: &str,
    visited: &mut BTreeSet<&'a str>,
) -> Option<Vec<&'a str>> {
    for next in graph.get(from)?.iter().map(String::as_str) {
        if next == goal {
            return Some(vec![next]);
        }
        if next > goal
            && visited.insert(next)
            && let Some(rest) = path_between(graph, next, goal, visited)
        {
            return Some([&[next], &rest[..]].concat());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::super::tests::file;

    #[test]
    fn siblings_import_one_way() {
        type Sources<'a> = &'a [(&'a str, &'a str)];
        let cases: [(Sources<'_>, &[&str]); 5] = [
            (&[("a", "use crate::b::B;"), ("b", ""), ("a::x", "use super::A;")], &[]),
            (
                &[
                    ("a::x", "use crate::{LIMIT, b::{self, B}};"),
                    ("b", "crate::c::f()"),
                    ("c", "use super::a;"),
                    ("a", ""),
                ],
                &["a circle of imports: a -> b -> c -> a"],
            ),
            (
                &[("a::x", "use super::{\n y,\n};"), ("a::y", "use crate::a::x::X;")],
                &["a circle of imports: a::x -> a::y -> a::x"],
            ),
            (&[("a", "use crate::b;"), ("b", "mod tests {\n use crate::a;")], &[]),
            (
                &[("record::x", "use crate::a::A;"), ("a", "")],
                &["`record` is a leaf, but imports `a`"],
            ),
        ];
        for (sources, expected) in cases {
            let files: Vec<_> = sources.iter().map(|(module, code)| file(module, code)).collect();
            assert_eq!(super::faults(&files).collect::<Vec<_>>(), expected);
        }
    }
}
