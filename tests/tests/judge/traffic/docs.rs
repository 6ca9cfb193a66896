//! Runs the commands of docs/recordings.md. `UPDATE_DOCS=1` writes their real output into the page.

use std::fs;
use std::process::Command;

use wiredrift_tests::{program, repository};

#[test]
fn every_command_of_the_page_prints_what_it_shows() {
    let path = repository().join("docs/recordings.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(repository().join("schema"), folder.path().join("schema")).unwrap();
    let run = |line: &str| {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("wiredrift() {{ \"$0\" \"$@\"; }}; {line} 2>&1"));
        let output = shell.arg(program("wiredrift")).current_dir(&folder).output().unwrap();
        format!("$ {line}\n{}", String::from_utf8(output.stdout).unwrap())
    };
    let replay = |part: &str| match part.strip_prefix("console\n") {
        Some(block) => {
            "console\n".to_owned()
                + &block.lines().filter_map(|l| l.strip_prefix("$ ")).map(run).collect::<String>()
        }
        None => part.to_owned(),
    };
    let real = page.split("```").map(replay).collect::<Vec<_>>().join("```");
    assert!(real.contains("error[invalid-message]"), "{real}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, real).unwrap();
    }
    pretty_assertions::assert_eq!(page, real);
}
