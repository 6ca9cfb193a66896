//! Takes `tree` or `text`, a Codex bundle, its contract file and a recording. Prints how many payloads it checked, and
//! how many of those were invalid.
//!
//! The schemas are the bundle's own. The contract file only says which of them each method has.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use foldhash::HashMap;
use jsonschema::json::{Json, JsonNumber, JsonText, Node, Object, SerdeJson};
use jsonschema::{Validator, ValidatorMap};
use serde_json::Value;

/// The allocator that wiredrift has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The validators of a method's params and result.
type Payloads<'v, F> = [Option<&'v Validator<F>>; 2];

struct Checker<'v, F: Json> {
    /// The methods that the client sends, and those that the server does.
    methods: [HashMap<&'v str, Payloads<'v, F>>; 2],
    /// For each side, the validator of the result that each of its requests waits for.
    pending: [HashMap<u64, &'v Validator<F>>; 2],
    keys: [F::PreparedKey; 6],
    checked: u64,
    invalid: u64,
}

impl<F: Json> Checker<'_, F> {
    fn line(&mut self, line: F::Node<'_>) -> Option<()> {
        let [from, message, id, method, params, result] = &self.keys;
        let line = line.as_object()?;
        let side = usize::from(line.get(from)?.as_string()? == "server");
        let frame = line.get(message)?.as_object()?;
        let id = frame.get(id).and_then(|id| id.as_number()?.as_u64());
        let (validator, payload) = match frame.get(method) {
            Some(method) => {
                let [of_params, of_result] = *self.methods[side].get(&*method.as_string()?)?;
                self.pending[side].extend(id.zip(of_result));
                (of_params?, frame.get(params)?)
            }
            None => (self.pending[1 - side].remove(&id?)?, frame.get(result)?),
        };
        self.checked += 1;
        self.invalid += u64::from(!validator.is_valid(payload));
        Some(())
    }
}

fn validators<F: Json>(mut bundle: Value, methods: &[Value]) -> ValidatorMap<F> {
    for (index, method) in methods.iter().enumerate() {
        for (part, schema) in ["params", "result"].iter().filter_map(|part| Some((part, method.get(part)?))) {
            bundle["definitions"][format!("{part}{index}")] = schema.clone();
        }
    }
    jsonschema::options_for::<F>().build_map(&bundle).unwrap()
}

fn run<F: Json>([bundle, contract, recording]: [&String; 3], parse_and_check: fn(&mut Checker<F>, &[u8])) {
    let [bundle, contract]: [Value; 2] =
        [bundle, contract].map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap());
    let methods = contract["methods"].as_array().unwrap();
    let validators = validators(bundle, methods);
    let mut checker = Checker {
        methods: Default::default(),
        pending: Default::default(),
        keys: ["from", "message", "id", "method", "params", "result"].map(F::prepare_key),
        checked: 0,
        invalid: 0,
    };
    for (index, method) in methods.iter().enumerate() {
        let payloads = ["params", "result"]
            .map(|part| method.get(part).map(|_| &validators[&format!("#/definitions/{part}{index}")]));
        let side = usize::from(method["sender"] == "server");
        checker.methods[side].insert(method["name"].as_str().unwrap(), payloads);
    }
    let (mut lines, mut line) =
        (BufReader::with_capacity(256 << 10, File::open(recording).unwrap()), Vec::new());
    while lines.read_until(b'\n', &mut line).unwrap() > 0 {
        parse_and_check(&mut checker, &line);
        line.clear();
    }
    println!("{} {}", checker.checked, checker.invalid);
}

fn main() {
    let [_, form, bundle, contract, recording] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("see `run`")
    };
    let paths = [bundle, contract, recording];
    if form == "tree" {
        run::<SerdeJson>(paths, |checker, line| _ = checker.line(&serde_json::from_slice(line).unwrap()));
    } else {
        run::<JsonText>(paths, |checker, line| _ = checker.line(JsonText::parse(line).unwrap().root()));
    }
}
