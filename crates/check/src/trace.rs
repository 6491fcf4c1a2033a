//! Follows objects from where they are written to where they are used, taking every branch.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use cfn_model::{Catalog, TypeName};

use crate::judge::Judge;
use crate::module::Module;
use crate::shapes::{Member, Shape, Shapes, Value};
use crate::syntax::{Block, Expr, For, Key, Step};
use crate::{Report, functions};

/// How deep expressions may nest, counting those of the locals and modules that they refer to.
const MAX_DEPTH: usize = 2000;

/// Far beyond real configurations, and reached in seconds by modules that multiply without end.
const MAX_WORK: usize = 50_000_000;

pub fn run(catalog: &Catalog, directory: &Path) -> Result<Report> {
    let tracer = Tracer {
        catalog,
        types: catalog
            .entries()
            .iter()
            .flat_map(|it| [Some(it.name), it.plural_name].map(|name| Some((name?, it.type_name))))
            .flatten()
            .collect(),
        shapes: Shapes::default(),
        judge: RefCell::default(),
        modules: RefCell::default(),
        depth: Cell::new(0),
        resources: Cell::new(0),
    };
    tracer.instantiate(directory, None, String::new(), HashMap::new())?;
    let files = tracer.modules.borrow().values().map(|module| module.file_count).sum();
    ensure!(files > 0, "{} has no .tf, .tofu, .tf.json or .tofu.json file", directory.display());
    Ok(Report { files, resources: tracer.resources.get(), findings: tracer.judge.borrow().findings(&tracer.shapes) })
}

struct Tracer<'a> {
    catalog: &'a Catalog,
    /// Registry names by the names of resources and data sources.
    types: HashMap<&'a str, &'a TypeName>,
    shapes: Shapes,
    judge: RefCell<Judge>,
    modules: RefCell<HashMap<PathBuf, Rc<Module>>>,
    depth: Cell<usize>,
    resources: Cell<usize>,
}

/// One call of a module.
struct Instance<'a> {
    tracer: &'a Tracer<'a>,
    caller: Option<&'a Instance<'a>>,
    module: Rc<Module>,
    directory: &'a Path,
    /// What addresses in it start with.
    prefix: String,
    inputs: HashMap<&'a str, Value>,
    /// The values of `local.x`, `var.x` and `module.x`.
    known: RefCell<HashMap<(String, String), Value>>,
}

/// The names that `for`, `for_each` and `dynamic` bring into scope, innermost last.
type Scope<'a> = [(&'a str, Value)];

impl Tracer<'_> {
    /// Traces a whole module, and returns an object of its outputs.
    fn instantiate(
        &self,
        directory: &Path,
        caller: Option<&Instance>,
        prefix: String,
        inputs: HashMap<&str, Value>,
    ) -> Result<Value> {
        let module = self.module(directory)?;
        let is_cycle = std::iter::successors(caller, |it| it.caller).any(|it| Rc::ptr_eq(&it.module, &module));
        ensure!(!is_cycle, "the module in {} calls itself", directory.display());
        let instance = Instance { tracer: self, caller, module, directory, prefix, inputs, known: RefCell::default() };
        let mut outputs = Vec::new();
        for (name, _) in &instance.module.locals.arguments {
            instance.named("local", name)?;
        }
        for block in &instance.module.blocks {
            match (block.kind.as_str(), &block.labels[..]) {
                // A variable's validation reads a misspelt key as readily as any other.
                ("variable", _) => {}
                ("module", [name]) => drop(instance.named("module", name)?),
                ("output", [name]) => {
                    let key = Key { name: name.as_str().into(), file: directory.into(), line: 0, column: 0 };
                    self.shapes.mark_used(&key);
                    outputs.push(Member { key: Some(key), value: instance.argument(block, "value", &[])? });
                }
                _ => drop(instance.block(block, &[])?),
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
    fn descend(&self, work: usize, step: impl FnOnce() -> Result<Value>) -> Result<Value> {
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
}

impl Instance<'_> {
    /// Traces a block, and returns the values of its arguments.
    fn block<'b>(&self, block: &'b Block, outer: &Scope) -> Result<Vec<(&'b str, Value)>> {
        let shapes = &self.tracer.shapes;
        let iterator = match (block.kind.as_str(), block.argument("iterator"), &block.labels[..]) {
            ("dynamic", Some(Expr::Variable(name)), _) | ("dynamic", _, [name]) => name,
            _ => "each",
        };
        let mut scope = outer.to_vec();
        if let Some(collection) = block.argument("for_each") {
            let value = shapes.elements(&self.value(collection, outer)?);
            // A member with no key answers to `value`, and `key` is never used as an object.
            scope.push((iterator, shapes.make(Shape::Object(vec![Member { key: None, value }]))));
        }
        for inner in &block.blocks {
            self.block(inner, &scope)?;
        }
        let values = block.arguments.iter().map(|(name, value)| Ok((name.as_str(), self.value(value, &scope)?)));
        let values = values.collect::<Result<Vec<_>>>()?;
        self.judge(block, &values)?;
        Ok(values)
    }

    fn judge(&self, block: &Block, values: &[(&str, Value)]) -> Result<()> {
        let Tracer { catalog, types, shapes, judge, resources, .. } = self.tracer;
        let (mode, kind, name) = match (block.kind.as_str(), &block.labels[..]) {
            ("resource", [kind, name]) => ("", kind, name),
            ("data", [kind, name]) => ("data.", kind, name),
            _ => return Ok(()),
        };
        let Some(type_name) = types.get(kind.as_str()) else { return Ok(()) };
        let Some(model) = catalog.model(type_name)? else { return Ok(()) };
        resources.update(|count| count + 1);
        let arguments = if mode.is_empty() { &model.root } else { &model.list_inputs };
        let address = format!("{}{mode}{kind}.{name}", self.prefix);
        for (name, value) in values {
            if let Some(field) = arguments.attribute(name) {
                judge.borrow_mut().examine(shapes, value, &field.node, &address, name);
            }
        }
        Ok(())
    }

    fn argument(&self, block: &Block, name: &str, scope: &Scope) -> Result<Value> {
        block.argument(name).map_or(Ok(Value::default()), |value| self.value(value, scope))
    }

    /// The value of `root.name`. One that refers to itself finds nothing there.
    fn named(&self, root: &str, name: &str) -> Result<Value> {
        let reference = (root.to_owned(), name.to_owned());
        if let Some(value) = self.known.borrow().get(&reference) {
            return Ok(value.clone());
        }
        self.known.borrow_mut().insert(reference.clone(), Value::default());
        let value = match root {
            "local" => self.module.local(name).map(|local| self.value(local, &[])),
            "var" => self.module.block("variable", name).map(|block| self.variable(name, block)),
            _ => self.module.block("module", name).map(|block| self.tracer.descend(500, || self.call(name, block))),
        };
        let value = value.transpose()?.unwrap_or_default();
        self.known.borrow_mut().insert(reference, value.clone());
        Ok(value)
    }

    fn variable(&self, name: &str, block: &Block) -> Result<Value> {
        let shapes = &self.tracer.shapes;
        let given =
            shapes.either(self.inputs.get(name).cloned().into_iter().chain([self.argument(block, "default", &[])?]));
        let constraint = block.argument("type").unwrap_or(const { &Expr::NOTHING });
        functions::conform(shapes, constraint, given, &|default| self.value(default, &[]))
    }

    fn call(&self, name: &str, block: &Block) -> Result<Value> {
        let inputs = self.block(block, &[])?.into_iter().collect();
        let source = match block.argument("source") {
            Some(Expr::Text(source)) => source.replace('\\', "/"),
            _ => String::new(),
        };
        if !source.starts_with("./") && !source.starts_with("../") {
            return Ok(Value::default());
        }
        let prefix = format!("{}module.{name}.", self.prefix);
        let outputs = self.tracer.instantiate(&join(self.directory, &source), Some(self), prefix, inputs)?;
        Ok(match (block.argument("count"), block.argument("for_each")) {
            (Some(_), _) => self.tracer.shapes.make(Shape::List(outputs)),
            (_, Some(_)) => self.tracer.shapes.make(Shape::Map(outputs)),
            _ => outputs,
        })
    }

    fn value(&self, expression: &Expr, scope: &Scope) -> Result<Value> {
        let shapes = &self.tracer.shapes;
        let all = |parts: &[Expr]| parts.iter().map(|part| self.value(part, scope)).collect::<Result<Vec<_>>>();
        self.tracer.descend(1, || match expression {
            Expr::Text(_) => Ok(Value::default()),
            Expr::Scalar(parts) => all(parts).map(|_| Value::default()),
            Expr::Object(members) => {
                let members =
                    members.iter().map(|(key, it)| Ok(Member { key: key.clone(), value: self.value(it, scope)? }));
                Ok(shapes.make(Shape::Object(members.collect::<Result<_>>()?)))
            }
            Expr::Tuple(elements) => Ok(shapes.make(Shape::Tuple(all(elements)?))),
            Expr::Conditional(parts) => Ok(shapes.either(all(&parts[..])?.into_iter().skip(1))),
            Expr::Call(call) => Ok(functions::call(shapes, call, all(&call.arguments)?)),
            Expr::Variable(name) => Ok(bound(scope, name).unwrap_or_default()),
            Expr::Traversal(base, steps) => match (&**base, &steps[..]) {
                (Expr::Variable(root), [Step::Name(name), rest @ ..])
                    if matches!(root.as_str(), "local" | "var" | "module") && bound(scope, root).is_none() =>
                {
                    self.follow(self.named(root, name)?, rest, scope)
                }
                _ => self.follow(self.value(base, scope)?, steps, scope),
            },
            Expr::For(comprehension) => self.comprehension(comprehension, scope),
        })
    }

    fn follow(&self, mut value: Value, mut steps: &[Step], scope: &Scope) -> Result<Value> {
        let shapes = &self.tracer.shapes;
        while let Some(step) = steps.split_off_first() {
            value = match step {
                Step::Name(name) => shapes.read(&value, name),
                Step::Computed(index) => self.value(index, scope).map(|_| shapes.elements(&value))?,
                Step::Splat(length) => {
                    let applied;
                    (applied, steps) = steps.split_at(length.unwrap_or(steps.len()));
                    // A splat takes what is no sequence for a list of one.
                    let (sequences, single) = shapes.sequences(&value);
                    let each = shapes.either([shapes.elements(&sequences), single.into()]);
                    shapes.make(Shape::List(self.tracer.descend(1, || self.follow(each, applied, scope))?))
                }
            };
        }
        Ok(value)
    }

    fn comprehension(&self, it: &For, outer: &Scope) -> Result<Value> {
        let shapes = &self.tracer.shapes;
        let collection = self.value(&it.collection, outer)?;
        let mut scope = outer.to_vec();
        scope.extend(it.key_variable.as_deref().map(|name| (name, Value::default())));
        scope.push((&it.variable, shapes.elements(&collection)));
        self.value(&it.condition, &scope)?;
        let value = self.value(&it.value, &scope)?;
        let Some(key) = &it.key else { return Ok(shapes.make(Shape::List(value))) };
        self.value(key, &scope)?;
        Ok(match () {
            () if it.groups => shapes.make(Shape::Map(shapes.make(Shape::List(value)))),
            () if keeps_members(it) && shapes.sequences(&collection).0.is_empty() => collection,
            () => shapes.make(Shape::Map(value)),
        })
    }
}

fn bound(scope: &Scope, name: &str) -> Option<Value> {
    scope.iter().rfind(|(bound, _)| *bound == name).map(|(_, value)| value.clone())
}

/// Whether it is `{ for k, v in x : k => v }`, with at most a comparison of `v`, which is how nulls are left out.
fn keeps_members(it: &For) -> bool {
    let is = |expression: &Expr, name: &str| matches!(expression, Expr::Variable(written) if written == name);
    let is_plain = |part: &Expr| is(part, &it.variable) || matches!(part, Expr::Scalar(parts) if parts.is_empty());
    it.key.as_ref().zip(it.key_variable.as_ref()).is_some_and(|(key, name)| is(key, name))
        && is(&it.value, &it.variable)
        && matches!(&it.condition, Expr::Scalar(parts) if parts.iter().all(is_plain))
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
