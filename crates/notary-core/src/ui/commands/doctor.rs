//! `<mod> doctor`. The launcher answers it when there is no binary to do so.

use serde::Serialize;

use crate::client;
use crate::client::transcript::peek;
use crate::error::Result;
use crate::store::{LastFailure, Listed, Store};
use crate::sys;
use crate::ui::view::{Line, Tone, View};
use crate::ui::{Console, Exit, Report, Target};
use crate::{Mod, VERSION};

/// The first client that loads a mod's module.
const OLDEST_CLIENT: [u32; 3] = [2, 1, 287];

#[derive(Debug, Serialize)]
pub struct DoctorFinding {
    check: &'static str,
    ok: bool,
    detail: String,
    cure: Option<String>,
}

impl DoctorFinding {
    pub fn fine(check: &'static str, detail: impl Into<String>) -> Self {
        Self { check, ok: true, detail: detail.into(), cure: None }
    }

    pub fn wrong(check: &'static str, detail: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { check, ok: false, detail: detail.into(), cure: Some(cure.into()) }
    }
}

/// Checks the install and the store, and prints that with the mod's own findings.
pub fn doctor(
    this: &Mod,
    own: Vec<DoctorFinding>,
    target: &Target,
    console: &mut Console,
) -> Result<Exit> {
    let store = Store::of(this.name)?;
    let listed = store.list();
    let client = client(listed.as_deref().unwrap_or_default());
    let mut findings = vec![install(this), client, writable(&store), logs(&store, listed)];
    findings.extend(hooks_turned_off(target, &store));
    findings.extend(own);

    let ok = findings.iter().all(|finding| finding.ok);
    // A store that cannot be read is among the findings already.
    let last_failure = LastFailure::read(&store).unwrap_or_default();
    console.report(&DoctorReport { ok, findings, last_failure })?;
    Ok(if ok { Exit::Done } else { Exit::Refused })
}

#[derive(Serialize)]
struct DoctorReport {
    ok: bool,
    findings: Vec<DoctorFinding>,
    last_failure: Option<LastFailure>,
}

impl Report for DoctorReport {
    fn view(&self) -> View {
        let mut view = View::default();
        for DoctorFinding { check, ok, detail, cure } in &self.findings {
            let (tone, sign) = if *ok { (Tone::Good, "✓") } else { (Tone::Bad, "✗") };
            view.push(Line::of(tone, sign).then(Tone::Plain, format!(" {check}: {detail}")));
            view.extend(cure.iter().map(|cure| Line::plain(cure).indented(2)));
        }
        if let Some(LastFailure { at, cause }) = &self.last_failure {
            let words = format!(" a hook last failed at {at:.0}: {cause}");
            view.push(Line::of(Tone::Warning, "!").then(Tone::Plain, words));
        }
        view
    }
}

fn install(this: &Mod) -> DoctorFinding {
    let name = this.name;
    match client::settings::installed_version(name) {
        Err(error) => DoctorFinding::fine(
            "install",
            format!("{name} {VERSION}; Claude Code's list of plugins cannot be read: {error}"),
        ),
        Ok(None) => DoctorFinding::fine(
            "install",
            format!("{name} {VERSION}; Claude Code lists no such plugin"),
        ),
        Ok(Some(plugin)) if plugin == VERSION => {
            DoctorFinding::fine("install", format!("{name} {VERSION}"))
        }
        Ok(Some(plugin)) => DoctorFinding::wrong(
            "install",
            format!("this binary is version {VERSION}, but the plugin is {plugin}"),
            format!(
                "Run `claude plugin update {name}`, and replace any copy on the PATH or in NOTARY_BIN_DIR."
            ),
        ),
    }
}

fn hooks_turned_off(target: &Target, store: &Store) -> Option<DoctorFinding> {
    let project = target.project(store).ok()?;
    let file = client::settings::disabling_hooks(project.root()).ok()??;
    let detail = format!("{} turns them all off, so nothing is recorded", file.display());
    Some(DoctorFinding::wrong("hooks", detail, "Remove disableAllHooks from that file."))
}

fn client(listed: &[Listed]) -> DoctorFinding {
    let mut transcripts =
        listed.iter().filter_map(|listed| listed.conversation.as_ref()?.transcript.as_deref());
    let Some(version) = transcripts.find_map(peek::client_version) else {
        return DoctorFinding::fine("client", "no conversation has shown its version yet");
    };
    let numbers = version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok());
    if numbers.lt(OLDEST_CLIENT) {
        let oldest = OLDEST_CLIENT.map(|number| number.to_string()).join(".");
        let detail =
            format!("Claude Code {version} cannot draw panes or bands, which need {oldest}");
        return DoctorFinding::wrong("client", detail, "Run `claude update`.");
    }
    DoctorFinding::fine("client", format!("Claude Code {version}"))
}

fn writable(store: &Store) -> DoctorFinding {
    let probe = || -> Result<()> {
        let _lock = store.lock_shared()?;
        let path = store.root().join("probe");
        sys::write_atomically(&path, b"probe")?;
        Ok(sys::remove_if_present(&path)?)
    };
    match probe() {
        Ok(()) => DoctorFinding::fine("store", store.root().display().to_string()),
        Err(error) => DoctorFinding::wrong(
            "store",
            format!("it cannot be written: {error}"),
            "Make that folder writable and free some space, or point NOTARY_HOME at another.",
        ),
    }
}

fn logs(store: &Store, listed: Result<Vec<Listed>>) -> DoctorFinding {
    let count_intact = || -> Result<usize> {
        let listed = listed?;
        for each in &listed {
            store.log(&each.session)?.verify()?;
        }
        Ok(listed.len())
    };
    match count_intact() {
        Ok(count) => DoctorFinding::fine("logs", format!("{count} intact")),
        Err(error) => {
            DoctorFinding::wrong("logs", error.to_string(), error.hint().unwrap_or_default())
        }
    }
}
