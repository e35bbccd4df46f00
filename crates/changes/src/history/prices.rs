//! Anthropic's list prices, with the models' rates as the `claude-api` skill of Claude Code 2.1.358
//! gives them. The current ones are at <https://platform.claude.com/docs/en/about-claude/pricing>.

use notary_core::client::transcript::Message;

/// When the table was last looked up.
pub(super) const AS_OF: &str = "2026-12-29";

const CACHE_WRITE_FACTOR: f64 = 1.25;
const HOUR_CACHE_WRITE_FACTOR: f64 = 2.0;
const US_ONLY_FACTOR: f64 = 1.1;
const DOLLARS_PER_WEB_SEARCH: f64 = 0.01;

/// US dollars for a million tokens of input, of output and of cache reads.
type Rates = [f64; 3];

const STANDARD: &[(&[&str], Rates)] = &[
    (&["fable-5-2", "mythos-5-2"], [8.0, 40.0, 0.2]),
    (&["fable-5-1", "mythos-5-1"], [10.0, 50.0, 0.25]),
    (&["fable-5", "mythos-5"], [10.0, 50.0, 1.0]),
    (&["opus-5-6", "opus-5-5"], [4.0, 20.0, 0.2]),
    (&["opus-5", "opus-4-8", "opus-4-7", "opus-4-6", "opus-4-5"], [5.0, 25.0, 0.5]),
    (&["opus-4-1", "opus-4", "3-opus"], [15.0, 75.0, 1.5]),
    (&["sonnet-5-6", "sonnet-5-5"], [2.0, 10.0, 0.1]),
    (&["sonnet-5"], [2.0, 10.0, 0.2]),
    (&["sonnet-4-6", "sonnet-4-5", "sonnet-4", "3-7-sonnet", "3-5-sonnet"], [3.0, 15.0, 0.3]),
    (&["haiku-5-5"], [0.1, 0.5, 0.01]),
    (&["haiku-4-5"], [1.0, 5.0, 0.1]),
    (&["3-5-haiku"], [0.8, 4.0, 0.08]),
];

const FAST: &[(&[&str], Rates)] = &[
    (&["fable-5-2", "mythos-5-2"], [16.0, 80.0, 0.4]),
    (&["opus-5-5"], [8.0, 40.0, 0.4]),
    (&["opus-5", "opus-4-8"], [10.0, 50.0, 1.0]),
];

/// The rates for a whole request whose prompt has more than so many tokens.
const LONG_PROMPT: &[(&str, f64, Rates)] = &[("haiku-5-5", 100_000.0, [0.5, 2.5, 0.05])];

/// What a message costs in US dollars, or `None` if its model is not in the table.
#[expect(clippy::cast_precision_loss, reason = "token counts are far below 2^52")]
pub(super) fn of(message: &Message) -> Option<f64> {
    let tokens = message.tokens;
    let hour = tokens.cache_write_hour.min(tokens.cache_write);
    let [input, output, read, written, hour] =
        [tokens.input, tokens.output, tokens.cache_read, tokens.cache_write - hour, hour]
            .map(|count| count as f64);

    let model = short_name(&message.model)?;
    let prompt = input + read + written + hour;
    let long = LONG_PROMPT.iter().find(|(name, limit, _)| *name == model && prompt > *limit);
    let table = if message.is_fast { FAST } else { STANDARD };
    let usual = table.iter().find(|(names, _)| names.contains(&model.as_str()))?.1;
    let [input_rate, output_rate, read_rate] = long.map_or(usual, |row| row.2);

    let as_input = input + written * CACHE_WRITE_FACTOR + hour * HOUR_CACHE_WRITE_FACTOR;
    let for_tokens = (as_input * input_rate + output * output_rate + read * read_rate) / 1e6;
    let region_factor = if message.is_us_only { US_ONLY_FACTOR } else { 1.0 };
    Some(for_tokens * region_factor + message.web_searches as f64 * DOLLARS_PER_WEB_SEARCH)
}

/// The family and version, without a date or a cloud's additions.
fn short_name(model: &str) -> Option<String> {
    let parts = model.split_once("claude-")?.1.split(['-', '@', '[']);
    let is_suffix = |part: &str| {
        part.starts_with("20") || part.starts_with('v') || matches!(part, "0" | "latest" | "1m]")
    };
    Some(parts.take_while(|part| !is_suffix(part)).collect::<Vec<_>>().join("-"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_named_by_its_family_and_whole_version() {
        for (id, name) in [
            ("claude-opus-4-20250514", Some("opus-4")),
            ("claude-opus-4-19", Some("opus-4-19")),
            ("claude-opus-4-6[1m]", Some("opus-4-6")),
            ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", Some("sonnet-4-5")),
            ("claude-3-5-haiku@20241022", Some("3-5-haiku")),
            ("another-model", None),
        ] {
            assert_eq!(short_name(id).as_deref(), name);
        }
    }
}
