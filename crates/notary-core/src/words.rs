//! A fixed list of words, such as the names of lockfiles or the options of a program.
//!
//! Tables read best with each list as one string, but to split a string for every question is slow.
//! So [`words`] notes at compile time what its words look like, and most questions end there.

/// Words apart by white space.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    text: &'static str,
    /// Each word sets one bit for its outline and one for its opening. A clear bit rules a word out.
    bits: [u64; 8],
}

pub const fn words(text: &'static str) -> Words {
    let (mut rest, mut bits) = (text.as_bytes().trim_ascii_start(), [0; 8]);
    while !rest.is_empty() {
        let mut length = 0;
        while length < rest.len() && !rest[length].is_ascii_whitespace() {
            length += 1;
        }
        let (word, after) = rest.split_at(length);
        bits[outline(word) / 64] |= 1 << (outline(word) % 64);
        bits[opening(word) / 64] |= 1 << (opening(word) % 64);
        rest = after.trim_ascii_start();
    }
    Words { text, bits }
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.text.split_ascii_whitespace()
    }

    pub fn has(&self, word: &str) -> bool {
        self.is_set(outline(word.as_bytes())) && self.iter().any(|it| it == word)
    }

    pub fn has_in_any_case(&self, word: &str) -> bool {
        self.is_set(outline(word.as_bytes())) && self.iter().any(|it| it.eq_ignore_ascii_case(word))
    }

    /// What follows the first of the words that the text starts with.
    pub fn strip_from<'a>(&self, text: &'a str) -> Option<&'a str> {
        let bytes = text.as_bytes();
        let may_start =
            [1, 2].iter().filter_map(|&it| bytes.get(..it)).any(|it| self.is_set(opening(it)));
        may_start.then(|| self.iter().find_map(|word| text.strip_prefix(word)))?
    }

    pub fn has_start_of(&self, text: &str) -> bool {
        self.strip_from(text).is_some()
    }

    fn is_set(&self, bit: usize) -> bool {
        self.bits[bit / 64] & 1 << (bit % 64) != 0
    }
}

const fn outline(word: &[u8]) -> usize {
    match *word {
        [first, .., last] => bit([first, word[word.len() / 2], last], word.len()),
        _ => opening(word),
    }
}

const fn opening(word: &[u8]) -> usize {
    match *word {
        [first, second, ..] => bit([first, second, 0], 0),
        [only] => bit([only, 0, 0], 0),
        [] => 0,
    }
}

/// One of 512, whatever the letters' case.
const fn bit([a, b, c]: [u8; 3], length: usize) -> usize {
    let letters = u32::from_le_bytes([a, b, c, length.to_le_bytes()[0]]) | 0x0020_2020;
    (letters.wrapping_mul(0x9e37_79b1) >> 23) as usize
}

#[cfg(test)]
mod tests {
    #[test]
    fn answers_as_a_search_of_the_list_would() {
        const LIST: &str = " a -C --dir\n  Makefile é tmp_ ";
        let words = super::words(LIST);
        let listed = || LIST.split_whitespace();
        let others = ["", " ", "A", "ab", "-c", "--dirs", "-", "makefile", "éa", "tmp_x", "a -C"];
        for text in listed().chain(others) {
            assert_eq!(words.has(text), listed().any(|it| it == text), "{text}");
            let in_any_case = listed().any(|it| it.eq_ignore_ascii_case(text));
            assert_eq!(words.has_in_any_case(text), in_any_case, "{text}");
            let rest = listed().find_map(|it| text.strip_prefix(it));
            assert_eq!(words.strip_from(text), rest, "{text}");
        }
    }
}
