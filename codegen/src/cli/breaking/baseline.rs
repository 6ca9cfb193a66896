//! Finding the old version of each protocol: in a file, or in a commit.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::git::{Commit, CommitFiles, Repository};
use crate::cli::config::{Config, ProtocolConfig};
use crate::cli::paths::resolved;
use crate::cli::text_file::TextFile;
use crate::contract::Contract;
use crate::emit::outputs::CONTRACT;
use crate::read::{self, Source};
use crate::{Error, Result};

/// What the working tree is compared with.
pub enum Baseline {
    File(PathBuf),
    /// The project as it was in a commit.
    Commit {
        commit: Commit,
        /// Its protocols, if it has a config. Their paths and result names may differ from today's.
        protocols: Vec<ProtocolConfig>,
    },
}

pub struct Old {
    /// Its contract, whole.
    pub contract: Contract,
    /// The file that it was read from.
    pub path: PathBuf,
    /// The other files of the commit that it refers to.
    pub linked: Vec<PathBuf>,
}

impl Baseline {
    /// For `breaking NEW`: `against` is a file if there is one, and else a commit that has NEW.
    pub fn for_source(new: &Path, against: Option<&Path>) -> Result<Self> {
        if let Some(old) = against.filter(|old| old.exists()) {
            return Ok(Self::File(old.to_owned()));
        }
        match (commit(new, against, None), against) {
            (Ok(commit), _) => Ok(Self::Commit { commit, protocols: Vec::new() }),
            (Err(_), Some(old)) if Repository::around(new).is_err() => Ok(Self::File(old.to_owned())),
            (Err(error), _) => Err(error),
        }
    }

    /// For a project: `against` is a commit if there is one, since a folder may well be called `main` or `v1`.
    pub fn for_project(config: &Config, against: Option<&Path>) -> Result<Self> {
        let commit = match (commit(&config.path, against, config.main_branch.as_deref()), against) {
            (Ok(commit), _) => commit,
            (Err(_), Some(old)) if old.exists() && config.protocols.len() == 1 => {
                return Ok(Self::File(old.into()));
            }
            (Err(_), Some(old)) if old.exists() => {
                return Err(Error::new("one source cannot be the baseline of several protocols")
                    .at(old.display())
                    .help("name a git ref, or compare two files: `wiredrift breaking NEW --against OLD`"));
            }
            (Err(error), _) => return Err(error),
        };
        // An old commit cannot be fixed, so if its config is invalid, today's paths are used.
        let old_config =
            text_at(&commit, &config.path)?.and_then(|file| Config::parse(&config.path, &file).ok());
        Ok(Self::Commit { commit, protocols: old_config.map(|config| config.protocols).unwrap_or_default() })
    }

    pub fn label(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Commit { commit, .. } => commit.label.clone(),
        }
    }

    pub fn kind(&self) -> &'static str {
        if let Self::File(_) = self { "file" } else { "commit" }
    }

    /// Whether `protocols` are compared with themselves. `are_equal` says whether each has its old contract.
    pub fn is_itself(&self, protocols: &[ProtocolConfig], are_equal: impl Fn() -> bool) -> bool {
        match self {
            Self::File(old) => {
                let file = |path| read::locate(path).map(|file| resolved(&file)).ok();
                protocols.iter().filter_map(ProtocolConfig::source).any(|new| file(&new.path) == file(old))
            }
            Self::Commit { commit, .. } => commit.is_head() && (are_equal() || commit.is_work_tree()),
        }
    }

    /// The protocols of the old config.
    pub fn protocols(&self) -> &[ProtocolConfig] {
        match self {
            Self::File(_) => &[],
            Self::Commit { protocols, .. } => protocols,
        }
    }

    /// The old version of `protocol`, unless it had none.
    pub fn old(&self, protocol: &ProtocolConfig) -> Result<Option<Old>> {
        let former = self.protocols().iter().find(|former| former.name == protocol.name);
        let kind = [protocol].into_iter().chain(former).find_map(|protocol| protocol.source()?.kind);
        let commit = match self {
            Self::File(path) => {
                let source = protocol.source().map_or_else(|| Source::at(path), |new| new.version_at(path));
                let mut contract = source.read()?;
                protocol.selection.mark_old_bigints(&mut contract);
                return Ok(Some(Old { contract, path: path.clone(), linked: Vec::new() }));
            }
            Self::Commit { commit, .. } => commit,
        };
        let ref_base =
            former.into_iter().chain([protocol]).find_map(|protocol| protocol.source()?.ref_base.clone());
        for path in former.into_iter().chain([protocol]).flat_map(committed_paths) {
            if let Some(bytes) = commit.read(path)? {
                let source = Source { path: path.to_owned(), kind, ref_base };
                let (mut contract, linked) = source
                    .parse(&bytes, Rc::new(CommitFiles::new(commit)))
                    .map_err(|error| error.at(commit.place(path)))?;
                if let Some(former) = former {
                    // A result name that was wrong in an old commit cannot be fixed now.
                    let _ = former.selection.name_results(&mut contract);
                }
                former.unwrap_or(protocol).selection.mark_old_bigints(&mut contract);
                return Ok(Some(Old { contract, path: path.to_owned(), linked }));
            }
        }
        Ok(None)
    }

    /// The file at `wanted` as it was when any of `paths` last changed.
    pub fn file_at_last_change(&self, wanted: &Path, paths: &[&Path]) -> Result<Option<TextFile>> {
        let Self::Commit { commit, .. } = self else { return Ok(None) };
        commit.last_change(paths)?.map_or(Ok(None), |commit| text_at(&commit, wanted))
    }

    /// The error for a protocol that has no old version.
    pub fn no_contract(&self, protocol: &ProtocolConfig) -> Error {
        let help = match protocol.source() {
            Some(_) => {
                "commit the source, or a contract file made from it (the key `contract`), to the baseline"
            }
            None => {
                "run `wiredrift generate` and merge the contract file; later changes are compared with it"
            }
        };
        let place = committed_paths(protocol).next().unwrap_or(Path::new(""));
        Error::new(format!("there is no contract yet at {}", self.label())).at(place.display()).help(help)
    }
}

/// The paths at which a commit may have a protocol. The contract file serves for a source that git does not track.
pub fn committed_paths(protocol: &ProtocolConfig) -> impl Iterator<Item = &Path> {
    protocol.source().map(|source| &*source.path).into_iter().chain(protocol.output(&CONTRACT))
}

fn commit(near: &Path, against: Option<&Path>, main_branch: Option<&str>) -> Result<Commit> {
    let repository = Repository::around(near)?;
    let project = repository.superproject()?;
    match against.map(Path::to_string_lossy) {
        // It may be a tag of the submodule itself.
        Some(revision) => {
            project.commit(&revision).or_else(|error| repository.commit(&revision).or(Err(error)))
        }
        None => project.merge_base(main_branch),
    }
}

fn text_at(commit: &Commit, path: &Path) -> Result<Option<TextFile>> {
    Ok(commit.read(path)?.and_then(|bytes| TextFile::new(commit.place(path), bytes).ok()))
}
