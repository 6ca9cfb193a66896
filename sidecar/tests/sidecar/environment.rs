//! A question shows how the program's environment differs from the command's, and an approval covers only that.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::host::{Host, each_user, install};
use crate::run::{approve, deny, for_session};

/// The difference that the last question of `script` shows.
fn difference(host: &mut Host, script: &str) -> Value {
    let run = host.run(script, approve);
    run.asked.last().unwrap_or_else(|| panic!("{script}: {run:?}"))["details"]["environment"].clone()
}

#[test]
fn a_session_approval_does_not_cover_a_preloaded_library() {
    each_user(|host| {
        host.write(
            "x.c",
            "#include <fcntl.h>\n__attribute__((constructor)) void f() { creat(\"ran\", 0644); }",
        );
        assert_eq!(host.run("cc -shared -fPIC -o x.so x.c", approve).code(), 0);
        host.run("ls", for_session);

        let run = host.run("LD_PRELOAD=./x.so ls", deny);
        assert_eq!((run.programs(), host.has("ran")), (vec!["ls"], false));
        assert_eq!(
            run.asked[0]["details"],
            json!({"environment": [{"name": "LD_PRELOAD", "value": "./x.so"}]})
        );
        host.run("LD_PRELOAD=./x.so ls", approve);
        assert!(host.has("ran"));
    });
}

#[test]
fn a_session_approval_does_not_cover_a_script_with_bash_env() {
    each_user(|host| {
        install(&host.path("script"), "#!/bin/bash\n");
        host.write("rc", "echo > ran");
        host.run("./script", for_session);
        let run = host.run("export BASH_ENV=./rc; ./script", deny);
        assert_eq!((run.programs(), host.has("ran")), (vec!["script"], false));
    });
}

#[test]
fn a_session_approval_covers_the_same_difference_and_no_other() {
    each_user(|host| {
        host.run(r"A=$'\xff' B=2 ls", for_session);
        for script in [r"A=$'\xff' B=2 ls", r"export B=2 A=$'\xff'; cd /; cd; (ls); :"] {
            let run = host.run(script, deny);
            assert_eq!((run.asked.len(), run.stderr.as_str()), (0, ""), "{script}");
        }
        let others =
            ["ls", "B=2 ls", r"A='\xff' B=2 ls", r"A=$'\xff' B=2 C= ls", r"unset HOME; A=$'\xff' B=2 ls"];
        for script in others {
            assert_eq!(host.run(script, deny).code(), 126, "{script}");
        }
    });
}

#[test]
fn what_is_added_changed_or_removed_is_shown_whatever_its_name() {
    each_user(|host| {
        assert_eq!(
            difference(host, r"unset HOME; path+=/x; Z=$'a=\xff' EMPTY= ls"),
            json!([
                {"name": "EMPTY", "value": ""}, {"name": "HOME"},
                {"name": "PATH", "value": "/usr/bin:/bin:/x"}, {"name": "Z", "value": r"a=\xff"},
            ])
        );
        assert_eq!(difference(host, "env -i /bin/true"), json!([{"name": "HOME"}, {"name": "PATH"}]));
        assert_eq!(difference(host, "A=1 sh -c ls"), json!([{"name": "A", "value": "1"}]));
    });
}

/// The dynamic loader takes the last of two values, and `getenv` the first.
#[test]
fn a_variable_that_is_given_twice_is_shown_twice() {
    each_user(|host| {
        host.build_launcher();
        assert_eq!(
            difference(host, "./launch twice /bin/true PATH=/x"),
            json!([{"name": "PATH", "value": "/usr/bin:/bin"}, {"name": "PATH", "value": "/x"}])
        );
    });
}

#[test]
fn a_shells_bookkeeping_is_left_out() {
    each_user(|host| {
        install(&host.path("folder/script"), "#!/bin/bash\ncd /; ls; :");
        std::os::unix::fs::symlink("folder", host.path("link")).unwrap();
        let scripts = [
            "ls",
            "cd /usr; cd lib; ls; :",
            "cd link; ls",
            "sh -c 'bash -c \"zsh -fc ls; :\"'",
            "folder/script",
        ];
        for script in scripts {
            assert_eq!(difference(host, script), Value::Null, "{script}");
        }
    });
}

#[test]
fn a_value_that_no_shell_would_keep_is_shown_under_those_names_too() {
    each_user(|host| {
        for (name, value) in
            [("PWD", "/etc"), ("OLDPWD", "$(x)"), ("SHLVL", "a[$(x)]"), ("_", "-x"), ("LOGNAME", "another")]
        {
            let shown = difference(host, &format!("env '{name}={value}' ls"));
            assert_eq!(shown, json!([{"name": name, "value": value}]));
        }
    });
}
