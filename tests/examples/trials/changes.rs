//! Two versions of the same types, each a result of its own method.

macro_rules! release {
    ($($item:item)*) => {
        use crate::*;

        derive! { $($item)* }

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
            }
        }
    };
}

pub mod old {
    release! {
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
    release! {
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
