//! Hash tables that speed up look-ups in the contract, each built when it is first needed.

use std::hash::Hash;
use std::ptr;

use foldhash::HashMap;

use crate::contract::{Contract, Form, Shape, TypeName};

/// Most matchers validate one small value, and for so few look-ups a table costs more than it saves.
const LOOK_UPS_WITHOUT_TABLES: usize = 256;
/// A list of up to this many names is quicker to read through than to hash.
const SHORT_LIST: usize = 8;

/// A name in a list. `None` stands for the entries that have none.
type Key<'k> = Option<&'k str>;

/// Tables keyed by the address of what they index, which is stable while the contract is borrowed.
#[derive(Default)]
pub struct Index<'a> {
    look_ups: usize,
    types: HashMap<usize, &'a Shape>,
    lists: HashMap<usize, HashMap<Key<'a>, usize>>,
}

impl<'a> Index<'a> {
    #[inline]
    pub fn shape_of(&mut self, contract: &'a Contract, name: &'a TypeName, form: Form) -> &'a Shape {
        if !self.wants_tables() {
            return contract.shape_of(name, form);
        }
        get_or_build(&mut self.types, address(name), || contract.shape_of(name, form))
    }

    /// The position of the first entry of `list` that has `key` among its `keys`.
    #[inline]
    pub fn position<T, K: IntoIterator<Item = Key<'a>>>(
        &mut self,
        list: &'a [T],
        keys: impl Fn(&'a T) -> K,
        key: Key,
    ) -> Option<usize> {
        if list.len() <= SHORT_LIST || !self.wants_tables() {
            return list.iter().position(|entry| keys(entry).into_iter().any(|own| own == key));
        }
        self.position_by_table(list, keys, key)
    }

    #[inline(never)]
    fn position_by_table<T, K: IntoIterator<Item = Key<'a>>>(
        &mut self,
        list: &'a [T],
        keys: impl Fn(&'a T) -> K,
        key: Key,
    ) -> Option<usize> {
        let table: &HashMap<Key, usize> = self.lists.entry(list.as_ptr().addr()).or_insert_with(|| {
            let entries = list.iter().enumerate().rev();
            entries.flat_map(|(index, entry)| keys(entry).into_iter().map(move |key| (key, index))).collect()
        });
        table.get(&key).copied()
    }

    #[inline]
    pub fn wants_tables(&mut self) -> bool {
        self.look_ups = self.look_ups.saturating_add(1);
        self.look_ups > LOOK_UPS_WITHOUT_TABLES
    }
}

/// Nearly every look-up is a hit, for which `get` is quicker than `entry`.
#[inline(always)]
pub fn get_or_build<K: Hash + Eq, V: Copy>(
    table: &mut HashMap<K, V>,
    key: K,
    build: impl FnOnce() -> V,
) -> V {
    #[cold]
    fn insert<K: Hash + Eq, V: Copy>(table: &mut HashMap<K, V>, key: K, build: impl FnOnce() -> V) -> V {
        *table.entry(key).or_insert_with(build)
    }
    table.get(&key).copied().unwrap_or_else(|| insert(table, key, build))
}

/// The address of a part of a contract or a value, used as its identity.
pub fn address<T>(part: &T) -> usize {
    ptr::from_ref(part).addr()
}
