//! Goes through the modules and their blocks, and hands the arguments of ours to the judge.

mod repetition;
mod variables;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use cfn_model::Catalog;
use engine::identifier::ID;

use self::variables::concealed;
use crate::Report;
use crate::attributes::{Resource, Types};
use crate::judge::{DeclaredBlock, Judge, Presence, Subject};
use crate::module::Module;
use crate::scope::Scope;
use crate::shapes::{self, Member, Shape, Shapes, Value};
use crate::syntax::{Block, Expr};

/// How deep expressions may nest, counting those of the locals and modules that they refer to.
const MAX_DEPTH: usize = 2000;

/// Far beyond real configurations, and reached in seconds by modules that multiply without end.
const MAX_WORK: usize = 50_000_000;

/// The most elements of a collection that are followed one by one.
const MAX_UNROLLED: usize = 32;

pub fn run(catalog: &Catalog, provider: &tf_core::Block, directory: &Path) -> Result<Report> {
    let tracer = Tracer {
        types: Types::new(catalog),
        provider,
        shapes: Shapes::new(),
        judge: RefCell::default(),
        modules: RefCell::default(),
        depth: Cell::new(0),
        resources: Cell::new(0),
    };
    tracer.instantiate(directory, None)?;
    let files = tracer.modules.borrow().values().map(|module| module.file_count).sum();
    ensure!(files > 0, "{} has no .tf, .tofu, .tf.json or .tofu.json file", directory.display());
    Ok(Report { files, resources: tracer.resources.get(), findings: tracer.judge.take().findings(&tracer.shapes) })
}

pub struct Tracer<'a> {
    types: Types<'a>,
    provider: &'a tf_core::Block,
    pub shapes: Shapes,
    judge: RefCell<Judge>,
    modules: RefCell<HashMap<PathBuf, Rc<Module>>>,
    depth: Cell<usize>,
    resources: Cell<usize>,
}

/// A module as one `module` block calls it, or the root module.
pub struct Instance<'a> {
    pub tracer: &'a Tracer<'a>,
    call: Option<ModuleCall<'a>>,
    module: Rc<Module>,
    directory: &'a Path,
    /// The values of `local.x`, `var.x`, `module.x` and our resources.
    known: RefCell<HashMap<(String, String), Value>>,
}

struct ModuleCall<'a> {
    caller: &'a Instance<'a>,
    /// What addresses in the module start with.
    prefix: String,
    inputs: HashMap<Rc<str>, Value>,
    presence: Presence,
}

impl<'a> Tracer<'a> {
    /// Traces a whole module, and returns an object of its outputs.
    fn instantiate(&'a self, directory: &'a Path, call: Option<ModuleCall<'a>>) -> Result<Value> {
        let module = self.module(directory)?;
        let caller = |call: &Option<ModuleCall<'a>>| call.as_ref().map(|call| call.caller);
        let is_cycle =
            std::iter::successors(caller(&call), |it| caller(&it.call)).any(|it| Rc::ptr_eq(&it.module, &module));
        ensure!(!is_cycle, "the module in {} calls itself", directory.display());
        let instance = Instance { tracer: self, call, module, directory, known: RefCell::default() };
        let mut outputs = Vec::new();
        for (key, _) in &instance.module.locals {
            instance.named("local", &key.name)?;
        }
        for block in &instance.module.blocks {
            match (&*block.kind.name, &block.labels[..]) {
                // A variable's validation reads a misspelt key as readily as any other.
                ("variable", _) => {}
                ("module", [name]) => drop(instance.named("module", name)?),
                ("output", [name]) => {
                    let value = instance.argument(block, "value")?.unwrap_or_else(shapes::unknown);
                    outputs.push(Member::computed(Some(name.as_str().into()), concealed(block, value)));
                }
                _ => instance.block(block, &Scope::default(), None)?,
            }
        }
        Ok(self.shapes.make(Shape::Object(outputs)))
    }

    fn module(&self, directory: &Path) -> Result<Rc<Module>> {
        let real = directory.canonicalize().with_context(|| format!("cannot read {}", directory.display()))?;
        if let Some(module) = self.modules.borrow().get(&real) {
            return Ok(module.clone());
        }
        let module = Rc::new(Module::read(directory)?);
        self.modules.borrow_mut().insert(real, module.clone());
        Ok(module)
    }

    /// Takes one step down, within the limits.
    pub fn descend(&self, work: usize, step: impl FnOnce() -> Result<Value>) -> Result<Value> {
        self.shapes.charge(work);
        ensure!(
            self.shapes.work() < MAX_WORK,
            "the configuration is too large to follow. Check its modules one by one"
        );
        ensure!(
            self.depth.get() < MAX_DEPTH,
            "expressions and their references nest more than {MAX_DEPTH} levels deep"
        );
        self.depth.update(|depth| depth + 1);
        let value = step();
        self.depth.update(|depth| depth - 1);
        value
    }

    /// Whether so many elements are followed one by one. Where loops multiply, they are taken together instead.
    pub fn unrolls(&self, count: usize) -> bool {
        count <= MAX_UNROLLED && self.shapes.work() < MAX_WORK / 5
    }
}

impl Instance<'_> {
    fn prefix(&self) -> &str {
        self.call.as_ref().map_or("", |call| &call.prefix)
    }

    /// Traces a block that is no module's call, and judges it if it is ours.
    fn block(&self, block: &Block, outer: &Scope, around: Option<&DeclaredBlock>) -> Result<()> {
        let Tracer { types, provider, shapes, judge, resources, .. } = self.tracer;
        let resource = match (&*block.kind.name, &block.labels[..]) {
            (mode @ ("resource" | "data"), [kind, name]) => self.ours(mode, kind, name)?,
            _ => None,
        };
        let is_provider =
            &*block.kind.name == "provider" && block.labels.iter().any(|it| self.module.is_our_provider(it));
        resources.update(|count| count + usize::from(resource.is_some() || is_provider));
        let rounds = |it: &Value| if resource.is_some() { self.rounds(it) } else { vec![self.any_round(it)] };
        for (scope, presence) in self.instances(block, outer, rounds)? {
            let declared = match resource.as_ref().filter(|it| it.of.declared.is_some()) {
                Some(resource) => Some(DeclaredBlock { resource, prefix: String::new(), presence }),
                None => around.map(|around| around.inner(block, presence)),
            };
            let arguments = self.body(block, &scope, declared.as_ref())?;
            if let Some(declared) = &declared {
                judge.borrow_mut().declared(shapes, types, declared, block, &arguments);
            } else if let Some(resource) = &resource {
                judge.borrow_mut().resource(
                    shapes,
                    types,
                    &Subject { resource, block, arguments: &arguments, presence },
                );
            } else if is_provider {
                judge.borrow_mut().provider(
                    shapes,
                    provider,
                    &format!("{}provider.{}", self.prefix(), block.labels[0]),
                    &arguments,
                );
            }
        }
        Ok(())
    }

    /// Traces a block's inner blocks, and returns its arguments.
    fn body(&self, block: &Block, scope: &Scope, declared: Option<&DeclaredBlock>) -> Result<Vec<Member>> {
        for inner in &block.blocks {
            self.block(inner, scope, declared)?;
        }
        let arguments = block.arguments.iter().filter(|(key, _)| &*key.name != "for_each");
        arguments.map(|(key, value)| Ok(Member::written(key, self.value(value, scope)?))).collect()
    }

    fn argument(&self, block: &Block, name: &str) -> Result<Option<Value>> {
        block.argument(name).map(|value| self.value(value, &Scope::default())).transpose()
    }

    fn ours(&self, mode: &str, kind: &str, name: &str) -> Result<Option<Rc<Resource>>> {
        let address = || format!("{}{}{kind}.{name}", self.prefix(), if mode == "data" { "data." } else { "" });
        Ok(self.tracer.types.named(kind)?.map(|of| Rc::new(Resource { of, address: address() })))
    }

    /// The value of `kind.name`, where `mode` is `resource` or `data`.
    pub fn resource(&self, mode: &str, kind: &str, name: &str) -> Result<Value> {
        let shapes = &self.tracer.shapes;
        self.remembered(&format!("{mode}.{kind}"), name, || {
            let Some(block) = self.module.block(mode, &[kind, name]) else { return Ok(None) };
            let Some(resource) = self.ours(mode, kind, name)? else { return Ok(None) };
            if resource.of.model.name == kind {
                return Ok(Some(self.repeated(block, shapes.make(Shape::Resource(resource)))));
            }
            // A plural data source has the `id` of each resource that it lists.
            let address = format!("{}.ids[*]", resource.address);
            let listed = shapes.make(Shape::Resource(Rc::new(Resource { of: resource.of.clone(), address })));
            let ids = Member::computed(Some("ids".into()), shapes.list(shapes.read(&listed, ID)));
            Ok(Some(
                self.repeated(block, shapes.make(Shape::Object(vec![Member::computed(None, shapes::unknown()), ids]))),
            ))
        })
    }

    /// The value of `local.name`, `var.name` or `module.name`.
    pub fn named(&self, root: &str, name: &str) -> Result<Value> {
        self.remembered(root, name, || {
            let value = match root {
                "local" => self.module.local(name).map(|local| self.value(local, &Scope::default())),
                "var" => self.module.block("variable", &[name]).map(|block| self.variable(name, block)),
                _ => self.module.block("module", &[name]).map(|it| self.tracer.descend(500, || self.call(name, it))),
            };
            value.transpose()
        })
    }

    /// Works a name's value out once. It is unknown if nothing declares it, and to itself.
    fn remembered(&self, root: &str, name: &str, find: impl FnOnce() -> Result<Option<Value>>) -> Result<Value> {
        let reference = (root.to_owned(), name.to_owned());
        if let Some(value) = self.known.borrow().get(&reference) {
            return Ok(value.clone());
        }
        self.known.borrow_mut().insert(reference.clone(), shapes::unknown());
        let value = find()?.unwrap_or_else(shapes::unknown);
        self.known.borrow_mut().insert(reference, value.clone());
        Ok(value)
    }

    fn call(&self, name: &str, block: &Block) -> Result<Value> {
        let instance = self.instances(block, &Scope::default(), |it| vec![self.any_round(it)])?.pop();
        let (scope, presence) = instance.unwrap_or((Scope::default(), Presence::Absent));
        let inputs = self.body(block, &scope, None)?.into_iter().filter_map(|it| Some((it.name?, it.value))).collect();
        let source = match block.argument("source") {
            Some(Expr::Text(source)) => source.replace('\\', "/"),
            _ => String::new(),
        };
        if !source.starts_with("./") && !source.starts_with("../") {
            return Ok(shapes::unknown());
        }
        let call = ModuleCall { caller: self, prefix: format!("{}module.{name}.", self.prefix()), inputs, presence };
        Ok(self.repeated(block, self.tracer.instantiate(&join(self.directory, &source), Some(call))?))
    }
}

/// Joins a module's source to its caller's directory as the CLI does: by the text alone.
fn join(directory: &Path, source: &str) -> PathBuf {
    let mut path = directory.to_owned();
    for part in Path::new(source).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
            part => path.push(part),
        }
    }
    if path.as_os_str().is_empty() { ".".into() } else { path }
}
