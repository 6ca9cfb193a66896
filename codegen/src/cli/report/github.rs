//! Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request.

use std::path::{Path, PathBuf};

use super::{Entry, text};
use crate::cli::paths::resolved;
use crate::escape::for_log;
use crate::finding::Level;

/// One line, such as `::error file=a.json,line=3,title=error[changed]::…`.
pub fn annotation(entry: &Entry) -> String {
    let finding = &entry.finding;
    let kind = match finding.level {
        _ if entry.fails => "error",
        Level::Note => "notice",
        _ => "warning",
    };
    let file = finding.file.as_ref().map(|file| format!("file={}", property(&in_repository(file))));
    let line = finding.line.map(|line| format!("line={line}"));
    let title = format!("title={}", property(&format!("{}[{}]", finding.level, finding.rule)));
    let properties: Vec<_> = file.into_iter().chain(line).chain([title]).collect();
    format!("::{kind} {}::{}\n", properties.join(","), data(text::body(entry).trim_end()))
}

/// An annotation about the whole run.
pub fn remark(kind: &str, title: &str, text: &str) -> String {
    format!("::{kind} title={}::{}\n", property(title), data(text.trim_end()))
}

/// GitHub finds a file by its path from the top of the repository, whatever the step's directory is.
fn in_repository(file: &str) -> String {
    let path = resolved(Path::new(file));
    let top = path.ancestors().find(|folder| folder.join(".git").exists());
    let path = top.and_then(|top| path.strip_prefix(top).ok()).map_or(PathBuf::from(file), Path::to_owned);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    for_log(&data(text)).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Finding;

    #[test]
    fn names_and_messages_stay_inside_the_annotation() {
        let finding = Finding::new(Level::Error, "changed", "100%\n::stop-commands::x");
        let finding = Finding { file: Some("/a,b::c%\n.json".into()), line: Some(3), ..finding };
        assert_eq!(
            annotation(&finding.into()),
            "::error file=/a%2Cb%3A%3Ac%25%0A.json,line=3,title=error[changed]::\
             100%25%0A   | ::stop-commands::x%0A  --> /a,b::c%25%0A   | .json:3\n"
        );
    }
}
