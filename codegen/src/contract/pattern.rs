//! Regular expressions as JSON Schema means them.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use regex_automata::meta;
use regex_syntax::hir::Hir;

const WHITE_SPACE: &str = r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

/// An ECMAScript regular expression, compiled once.
#[derive(Debug, Clone)]
pub struct Pattern(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    source: String,
    unicode: bool,
    backtracking: regress::Regex,
    linear: OnceLock<Option<meta::Regex>>,
}

impl Pattern {
    /// Compiles `source` in Unicode mode or, if only the older syntax allows it (`\_`), without.
    pub fn new(source: &str) -> Result<Self, regress::Error> {
        let (backtracking, unicode) = match regress::Regex::with_flags(source, "u") {
            Ok(regex) => (regex, true),
            Err(_) => (regress::Regex::new(source)?, false),
        };
        Ok(Self(Arc::new(Compiled { source: source.into(), unicode, backtracking, linear: OnceLock::new() })))
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// Whether JavaScript must compile it with the `u` flag.
    pub fn is_unicode(&self) -> bool {
        self.0.unicode
    }

    /// Whether it matches anywhere in `text`. Only look-arounds and back-references need backtracking, which
    /// can take exponential time.
    pub fn matches(&self, text: &str) -> bool {
        match self.0.linear.get_or_init(|| meta::Builder::new().build_from_hir(&self.regular()?).ok()) {
            Some(regex) => regex.is_match(text),
            None => self.0.backtracking.find(text).is_some(),
        }
    }

    /// The same language in a form that automata can be built from, if it has one.
    pub(crate) fn regular(&self) -> Option<Hir> {
        let mut rust = String::new();
        let mut in_class = false;
        let mut chars = self.source().chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => match chars.next()? {
                    'd' => rust += "[0-9]",
                    'D' => rust += "[^0-9]",
                    'w' => rust += "[0-9A-Za-z_]",
                    'W' => rust += "[^0-9A-Za-z_]",
                    's' => rust += &format!("[{WHITE_SPACE}]"),
                    'S' => rust += &format!("[^{WHITE_SPACE}]"),
                    'b' if !in_class => rust += r"(?-u:\b)",
                    c @ ('f' | 'n' | 'r' | 't' | 'v') => rust.extend(['\\', c]),
                    c @ ('x' | 'u' | 'p' | 'P') if self.is_unicode() => rust.extend(['\\', c]),
                    c if c.is_ascii_alphanumeric() => return None,
                    c => regex_syntax::escape_into(c.encode_utf8(&mut [0; 4]), &mut rust),
                },
                // Rust reads these as operators or nested classes, and `]` first in a class as a letter.
                '[' | '&' | '~' if in_class => rust.extend(['\\', c]),
                '-' if in_class && chars.peek() == Some(&'-') => return None,
                ']' if in_class && (rust.ends_with('[') || rust.ends_with("[^")) => return None,
                '.' if !in_class => rust += r"[^\n\r\u2028\u2029]",
                _ => {
                    in_class = c == '[' || (in_class && c != ']');
                    rust.push(c);
                }
            }
        }
        regex_syntax::parse(&rust).ok()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_linear_engine_agrees_with_the_ecmascript_one() {
        let pieces = [
            "a", "é", ".", "^", "$", "*", "+", "?", "|", "{2}", "(", ")", "[", "]", "[^", "-", "&&", r"\d",
            r"\W", r"\s", r"\b", r"\_", r"\/", r"\.", r"\u0041", r"\p{L}", "(?:", "[a-c]",
        ];
        let letters =
            ['a', 'b', 'A', 'é', '1', '٣', '_', '-', '&', ' ', '\n', '\r', '.', '/', '[', ']', '\u{85}'];
        let mut random = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for _ in 0..4000 {
            let source: String = (0..random.usize(1..6)).filter_map(|_| random.choice(pieces)).collect();
            let Ok(pattern) = Pattern::new(&source) else { continue };
            compared += usize::from(pattern.regular().is_some());
            for _ in 0..20 {
                let text: String = (0..random.usize(..4)).filter_map(|_| random.choice(letters)).collect();
                assert_eq!(
                    pattern.matches(&text),
                    pattern.0.backtracking.find(&text).is_some(),
                    "{source} {text:?}"
                );
            }
        }
        assert!(compared > 1000);
    }
}
