//! The branch that a change will be merged into.

use super::{Commit, Repository};
use crate::{Error, Result};

/// The variables in which GitHub and GitLab name the target of a pull request.
const TARGET_VARIABLES: [&str; 2] = ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"];
const REMOTES: [&str; 2] = ["origin", "upstream"];

/// A branch's name, and its tips here and on the remotes. Any of them may be behind the others.
type Branch = (String, Vec<String>);

impl Repository {
    /// The last commit that HEAD shares with the target of the pull request, or else with the main branch.
    pub fn merge_base(&self, main_branch: Option<&str>) -> Result<Commit> {
        let named =
            |variable| Some((variable, std::env::var(variable).ok().filter(|name| !name.is_empty())?));
        let (name, tips) = match TARGET_VARIABLES.into_iter().find_map(named) {
            Some((variable, name)) => self.target_branch(variable, name)?,
            None => self.main_branch(main_branch)?,
        };
        let arguments: Vec<_> =
            ["merge-base", "HEAD"].into_iter().chain(tips.iter().map(String::as_str)).collect();
        match self.ask(&arguments)? {
            Some(id) => Ok(self.labelled(id, &format!("the merge base with {name}"))),
            None => Err(self.not_found(
                format!("HEAD shares no commit with `{name}`"),
                "name the baseline with `--against REF`",
            )),
        }
    }

    fn target_branch(&self, variable: &str, name: String) -> Result<Branch> {
        let mut tips = tips(&self.branches()?, &name);
        // A local branch of that name may be the change itself, if that comes from a fork.
        let is_remote = |tip: &String| tip.starts_with("refs/remotes/");
        if tips.iter().any(is_remote) {
            tips.retain(is_remote);
        } else if self.ask(&["remote"])?.is_some() {
            let current = self.current_branch()?;
            tips.retain(|tip| Some(tip) != current.as_ref());
        }
        if tips.is_empty() {
            let refspec = format!("+refs/heads/{name}:refs/remotes/origin/{name}");
            let refspec = shlex::try_quote(&refspec).unwrap_or_default();
            let unshallow = if self.is_shallow() { " --unshallow" } else { "" };
            return Err(Error::new(format!(
                "the target branch `{name}`, which {variable} names, was not fetched"
            ))
            .at(self.top.display())
            .help(format!(
                "set `fetch-depth: 0` for actions/checkout, run `git fetch{unshallow} origin {refspec}`, \
                     or name the baseline with `--against REF`"
            )));
        }
        Ok((name, tips))
    }

    fn main_branch(&self, configured: Option<&str>) -> Result<Branch> {
        let (branches, current) = (self.branches()?, self.current_branch()?);
        let names = match configured {
            Some(name) => vec![name.to_owned()],
            None => self.likely_main_branches(current.as_deref())?,
        };
        for name in names {
            let mut tips = tips(&branches, &name);
            // On the main branch itself, commits that are not pushed yet are part of the change.
            if tips.len() > 1 {
                tips.retain(|tip| Some(tip) != current.as_ref());
            }
            if !tips.is_empty() {
                return Ok((name, tips));
            }
        }
        if self.id_of("HEAD")?.is_none() {
            return Err(Error::new(
                "this repository has no commit yet, so there is no old version to compare with",
            )
            .at(self.top.display())
            .help("commit the schema and wiredrift.toml; later changes are compared with that commit"));
        }
        let wanted = configured.map_or("`main` or `master`".into(), |name| format!("`{name}`"));
        Err(self.not_found(
            format!("there is no branch {wanted} with a commit to compare with"),
            "name the baseline with `--against REF`, or set `main-branch` in wiredrift.toml",
        ))
    }

    /// The remote's default branch, `main` and `master`, best first.
    fn likely_main_branches(&self, current: Option<&str>) -> Result<Vec<String>> {
        let mut names = vec!["main".to_owned(), "master".to_owned()];
        // The remote's HEAD of a shallow clone is only the branch that was cloned.
        if self.is_shallow() {
            return Ok(names);
        }
        for remote in REMOTES.map(|remote| format!("refs/remotes/{remote}/")) {
            let Some(default) = self.ask(&["symbolic-ref", "--quiet", &format!("{remote}HEAD")])? else {
                continue;
            };
            let Some(name) = default.strip_prefix(&remote) else { continue };
            // A clone of a work tree takes the branch that was checked out there as the default: the change itself.
            let is_the_change = current
                .is_none_or(|current| current.strip_prefix("refs/heads/") == Some(name))
                && self.commit(&default).is_ok_and(|tip| tip.is_head() && tip.is_work_tree());
            // git records the default only when it clones, so `main` may have replaced it since.
            let is_replaced =
                self.succeeds(&["merge-base", "--is-ancestor", &default, &format!("{remote}main")]);
            let is_main_better = is_the_change || is_replaced || current == Some("refs/heads/main");
            names.insert(usize::from(is_main_better), name.to_owned());
            break;
        }
        Ok(names)
    }

    /// The full name of each branch, one a line.
    fn branches(&self) -> Result<String> {
        Ok(self
            .ask(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"])?
            .unwrap_or_default())
    }

    fn current_branch(&self) -> Result<Option<String>> {
        self.ask(&["symbolic-ref", "--quiet", "HEAD"])
    }
}

fn tips(branches: &str, name: &str) -> Vec<String> {
    let remote = REMOTES.map(|remote| format!("refs/remotes/{remote}/{name}"));
    let candidates = remote.into_iter().chain([format!("refs/remotes/{name}"), format!("refs/heads/{name}")]);
    candidates.filter(|tip| branches.lines().any(|branch| branch == tip)).collect()
}
