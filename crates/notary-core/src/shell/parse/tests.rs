use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::event::Dialect;
use crate::shell::*;

fn bash(line: &str) -> Script {
    parse(line, Dialect::Bash, Path::new("/p"), Some(Path::new("/home/me")))
}

/// Words apart by `,` and commands by `; `. A glob is marked `g:`, and a dynamic word `d:`.
fn spell(script: &Script) -> String {
    let word = |word: &Word| format!("{}{}", ["", "g:", "d:"][word.kind as usize], word.text);
    let command = |command: &Command| command.words.iter().map(word).collect::<Vec<_>>().join(",");
    let commands = script.commands.iter().filter(|command| !command.words.is_empty());
    commands.map(command).collect::<Vec<_>>().join("; ")
}

fn find<'a>(script: &'a Script, program: &str) -> &'a Command {
    script.commands.iter().find(|command| command.program() == program).unwrap()
}

#[test]
fn lists_commands_with_their_words() {
    for (line, expected) in [
        (r#"a 'b c' "d e" f\ g """#, "a,b c,d e,f g,"),
        ("ls *.rs '*.md' $X/y ~/z", "ls,g:*.rs,*.md,d:$X/y,/home/me/z"),
        (r#"T="npm test"; $T "$T""#, "npm,test,npm test"),
        ("export D=src; rm ${D}/{a,b}.c", "export,D=src; rm,src/a.c,src/b.c"),
        ("if x; then D=a; else D=b; fi; rm $D", "x; rm,d:$D"),
        ("for f in a b; do rm $f; done", "rm,a; rm,b"),
        ("echo $(a | b) \"`c`\"", "a; b; c; echo,d:$(a | b),d:`c`"),
        ("sudo -u me env A=1 timeout -k 1 5 nice -n 3 make", "make"),
        ("command -v cargo", "command,-v,cargo"),
        ("ls | xargs -n 1 rm", "ls; rm,d:$@"),
        ("bash -euo pipefail -c 'a && b'", "a; b"),
        ("bash run.sh -c x", "bash,run.sh,-c,x"),
        ("cat <<'EOF' | wc\nnpm test (it's\nEOF\nls", "cat; wc; ls"),
        ("x \"$(cat <<'E'\ndon't )\nE\n)\" # it's", "cat; x,d:$(cat </dev/null\n)"),
        ("a \\\n  b\r\nc\r\n", "a,b; c"),
        ("case $x in a) b;; *) c;; esac", "b; c"),
        ("jq '{a,b}' {} \"{c,d}\"", "jq,{a,b},{},{c,d}"),
    ] {
        let script = bash(line);
        assert_eq!((spell(&script).as_str(), script.gap), (expected, None), "{line}");
    }
}

#[test]
fn keeps_prefixes_through_an_inner_shell() {
    assert_eq!(find(&bash("sudo sh -c 'nice t'"), "t").prefixes, ["sudo", "sh", "nice"]);
}

#[test]
fn follows_the_folder() {
    for (line, expected) in [
        ("cd a && cd ../b/ && t", Some("/p/b")),
        ("(cd a); cd b | c; t", Some("/p")),
        ("cd a || exit 1; t", Some("/p/a")),
        ("pushd /x; popd; cd a; cd -; t", Some("/p")),
        ("cd; t", Some("/home/me")),
        ("env -C a bash -c 'cd b; t'", Some("/p/a/b")),
        ("PWD=a; t", Some("/p")),
        ("HOME=a; cd; OLDPWD=b; cd -; t", Some("/p/a/b")),
        ("cd $X; t", None),
        ("if a; then cd b; fi; t", None),
    ] {
        assert_eq!(find(&bash(line), "t").dir.as_deref(), expected.map(Path::new), "{line}");
    }
}

#[test]
fn tells_whose_exit_status_counts() {
    use ExitReach::*;
    for (expected, lines) in [
        (Binding, &["t", "a; t && b", "a | t", "set -o pipefail; t | a", "set -eu; t; a"][..]),
        (Binding, &["(t) 2>&1", "t || exit 1", "t || { a; exit 2; }", "bash -ec 't; a'"]),
        (Conditional, &["a || t", "if a; then t; fi", "set -e; a && t; b"]),
        (Lost, &["t | a", "t; a", "t\na", "! t", "a $(t)", "t || a", "t && a || b", "(t) | a"]),
        (Lost, &["set -e; t && a; b", "set -o pipefail; sh -c 't | a'", "set -e; set +e; t; a"]),
        (Excused, &["t || true", "t | a || :", "t && a || exit 0"]),
        (Detached, &["t &", "(t; a) & b"]),
    ] {
        for line in lines {
            assert_eq!(find(&bash(line), "t").exit_reach, expected, "{line}");
        }
    }
}

#[test]
fn reads_powershell() {
    let read = |line| parse(line, Dialect::PowerShell, Path::new("/p"), None);
    let script = read(r#"Set-Location a\b; & ".\t.exe" -x 2>$null | Select-Object -Last 5"#);
    assert_eq!(spell(&script), "Set-Location,a/b; ./t.exe,-x; Select-Object,-Last,5");
    assert_eq!((find(&script, "t").dir.as_deref(), script.gap), (Some(Path::new("/p/a/b")), None));

    let script = read("if ($?) { dotnet test }");
    assert_eq!(find(&script, "dotnet").exit_reach, ExitReach::Lost);
    assert_eq!(script.gap, Some(ParseGap::Computed));
}

#[test]
fn says_what_it_did_not_understand() {
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(2000), close.repeat(2000));
    for (line, expected) in [
        ("echo 'a".to_owned(), ParseGap::Syntax),
        ("a 99999999999999>b".to_owned(), ParseGap::Syntax),
        ("eval \"$X\"".to_owned(), ParseGap::Computed),
        ("cat <<E\n$(rm a)\nE".to_owned(), ParseGap::Computed),
        ("echo ${A:-$(rm a)}".to_owned(), ParseGap::Computed),
        ("a ".repeat(MAX_BYTES), ParseGap::TooLong),
        ("a;".repeat(MAX_COMMANDS + 1), ParseGap::TooLong),
        (format!("a $({})", "b;".repeat(MAX_COMMANDS)), ParseGap::TooLong),
        (
            format!("{}b{}", "for a in {a,b,c,d}{a,b,c,d}; do ".repeat(6), "; done".repeat(6)),
            ParseGap::TooLong,
        ),
        (nested("( ", " )"), ParseGap::TooDeep),
        (nested("$(", ")"), ParseGap::TooDeep),
        (nested("\"${a:-", "}\""), ParseGap::TooDeep),
        (nested("if a; then ", "; fi"), ParseGap::TooDeep),
        (nested("eval ", ""), ParseGap::TooDeep),
        ("echo ${a[${a[${a[0]}]}]}".to_owned(), ParseGap::TooDeep),
        (format!("[[ {} ]]", nested("! ", "")), ParseGap::TooDeep),
    ] {
        assert_eq!(bash(&line).gap, Some(expected), "{line:.60}");
    }
}

#[test]
fn a_here_document_may_be_of_any_size() {
    let script = bash(&format!("cat > a <<'E'\n{}E\nls", "((( '\n".repeat(4 * MAX_BYTES)));
    assert_eq!((spell(&script).as_str(), script.gap), ("cat; ls", None));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_line_panics(line in r#"([ \n;&|<>(){}\[\]'"`$\\#~=,*@é]|a|\.\.|9{20}|<<|if |cd |sh -c |find |tar |git |mv |-exec |-){0,24}"#) {
        for dialect in [Dialect::Bash, Dialect::PowerShell] {
            let script = parse(&line, dialect, Path::new("/p"), None);
            prop_assert!(script.effects().flat_map(|it| it.targets).all(|target| target.path.has_root()));
        }
    }
}
