//! Taking tokens, keys and passwords out of a prompt or a command before it is logged.
//!
//! A secret is known by its label (`API_KEY=…`, `--password …`, "the password is …"), by its
//! issuer's prefix, or by looking random. One with none of these marks stays. Every hook runs this,
//! so it goes word by word, and compiles no pattern.

use std::borrow::Cow;
use std::ops::Range;

/// What stands in a secret's place.
pub const MASK: &str = "[secret]";

const ISSUERS: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ \
    whsec_ xoxa- xoxb- xoxp- xoxr- xapp- AKIA ASIA AIza eyJ npm_ hf_ pypi- dop_v1_ shpat_";
/// A name that ends in one of these labels a secret, whatever the value looks like.
const PASSWORD_NAMES: &str = "password passwd passphrase pwd secret";
/// These also name ordinary things, so their value must look like no ordinary word.
const KEY_NAMES: &str =
    "key token pass auth authorization credential credentials cookie bearer basic";
/// The last part of a variable's name that says something about a secret, and is none.
const ATTRIBUTES: &str = "file path dir name id url uri type length enabled required header \
    timeout ttl expiry mode method provider prefix";
/// Programs with a short option for their password, which means something else to other programs.
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("sshpass ", "-p"),
    ("docker login ", "-p"),
    ("podman login ", "-p"),
    ("az login ", "-p"),
    ("mongosh ", "-p"),
    ("redis-cli ", "-a"),
    ("sqlcmd ", "-P"),
];
/// What follows "the password is" when it describes the password and does not give it.
const DESCRIPTIONS: &str = "a an the in not too no now still always never only wrong right correct \
    incorrect valid invalid empty null blank weak strong long short optional sent set shown";

/// The text with each secret replaced by [`MASK`].
pub fn masked(text: &str) -> Cow<'_, str> {
    let (mut output, mut copied, mut label) = (String::new(), 0, None);
    let has_mysql = text.contains("mysql") || text.contains("mariadb");
    let (mut position, mut password_option) = (0, None);
    while let Some((start, word)) = next_word(text, position, label) {
        let (before, rest) = (&text[position..start], &text[start..]);
        if before.contains([';', '&', '|', '\n']) {
            password_option = None;
        }
        let program = PASSWORD_OPTIONS.iter().find(|(program, _)| rest.starts_with(program));
        password_option = program.map(|(_, option)| *option).or(password_option);
        let secret = if rest.starts_with("-----BEGIN") && first_line(rest).contains("PRIVATE KEY") {
            Some(0..rest.find("-----END").unwrap_or(rest.len()))
        } else if let Some(length) = label.and_then(|label| labelled_value(label, before, rest)) {
            Some(0..length)
        } else if let Some(password) = password_in_address(label, before, rest) {
            Some(password)
        } else if has_mysql && word.len() > 2 && word.starts_with("-p") {
            Some(2..rest.find(char::is_whitespace).unwrap_or(rest.len()))
        } else {
            (is_issued(word) || looks_random(word)).then_some(0..word.len())
        };
        position = start + secret.as_ref().map_or(word.len(), |range| range.end);
        if let Some(range) = &secret {
            output.extend([&text[copied..start + range.start], MASK]);
            copied = position;
        }
        // "The password is" labels the word after "is".
        let is_link = word == "is" && before == " ";
        label = match label {
            Some(Label { name, .. }) if is_link => Some(Label { name, is_spoken: true }),
            _ if password_option.take_if(|option| *option == word).is_some() => {
                Some(Label { name: "--password", is_spoken: false })
            }
            _ => secret.is_none().then_some(Label { name: word, is_spoken: false }),
        };
    }
    if output.is_empty() { text.into() } else { (output + &text[copied..]).into() }
}

/// The word before a value.
#[derive(Clone, Copy)]
struct Label<'a> {
    name: &'a str,
    /// Whether "is" stands between the two.
    is_spoken: bool,
}

impl Label<'_> {
    /// Whether the name is one of `names`, or ends in one. A variable may also have it in the
    /// middle, as `DB_PASSWORD_PROD` does, unless it goes on to say that it holds something else.
    fn is_among(self, names: &str) -> bool {
        let name = self.name.to_ascii_lowercase();
        let ends_in = |part: &str| names.split_ascii_whitespace().any(|end| part.ends_with(end));
        let last = name.rsplit('_').next().unwrap_or_default();
        let is_about_it = || ATTRIBUTES.split_whitespace().any(|attribute| attribute == last);
        let is_part = |part| names.split_whitespace().any(|name| name == part);
        ends_in(&name) || self.is_variable() && !is_about_it() && name.split('_').any(is_part)
    }

    fn is_variable(self) -> bool {
        !self.name.contains(|c: char| c.is_ascii_lowercase())
    }
}

/// After a password's label, a word may also start with punctuation, as `!x9` does.
fn next_word<'a>(text: &'a str, from: usize, label: Option<Label<'_>>) -> Option<(usize, &'a str)> {
    let is_in_word = |c: char| c.is_alphanumeric() || "_-+".contains(c);
    let mut start = from + text[from..].find(is_in_word)?;
    let mut length = text[start..].find(|c| !is_in_word(c)).unwrap_or(text.len() - start);
    let lead = start - from - text[from..start].trim_end_matches(|c| "!@#%^*?".contains(c)).len();
    if lead > 0 && label.is_some_and(|label| label.is_among(PASSWORD_NAMES)) {
        (start, length) = (start - lead, length + lead);
    }
    // The three parts of a web token are one secret.
    if text[start..].starts_with("eyJ") {
        length = text[start..].find(|c| !is_in_word(c) && c != '.').unwrap_or(text.len() - start);
    }
    Some((start, &text[start..start + length]))
}

/// The length of the secret that `rest` starts with, if the label says that it is one. `between` is
/// what stands between the two.
fn labelled_value(label: Label<'_>, between: &str, rest: &str) -> Option<usize> {
    // In most of a text, one plain word follows another.
    let is_prose = between == " "
        && !label.is_spoken
        && !label.name.starts_with('-')
        && !rest.bytes().take_while(|byte| *byte != b' ').take(256).any(|it| it.is_ascii_digit());
    if is_prose || between.contains(['$', '\n']) {
        return None;
    }
    let name = label.name.to_ascii_lowercase();
    let is_password = label.is_among(PASSWORD_NAMES);
    if !is_password && !label.is_among(KEY_NAMES) {
        return None;
    }
    let quote = between.chars().next_back().filter(|c| "\"'`".contains(*c));
    let is_end = |c: char| quote.map_or(c.is_whitespace() || "\"'`;&|,)".contains(c), |it| c == it);
    let value = &rest[..rest.find(is_end).unwrap_or(rest.len())];

    let joint = between.trim_matches(|c: char| c == ' ' || "\"'`".contains(c));
    let is_assigned = joint.starts_with(['=', ':']) && !joint.starts_with("::");
    let is_variable = joint == "=" && label.is_variable();
    let is_option = joint.is_empty() && name.starts_with("--") && !value.starts_with('-');
    let is_scheme = joint.is_empty() && matches!(name.as_str(), "bearer" | "basic");
    let is_description = value.ends_with("ed")
        || value.ends_with("ing")
        || DESCRIPTIONS.split_whitespace().any(|word| word == value.trim_end_matches('.'));
    let is_spoken = label.is_spoken && joint.is_empty() && !is_description;
    let has = |test: fn(&char) -> bool| value.chars().any(|c| test(&c));
    let is_odd = value.len() >= 6 && has(char::is_ascii_digit) && has(char::is_ascii_alphabetic);

    let is_labelled = is_assigned || is_option || is_spoken || is_scheme;
    let is_bare_password = is_password && joint.is_empty() && is_odd;
    let is_secret = is_labelled && (is_password || is_odd || (is_variable && value.len() >= 6));
    (is_secret || is_bare_password).then_some(value.len())
}

/// The password in `scheme://user:password@host` or after `-u`, where `rest` starts at the user.
fn password_in_address(label: Option<Label<'_>>, before: &str, rest: &str) -> Option<Range<usize>> {
    let is_option = label.is_some_and(|label| matches!(label.name, "-u" | "--user"));
    let has_no_user = before.contains("://:");
    if !is_option && !has_no_user && !before.ends_with("://") {
        return None;
    }
    let word =
        &rest[..rest.find(|c: char| c.is_whitespace() || "\"'/".contains(c)).unwrap_or(rest.len())];
    let end = if is_option { word.len() } else { word.rfind('@')? };
    let start = if has_no_user { 0 } else { word[..end].find(':')? + 1 };
    let password = &word[start..end];
    (!password.starts_with('$') && password.parse::<u32>().is_err() || !is_option)
        .then_some(start..end)
}

fn is_issued(word: &str) -> bool {
    word.len() >= 20
        && word.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        && ISSUERS.split_whitespace().any(|prefix| word.starts_with(prefix))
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
            "# pass 12\n12 passed, pass: 12",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
