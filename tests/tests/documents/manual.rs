//! Runs what the manual shows. `UPDATE_DOCS=1` writes the real output into the guide.

use std::fs;
use std::path::Path;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use wiredrift_tests::{program, repository, scratch_target, wiredrift};

/// The language and the text of each fenced block.
fn blocks(page: &str) -> Vec<(String, std::ops::Range<usize>)> {
    let events: Vec<_> = Parser::new(page).into_offset_iter().collect();
    let block = |pair: &[(Event, std::ops::Range<usize>)]| match pair {
        [(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _), (Event::Text(_), text)] => {
            Some((language.to_string(), text.clone()))
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A crate called `approvals` with all but its `lib.rs`, in a new git repository.
fn new_crate(folder: &Path) {
    let rpc = serde_json::to_string(&repository().join("rpc")).unwrap();
    let manifest = format!(
        "[package]\nname = \"approvals\"\nedition = \"2024\"\n[workspace]\n[dependencies]\nschemars = \"1\"\n\
         serde = {{ version = \"1\", features = [\"derive\"] }}\n\
         wiredrift-rpc = {{ path = {rpc}, features = [\"export\"] }}\n[profile.dev]\ndebug = false\n"
    );
    write(&folder.join("Cargo.toml"), &manifest);
    fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    write(&folder.join(".gitignore"), "target\n");
    run(folder, "git init -q -b main");
}

/// What a line typed into a shell prints. Its exit code must agree with that.
fn run(folder: &Path, line: &str) -> String {
    let tool = program("wiredrift", "wiredrift");
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("wiredrift() {{ \"$0\" \"$@\"; }}; {line}")).arg(tool).current_dir(folder);
    shell.env("CARGO_TARGET_DIR", scratch_target()).env("GIT_CONFIG_GLOBAL", "/dev/null");
    for role in ["AUTHOR", "COMMITTER"] {
        shell
            .env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    let output = shell.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let code = i32::from(printed.lines().any(|line| line.starts_with("incompatible")));
    assert_eq!(
        output.status.code(),
        Some(code),
        "{line}\n{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    printed
}

/// Applies hunks that are found by their text, and parted by `@@` lines.
fn patch(source: &str, diff: &str) -> String {
    diff.split("@@\n").fold(source.to_owned(), |source, hunk| {
        let side = |other| {
            let lines = hunk.lines().filter(|line| !line.starts_with(other));
            lines.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect::<String>()
        };
        assert_eq!(source.matches(&side('+')).count(), 1, "{hunk}does not fit one place of\n{source}");
        source.replace(&side('+'), &side('-'))
    })
}

/// Commit ids differ from run to run.
fn without_commit_id(line: &str) -> String {
    let is_id = |text: &str| text.len() == 7 && text.chars().all(|c| c.is_ascii_hexdigit());
    match line.split(['(', ')']).find(|part| is_id(part)) {
        Some(id) => line.replace(id, "1a2b3c4") + "\n",
        None => format!("{line}\n"),
    }
}

#[test]
fn every_step_of_the_guide_prints_what_it_shows() {
    let path = repository().join("docs/evolving.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("src/lib.rs");
    new_crate(folder.path());

    let (mut real, mut copied) = (String::new(), 0);
    for (language, range) in blocks(&page) {
        let text = &page[range.clone()];
        match language.as_str() {
            "rust" => write(&source, text),
            "diff" => write(&source, &patch(&fs::read_to_string(&source).unwrap(), text)),
            "console" => {
                real += &page[copied..range.start];
                copied = range.end;
                for line in text.lines().filter_map(|line| line.strip_prefix("$ ")) {
                    real += &format!("$ {line}\n");
                    real.extend(run(folder.path(), line).lines().map(without_commit_id));
                }
            }
            other => panic!("no step is written in {other}"),
        }
    }
    real += &page[copied..];
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, &real).unwrap();
    }
    pretty_assertions::assert_eq!(page, real);
}

fn reference() -> String {
    fs::read_to_string(repository().join("docs/reference.md")).unwrap()
}

#[test]
fn the_reference_names_every_key_of_a_protocol_and_every_flag() {
    let (page, folder) = (reference(), tempfile::tempdir().unwrap());
    for (table, prefix) in [("protocols.p", ""), ("protocols.p.breaking", "breaking.")] {
        write(&folder.path().join("wiredrift.toml"), &format!("[{table}]\nunknown = 1"));
        let error = String::from_utf8(wiredrift().arg("check").current_dir(&folder).output().unwrap().stderr)
            .unwrap();
        let keys = error.split_once("expected one of").unwrap().1.split('`').skip(1).step_by(2);
        for key in keys.filter(|key| *key != "breaking") {
            assert!(page.contains(&format!("| `{prefix}{key}` |")), "{key}");
        }
    }
    for command in ["generate", "breaking"] {
        let help = String::from_utf8(wiredrift().args([command, "-h"]).output().unwrap().stdout).unwrap();
        for flag in
            help.lines().filter_map(|line| line.split_whitespace().next()).filter(|w| w.starts_with("--"))
        {
            assert!(page.contains(&format!("`{flag}")), "{flag}");
        }
    }
}

#[test]
fn the_files_in_the_reference_are_read_as_written() {
    let (page, folder) = (reference(), tempfile::tempdir().unwrap());
    let files: Vec<_> = blocks(&page).into_iter().map(|(_, range)| &page[range]).collect();
    write(&folder.path().join("wiredrift.toml"), files[0]);
    let error =
        String::from_utf8(wiredrift().arg("check").current_dir(&folder).output().unwrap().stderr).unwrap();
    assert!(error.contains("protocol/Cargo.toml"), "the config is taken, and its crate looked for: {error}");

    write(&folder.path().join("accepted.toml"), files[1]);
    write(&folder.path().join("any.json"), "{}");
    let report =
        run(folder.path(), "wiredrift breaking any.json --against any.json --accepted accepted.toml");
    assert!(report.contains("accepted-break-stale"), "{report}");
}
