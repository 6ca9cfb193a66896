//! An expression in the syntax of ECMAScript's Unicode mode.

use std::fmt::{self, Display, Formatter};

use super::Expr;

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(class) => {
                let shown = |c: char| {
                    if c.is_ascii_alphanumeric() { c.to_string() } else { c.escape_unicode().to_string() }
                };
                let ranges = class.iter().map(|range| match (range.start(), range.end()) {
                    (first, last) if first == last => shown(first),
                    (first, last) => format!("{}-{}", shown(first), shown(last)),
                });
                write!(f, "[{}]", ranges.collect::<String>())
            }
            Self::Start => f.write_str("^"),
            Self::End => f.write_str("$"),
            Self::Sequence(parts) => parts.iter().try_for_each(|part| part.fmt(f)),
            Self::Either(options) => {
                write!(f, "(?:{})", Vec::from_iter(options.iter().map(Self::to_string)).join("|"))
            }
            Self::Repeat { inner, least, most, is_lazy } => {
                let most = most.map(|most| most.to_string()).unwrap_or_default();
                write!(f, "(?:{inner}){{{least},{most}}}{}", if *is_lazy { "?" } else { "" })
            }
            Self::Look { inner, is_behind, is_negated } => {
                write!(
                    f,
                    "(?{}{}{inner})",
                    if *is_behind { "<" } else { "" },
                    if *is_negated { '!' } else { '=' }
                )
            }
            Self::Group(_, inner) => write!(f, "({inner})"),
            Self::BackReference(group) => write!(f, r"\{}", group + 1),
        }
    }
}
