//! The kinds of string that Rust types are known to parse, such as dates and addresses.

use std::sync::LazyLock;

use super::Pattern;

/// One kind of string. Its name is stored in contract files, so it never changes its meaning.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Syntax {
    pub name: &'static str,
    /// What messages call it.
    pub words: &'static str,
    /// A type reads this syntax if it reads all of these.
    pub samples: &'static [&'static str],
    rule: Rule,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Rule {
    Matches(&'static str),
    /// The decimal integers from the last sample to the first, or from 0 if there is only one.
    Integer,
}

/// Stands in examples for a value of a type that reads none of the known syntaxes.
pub const PLACEHOLDER: &str = "<a value that the type accepts>";

/// For a type that checks its content in a way of its own.
pub const CUSTOM: &Syntax = &syntax("custom", "a string that the type checks", &[PLACEHOLDER], PLACEHOLDER);

pub const NOT_EMPTY: &Syntax = &syntax("not-empty", "a string that is not empty", &["x"], r"[\s\S]+");

macro_rules! date_time {
    ($separator:literal, $zone:literal) => {
        concat!(r"\d{4}-\d\d-\d\d", $separator, r"\d\d:\d\d:\d\d(\.\d+)?", $zone)
    };
}

macro_rules! twice {
    ($text:expr) => {
        concat!($text, $text)
    };
}

/// The syntaxes that trials ask about. Those that are easily met by chance come last.
pub const KNOWN: &[Syntax] = &[
    syntax("date", "a date", &["2000-01-01"], r"\d{4}-\d\d-\d\d"),
    syntax("time", "a time of day", &["00:00:00"], r"\d\d:\d\d:\d\d(\.\d+)?"),
    syntax("local-date-time", "a date-time with no offset", &["2000-01-01T00:00:00"], date_time!("T", "")),
    syntax("utc-date-time", "a date-time in UTC", &["2000-01-01T00:00:00Z"], date_time!("T", "Z")),
    syntax(
        "offset-date-time",
        "a date-time with an offset",
        &["2000-01-01T00:00:00+01:00"],
        date_time!("T", r"[+-]\d\d:\d\d"),
    ),
    syntax(
        "zoned-date-time",
        "a date-time with a time zone",
        &["2000-01-01T00:00:00+00:00[UTC]"],
        date_time!("T", r"[+-]\d\d:\d\d\[[^\]]+\]"),
    ),
    // The human-readable forms of the `time` crate.
    syntax("fractional-time", "a time of day with a fraction", &["00:00:00.0"], r"\d\d:\d\d:\d\d\.\d+"),
    syntax(
        "spaced-date-time",
        "a date and time with a space between",
        &["2000-01-01 00:00:00.0"],
        date_time!(" ", ""),
    ),
    syntax(
        "spaced-offset-date-time",
        "a date, time and offset with spaces between",
        &["2000-01-01 00:00:00.0 +01:00:00"],
        date_time!(" ", r" [+-]\d\d:\d\d:\d\d"),
    ),
    syntax(
        "rfc2822",
        "an RFC 2822 date",
        &["Sat, 01 Jan 2000 00:00:00 +0000"],
        r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d [+-]\d{4}",
    ),
    syntax("duration", "a duration in hours or less", &["PT1S", "PT1.5S"], r"-?PT[0-9.HMS]+"),
    syntax(
        "calendar-duration",
        "a duration in days or more",
        &["P1Y", "P1DT1.5S"],
        r"-?P[0-9YMWD]+(T[0-9.HMS]+)?",
    ),
    syntax(
        "uuid",
        "a UUID",
        &["00000000-0000-0000-0000-000000000000"],
        r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    ),
    syntax("url", "a URL", &["https://example.com/"], r"[a-z][a-z0-9+.-]*://\S+"),
    syntax("ipv4", "an IPv4 address", &["127.0.0.1"], r"\d{1,3}(\.\d{1,3}){3}"),
    syntax("ipv6", "an IPv6 address", &["::1"], r"[0-9a-f:]*::[0-9a-f:]*|[0-9a-f]+(:[0-9a-f]+){7}"),
    syntax("ipv4-socket", "an IPv4 address and port", &["127.0.0.1:80"], r"\d{1,3}(\.\d{1,3}){3}:\d+"),
    syntax("ipv6-socket", "an IPv6 address and port", &["[::1]:80"], r"\[[0-9a-f:]+\]:\d+"),
    syntax("email", "an email address", &["x@example.com"], r"[^@\s]+@[^@\s]+"),
    syntax("absolute-path", "an absolute path", &["/home/x"], r"/[\s\S]*"),
    syntax("semver", "a version", &["1.0.0"], r"\d+\.\d+\.\d+"),
    syntax("base64", "base64", &["+/8="], r"([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"),
    syntax("base64-url", "URL-safe base64", &["-_-_"], r"([A-Za-z0-9_-]{4})+"),
    syntax("hex", "hexadecimal bytes", &["0f", "ffffffffffffffffffffffffffffffff"], r"([0-9a-f]{2})+"),
    // The usual sizes of ids, hashes, keys and signatures.
    syntax("hex-16", "16 bytes in hexadecimal", &[twice!("ffffffffffffffff")], "[0-9a-f]{32}"),
    syntax("hex-20", "20 bytes in hexadecimal", &[twice!("ffffffffffffffffffff")], "[0-9a-f]{40}"),
    syntax("hex-32", "32 bytes in hexadecimal", &[twice!(twice!("ffffffffffffffff"))], "[0-9a-f]{64}"),
    syntax(
        "hex-64",
        "64 bytes in hexadecimal",
        &[twice!(twice!(twice!("ffffffffffffffff")))],
        "[0-9a-f]{128}",
    ),
    syntax("base64-16", "16 bytes in base64", &["+////////////////////w=="], "[A-Za-z0-9+/]{22}=="),
    syntax(
        "base64-32",
        "32 bytes in base64",
        &[concat!(twice!("+////////////////////"), "8=")],
        "[A-Za-z0-9+/]{43}=",
    ),
    syntax(
        "base64-64",
        "64 bytes in base64",
        &[concat!(twice!(twice!("+////////////////////")), "/w==")],
        "[A-Za-z0-9+/]{86}==",
    ),
    syntax("prefixed-hex", "a number after `0x`", &["0x1"], r"0x[0-9a-f]+"),
    syntax("boolean", "a boolean as a string", &["true", "false"], "true|false"),
    syntax("decimal", "a fraction as a string", &["0.5"], r"-?\d+\.\d+"),
    syntax("empty", "an empty string", &[""], ""),
    integer("int8", "an int8 as a string", &["127", "-128"]),
    integer("int16", "an int16 as a string", &["32767", "-32768"]),
    integer("int32", "an int32 as a string", &["2147483647", "-2147483648"]),
    integer("int64", "an int64 as a string", &["9223372036854775807", "-9223372036854775808"]),
    integer(
        "int128",
        "an int128 as a string",
        &["170141183460469231731687303715884105727", "-170141183460469231731687303715884105728"],
    ),
    integer("uint8", "a uint8 as a string", &["255"]),
    integer("uint16", "a uint16 as a string", &["65535"]),
    integer("uint32", "a uint32 as a string", &["4294967295"]),
    integer("uint64", "a uint64 as a string", &["18446744073709551615"]),
    integer("uint128", "a uint128 as a string", &["340282366920938463463374607431768211455"]),
];

const fn syntax(
    name: &'static str,
    words: &'static str,
    samples: &'static [&'static str],
    pattern: &'static str,
) -> Syntax {
    Syntax { name, words, samples, rule: Rule::Matches(pattern) }
}

const fn integer(name: &'static str, words: &'static str, samples: &'static [&'static str]) -> Syntax {
    Syntax { name, words, samples, rule: Rule::Integer }
}

/// Every syntax, with its pattern.
static COMPILED: LazyLock<Vec<(&Syntax, Pattern)>> = LazyLock::new(|| {
    let compile = |syntax: &Syntax| {
        let source = match (&syntax.rule, syntax.samples) {
            (Rule::Matches(source), _) => (*source).to_owned(),
            (Rule::Integer, [most, least]) => {
                format!("0|{}|-({})", from_one_to(most), from_one_to(&least[1..]))
            }
            (Rule::Integer, samples) => format!("0|{}", from_one_to(samples[0])),
        };
        Pattern::new(&format!("{MARK}(?:{source})$")).expect("the patterns are valid")
    };
    all().map(|syntax| (syntax, compile(syntax))).collect()
});

/// A prefix of every pattern here, so that `Syntax::of` can reject other patterns without compiling these.
const MARK: &str = "(?:^)";

fn all() -> impl Iterator<Item = &'static Syntax> {
    KNOWN.iter().chain([CUSTOM, NOT_EMPTY])
}

impl Syntax {
    pub fn named(name: &str) -> Option<&'static Self> {
        all().find(|syntax| syntax.name == name)
    }

    /// The syntax that has this pattern.
    pub fn of(pattern: &Pattern) -> Option<&'static Self> {
        let compiled = pattern.source().starts_with(MARK).then(|| COMPILED.iter())?;
        compiled.filter(|(_, own)| own == pattern).map(|(syntax, _)| *syntax).next()
    }

    pub fn pattern(&self) -> Pattern {
        COMPILED
            .iter()
            .find(|(syntax, _)| syntax.name == self.name)
            .expect("every syntax is listed")
            .1
            .clone()
    }

    /// Whether `other`'s pattern matches all of this syntax's samples.
    pub fn is_within(&self, other: &Self) -> bool {
        let pattern = other.pattern();
        self.samples.iter().all(|sample| pattern.matches(sample))
    }
}

/// A pattern for the integers from 1 to `most`, which has several digits.
fn from_one_to(most: &str) -> String {
    let mut options = vec![format!(r"[1-9]\d{{0,{}}}", most.len() - 2), most.to_owned()];
    for (index, digit) in most.bytes().enumerate() {
        let least = if index == 0 { b'1' } else { b'0' };
        if digit > least {
            let (least, below) = (char::from(least), char::from(digit - 1));
            options.push(format!(r"{}[{least}-{below}]\d{{{}}}", &most[..index], most.len() - index - 1));
        }
    }
    options.join("|")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_syntax_matches_its_samples() {
        for syntax in all() {
            assert!(syntax.samples.iter().all(|sample| syntax.pattern().matches(sample)), "{}", syntax.name);
            assert_eq!(Syntax::of(&syntax.pattern()), Some(syntax));
        }
    }

    #[test]
    fn an_integer_syntax_matches_what_rust_writes() {
        let [signed, unsigned] = ["int16", "uint8"].map(|name| Syntax::named(name).unwrap().pattern());
        for number in -33_000..33_000 {
            assert_eq!(signed.matches(&number.to_string()), i16::try_from(number).is_ok(), "{number}");
            assert_eq!(unsigned.matches(&number.to_string()), u8::try_from(number).is_ok(), "{number}");
        }
    }
}
