//! Taking tokens, keys and passwords out of a prompt or a command before it is logged.
//!
//! A secret is known by its label (`API_KEY=…`, `--password …`, "the password is …"), by its
//! issuer's prefix, or by looking random. One with none of these marks stays. Every hook runs this,
//! so it goes word by word, and compiles no pattern.

mod labels;

use std::borrow::Cow;
use std::ops::Range;

use crate::words::{Words, words};

/// What stands in a secret's place.
pub const MASK: &str = "[secret]";

const ISSUERS: Words = words(
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ \
    whsec_ xoxa- xoxb- xoxp- xoxr- xapp- AKIA ASIA AIza eyJ npm_ hf_ pypi- dop_v1_ shpat_",
);
/// Programs, what follows their name, and the short option for their password, which means
/// something else to other programs.
const PASSWORD_OPTIONS: &[(&str, &str, &str)] = &[
    ("sshpass", " ", "-p"),
    ("docker", " login ", "-p"),
    ("podman", " login ", "-p"),
    ("az", " login ", "-p"),
    ("mongosh", " ", "-p"),
    ("redis-cli", " ", "-a"),
    ("sqlcmd", " ", "-P"),
];

/// The text with each secret replaced by [`MASK`].
pub fn masked(text: &str) -> Cow<'_, str> {
    let (mut output, mut copied) = (String::new(), 0);
    for secret in find(text) {
        output.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    if output.is_empty() { text.into() } else { (output + &text[copied..]).into() }
}

/// A text as a log holds it: on one line, and cut to `limit` characters only once it is masked,
/// since half of a secret would not be found.
pub fn masked_excerpt(text: &str, limit: usize) -> String {
    crate::text::excerpt(&masked(text), limit)
}

/// The same as [`masked`] for a text that was made from `source`, in which a secret may have lost its label, as
/// when a variable is filled in.
pub fn masked_as_in(text: &str, source: &str) -> String {
    let hide = |text: String, secret: Range<usize>| text.replace(&source[secret], MASK);
    masked(&find(source).into_iter().fold(text.to_owned(), hide)).into_owned()
}

/// Where the secrets are, in order. None is empty.
fn find(text: &str) -> Vec<Range<usize>> {
    let has_mysql = text.contains("mysql") || text.contains("mariadb");
    let pipes_password = text.contains("--password-stdin");
    let (mut secrets, mut position, mut password_option) = (Vec::new(), 0, None);
    while let Some((start, word)) = next_word(text, position) {
        let (rest, end) = (&text[start..], start + word.len());
        if text[position..start].contains([';', '&', '|', '\n']) {
            password_option = None;
        }
        let program =
            PASSWORD_OPTIONS.iter().find(|it| it.0 == word && rest[word.len()..].starts_with(it.1));
        password_option = program.map(|it| it.2).or(password_option);

        let secret = if rest.starts_with("-----BEGIN") && first_line(rest).contains("PRIVATE KEY") {
            Some(start..start + rest.find("-----END").unwrap_or(rest.len()))
        } else if let Some(option) = password_option.take_if(|option| word.starts_with(*option)) {
            labels::value_at(text, labels::past_spaces(text, start + option.len()))
        } else if has_mysql && word.starts_with("-p") {
            labels::value_at(text, start + 2)
        } else if pipes_password && word == "echo" {
            labels::value_at(text, labels::past_spaces(text, end))
        } else if is_issued(word) || looks_random(word) {
            Some(start..end)
        } else {
            password_in_address(text, word, end).or_else(|| labels::value_of(text, word, end))
        };
        let secret = secret.filter(|secret| !secret.is_empty() && text[secret.clone()] != *MASK);
        position = secret.as_ref().map_or(end, |secret| secret.end);
        secrets.extend(secret);
    }
    secrets
}

fn next_word(text: &str, from: usize) -> Option<(usize, &str)> {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '+');
    let start = from + text[from..].find(is_in_word)?;
    // The three parts of a web token are one secret.
    let is_web_token = text[start..].starts_with("eyJ");
    let length = text[start..].find(|c| !(is_in_word(c) || is_web_token && c == '.'));
    Some((start, &text[start..length.map_or(text.len(), |length| start + length)]))
}

/// The password in `scheme://user:password@host` or `-u user:password`, after the word before it.
fn password_in_address(text: &str, word: &str, word_end: usize) -> Option<Range<usize>> {
    let account = match text[word_end..].strip_prefix("://") {
        Some(_) => {
            let start = word_end + "://".len();
            let address = text[start..].split([' ', '\n', '"', '\'']).next()?;
            start..start + address.rfind('@')?
        }
        None if matches!(word, "-u" | "--user") => {
            labels::value_at(text, labels::past_spaces(text, word_end))?
        }
        None => return None,
    };
    let (user, password) = text[account.clone()].split_once(':')?;
    // It may be a port with a path after it, or a group's number.
    let is_number = password.split('/').next()?.parse::<u16>().is_ok()
        && (password.contains('/') || word.starts_with('-'));
    (!user.contains('/') && !is_number && !password.starts_with('$'))
        .then_some(account.end - password.len()..account.end)
}

fn is_issued(word: &str) -> bool {
    word.len() >= 20
        && word.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        && ISSUERS.has_start_of(word)
}

/// Long, with capitals, small letters and digits that keep taking turns. A hash in hex is none.
fn looks_random(word: &str) -> bool {
    let class = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
    let turns =
        || word.as_bytes().windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    word.len() >= 24
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_digit)
        && turns() * 20 >= word.len() * 9
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_and_the_rest_is_kept() {
        let token = format!("ghp_{}", "x1".repeat(18));
        for (text, expected) in [
            (format!("deploy with {token}.").as_str(), "deploy with [secret]."),
            ("API_KEY=abcdef npm test", "API_KEY=[secret] npm test"),
            ("PGPASSWORD='a b' psql; ls", "PGPASSWORD='[secret]' psql; ls"),
            ("login --password swordfish -v", "login --password [secret] -v"),
            ("login --token=a1b2c3d4", "login --token=[secret]"),
            (r#"{"apiKey": "k3y-value", "n": 1}"#, r#"{"apiKey": "[secret]", "n": 1}"#),
            ("the db password is hunter2", "the db password is [secret]"),
            ("use password hunter2 there", "use password [secret] there"),
            ("set password = swordfish", "set password = [secret]"),
            ("-H 'Authorization: Bearer a1b2c3d4' x", "-H 'Authorization: Bearer [secret]' x"),
            ("psql postgres://me:p@ss@db:5432/app", "psql postgres://me:[secret]@db:5432/app"),
            ("curl -u me:pw https://example.com", "curl -u me:[secret] https://example.com"),
            ("redis://:pw@cache:6379", "redis://:[secret]@cache:6379"),
            (
                "DB_PASSWORD_PROD=abc SECRET_KEY_BASE=d",
                "DB_PASSWORD_PROD=[secret] SECRET_KEY_BASE=[secret]",
            ),
            ("PASSWORD='!a b' run --password @home", "PASSWORD='[secret]' run --password [secret]"),
            ("sshpass -p swordfish ssh -p 22 db", "sshpass -p [secret] ssh -p 22 db"),
            ("docker login -u me -p swordfish", "docker login -u me -p [secret]"),
            ("redis-cli -a swordfish ping", "redis-cli -a [secret] ping"),
            (
                "PASSWORD='$umm3r' run --password=a\\&b,c x",
                "PASSWORD='[secret]' run --password=[secret] x",
            ),
            (r#"-d "{\"password\":\"a b\"}""#, r#"-d "{\"password\":\"[secret]\"}""#),
            ("run --password \\\n  swordfish", "run --password \\\n  [secret]"),
            ("postgres://me:a/b1@db/app", "postgres://me:[secret]@db/app"),
            ("Authorization: token 9f8e7d6c5b4a3928", "Authorization: token [secret]"),
            ("set aws_secret_access_key wJalr/K7MDENG/bPxR", "set aws_secret_access_key [secret]"),
            ("the password for staging is hunter2", "the password for staging is [secret]"),
            ("Password:\nhunter2", "Password:\n[secret]"),
            ("echo pw | x login --password-stdin", "echo [secret] | x login --password-stdin"),
            (
                "mysql -p'a b' app; sshpass -pab ssh",
                "mysql -p'[secret]' app; sshpass -p[secret] ssh",
            ),
            ("mysql -uroot -pS3cret! app", "mysql -uroot -p[secret] app"),
            ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOjF9.c2ln ok", "[secret] ok"),
            ("id wJ4lrXUtn3EMIK7MdENgbPx9fiCY", "id [secret]"),
            ("-----BEGIN EC PRIVATE KEY-----\nAb\n-----END EC", "[secret]-----END EC"),
        ] {
            assert_eq!(masked(text), expected);
        }
    }

    #[test]
    fn what_only_speaks_of_secrets_is_kept() {
        for text in [
            "fix src/auth: the token is expired, and the password is too short",
            "TOKEN=$TOKEN npm test -- --key name",
            "cargo test auth::token password::reset",
            "pytest tests/test_auth.py::test_password_v2 -k token",
            "git show 35dda83aa1b2c3d4e5f60718293a4b5c6d7e8f90",
            "npx jest AbstractSingletonProxyFactoryBean2Test sk-learn",
            "docker run -u 1000:1000 -p8080:80 http://localhost:8080/a",
            "PASSWORD_FILE=config/db SECRET_NAME=billing run",
            "cd login && mkdir -p forms",
            "cargo test login -p accounts",
            "mysql -p shop; curl https://host:8080/a@b",
            "the token parser is slow in tests/test_v2_tokens.py",
            "# pass 12\n12 passed, pass: 12",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
