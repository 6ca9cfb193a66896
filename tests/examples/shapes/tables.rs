//! Small tables, each for one test.

use super::*;

macro_rules! derive {
    ($($item:item)*) => {$(
        #[derive(Serialize, Deserialize, JsonSchema)]
        $item
    )*};
}

/// Inputs on which other generators go wrong.
pub mod reported {
    use super::*;

    #[wiredrift_rpc::wire]
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub struct Usage {
        pub tokens: u64,
        pub plain: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skipped: Option<String>,
        #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
        pub meta: Option<Value>,
    }

    #[wiredrift_rpc::wire]
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub struct Start {
        #[serde(alias = "dir")]
        pub cwd: String,
    }

    derive! {
        #[serde(tag = "type", rename_all = "camelCase")]
        pub enum Event { TurnStarted { turn_id: String } }

        /// It's closed early by */ and quotes "this".
        pub struct Quoted { #[serde(rename = "a\"b")] pub text: String }
    }

    pub mod v1 {
        use super::*;
        derive! { #[serde(rename_all = "snake_case")] pub enum Phase { FinalAnswer } }
    }

    pub mod v2 {
        use super::*;
        derive! { #[serde(rename_all = "camelCase")] pub enum Phase { FinalAnswer } }
    }

    wiredrift_rpc::protocol! {
        export;
        types { Usage, Start, Event, Quoted, v1::Phase, v2::Phase, plain::Page<u32>, plain::Page<v2::Phase> }
    }
}

/// The same types, met in the other order.
pub mod reversed {
    use super::plain::Page;
    use super::reported::{Event, Quoted, Start, Usage, v1, v2};

    wiredrift_rpc::protocol! {
        export;
        types { Page<v2::Phase>, Page<u32>, v2::Phase, v1::Phase, Quoted, Event, Start, Usage }
    }
}

pub mod clash {
    pub mod core {
        use super::super::*;
        derive! { #[serde(rename_all = "snake_case")] pub enum Phase { FinalAnswer } }
    }

    pub mod api {
        use super::super::*;
        derive! { #[serde(rename_all = "camelCase")] pub enum Phase { FinalAnswer } }
    }

    wiredrift_rpc::protocol! { export; types { core::Phase, api::Phase } }
}

/// The arguments of `#[wire]`, and what a row of the table can say.
pub mod options {
    use wiredrift_rpc::wire;

    use super::*;

    #[wire(namespace = "admin")]
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub struct Audit {
        pub user: String,
    }

    #[wire]
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub struct Settings {
        #[serde(flatten)]
        pub audit: Audit,
        #[wire(finite)]
        pub weights: Vec<f64>,
        #[cfg_attr(all(), wire(experimental), serde(alias = "box"))]
        pub sandbox: Option<Sandbox>,
        pub mode: Mode,
        pub uses: BTreeMap<Mode, u32>,
        pub input: Input,
    }

    #[wire]
    #[derive(Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Mode {
        Safe,
        #[wire(experimental)]
        Turbo,
    }

    #[wire]
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type")]
    pub enum Input {
        Text {
            text: String,
        },
        #[wire(experimental)]
        Voice {
            clip: String,
        },
        #[serde(other)]
        Unknown,
    }

    #[wire(experimental)]
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub struct Draft {}

    derive! {
        pub struct Sandbox {}
        pub struct Preview { pub page: Option<u32> }
    }

    wiredrift_rpc::protocol! {
        export;
        client requests {
            /// Changes the settings.
            ///
            /// All at once.
            Configure = "configure" (Settings) -> Audit;
            #[experimental]
            Peek = "peek" (Preview) -> Vec<f64>;
            #[deprecated]
            Ping = "ping" -> ();
            Look = "look" (Option<Audit>) -> wiredrift_rpc::RequestId;
        }
        types { Draft }
    }
}

pub mod tagged_number {
    use super::*;

    derive! { #[serde(tag = "type")] pub enum Amount { Exact(u32) } }

    wiredrift_rpc::protocol! { export; types { Amount } }
}

/// Types whose schemas do not tell the truth.
pub mod liars {
    use super::*;

    derive! {
        pub struct Stringly { #[serde(serialize_with = "as_str::serialize")] pub count: u32 }
        pub struct Secretive { pub id: u32, #[serde(skip_serializing)] pub secret: String }
        pub struct Wrapper { pub points: Vec<Point> }
        pub struct Explosive { #[serde(deserialize_with = "explode")] pub fuse: bool }
    }

    #[derive(Deserialize, JsonSchema)]
    pub struct Point {
        pub x: u32,
        pub y: u32,
    }

    impl Serialize for Point {
        fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            (self.x, self.y).serialize(output)
        }
    }

    #[derive(Deserialize, JsonSchema)]
    pub struct Stamped {
        pub id: u8,
    }

    impl Serialize for Stamped {
        fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.collect_map([("id", self.id), ("version", 2)])
        }
    }

    fn explode<'de, D: Deserializer<'de>>(_: D) -> Result<bool, D::Error> {
        panic!("boom")
    }

    wiredrift_rpc::protocol! {
        export;
        client requests {
            Count = "count" (Stringly) -> Secretive;
            Draw = "draw" (Wrapper) -> Stringly;
        }
        types { Explosive, Stamped }
    }
}

/// Types that check their own content.
pub mod picky {
    use super::*;

    derive! {
        #[serde(try_from = "String")]
        #[schemars(example = &"/home")]
        pub struct Absolute(String);

        #[serde(try_from = "String")]
        pub struct Email(String);

        pub struct Login { pub home: Absolute, pub email: Email, pub from: std::net::IpAddr }
    }

    impl TryFrom<String> for Absolute {
        type Error = &'static str;

        fn try_from(path: String) -> Result<Self, Self::Error> {
            path.starts_with('/').then_some(Self(path)).ok_or("not an absolute path")
        }
    }

    impl TryFrom<String> for Email {
        type Error = &'static str;

        fn try_from(address: String) -> Result<Self, Self::Error> {
            address.ends_with("@example.org").then_some(Self(address)).ok_or("not one of ours")
        }
    }

    wiredrift_rpc::protocol! { export; client notifications { LogIn = "login" (Login); } }
}

/// Types on which ts-rs is right, and wrong.
pub mod second_opinion {
    use ts_rs::TS;

    use super::*;

    derive! {
        #[derive(TS)]
        pub struct Right { pub size: u64, pub page: Paged<Leaf>, pub extra: Value }
        #[derive(TS)]
        pub struct Paged<T> { pub items: Vec<T> }
        #[derive(TS)]
        pub struct Leaf { pub name: Option<String> }
        #[derive(TS)]
        pub struct WrongType { #[ts(type = "string")] pub count: u32 }
        #[derive(TS)]
        pub struct WrongName { #[ts(rename = "other")] pub name: Option<String> }
    }

    wiredrift_rpc::protocol! { export; types { Right, WrongType, WrongName } }
}
