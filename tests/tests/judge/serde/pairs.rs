//! Seeded pairs of Rust types, as source text.
//!
//! Each decision follows from the seed and the decision's path. The second version of a pair takes one or two of
//! them differently, and so differs as a real change would.

use std::fmt::Write;

use fastrand::Rng;

/// Types that are easily mistaken for each other stand in one row.
const LEAVES: &[&[&str]] = &[
    &["u8", "u16", "u32", "u64", "i8", "i32", "i64", "f64", "NonZeroU8"],
    &["String", "char", "Uuid", "Url", "bool", "Value", "()", "Duration"],
    &["NaiveDate", "NaiveTime", "NaiveDateTime", "DateTime<Utc>", "DateTime<FixedOffset>", "String"],
    &["IpAddr", "Ipv4Addr", "Ipv6Addr", "SocketAddr", "String"],
];
const KEYS: &[&str] = &["String", "String", "u8", "u16", "i8", "i64", "Uuid", "NaiveDate", "IpAddr"];
const ADAPTED: &[(&str, &str)] = &[
    ("u8", "DisplayFromStr"),
    ("u64", "DisplayFromStr"),
    ("i32", "DisplayFromStr"),
    ("bool", "DisplayFromStr"),
    ("u32", "PickFirst<(_, DisplayFromStr)>"),
    ("Vec<u8>", "Base64"),
    ("Vec<u8>", "Hex"),
    ("Vec<u8>", "VecSkipError<_>"),
    ("Vec<u16>", "VecSkipError<_>"),
    ("Vec<String>", "OneOrMany<_>"),
    ("u8", "DefaultOnNull"),
    ("u8", "DefaultOnError"),
    ("String", "DefaultOnError"),
    ("Option<String>", "NoneAsEmptyString"),
    ("Duration", "DurationSeconds<u64>"),
    ("DateTime<Utc>", "TimestampSeconds<i64>"),
    ("Vec<(u8, bool)>", "Map<_, _>"),
];
const CASES: &[&str] = &["camelCase", "snake_case", "SCREAMING_SNAKE_CASE", "kebab-case"];
const FIELDS: [&str; 4] = ["one", "two_b", "three", "four_d"];
const VARIANTS: [&str; 4] = ["Alpha", "BetaTwo", "Gamma", "Delta"];
const DEEPEST: usize = 2;

/// One version of a pair. Its root type is `P` and the pair's number, and other names start with that and `x`.
pub struct Version {
    pub source: String,
    /// Whether a type writes what its schema does not say.
    pub lies: bool,
}

/// The old and the new version.
pub fn pair(number: usize) -> [Version; 2] {
    let mut rng = Rng::with_seed(number as u64);
    let (first, paths) = Generator::run(number, Vec::new());
    loop {
        let changed = (0..rng.u8(1..3)).map(|_| (paths[rng.usize(..paths.len())].clone(), rng.u64(..)));
        let (second, _) = Generator::run(number, changed.collect());
        if second.source != first.source {
            return if rng.bool() { [first, second] } else { [second, first] };
        }
    }
}

struct Generator {
    seed: usize,
    /// The paths whose decision has a seed of its own.
    changed: Vec<(String, u64)>,
    paths: Vec<String>,
    version: Version,
}

impl Generator {
    fn run(seed: usize, changed: Vec<(String, u64)>) -> (Version, Vec<String>) {
        let version = Version { source: String::new(), lies: false };
        let mut this = Self { seed, changed, paths: Vec::new(), version };
        this.named(&format!("P{seed}"), 0);
        (this.version, this.paths)
    }

    fn below(&mut self, at: &str, what: &str, count: usize) -> usize {
        let path = format!("{at} {what}");
        let changed = self.changed.iter().find(|(changed, _)| *changed == path);
        let seed = changed.map_or(self.seed as u64, |(_, seed)| *seed);
        let hash = path.bytes().fold(seed, |hash, byte| Rng::with_seed(hash ^ u64::from(byte)).u64(..));
        self.paths.push(path);
        Rng::with_seed(hash).usize(..count)
    }

    /// True one time in `odds`, and always the opposite in the version that changes it.
    fn chance(&mut self, at: &str, what: &str, odds: usize) -> bool {
        let changed = std::mem::take(&mut self.changed);
        let is_drawn = self.below(at, what, odds) == 0;
        self.changed = changed;
        is_drawn != self.changed.iter().any(|(path, _)| Some(path) == self.paths.last())
    }

    fn pick<T: Copy>(&mut self, at: &str, what: &str, options: &[T]) -> T {
        options[self.below(at, what, options.len())]
    }

    fn attribute(&mut self, at: &str, odds: usize, text: &str) -> String {
        if self.chance(at, text, odds) { format!("#[serde({text})] ") } else { String::new() }
    }

    fn rename_all(&mut self, at: &str) -> String {
        let is_renamed = self.chance(at, "renamed", 4);
        Vec::from_iter(
            is_renamed.then(|| format!("#[serde(rename_all = {:?})] ", self.pick(at, "case", CASES))),
        )
        .concat()
    }

    fn declare(&mut self, name: &str, head: &str, item: &str, make: &str) -> String {
        let make = format!("impl Make for {name} {{ fn make(r: &mut Rng) -> Self {{ {make} }} }}");
        writeln!(self.version.source, "{head}\n{item}\n{make}").unwrap();
        name.to_owned()
    }

    fn named(&mut self, name: &str, depth: usize) -> String {
        match self.below(name, "kind", 12) {
            0..5 => self.structure(name, depth, false),
            5..9 => self.enumeration(name, depth, false),
            9 => self.names(name),
            10 => self.integers(name),
            _ => self.tuple(name, depth),
        }
    }

    fn ty(&mut self, at: &str, depth: usize) -> String {
        let inner = match self.below(at, "inner", 6) {
            0 | 1 if depth < DEEPEST => self.named(at, depth + 1),
            _ => {
                let row = self.pick(at, "row", LEAVES);
                self.pick(at, "leaf", row).to_owned()
            }
        };
        let wrapped = match self.below(at, "wrapper", 16) {
            0 | 1 => format!("Vec<{inner}>"),
            2 => format!("[{inner}; 2]"),
            3 => format!("({inner}, bool)"),
            4 => format!("Box<{inner}>"),
            5 => format!("BTreeSet<{}>", self.key(at)),
            6 => format!("BTreeMap<{}, {inner}>", self.key(at)),
            7 => format!("IndexMap<{}, {inner}>", self.key(at)),
            _ => inner,
        };
        if self.chance(at, "optional", 4) { format!("Option<{wrapped}>") } else { wrapped }
    }

    fn key(&mut self, at: &str) -> String {
        match self.chance(at, "named key", 5) {
            true => self.names(&format!("{at}xk")),
            false => self.pick(at, "key", KEYS).to_owned(),
        }
    }

    /// The fields in braces, and the expression that makes them.
    fn fields(&mut self, at: &str, depth: usize, suffix: &str, may_flatten: bool) -> (String, String) {
        let (mut fields, mut makes) = (String::new(), String::new());
        for (index, field) in FIELDS.iter().enumerate().take(4 - depth) {
            let (at, name) = (format!("{at}x{index}"), format!("{field}{suffix}"));
            if !self.chance(&at, "absent", if index == 0 { 8 } else { 2 }) {
                let is_flattened = may_flatten && index == 1 && self.chance(&at, "flatten", 4);
                let (attributes, ty) =
                    if is_flattened { self.flattened(&at, depth) } else { self.field(&at, depth, &name) };
                write!(fields, "{attributes}{name}: {ty}, ").unwrap();
                write!(makes, "{name}: Make::make(r), ").unwrap();
            }
        }
        (format!("{{ {fields}}}"), format!("{{ {makes}}}"))
    }

    fn flattened(&mut self, at: &str, depth: usize) -> (String, String) {
        let ty = match self.below(at, "flattened", 4) {
            0 => "BTreeMap<String, Value>".to_owned(),
            1 => self.enumeration(at, DEEPEST.min(depth + 1), true),
            _ => self.structure(at, DEEPEST.min(depth + 1), true),
        };
        ("#[serde(flatten)] ".to_owned(), ty)
    }

    fn field(&mut self, at: &str, depth: usize, name: &str) -> (String, String) {
        let (mut attributes, ty) = if self.chance(at, "adapted", 8) {
            let (ty, adapter) = self.pick(at, "adapter", ADAPTED);
            (format!("#[serde_as(as = {adapter:?})] "), ty.to_owned())
        } else if self.below(at, "lie", 150) == 0 {
            self.version.lies = true;
            return ("#[serde(serialize_with = \"as_text\")] ".to_owned(), "u32".to_owned());
        } else {
            (String::new(), self.ty(at, depth))
        };
        let is_renamed = self.chance(at, "rename", 10);
        if is_renamed {
            write!(attributes, "#[serde(rename = \"{name}2\")] ").unwrap();
        }
        let other = if is_renamed { name.to_owned() } else { format!("{name}2") };
        if self.chance(at, "alias", if is_renamed { 2 } else { 8 }) {
            write!(attributes, "#[serde(alias = {other:?})] ").unwrap();
        }
        let omitted = [("Option<", "Option::is_none"), ("Vec<", "Vec::is_empty")];
        match omitted.iter().find(|(start, _)| ty.starts_with(start)) {
            Some((_, test)) => {
                attributes += &self.attribute(at, 3, "default");
                attributes += &self.attribute(at, 3, &format!("skip_serializing_if = {test:?}"));
            }
            None if self.chance(at, "default", 6) => {
                write!(attributes, "#[serde(default = \"first::<{ty}>\")] ").unwrap();
                if self.chance(at, "skipped", 8) {
                    let skip = self.pick(at, "skip", &["skip_serializing", "skip_deserializing"]);
                    write!(attributes, "#[serde({skip})] ").unwrap();
                }
            }
            None => {}
        }
        (attributes, ty)
    }

    fn derives(&mut self, at: &str) -> String {
        let skips_none = if self.chance(at, "skips none", 6) { "#[skip_serializing_none] " } else { "" };
        format!("#[serde_as] {skips_none}#[derive(Serialize, Deserialize, JsonSchema)] ")
    }

    /// The members of a flattened type have names that the outer one lacks.
    fn structure(&mut self, name: &str, depth: usize, is_flattened: bool) -> String {
        let mut head = self.derives(name) + &self.rename_all(name);
        let is_strict = !is_flattened && self.chance(name, "strict", 5);
        head += if is_strict { "#[serde(deny_unknown_fields)]" } else { "" };
        let suffix = if is_flattened { "_in" } else { "" };
        let (fields, make) = self.fields(name, depth, suffix, !is_flattened && !is_strict);
        self.declare(name, &head, &format!("pub struct {name} {fields}"), &format!("Self {make}"))
    }

    fn enumeration(&mut self, name: &str, depth: usize, is_flattened: bool) -> String {
        let tags = ["", "tag = \"t\"", "tag = \"t\", content = \"c\"", "tag = \"kind\"", "untagged"];
        let tag = self.pick(name, "tag", if is_flattened { &tags[..3] } else { &tags });
        let is_internal = tag.starts_with("tag") && !tag.contains("content");
        let mut head = format!("{}#[serde({tag})] {}", self.derives(name), self.rename_all(name));
        if !is_flattened {
            head += &self.attribute(name, 8, "deny_unknown_fields");
        }
        let (mut variants, mut makes) = (String::new(), Vec::new());
        for (index, variant) in VARIANTS.iter().enumerate().take(4 - depth) {
            let at = format!("{name}x{index}");
            if index > 0 && self.chance(&at, "absent", 3) {
                continue;
            }
            let (content, make) = match self.below(&at, "content", 6) {
                0 | 1 if !(is_flattened && tag.is_empty()) => Default::default(),
                2 if is_internal => {
                    (format!("({})", self.structure(&at, DEEPEST, true)), "(Make::make(r))".to_owned())
                }
                2 => (format!("({})", self.ty(&at, depth)), "(Make::make(r))".to_owned()),
                3 if !is_internal => {
                    (format!("({}, u8)", self.ty(&at, DEEPEST)), "(Make::make(r), Make::make(r))".to_owned())
                }
                _ => self.fields(&at, DEEPEST.min(depth + 1), if is_flattened { "_in" } else { "" }, false),
            };
            write!(variants, "{}{variant}{content}, ", self.variant_names(&at, variant)).unwrap();
            makes.push(format!("Self::{variant}{make}"));
        }
        if tag.starts_with("tag") && self.chance(name, "other", 5) {
            variants += "#[serde(other)] Other";
            makes.push("Self::Other".to_owned());
        } else if tag != "untagged" && !is_flattened && self.chance(name, "fallback", 8) {
            let content = self.pick(name, "fallback type", &["Value", "String", "BTreeMap<String, u8>"]);
            write!(variants, "#[serde(untagged)] Rest({content})").unwrap();
            makes.push("Self::Rest(Make::make(r))".to_owned());
        }
        self.declare(name, &head, &format!("pub enum {name} {{ {variants} }}"), &one_of(&makes))
    }

    fn variant_names(&mut self, at: &str, variant: &str) -> String {
        let is_renamed = self.chance(at, "rename variant", 10);
        let rename = if is_renamed { format!("#[serde(rename = \"{variant}2\")] ") } else { String::new() };
        let other = if is_renamed { variant.to_owned() } else { format!("{variant}2") };
        let has_alias = self.chance(at, "alias variant", if is_renamed { 2 } else { 8 });
        if has_alias { format!("{rename}#[serde(alias = {other:?})] ") } else { rename }
    }

    /// An enum of unit variants, which can be a key.
    fn names(&mut self, name: &str) -> String {
        let derives = "#[derive(Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Hash)] ";
        let (head, mut variants, mut makes) = (self.rename_all(name), String::new(), Vec::new());
        for (index, variant) in VARIANTS.iter().enumerate() {
            let at = format!("{name}x{index}");
            if index == 0 || !self.chance(&at, "absent", 3) {
                let docs = if self.chance(&at, "docs", 6) { "#[doc = \"Docs.\"] " } else { "" };
                write!(variants, "{docs}{}{variant}, ", self.variant_names(&at, variant)).unwrap();
                makes.push(format!("Self::{variant}"));
            }
        }
        if self.chance(name, "other", 6) {
            variants += "#[serde(other)] Other";
            makes.push("Self::Other".to_owned());
        }
        let item = format!("pub enum {name} {{ {variants} }}");
        self.declare(name, &format!("{derives}{head}"), &item, &one_of(&makes))
    }

    fn integers(&mut self, name: &str) -> String {
        let lies = self.below(name, "lie", 12) == 0;
        self.version.lies |= lies;
        let schema = if lies { "JsonSchema" } else { "JsonSchema_repr" };
        let head = format!("#[derive(Serialize_repr, Deserialize_repr, {schema})] #[repr(u8)]");
        let (mut variants, mut makes) = (String::new(), Vec::new());
        for (index, variant) in VARIANTS.iter().enumerate().take(self.below(name, "count", 4) + 1) {
            let value = index * 3 + self.below(name, variant, 3);
            write!(variants, "{variant} = {value}, ").unwrap();
            makes.push(format!("Self::{variant}"));
        }
        self.declare(name, &head, &format!("pub enum {name} {{ {variants} }}"), &one_of(&makes))
    }

    fn tuple(&mut self, name: &str, depth: usize) -> String {
        let (first, head) =
            (self.ty(&format!("{name}x0"), depth), "#[derive(Serialize, Deserialize, JsonSchema)]");
        if self.chance(name, "newtype", 2) {
            let head = format!("{head} {}", self.attribute(name, 2, "transparent"));
            return self.declare(name, &head, &format!("pub struct {name}({first});"), "Self(Make::make(r))");
        }
        let tails = ["", "#[serde(default)]", "#[serde(default, skip_serializing_if = \"Option::is_none\")]"];
        let item = format!("pub struct {name}({first}, {} Option<u8>);", self.pick(name, "tail", &tails));
        self.declare(name, head, &item, "Self(Make::make(r), Make::make(r))")
    }
}

fn one_of(makes: &[String]) -> String {
    let arms = makes.iter().enumerate().skip(1).map(|(index, make)| format!("{index} => {make}, "));
    format!("match r.usize(..{}) {{ {}_ => {} }}", makes.len(), String::from_iter(arms), makes[0])
}
