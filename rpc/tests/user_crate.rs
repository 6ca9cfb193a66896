//! A crate that depends on nothing but serde and this one: what it builds, and what the compiler tells it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PRELUDE: &str = "#![deny(warnings, missing_docs)]
//! A user's crate.
/// Has the derives.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Good;
/// Lacks one.
#[derive(serde::Serialize)]
pub struct Written;
/// Lacks the other.
#[derive(serde::Deserialize)]
pub struct Read;
";

fn user_crate(name: &str) -> PathBuf {
    let (rpc, folder) = (env!("CARGO_MANIFEST_DIR"), Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    let manifest = format!(
        "package = {{ name = '{name}', edition = '2021' }}
        lib.path = 'lib.rs'
        dependencies.serde = {{ version = '1', features = ['derive'] }}
        dependencies.wiredrift-rpc.path = {rpc:?}
        [workspace]"
    );
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("lib.rs"), "").unwrap();
    fs::copy(Path::new(rpc).join("../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    folder
}

fn cargo(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).args(["--quiet", "--offline", "--color=never", "--manifest-path"]);
    let output = command.arg(folder.join("Cargo.toml")).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn with_no_features_it_builds_neither_schemars_nor_tokio() {
    let tree = cargo(&user_crate("light-user"), &["tree", "--prefix=none"]);
    assert!(tree.contains("wiredrift-rpc-macros"), "{tree}");
    for heavy in ["schemars", "tokio", "ts-rs", "futures"] {
        assert!(!tree.contains(heavy), "{tree}");
    }
}

#[test]
fn each_feature_builds_only_what_it_needs_and_leaves_serde_json_alone() {
    let folder = user_crate("choosy-user");
    for (feature, unwanted, of_serde_json) in [
        ("", &[][..], ""),
        ("export", &["tokio"], ""),
        ("peer", &["http ", "tracing", "tungstenite", "schemars"], "raw_value"),
        ("websocket", &["axum", "tracing", "tower"], "raw_value"),
        ("http", &["axum", "hyper", "tracing", "tungstenite"], "raw_value"),
    ] {
        let features = if feature.is_empty() { String::new() } else { format!("wiredrift-rpc/{feature}") };
        let tree = cargo(&folder, &["tree", "--prefix=none", "--format={lib} {f}", "--features", &features]);
        let features_of = |name: &str| tree.lines().find_map(|line| line.strip_prefix(name));
        assert_eq!(unwanted.iter().find(|name| features_of(name).is_some()), None, "{feature}");
        let extra = features_of("serde_json ").unwrap().split([',', ' ']);
        let extra: Vec<_> = extra.filter(|name| !["default", "std", "alloc", "(*)"].contains(name)).collect();
        assert_eq!(extra.join(","), of_serde_json, "{feature}");
    }
}

/// Each table, and the one error that it gets.
const MISUSES: &[(&str, &str)] = &[
    (r#"client requests { A = "m" -> (); B = "m" -> (); }"#, r#"the client already sends "m", as `A`"#),
    (r#"server notifications { A = "m"; B = "m"; }"#, "the server already sends"),
    (r#"client notifications { A = "m"; A = "n"; }"#, "already has a method named `A`"),
    (r#"client notifications { Unknown = "m"; }"#, "choose another name"),
    (r#"client requests { A = "m" (Good); }"#, "a request needs a result type"),
    (r#"client notifications { A = "m" -> Good; }"#, "a notification has no result"),
    (r#"client notifications { A = "m" (Good, Good); }"#, "params are one type"),
    (r#"client notifications { #[cfg(unix)] A = "m"; }"#, "a method takes only doc comments"),
    ("client events {}", "expected `requests` or `notifications`"),
    ("requests {}", "expected `client requests`"),
];

#[test]
fn a_good_table_compiles_in_silence_and_each_misuse_gets_one_clear_error() {
    let folder = user_crate("misuser");
    let check = |source: &str| {
        fs::write(folder.join("lib.rs"), format!("{PRELUDE}{source}")).unwrap();
        cargo(&folder, &["check", "--message-format=short"])
    };

    // The expansion needs nothing from the prelude, so no type of the user's can get in its way.
    let good = r#"
        /// Shadows the prelude.
        pub mod table {
            #![allow(dead_code)]
            struct Option; struct Result; struct Some; struct None; struct Ok; struct Clone; struct D; struct S;
            wiredrift_rpc::protocol! {
                client requests { #[deprecated] A = "m" (super::Good) -> super::Good; B = "n" -> (); }
                server requests { C = "c" (super::Written) -> super::Read; D = "d" (super::Read) -> super::Written; }
                server notifications { #[experimental] A = "m" (u8); }
            }
        }
        wiredrift_rpc::protocol! {}"#;
    assert_eq!(check(good), "");

    let misuse = r#"wiredrift_rpc::protocol! { client notifications { A = "m" (Read); } }
        fn needs<T: serde::Serialize>() {} const _: fn() = needs::<ClientNotification>;"#;
    let output = check(misuse);
    assert!(output.contains("`Read: serde::Serialize` is not satisfied"), "{output}");

    let table = |(index, (table, _))| {
        format!(
            "mod m{index} {{ #[allow(unused_imports)] use super::*; wiredrift_rpc::protocol! {{ {table} }} }}\n"
        )
    };
    let output = check(&MISUSES.iter().copied().enumerate().map(table).collect::<String>());
    for (index, (_, expected)) in MISUSES.iter().enumerate() {
        let place = format!("lib.rs:{}:", PRELUDE.lines().count() + index + 1);
        let errors: Vec<_> = output.lines().filter(|line| line.starts_with(&place)).collect();
        assert!(
            matches!(errors[..], [error] if error.contains(expected)),
            "expected {expected:?} at {place}\n{output}"
        );
    }
}
