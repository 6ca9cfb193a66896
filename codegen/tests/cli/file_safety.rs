//! `generate` changes only its own files, and all of them or none.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::SystemTime;

use crate::project::{CONFIG, Project, Run, broken_shop, shop, smaller_shop};

fn generated() -> Project {
    let project = Project::new();
    project.run("generate").exits(0);
    project
}

#[test]
fn a_foreign_file_in_the_way_stops_the_run_before_any_write() {
    for path in ["schema/v2/Shipment.json", "schema/v2", "schema", "schema/contract.json/inside"] {
        let project = Project::new();
        let before = project.write(path, "mine").tree();
        project.run("generate").refuses(&["in the way", path.trim_end_matches("/inside")]);
        assert_eq!(project.tree(), before);
        assert!(project.verdicts("check", 1).contains(&"error file-in-the-way".into()));
    }
}

#[test]
fn files_of_others_are_neither_drift_nor_deleted() {
    let project = Project::new();
    project.write("wiredrift.toml", format!("{CONFIG}typescript = \"web\"")).run("generate").exits(0);
    let module = project.read("web/index.ts");
    for copy in ["index.js", "index.d.ts", "node_modules/shop/index.ts", "dist/index.ts", ".cache/index.ts"] {
        project.write(&format!("web/{copy}"), &module);
    }
    project.write("web/app/wiredrift.toml", "").write("web/app/index.ts", &module);
    project.write("web/mine.ts", format!("const marker = \"{}\";", wiredrift::emit::MARKER));
    let before = project.write("schema/v2/mine.json", "{}").tree();
    project.run("check").exits(0);
    project.run("generate").exits(0);
    assert_eq!(project.tree(), before);
}

#[test]
fn left_over_files_go_and_so_do_the_folders_that_they_empty() {
    let project = generated();
    let clean = project.tree();
    project.write("schema/v1/old/Shipment.json", project.read("schema/v2/Shipment.json"));
    assert_eq!(project.verdicts("check", 1), ["error file-left-over"]);
    project.run("generate").exits(0);
    assert_eq!(project.tree(), clean);
}

#[test]
fn two_protocols_can_nest_or_share_their_folders() {
    let project = Project::new();
    let inner =
        "[protocols.inner]\nsource = \"inner.json\"\nschema = \"schema/inner\"\ntypescript = \"schema\"\n";
    project.write("inner.json", shop()).write("wiredrift.toml", format!("{CONFIG}{inner}"));
    project.run("generate").exits(0);
    project.run("check").exits(0);

    let mut fewer = smaller_shop();
    fewer["definitions"]["v2"].as_object_mut().unwrap().remove("OrderCancelParams");
    project.write("inner.json", fewer).run("generate").exits(0);
    assert!(project.path("schema/v2/OrderCancelParams.json").exists());
    assert!(!project.path("schema/inner/v2/OrderCancelParams.json").exists());

    project.write("wiredrift.toml", format!("{CONFIG}{}", inner.replace("schema/inner", "./web/../schema")));
    project.run("generate").refuses(&["`inner`", "`shop`", "both need"]);
}

#[test]
fn a_run_on_one_source_leaves_the_outputs_of_other_runs() {
    let project = Project::new();
    let runs = [
        "--schema out/inner --typescript out/inner --rust out/inner",
        "--openrpc out/openrpc.json",
        "--schema out",
        "--typescript out",
        "--rust out",
    ];
    for (command, outputs) in
        ["generate", "check"].into_iter().flat_map(|command| runs.map(|run| (command, run)))
    {
        project.run(&format!("{command} shop.json {outputs}")).exits(0);
    }
}

#[test]
fn a_source_inside_the_output_folder_survives() {
    let project = generated();
    project
        .run("generate schema/contract.json --schema schema --method order/place")
        .refuses(&["own source"]);
    project.run("generate schema/v2/Shipment.json --schema schema").exits(0);
    assert!(project.path("schema/v2/Shipment.json").exists());
}

#[test]
fn links_inside_an_output_folder_are_never_followed() {
    let project = generated();
    fs::rename(project.path("schema/v2"), project.path("elsewhere")).unwrap();
    symlink("../elsewhere", project.path("schema/v2")).unwrap();
    let before = project.write("shop.json", broken_shop()).tree();
    project.run("generate").refuses(&["symbolic link", "schema/v2"]);
    assert_eq!(project.tree(), before);

    fs::rename(project.path("schema/v2"), project.path("schema/linked")).unwrap();
    fs::create_dir(project.path("schema/v2")).unwrap();
    symlink("../../nowhere.json", project.path("schema/v2/Shipment.json")).unwrap();
    project.run("generate").refuses(&["symbolic link", "Shipment.json"]);

    fs::remove_file(project.path("schema/v2/Shipment.json")).unwrap();
    project.run("generate").exits(0);
    assert_eq!(project.read("elsewhere/Shipment.json"), before["elsewhere/Shipment.json"]);
}

#[test]
fn the_output_folder_itself_may_be_a_link() {
    let project = Project::new();
    symlink("real", project.write("real/keep", "").path("schema")).unwrap();
    project.run("generate").exits(0);
    assert!(project.path("real/contract.json").exists() && project.path("schema").is_symlink());
}

#[test]
fn unchanged_files_keep_their_time_and_all_keep_a_normal_mode() {
    let project = generated();
    let [kept, rewritten] =
        ["OrderPlaceParams", "Shipment"].map(|name| project.path(&format!("schema/v2/{name}.json")));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(kept.clone()), mode(project.path("shop.json")));
    for path in [&kept, &rewritten] {
        File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    fs::set_permissions(&rewritten, fs::Permissions::from_mode(0o640)).unwrap();
    project.write("shop.json", broken_shop()).run("generate").exits(0);
    let is_old = |path| fs::metadata(path).unwrap().modified().unwrap() == SystemTime::UNIX_EPOCH;
    assert!(is_old(&kept) && !is_old(&rewritten));
    assert_eq!(mode(rewritten), 0o640);
}

#[test]
fn a_write_that_fails_midway_changes_nothing() {
    for project in [Project::new(), generated()] {
        let before = project.write("shop.json", broken_shop()).tree();
        let mut limited = project.command("sh", "", "-c 'ulimit -f 2; exec \"$0\" generate'");
        Run::of(limited.arg(env!("CARGO_BIN_EXE_wiredrift"))).refuses(&["cannot write", "schema/"]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn an_interrupted_run_leaves_only_whole_files() {
    let mut bundle = shop();
    let request = bundle["definitions"]["ClientRequest"]["oneOf"][0].to_string();
    for number in 0..1_000 {
        let name = format!("Order{number}Params");
        let request = request.replace("order/place", &name).replace("OrderPlaceParams", &name);
        bundle["definitions"]["ClientRequest"]["oneOf"]
            .as_array_mut()
            .unwrap()
            .push(request.parse().unwrap());
        bundle["definitions"]["v2"][name] = bundle["definitions"]["v2"]["Shipment"].clone();
    }
    let finished = Project::new();
    finished.write("shop.json", &bundle).run("generate").exits(0);
    let whole = finished.tree();

    for signal in ["INT", "KILL"] {
        let project = Project::new();
        let mut generate = project.write("shop.json", &bundle).wiredrift("", "generate");
        let mut child = generate.stdout(File::create("/dev/null").unwrap()).spawn().unwrap();
        while !project.path("schema").exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        project.command("sh", "", &format!("-c 'kill -{signal} {}'", child.id())).status().unwrap();
        child.wait().unwrap();
        for (path, text) in project.tree() {
            let is_staged = signal == "KILL" && path.contains(".wiredrift-staging-");
            assert!(is_staged || whole.get(&path) == Some(&text), "{path} after SIG{signal}");
        }
        project.run("generate").exits(0);
        assert!(project.tree() == whole, "the next run cleans up after SIG{signal}");
    }
}
