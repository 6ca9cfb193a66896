//! Whether generated JSON can be read back. It can be deeper and larger than its source.

use std::path::PathBuf;

use memchr::memmem;

use super::file::{DEEPEST_JSON, LARGEST_SOURCE};
use super::finish::has_longest_alias;
use crate::contract::Contract;
use crate::{Error, Result};

/// Refuses files that were made from `contract` and exceed a limit of the readers. Each is indented by two spaces.
pub fn check_readable<'f>(
    files: impl IntoIterator<Item = (PathBuf, &'f String)>,
    contract: &Contract,
) -> Result<()> {
    // Reading every file would double the time of a run, so only those near a limit are tried.
    let deepest_line = format!("\n{}", "  ".repeat(DEEPEST_JSON));
    let (deepest_line, has_longest_alias) = (memmem::Finder::new(&deepest_line), has_longest_alias(contract));
    for (path, text) in files {
        let deep = deepest_line.find(text.as_bytes());
        let is_near_limit = deep.is_some() || has_longest_alias || text.len() as u64 > LARGEST_SOURCE;
        if is_near_limit && let Err(cause) = super::from_slice(text.as_bytes()) {
            let place = deep.map(|end| outer_names(&text[..end])).or(cause.place);
            let message = format!("wiredrift could not read this file back: {}", cause.message);
            return Err(Error { message, place, help: cause.help }.at(path.display()));
        }
    }
    Ok(())
}

/// The start of the path to where `json` ends, such as `#/definitions/v2/Thread/…`.
fn outer_names(json: &str) -> String {
    let name_at = |level: usize| {
        let line = json.lines().rfind(|line| line.len() - line.trim_start().len() == 2 * level)?;
        line.trim_start().strip_prefix('"')?.rsplit_once("\": ").map(|(name, _)| name)
    };
    format!("#/{}/…", Vec::from_iter((1..=4).map_while(name_at)).join("/"))
}
