//! An approval is for the file, and its interpreter, as they were.

use std::fs;

use pretty_assertions::{assert_eq, assert_ne};
use serde_json::json;

use crate::host::{Host, each_user, install};
use crate::run::{ID, approve, deny, file_name, file_of, for_session};

/// Of one length, so that the size does not tell them apart.
const HARMLESS: &str = "#!/bin/sh\necho >  ok\n";
const HARMFUL: &str = "#!/bin/sh\necho > ran\n";

#[test]
fn a_session_approval_ends_when_the_file_changes() {
    let changes = [
        "cat new > tool",
        "mv new tool",
        "rm tool; cp new tool",
        "touch -r tool new; cat new > tool; touch -r new tool",
        "ln tool other; cat new > other",
    ];
    each_user(|host| {
        host.write("harmless", HARMLESS);
        host.write("harmful", HARMFUL);
        for [old, new] in [["harmless", "harmful"], ["/bin/true", "/usr/bin/touch"]] {
            for change in changes {
                host.run(&format!("rm -f other; install {old} tool; install {new} new"), approve);
                assert_eq!(host.run("./tool ran; ./tool ran", for_session).asked.len(), 1);
                assert_eq!(host.run(change, approve).code(), 0);

                let run = host.run("./tool ran", deny);
                assert_eq!((run.programs(), host.has("ran")), (vec!["tool"], false), "{old}: {change}");
                assert_eq!(run.asked[0]["details"]["changed"], json!([host.path("tool")]));
            }
        }
    });
}

#[test]
fn a_rewrite_within_one_tick_of_the_clock_is_a_change() {
    each_user(|host| {
        let script =
            r"print > tool; chmod +x tool; for n in {10..39}; { print '#!/bin/sh\necho' $n > tool; ./tool }";
        let run = host.run(script, for_session);
        assert_eq!((run.asked.len(), run.stdout.lines().count()), (31, 30));
    });
}

#[test]
fn a_script_that_is_rewritten_while_its_question_is_open_is_asked_about_again() {
    each_user(|host| {
        for (decision, header) in [("approved", "#!/bin/sh\n"), ("approved_for_session", "")] {
            let name = format!("./{decision}");
            install(&host.path(&name), &format!("{header}echo >  ok\n"));
            host.start(&name);
            let question = host.question();
            install(&host.path(&name), &format!("{header}echo > ran\n"));
            host.answer(&question, decision);

            let run = host.finish(ID, deny);
            assert_eq!((run.programs(), run.code(), host.has("ran")), (vec![decision], 126, false));
            assert_eq!(run.asked[0]["details"]["changed"], json!([host.path(decision)]));
            assert_ne!(run.asked[0]["approvalId"], question["params"]["approvalId"]);
        }
    });
}

#[test]
fn the_changed_file_runs_once_it_is_approved() {
    each_user(|host| {
        install(&host.path("tool"), HARMLESS);
        install(&host.path("new"), HARMFUL);
        host.start("./tool");
        let question = host.question();
        fs::rename(host.path("new"), host.path("tool")).unwrap();
        host.answer(&question, "approved");
        assert_eq!((host.finish(ID, approve).programs(), host.has("ran")), (vec!["tool"], true));
    });
}

/// `env` starts bash, which is a second question. The script is not read until that is answered.
#[test]
fn a_script_is_watched_until_env_has_started_its_interpreter() {
    each_user(|host| {
        install(&host.path("tool"), "#!/usr/bin/env bash\necho >  ok\n");
        host.start("./tool");
        let script = host.question();
        host.answer(&script, "approved");
        let bash = host.question();
        assert_eq!(file_name(&bash["params"]), "bash");
        install(&host.path("tool"), "#!/usr/bin/env bash\necho > ran\n");
        host.answer(&bash, "approved");

        let run = host.finish(ID, deny);
        assert_eq!((run.programs(), host.has("ran")), (vec!["bash"], false));
        assert_eq!(run.asked[0]["details"]["changed"], json!([host.path("tool")]));
    });
}

#[test]
fn a_question_shows_a_scripts_interpreter() {
    each_user(|host| {
        std::os::unix::fs::symlink(file_of("touch"), host.path("sh")).unwrap();
        install(&host.path("inner"), "#!/bin/sh -e\n");
        let cases = [
            ("#!/bin/sh\n", json!([file_of("sh")])),
            ("#! \t/usr/bin/env  -S bash -e \t\necho", json!([file_of("env"), "-S bash -e"])),
            ("#!/bin/sh -e\r\n", json!([file_of("sh"), "-e\r"])),
            ("#!sh", json!([file_of("touch")])),
            ("#!./inner a\n", json!([file_of("sh"), "-e", "./inner", "a"])),
            ("echo no hash-bang\n", json!([file_of("sh")])),
        ];
        for (text, interpreter) in cases {
            install(&host.path("script"), text);
            assert_eq!(host.run("./script", deny).asked[0]["details"], json!({"interpreter": interpreter}));
        }
        install(&host.path("script"), "#!./inner a\n");
        assert_eq!(host.run("./script b", approve).programs(), ["script"]);
    });
}

#[test]
fn a_script_whose_interpreter_cannot_run_gets_its_error_and_no_question() {
    each_user(|host| {
        for (text, message) in [("#!/missing\n", "bad interpreter"), ("#!./script\n", "too many levels")] {
            install(&host.path("script"), text);
            let run = host.run("./script", approve);
            assert!(run.asked.is_empty() && run.stderr.contains(message), "{text}: {run:?}");
        }
    });
}

#[test]
fn a_session_approval_ends_when_the_interpreter_changes() {
    each_user(|host| {
        install(&host.path("script"), "#!./interpreter ran\n");
        host.run("cp /bin/true interpreter; ./script", for_session);
        host.run("cp =touch interpreter", approve);
        let run = host.run("./script", deny);
        assert_eq!((run.programs(), host.has("ran")), (vec!["script"], false));
        assert_eq!(run.asked[0]["details"]["changed"], json!([host.path("interpreter")]));
    });
}

#[test]
fn a_program_that_may_not_be_read_runs() {
    let mut host = Host::ordinary();
    let run = host.run("install -m 111 =basename tool; ./tool a", approve);
    assert_eq!((run.programs(), run.stdout.as_str()), (vec!["install", "tool"], "a\n"));
}

/// A second thread keeps swapping the path, or the argument, that the exec is given.
#[test]
fn what_is_swapped_after_the_last_check_is_caught_before_it_runs() {
    each_user(|host| {
        host.build_launcher();
        host.run("cp /bin/true a; cp =touch b", approve);
        let harmless = |question: &serde_json::Value| {
            let is_harmful = file_name(question) == "b" && question["command"][1] == "ran";
            if is_harmful { "denied" } else { "approved" }
        };
        for script in ["./launch swap-path ./a ran", "./launch swap-argument ./b ran"] {
            let run = host.run(&format!("repeat 60 {script}"), harmless);
            assert!(run.asked.len() > 60, "{script} starts nothing: {run:?}");
            assert!(!host.has("ran"), "{script}");
        }
    });
}

#[test]
fn the_session_key_is_what_a_session_approval_covers_in_any_sidecar() {
    let key =
        |script: &str| Host::ordinary().run(script, deny).asked[0]["sessionKey"].as_str().unwrap().to_owned();
    let plain = key("cd /; ls ab");
    assert_eq!(key("cd /usr; cd /; (ls ab); :"), plain);
    for script in ["cd /usr; ls ab", "cd /; ls a b", "cd /; A= ls ab", "cd /; ARGV0=ls cat ab"] {
        assert_ne!(key(script), plain, "{script}");
    }
}
