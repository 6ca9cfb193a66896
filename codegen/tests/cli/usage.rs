//! Help, completions, and how a report meets its reader.

use std::fs::File;

use crate::project::{Project, Run, shop};

#[test]
fn every_command_has_an_example_in_its_help() {
    let project = Project::empty();
    let help = project.run("--help").exits(0).stdout;
    let commands =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        commands.filter_map(|line| line.split_whitespace().next()).filter(|c| *c != "help").collect();
    assert!(commands.contains(&"breaking"), "{help}");
    for command in commands {
        let help = project.run(&format!("{command} --help")).exits(0).stdout;
        let (_, examples) = help.split_once("\nExample").expect(command);
        assert!(examples.contains(&format!("wiredrift {command}")), "{help}");
    }
}

#[test]
fn bash_completes_a_flag() {
    let project = Project::empty();
    project.write("completions", project.run("completions bash").exits(0).stdout);
    let typed = "COMP_WORDS=(wiredrift breaking --ag); COMP_CWORD=2; _wiredrift wiredrift --ag breaking";
    let mut bash = project.command("bash", "", &format!("-c '. ./completions; {typed}; echo $COMPREPLY'"));
    assert_eq!(Run::of(&mut bash).stdout, "--against\n");
}

#[test]
fn a_source_needs_an_output_and_an_output_a_source() {
    Project::new().run("generate shop.json").refuses(&["--schema"]);
    Project::new().run("generate --schema out").refuses(&["SOURCE"]);
}

#[test]
fn colour_is_only_for_a_terminal_or_on_request() {
    let project = Project::new();
    assert!(!project.run("check").stdout.contains('\x1b'));
    let forced = |arguments| Run::of(project.wiredrift("", arguments).env("CLICOLOR_FORCE", "1")).stdout;
    assert!(forced("check").contains('\x1b'));
    assert!(!forced("check --format github").contains('\x1b'));
}

#[test]
fn a_source_cannot_steer_the_terminal_or_the_runner() {
    let project = Project::new();
    project.write("old.json", shop().to_string().replace("order/cancel", r"\u001b[2J\r\n::error::%0A\u009b"));
    for (format, start) in [("text", "::"), ("github", "::error::")] {
        let run = project.run(&format!("breaking shop.json --against old.json --format {format}")).exits(1);
        assert!(!run.stdout.contains(|c: char| c.is_control() && c != '\n'), "{}", run.stdout);
        assert!(!run.stdout.lines().any(|line| line.trim_start().starts_with(start)), "{}", run.stdout);
    }
}

#[test]
fn a_closed_pipe_keeps_the_exit_code_and_a_full_disk_does_not() {
    let project = Project::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Run::of(project.wiredrift("", "check").stdout(writer)).exits(1).stderr, "");
    if cfg!(target_os = "linux") {
        let full = File::create("/dev/full").unwrap();
        Run::of(project.wiredrift("", "check").stdout(full)).refuses(&["cannot write the report"]);
    }
}

#[test]
fn a_run_that_fails_is_not_a_clean_json_report() {
    assert_eq!(Project::empty().verdicts("check", 2), ["error could-not-run"]);
}

#[test]
fn a_kind_overrides_what_the_content_suggests() {
    let project = Project::new();
    project.run("generate shop.json --kind plain --contract plain.json").exits(0);
    assert!(project.read("plain.json").contains("\"methods\": []"));
    project.write(
        "wiredrift.toml",
        "[protocols.shop]\nsource = \"shop.json\"\nkind = \"plain\"\ncontract = \"plain.json\"",
    );
    project.run("check").exits(0);
    project
        .run("generate shop.json --kind acp --contract acp.json")
        .refuses(&["an ACP schema", "a Codex bundle"]);
    project.run("validate shop.json --kind soap").refuses(&["openrpc"]);
}
