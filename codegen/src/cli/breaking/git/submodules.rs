//! Files in a submodule, of which a commit records only the id of another commit.

use std::path::Path;

use super::{Commit, Repository, below};
use crate::cli::paths::resolved;
use crate::{Error, Result};

/// The symbolic links that one path may lead through, as on Linux.
pub const MOST_LINKS: usize = 40;

/// Where a path enters a submodule.
pub struct Submodule {
    /// Its folder, from the top of the repository.
    pub path: String,
    /// The path inside it.
    pub rest: String,
    id: String,
}

impl Repository {
    /// The repository that the user works in, if this is a submodule of it. Otherwise this one.
    pub fn superproject(&self) -> Result<Self> {
        let (here, mut outer) = (resolved(Path::new("")), self.clone());
        while !here.starts_with(&outer.top) {
            match outer.ask(&["rev-parse", "--show-superproject-working-tree"])? {
                Some(top) => outer = Self::at(resolved(Path::new(&top))),
                None => return Ok(self.clone()),
            }
        }
        Ok(outer)
    }
}

impl Commit {
    /// The submodule that a path leads into, also by way of symbolic links.
    pub(super) fn submodule_on(&self, inside: &str) -> Result<Option<Submodule>> {
        let steps = |path: &str| path.rsplit('/').map(str::to_owned).collect::<Vec<_>>();
        let (mut folder, mut ahead, mut links) = (String::new(), steps(inside), 0);
        while let Some(step) = ahead.pop() {
            let path = match step.as_str() {
                "" | "." => continue,
                ".." if folder.is_empty() => break,
                ".." => {
                    folder.truncate(folder.rfind('/').unwrap_or(0));
                    continue;
                }
                name => below(&folder, name),
            };
            let entry = self.repository.ask(&["ls-tree", "-z", &self.id, "--", &path])?.unwrap_or_default();
            match entry.split([' ', '\t']).collect::<Vec<_>>()[..] {
                [_, "tree", ..] => folder = path,
                [_, "commit", id, ..] => {
                    ahead.reverse();
                    return Ok(Some(Submodule { path, rest: ahead.join("/"), id: id.into() }));
                }
                ["120000", _, id, ..] if links < MOST_LINKS => {
                    links += 1;
                    ahead.extend(steps(&self.repository.ask(&["cat-file", "blob", id])?.unwrap_or_default()));
                }
                _ => break,
            }
        }
        Ok(None)
    }

    /// The commit that this one records for a submodule.
    pub(super) fn recorded(&self, Submodule { path, id, .. }: &Submodule) -> Result<Commit> {
        let folder = self.repository.top.join(path);
        let checked_out = folder.join(".git").exists().then(|| Repository::at(folder));
        for repository in checked_out.into_iter().chain(self.kept_clone(path)?) {
            if repository.id_of(id)?.is_some() {
                return Ok(repository.labelled(id.clone(), "the submodule"));
            }
        }
        Err(Error::new(format!("the baseline has the submodule `{path}` at commit {id}, which was not fetched"))
            .help(format!(
                "run `git submodule update --init --recursive`, and then `git fetch origin {id}` in the submodule; \
                 for actions/checkout, set `submodules: recursive` and `fetch-depth: 0`"
            )))
    }

    /// The clone that git keeps of a submodule, even after that was moved or removed.
    fn kept_clone(&self, path: &str) -> Result<Option<Repository>> {
        let list = format!("{}:.gitmodules", self.id);
        let keys = self.repository.ask(&["config", "--null", "--blob", &list, "--list"])?.unwrap_or_default();
        let ending = format!(".path\n{path}");
        let name = keys.split('\0').find_map(|key| key.strip_prefix("submodule.")?.strip_suffix(&ending));
        let Some(name) = name else { return Ok(None) };
        let folder = self.repository.ask(&["rev-parse", "--git-path", &format!("modules/{name}")])?;
        Ok(folder.map(|folder| Repository { top: self.repository.top.join(folder), is_bare: true }))
    }
}
