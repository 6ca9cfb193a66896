//! The models of real protocols, on real messages and on the oldest Python.

use wiredrift_tests::messages::{self, Message};
use wiredrift_tests::python;

use crate::decoding;
use crate::project::Project;

/// Builds the decoders of every type of every package, which msgspec would otherwise do at first use.
const BUILD_ALL: &str = "
import importlib, inspect, pathlib, sys
assert sys.version_info[:2] == (3, 10)
for marker in pathlib.Path().glob('*/py.typed'):
    package = importlib.import_module(marker.parent.name)
    assert package.__name__ + '.client' not in sys.modules
    modules = [module for module in vars(package).values() if inspect.ismodule(module) and module is not package._wire]
    for module in modules:
        for name, value in vars(module).items():
            if name[0].isupper() and name not in ('UNSET', 'UnsetType', 'TYPE_CHECKING', 'Unknown', 'UnknownMethod',
                                                  'ClassVar', 'Literal', 'TypeAlias'):
                for text in '{}', '[]':
                    try:
                        package.decode(text, value)
                    except package.DecodeError:
                        pass
";

#[test]
fn every_source_passes_every_tool_and_real_messages_lose_nothing() {
    let contracts = messages::contracts();
    let project = Project::new(contracts.iter().map(|(module, contract)| (module.as_str(), contract)));
    python::run_with(python::oldest(), project.path(), BUILD_ALL);
    let messages = messages::all(&contracts);
    let path = |message: &Message| format!("{}/{}", message.module, message.type_name).replace('/', ".");
    let questions: Vec<_> =
        messages.iter().map(|message| (path(message), message.value.to_string())).collect();
    let answers = project.ask_with(python::oldest(), &questions).into_iter();
    messages::assert_written_back(
        &messages,
        answers.map(|answer| answer.map(|echo| (echo.json(), echo.has_unknown))),
    );
    python::lint(project.path());
}

#[test]
fn programs_run_on_the_oldest_python() {
    for program in [decoding::PROGRAM, &decoding::manual()] {
        python::run_with(python::oldest(), decoding::fixtures().path(), program);
    }
}
