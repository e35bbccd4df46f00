//! Splits a program's arguments into options and operands.
//!
//! Options are listed in one string, apart by spaces: `"-o --output"`.

use super::Word;

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// Each option with its value. A cluster such as `-rf` is listed whole, and letter by letter.
    options: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
    /// How many operands stand before `--`, if it is there.
    pub dashes_at: Option<usize>,
}

impl Arguments {
    /// `valued` lists the options that take a value. One that is listed as `-i=` takes it only in
    /// the same word, as in `-i.bak`.
    pub fn parse(words: &[Word], valued: &str) -> Self {
        let is_valued = |option: &str| is_listed(option, valued);
        let mut parsed = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                parsed.dashes_at = Some(parsed.operands.len());
                parsed.operands.extend(words.by_ref().cloned());
            } else if !text.starts_with('-') || text == "-" {
                parsed.operands.push(word.clone());
            } else if is_valued(text) {
                parsed.options.push((text.to_owned(), words.next().cloned()));
            } else if text.starts_with("--") {
                let (name, value) = text.split_once('=').unzip();
                let value = value.map(|value| word.with_text(value));
                parsed.options.push((name.unwrap_or(text).to_owned(), value));
            } else {
                parsed.options.extend((text.len() > 2).then(|| (text.to_owned(), None)));
                for (at, letter) in text.char_indices().skip(1) {
                    let (option, rest) =
                        (String::from_iter(['-', letter]), &text[at + letter.len_utf8()..]);
                    if is_valued(&option) && rest.is_empty() {
                        parsed.options.push((option, words.next().cloned()));
                    } else if is_valued(&option)
                        || valued.contains('=') && is_valued(&format!("{option}="))
                    {
                        parsed.options.push((option, Some(word.with_text(rest))));
                        break;
                    } else {
                        parsed.options.push((option, None));
                    }
                }
            }
        }
        parsed
    }

    /// Whether any of these options is given. A `*` at the end of one stands for any ending.
    pub fn has(&self, options: &str) -> bool {
        self.options.iter().any(|(name, _)| is_listed(name, options))
    }

    /// The values of all of these options, in order.
    pub fn values<'a>(&'a self, options: &'a str) -> impl Iterator<Item = &'a Word> {
        let given = self.options.iter().filter(|(name, _)| is_listed(name, options));
        given.filter_map(|(_, value)| value.as_ref())
    }

    /// The value of the last of these options that has one.
    pub fn value(&self, options: &str) -> Option<&Word> {
        let mut given = self.options.iter().rev().filter(|(name, _)| is_listed(name, options));
        given.find_map(|(_, value)| value.as_ref())
    }
}

/// Case counts only in a short option, since PowerShell's long ones are typed in any case.
fn is_listed(option: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| match listed.strip_suffix('*') {
        Some(start) => option.starts_with(start),
        None if listed.len() > 3 => option.eq_ignore_ascii_case(listed),
        None => option == listed,
    })
}
