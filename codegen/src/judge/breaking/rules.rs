//! The kinds of change that `breaking` reports.

use crate::finding::Level;

/// One kind of change: what it means, and how to make it safely.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The name in reports, and for `--explain`.
    pub id: &'static str,
    pub level: Level,
    pub meaning: &'static str,
    pub fix: &'static str,
}

macro_rules! rules {
    ($($name:ident = $id:literal, $level:ident, $meaning:literal, $fix:literal;)*) => {
        $(pub(super) const $name: &Rule = &Rule { id: $id, level: Level::$level, meaning: $meaning, fix: $fix };)*

        impl Rule {
            pub const ALL: &[&Rule] = &[$($name),*];
        }
    };
}

rules! {
    METHOD_REMOVED = "method-removed", Break,
        "A method is gone, or is now sent by the other side, or changed between request and notification.",
        "keep the method and mark it deprecated until no old peer uses it";
    ERROR_REMOVED = "error-removed", Break,
        "A method no longer declares an error, so code that handles it stops working.",
        "keep the code and its meaning, and give a new kind of error a new code";
    SUBSCRIPTION_CHANGED = "subscription-changed", Break,
        "A subscription sends its items in another notification, is ended by another request, or is no longer one.",
        "keep both names, and give a subscription that needs other ones a new method";
    PARAM_MOVED = "param-moved", Break,
        "A param has another position, so a call by position gives its value to another param.",
        "keep the order of the params, and add new ones at the end";
    PARAM_RENAMED = "param-renamed", Break,
        "A required param has another name. Calls by position still work, and calls by name do not.",
        "keep the name, or accept the break if every call goes by position";
    REQUIRED_MEMBER_ADDED = "required-member-added", Break,
        "The new version requires a member that the old version never writes.",
        "read it as optional (`Option<T>` or `#[serde(default)]`), and require it once every writer sends it";
    MEMBER_MADE_REQUIRED = "member-made-required", Break,
        "The new version requires a member that the old version may leave out.",
        "first release a version that always writes it but reads it as optional, and require it after that";
    REQUIRED_MEMBER_REMOVED = "required-member-removed", Break,
        "The old version requires a member that the new version never writes. A rename does this too.",
        "keep writing it, read it as optional, and remove it once no reader requires it";
    MEMBER_MADE_OPTIONAL = "member-made-optional", Break,
        "The old version requires a member that the new version may leave out.",
        "read it as optional but keep writing it, until no reader requires it";
    UNKNOWN_MEMBER_DENIED = "unknown-member-denied", Break,
        "One version writes a member that the other does not know, and the other denies unknown members.",
        "first release a reader that ignores unknown members (no `deny_unknown_fields`), then change the members";
    ENUM_VALUE_ADDED = "enum-value-added", Break,
        "The new version can write a value that the old version's enum does not list. \
         Generated clients still accept it: see `--lenient`.",
        "release readers that know the value, or have a catch-all, before any writer sends it";
    ENUM_VALUE_REMOVED = "enum-value-removed", Break,
        "The old version can write a value that the new version no longer takes.",
        "keep reading the value (`#[serde(alias)]` if it was renamed) until no old writer sends it";
    VARIANT_ADDED = "variant-added", Break,
        "The new version can write a variant that the old version's union does not have. \
         Generated clients still accept a tagged one: see `--lenient`.",
        "release readers that know the variant, or have a catch-all, before any writer sends it";
    VARIANT_REMOVED = "variant-removed", Break,
        "The old version can write a variant that the new version's union no longer has.",
        "keep reading the variant (`#[serde(alias)]` if it was renamed) until no old writer sends it";
    NULL_ADDED = "null-added", Break,
        "The new version can write `null` where the old version refuses it.",
        "read `null` but do not write it, until every reader takes it";
    NULL_REMOVED = "null-removed", Break,
        "The old version can write `null` where the new version refuses it.",
        "stop writing `null` but keep reading it, until no old writer is left";
    TYPE_CHANGED = "type-changed", Break,
        "One version can write a kind of value that the other does not accept at this location.",
        "add a new member for the new type, or read both types before writing the new one";
    CONSTRAINT_LOOSENED = "constraint-loosened", Break,
        "The new version can write a value outside the old version's range, length, pattern or other constraint.",
        "read the wider set of values, but write only the old set until every reader has upgraded";
    CONSTRAINT_TIGHTENED = "constraint-tightened", Break,
        "The old version can write a value outside the new version's range, length, pattern or other constraint.",
        "write only the narrower set of values, but read the old set until no old writer is left";
    UNDECIDED = "undecided", Unknown,
        "The search found no breaking message and no proof that there is none.",
        "judge this change yourself and accept it with a reason, or simplify the schema there";
    STORED_TYPE_REMOVED = "stored-type-removed", Unknown,
        "A type that belongs to no method is gone, or was both renamed and changed, so nothing says what reads its values now.",
        "keep its name for one change with `#[schemars(rename = \"..\")]`, or accept its removal with a reason";
    MEMBER_REMOVED = "member-removed", Lossy,
        "The old version writes a member that the new version ignores, so its value is lost without an error.",
        "keep reading it (`#[serde(alias)]` if it was renamed), or accept the loss with a reason";
    MEMBER_NOT_WRITTEN = "member-not-written", Lossy,
        "The new version still reads a member but no longer writes it, as after a rename with an alias. \
         The old version looks only for the old name, so the value is lost without an error.",
        "keep writing the old name, with the new one as the alias, until every reader knows both";
    VARIANT_LOST = "variant-lost", Lossy,
        "A value of one variant is read as another, as the catch-all or as absent, so it is lost without an error.",
        "keep reading the variant as it was; in an untagged enum, put the variants that require more first";
    TYPE_REMOVED = "type-removed", Source,
        "A named type was inlined or removed, so code that imports it stops compiling.",
        "keep the old name, or tell users of the generated code what to import instead";
    TYPE_RENAMED = "type-renamed", Source,
        "A type has another name, so code that imports it stops compiling. Changes inside it have findings of their own.",
        "keep the old name, or tell users of the generated code the new one";
    ERROR_RENAMED = "error-renamed", Source,
        "A declared error has another name, so code that uses the name stops compiling. \
         An OpenRPC error that is not a component is named after its message.",
        "keep the old name, or tell users of the generated code what to use instead";
    BIGINT_CHANGED = "bigint-changed", Source,
        "An integer became a `bigint` in TypeScript, or stopped being one. Nothing changes on the wire.",
        "regenerate the TypeScript, and let the compiler show where it is used";
    MEMBER_ADDED = "member-added", Note,
        "The new version has a member that the old version ignores.",
        "nothing to do";
    FORMAT_CHANGED = "format-changed", Note,
        "A string has another `format`. Validators need not check it, but a peer may.",
        "find out whether a peer parses the string by its format";
    ERROR_ADDED = "error-added", Note,
        "A method declares an error that the old version does not know.",
        "nothing to do, as long as callers cope with a code that they do not know";
    ERROR_REWORDED = "error-reworded", Note,
        "A declared error has another message.",
        "nothing to do, as long as callers go by the code";
    ERROR_NOT_JUDGED = "error-not-judged", Note,
        "A declared error could not be read, as when it is in another file, so changes to it are not seen.",
        "copy the error into the document's `components`";
    METHOD_ADDED = "method-added", Note,
        "The new version has a method that the old version does not know.",
        "nothing to do, as long as its sender copes with a peer that does not know it";
}
