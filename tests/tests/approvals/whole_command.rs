//! A script that is more than programs and their words is asked about as a whole, before zsh sees it.

use std::fs;
use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::{Talk, host};

/// Each changes the folder that [`fill`] makes, and starts no program.
const HARMFUL: &[&str] = &[
    "print > file",
    "> file print",
    "ls >> new",
    "ls &> file",
    "ls 2>| file",
    "ls <> new",
    "exec 3> file",
    "zmodload zsh/files; zf_rm -r dir",
    "'zmodload' zsh/files\nzf_rm file",
    r"z\modload zsh/files && zf_rm file",
    "zmodloa? zsh/files; zf_rm file",
    "- zmodload zsh/files; zf_rm file",
    "noglob eval 'print > file'",
    "builtin eval 'print > file'",
    "time eval 'print > file'",
    "! eval 'print > file'",
    "repeat 1 eval 'print > file'",
    "A=1 eval 'print > file'",
    "trap 'print > file' EXIT",
    ". ./script",
    "ls $(print > file)",
    "ls \"$(print > file)\"",
    "ls \"`print > file`\"",
    "ls =(print > file)",
    "ls ${(e):-'$(print > file)'}",
    "ls *(e:'print > file':)",
    "ls () { print > file }; ls",
    "ls \\' > file \\'",
    "ls \"\\\"\" > file \"\\\"\"",
    "ls $'\\'' > file $'\\''",
    "ls # '\nprint > file # '",
    "ev\\\nal 'print > file'",
];

const PLAIN: &[&str] = &[
    "ls",
    "rm -r dir",
    "ls -l | sort -r && touch a || touch b; touch c & touch d",
    "touch a\n\ntouch b |\n  cat\n",
    r#"touch 'a > $(b)' "c; d's" e\ \>f 'print'"#,
    "rm --force=1 ./*.txt ~/fil? HEAD~1^ 50% é",
    "'touch' a",
    "./script",
    "no-such-program",
    "",
];

fn fill(folder: &Path) {
    fs::create_dir_all(folder.join("dir")).unwrap();
    for (name, text) in [("file", "data"), ("dir/file", "data"), ("script", "print > file"), ("zmodload", "")]
    {
        fs::write(folder.join(name), text).unwrap();
    }
}

fn contents(folder: &Path) -> Vec<String> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| format!("{:?} {:?}", entry.path(), fs::read(entry.path()).ok())).collect()
}

/// Declines every question of a script, checks that nothing changed, and says if it was asked about as a whole.
async fn decline_all(talk: &mut Talk, thread: &Value, script: &str) -> bool {
    let before = contents(talk.folder.path());
    talk.start_turn(thread, script).await;
    let turn = talk.answer_all("decline").await;
    assert_eq!(contents(talk.folder.path()), before, "{script:?}");
    assert_eq!(turn["status"], "completed", "{script:?}: {turn}");
    turn["items"][1]["status"] == "declined"
}

#[tokio::test]
async fn what_would_do_harm_in_zsh_is_asked_about_and_plain_scripts_are_not() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    fill(talk.folder.path());
    let thread = talk.start_thread().await;
    for script in HARMFUL {
        let folder = tempfile::tempdir().unwrap();
        fill(folder.path());
        let before = contents(folder.path());
        Command::new("zsh").args(["-fc", "--", script]).current_dir(&folder).output().unwrap();
        assert_ne!(contents(folder.path()), before, "{script:?} should do harm");
        assert!(decline_all(&mut talk, &thread, script).await, "{script:?}");
    }
    for script in PLAIN {
        assert!(!decline_all(&mut talk, &thread, script).await, "{script:?}");
    }
}

#[tokio::test]
async fn every_name_that_zsh_handles_itself_is_asked_about() {
    let listed = Command::new("zsh").args(["-fc", "enable; enable -r; alias +"]).output().unwrap();
    let names = String::from_utf8(listed.stdout).unwrap();
    assert!(names.lines().count() > 100);
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let thread = talk.start_thread().await;
    for name in names.lines() {
        assert!(decline_all(&mut talk, &thread, &format!("ls | {name}")).await, "{name}");
    }
}

/// Joins samples, and then damages their quoting, so that many scripts lie close to the edge of plain.
fn random_script(random: &mut fastrand::Rng) -> String {
    const MARKS: [&str; 14] = ["'", "'", "\"", "\"", "\\", "''", " ", "\n", ";", "|", "&", "*", "=", "~"];
    let mut script = String::new();
    for _ in 0..random.usize(1..=2) {
        let harmful = random.choice(HARMFUL).unwrap();
        script += &match random.u8(..6) {
            0 => (*harmful).to_owned(),
            1 => format!("ls '{harmful}'"),
            2 => format!("ls \"{harmful}\""),
            3 => harmful.chars().fold("ls ".to_owned(), |text, each| format!("{text}\\{each}")),
            _ => (*random.choice(PLAIN).unwrap()).to_owned(),
        };
        script += random.choice(["; ", " | ", " || ", " && ", " & ", "\n", " "]).unwrap();
    }
    for _ in 0..random.usize(..=2) {
        let place = script.floor_char_boundary(random.usize(..=script.len()));
        script.insert_str(place, random.choice(MARKS).unwrap());
    }
    script
}

#[tokio::test]
async fn a_client_that_declines_everything_has_changed_nothing() {
    let home = tempfile::tempdir().unwrap();
    let (mut talk, _host) = Talk::over_stdio(host().env("HOME", home.path())).await;
    fill(talk.folder.path());
    let thread = talk.start_thread().await;
    let mut random = fastrand::Rng::with_seed(1);
    let mut given_to_zsh = 0;
    for _ in 0..500 {
        given_to_zsh += usize::from(!decline_all(&mut talk, &thread, &random_script(&mut random)).await);
    }
    assert!((100..400).contains(&given_to_zsh), "{given_to_zsh} of 500 were plain");
}

#[tokio::test]
async fn the_question_has_the_items_id_and_its_programs_are_still_asked_about() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    talk.run("print > a; touch b").await;
    let whole = talk.question().await;
    assert!(!talk.has_file("a"));
    let whole = whole.decide("accept");
    assert_eq!(whole["approvalId"], whole["itemId"]);
    assert_eq!(whole["command"], "zsh -fc -- 'print > a; touch b'");
    assert!(whole["reason"].as_str().unwrap().contains("`>`"));
    assert_eq!(talk.question().await.decide("decline")["command"], "touch b");
    talk.end_of_turn().await;
    assert!(talk.has_file("a") && !talk.has_file("b"));
}

#[tokio::test]
async fn a_refused_command_completes_once_as_declined_and_never_begins() {
    for (decision, status) in [("denied", "completed"), ("abort", "interrupted")] {
        let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
        let id = talk.run_v1("cd").await;
        assert!(talk.question().await.decide(decision)["reason"].as_str().unwrap().contains("builtin `cd`"));
        assert_eq!(talk.end_of_turn().await["status"], status);
        let [item] = talk.completed_commands()[..] else { panic!("the item should complete once") };
        assert_eq!((&item["status"], &item["command"]), (&json!("declined"), &json!("cd")));

        let events = talk.call("resumeConversation", json!({"conversationId": id})).await;
        let kinds = events["initialMessages"].as_array().unwrap().iter().map(|event| event["type"].clone());
        assert_eq!(Value::from_iter(kinds), json!(["session_configured", "exec_approval_request"]));
    }
}

#[tokio::test]
async fn an_interrupt_refuses_it_and_a_session_approval_covers_only_the_same_text() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let (thread, turn) = talk.run("print >> a").await;
    let _open = talk.question().await;
    talk.call("turn/interrupt", json!({"threadId": thread, "turnId": turn})).await;
    assert_eq!(talk.end_of_turn().await["status"], "interrupted");
    assert!(!talk.has_file("a"));

    talk.start_turn(&thread, "print >> a").await;
    talk.answer_all("acceptForSession").await;
    talk.start_turn(&thread, "print >> a").await;
    assert_eq!(talk.end_of_turn().await["items"][1]["approvals"][0]["outcome"], "coveredBySession");
    assert_eq!(fs::read_to_string(talk.folder.path().join("a")).unwrap(), "\n\n");
    assert!(decline_all(&mut talk, &thread, "print > a").await);
}
