use super::*;

#[test]
fn sentences_are_what_the_writer_says() {
    for (markdown, expected) in [
        ("One. Two! Three? Four", "One.¶Two!¶Three?¶Four"),
        (
            "Use a flag, e.g. `a. b` or \"c. d\". Done.",
            "Use a flag, e.g. `a. b` or \"c. d\".¶Done.",
        ),
        ("> quoted\n\n```\ncode\n```\n~~struck~~ **kept**", "kept"),
        ("| a | b |\n|---|---|\n| c | d |", "c | d"),
        ("\u{feff}`npm\r\ntest`", "`npm test`"),
        ("__init__.py and a/__tests__/b.js, __now__", "__init__.py and a/__tests__/b.js, now"),
        ("src/**/a.js and lib/**/b.js", "src/**/a.js and lib/**/b.js"),
        ("**lib/** and *a.js*.", "lib/ and a.js."),
    ] {
        let texts: Vec<_> = sentences(markdown).into_iter().map(|it| it.text).collect();
        assert_eq!(texts.join("¶"), expected);
    }
}

#[test]
fn a_sentence_knows_its_block() {
    let blocks = sentences("# a\nb\n- c\n- [x] d\n- [ ] e").into_iter().map(|it| it.block);
    let tasks = [true, false].map(|is_done| Block::Task { is_done });
    assert!(blocks.eq([Block::Heading, Block::Text, Block::Item].into_iter().chain(tasks)));
}

#[test]
fn words_names_and_marks_are_told_apart() {
    for (sentence, expected) in [
        ("Don’t - 1,204 and/or", "don't — 1,204 and/or"),
        ("(see .env,@lib\\a.js:3:5).", "( see <.env> , <lib/a.js> ) ."),
        ("a.js's app/[id]/b.ts#L4 bin/deploy", "<a.js> <app/[id]/b.ts> <bin/deploy>"),
        ("user.name Node.js https://x.org/a.js", "user.name node.js https://x.org/a.js"),
        ("run `a b` or “c d”", "run {a b} or «c d»"),
        ("the users' files aren't", "the users ' files aren't"),
    ] {
        let show = |token| match token {
            Token::Word(word) => word,
            Token::File(name) => format!("<{name}>"),
            Token::Code(code) => format!("{{{code}}}"),
            Token::Quotation(words) => format!("«{words}»"),
            Token::Mark(mark) => mark.to_string(),
        };
        let tokens = tokens_with_names(sentence, &|name| name == "bin/deploy");
        assert_eq!(tokens.into_iter().map(show).collect::<Vec<_>>().join(" "), expected);
    }
}
