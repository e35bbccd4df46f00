//! Tells whether Claude's own run of `scope-cop` could change the scope, its approvals or its mode.

/// Takes the arguments that follow the program's name.
pub fn changes_scope<'a>(mut arguments: impl Iterator<Item = &'a str>) -> bool {
    let mut operands = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument {
            "-h" | "--help" => return false,
            "--" => operands.extend(arguments.by_ref()),
            "--project" | "--session" => _ = arguments.next(),
            _ if argument.starts_with('-') => {}
            _ => operands.push(argument),
        }
    }
    // A subcommand that lacks its operands still counts, since `xargs` may supply them.
    matches!(
        operands[..],
        ["set" | "add" | "allow" | "clear" | "read-only" | "accept" | "forget" | "hook" | "ui", ..]
            | ["config", _, _, ..]
    )
}
