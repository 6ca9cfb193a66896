//! The methods that both clients have: their names, and how their arguments become params.

use super::classes::OWN_NAMES;
use super::errors;
use crate::contract::{Method, Side};
use crate::emit::nominal::{Body, Model, Payloads, Role, Struct, Type, field_texts};
use crate::emit::python::text::string;
use crate::emit::python::{Imports, Package, ident, package};

/// One method of a client. A request that can run as a task has two.
pub struct Call<'a> {
    pub name: String,
    pub method: &'a Method,
    pub payloads: &'a Payloads,
    pub task: Task,
    /// The classes of its declared errors.
    pub errors: Vec<String>,
    params: Params<'a>,
}

#[derive(PartialEq)]
pub enum Task {
    Never,
    /// It refuses params that ask for a task, and names the method that takes them.
    Refused(String),
    Asked,
}

enum Params<'a> {
    None,
    /// One argument, `params`.
    Whole(&'a Type),
    /// An argument for each position. `class` is `None` if the params can also go by name.
    Positions {
        record: &'a Struct,
        class: Option<&'a Type>,
        names: Vec<String>,
    },
}

/// A method's parameters after `self`, and the expression that gives the params from them.
pub struct Arguments {
    pub declared: Vec<String>,
    pub value: String,
}

pub fn all<'a>(package: &'a Package) -> Vec<Call<'a>> {
    let Package { contract, model, .. } = package;
    let methods = contract.methods.iter().zip(&model.payloads);
    let methods = Vec::from_iter(methods.filter(|(method, _)| method.channel.sender() == Side::Client));
    let as_tasks = methods.iter().filter(|(_, payloads)| payloads.task.is_some());
    let as_tasks = Vec::from_iter(as_tasks.map(|(method, _)| format!("{} as task", method.name)));
    let texts = methods.iter().map(|(method, _)| &method.name).chain(&as_tasks).map(String::as_str);
    let mut names = ident::attributes(&Vec::from_iter(texts), &OWN_NAMES);
    let mut task_names = names.split_off(methods.len()).into_iter();
    let classes = errors::class_names(contract);

    let mut calls = Vec::new();
    for ((method, payloads), name) in methods.into_iter().zip(names) {
        let call = |name, task| {
            let errors = method.errors.iter().map(|error| classes[&*error.name].clone()).collect();
            Call { name, method, payloads, task, errors, params: Params::of(package, method, payloads) }
        };
        match payloads.task.as_ref().and_then(|_| task_names.next()) {
            Some(as_task) => {
                calls.extend([call(name, Task::Refused(as_task.clone())), call(as_task, Task::Asked)])
            }
            None => calls.push(call(name, Task::Never)),
        }
    }
    calls
}

impl<'a> Params<'a> {
    fn of(package: &'a Package, method: &Method, payloads: &'a Payloads) -> Self {
        let Package { contract, model, .. } = package;
        let Some(whole) = &payloads.params else { return Self::None };
        let ty = match whole {
            Type::Nullable(inner) if !method.params_required => inner,
            ty => ty,
        };
        // Params that may be left out as a whole cannot have a required argument.
        let is_listed = |record: &&Struct| {
            let is_allowed =
                |role| role == Role::Optional || (role == Role::Required && method.params_required);
            record.is_array && record.fields.iter().all(|field| is_allowed(field.role))
        };
        let positions = |record: &'a Struct, class| {
            let labels = field_texts(record);
            let names = ident::attributes(&Vec::from_iter(labels.iter().map(String::as_str)), &["timeout"]);
            Self::Positions { record, class, names }
        };
        if let Some(record) = struct_of(model, ty).filter(is_listed) {
            return positions(record, Some(ty));
        }
        let Some(Body::Enum(forms)) = body_of(model, ty).filter(|_| contract.has_either_param_form(method))
        else {
            return Self::Whole(whole);
        };
        let mut forms = package::payloads(forms).filter_map(|form| struct_of(model, form));
        let list = forms.find(|record| is_listed(record) && record.fields.len() == method.positions.len());
        list.map_or(Self::Whole(whole), |record| positions(record, None))
    }
}

impl Call<'_> {
    /// The names that it binds in its class and in its body.
    pub fn bound_names(&self) -> impl Iterator<Item = &str> {
        let arguments = if let Params::Positions { names, .. } = &self.params { &names[..] } else { &[] };
        arguments.iter().chain([&self.name]).map(String::as_str)
    }

    pub fn arguments(&self, imports: &mut Imports) -> Arguments {
        let Arguments { declared, value } = match &self.params {
            Params::None => {
                let is_null = self.method.params_required && self.method.params.is_some();
                Arguments {
                    declared: Vec::new(),
                    value: if is_null { "None".into() } else { imports.wire("UNSET") },
                }
            }
            Params::Whole(ty) => self.whole(imports, ty),
            Params::Positions { record, class, names } => self.positions(imports, record, *class, names),
        };
        let member = imports.package.contract.conventions.tasks.as_ref().map_or("", |tasks| &tasks.member);
        let value = match &self.task {
            Task::Never => value,
            Task::Asked => format!("{}({value}, {})", helper(imports, "as_task"), string(member)),
            Task::Refused(other) => {
                let attribute = string(&ident::attributes(&[member], &[]).concat());
                format!("{}({value}, {attribute}, {})", helper(imports, "without_task"), string(other))
            }
        };
        Arguments { declared, value }
    }

    fn whole(&self, imports: &mut Imports, ty: &Type) -> Arguments {
        let annotation = imports.annotation(ty);
        let needs_nothing = |record: &Struct| record.fields.iter().all(|field| field.role != Role::Required);
        let (declared, value) = if !self.method.params_required {
            (
                format!("{annotation} = None"),
                format!("{} if params is None else params", imports.wire("UNSET")),
            )
        } else if struct_of(&imports.package.model, ty).is_some_and(needs_nothing) {
            // Required params are sent as `{}` even if every member is optional.
            (format!("{annotation} | None = None"), format!("{annotation}() if params is None else params"))
        } else {
            (annotation, "params".to_owned())
        };
        Arguments { declared: vec![format!("params: {declared}")], value }
    }

    fn positions(
        &self,
        imports: &mut Imports,
        record: &Struct,
        class: Option<&Type>,
        names: &[String],
    ) -> Arguments {
        let declared = record.fields.iter().zip(names).map(|(field, name)| {
            let ty = imports.annotation(&field.ty);
            match field.role {
                Role::Optional => {
                    format!("{name}: {ty} | {} = {}", imports.wire("UnsetType"), imports.wire("UNSET"))
                }
                _ => format!("{name}: {ty}"),
            }
        });
        let declared = declared.collect();
        let value = match class {
            Some(class) => {
                let pairs = ident::of_struct(record)
                    .into_iter()
                    .zip(names)
                    .map(|(own, name)| format!("{own}={name}"));
                format!("{}({})", imports.annotation(class), Vec::from_iter(pairs).join(", "))
            }
            None => {
                let pairs = self
                    .method
                    .positions
                    .iter()
                    .zip(names)
                    .map(|(own, name)| format!("{}: {name}", string(own)));
                format!("{}({{{}}})", helper(imports, "in_either_form"), Vec::from_iter(pairs).join(", "))
            }
        };
        Arguments { declared, value }
    }
}

/// A function of the runtime, under a name that no argument can have.
fn helper(imports: &mut Imports, name: &str) -> String {
    imports.name("._rpc", "params as _params");
    format!("_params.{name}")
}

/// The body of the item that `ty` is, behind any aliases.
fn body_of<'a>(model: &'a Model, ty: &Type) -> Option<&'a Body> {
    match &model.items[ty.item()?].body {
        Body::Alias(inner) => body_of(model, inner),
        body => Some(body),
    }
}

fn struct_of<'a>(model: &'a Model, ty: &Type) -> Option<&'a Struct> {
    if let Body::Struct(record) = body_of(model, ty)? { Some(record) } else { None }
}
