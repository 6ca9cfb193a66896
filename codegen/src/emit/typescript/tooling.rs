//! What the tools of a frontend need of every file: its own extension in imports, and comments that keep formatters off.
//!
//! Emitters and the runtime's sources write `.js` and no such comments. These passes go by lines, which is safe because
//! only our own code starts in the first column: text from a source is escaped onto one line, or is inside a comment.

use serde::Deserialize;

use crate::emit::Files;

/// After the marker. Biome has one comment for a whole file.
const FOR_BIOME: &str = "// biome-ignore-all format lint assist: generated\n";

/// After each statement. Prettier has none for a whole file that works without an option.
const FOR_PRETTIER: &str = " // prettier-ignore";

/// How generated files name each other.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, strum_macros::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ImportExtension {
    #[default]
    #[serde(alias = ".js")]
    #[cfg_attr(feature = "cli", value(alias = ".js"))]
    Js,
    #[serde(alias = ".ts")]
    #[cfg_attr(feature = "cli", value(alias = ".ts"))]
    Ts,
    #[serde(alias = "")]
    None,
}

impl ImportExtension {
    /// Gives every relative import and export this extension.
    pub fn apply(self, mut files: Files) -> Files {
        let extension = match self {
            Self::Js => return files,
            Self::Ts => ".ts",
            Self::None => "",
        };
        let line = |line: &str| match line.rsplit_once(".js\";") {
            Some((start, end)) if is_relative_import(start) => format!("{start}{extension}\";{end}"),
            _ => line.to_owned(),
        };
        files.values_mut().for_each(|text| *text = text.split_inclusive('\n').map(line).collect());
        files
    }
}

/// Whether a line ends a statement like `import { a } from "./a`.
fn is_relative_import(line: &str) -> bool {
    ["import ", "export ", "} from "].iter().any(|start| line.starts_with(start))
        && [" from \"./", " from \"../"].iter().any(|from| line.contains(from))
}

/// `source` with the comments that make Prettier and Biome leave it as it is.
pub fn hidden_from_formatters(source: &str) -> String {
    let mut text = String::with_capacity(source.len() + source.len() / 4 + FOR_BIOME.len());
    text.extend([FOR_BIOME, "\n"]);
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        let is_last_of_statement = line.ends_with([';', '}'])
            && lines
                .clone()
                .find(|next| !next.is_empty())
                .is_none_or(|next| !next.starts_with([' ', '}', ')', ']']));
        text.extend([line, if is_last_of_statement { FOR_PRETTIER } else { "" }, "\n"]);
    }
    text
}

/// `text` as Prettier leaves it under `semi: false`, which it applies even to a statement that it ignores.
pub fn without_final_semicolons(text: &str) -> String {
    text.replace(&format!(";{FOR_PRETTIER}\n"), &format!("{FOR_PRETTIER}\n"))
}
