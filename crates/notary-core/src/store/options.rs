//! A mod's options: the `userConfig` fields of its `plugin.json`.
//!
//! Only hooks are given their values, so hooks record them in the log, where commands find them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::client;
use crate::error::{Error, Result};

/// An option that every mod has.
pub const KEEP_HISTORY_DAYS: Spec =
    Spec { name: "keepHistoryDays", kind: Kind::Number, default: "7" };

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    pub default: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Flag,
    /// Zero or more.
    Number,
    Choice(&'static [&'static str]),
    /// Items separated by commas or line breaks.
    List,
}

pub(crate) type Values = BTreeMap<String, String>;

/// The values in force for one conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// From `/config`.
    pub(crate) configured: Values,
    /// From `<mod> config`, which wins.
    pub(crate) overridden: Values,
}

impl Options {
    pub fn text(&self, spec: &Spec) -> &str {
        let set = self.overridden.get(spec.name).or_else(|| self.configured.get(spec.name));
        set.map_or(spec.default, String::as_str)
    }

    /// Whether any option was set for this conversation alone.
    pub fn has_overrides(&self) -> bool {
        !self.overridden.is_empty()
    }

    pub fn flag(&self, spec: &Spec) -> bool {
        self.text(spec) == "true"
    }

    pub fn number(&self, spec: &Spec) -> f64 {
        self.text(spec).parse().unwrap_or_default()
    }

    /// A comma between braces belongs to its glob.
    pub fn list(&self, spec: &Spec) -> Vec<&str> {
        let mut depth = 0_u32;
        let is_separator = move |c| {
            match c {
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            c == '\n' || (c == ',' && depth == 0)
        };
        self.text(spec).split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
    }
}

impl Spec {
    /// A value as typed, in the spelling that is stored.
    pub(crate) fn parse(&self, typed: &str) -> Result<String> {
        let value = typed.trim();
        let among = |choices: &[&str]| {
            let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
            choice.map(ToString::to_string).ok_or_else(|| format!("one of {}", choices.join(", ")))
        };
        let parsed = match self.kind {
            Kind::Flag => among(&["true", "false"]),
            Kind::Choice(choices) => among(choices),
            Kind::Number => match value.parse::<f64>() {
                Ok(number) if number.is_finite() && number >= 0.0 => Ok(number.to_string()),
                _ => Err("a number, 0 or more".to_owned()),
            },
            Kind::List => Ok(value.to_owned()),
        };
        parsed.map_err(|expected| {
            Error::new(format!("`{typed}` is not a value of `{}`", self.name))
                .hinted(format!("It takes {expected}."))
        })
    }
}

/// What the client passed to this hook. It has checked the values already.
pub(crate) fn from_environment(specs: &[Spec]) -> Values {
    let value = |spec: &Spec| {
        Some((spec.name.to_owned(), spec.parse(&client::env::option(spec.name)?).ok()?))
    };
    specs.iter().filter_map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_splits_at_commas_and_lines_but_not_inside_braces() {
        let spec =
            Spec { name: "globs", kind: Kind::List, default: "*.{pem,key}, my data/**\r\n,x" };
        assert_eq!(Options::default().list(&spec), ["*.{pem,key}", "my data/**", "x"]);
    }
}
