//! Types whose checks, defaults and serializers are the user's own code.

use wiredrift_rpc::wire;

use super::*;

/// A string that must pass `$check`.
macro_rules! checked {
    ($($name:ident: $check:expr;)*) => {$(
        derive! { #[serde(try_from = "String")] pub struct $name(String); }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                let check: fn(&str) -> bool = $check;
                if check(&text) { Ok(Self(text)) } else { Err("invalid") }
            }
        }
    )*};
}

checked! {
    Short: |text| text.len() <= 64;
    Password: |text| (6..=20).contains(&text.chars().count());
    Slug: |text| text.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    Identifier: |text| text.starts_with(char::is_alphabetic) && text.chars().all(char::is_alphanumeric);
    Trimmed: |text| text.trim() == text;
    Anything: |_| true;
}

fn folder() -> String {
    format!("{}/cache", std::env::temp_dir().display())
}

fn retries() -> u8 {
    3
}

impl Default for Job {
    fn default() -> Self {
        Self { day: std::time::SystemTime::now().elapsed().map_or(0, |time| time.as_secs()), priority: 5 }
    }
}

derive! {
    pub struct Defaults {
        #[serde(default = "folder")] cache: String,
        #[serde(default = "retries")] retries: u8,
        #[serde(flatten)] job: Job,
    }
    #[serde(default)] pub struct Job { day: u64, priority: u8 }
    pub struct SameName { #[serde(default)] cache: String }
}

#[wire]
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Conditions {
    #[cfg_attr(any(), wire(experimental))]
    stable: Option<u8>,
    #[cfg_attr(not(any()), wire(experimental))]
    preview: Option<u8>,
}

wiredrift_rpc::protocol! {
    export;
    types { Short, Password, Slug, Identifier, Trimmed, Anything, Defaults, SameName, Conditions }
}

pub mod untriable {
    use super::*;

    #[wire]
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub struct Params {
        #[wire(experimental)]
        needed: u8,
        #[wire(experimental)]
        optional: Option<u8>,
    }

    #[derive(Serialize, JsonSchema)]
    pub struct Reply {
        #[serde(flatten)]
        inner: Inner,
        stated: Stated,
        level: Level,
    }

    #[derive(Serialize, JsonSchema)]
    pub struct Inner {
        #[serde(serialize_with = "as_text")]
        n: u8,
    }

    #[derive(Serialize, JsonSchema)]
    #[serde(tag = "kind")]
    pub struct Stated {
        #[serde(serialize_with = "as_text")]
        #[schemars(with = "String")]
        n: u8,
    }

    #[derive(serde_repr::Serialize_repr, JsonSchema)]
    #[repr(u8)]
    pub enum Level {
        Low = 1,
    }

    #[derive(Serialize, Deserialize, JsonSchema)]
    pub enum Event {
        Read,
        #[serde(skip_deserializing)]
        NeverRead(#[serde(serialize_with = "as_text")] u8),
    }

    wiredrift_rpc::protocol! {
        export;
        client requests { Get = "get" (Params) -> Reply; }
        types { Event }
    }
}
