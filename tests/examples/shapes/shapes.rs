// Included twice: `derive!` puts `#[wire]` on every type in one module, and on none in the other.

derive! {
    pub struct Inner { pub x: u32, pub y: String }
    #[serde(rename_all = "camelCase")] pub struct RenameAll { pub thread_id: String, #[serde(rename = "$ref-x")] pub r: bool, pub r#type: String, pub utf_8_v2: bool }
    #[serde(rename_all = "snake_case")] pub enum RenameAcronym { HTTPServer, V2Api, Plain }
    #[serde(tag = "t", rename_all = "kebab-case", rename_all_fields = "camelCase")] pub enum RenameFields { FooBar { my_field: u32 }, #[serde(rename_all = "SCREAMING_SNAKE_CASE")] Baz { other_field: bool } }
    pub struct RenameSplit { #[serde(rename(serialize = "out", deserialize = "in"))] pub v: u32 }
    pub struct AliasField { #[serde(alias = "old")] pub new: u32 }
    pub enum AliasVariant { #[serde(alias = "legacy")] Modern, B }
    pub struct DefaultField { #[serde(default)] pub a: Vec<u32>, #[serde(default = "seven")] pub b: u32 }
    #[derive(Default)] #[serde(default)] pub struct DefaultAll { pub a: u32, pub b: String }
    pub struct PlainOption { pub a: Option<u32> }
    pub struct SkipIfNone { #[serde(skip_serializing_if = "Option::is_none")] pub a: Option<u32> }
    pub struct SkipIfDefault { #[serde(default, skip_serializing_if = "Option::is_none")] pub a: Option<u32>, #[serde(default, skip_serializing_if = "Vec::is_empty")] pub v: Vec<u32> }
    pub struct Skip { pub a: u32, #[serde(skip)] pub b: u32 }
    pub struct SkipSer { pub a: u32, #[serde(skip_serializing)] pub b: u32 }
    pub struct SkipDe { pub a: u32, #[serde(skip_deserializing)] pub b: u32 }
    pub struct FlatStruct { pub a: u32, #[serde(flatten)] pub i: Inner }
    pub struct FlatEnum { pub a: u32, #[serde(flatten)] pub e: Internal }
    pub enum Ext2 { A(u32), B { z: bool }, U }
    pub struct FlatExternal { pub a: u32, #[serde(flatten)] pub e: Ext2 }
    pub struct FlatMap { pub a: u32, #[serde(flatten)] pub m: BTreeMap<String, String> }
    pub struct FlatMapValue { pub a: u32, #[serde(flatten)] pub m: BTreeMap<String, Value> }
    pub struct FlatOption { pub a: u32, #[serde(flatten)] pub i: Option<Inner> }
    #[serde(tag = "type")] pub enum Internal { U, S { n: u32 }, N(Inner) }
    #[serde(tag = "t", content = "c")] pub enum Adjacent { U, N(String), T(u32, bool), S { n: u32 }, O(Option<u32>) }
    pub enum External { U, N(String), T(u32, bool), S { n: u32 } }
    #[serde(untagged)] pub enum Untagged { U, N(u32), S(String), O { n: u32 }, P { n: u32, m: u32 } }
    pub enum PartUntagged { Low, High, #[serde(untagged)] Custom(String) }
    #[serde(tag = "type")] pub enum PartUntaggedObj { A { n: u32 }, #[serde(untagged)] Rest(Value) }
    #[serde(tag = "type")] pub enum Other { A { n: u32 }, #[serde(other)] Unknown }
    #[serde(transparent)] pub struct Transparent { pub inner: String }
    pub struct Newtype(pub String);
    #[serde(deny_unknown_fields)] pub struct Deny { pub a: u32 }
    #[serde(tag = "type", deny_unknown_fields)] pub enum DenyEnum { A { n: u32 }, N(Deny) }
    #[serde(tag = "kind", rename = "tagged")] pub struct TaggedStruct { pub a: u32 }
    pub struct DoubleOpt { #[serde(default, deserialize_with = "some", skip_serializing_if = "Option::is_none")] pub a: Option<Option<u32>> }
    pub struct I64 { pub a: i64 }
    pub struct U64 { pub a: u64 }
    pub struct U128 { pub a: u128 }
    pub struct SmallInts { pub a: u8, pub b: i32, pub c: u32 }
    pub struct F64 { pub a: f64 }
    pub struct Path { pub a: PathBuf }
    pub struct Id { pub a: uuid::Uuid }
    pub struct Dur { pub a: Duration }
    pub struct AnyJson { pub a: Value }
    pub struct IntKeys { pub a: BTreeMap<u32, String> }
    pub struct I64Keys { pub a: BTreeMap<i64, String> }
    #[derive(PartialOrd, Ord, Eq)] pub enum Key { A, B }
    pub struct EnumKeys { pub a: BTreeMap<Key, u32> }
    pub struct Tuples { pub a: (u32, String), pub b: [u8; 3], pub u: () }
    pub struct Set { pub a: BTreeSet<u32> }
    pub struct Empty {}
    pub struct Page<T> { pub data: Vec<T>, pub next: Option<String> }
    pub struct Generic { pub a: Page<Inner>, pub b: Page<String> }
    pub struct Tree { pub kids: Vec<Tree>, pub next: Option<Box<Tree>> }
    #[serde(tag = "type")] pub enum InternalString { Text(String), U }
    #[serde(tag = "type")] pub enum InternalMap { M(BTreeMap<String, u32>), U }
    #[serde(tag = "type")] pub enum InternalEmpty { E(Empty), U }
    pub struct SameName { pub a: v1::Item, pub b: v2::Item }
    pub struct SameNameFolders { pub a: v1::Thing, pub b: v2::Thing }
    /// Matches `src/**/*.rs` and ends with */ a close.
    pub struct DocClose { /** glob */ #[doc = "a */ b"] pub a: u32 }
    pub struct With { #[serde(with = "as_str")] #[schemars(with = "String")] pub a: u32 }
    pub struct SerWith { #[serde(serialize_with = "as_str::serialize", deserialize_with = "as_str::deserialize")] pub a: u32 }
    #[serde(from = "String", into = "String")] pub struct FromInto { pub parts: Vec<String> }
    pub struct Res { pub a: Result<u32, String> }
    pub enum Escapes { #[serde(rename = "a\"b")] Q, #[serde(rename = "c\\n")] B }
    #[serde(deny_unknown_fields)] pub struct AliasDenied { #[serde(alias = "dir", alias = "path")] pub cwd: String, #[serde(alias = "count")] pub n: Option<u32> }
    #[serde(tag = "type")] pub enum AliasInternal { #[serde(alias = "Old")] New { #[serde(alias = "m")] n: u32 }, U }
    pub enum AliasExternal { #[serde(alias = "Old")] New(u32), #[serde(alias = "u")] U }
    pub struct AliasFlattened { #[serde(flatten)] pub a: AliasField, #[serde(flatten)] pub m: BTreeMap<String, String> }
    pub enum OtherName { A, N(u32), #[serde(other)] Unknown }
    #[serde(tag = "t", content = "c")] pub enum OtherAdjacent { A(u32), #[serde(other)] Unknown }
    pub struct DeepFlatten { pub z: u32, #[serde(flatten)] pub f: FlatEnum }
    #[serde(tag = "kind")] pub enum FlattenInVariant { V { a: u32, #[serde(flatten)] i: Inner } }
    pub enum Documented { A(u32), /** The first. */ U, V }
    pub struct FlatDocumented { pub n: u32, #[serde(flatten)] pub e: Documented }
    #[derive(PartialOrd, Ord, Eq)] pub enum Level { /** Little. */ Low, /** Much. */ High }
    pub struct FlatNames { pub n: u32, #[serde(flatten)] pub e: Level }
    pub struct FlatTwoEnums { #[serde(flatten)] pub i: Internal, #[serde(flatten)] pub e: Ext2 }
    pub struct FlatEnumAndMap { #[serde(flatten)] pub e: Ext2, #[serde(flatten)] pub m: BTreeMap<String, String> }
    pub struct FlatOptionalEnum { pub a: u32, #[serde(flatten)] pub e: Option<Internal> }
    #[serde(deny_unknown_fields)] pub struct FlatDenied { pub a: u32, #[serde(flatten)] pub i: Inner }
    #[serde(untagged)] pub enum Either { D(Deny), I(Inner) }
    pub struct FlatUntagged { pub n: u32, #[serde(flatten)] pub e: Either }
    pub struct Counts { pub a: u32, #[serde(flatten)] pub m: BTreeMap<String, u32> }
    #[serde(tag = "type")] pub enum InternalWithRest { R(Counts) }
    #[serde(tag = "type")] pub enum InternalExternal { E(Documented), L(Level) }
    #[serde(tag = "kind")] pub enum InternalNested { I(Internal), Nothing(Unit) }
    #[serde(tag = "type")] pub enum InternalValue { V(Value) }
    #[serde(tag = "t", content = "c")] pub enum AdjacentStruct { U, S { n: u32 } }
    #[serde(tag = "t")] pub enum InternalOneMember { U, S { c: u32 } }
    pub enum OneWayVariants { Both, #[serde(skip_serializing)] In, #[serde(skip_deserializing)] Out, #[serde(skip)] Neither, #[serde(rename(serialize = "sent", deserialize = "received"))] Split }
    pub enum OneWayContent { #[serde(rename(serialize = "sent", deserialize = "received"))] Split(u32) }
    pub struct RequiredOption { #[serde(deserialize_with = "Option::deserialize")] pub a: Option<u32> }
    pub struct DocumentedKeys { pub a: BTreeMap<Level, u32> }
    #[serde(untagged)] pub enum OverlappingVariants { Long { a: u32, b: u32 }, Short { a: u32 } }
    pub struct UuidSpellings(pub uuid::Uuid);
    pub struct Scalars { pub c: char, pub n: NonZeroU8, pub z: NonZeroI32, pub b: Box<str>, pub p: PhantomData<u8> }
    pub struct StdTypes { pub r: Range<u32>, pub t: SystemTime, pub e: Result<(), String> }
    pub struct Floats { pub list: Vec<f32>, pub map: BTreeMap<String, f64>, pub maybe: Option<f64> }
    pub struct Pair(pub u32, pub String);
    pub struct ShortPair(pub u32, #[serde(default)] pub String);
    pub struct Unit;
    pub struct TaggedInList(pub Vec<TaggedStruct>);
    pub struct FreshDefault { #[serde(default = "next_id")] pub id: u32 }
    #[serde(tag = "op", content = "of")] pub enum Recursive { Leaf, Not(Box<Recursive>), All(Vec<Recursive>) }
}

pub mod v1 {
    use super::*;
    derive! { pub struct Item { pub a: u32 } pub struct Thing { pub a: u32 } }
}

pub mod v2 {
    use super::*;
    derive! { pub struct Item { pub b: String } pub struct Thing { pub b: String } }
}

impl From<String> for FromInto {
    fn from(text: String) -> Self {
        Self { parts: text.split('.').map(Into::into).collect() }
    }
}

impl From<FromInto> for String {
    fn from(value: FromInto) -> Self {
        value.parts.join(".")
    }
}

wiredrift_rpc::protocol! {
    export;
    types {
        RenameAll, RenameAcronym, RenameFields, RenameSplit, AliasField, AliasVariant, DefaultField,
        DefaultAll, PlainOption, SkipIfNone, SkipIfDefault, Skip, SkipSer, SkipDe, FlatStruct, FlatEnum,
        FlatExternal, FlatMap, FlatMapValue, FlatOption, Internal, Adjacent, External, Untagged,
        PartUntagged, PartUntaggedObj, Other, Transparent, Newtype, Deny, DenyEnum, TaggedStruct, DoubleOpt,
        I64, U64, U128, SmallInts, F64, Path, Id, Dur, AnyJson, IntKeys, I64Keys, EnumKeys, Tuples, Set,
        Empty, Generic, Tree, InternalMap, InternalEmpty, SameName, SameNameFolders, DocClose, With,
        SerWith, FromInto, Res, Escapes, AliasDenied, AliasInternal, AliasExternal, AliasFlattened,
        OtherName, OtherAdjacent, DeepFlatten, FlattenInVariant, FlatDocumented, FlatNames, FlatTwoEnums,
        FlatEnumAndMap, FlatOptionalEnum, FlatDenied, FlatUntagged, InternalWithRest, InternalExternal,
        InternalNested, InternalValue, AdjacentStruct, InternalOneMember, OneWayVariants, OneWayContent,
        RequiredOption, DocumentedKeys, OverlappingVariants, UuidSpellings, Scalars, StdTypes, Floats, Pair,
        ShortPair, Unit, TaggedInList, FreshDefault, Recursive,
    }
}

pub mod unwritable {
    wiredrift_rpc::protocol! { export; types { super::InternalString } }
}
