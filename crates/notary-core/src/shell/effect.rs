//! The paths that a command plainly writes or removes, going by its redirects and its arguments.

use std::path::PathBuf;

use super::parse::prefixes::has_flag;
use super::{Command, Word, WordKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// A file or a folder, joined to the command's folder. It may hold `..`.
    pub path: PathBuf,
    /// Whether `path` is a pattern that the shell expands.
    pub is_glob: bool,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Gets new contents.
    Write,
    /// Is created if it is missing, or gets a new mode or time: `touch`, `mkdir`, `chmod`.
    Touch,
    Remove,
}

impl Command {
    /// The paths that it plainly writes or removes. Those that are computed are left out.
    pub fn targets(&self) -> Vec<Target> {
        let mut named = all(Effect::Write, &self.redirects);
        named.extend(by_arguments(self.program(), self.args()));
        let resolve = |(word, effect): (Word, Effect)| {
            let path = self.resolve(&word).filter(|_| !is_stream(&word.text))?;
            Some(Target { path, is_glob: word.kind == WordKind::Glob, effect })
        };
        named.into_iter().filter_map(resolve).collect()
    }
}

/// Whether writing to this name stores nothing.
pub(super) fn is_stream(name: &str) -> bool {
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"].contains(&name)
        || name.starts_with("/dev/fd/")
}

type Named = Vec<(Word, Effect)>;

fn by_arguments(program: &str, args: &[Word]) -> Named {
    let plain = |valued| operands(args, valued);
    match program.to_ascii_lowercase().as_str() {
        "rm" | "rmdir" | "unlink" | "shred" | "trash" | "remove-item" | "del" => {
            all(Effect::Remove, &plain(&["-ErrorAction", "-Filter", "-Include", "-Exclude"]))
        }
        "tee" | "sponge" | "dos2unix" | "unix2dos" => all(Effect::Write, &plain(&[])),
        "truncate" => all(Effect::Write, &plain(&["-s", "--size", "-r"])),
        "touch" | "mkdir" => all(Effect::Touch, &plain(&["-d", "-t", "-r", "-m"])),
        "chmod" | "chown" | "chgrp" => {
            // In `chmod -x file` the mode looks like an option.
            let has_dashed_mode = args.iter().any(|arg| ["-x", "-w", "-r"].contains(&&*arg.text));
            all(Effect::Touch, plain(&[]).get(usize::from(!has_dashed_mode)..).unwrap_or_default())
        }
        "cp" | "ln" | "install" | "copy-item" => transfer(args, false),
        "mv" | "move-item" => transfer(args, true),
        "sed" | "gsed" => in_place(args, &["-e", "--expression", "-f", "--file"]),
        "perl" | "ruby" => in_place(args, &["-e", "-E"]),
        "dd" => {
            let file =
                |arg: &Word| Some(Word { text: arg.text.strip_prefix("of=")?.into(), ..*arg });
            all(Effect::Write, &args.iter().filter_map(file).collect::<Vec<_>>())
        }
        "curl" | "sort" => all(Effect::Write, value_of(args, &["-o", "--output"]).as_slice()),
        "wget" => all(Effect::Write, value_of(args, &["-O", "--output-document"]).as_slice()),
        "set-content" | "add-content" | "out-file" | "tee-object" | "new-item" => {
            let first = || plain(&["-Value", "-Encoding", "-ItemType"]).into_iter().next();
            let path = value_of(args, &["-Path", "-LiteralPath", "-FilePath"]).or_else(first);
            all(Effect::Write, path.as_slice())
        }
        "git" => by_git(args),
        _ => Vec::new(),
    }
}

fn by_git(args: &[Word]) -> Named {
    let Some((subcommand, args)) = args.split_first() else { return Vec::new() };
    let has = |option: &str| args.iter().any(|arg| arg.text == option);
    match subcommand.text.as_str() {
        _ if has("--dry-run") || has("-n") => Vec::new(),
        "mv" => transfer(args, true),
        "rm" if !has("--cached") => all(Effect::Remove, &operands(args, &[])),
        "restore" if has("--worktree") || !(has("--staged") || has("-S")) => {
            all(Effect::Write, &operands(args, &["-s", "--source"]))
        }
        "checkout" => {
            all(Effect::Write, args.split(|arg| arg.text == "--").nth(1).unwrap_or_default())
        }
        _ => Vec::new(),
    }
}

/// `cp` and `mv`. The last operand is taken for a folder only where the line shows that it is one.
fn transfer(args: &[Word], removes_sources: bool) -> Named {
    const TARGET: [&str; 2] = ["-t", "--target-directory"];
    let mut sources = operands(args, &[TARGET[0], TARGET[1], "-m", "-o", "-g", "-S"]);
    let folder = value_of(args, &TARGET);
    let is_named = folder.is_some();
    let Some(destination) = folder.or_else(|| sources.pop()).filter(|_| !sources.is_empty()) else {
        return Vec::new();
    };
    let is_folder = is_named
        || sources.len() > 1
        || sources[0].kind == WordKind::Glob
        || destination.text.ends_with(['/', '.']);
    let mut named = if removes_sources { all(Effect::Remove, &sources) } else { Vec::new() };
    if is_folder {
        named.extend(sources.iter().map(|source| {
            let name = source.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let text = format!("{}/{name}", destination.text);
            (Word { text, kind: source.kind.max(destination.kind) }, Effect::Write)
        }));
    } else {
        named.push((destination, Effect::Write));
    }
    named
}

/// `sed -i` and `perl -pi`. The first operand is the script, unless an option gave it.
fn in_place(args: &[Word], script_options: &[&str]) -> Named {
    let is_cluster = |arg: &&Word| !arg.text.starts_with("-M") && !arg.text.starts_with("-I");
    let clusters: Vec<Word> = args.iter().filter(is_cluster).cloned().collect();
    if !has_flag(&clusters, 'i') && !args.iter().any(|arg| arg.text.starts_with("--in-place")) {
        return Vec::new();
    }
    let is_bundled = |text: &str| text.starts_with('-') && text.len() <= 6 && text.ends_with('e');
    let bundled = args.iter().map(|arg| arg.text.as_str()).filter(|text| is_bundled(text));
    let valued: Vec<&str> = bundled.chain(script_options.iter().copied()).collect();
    let has_script = |arg: &Word| valued.contains(&arg.text.split('=').next().unwrap_or_default());
    let mut files = operands(args, &valued);
    // BSD's `sed -i ''` has an empty suffix as an argument of its own.
    files.retain(|file| !file.text.is_empty());
    all(Effect::Write, files.get(usize::from(!args.iter().any(has_script))..).unwrap_or_default())
}

/// The arguments that are neither options nor the values of the `valued` options.
fn operands(args: &[Word], valued: &[&str]) -> Vec<Word> {
    let mut operands = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.text.as_str() {
            "--" => operands.extend(args.by_ref().cloned()),
            option if valued.contains(&option) => drop(args.next()),
            option if option.starts_with('-') => {}
            _ => operands.push(arg.clone()),
        }
    }
    operands
}

fn value_of(args: &[Word], options: &[&str]) -> Option<Word> {
    let pair = args.windows(2).find(|pair| options.contains(&pair[0].text.as_str()))?;
    Some(pair[1].clone()).filter(|value| value.text != "-")
}

fn all(effect: Effect, words: &[Word]) -> Named {
    words.iter().map(|word| (word.clone(), effect)).collect()
}
