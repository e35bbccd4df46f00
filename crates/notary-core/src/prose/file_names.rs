//! Picks a file's name out of running text. It goes by the name's look, and reads no disk.

use crate::words::{Words, words};

/// Tells that a word is a file's name though it does not look like one, such as `bin/deploy`.
pub type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

/// Without a folder before it, a word with any other ending is more likely code, as `user.name` is.
const EXTENSIONS: Words = words(
    "astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv dart \
    erl ex exs go gql gradle graphql h hpp hs htm html ini ipynb java js json jsonc jsx kt kts less \
    lock lua md mdx mjs mk ml mts nix php pl plist prisma properties proto ps1 py r rb rs rst sass \
    scala scss sh sql svelte svg swift tf tfvars toml ts tsv tsx txt vue xml yaml yml zig zsh",
);
const WHOLE_NAMES: Words = words(
    "Makefile Dockerfile Gemfile Rakefile Procfile Jenkinsfile Justfile \
    CODEOWNERS go.mod .gitignore .gitattributes .dockerignore .editorconfig .npmrc .nvmrc .env \
    .claude/scope",
);
const PRODUCTS: Words =
    words("node.js next.js nuxt.js vue.js react.js express.js three.js d3.js chart.js");

/// If `text` starts with a file's name, returns that and the text after it and its line number.
pub fn at_start<'a>(text: &'a str, is_known: IsKnown) -> Option<(String, &'a str)> {
    let ends_word = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '—' | '，');
    let word = text.split(ends_word).next()?;
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let word = trim_end(word);
    let rest = &text[word.len()..];
    let word =
        trim_end(word.strip_suffix("'s").or_else(|| word.strip_suffix("’s")).unwrap_or(word));
    let word =
        word.split_once('#').filter(|it| it.1.starts_with('L')).map_or(word, |(name, _)| name);
    let colons = word.rmatch_indices(':').map(|(at, _)| at);
    let word = &word[..colons.take_while(|&at| is_place(&word[at..])).last().unwrap_or(word.len())];
    let is_candidate =
        word.contains(['.', '/', '\\']) || word.starts_with(char::is_uppercase) && word.len() > 4;
    if !is_candidate || word.contains("://") || word.contains(['*', '=', '{', '<', '>', '"', '`']) {
        return None;
    }
    let name = word.replace('\\', "/");
    let unmarked = name.strip_prefix('@').filter(|_| !is_known(&name)).unwrap_or(&name);
    (looks_like_file(unmarked) || is_known(unmarked)).then(|| (unmarked.to_owned(), rest))
}

fn trim_end(word: &str) -> &str {
    word.trim_end_matches(|c| ".,;:!?)]>\"'`*”’—…".contains(c))
}

/// Whether this is a place in a file, as in `a.js:12:5` or `a.js:12-20`.
fn is_place(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || matches!(c, ':' | '-'))
}

fn looks_like_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let has_extension = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        let is_plausible = extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric());
        if path.contains('/') {
            is_plausible
        } else {
            !stem.is_empty() && EXTENSIONS.has_in_any_case(extension)
        }
    });
    (has_extension && !PRODUCTS.has_in_any_case(path))
        || WHOLE_NAMES.has_in_any_case(name)
        || WHOLE_NAMES.has_in_any_case(path)
        || name.starts_with(".env.")
}
