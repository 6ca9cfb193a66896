//! Telling the files that the tool wrote from all others.

use crate::emit::MARKER;

/// How far into a file the marker is looked for.
pub const HEAD_SIZE: usize = 1024;

/// Whether a file that starts with these bytes is generated. One that only quotes the marker is not.
pub fn is_generated(bytes: &[u8]) -> bool {
    is_marked(bytes, &["$comment", "x-generated"])
}

/// The same, but false for an OpenRPC document, which may be in the schema folder without belonging to it.
pub fn is_from_a_folder(bytes: &[u8]) -> bool {
    is_marked(bytes, &["$comment"])
}

fn is_marked(bytes: &[u8], json_keys: &[&str]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_SIZE)]);
    let Some((before, _)) = head.trim_start_matches('\u{feff}').split_once(MARKER) else { return false };
    let lead_in = before.rsplit('\n').next().unwrap_or_default().replace([' ', '\t'], "");
    lead_in.chars().all(|c| "/*!<-#".contains(c))
        || json_keys.iter().any(|key| lead_in.ends_with(&format!("\"{key}\":\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marker_counts_as_a_comment_or_a_json_value() {
        for start in [
            "// ",
            "\u{feff}// ",
            "<<<<<<< HEAD\r\n/* ",
            "<!-- ",
            "{\n  \"$comment\": \"",
            "{\"x-generated\":\"",
        ] {
            assert!(is_generated(format!("{start}{MARKER}").as_bytes()), "{start}");
        }
    }

    #[test]
    fn a_file_that_mentions_the_marker_is_not_generated() {
        for start in ["assert(text.includes(\"", "// They start with ", "  \"", &"\n".repeat(HEAD_SIZE)] {
            assert!(!is_generated(format!("{start}{MARKER}").as_bytes()), "{start}");
        }
    }
}
