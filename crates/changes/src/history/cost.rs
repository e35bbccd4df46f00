//! A conversation's cost is the client's own figure if it has one, and otherwise an estimate.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use notary_core::client::transcript::{Tokens, Transcript, Usage};
use notary_core::ui::view::{Line, Tone, View};
use serde::Serialize;

use super::prices;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cost {
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
    /// `None` if any part has no price, since the rest would pass for the whole.
    #[serde(rename = "cost_usd")]
    dollars: Option<f64>,
    #[serde(rename = "cost_basis")]
    basis: Option<Basis>,
    unpriced_models: BTreeSet<String>,
    #[serde(skip)]
    priced_dollars: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Basis {
    /// The client's own figure.
    Recorded,
    /// From list prices, wholly or for what came after the client's last figure.
    Estimated,
}

impl Cost {
    /// Reads a whole transcript, subagents included.
    pub fn of_transcript(path: &Path) -> io::Result<Self> {
        Ok(Self::of(&Transcript::at(path).read(drop)?.usage))
    }

    pub fn of(usage: &Usage) -> Self {
        let total = |kind: fn(Tokens) -> u64| {
            usage.messages().iter().map(|message| kind(message.tokens)).fold(0, u64::saturating_add)
        };
        let mut priced_dollars = usage.client_cost().unwrap_or(0.0);
        let mut basis = usage.client_cost().map_or(Basis::Estimated, |_| Basis::Recorded);
        let mut unpriced_models = BTreeSet::new();
        for message in usage.uncosted() {
            basis = Basis::Estimated;
            if let Some(dollars) = prices::of(message) {
                priced_dollars += dollars;
            } else {
                let speed = if message.is_fast { " (fast)" } else { "" };
                unpriced_models.insert(format!("{}{speed}", message.model));
            }
        }
        let has_any = usage.client_cost().is_some() || !usage.messages().is_empty();
        let is_known = has_any && unpriced_models.is_empty();
        Self {
            input: total(|tokens| tokens.input),
            output: total(|tokens| tokens.output),
            cache_read: total(|tokens| tokens.cache_read),
            cache_write: total(|tokens| tokens.cache_write),
            dollars: is_known.then(|| (priced_dollars * 1e6).round() / 1e6),
            basis: is_known.then_some(basis),
            unpriced_models,
            priced_dollars,
        }
    }

    /// A line on tokens, and one on money.
    pub fn view(&self) -> View {
        let [input, output, read, write] =
            [self.input, self.output, self.cache_read, self.cache_write].map(with_commas);
        let tokens = format!("{input} in, {output} out, {read} cache read, {write} cache write");
        let mut view = View::from(Line::of(Tone::Strong, "Tokens  ").then(Tone::Plain, tokens));
        view.push(Line::of(Tone::Strong, "Cost    ").then(Tone::Plain, self.in_words()).wrapping());
        view
    }

    fn in_words(&self) -> String {
        let sum = format!("${:.2}", self.priced_dollars);
        let estimate = format!("an estimate at the list prices of {}", prices::AS_OF);
        let unpriced = self.unpriced_models.iter().cloned().collect::<Vec<_>>().join(", ");
        match self.basis {
            Some(Basis::Recorded) => format!("{sum}, as Claude Code recorded it"),
            Some(Basis::Estimated) => format!("about {sum}, {estimate}"),
            None if unpriced.is_empty() => "none on record".to_owned(),
            None if self.priced_dollars > 0.0 => {
                format!("no price for {unpriced}; the rest is about {sum}, {estimate}")
            }
            None => format!("no price for {unpriced}"),
        }
    }
}

fn with_commas(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
