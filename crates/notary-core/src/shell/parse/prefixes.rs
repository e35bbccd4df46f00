//! Moves wrappers such as `sudo` out of a command, and finds the line that `bash -c` is given.

use crate::shell::{Arguments, Command, SHELLS, Word, WordKind, wrappers};

/// Moves the prefixes out of a command's words.
pub(super) fn strip(command: &mut Command) {
    while strip_one(command).is_some() {}
}

/// The line that a command hands to a shell, as `bash -c` and `eval` do.
pub(super) fn inner_line(command: &Command) -> Option<Word> {
    let args = command.args();
    match command.program() {
        "eval" => Some(join(args)),
        program if SHELLS.has(program) => {
            let is_option = |index: usize| {
                args[index].text.starts_with('-')
                    || (index > 0 && args[index - 1].text.starts_with('-'))
                        && args[index - 1].text.ends_with('o')
            };
            let line = (0..args.len()).find(|&index| !is_option(index))?;
            Arguments::parse(&args[..line], "").has("-c").then(|| args[line].clone())
        }
        _ => None,
    }
}

pub(super) fn join(words: &[Word]) -> Word {
    Word {
        text: words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "),
        kind: words.iter().map(|word| word.kind).max().unwrap_or_default(),
    }
}

fn strip_one(command: &mut Command) -> Option<()> {
    let wrapper = wrappers::prefix(command.program())?;
    let (program, operands) = (command.program().to_owned(), wrapper.operands);
    let name = program.as_str();
    let mut start = 1;
    let mut assignments = Vec::new();
    let mut dir = command.dir.clone();
    let mut placeholder = None;
    loop {
        let text = command.words.get(start)?.text.as_str();
        match (name, text) {
            ("command", "-v" | "-V") | ("env", "-S") => return None,
            ("env", "-C" | "--chdir") | ("sudo", "-D" | "--chdir") => {
                dir = command.resolve(command.words.get(start + 1)?);
            }
            ("xargs", "-I") => placeholder = Some(command.words.get(start + 1)?.text.clone()),
            ("xargs", _) if text.starts_with("-I") => placeholder = Some(text[2..].to_owned()),
            _ if text.starts_with("--chdir=") => dir = None,
            _ if text.starts_with('-') => {}
            _ => match text.split_once('=') {
                Some((variable, value)) => assignments.push((
                    variable.to_owned(),
                    Word { text: value.to_owned(), ..command.words[start] },
                )),
                None => break,
            },
        }
        start += if wrapper.valued.has(text) { 2 } else { 1 };
    }
    command.words.get(start + operands)?;
    command.words.drain(..start + operands);
    if name == "flock" && ["-c", "--command"].contains(&command.words[0].text.as_str()) {
        command.words.splice(..1, ["sh", "-c"].map(Word::literal));
    }
    command.prefixes.push(name.to_owned());
    command.assignments.extend(assignments);
    command.dir = dir;
    match placeholder {
        Some(placeholder) => {
            let filled = command.words.iter_mut().filter(|word| word.text.contains(&placeholder));
            filled.for_each(|word| word.kind = WordKind::Dynamic);
        }
        None if name == "xargs" => command.words.push(Word::dynamic("$@")),
        None => {}
    }
    Some(())
}
