//! Marks where types refer back to themselves.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::model::{Body, Item, ItemId, Role, Type};

pub fn mark(items: &mut [Item]) {
    // An alias that names itself, even inside a list.
    let cycles = Cycles::of(items, |body| match body {
        Body::Alias(ty) => Vec::from_iter(ty.innermost()),
        _ => Vec::new(),
    });
    for (id, item) in items.iter_mut().enumerate() {
        if let Body::Alias(ty) = &item.body
            && cycles.joins(id, ty.innermost())
        {
            item.body = Body::RecursiveAlias(ty.clone());
        }
    }

    // A struct that requires itself has no finite value, so a program could not construct one.
    let cycles = Cycles::of(items, |body| match body {
        Body::Enum(_) => Vec::new(),
        body => types(body).into_iter().filter_map(|ty| ty.item()).collect(),
    });
    for (id, item) in items.iter_mut().enumerate() {
        if let Body::Struct(record) = &mut item.body {
            let required = record.fields.iter_mut().filter(|field| field.role == Role::Required);
            for field in required.filter(|field| cycles.joins(id, field.ty.item())) {
                field.ty = field.ty.clone().nullable();
            }
        }
    }

    // A type that contains itself by value.
    let cycles =
        Cycles::of(items, |body| types(body).into_iter().filter_map(|ty| by_value(ty).item()).collect());
    for (id, item) in items.iter_mut().enumerate().filter(|(_, item)| !matches!(item.body, Body::Alias(_))) {
        for ty in types(&mut item.body).into_iter().map(by_value) {
            if let Some(target) = ty.item().filter(|target| cycles.joins(id, Some(*target))) {
                *ty = Type::Cycle(target);
            }
        }
    }
}

fn types(body: &mut Body) -> Vec<&mut Type> {
    match body {
        Body::Alias(ty) | Body::RecursiveAlias(ty) => vec![ty],
        Body::Struct(record) => record.fields.iter_mut().map(|field| &mut field.ty).collect(),
        Body::Enum(choice) => {
            choice.variants.iter_mut().filter_map(|variant| variant.payload.as_mut()).collect()
        }
    }
}

/// What `ty` contains by value: not in a list or map.
fn by_value(ty: &mut Type) -> &mut Type {
    match ty {
        Type::Nullable(inner) => by_value(inner),
        ty => ty,
    }
}

/// The strongly connected component of each item.
struct Cycles(Vec<usize>);

impl Cycles {
    /// Kosaraju's algorithm does not recurse, so a chain of types can be long.
    fn of(items: &mut [Item], edges: impl Fn(&mut Body) -> Vec<ItemId>) -> Self {
        let mut components = Vec::from_iter(0..items.len());
        let from_each = items.iter_mut().map(|item| edges(&mut item.body)).enumerate();
        let graph = DiGraph::<(), (), ItemId>::from_edges(
            from_each.flat_map(|(from, to)| to.into_iter().map(move |to| (from, to))),
        );
        for group in kosaraju_scc(&graph) {
            group.iter().for_each(|item| components[item.index()] = group[0].index());
        }
        Self(components)
    }

    /// Whether the edge from one item to another lies on a cycle.
    fn joins(&self, from: ItemId, to: Option<ItemId>) -> bool {
        to.is_some_and(|to| self.0[from] == self.0[to])
    }
}
