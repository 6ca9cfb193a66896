//! The examples of real sources, judged by the `jsonschema` crate.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wiredrift::internals::contract::{Contract, Shape, TypeName};
use wiredrift::internals::values::Samples;
use wiredrift::internals::values::examples::Examples;
use wiredrift::internals::{emit, read};
use wiredrift_tests::read_json;
use wiredrift_tests::{corpus_sources, read_corpus, shared};

/// Finds the other documents of a release of Starknet by their file names.
struct Neighbours(PathBuf);

impl jsonschema::Retrieve for Neighbours {
    fn retrieve(
        &self,
        uri: &jsonschema::Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let name = uri.path().as_str().rsplit('/').next().unwrap_or_default();
        let files = walkdir::WalkDir::new(&self.0).into_iter().map(|entry| entry.unwrap().into_path());
        Ok(mended(read_json(&files.into_iter().find(|path| path.ends_with(name)).ok_or("no such file")?)))
    }
}

/// Starknet writes one required name with no list, which no draft allows.
fn mended(mut document: Value) -> Value {
    match &mut document {
        Value::Object(members) => {
            if let Some(name) = members.get_mut("required").filter(|name| name.is_string()) {
                *name = json!([name]);
            }
            members.values_mut().for_each(|member| *member = mended(member.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = mended(item.take())),
        _ => {}
    }
    document
}

/// Checks the example of each type that `document` defines, and gives their number.
fn judge(document: Value, folder: &Path, examples: &[(&TypeName, Value)]) -> usize {
    let mut document = mended(document);
    let (mut schemas, mut values) = (json!({}), json!({}));
    for (name, value) in examples {
        let mut pointers =
            ["definitions", "$defs", "components/schemas"].map(|part| format!("/{part}/{name}")).into_iter();
        if let Some(pointer) = pointers.find(|pointer| document.pointer(pointer).is_some()) {
            schemas[name.to_string()] = json!({"$ref": format!("#{}", pointer.replace(' ', "%20"))});
            values[name.to_string()] = value.clone();
        }
    }
    let kept = ["$schema", "definitions", "$defs", "components"];
    document.as_object_mut().unwrap().retain(|name, value| {
        kept.contains(&name.as_str()) && value.as_str().is_none_or(|draft| draft.contains("json-schema.org"))
    });
    document["properties"] = schemas;
    let options = jsonschema::options().should_validate_formats(true).with_base_uri("file:///source.json");
    let validator = options.with_retriever(Neighbours(folder.into())).build(&document).unwrap();
    let errors = Vec::from_iter(
        validator.iter_errors(&values).map(|error| format!("{}: {error}", error.instance_path())),
    );
    assert!(errors.is_empty(), "{}: {errors:#?}", folder.display());
    values.as_object().unwrap().len()
}

/// The example of each type. One that has none must have no value at all.
fn examples(contract: &Contract) -> Vec<(&TypeName, Value)> {
    let (examples, mut samples) = (Examples::of(contract), Samples::new(contract));
    let example = |name| {
        let value = examples.of_type(name).map(|example| example.to_value());
        assert!(value.is_some() || samples.smallest(&Shape::Ref(name.clone())).is_none(), "{name}");
        Some((name, value?))
    };
    contract.types.keys().filter_map(example).collect()
}

#[test]
fn every_example_fits_its_source_and_the_schema_that_we_write() {
    let (mut total, mut in_sources) = (0, 0);
    for path in corpus_sources() {
        println!("{}", path.display());
        let contract = read_corpus(&path).unwrap();
        let (examples, release) = (examples(&contract), path.ancestors().nth(2).unwrap());
        let bundle =
            serde_json::from_str(&emit::schema::files(&contract).unwrap()[emit::schema::BUNDLE]).unwrap();
        assert_eq!(judge(bundle, release, &examples), examples.len());
        total += examples.len();
        in_sources += judge(read_json(&path), release, &examples);
    }
    println!("{total} examples, {in_sources} of them of types that their source defines");
    assert!(in_sources > total * 2 / 3);
}

#[test]
fn every_schema_of_the_test_suite_that_takes_a_value_has_a_valid_example() {
    let mut count = 0;
    for (folder, draft) in [
        ("draft7", "http://json-schema.org/draft-07/schema#"),
        ("draft2020-12", "https://json-schema.org/draft/2020-12/schema"),
    ] {
        for file in std::fs::read_dir(shared("corpus/json-schema-test-suite").join(folder)).unwrap() {
            for group in read_json(&file.unwrap().path()).as_array().unwrap() {
                let mut schema = group["schema"].clone();
                if let Some(keywords) = schema.as_object_mut() {
                    keywords.entry("$schema").or_insert(draft.into());
                }
                let Some(contract) =
                    read::from_value(&schema).ok().filter(|read| read.first_opaque().is_none())
                else {
                    continue;
                };
                match Examples::of(&contract).of_type(contract.root.as_ref().unwrap()) {
                    Some(example) => {
                        let judge =
                            jsonschema::options().should_validate_formats(false).build(&schema).unwrap();
                        assert!(judge.is_valid(&example.to_value()), "{}: {schema}", example.to_value());
                        count += 1;
                    }
                    None => assert!(
                        group["tests"].as_array().unwrap().iter().all(|case| case["valid"] == false),
                        "{schema}"
                    ),
                }
            }
        }
    }
    assert!(count > 500, "{count}");
}
