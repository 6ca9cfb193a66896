//! Pieces of Markdown in which a source's names and docs stay text.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// `text` on one line, with nothing in it read as markup.
pub fn text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if "\\`*_[]<>&|~#$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

/// A code span.
pub fn code(text: &str) -> String {
    let visible = |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    let text: String = if text.is_empty() { "\"\"".into() } else { text.chars().map(visible).collect() };
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A fenced block of code.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    let text = text.trim_end().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ");
    format!("{fence}{language}\n{text}\n{fence}")
}

/// An item of a list. `blocks` may have several lines.
pub fn item(blocks: &str) -> String {
    let indented =
        blocks.lines().map(|line| if line.is_empty() { String::new() } else { format!("  {line}") });
    format!("- {}", indented.collect::<Vec<_>>().join("\n").trim_start())
}

/// A source's docs, with their paragraphs, lists, code, emphasis and web links. HTML becomes text, an image
/// becomes its description, and a heading a paragraph, so that docs cannot reach outside their place.
pub fn docs(markdown: &str) -> String {
    let mut writer = Writer { open: vec![Vec::new()], ..Writer::default() };
    Parser::new(markdown).for_each(|event| writer.take(event));
    writer.end_paragraph();
    writer.open.concat().join("\n\n")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[derive(Default)]
struct Writer {
    /// The finished blocks of the docs, and of each list and item that is open.
    open: Vec<Vec<String>>,
    paragraph: String,
    code: Option<String>,
    link: Option<String>,
}

impl Writer {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => match &mut self.code {
                Some(code) => code.push_str(&words),
                None => self.paragraph += &text(&words),
            },
            Event::Code(words) => {
                // Two spans with nothing between them would be read as one that ends elsewhere.
                let gap = if self.paragraph.ends_with('`') { " " } else { "" };
                self.paragraph += &format!("{gap}{}", code(&words));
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
            block => {
                self.end_paragraph();
                self.take_block(block);
            }
        }
    }

    fn take_block(&mut self, event: Event<'_>) {
        let block = match event {
            Event::Start(Tag::CodeBlock(_)) => return self.code = Some(String::new()),
            Event::Start(Tag::List(_) | Tag::Item) => return self.open.push(Vec::new()),
            Event::End(TagEnd::CodeBlock) => self.code.take().map(|code| code_block("", &code)),
            Event::End(TagEnd::Item) => self.open.pop().map(|blocks| item(&blocks.join("\n\n"))),
            Event::End(TagEnd::List(_)) => self.open.pop().map(|items| items.join("\n")),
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

fn is_web_address(url: &str) -> bool {
    let is_plain = |c: char| !c.is_control() && !"<>\\`".contains(c);
    (url.starts_with("https://") || url.starts_with("http://")) && url.chars().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn docs_keep_their_prose() {
        let prose = "One *two* `a|b`\n[site](https://example.com).\n\n* x\n  * y\n\n~~~\nlet z;\n~~~";
        assert_eq!(
            docs(prose),
            "One *two* `a|b` [site](<https://example.com>).\n\n- x\n\n  - y\n\n```\nlet z;\n```"
        );
    }

    #[test]
    fn no_docs_or_name_becomes_markup_or_swallows_what_follows() {
        let pieces = [
            "<script>",
            "<!--",
            "```",
            "~~~",
            "`",
            "``",
            "\n",
            "\n\n",
            "\r",
            "# ",
            "===",
            "---",
            "- ",
            "1. ",
            "    ",
            "> ",
            "!",
            "[",
            "]",
            "](javascript:x)",
            "](https://a/)",
            "![",
            "\\",
            "*",
            "**",
            "&lt;",
            "x",
            ": ",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let source: String =
                (0..random.usize(1..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let page = format!("{}\n\n{}\n\n# end", item(&format!("a {}", code(&source))), docs(&source));
            let mut headings = 0;
            for event in Parser::new(&page) {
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
