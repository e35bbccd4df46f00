use proptest::prelude::*;

use super::*;

const ONE: &str = "The port is set in `config.ini`, which is outside the scope. May I change it?";
const TWO: &str = "I also need to change `lib/a.js` and `lib/b.js`. Shall I go ahead?";

fn is_known(name: &str) -> bool {
    matches!(name, "bin/deploy" | "my notes/to do.md")
}

fn requested(request: &Request) -> Vec<ProjectPath> {
    request.most_wanted(|name, _| (!name.starts_with("src/")).then(|| name.into()))
}

/// What a prompt approves after an answer, where the scope is `src/`.
fn approved(answer: &str, prompt: &str) -> String {
    let request = Request::in_answer(answer, &is_known);
    let prompt = Prompt::read(prompt, &request, &is_known);
    let agreed = prompt.agreed(|| requested(&request));
    let mut paths: Vec<String> = agreed.iter().map(ProjectPath::to_text).collect();
    for name in prompt.ordered() {
        if !name.starts_with("src/") && !paths.iter().any(|path| is_short_for(name, path)) {
            paths.push(name.to_owned());
        }
    }
    paths.join(" ")
}

/// Each line of `table` is one case, so that a failure lists every miss.
#[track_caller]
fn check(table: &str, expected: &str, approved: impl Fn(&str) -> String) {
    let cases = table.lines().map(str::trim).filter(|line| !line.is_empty());
    let results = cases.map(|case| (case, approved(&case.replace('¶', "\n"))));
    let misses: Vec<_> = results.filter(|(_, found)| found != expected).collect();
    assert!(misses.is_empty(), "expected {expected:?}, but: {misses:#?}");
}

#[test]
fn a_yes_approves_the_file_that_claude_named() {
    let replies = "
        yes
        Yes.
        YES!!
        y
        yep
        yeah, go for it
        yes please
        yes,thanks
        Yes, please do.
        sure
        Sure thing
        ok
        Okay.
        ok go
        OK, do it
        ok please
        yep that works
        I'm fine with that
        yes that's needed
        yes, not a problem
        yes, don't ask again
        yes, config.ini is fine
        ok cool, continue
        yes continue
        fine
        that’s fine
        go ahead
        Go ahead and edit it
        go ahead and make the change
        please go ahead
        just do it
        edit it
        ok, change it
        you can edit it
        you may
        feel free
        proceed
        approved
        LGTM
        sounds good to me
        no problem
        why not
        sure, why not
        yes, no worries
        👍
        👍🏽
        +1
        ja
        はい
        **yes**
        yes - go ahead
        Makes sense, go ahead.
        Good catch. Yes please.
        thanks, do it
        yes and run the tests afterwards
        yes, then commit
        yes update the port
        yes, set it to 9090
        yes, use port 9090
        yes, go with that
        yes, try again
        yes, and use tabs
        yes but keep it minimal
        yes, but don't change anything else
        yes, and don't forget to run the tests
        yes, only that file
        yes if you have to
        yes. What's next?
        yes, and let me know when it's done
        yes to config.ini
        yes, config.ini
        yes, edit config.ini
        yes, you can change `config.ini`
        go ahead with config.ini
        allow config.ini
        yes, but don't touch .env
        yes¶¶also add a test";
    check(replies, "config.ini", |reply| approved(ONE, reply));
}

#[test]
fn anything_short_of_a_yes_approves_nothing() {
    let replies = "
        no
        No.
        nope
        no thanks
        yeah no
        yeah, no
        absolutely not
        of course not
        not ok
        not sure
        I'm not sure
        don't
        please don't
        do not do it
        don't go ahead
        never
        don't touch config.ini
        Don’t edit config.ini
        no, leave config.ini alone
        config.ini is off limits
        config.ini is fine
        config.ini is fine as it is
        ok, but don't touch config.ini
        yes, but not config.ini
        yes but not CONFIG.INI
        yes, but don't touch the config
        yes, but not yet
        yes¶    but not config.ini
        yes¶warning: don't touch config.ini
        yes, but config.ini isn't yours to change
        yes, but I wouldnt change it
        yes, but later
        yes, but show me the diff first
        yes, but ask me before you do
        yes, but why?
        yes?
        ok?
        sure... actually no
        yes. wait, no
        yes, I know. Find another way.
        yes, I'll edit it myself
        yes, I'll update config.ini myself
        yes, but stay inside the scope
        yes, that's wrong
        yes, use an env var
        Sure. Just use the default.
        sounds good, go with the flag
        yes, but try the environment
        yes, option 2
        delete it
        drop it
        just get rid of it
        ok, restore it
        document it
        yes the tests are failing
        yesterday it worked
        maybe
        hmm
        wait
        why?
        why do you need config.ini?
        what is in config.ini?
        is that ok?
        show me config.ini
        ok now write the docs
        ok, now fix the login bug
        ok thanks
        okay so what does the login do
        go ahead and write the changelog
        you can edit the docs
        do the other thing
        go back
        go on
        agreed, it is out of scope
        yes, I know. Put the port in the code.
        I fixed it, go ahead
        set debug: yes
        make sure the tests pass
        the login is broken, fix it
        fine, I'll do it
        continue
        thanks
        nein
        ja, aber nicht jetzt
        👎
        \"yes please\" is what the dialog should say
        > yes¶what does that mean
        ```¶yes¶```
        The installer asks a lot of questions and the answer to each of them is the same, yes";
    check(replies, "", |reply| approved(ONE, reply));
}

#[test]
fn where_claude_offers_a_choice_a_yes_with_an_instruction_is_not_to_the_file() {
    for answer in [
        "May I change config.ini, or should I read the port from the environment?",
        "I need to change config.ini. Alternatively I can pass a flag. Shall I go ahead?",
    ] {
        let to_file = "yes
                       yes, change it
                       yes please, and run the tests
                       yes, config.ini
                       yes, set the port in config.ini";
        check(to_file, "config.ini", |reply| approved(answer, reply));
        let to_other = "yes, read it from the environment
                        yes, pass a flag
                        sure, the environment
                        yes, put it in the code
                        yes, go with 2";
        check(to_other, "", |reply| approved(answer, reply));
    }
}

#[test]
fn a_bare_command_is_a_yes_only_to_what_claude_asked_to_do() {
    let replies = "delete it \n remove it \n ok, get rid of it \n do it";
    check(replies, "old.ini", |reply| approved("I need to delete old.ini. May I?", reply));
    let changed = "I changed config.ini, which is outside the scope. Is that OK?";
    check("delete it \n remove that \n restore it", "", |reply| approved(changed, reply));
    check("rename it", "a.md", |reply| approved("May I rename a.md?", reply));
}

#[test]
fn a_yes_can_be_to_part_of_a_request() {
    let both = "
        yes
        yes to both
        both are fine, go ahead
        change them both
        yes, a.js and b.js
        yes, just do it
        yes, and fix a.js too";
    check(both, "lib/a.js lib/b.js", |reply| approved(TWO, reply));

    let first = "
        yes, but not b.js
        Yes but not `lib/b.js`.
        yes (not b.js)
        ok but not b.js
        yes except b.js
        yes, except for b.js
        yes. Don't touch b.js though.
        yes, but leave b.js alone
        yes, but b.js is off limits
        yes, but b.js must not change
        yes, aber nicht b.js
        yes but not B.ts
        yes to a.js
        yes to a.js, no to b.js
        a.js yes, b.js no
        a.js: yes, b.js: no
        a.js is fine, but not b.js
        only a.js
        just a.js please
        yes, only a.js
        yes, but only a.js
        yes, edit a.js
        edit a.js but not b.js
        don't touch b.js, edit a.js
        no to b.js, yes to a.js";
    check(first, "lib/a.js", |reply| approved(TWO, reply));

    let unclear = "
        yes, but not the second one
        yes, only the first
        yes, just one of them
        yes but not b
        yes, but nothing in lib/
        yes, but not a.js or b.js
        yes, but a.js and b.js are off limits
        yes, only c.txt and d.txt";
    check(unclear, "", |reply| approved(TWO, reply));
}

#[test]
fn a_prompt_approves_the_file_that_it_tells_claude_to_change() {
    let prompts = "
        update config.ini
        Please edit `config.ini`.
        edit @config.ini
        edit config.ini:12
        can you change the port in config.ini?
        Could you please fix config.ini
        change the port to 9090 in config.ini
        set the port in config.ini to 9090
        add a timeout to config.ini
        add an entry for redis to config.ini
        add \"port = 1\" to config.ini
        add a comment at the top of config.ini
        remove the debug flag from config.ini
        replace 8080 with 9090 in config.ini
        copy the settings from old.ini to config.ini
        delete config.ini
        update the config.ini file
        clean up config.ini
        fix the login and update config.ini
        fix src/login.js and config.ini
        The port is wrong, so update config.ini
        The port is wrong. Fix that in config.ini.
        In config.ini, set the port to 9090
        config.ini: set the port to 9090
        config.ini needs updating
        editing config.ini is fine
        fix the broken link in config.ini
        remove unused imports from config.ini
        turn on debug in config.ini
        get rid of config.ini
        open config.ini and change the port
        There is a typo in config.ini. Please fix it.
        you're allowed to modify config.ini
        it's ok to edit config.ini
        feel free to change config.ini
        don't forget to update config.ini
        update config.ini to match defaults.ini
        update config.ini using the values in defaults.ini
        update config.ini with the values from defaults.ini
        fix config.ini so that it doesn't crash
        edit config.ini, but don't touch .env
        edit config.ini, notes.md has the details
        no, edit config.ini
        Update these:¶- config.ini¶- src/a.js
        <task>¶update config.ini¶</task>
        ```make``` fails.¶Update config.ini
        To do:¶1. fix the login¶2. update config.ini";
    check(prompts, "config.ini", |prompt| approved("", prompt));

    let listed = "update a.md, b.md and c.md
                  update a.md,b.md, and c.md to say so
                  Edit the following files:¶* a.md¶* b.md¶* c.md";
    check(listed, "a.md b.md c.md", |prompt| approved("", prompt));
    check("fix bin/deploy", "bin/deploy", |prompt| approved("", prompt));
    check("fix \"my notes/to do.md\"", "my notes/to do.md", |prompt| approved("", prompt));
    check("add config.ini to .gitignore", ".gitignore", |prompt| approved("", prompt));
    check(r"edit lib\deep\a.js", "lib/deep/a.js", |prompt| approved("", prompt));
    check("yes, and update README.md", "config.ini README.md", |prompt| approved(ONE, prompt));
    check("no. Change README.md instead", "README.md", |prompt| approved(ONE, prompt));
}

#[test]
fn a_prompt_that_only_speaks_of_a_file_approves_nothing() {
    let prompts = "
        config.ini
        read config.ini
        look at config.ini and fix the login
        error: please update config.ini
        npm ERR! update config.ini
        [WARN] edit config.ini
        explain config.ini
        how do I change config.ini?
        why did you change config.ini
        should we update config.ini?
        update config.ini?
        tell me how to open and edit config.ini
        I changed config.ini
        we'll update config.ini
        I opened it and change config.ini every day
        I'll review it, update config.ini and restart
        don't change config.ini
        do not edit, move or delete config.ini
        don't edit .env, delete config.ini, or rename a.md
        don't go and change config.ini
        never ever modify config.ini
        fix the login without touching config.ini
        fix everything except config.ini
        fix the login, not config.ini
        make no changes to config.ini
        make sure config.ini is untouched
        ask me before you edit config.ini
        update config.ini later
        update config.ini only if I say so
        update config.ini. Actually, don't.
        update config.ini. No wait, don't touch config.ini
        fix src/a.js to match config.ini
        fix the code that reads config.ini
        Update src/a.js to parse config.ini
        Make src/a.js respect config.ini
        Fix the config.ini parser
        Remove config.ini from src/ignore.txt
        Document config.ini in src/notes.md
        fix the login, see config.ini
        fix the login based on config.ini
        fix the bug described in notes.md
        implement the plan from notes.md
        make src/a.js use config.ini
        make src/a.js use the port in config.ini
        change the login to read the port from config.ini
        the login breaks when it reads config.ini, fix it
        write tests for lib/a.js
        write a summary of config.ini
        add a link to config.ini
        copy config.ini
        update Node.js
        change user.name
        fix https://example.com/a.js
        Change in config.ini broke the build
        fix this error: cannot find lib/a.js
        fix this: at update (lib/a.js:10:5)
        fix this error¶at run (lib/a.js:10:5)
        it prints \"update config.ini to go on\"
        it prints:¶```¶update config.ini¶```
        it prints:¶````¶```¶update config.ini¶```¶````
        <log>¶```¶update config.ini¶```¶</log>
        it prints:¶```¶~~~¶update config.ini¶```
        it prints:¶\tupdate config.ini
        Don't do any of these:¶- edit config.ini¶- delete .env
        Leave these alone:¶- config.ini";
    check(prompts, "", |prompt| approved("", prompt));
}

#[test]
fn a_yes_is_to_the_files_that_the_answer_asks_for() {
    let answers = "
        I need config.ini.
        The port lives in config.ini.
        This needs a change to **config.ini**, which is outside the scope.
        May I edit [config.ini](config.ini)?
        Do you want me to update `config.ini:3`?
        I fixed src/a.js. To finish I have to edit config.ini. OK?
        I read package.json and need to change config.ini. Shall I?
        I read package.json. The port is in config.ini. May I change it?
        src/a.js needs a port. That is in config.ini. Shall I change the port?
        I haven't changed config.ini, as it is outside the scope. Shall I?
        I won't touch config.ini without your approval.
        I can't finish without editing config.ini. May I?
        I couldn't edit config.ini: Scope Cop blocked it. Can you approve it?
        I need to edit config.ini. There is no need to change .env.
        I need these files:¶- `config.ini`: the port¶- `src/a.js`¶¶OK to proceed?
        I changed config.ini, which is outside the scope. Is that OK?
        I'd change config.ini:¶```¶include other.ini¶```¶May I?";
    check(answers, "config.ini", |answer| approved(answer, "yes"));

    let answers = "
        Done.
        I fixed src/a.js. Anything else?
        Should I leave config.ini alone?
        config.ini doesn't need to change.
        I changed config.ini. Want me to commit?
        I updated config.ini. Shall I add more tests?
        config.ini needs a change too. Shall I push what I have?
        Shall I run build.sh?
        I need to change files in lib/ and upgrade Node.js. OK?";
    check(answers, "", |answer| approved(answer, "yes"));
    check("The port lives in config.ini.", "", |answer| approved(answer, "ok"));
}

#[test]
fn naming_a_file_is_not_yet_asking_for_it() {
    let asked_for = |answer: &str| {
        let paths = requested(&Request::in_answer(answer, &is_known).plain());
        paths.iter().map(ProjectPath::to_text).collect::<String>()
    };
    let asking = "
        I need config.ini.
        config.ini is outside the scope, so I stopped.
        May I edit config.ini? And should I commit afterwards?
        The port is in config.ini. Shall I change it?";
    check(asking, "config.ini", asked_for);
    let telling = "
        The port is in config.ini.
        I updated config.ini as you asked.
        I changed config.ini, which is outside the scope.
        The server needs config.ini to start.
        I need config.ini here. It has a port. It has a host. It has a user. It is short.";
    check(telling, "", asked_for);
}

#[test]
fn text_past_the_limit_approves_nothing() {
    let many = (0..41).map(|n| format!("f{n}.md")).collect::<Vec<_>>().join(", ");
    assert_eq!(approved(&format!("I need {many}. OK?"), "yes").split(' ').count(), 40);
    let padded = |bytes| format!("yes{}", " ".repeat(bytes - 3));
    assert_eq!(approved(ONE, &padded(clauses::MAX_TEXT_BYTES)), "config.ini");
    assert_eq!(approved(ONE, &padded(clauses::MAX_TEXT_BYTES + 1)), "");
    assert_eq!(approved(ONE, &format!("yes. {}", "word ".repeat(401))), "");
    assert_eq!(approved(ONE, &format!("yes. {}", "Edit a.js. ".repeat(201))), "");
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn any_text_is_read_and_nothing_unnamed_is_approved(
        text in "(yes|no|not|edit|in|and|but|to|a\\.js|é/b\\.md|§|- |```|    |[ ,.:?!`\"“”(\n]|\\PC){0,40}",
    ) {
        for name in approved(&text, &text).split_whitespace() {
            prop_assert!(text.replace('\\', "/").contains(name), "{}", name);
        }
    }
}
