//! What the name of a member or type suggests about its value.

use heck::ToSnakeCase;

use crate::contract::Variant;

const DATE_TIME: &str = "2025-01-15T09:30:00Z";
const UNIX_SECONDS: f64 = 1_736_933_400.0;
const URL: &str = "https://example.com/docs";
const UUID: &str = "3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b";
const FOLDER: &str = "/home/user/project";
const BASE64: &str = "ZXhhbXBsZQ==";

/// By JSON Schema `format`, or the name of a [`Syntax`](crate::contract::Syntax).
const FORMATS: &[(&str, &str)] = &[
    ("date-time utc-date-time", DATE_TIME),
    ("date", "2025-01-15"),
    ("time", "09:30:00Z"),
    ("partial-time", "09:30:00"),
    ("partial-date-time local-date-time", "2025-01-15T09:30:00"),
    ("duration", "PT30S"),
    ("email idn-email", "user@example.com"),
    ("hostname idn-hostname", "example.com"),
    ("ip ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("uri url iri uri-reference iri-reference", URL),
    ("uri-template", "https://example.com/docs/{id}"),
    ("uuid", UUID),
    ("byte base64", BASE64),
    ("json-pointer", "/items/0"),
    ("relative-json-pointer", "0/items"),
    ("regex", "^example$"),
    ("absolute-path", FOLDER),
];

/// By the last word of a name.
const TEXTS: &[(&str, &str)] = &[
    ("url href link endpoint website homepage", URL),
    ("uri", "file:///home/user/project/README.md"),
    ("cwd dir directory folder root home path workspace", FOLDER),
    ("file filename", "/home/user/project/README.md"),
    ("email", "user@example.com"),
    ("host hostname domain", "example.com"),
    ("ip", "192.0.2.1"),
    ("uuid guid", UUID),
    ("at time timestamp datetime modified created updated", DATE_TIME),
    ("date", "2025-01-15"),
    ("timezone tz", "UTC"),
    ("version", "1.0.0"),
    ("mime", "text/plain"),
    ("locale language lang", "en"),
    ("country", "US"),
    ("currency", "USD"),
    ("color colour", "#336699"),
    ("command cmd", "echo hello"),
    ("branch", "main"),
    ("sha commit hash digest checksum", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
    ("blob base64", BASE64),
    ("glob", "**/*.md"),
    ("os", "linux"),
    ("text message content body delta prompt preview comment output stdout", "Hello, world."),
    ("description summary detail documentation instruction explanation reason", "A short explanation."),
];

const NUMBERS: &[(&str, f64)] = &[
    ("at time timestamp date created updated modified", UNIX_SECONDS),
    ("ms millis millisecond timeout", 1500.0),
    ("sec second duration interval ttl age", 30.0),
    ("port", 8080.0),
    ("pid", 4242.0),
    ("year", 2025.0),
    ("offset index", 0.0),
    ("limit", 20.0),
    ("count total length", 3.0),
    ("size byte", 1024.0),
    ("token amount balance price", 100.0),
    ("percent percentage progress", 50.0),
    ("width col", 80.0),
    ("height row", 24.0),
];

/// A flag with one of these words is true, and any other is false.
const POSITIVE: &str = "accepted active allowed applied approved available connected enabled ok provider ready success \
    supported support valid visible";
/// A value that would make the example a failure, ask for another page, or change how the rest is read.
const BEST_ABSENT: &str = "cursor encoding error failure meta warning";
/// A variant or listed value with one of these words is not the normal case.
const UNUSUAL: &str = "abort aborted cancel canceled cancelled declined denied err error fail failed failure invalid \
    none not other rejected required unknown unspecified";
/// Words at the end of a type's name that say nothing about its content.
const FILLERS: &str = "buf info notification param request response result str string";

/// Whether `word`, or its singular, is one of the `words`.
fn lists(words: &str, word: &str) -> bool {
    // Splitting bytes is several times quicker than splitting a string.
    let (word, singular) = (word.as_bytes(), word.as_bytes().strip_suffix(b"s"));
    words.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == word || Some(listed) == singular)
}

fn lookup<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(words, _)| lists(words, word)).map(|(_, value)| *value)
}

/// The words of a name, in lowercase. Of a name like `example.com/logLevel`, only the end counts.
fn words_of(name: &str) -> Vec<String> {
    let snake = name.rsplit('/').next().unwrap_or(name).to_snake_case();
    snake.split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn without_fillers(mut words: Vec<String>) -> Vec<String> {
    while words.len() > 1 && words.last().is_some_and(|last| lists(FILLERS, last)) {
        words.pop();
    }
    words
}

pub fn of_format(format: &str) -> Option<&'static str> {
    lookup(FORMATS, format)
}

pub fn is_unusual(name: &str) -> bool {
    words_of(name).iter().any(|word| lists(UNUSUAL, word))
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Hint<'h> {
    /// The name of its member, or else of its type.
    pub name: &'h str,
    /// The name of the object that it is in.
    pub owner: &'h str,
    pub place: Place,
    /// How many earlier values it must differ from.
    pub repeat: usize,
}

/// What the value is of the thing that has the name.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Whole,
    Member,
    Item,
}

impl<'h> Hint<'h> {
    pub fn of_type(name: &'h str) -> Self {
        Self { name, owner: "", place: Place::Whole, repeat: 0 }
    }

    pub fn of_member(self, name: &'h str) -> Self {
        Self { name, owner: self.name, place: Place::Member, ..self }
    }

    pub fn of_item(self, repeat: usize) -> Self {
        Self { place: Place::Item, repeat: self.repeat + repeat, ..self }
    }

    pub fn of_variant(self, variant: &'h Variant) -> Self {
        variant.tags.first().map_or(self, |tag| Self { name: tag, place: Place::Whole, ..self })
    }

    /// Such as `approval policy`, or `tag` for an item of `tags`.
    pub fn in_words(self) -> String {
        let mut words = words_of(self.name);
        if let Some(last) = words.last_mut().filter(|_| self.place == Place::Item) {
            last.truncate(
                last.strip_suffix('s').filter(|stem| !stem.ends_with(['s', 'u'])).unwrap_or(last).len(),
            );
        }
        if words.is_empty() { "example".into() } else { words.join(" ") }
    }

    /// The string that the name suggests. `threadId`, and the `id` of a `Thread`, are both `thread-1`.
    pub fn text(self) -> Option<String> {
        let words = without_fillers(words_of(self.name));
        let (last, before) = words.split_last()?;
        let subject = || {
            let own = before.last().filter(|word| *word != "display").cloned();
            own.or_else(|| without_fillers(words_of(self.owner)).pop()).unwrap_or_else(|| last.clone())
        };
        match last.as_str() {
            "id" | "ids" => Some(format!("{}-1", subject())),
            "name" | "names" if before.last().is_none_or(|word| !lists("display file", word)) => {
                Some(format!("example-{}", subject()))
            }
            "title" | "label" => Some(format!("Example {}", subject())),
            "name" if before == ["display"] => Some(format!("Example {}", subject())),
            "name" | "type" => {
                lookup(TEXTS, before.last().filter(|word| lists("file mime", word))?).map(Into::into)
            }
            last => lookup(TEXTS, last).map(Into::into),
        }
    }

    pub fn number(self, is_integer: bool) -> Option<f64> {
        match &words_of(self.name)[..] {
            [.., moment, unit] if lists("at time timestamp", moment) && lists("ms millis", unit) => {
                Some(UNIX_SECONDS * 1000.0)
            }
            [.., exit, code] if exit == "exit" && code == "code" => Some(0.0),
            [.., last] if !is_integer && lists("priority ratio score temperature", last) => Some(0.5),
            [.., last] if lists("id", last) => Some(1.0),
            words => lookup(NUMBERS, words.last()?),
        }
    }

    pub fn truth(self) -> bool {
        words_of(self.name).iter().any(|word| lists(POSITIVE, word)) != (self.repeat % 2 == 1)
    }

    /// Whether the name suggests any value.
    pub fn is_telling(self) -> bool {
        self.text().is_some() || self.number(false).is_some()
    }

    /// Whether the member is best left out, `null` or empty.
    pub fn is_best_absent(self) -> bool {
        let words = if self.place == Place::Member { words_of(self.name) } else { Vec::new() };
        words.last().is_some_and(|last| lists(BEST_ABSENT, last))
            || words.first().is_some_and(|first| first == "next")
    }
}
