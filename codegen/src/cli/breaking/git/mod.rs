//! Reads old versions from git, with no checkout and no build.

mod branches;
mod files;
mod submodules;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use self::files::CommitFiles;
use crate::cli::paths::{joined, resolved, with_slashes};
use crate::{Error, Result, read};

#[derive(Clone)]
pub struct Repository {
    top: PathBuf,
    /// Whether `top` is git's own folder, as for a submodule that is not checked out.
    is_bare: bool,
}

#[derive(Clone)]
pub struct Commit {
    repository: Repository,
    id: String,
    /// How the report names it.
    pub label: String,
}

impl Repository {
    fn at(top: PathBuf) -> Self {
        Self { top, is_bare: false }
    }

    pub fn around(file: &Path) -> Result<Self> {
        let folder = Self::at(resolved(file.parent().unwrap_or(file)));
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
        Ok(Self::at(resolved(Path::new(&text(&output.stdout)))))
    }

    /// Whether `file` can be committed here: it is inside the repository, and is not ignored.
    pub fn can_track(&self, file: &Path) -> bool {
        let Some(inside) = self.inside(&resolved(file)) else { return false };
        let arguments = ["ls-files", "--cached", "--others", "--exclude-standard", "--", &inside];
        self.ask(&arguments).is_ok_and(|listed| listed.is_some())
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
        Some(with_slashes(inside))
    }

    /// What git prints, if it succeeds and prints anything.
    fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.run(arguments, "")?;
        Ok(Some(text(&output.stdout)).filter(|said| output.status.success() && !said.is_empty()))
    }

    fn succeeds(&self, arguments: &[&str]) -> bool {
        self.run(arguments, "").is_ok_and(|output| output.status.success())
    }

    fn run(&self, arguments: &[&str], input: &str) -> Result<Output> {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.top).args(["--literal-pathspecs", "--no-optional-locks"]);
        if self.is_bare {
            git.args(["--git-dir=.", "--work-tree=."]);
        }
        git.args(arguments);
        // A hook gets these set for its own directory, where they would hide the top of the work tree.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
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
        self.read_inside(&inside).map_err(|error| error.at(self.place(path)))
    }

    fn read_inside(&self, inside: &str) -> Result<Option<Vec<u8>>> {
        let arguments = ["cat-file", "--batch=%(objecttype) %(objectname)", "--follow-symlinks"];
        let output = self.repository.run(&arguments, &format!("{}:{inside}\n", self.id))?;
        if !output.status.success() {
            return Err(Error::new(format!("git cannot read the file: {}", text(&output.stderr))));
        }
        let mut parts = output.stdout.splitn(2, |&byte| byte == b'\n');
        match (text(parts.next().unwrap_or_default()).split_once(' '), parts.next()) {
            (Some(("blob", _)), Some([bytes @ .., b'\n'])) => Ok(Some(bytes.to_vec())),
            (Some(("tree", id)), _) => {
                let listing = self.repository.ask(&["ls-tree", "-z", "--name-only", id])?.unwrap_or_default();
                let names: Vec<_> = listing.split('\0').map(str::to_owned).collect();
                read::main_file(&names).map_or(Ok(None), |name| self.read_inside(&below(inside, name)))
            }
            _ => match self.submodule_on(inside)? {
                Some(submodule) => self.recorded(&submodule)?.read_inside(&submodule.rest),
                None => Ok(None),
            },
        }
    }

    /// The latest commit up to this one that changed any of `paths`. A merge counts as one change.
    pub fn last_change(&self, paths: &[&Path]) -> Result<Option<Commit>> {
        let tracked =
            |inside: String| Ok(self.submodule_on(&inside)?.map_or(inside, |submodule| submodule.path));
        let paths = paths.iter().filter_map(|path| self.repository.inside(path));
        let paths = paths.map(tracked).collect::<Result<Vec<_>>>()?;
        let mut arguments = vec!["rev-list", "--max-count=1", "--first-parent", &self.id, "--"];
        arguments.extend(paths.iter().map(String::as_str));
        Ok(self.repository.ask(&arguments)?.map(|id| self.repository.labelled(id, "an earlier commit")))
    }

    pub fn is_head(&self) -> bool {
        self.repository.id_of("HEAD").is_ok_and(|head| head.as_ref() == Some(&self.id))
    }

    /// Whether every tracked file of the work tree is as in this commit.
    pub fn is_work_tree(&self) -> bool {
        self.repository.succeeds(&["diff", "--quiet", "--no-ext-diff", &self.id, "--"])
    }

    /// How an error names `path` in this commit.
    pub fn place(&self, path: &Path) -> String {
        format!("{} at {}", path.display(), self.label)
    }
}

/// Joins two paths as git spells them, where the top is empty.
fn below(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}
