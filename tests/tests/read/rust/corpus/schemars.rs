//! The releases of schemars in the registry.

use wiredrift_tests::scratch::Scratch;

const LIBRARY: &str = "
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Item {}
pub mod v2 {
    #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    pub struct Item {}
}
wiredrift_rpc::protocol! { export; types { Item, v2::Item } }
";

/// The newest is tried with our upper bound lifted, so that a pass shows that the bound can be raised.
#[test]
fn the_oldest_and_the_newest_schemars_show_their_type_ids() {
    for wanted in ["=1.2.0", "1"] {
        let scratch = Scratch::new();
        ["rpc", "Cargo.toml", "README.md"].into_iter().for_each(|path| scratch.copy(path));
        let manifest = scratch.read("Cargo.toml");
        let line = |line: &str| match line.split_once(" = ") {
            Some(("members", _)) => "members = [\"rpc\", \"app\"]\n".to_owned(),
            Some(("schemars", _)) => format!("schemars = \"{wanted}\"\n"),
            _ => format!("{line}\n"),
        };
        scratch.write("Cargo.toml", &manifest.lines().map(line).collect::<String>());
        scratch.write("app/Cargo.toml", "[package]\nname = \"app\"\nedition = \"2024\"\n");
        scratch.write("app/src/lib.rs", LIBRARY);
        scratch.expect(0, "app", "cargo add wiredrift-rpc && wiredrift init && wiredrift generate");
        assert!(scratch.path("app/schema/v2/Item.json").exists(), "schemars {wanted}");
    }
}
