//! Regular expressions as JSON Schema means them.

use std::sync::Arc;

/// An ECMAScript regular expression, compiled once.
#[derive(Debug, Clone)]
pub struct Pattern {
    source: Arc<str>,
    unicode: bool,
    regex: Arc<regress::Regex>,
}

impl Pattern {
    /// Compiles `source` in Unicode mode or, if only the older syntax allows it (`\_`), without.
    pub fn new(source: &str) -> Result<Self, regress::Error> {
        let (regex, unicode) = match regress::Regex::with_flags(source, "u") {
            Ok(regex) => (regex, true),
            Err(_) => (regress::Regex::new(source)?, false),
        };
        Ok(Self { source: source.into(), unicode, regex: Arc::new(regex) })
    }

    /// The expression as written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether JavaScript must compile it with the `u` flag.
    pub fn is_unicode(&self) -> bool {
        self.unicode
    }

    /// Whether it matches anywhere in `text`.
    pub fn matches(&self, text: &str) -> bool {
        self.regex.find(text).is_some()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}
