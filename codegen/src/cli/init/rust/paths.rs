//! The paths by which an example can name a library's items, through public modules and `pub use`.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use syn::UseTree;

/// The modules of a library. The first is its root.
#[derive(Default)]
pub struct Modules(Vec<Module>);

#[derive(Default)]
struct Module {
    parent: usize,
    /// What it declares, and whether that is `pub`.
    declared: Vec<(String, Named, bool)>,
    /// Each `pub use`, with the path to a module.
    reexports: Vec<(Vec<String>, Picked)>,
}

/// A name with its new name, or `None` for `*`.
type Picked = Option<(String, String)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Named {
    Module(usize),
    /// An index into the caller's list of items.
    Item(usize),
}

impl Modules {
    pub fn add(&mut self, parent: usize) -> usize {
        self.0.push(Module { parent, ..Module::default() });
        self.0.len() - 1
    }

    pub fn declare(&mut self, module: usize, name: String, named: Named, is_public: bool) {
        self.0[module].declared.push((name, named, is_public));
    }

    /// `path` leads up to `tree`.
    pub fn reexport(&mut self, module: usize, tree: &UseTree, path: &[String]) {
        let picked = match tree {
            UseTree::Path(step) => {
                return self.reexport(module, &step.tree, &[path, &[step.ident.to_string()]].concat());
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.reexport(module, tree, path));
            }
            UseTree::Glob(_) => None,
            UseTree::Name(name) => Some((name.ident.to_string(), name.ident.to_string())),
            UseTree::Rename(rename) => Some((rename.ident.to_string(), rename.rename.to_string())),
        };
        self.0[module].reexports.push((path.into(), picked));
    }

    /// The shortest public path of everything that has one, in the library called `name`.
    pub fn public_paths(&self, name: &str) -> HashMap<Named, String> {
        let public = self.public_names();
        let (mut paths, mut queue) = (HashMap::new(), VecDeque::from([(Named::Module(0), name.to_owned())]));
        let mut seen = HashSet::from([Named::Module(0)]);
        while let Some((named, path)) = queue.pop_front() {
            if let Named::Module(module) = named {
                let inner =
                    public[module].iter().filter(|(name, named)| *name != "_" && seen.insert(**named));
                queue.extend(inner.map(|(name, named)| (*named, format!("{path}::{name}"))));
            }
            paths.insert(named, path);
        }
        paths
    }

    /// The public names of each module. Re-exports may lead to one another, so they are added until none is new.
    fn public_names(&self) -> Vec<BTreeMap<String, Named>> {
        let declared = |module: &Module| {
            let public = module.declared.iter().filter(|(.., is_public)| *is_public);
            public.map(|(name, named, _)| (name.clone(), *named)).collect::<BTreeMap<_, _>>()
        };
        let mut public: Vec<_> = self.0.iter().map(declared).collect();
        let count = |public: &[BTreeMap<_, _>]| public.iter().map(BTreeMap::len).sum::<usize>();
        loop {
            let before = count(&public);
            for (index, module) in self.0.iter().enumerate() {
                // A name wins over a `*`.
                let (picked, globs): (Vec<_>, Vec<_>) =
                    module.reexports.iter().partition(|(_, picked)| picked.is_some());
                for (path, picked) in picked.into_iter().chain(globs) {
                    let Some(source) = self.follow(index, path, &public) else { continue };
                    let names = match picked {
                        Some((old, new)) => {
                            Vec::from_iter(public[source].get(old).map(|named| (new.clone(), *named)))
                        }
                        None => public[source].clone().into_iter().collect(),
                    };
                    names
                        .into_iter()
                        .for_each(|(name, named)| _ = public[index].entry(name).or_insert(named));
                }
            }
            if count(&public) == before {
                return public;
            }
        }
    }

    /// The module that `path` leads to, unless that is in another crate.
    fn follow(&self, from: usize, path: &[String], public: &[BTreeMap<String, Named>]) -> Option<usize> {
        path.iter().try_fold(from, |at, step| match step.as_str() {
            "crate" => Some(0),
            "self" => Some(at),
            "super" => Some(self.0[at].parent),
            _ => {
                let own =
                    self.0[at].declared.iter().filter(|(name, ..)| name == step).map(|(_, named, _)| named);
                own.chain(public[at].get(step))
                    .find_map(|named| if let Named::Module(inner) = named { Some(*inner) } else { None })
            }
        })
    }
}
