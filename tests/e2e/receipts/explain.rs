//! `explain`.

use notary_tests::{Mod, Output, Sandbox};

fn explain(input: &str) -> Output {
    Output::with_input(
        Sandbox::new().command(Mod::Receipts.binary()).args(["explain", "--json"]),
        input,
    )
}

#[test]
fn explain_reads_json_lines_however_they_were_saved() {
    let lines = [
        r#"{"text": "Lint is clean."}"#,
        r#"{"command": "npx jest"}"#,
        r#"{"command": "pytest | tail -1", "exit": 0, "output": "1 failed, 7 passed in 0.20s"}"#,
    ];
    let printed = explain(&lines.join("\n")).ok();
    insta::assert_snapshot!(printed);
    assert_eq!(explain(&format!("\u{feff}{}\r\n", lines.join("\r\n\r\n"))).ok(), printed);
}

#[test]
fn explain_names_the_line_that_it_cannot_read() {
    for input in ["{\"text\": \"a\"}\nplain words", "\n{}", &format!("\n{}", " ".repeat(17 << 20))]
    {
        assert!(explain(input).exits(2).stderr.contains("line 2 of the input"));
    }
}

#[test]
fn explain_takes_a_sentence_or_a_command_as_arguments() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.run(Mod::Receipts, &["explain", "The", "tests should pass."]).ok(),
        "No claim\n"
    );
    assert_eq!(
        sandbox.run(Mod::Receipts, &["explain", "--command", "uv run pytest"]).ok(),
        "A run of tests\n"
    );
}
