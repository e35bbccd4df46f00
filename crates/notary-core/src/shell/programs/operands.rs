//! The ways in which programs name their targets. A row of the table picks one.

use super::Call;
use crate::shell::Access::{MakeFolder, Remove, Touch, Write};
use crate::shell::Extent::{self, Part, Whole, WholeOrInside};
use crate::shell::{Arguments, EffectKind, Word, WordKind};

pub(super) fn written(call: &mut Call<'_>) {
    call.add_operands(0, Write, &Whole);
}

pub(super) fn removed(call: &mut Call<'_>) {
    call.add_operands(0, Remove, &Whole);
}

pub(super) fn touched(call: &mut Call<'_>) {
    call.add_operands(0, Touch, &Whole);
}

pub(super) fn folders(call: &mut Call<'_>) {
    call.add_operands(0, MakeFolder, &Whole);
}

/// In `chmod -x file` the mode looks like an option.
pub(super) fn after_mode(call: &mut Call<'_>) {
    call.add_operands(usize::from(!call.arguments.has("-x -w -r --reference")), Touch, &Whole);
}

pub(super) fn output(call: &mut Call<'_>) {
    if let Some(file) = call.output() {
        call.effect.add(&file, Write, Whole);
    }
}

pub(super) fn first(call: &mut Call<'_>) {
    if let Some(file) = call.output().or_else(|| call.arguments.operands.first().cloned()) {
        call.effect.add(&file, Write, Whole);
    }
}

/// `uniq in out`. A pattern or a computed word may turn out to be two operands.
pub(super) fn second(call: &mut Call<'_>) {
    call.add_operands(1, Write, &Whole);
    if call.arguments.operands.len() < 2 && call.words.iter().all(Word::is_literal) {
        call.effect.kind = EffectKind::Reads;
    }
}

pub(super) fn download(call: &mut Call<'_>) {
    output(call);
    let picks_name = match call.program {
        "curl" => call.arguments.has("-O --remote-name*"),
        _ => !call.arguments.has(call.row.output),
    };
    if !picks_name && call.effect.targets.is_empty() && !call.effect.has_computed_targets {
        call.effect.kind = EffectKind::LeavesFiles;
    }
}

pub(super) fn dd(call: &mut Call<'_>) {
    for word in call.words {
        if let Some(file) = word.text.strip_prefix("of=") {
            call.effect.add(&word.with_text(file), Write, Whole);
        }
    }
}

/// A formatter works on what it is given, or else on its folder. It expands quoted patterns itself.
pub(super) fn under(call: &mut Call<'_>) {
    if call.effect.kind == EffectKind::Formats {
        let operands = &mut call.arguments.operands;
        operands.extend(operands.is_empty().then(|| Word::literal(".")));
        for word in operands.iter_mut().filter(|word| word.text.contains('*')) {
            word.kind = word.kind.max(WordKind::Glob);
        }
        call.add_operands(0, Write, &Part);
    }
}

/// `cp` and `mv`: sources, and then where they go.
pub(super) fn transfer(call: &mut Call<'_>) {
    let mut sources = call.arguments.operands.clone();
    let folder = call.output();
    let Some(destination) = folder.clone().or_else(|| sources.pop()) else { return };
    let is_folder = folder.is_some() || sources.len() > 1 || destination.text.ends_with(['/', '.']);
    for source in &sources {
        if call.effect.kind == EffectKind::Moves {
            call.effect.add(source, Remove, Whole);
        }
        if call.arguments.has("-T --no-target-directory") {
            call.effect.add_from(source, &destination, Whole);
        } else if source.text.ends_with("/.") || source.text == "." {
            contents_into(call, source, &destination);
        } else if is_folder || source.kind == WordKind::Glob {
            into_folder(call, source, &destination);
        } else {
            call.effect.add_from(source, &destination, WholeOrInside);
        }
    }
    // `xargs mv` has its operands from its input.
    call.effect.has_computed_targets |= sources.is_empty();
}

/// A slash after a source stands for its contents, and `host:path` is on another machine.
pub(super) fn rsync(call: &mut Call<'_>) {
    let is_remote = |word: &Word| {
        word.text.find(':').is_some_and(|at| at > 1 && !word.text[..at].contains('/'))
    };
    let mut sources = call.arguments.operands.clone();
    let Some(destination) = sources.pop() else { return };
    let is_selective = call.arguments.has("--exclude* --include* -f --filter --files-from");
    for source in &sources {
        if call.arguments.has("--remove-source-files") && !is_remote(source) {
            call.effect.kind = EffectKind::Moves;
            call.effect.add(source, Remove, if is_selective { Part } else { Whole });
        }
        if is_remote(&destination) {
            continue;
        }
        let is_contents = source.text.ends_with(['/', '.']);
        if is_remote(source) {
            call.effect.add(&destination, Write, Part);
        } else if is_selective {
            call.effect.add_from(source, &destination, Part);
        } else if is_contents {
            contents_into(call, source, &destination);
        } else if sources.len() > 1 || destination.text.ends_with('/') || !source.is_literal() {
            into_folder(call, source, &destination);
        } else {
            call.effect.add_from(source, &destination, WholeOrInside);
        }
        if call.arguments.has("--del*") {
            let mirror =
                if is_contents { destination.clone() } else { inside(&destination, source) };
            call.effect.add(&mirror, Remove, Part);
        }
    }
}

fn into_folder(call: &mut Call<'_>, source: &Word, folder: &Word) {
    call.effect.add_from(source, &inside(folder, source), Whole);
}

fn contents_into(call: &mut Call<'_>, source: &Word, folder: &Word) {
    for pattern in ["*", ".*"] {
        let pattern = Word { text: pattern.to_owned(), kind: WordKind::Glob };
        into_folder(call, &inside(source, &pattern), folder);
    }
}

/// The last name of `path`, in `folder`.
fn inside(folder: &Word, path: &Word) -> Word {
    let name = path.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    below(folder, &path.with_text(name))
}

/// Where `path` leads from `folder`.
pub(super) fn below(folder: &Word, path: &Word) -> Word {
    if path.text.starts_with('/') {
        return path.clone();
    }
    Word { text: format!("{}/{}", folder.text, path.text), kind: folder.kind.max(path.kind) }
}

pub(super) fn mount(call: &mut Call<'_>) {
    match &call.arguments.operands[..] {
        [source, .., folder] => call.effect.add_from(source, folder, Part),
        _ => call.add_operands(0, Write, &Part),
    }
}

/// `sed -i` and `perl -pi`. The first operand is the script, unless an option gave it.
pub(super) fn in_place(call: &mut Call<'_>) {
    const SCRIPT: &str = "-e -E --expression -f --file";
    let has_script = |arguments: &Arguments| arguments.value(SCRIPT).is_some();
    // BSD's `sed` takes the backup's ending as a word of its own: `-i ''` or `-i .bak`.
    let has_ending = call.words.windows(2).enumerate().any(|(at, pair)| {
        let is_ending = pair[1].text.is_empty()
            || (pair[1].text.starts_with('.')
                && !has_script(&Arguments::parse(&call.words[..at], call.row.valued)));
        pair[0].text.starts_with('-') && pair[0].text.ends_with(['i', 'I']) && is_ending
    });
    let skipped = usize::from(has_ending) + usize::from(!has_script(&call.arguments));
    call.add_operands(skipped, Write, &Whole);
}

/// A script can write with `w` and run programs with `e`, so only printing lines surely reads.
pub(super) fn sed_script(call: &mut Call<'_>) {
    let lines = call.arguments.operands.first().and_then(|script| script.text.strip_suffix('p'));
    let only_prints = lines.is_some_and(|it| it.chars().all(|c| "0123456789,$".contains(c)));
    if !only_prints || call.arguments.has("-e -f --*") {
        call.effect.kind = EffectKind::LeavesFiles;
    }
}

/// Without `-p`, `patch` keeps only the last name of each path.
pub(super) fn patch(call: &mut Call<'_>) {
    if call.output().is_some() || !call.arguments.operands.is_empty() {
        return first(call);
    }
    let input = call.command.input.as_ref().map(|file| file.resolve(call.effect.dir.as_deref()));
    if let Some(folder) = call.arguments.value("-d --directory") {
        call.effect.dir = folder.resolve(call.effect.dir.as_deref());
    }
    let named = call.arguments.value("-i --input").map(|it| it.resolve(call.effect.dir.as_deref()));
    let strip = call.arguments.value("-p --strip").and_then(|count| count.text.parse().ok());
    let extent = match named.or(input).flatten() {
        Some(patch) => Extent::Patched { patch, strip: strip.unwrap_or(usize::MAX) },
        None => Part,
    };
    call.effect.add(&Word::literal("."), Write, extent);
}

/// `python -m pytest` is `pytest`.
pub(super) fn python(call: &mut Call<'_>) {
    let words = call.words;
    let mut options = words.iter().take_while(|word| word.text.starts_with('-'));
    match options.position(|word| word.text == "-m") {
        Some(at) => call.run(&words[at + 1..]),
        None => after_script(call),
    }
}

/// The first operand is a subcommand or the script to run, whatever file has that name.
pub(super) fn after_script(call: &mut Call<'_>) {
    let from_script = call.words.iter().skip_while(|word| word.text.starts_with('-'));
    let mut from_script = from_script.cloned();
    if let Some(script) = from_script.next() {
        call.effect.unexplained = from_script.collect();
        super::tasks::script_file(call, &script);
    }
}
