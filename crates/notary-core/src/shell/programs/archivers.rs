//! The targets of the programs that pack, unpack and compress.

use super::Call;
use super::operands::below;
use crate::shell::Access::{Remove, Write};
use crate::shell::Extent::{Part, Whole};
use crate::shell::archive::{Archive, Format, Landing};
use crate::shell::{Arguments, EffectKind, Word};

/// Each compressor with its ending.
const ENDINGS: &[(&str, &str)] =
    &[("bz", ".bz2"), ("bunzip", ".bz2"), ("xz", ".xz"), ("zstd", ".zst")];

/// The endings that stand for `.tar` and a compressor's own.
const TAR_ENDINGS: &[&str] = &[".tgz", ".taz", ".tbz", ".tbz2", ".txz", ".tlz", ".tzst"];
/// With one of these `tar` renames members in a way that is not followed.
const TAR_RENAMING: &str = "--transform --xform -s --one-top-level";
const TAR_PICKING: &str = "--exclude* -X -T --files-from -k --keep* --skip-old-files";

pub(super) fn tar(call: &mut Call<'_>) {
    if let Some(words) = with_dashes(call.words, call.row.valued) {
        call.arguments = Arguments::parse(&words, call.row.valued);
    }
    let archive = call.arguments.value("-f --file").filter(|word| word.text != "-").cloned();
    let folder = call.arguments.value("-C --directory").cloned();
    if call.arguments.has("-t --list -d --diff -O --to-stdout") {
        call.effect.kind = EffectKind::LeavesFiles;
    } else if call.arguments.has("-x --extract --get") {
        untar(call, &archive.or_else(|| call.command.input.clone()).unwrap_or_default());
    } else {
        let mut members = call.arguments.operands.clone();
        if let Some(folder) = folder {
            members = members.iter().map(|member| below(&folder, member)).collect();
        }
        pack(call, &archive.unwrap_or_default(), &members, "--remove-files");
    }
}

/// The words of tar's old spelling, `tar xfC a.tar lib`, in which the values follow all the letters.
fn with_dashes(words: &[Word], valued: &str) -> Option<Vec<Word>> {
    let (letters, mut rest) = words.split_first().filter(|it| !it.0.text.starts_with('-'))?;
    let mut spelled = Vec::new();
    for option in letters.text.chars().map(|letter| format!("-{letter}")) {
        let takes_value = valued.split(' ').any(|it| it == option);
        spelled.push(Word::literal(option));
        spelled.extend(takes_value.then(|| rest.split_off_first().cloned()).flatten());
    }
    Some([&spelled, rest].concat())
}

fn untar(call: &mut Call<'_>, archive: &Word) {
    let arguments = &call.arguments;
    call.effect.kind = EffectKind::Unpacks;
    let landing = match arguments.value("--strip-components --strip") {
        _ if arguments.has(TAR_RENAMING) => None,
        Some(count) => count.text.parse().ok().map(Landing::Stripped),
        None if arguments.has("-P --absolute-names") => Some(Landing::Verbatim),
        None => Some(Landing::Stripped(0)),
    };
    let is_picked_from = !arguments.operands.is_empty() || arguments.has(TAR_PICKING);
    let empties_folders = arguments.has("--recursive-unlink");
    let listable = call.command.resolve(archive).zip(landing);
    call.effect.archive = listable.map(|(file, landing)| Archive {
        file,
        is_picked_from,
        empties_folders,
        format: Format::Tar,
        landing,
    });

    // Each `-C` starts from the one before it, and holds for the members that are named after it.
    let mut folders: Vec<Word> = Vec::new();
    for next in arguments.values("-C --directory") {
        folders.push(folders.last().map_or_else(|| next.clone(), |last| below(last, next)));
    }
    if arguments.operands.is_empty() || folders.is_empty() {
        folders = vec![folders.pop().unwrap_or_else(|| Word::literal("."))];
    }
    for folder in folders {
        call.effect.add_from(archive, &folder, Part);
    }
}

pub(super) fn zip(call: &mut Call<'_>) {
    if let Some((archive, members)) = call.arguments.operands.clone().split_first() {
        let ending = if archive.text.contains('.') || archive.text == "-" { "" } else { ".zip" };
        let archive = archive.with_text(&format!("{}{ending}", archive.text));
        pack(call, &archive, members, "-m --move -sdel");
    }
}

fn pack(call: &mut Call<'_>, archive: &Word, members: &[Word], removing_options: &str) {
    for member in members {
        if call.arguments.has(removing_options) {
            call.effect.add(member, Remove, Whole);
        }
        if archive.text != "-" {
            call.effect.add_from(member, archive, Whole);
        }
    }
}

pub(super) fn unpacked(call: &mut Call<'_>) {
    let folder = call.arguments.value("-d -o").filter(|word| !word.text.is_empty());
    if let Some(archive) = call.arguments.operands.first() {
        call.effect.add_from(archive, folder.unwrap_or(&Word::literal(".")), Part);
        let file = call.command.resolve(archive).filter(|_| call.program == "unzip");
        let landing = if call.arguments.has("-j") { Landing::Flat } else { Landing::Stripped(0) };
        let is_picked_from = call.arguments.operands.len() > 1 || call.arguments.has("-x -n -u -f");
        call.effect.archive = file.map(|file| Archive {
            file,
            is_picked_from,
            empties_folders: false,
            format: Format::Zip,
            landing,
        });
    }
}

/// A compressor replaces each file with its packed or unpacked form. Only `zstd` keeps it unasked.
pub(super) fn compressed(call: &mut Call<'_>) {
    let ending = ENDINGS.iter().find(|(name, _)| call.program.contains(name));
    let ending = ending.map_or(".gz", |(_, ending)| ending);
    let keeps = if ending == ".zst" {
        !call.arguments.has("--rm")
    } else {
        call.arguments.has("-k --keep")
    };
    if call.arguments.has("-r --recursive") {
        return call.add_operands(0, if keeps { Write } else { Remove }, &Part);
    }
    for file in &call.arguments.operands {
        let name = match (
            call.effect.kind,
            TAR_ENDINGS.iter().find_map(|it| file.text.strip_suffix(it)),
        ) {
            (EffectKind::Packs, _) => format!("{}{ending}", file.text),
            (_, Some(stem)) => format!("{stem}.tar"),
            (_, None) => file.text.strip_suffix(ending).unwrap_or(&file.text).to_owned(),
        };
        if !keeps {
            call.effect.add(file, Remove, Whole);
        }
        let result = call.output().unwrap_or_else(|| file.with_text(&name));
        call.effect.add_from(file, &result, Whole);
    }
}
