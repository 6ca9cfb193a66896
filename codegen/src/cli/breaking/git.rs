//! Reads old versions from git, with no checkout and no build.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::cli::paths::{joined, resolved};
use crate::{Error, Result, read};

/// The names that a main branch is looked for under, in order.
const MAIN_BRANCHES: [&str; 2] = ["main", "master"];

#[derive(Clone)]
pub struct Repository {
    top: PathBuf,
}

pub struct Commit {
    repository: Repository,
    id: String,
    /// How the report names it.
    pub label: String,
}

impl Repository {
    pub fn around(file: &Path) -> Result<Self> {
        let folder = Self { top: resolved(file.parent().unwrap_or(file)) };
        let output = folder.run(&["rev-parse", "--show-toplevel"], "")?;
        if !output.status.success() {
            return Err(Error::new(format!(
                "the baseline comes from git, which says: {}",
                text(&output.stderr)
            ))
            .at(folder.top.display())
            .help(
                "commit the project to git, or compare two files: `wiredrift breaking NEW --against OLD`",
            ));
        }
        Ok(Self { top: resolved(Path::new(&text(&output.stdout))) })
    }

    /// The commit that a branch, tag or any other revision names.
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        match self.id_of(revision)? {
            Some(id) => Ok(self.labelled(id, revision)),
            None => Err(self.not_found(
                format!("git knows no commit `{revision}`, and there is no such file"),
                "check its spelling, or fetch it; a branch of the remote is `origin/NAME`",
            )),
        }
    }

    /// The last commit that HEAD shares with the main branch.
    pub fn merge_base(&self, main_branch: Option<&str>) -> Result<Commit> {
        let (name, tips) = self.main_tips(main_branch)?;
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

    /// The main branch's name, and its tips here and on the remotes. Any of them may be behind the others.
    fn main_tips(&self, main_branch: Option<&str>) -> Result<(String, Vec<String>)> {
        let mut names: Vec<String> =
            main_branch.map_or(MAIN_BRANCHES.map(Into::into).into(), |name| vec![name.into()]);
        // The remote's HEAD of a shallow clone is only the branch that was cloned.
        if main_branch.is_none() && !self.is_shallow() {
            let default = self.ask(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])?;
            names.extend(default.and_then(|name| name.strip_prefix("refs/remotes/origin/").map(Into::into)));
        }
        let current = self.ask(&["symbolic-ref", "--quiet", "HEAD"])?;
        let existing = self.ask(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"])?;
        let existing = existing.unwrap_or_default();
        for name in names {
            let places = ["refs/remotes/origin", "refs/remotes/upstream", "refs/remotes", "refs/heads"];
            let candidates = places.map(|place| format!("{place}/{name}"));
            let mut tips: Vec<_> =
                candidates.into_iter().filter(|tip| existing.lines().any(|r| r == tip)).collect();
            // On the main branch itself, commits that are not pushed yet are part of the change.
            if tips.len() > 1 {
                tips.retain(|tip| Some(tip) != current.as_ref());
            }
            if !tips.is_empty() {
                return Ok((name, tips));
            }
        }
        let wanted = main_branch.map_or("`main` or `master`".into(), |name| format!("`{name}`"));
        Err(self.not_found(
            format!("there is no branch {wanted} with a commit to compare with"),
            "name the baseline with `--against REF`, or set `main-branch` in wiredrift.toml",
        ))
    }

    /// In a shallow clone, the likely cause of any missing commit is that it was not fetched.
    fn not_found(&self, message: String, help: &str) -> Error {
        if self.is_shallow() {
            Error::new(format!("this is a shallow clone, and {message}")).at(self.top.display()).help(
                "set `fetch-depth: 0` for actions/checkout, or run \
                 `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`",
            )
        } else {
            Error::new(message).at(self.top.display()).help(help)
        }
    }

    fn is_shallow(&self) -> bool {
        self.ask(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said.as_deref() == Some("true"))
    }

    fn id_of(&self, revision: &str) -> Result<Option<String>> {
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    fn labelled(&self, id: String, name: &str) -> Commit {
        let label = format!("{name} ({})", id.get(..7).unwrap_or(&id));
        Commit { repository: self.clone(), id, label }
    }

    /// The path from the top of the work tree. Links inside it are left for git to follow as they were then.
    fn inside(&self, path: &Path) -> Option<String> {
        let spellings = [joined(resolved(Path::new("")), path), resolved(path)];
        let inside = spellings.iter().find_map(|path| path.strip_prefix(&self.top).ok())?;
        Some(inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// What git prints, if it succeeds and prints anything.
    fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.run(arguments, "")?;
        Ok(Some(text(&output.stdout)).filter(|said| output.status.success() && !said.is_empty()))
    }

    fn run(&self, arguments: &[&str], input: &str) -> Result<Output> {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.top).arg("--literal-pathspecs").args(arguments);
        // A hook gets these set for its own directory, where they would hide the top of the work tree.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = git.spawn().and_then(|mut child| {
            child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
            child.wait_with_output()
        });
        output.map_err(|error| {
            Error::new(format!("cannot run git: {error}")).help("install git and put it on PATH")
        })
    }
}

impl Commit {
    /// The bytes that a file of the work tree had in this commit. A folder means the source in it.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let Some(inside) = self.repository.inside(path) else { return Ok(None) };
        let arguments = ["cat-file", "--batch=%(objecttype) %(objectname)", "--follow-symlinks"];
        let output = self.repository.run(&arguments, &format!("{}:{inside}\n", self.id))?;
        if !output.status.success() {
            let message = format!("git cannot read the file: {}", text(&output.stderr));
            return Err(Error::new(message).at(self.place(path)));
        }
        let mut parts = output.stdout.splitn(2, |&byte| byte == b'\n');
        match (text(parts.next().unwrap_or_default()).split_once(' '), parts.next()) {
            (Some(("blob", _)), Some([bytes @ .., b'\n'])) => Ok(Some(bytes.to_vec())),
            (Some(("tree", id)), _) => {
                let listing = self.repository.ask(&["ls-tree", "-z", "--name-only", id])?.unwrap_or_default();
                let names: Vec<_> = listing.split('\0').map(str::to_owned).collect();
                read::main_file(&names).map_or(Ok(None), |name| self.read(&path.join(name)))
            }
            _ => Ok(None),
        }
    }

    /// The latest commit up to this one that changed any of `paths`. A merge counts as one change.
    pub fn last_change(&self, paths: &[&Path]) -> Result<Option<Commit>> {
        let paths: Vec<_> = paths.iter().filter_map(|path| self.repository.inside(path)).collect();
        let mut arguments = vec!["rev-list", "--max-count=1", "--first-parent", &self.id, "--"];
        arguments.extend(paths.iter().map(String::as_str));
        Ok(self.repository.ask(&arguments)?.map(|id| self.repository.labelled(id, "an earlier commit")))
    }

    /// How an error names `path` in this commit.
    pub fn place(&self, path: &Path) -> String {
        format!("{} at {}", path.display(), self.label)
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}
