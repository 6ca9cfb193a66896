//! Two versions of the same types, each a result of its own method.

macro_rules! release {
    ($($item:item)*) => {
        use crate::*;

        derive! { $($item)* }

        impl TryFrom<String> for Title {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                if text.len() <= LONGEST_TITLE { Ok(Self(text)) } else { Err("too long") }
            }
        }

        derive! { #[serde(try_from = "String")] pub struct Title(String); }

        wiredrift_rpc::protocol! {
            export;
            client requests {
                A = "omitted" -> Omitted;
                B = "date" -> Date;
                C = "id" -> Id;
                D = "keys" -> Keys;
                E = "skips-none" -> SkipsNone;
                F = "tolerant" -> Tolerant;
                G = "wider" -> Wider;
                H = "flattened" -> Flattened;
                I = "adjacent" -> Adjacent;
                J = "unread" -> Unread;
                K = "renamed-other" -> RenamedOther;
                L = "title" -> Title;
            }
        }
    };
}

pub mod old {
    const LONGEST_TITLE: usize = 64;

    release! {
        pub enum RenamedOther { A, #[serde(other)] Other }
        pub struct Omitted { tags: Vec<String> }
        pub struct Date { at: chrono::NaiveDateTime }
        pub struct Id { id: String }
        pub struct Keys { counts: BTreeMap<u8, bool> }
        pub struct Tolerant { #[serde_as(deserialize_as = "serde_with::VecSkipError<_>")] kinds: Vec<Kind> }
        pub enum Kind { A }
        pub struct Flattened { id: u8, #[serde(flatten)] at: Option<Point> }
        pub struct Point { x: u8 }
        pub struct Unread { #[serde(skip_deserializing)] n: u8 }
        #[serde(tag = "t", content = "c")] pub enum Adjacent { A, #[serde(other)] Other }
        pub struct Wider { at: chrono::DateTime<chrono::Utc> }
    }

    #[serde_with::skip_serializing_none]
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub struct SkipsNone {
        v: Option<u8>,
    }
}

pub mod new {
    const LONGEST_TITLE: usize = 32;

    release! {
        pub enum RenamedOther { A, #[serde(other)] Unknown }
        pub struct Omitted { #[serde(skip_serializing_if = "Vec::is_empty")] tags: Vec<String> }
        pub struct Date { at: chrono::DateTime<chrono::Utc> }
        pub struct Id { id: uuid::Uuid }
        pub struct Keys { counts: BTreeMap<u16, bool> }
        pub struct SkipsNone { #[serde(default)] v: u8 }
        pub struct Tolerant { #[serde_as(deserialize_as = "serde_with::VecSkipError<_>")] kinds: Vec<Kind> }
        pub enum Kind { A, B }
        pub struct Flattened { id: u8, #[serde(flatten)] at: Option<Point> }
        pub struct Point { x: u8, y: u8 }
        pub struct Unread { #[serde(skip_deserializing)] n: String }
        #[serde(tag = "t", content = "c")] pub enum Adjacent { A, B, #[serde(other)] Other }
        pub struct Wider { at: chrono::DateTime<chrono::FixedOffset> }
    }
}
