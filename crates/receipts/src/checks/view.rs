//! A pipeline lets only some of a check's output through. This module works out how much.

use notary_core::shell::{Arguments, Command, Script, Word};

const PASS_ALL: &[&str] =
    &["tee", "cat", "tr", "sort", "uniq", "Tee-Object", "Out-String", "Out-Host"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct OutputView {
    /// Lines may be missing from the start, as after `tail`.
    pub lacks_start: bool,
    /// Lines may be missing from the end, as after `head`.
    pub lacks_end: bool,
    /// The pattern that lines had to match, in lower case. Empty for a filter that is not understood.
    pub filter: Option<String>,
    /// The output went elsewhere, or is mixed with a saved log, so what is seen is not evidence.
    pub is_foreign: bool,
}

impl OutputView {
    /// The view of command `index`, where the whole line printed `line_count` lines.
    pub fn of(script: &Script, index: usize, line_count: usize) -> Self {
        let check = &script.commands[index];
        let own_logs = logs(script, index);
        let reads_own_log = |command: &Command| {
            command.args().iter().any(|arg| own_logs.iter().any(|log| log.text == arg.text))
        };
        let mut view = Self::default();
        let mut stages = pipeline_after(script, index);
        if check.drops_output {
            view.filter = Some(String::new());
        } else if !check.redirects.is_empty() && !check.feeds_pipe {
            let later = script.commands.iter().enumerate().skip(index + 1);
            match later
                .filter(|(_, command)| is_reader(command))
                .find(|(_, command)| reads_own_log(command))
            {
                Some((at, _)) => {
                    stages = &script.commands[at..=at + pipeline_after(script, at).len()];
                }
                None => view.filter = Some(String::new()),
            }
        }
        for stage in stages {
            view.pass_through(stage, line_count);
        }
        let reads_a_log = |command: &&Command| {
            is_reader(command)
                && command.args().iter().any(|arg| {
                    [".log", ".out", ".output", ".txt"].iter().any(|end| arg.text.ends_with(end))
                })
        };
        view.is_foreign =
            script.commands.iter().filter(reads_a_log).any(|reader| !reads_own_log(reader));
        view
    }

    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }

    /// Whether lines with this word would have come through the filter.
    pub fn would_show(&self, word: &str) -> bool {
        self.filter.as_ref().is_none_or(|pattern| {
            let mut alternatives =
                pattern.split('|').map(|text| text.trim_matches(|c: char| !c.is_alphanumeric()));
            alternatives.any(|text| {
                text.split(|c: char| !c.is_alphanumeric()).any(|part| part.starts_with(word))
            })
        })
    }

    fn pass_through(&mut self, stage: &Command, line_count: usize) {
        let args: Vec<&str> = stage.args().iter().map(|arg| arg.text.as_str()).collect();
        let has_flag = |letter| stage.has_flag(letter);
        let limit = args
            .iter()
            .find_map(|arg| arg.trim_start_matches(['-', 'n']).parse().ok())
            .unwrap_or(10);
        // The client trims blank lines at either end, so a count just short of the limit may be cut too.
        let may_cut = line_count > 0 && line_count + 2 >= limit || has_flag('c');
        let drops_only_noise = ["grep", "egrep", "rg"].contains(&stage.program())
            && has_flag('v')
            && !args
                .iter()
                .any(|arg| ["fail", "error"].iter().any(|word| arg.to_lowercase().contains(word)));
        match stage.program() {
            program if program == "head" || args.contains(&"-First") => self.lacks_end |= may_cut,
            "tail" | "Select-Object" | "select" => self.lacks_start |= may_cut,
            program if PASS_ALL.contains(&program) || drops_only_noise => {}
            "sed" => self.filter = self.filter.take().or(has_flag('n').then(String::new)),
            "grep" | "egrep" | "rg" | "Select-String" | "findstr"
                if self.filter.is_none() && !has_flag('v') && !has_flag('c') =>
            {
                let patterns = args.iter().filter(|arg| !arg.starts_with('-') || arg.contains('|'));
                self.filter = Some(patterns.copied().collect::<Vec<_>>().join("|").to_lowercase());
            }
            _ => self.filter = Some(String::new()),
        }
    }
}

/// Whether something that reads the output of command `index` may stop before its end.
pub(super) fn may_close_early(script: &Script, index: usize, lines: &[&str]) -> bool {
    let has_complained = |program: &str| {
        let (start, end) = (format!("{program}: "), format!("command not found: {program}"));
        lines.iter().any(|line| line.contains(&start) || line.ends_with(&end))
    };
    let is_patient = |stage: &Command| match stage.words[..] {
        // `out=$(npm test)`
        [] => !stage.reads_pipe,
        _ => stage.reads_pipe && reads_to_the_end(stage) && !has_complained(stage.program()),
    };
    let stages = pipeline_after(script, index);
    let last = stages.last().unwrap_or(&script.commands[index]);
    last.feeds_pipe || !stages.iter().all(is_patient)
}

fn reads_to_the_end(stage: &Command) -> bool {
    let any_arg = |holds: fn(&str) -> bool| stage.args().iter().any(|arg| holds(&arg.text));
    match stage.program() {
        "grep" | "egrep" | "fgrep" | "rg" => !Arguments::parse(stage.args(), "-e")
            .has("-q -m -l -L --quiet --silent --max-count --files-with*"),
        "sed" => !any_arg(|script| script.contains(['q', 'Q'])),
        "awk" => !any_arg(|script| script.contains("exit") || script.contains("nextfile")),
        program => {
            PASS_ALL.contains(&program) || ["tail", "wc", "cut", "tac", "nl"].contains(&program)
        }
    }
}

/// The commands that the output of command `index` is piped through.
pub(super) fn pipeline_after(script: &Script, index: usize) -> &[Command] {
    if !script.commands[index].feeds_pipe {
        return &[];
    }
    let later = &script.commands[index + 1..];
    // In `(a; b) | tail`, the pipe's other end is not the very next command.
    let later = &later
        [later.iter().take_while(|command| command.feeds_pipe && !command.reads_pipe).count()..];
    match later.iter().take_while(|command| command.reads_pipe).count() {
        // A substitution, whose output goes wherever the next command puts it.
        0 => &later[..later.len().min(1)],
        stages => &later[..stages],
    }
}

/// The files that command `index` saves its output in.
pub(super) fn logs(script: &Script, index: usize) -> Vec<&Word> {
    let tees = pipeline_after(script, index).iter().filter(|stage| stage.program() == "tee");
    let files = script.commands[index].redirects.iter().chain(tees.flat_map(Command::args));
    files.filter(|word| !word.text.starts_with('-')).collect()
}

pub(super) fn is_reader(command: &Command) -> bool {
    !command.reads_pipe
        && ["cat", "tail", "head", "grep", "rg", "sed", "Get-Content"].contains(&command.program())
}
