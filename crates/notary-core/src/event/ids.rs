//! The client's identifiers, as types that cannot be mixed up.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

id! {
    /// A conversation. It outlasts resume and `/compact`; `/clear` and a fork make a new one.
    SessionId
}

id! {
    /// What the client is answering. One turn can span several of these.
    PromptId
}

id! {
    /// One tool call: the client's `tool_use_id`. The mods' logs join on it.
    CallId
}

id! {
    /// A subagent or a background command. The client numbers both in one series.
    TaskId
}
