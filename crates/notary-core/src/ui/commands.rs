//! What the three command lines have in common.

mod config;
mod doctor;

use clap::{Args, CommandFactory};

pub use self::config::ConfigArgs;
pub use self::doctor::{DoctorFinding, doctor};
use super::{Console, Exit};
use crate::error::Result;

/// Print completions for a shell
#[derive(Debug, Args)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

impl CompletionsArgs {
    pub fn run<C: CommandFactory>(&self, console: &mut Console) -> Result<Exit> {
        let mut command = C::command();
        let name = command.get_name().to_owned();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        console.bytes(&script)?;
        Ok(Exit::Done)
    }
}
