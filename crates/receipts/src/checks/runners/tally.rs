//! The counts in a summary line, whether it says `3 passed` or `Passed: 3`.

use super::Template;

/// Labels that are not one word, each with the word that means the same.
const REWORDINGS: [(&str, &str); 5] = [
    ("expected failures", "xfailed"),
    ("expected fail", "xfailed"),
    ("known failures", "xfailed"),
    ("known failure", "xfailed"),
    ("1..", "total "),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    passed: Option<u32>,
    pub failed: Option<u32>,
    pub skipped: Option<u32>,
    pub expected_failures: Option<u32>,
    /// Those that a filter left out.
    pub deselected: Option<u32>,
    total: Option<u32>,
}

impl Tally {
    /// The counts that the template captures, or else those that the line's words label.
    pub fn read(template: &Template, line: &str) -> Self {
        let count = |group| template.capture(group, line)?.parse().ok();
        match count("passed") {
            None => Self::of_line(line),
            passed => Self {
                passed,
                failed: count("failed"),
                skipped: count("skipped"),
                ..Self::default()
            },
        }
    }

    pub fn add_one_skipped(&mut self) {
        self.skipped = sum(self.skipped, Some(1));
    }

    pub fn of_line(line: &str) -> Self {
        let mut line = line.to_ascii_lowercase();
        for (phrase, plain) in REWORDINGS {
            if line.contains(phrase) {
                line = line.replace(phrase, plain);
            }
        }
        let line = line.replace(',', " , ");
        // A time such as `0.7s` is one word, and no count.
        let is_gap = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, ',' | '%' | '.' | '_');
        let words: Vec<&str> = line
            .split(is_gap)
            .map(|word| word.trim_matches('.'))
            .filter(|word| !word.is_empty())
            .collect();
        let word = |index: usize| words.get(index).copied().unwrap_or_default();
        let mut tally = Self::default();
        let mut used = None;
        for index in 0..words.len() {
            let Ok(count) = word(index).parse::<u32>() else { continue };
            // In "1 test failed" the last word is the label; in "3 tests, …" the first is.
            let is_noun = matches!(word(index + 1), "test" | "tests")
                && matches!(word(index + 2), "passed" | "failed" | "skipped");
            let after = index + 1 + usize::from(is_noun);
            let before = index.checked_sub(1).filter(|&before| Some(before) != used);
            let label = [Some(after), before]
                .into_iter()
                .flatten()
                .find(|&at| Self::default().slot(word(at)).is_some());
            if let Some(slot) = label.and_then(|at| tally.slot(word(at))) {
                *slot = sum(*slot, Some(count));
                used = label;
            }
        }
        tally
    }

    fn slot(&mut self, label: &str) -> Option<&mut Option<u32>> {
        Some(match label {
            "pass" | "passed" | "passing" | "succeeded" | "successful" => &mut self.passed,
            "fail" | "failed" | "failing" | "failure" | "failures" | "error" | "errors"
            | "cancelled" => &mut self.failed,
            "skip" | "skips" | "skipped" | "ignored" | "pending" | "todo" => &mut self.skipped,
            "xfailed" => &mut self.expected_failures,
            "deselected" | "excluded" | "filtered" => &mut self.deselected,
            "total" | "of" | "test" | "tests" | "run" | "runs" | "example" | "examples"
            | "spec" | "specs" | "doctest" | "doctests" => &mut self.total,
            _ => return None,
        })
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            passed: sum(self.passed, other.passed),
            failed: sum(self.failed, other.failed),
            skipped: sum(self.skipped, other.skipped),
            expected_failures: sum(self.expected_failures, other.expected_failures),
            deselected: sum(self.deselected, other.deselected),
            total: sum(self.total, other.total),
        }
    }

    /// As stated, or else what is left of the total.
    pub fn passed(&self) -> Option<u32> {
        let others = self.set_aside().saturating_add(self.failed.unwrap_or(0));
        self.passed.or_else(|| Some(self.total?.saturating_sub(others)))
    }

    /// How many tests neither passed nor failed.
    pub fn set_aside(&self) -> u32 {
        sum(sum(self.skipped, self.deselected), self.expected_failures).unwrap_or(0)
    }

    /// Whether it counts some passes, and no more than those in all.
    pub fn is_all_passed(&self) -> bool {
        self.passed > Some(0) && self.passed == self.total
    }

    pub fn has_failures(&self) -> bool {
        self.failed.is_some_and(|failed| failed > 0)
    }
}

fn sum(a: Option<u32>, b: Option<u32>) -> Option<u32> {
    a.or(b).map(|_| a.unwrap_or(0).saturating_add(b.unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_counts_on_either_side_of_their_labels() {
        for (line, passed, failed) in [
            ("== 2 failed, 7 passed, 1 xfailed, 1 error in 0.31s ==", Some(7), Some(3)),
            ("Tests:       1 failed, 4 passed, 5 total", Some(4), Some(1)),
            ("Tests run: 9, Failures: 1, Errors: 0, Skipped: 2", Some(6), Some(1)),
            ("Passed!  - Failed:     0, Passed:    12, Skipped:     0", Some(12), Some(0)),
            ("Executed 8 tests, with 1 test skipped and 0 failures", Some(7), Some(0)),
            ("OK (expected failures=1)", None, None),
            ("# pass 3", Some(3), None),
            ("ok  shop/cart/test  0.742s", None, None),
        ] {
            let tally = super::Tally::of_line(line);
            assert_eq!((tally.passed(), tally.failed), (passed, failed), "{line}");
        }
    }
}
