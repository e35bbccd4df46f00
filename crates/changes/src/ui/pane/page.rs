//! A page is the part of a long list that the pane shows at one time.

use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Page {
    pub index: usize,
    pub size: usize,
    pub total: usize,
}

impl Page {
    /// An index past the end means the last page.
    pub fn new(index: usize, size: usize, total: usize) -> Self {
        Self { index: index.min(total.saturating_sub(1) / size), size, total }
    }

    pub fn range(self) -> Range<usize> {
        self.index * self.size..self.total.min((self.index + 1) * self.size)
    }
}
