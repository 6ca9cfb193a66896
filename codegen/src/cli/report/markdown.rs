//! A report as Markdown, for a comment on a pull request, a job summary or release notes.

use super::example::wrapped;
use super::{Entry, Table, count, text};
use crate::emit::docs;
use crate::escape::for_log;
use crate::finding::Level;

/// The longest comment that GitHub takes is this many characters, so this many bytes always fit.
const LONGEST_REPORT: usize = 65_536;
/// The room that is kept for headings, and for the count of what is left out.
const RESERVED: usize = 2_000;
/// The bytes for the tables, and for the other lines that are not findings.
const LONGEST_PART: usize = 12_000;
/// The characters of one message or name, and the bytes of one example.
const LONGEST_TEXT: usize = 2_000;
/// A longer list is folded. This many findings get their details before any note is listed.
const SHORT_LIST: usize = 10;

/// A report that is being collected, since its verdict comes first.
#[derive(Default)]
pub struct Markdown {
    pub verdict: Option<String>,
    pub lines: Vec<String>,
    pub tables: Vec<Table>,
    items: Vec<Item>,
}

struct Item {
    section: Section,
    headline: String,
    details: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Open(Level),
    Accepted,
    Notes,
}

/// The order in which the parts of findings get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Importance {
    Headline,
    FirstDetails,
    Note,
    LaterDetails,
    NoteDetails,
}

impl Markdown {
    pub fn add(&mut self, entry: &Entry) {
        let finding = &entry.finding;
        let section = match finding.level {
            _ if entry.accepted.is_some() => Section::Accepted,
            Level::Note => Section::Notes,
            level => Section::Open(level),
        };
        // A message names its type, but not its file or protocol.
        let place = if finding.file.is_some() { text::place(finding) } else { Some(entry.protocol.clone()) };
        let place = place.filter(|place| !place.is_empty()).map(|place| format!(" in {}", code(&place)));
        let reason = entry.accepted.as_ref().map(|reason| format!("\n  - Accepted: {}", inline(reason)));
        let [place, reason] = [place, reason].map(Option::unwrap_or_default);
        let headline = format!("- **{}**{place}: {}{reason}\n", finding.rule, inline(&finding.message));

        let mut details = String::new();
        if let Some(affects) =
            finding.affects.as_deref().filter(|all| !all.is_empty() && !text::is_one_line(entry))
        {
            details += &format!("  - Affects: {}\n", text::affected(affects, code));
        }
        details.extend(finding.help.iter().map(|help| format!("  - Help: {}\n", inline(help))));
        let example = finding.example.as_ref().map(|example| ("json", wrapped(example)));
        for (language, block) in example.into_iter().chain(entry.diff.clone().map(|diff| ("diff", diff))) {
            let lines = Vec::from_iter(block.lines().map(|line| for_log(line).into_owned()));
            let (lines, left_out) = within(lines.iter().map(|line| format!("{line}\n")), LONGEST_TEXT);
            let block = if left_out == 0 {
                lines
            } else {
                format!("{lines}… and {}", count(left_out, "more line"))
            };
            details.extend(docs::code_block(language, &block).lines().map(|line| format!("  {line}\n")));
        }
        self.items.push(Item { section, headline, details });
    }

    pub fn finish(mut self) -> String {
        let mut page =
            String::from_iter(self.verdict.iter().map(|verdict| format!("### {}\n\n", inline(verdict))));
        let (lines, left_out) =
            within(self.lines.iter().map(|line| format!("- {}\n", inline(line))), LONGEST_PART);
        page += &lines;
        page.extend((left_out > 0).then(|| format!("- and {}\n", count(left_out, "more line"))));
        page.extend((!lines.is_empty()).then_some('\n'));
        page.extend(self.tables.iter().map(table));

        self.items.sort_by_key(|item| item.section);
        let (left_out, shortened) = self.cut_to(LONGEST_REPORT.saturating_sub(page.len() + RESERVED));
        for items in self.items.chunk_by(|a, b| a.section == b.section) {
            let title = format!("{} ({})", title(items[0].section), items.len());
            let list: String = items.iter().flat_map(|item| [&*item.headline, &*item.details]).collect();
            page += &match items.len() {
                _ if list.is_empty() => continue,
                ..=SHORT_LIST => format!("#### {title}\n\n{list}\n"),
                _ => folded(&title, &list),
            };
        }
        let cuts =
            [(left_out, ""), (shortened, "the details of ")].into_iter().filter(|(number, _)| *number > 0);
        let cuts = Vec::from_iter(cuts.map(|(number, what)| format!("{what}{}", count(number, "finding"))));
        if !cuts.is_empty() {
            page += &format!("Left out for length: {}. `--format text` has them all.\n", cuts.join(", and "));
        }
        page.truncate(page.trim_end().len());
        page + "\n"
    }

    /// Empties what does not fit in `room` bytes. Counts the findings that are left out, and those that lose details.
    fn cut_to(&mut self, mut room: usize) -> (usize, usize) {
        let mut parts = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let is_note = item.section == Section::Notes;
            let (headline, details) = match index {
                _ if is_note => (Importance::Note, Importance::NoteDetails),
                ..SHORT_LIST => (Importance::Headline, Importance::FirstDetails),
                _ => (Importance::Headline, Importance::LaterDetails),
            };
            parts.extend([(headline, index, true), (details, index, false)]);
        }
        parts.sort_by_key(|(importance, ..)| *importance);
        let (mut left_out, mut shortened) = (0, 0);
        for (_, index, is_headline) in parts {
            let item = &mut self.items[index];
            let size = if is_headline { item.headline.len() } else { item.details.len() };
            if size <= room {
                room -= size;
                continue;
            }
            // Nothing less important may take the room that is left.
            room = 0;
            item.details.clear();
            if is_headline {
                item.headline.clear();
                left_out += 1;
            } else {
                shortened += 1;
            }
        }
        (left_out, shortened)
    }
}

fn title(section: Section) -> &'static str {
    match section {
        Section::Open(Level::Error) => "Errors",
        Section::Open(Level::Break) => "Breaks",
        Section::Open(Level::Unknown) => "Undecided changes",
        Section::Open(Level::Lossy) => "Lossy changes",
        Section::Open(Level::Source) => "Source changes",
        Section::Accepted => "Accepted",
        Section::Open(Level::Note) | Section::Notes => "Notes",
    }
}

fn folded(title: &str, content: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{content}\n</details>\n\n")
}

fn table(table: &Table) -> String {
    let row = |(name, numbers): &(String, Vec<usize>)| {
        let name = if table.has_source_names { code(name).replace('|', "\\|") } else { docs::text(name) };
        let numbers = numbers.iter().map(|n| if *n == 0 { " |".into() } else { format!(" {n} |") });
        format!("| {name} |{}\n", String::from_iter(numbers))
    };
    let (rows, left_out) = within(table.rows.iter().map(row), LONGEST_PART);
    let rest = if left_out > 0 { format!("| and {left_out} more |\n") } else { String::new() };
    let (columns, rule) = (table.columns.join(" | "), "--:|".repeat(table.columns.len()));
    let whole = format!("| {} | {columns} |\n|---|{rule}\n{rows}{rest}", table.title);
    match table.rows.len() {
        ..=SHORT_LIST => whole + "\n",
        rows => folded(&format!("By {} ({rows})", table.title), &whole),
    }
}

/// The first lines that fit in `room` bytes, and how many others there are.
fn within(mut lines: impl Iterator<Item = String>, room: usize) -> (String, usize) {
    let mut kept = String::new();
    while let Some(line) = lines.next() {
        if kept.len() + line.len() > room {
            return (kept, 1 + lines.count());
        }
        kept += &line;
    }
    (kept, 0)
}

fn code(name: &str) -> String {
    docs::code(&one_line(name))
}

fn one_line(text: &str) -> String {
    for_log(&text::shortened(text, LONGEST_TEXT).replace('\n', "; ")).into_owned()
}

/// A message as text, with code where it has backticks. A name that has backticks of its own is still only text.
fn inline(message: &str) -> String {
    // GitHub finds mentions, references, addresses and emoji even in escaped text, but not in code.
    let is_active = |word: &str| {
        let lower = word.to_ascii_lowercase();
        word.contains(['@', '#'])
            || word.trim_end_matches(':').contains(':')
            || ["www.", "gh-"].iter().any(|start| lower.contains(start))
            || word.starts_with(':')
    };
    let line = one_line(message);
    let mut pieces = Vec::new();
    for (index, part) in line.split('`').enumerate() {
        if index % 2 == 1 {
            pieces.push((true, part));
            continue;
        }
        for word in part.split_inclusive(' ') {
            let (word, space) = word.split_at(word.trim_end_matches(' ').len());
            pieces.extend([(is_active(word), word), (false, space)]);
        }
    }
    // Two spans of code with nothing between them would be read as one that ends elsewhere.
    pieces.retain(|(_, piece)| !piece.is_empty());
    let run = |run: &[(bool, &str)]| {
        let joined: String = run.iter().map(|(_, piece)| *piece).collect();
        if run[0].0 { docs::code(&joined) } else { docs::text(&joined) }
    };
    pieces.chunk_by(|a, b| a.0 == b.0).map(run).collect()
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;
    use crate::finding::{Affected, Finding, Part};

    #[test]
    fn no_name_becomes_markup_or_a_mention_or_breaks_a_table() {
        let pieces = "<img> <!-- ``` ` `` \n \r # @a #1 | \\ * _ [ ](b) ! :x: https://a www.a.b &lt; x ~~ $ </details>";
        let pieces: Vec<_> = pieces.split(' ').chain([" "]).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3_000 {
            let name: String =
                (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let affected = Affected { method: name.clone(), sender: crate::Side::Client, part: Part::Params };
            let finding = Finding {
                affects: Some(vec![affected]),
                example: Some(name.clone().into()),
                help: Some(name.clone()),
                ..Finding::new(Level::Break, "rule", format!("`{name}` gained {name}"))
            };
            let mut report = Markdown { verdict: Some(format!("with {name}")), ..Markdown::default() };
            let rows = vec![(name.clone(), vec![7])];
            report.tables.push(Table { title: "method", columns: vec!["n"], rows, has_source_names: true });
            report.add(&Entry { protocol: name.clone(), diff: Some(name.clone()), ..finding.into() });
            let page = report.finish() + "\n# end";

            let (mut prose, mut is_in_code, mut tags) = (String::new(), false, Vec::new());
            for event in Parser::new_ext(
                &page,
                Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
            ) {
                match event {
                    Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
                    Event::End(TagEnd::CodeBlock) => is_in_code = false,
                    Event::Text(text) if !is_in_code => prose += &text,
                    Event::Start(tag) => tags.push(format!("{tag:?}").chars().take(4).collect::<String>()),
                    Event::Code(_) => prose += "_",
                    Event::Text(_) | Event::End(_) => {}
                    other => panic!("{other:?} in {page}"),
                }
            }
            let expected = "Head Tabl Tabl Tabl Tabl Tabl Tabl Tabl Head List Item Stro List Item Item Head";
            assert_eq!(tags.join(" "), expected, "{page}");
            assert!(
                prose.contains("_7") && !["@", "#", "://", "www.", ":x:"].iter().any(|s| prose.contains(s)),
                "{page}"
            );
        }
    }
}
