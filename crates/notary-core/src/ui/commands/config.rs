//! `<mod> config`.

use clap::Args;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::store::options::{Kind, Options, Spec};
use crate::store::{Common, Journal, Store, Unread};
use crate::ui::view::{Line, Tone, View};
use crate::ui::{Console, Exit, Report, Target};
use crate::{Mod, text};

/// Show the options, or set one for this conversation
///
/// Claude Code's /config sets them for every conversation.
#[derive(Debug, Args)]
pub struct ConfigArgs {
    /// The option [default: all]
    name: Option<String>,
    /// Its new value
    value: Option<String>,
}

impl ConfigArgs {
    pub fn run(&self, this: &Mod, target: &Target, console: &mut Console) -> Result<Exit> {
        let store = Store::of(this.name)?;
        let named = self.name.as_deref().map(|name| find(this, name)).transpose()?;
        if let (Some(spec), Some(typed)) = (named, &self.value) {
            let value = spec.parse(typed)?;
            let (session, conversation) = target.conversation(&store)?;
            let record = Common::Overridden { name: spec.name.to_owned(), value };
            Journal::<Unread>::open(&store, &session, &conversation.project)?
                .note(conversation.turns.current(), record)?;
        }

        let options =
            target.conversation_if_any(&store)?.map(|(_, it)| it.options).unwrap_or_default();
        let specs = named.map_or(this.options, std::slice::from_ref);
        console.report(&ConfigReport { specs, options })?;
        Ok(Exit::Done)
    }
}

struct ConfigReport {
    specs: &'static [Spec],
    options: Options,
}

impl Serialize for ConfigReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = self.specs.iter().map(|spec| (spec.name, typed_value(spec, &self.options)));
        serializer.collect_map(values)
    }
}

impl Report for ConfigReport {
    fn view(&self) -> View {
        self.specs.iter().map(|spec| describe(spec, &self.options)).collect()
    }
}

fn find(this: &Mod, name: &str) -> Result<&'static Spec> {
    this.options.iter().find(|spec| spec.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = text::some_of(this.options.iter().map(|spec| spec.name), usize::MAX);
        Error::new(format!("there is no option `{name}`"))
            .hinted(format!("The options are {known}."))
    })
}

fn typed_value(spec: &Spec, options: &Options) -> Value {
    match spec.kind {
        Kind::Flag | Kind::Number => serde_json::from_str(options.text(spec)).unwrap_or_default(),
        Kind::Choice(_) | Kind::List => options.text(spec).into(),
    }
}

fn describe(spec: &Spec, options: &Options) -> Line {
    let origin = if options.overridden.contains_key(spec.name) {
        "this conversation"
    } else if options.configured.contains_key(spec.name) {
        "/config"
    } else {
        "default"
    };
    let value = Some(options.text(spec)).filter(|value| !value.is_empty()).unwrap_or("(empty)");
    Line::plain(format!("{} = {value}", spec.name)).then(Tone::Dim, format!("  ({origin})"))
}
