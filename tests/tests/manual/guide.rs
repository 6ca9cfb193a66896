//! Plays a page of steps in a folder. `UPDATE_DOCS=1` writes the real output into the page.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use wiredrift_tests::write_file;
use wiredrift_tests::{outside_ci, program, repository, scratch};

/// Runs the steps of the page at `path`, and compares their output with what the page shows.
///
/// A `console` block is typed, and a `diff` is applied. Any other is saved. The file is `src/lib.rs`, unless
/// the fence names one, as in `toml file=wiredrift.toml`. An `sh` block is left to a test of its own.
pub fn play(path: &str, folder: &Path) {
    let _turn = scratch::turn();
    let path = repository().join(path);
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (mut real, mut copied) = (String::new(), 0);
    for (fence, range) in blocks(&page) {
        let text = &page[range.clone()];
        let (language, file) = fence.split_once(" file=").unwrap_or((&fence, "src/lib.rs"));
        let file = folder.join(file);
        match language {
            "json" | "rust" | "toml" | "ts" | "yaml" => write_file(&file, text),
            "diff" => write_file(&file, &patch(&fs::read_to_string(&file).unwrap(), text)),
            "console" => {
                real += &page[copied..range.start];
                copied = range.end;
                for line in text.lines().filter_map(|line| line.strip_prefix("$ ")) {
                    real += &format!("$ {line}\n");
                    real.extend(run(folder, line).lines().map(without_commit_id));
                }
            }
            "sh" => {}
            other => panic!("no step is written in {other}"),
        }
    }
    assert!(copied > 0, "{} has no console block", path.display());
    real += &page[copied..];
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, &real).unwrap();
    }
    pretty_assertions::assert_eq!(page, real);
}

/// Every page of the manual, with its text.
pub fn all_pages() -> Vec<(PathBuf, String)> {
    let files = run(repository(), "ls *.md docs/*.md examples/*/README.md");
    let paths = files.lines().map(|file| repository().join(file));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The language and the text of each fenced block.
pub fn blocks(page: &str) -> Vec<(String, std::ops::Range<usize>)> {
    let events: Vec<_> = Parser::new(page).into_offset_iter().collect();
    let block = |pair: &[(Event, std::ops::Range<usize>)]| match pair {
        [(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _), (Event::Text(_), text)] => {
            Some((language.to_string(), text.clone()))
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

/// What a line typed into a shell prints. Its exit code must agree with that.
pub fn run(folder: &Path, line: &str) -> String {
    let tool = program("wiredrift");
    let mut shell = outside_ci("bash");
    shell.args(["-o", "pipefail", "-c", &format!("PATH=$0:$PATH; {line}")]);
    shell.arg(tool.parent().unwrap()).current_dir(folder);
    shell.env("GIT_CONFIG_GLOBAL", "/dev/null");
    for role in ["AUTHOR", "COMMITTER"] {
        shell
            .env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    let output = shell.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let code =
        i32::from(printed.lines().any(|line| line.starts_with("incompatible") || line.starts_with("error")));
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
