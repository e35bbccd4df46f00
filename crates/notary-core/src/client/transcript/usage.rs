//! Tokens, counted once for each message of the model's.

use std::collections::HashMap;

use jiff::Timestamp;

use super::rows::Body;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    messages: Vec<Message>,
    index_by_id: HashMap<String, usize>,
    client_cost: Option<(f64, Option<Timestamp>)>,
    is_uncounted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub model: String,
    pub tokens: Tokens,
    /// Whether it ran in fast mode, which has prices of its own.
    pub is_fast: bool,
    /// Whether it had to run in the United States, which costs more.
    pub is_us_only: bool,
    pub web_searches: u64,
    time: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// The part of `cache_write` that is kept for an hour, at a higher price.
    pub cache_write_hour: u64,
}

impl Usage {
    pub(super) fn uncounted() -> Self {
        Self { is_uncounted: true, ..Self::default() }
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The client's own total in US dollars, as of when it last exited.
    pub fn client_cost(&self) -> Option<f64> {
        self.client_cost.map(|(dollars, _)| dollars)
    }

    /// The messages that [`Self::client_cost`] does not cover.
    pub fn uncosted(&self) -> impl Iterator<Item = &Message> {
        let is_later =
            |message: &&Message| self.client_cost.is_none_or(|(_, until)| message.time > until);
        self.messages.iter().filter(is_later)
    }

    pub(super) fn record_cost(&mut self, dollars: f64, until: Option<Timestamp>) {
        self.client_cost = Some((dollars, until));
    }

    /// A message has a row for each block, and the output count grows from row to row.
    pub(super) fn record(&mut self, body: &Body, time: Option<Timestamp>) {
        if self.is_uncounted {
            return;
        }
        let Some(counts) = body.usage.get() else { return };
        let hour =
            counts.cache_creation.get().and_then(|split| split.ephemeral_1h_input_tokens.cloned());
        let tokens = Tokens {
            input: counts.input_tokens.cloned().unwrap_or(0),
            output: counts.output_tokens.cloned().unwrap_or(0),
            cache_read: counts.cache_read_input_tokens.cloned().unwrap_or(0),
            cache_write: counts.cache_creation_input_tokens.cloned().unwrap_or(0),
            cache_write_hour: hour.unwrap_or(0),
        };
        let web_searches = counts
            .server_tool_use
            .get()
            .and_then(|uses| uses.web_search_requests.cloned())
            .unwrap_or(0);
        if let Some(id) = body.id.text() {
            if let Some(&index) = self.index_by_id.get(id) {
                let known = &mut self.messages[index];
                known.web_searches = known.web_searches.max(web_searches);
                if tokens.output > known.tokens.output {
                    known.tokens = tokens;
                }
                return;
            }
            self.index_by_id.insert(id.to_owned(), self.messages.len());
        }
        let model = body.model.text().unwrap_or("unknown").to_owned();
        let is_fast = counts.speed.text() == Some("fast");
        let is_us_only = counts.inference_geo.text() == Some("us");
        self.messages.push(Message { model, tokens, is_fast, is_us_only, web_searches, time });
    }
}
