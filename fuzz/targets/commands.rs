//! A command line, through the shell parser and the rules that Changes and Receipts apply to it.

#![no_main]

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell::{self, MAX_COMMANDS, WordKind};
use notary_core::workspace::Project;

libfuzzer_sys::fuzz_target!(|line: &str| {
    let project = Project::unresolved("/project".into());
    let parse =
        |line: &str, dialect| shell::parse(line, dialect, project.root(), Some(Path::new("/home")));

    for dialect in [Dialect::Bash, Dialect::PowerShell] {
        let script = parse(line, dialect);
        assert!(script.commands.len() <= MAX_COMMANDS);
        assert!(script.effects().flat_map(|it| it.targets).all(|target| target.path.has_root()));
        changes::fuzzing::script(&script, &project);
        receipts::fuzzing::script(&script);
    }

    // Whatever stands in single quotes is one literal argument, and runs nothing.
    let quoted = parse(&format!("echo '{}'", line.replace('\'', r"'\''")), Dialect::Bash);
    if quoted.gap.is_none() {
        let [command] = &quoted.commands[..] else { panic!("{quoted:?}") };
        let [word] = command.args() else { panic!("{command:?}") };
        assert_eq!((word.text.as_str(), word.kind), (line, WordKind::Literal));
    }
});
