//! What ts-rs says of a table's types.

use std::any::{TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use ts_rs::{Config, TS, TypeVisitor};

/// The declaration of every type that was visited and of all that those need, by Rust path.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Declarations {
    by_path: BTreeMap<&'static str, Declaration>,
    #[serde(skip)]
    seen: HashSet<TypeId>,
}

#[derive(Serialize)]
struct Declaration {
    name: String,
    docs: Option<String>,
    text: String,
    uses: BTreeSet<&'static str>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            // JSON has no `bigint`.
            let config = Config::new().with_large_int("number");
            let mut uses = Uses::default();
            <T::WithoutGenerics>::visit_dependencies(&mut uses);
            let declaration = Declaration {
                name: T::ident(&config),
                docs: T::docs(),
                text: T::decl(&config),
                uses: uses.0,
            };
            self.by_path.insert(path::<T>(), declaration);
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}

/// The declared types that one declaration names.
#[derive(Default)]
struct Uses(BTreeSet<&'static str>);

impl TypeVisitor for Uses {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        self.0.extend(T::output_path().map(|_| path::<T>()));
    }
}

/// All instances of a generic type share one declaration.
fn path<T: TS + ?Sized>() -> &'static str {
    let name = type_name::<T::WithoutGenerics>();
    name.split_once('<').map_or(name, |(path, _)| path)
}
