//! Markdown for every output that has docs. A source's names and docs are escaped, so they cannot inject markup.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use crate::contract::{Text, words};
use crate::escape::is_control;

/// Lists are nested up to this depth, and deeper items become paragraphs. Each level indents all that is inside it.
const DEEPEST_LIST: usize = 16;

/// `text` on one line, with nothing in it read as markup.
pub fn text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_inside_word = || {
            text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        if matches!(c, '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '#' | '$')
            || (c == '_' && !is_inside_word())
        {
            escaped.push('\\');
        }
        escaped.push(if is_control(c) { ' ' } else { c });
    }
    escaped
}

/// The length and patterns of a string, each as a phrase.
pub fn text_constraints(text: &Text) -> impl Iterator<Item = String> {
    let patterns = text.patterns.iter().map(|pattern| format!("matching {}", code(pattern.source())));
    words::count(text.min_length, text.max_length, "character").into_iter().chain(patterns)
}

pub fn code(text: &str) -> String {
    let mut visible = String::from(if text.is_empty() { "\"\"" } else { "" });
    text.chars()
        .for_each(|c| if is_control(c) { visible.extend(c.escape_default()) } else { visible.push(c) });
    let text = visible;
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    let text = text.trim_end().replace(|c: char| is_control(c) && !matches!(c, '\n' | '\t'), " ");
    format!("{fence}{language}\n{text}\n{fence}")
}

/// An item of a bulleted list. `blocks` may have several lines.
pub fn item(blocks: &str) -> String {
    item_after("- ", blocks)
}

fn item_after(marker: &str, blocks: &str) -> String {
    let indent = " ".repeat(marker.len());
    let lines =
        blocks.lines().map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") });
    format!("{marker}{}", lines.collect::<Vec<_>>().join("\n").trim_start())
}

/// A source's docs, with their paragraphs, lists, tables, code, emphasis and web links. So that they cannot affect
/// the page around them, HTML becomes text, an image its description, and a heading a bold paragraph. Each block of
/// code gets `language`.
pub fn safe(markdown: &str, language: &str) -> String {
    let mut writer = MarkdownWriter { open: vec![Vec::new()], language, ..MarkdownWriter::default() };
    TextMergeStream::new(Parser::new_ext(markdown, Options::ENABLE_TABLES))
        .for_each(|event| writer.take(event));
    writer.end_paragraph();
    writer.open.concat().join("\n\n")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[derive(Default)]
struct MarkdownWriter<'a> {
    language: &'a str,
    /// The finished blocks of the docs, and of each list, item, table and row that is open.
    open: Vec<Vec<String>>,
    paragraph: String,
    code: Option<String>,
    link: Option<String>,
    /// The first number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// How many lists are open inside the deepest one that is kept.
    flattened_lists: usize,
    is_in_table: bool,
}

impl MarkdownWriter<'_> {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => match &mut self.code {
                Some(code) => code.push_str(&words),
                None if self.link.is_some() => self.paragraph += &text(&words),
                None => self.paragraph += &with_autolinks(&words),
            },
            Event::Code(words) => {
                // Two spans with nothing between them would be read as one that ends elsewhere.
                let gap = if self.paragraph.ends_with('`') { " " } else { "" };
                let span = if self.is_in_table { code(&words).replace('|', "\\|") } else { code(&words) };
                self.paragraph += &format!("{gap}{span}");
            }
            Event::SoftBreak | Event::HardBreak => self.paragraph.push(' '),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.paragraph += "*",
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.paragraph += "**",
            Event::Start(Tag::Link { dest_url, .. }) if is_web_address(&dest_url) => {
                self.paragraph += if self.paragraph.ends_with('!') { " [" } else { "[" };
                self.link = Some(dest_url.into_string());
            }
            Event::End(TagEnd::Link) => {
                self.paragraph.extend(self.link.take().map(|url| format!("](<{url}>)")))
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Image) => {}
            Event::End(TagEnd::TableCell) => {
                let cell = std::mem::take(&mut self.paragraph);
                self.push(Some(cell));
            }
            Event::End(TagEnd::Heading(_))
                if !self.paragraph.trim().is_empty() && !self.paragraph.contains('*') =>
            {
                self.paragraph = format!("**{}**", self.paragraph.trim());
                self.end_paragraph();
            }
            block => {
                self.end_paragraph();
                self.take_block(block);
            }
        }
    }

    fn take_block(&mut self, event: Event<'_>) {
        let block = match event {
            Event::Start(Tag::CodeBlock(_)) => return self.code = Some(String::new()),
            Event::Start(Tag::List(_)) if self.lists.len() == DEEPEST_LIST => {
                return self.flattened_lists += 1;
            }
            Event::End(TagEnd::List(_)) if self.flattened_lists > 0 => return self.flattened_lists -= 1,
            Event::Start(Tag::Item) | Event::End(TagEnd::Item) if self.flattened_lists > 0 => return,
            Event::Start(
                tag @ (Tag::List(_) | Tag::Item | Tag::Table(_) | Tag::TableHead | Tag::TableRow),
            ) => {
                self.is_in_table = !matches!(tag, Tag::List(_) | Tag::Item);
                if let Tag::List(first) = tag {
                    self.lists.push(first);
                }
                return self.open.push(Vec::new());
            }
            Event::End(TagEnd::CodeBlock) => self.code.take().map(|code| code_block(self.language, &code)),
            Event::End(TagEnd::Item) => self.open.pop().map(|blocks| blocks.join("\n\n")),
            Event::End(TagEnd::List(_)) => {
                let first = self.lists.pop().flatten();
                let marker = |index| first.map_or("- ".to_owned(), |first| format!("{}. ", first + index));
                let items = self.open.pop().into_iter().flatten().zip(0..);
                Some(
                    Vec::from_iter(items.map(|(blocks, index)| item_after(&marker(index), &blocks)))
                        .join("\n"),
                )
            }
            Event::End(TagEnd::TableHead) => self
                .open
                .pop()
                .map(|cells| format!("| {} |\n|{}", cells.join(" | "), "---|".repeat(cells.len()))),
            Event::End(TagEnd::TableRow) => self.open.pop().map(|cells| format!("| {} |", cells.join(" | "))),
            Event::End(TagEnd::Table) => {
                self.is_in_table = false;
                self.open.pop().map(|rows| rows.join("\n"))
            }
            _ => None,
        };
        self.push(block);
    }

    fn end_paragraph(&mut self) {
        let mut paragraph = std::mem::take(&mut self.paragraph).trim().to_owned();
        // Only at its start can these open a list.
        let digits = paragraph.bytes().take_while(u8::is_ascii_digit).count();
        if paragraph[digits..].starts_with(if digits == 0 { ['-', '+'] } else { ['.', ')'] }) {
            paragraph.insert(digits, '\\');
        }
        self.push(Some(paragraph).filter(|paragraph| !paragraph.is_empty()));
    }

    fn push(&mut self, block: Option<String>) {
        if let Some(blocks) = self.open.last_mut() {
            blocks.extend(block);
        }
    }
}

/// `prose` as text, with each bare web address as a link. rustdoc warns about one that is not.
fn with_autolinks(mut prose: &str) -> String {
    let mut output = String::new();
    while let Some(start) = prose.match_indices("http").map(|(at, _)| at).find(|&at| has_scheme(&prose[at..]))
    {
        let rest = &prose[start..];
        let end = rest.find(|c: char| c.is_whitespace() || is_control(c) || "<>()[]\"`\\|".contains(c));
        let address =
            rest[..end.unwrap_or(rest.len())].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']);
        output += &format!("{}<{address}>", text(&prose[..start]));
        prose = &rest[address.len()..];
    }
    output + &text(prose)
}

fn has_scheme(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

fn is_web_address(url: &str) -> bool {
    let is_plain = |c: char| !is_control(c) && !"<>\\`|".contains(c);
    has_scheme(url) && url.chars().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn docs_keep_their_prose() {
        let prose = "One *two* `a|b`\n[site](https://example.com).\n\n* x\n  * y\n\n~~~\nlet z;\n~~~";
        assert_eq!(
            safe(prose, ""),
            "One *two* `a|b` [site](<https://example.com>).\n\n- x\n\n  - y\n\n```\nlet z;\n```"
        );
    }

    #[test]
    fn numbered_lists_and_tables_are_kept() {
        let prose = "3. a_b\n4. see https://example.com/a_b.\n\n| x | y |\n|---|---|\n| `a\\|b` |  |";
        assert_eq!(safe(prose, ""), prose.replace("https://example.com/a_b", "<https://example.com/a_b>"));
    }

    #[test]
    fn lists_are_nested_only_to_a_limit() {
        let docs = format!("{}a\n\nb", "- ".repeat(100_000));
        assert_eq!(safe(&docs, ""), format!("{}a\n\nb", "- ".repeat(DEEPEST_LIST)));
    }

    #[test]
    fn no_docs_or_name_becomes_markup_or_swallows_what_follows() {
        let pieces = "<script>,<!--,```,~~~,`,``,\n,\n\n,\r,# ,===,---,- ,1. ,    ,> ,!,[,],](javascript:x),\
            ](https://a/),![,\\,*,**,&lt;,x,: ,|,\n|-|\n,https://a,_";
        let pieces: Vec<_> = pieces.split(',').collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let source: String =
                (0..random.usize(1..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let page = format!("{}\n\n{}\n\n# end", item(&format!("a {}", code(&source))), safe(&source, ""));
            let mut headings = 0;
            for event in Parser::new_ext(&page, Options::ENABLE_TABLES) {
                match event {
                    Event::Start(Tag::Heading { .. }) => headings += 1,
                    Event::Start(Tag::Link { dest_url, .. }) => assert!(is_web_address(&dest_url), "{page}"),
                    Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => {
                        panic!("{page}")
                    }
                    _ => {}
                }
            }
            assert_eq!(headings, 1, "{source:?} gave {page}");
        }
    }
}
