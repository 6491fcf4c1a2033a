//! What the built-in functions and a variable's type do to objects.

use std::collections::{BTreeSet, HashSet};

use crate::shapes::{Member, Shape, Shapes, Value};
use crate::syntax::{Call, Expr};

/// A call's result. Nothing is known of the result of a function that is not listed here.
pub fn call(shapes: &Shapes, call: &Call, mut arguments: Vec<Value>) -> Value {
    if let Some(last) = arguments.last_mut().filter(|_| call.expands) {
        *last = shapes.elements(last);
    }
    let argument = |at: usize| arguments.get(at).cloned().unwrap_or_default();
    let any = || shapes.either(arguments.iter().cloned());
    let items = |value: Value| shapes.elements(&shapes.sequences(&value).0);
    let list = |element| shapes.make(Shape::List(element));
    match call.name.as_str() {
        "try" | "coalesce" | "coalescelist" | "tomap" | "sensitive" | "nonsensitive" | "ephemeralasnull" => any(),
        "concat" | "setunion" | "setintersection" => list(items(any())),
        "tolist" | "toset" | "distinct" | "reverse" | "slice" | "setsubtract" | "matchkeys" => list(items(argument(0))),
        "one" | "element" => items(argument(0)),
        "values" => list(shapes.elements(&argument(0))),
        "zipmap" => shapes.make(Shape::Map(items(argument(1)))),
        "chunklist" => list(list(items(argument(0)))),
        "setproduct" => list(shapes.make(Shape::Tuple(arguments.iter().cloned().map(items).collect()))),
        "flatten" => list(leaves(shapes, argument(0))),
        "merge" => merge(shapes, &arguments, call.expands),
        "lookup" => match call.arguments.get(1) {
            Some(Expr::Text(name)) => shapes.either([shapes.read(&argument(0), name), argument(2)]),
            _ => shapes.either([shapes.elements(&argument(0)), argument(2)]),
        },
        _ => Value::default(),
    }
}

fn leaves(shapes: &Shapes, value: Value) -> Value {
    let (mut seen, mut found, mut level) = (HashSet::new(), BTreeSet::new(), value);
    while !level.is_empty() {
        let (mut sequences, others) = shapes.sequences(&level);
        found.extend(others);
        sequences.retain(|id| seen.insert(*id));
        level = shapes.elements(&sequences);
    }
    found.into_iter().collect()
}

fn merge(shapes: &Shapes, arguments: &[Value], expands: bool) -> Value {
    let (mut members, mut replaced, mut seen) = (Vec::new(), HashSet::new(), HashSet::new());
    for (at, argument) in arguments.iter().enumerate().rev() {
        let own = shapes.members(argument);
        let names: Vec<_> = own.iter().filter_map(|member| Some(member.key.as_ref()?.name.clone())).collect();
        let stands = |member: &Member| member.key.as_ref().is_none_or(|key| !replaced.contains(&key.name));
        let is_new = |member: &Member| seen.insert((member.key.clone(), member.value.clone()));
        members.extend(own.into_iter().filter(stands).filter(is_new));
        // Which of several objects an argument is, or whether an expanded one is there at all, is not known.
        if argument.len() == 1 && !(expands && at + 1 == arguments.len()) {
            replaced.extend(names);
        }
        for id in argument.iter() {
            if let Shape::Map(element) = &*shapes.get(*id) {
                members.push(Member { key: None, value: element.clone() });
            }
        }
    }
    shapes.make(Shape::Object(members))
}

/// A variable's value, from its declared type and what it is given. `default` evaluates the defaults in the type.
pub fn conform(
    shapes: &Shapes,
    constraint: &Expr,
    given: Value,
    default: &dyn Fn(&Expr) -> anyhow::Result<Value>,
) -> anyhow::Result<Value> {
    let Expr::Call(Call { name, arguments, .. }) = constraint else { return Ok(given) };
    let inner = |constraint, given| conform(shapes, constraint, given, default);
    Ok(match (name.as_str(), &arguments[..]) {
        ("optional", [constraint]) => inner(constraint, given)?,
        ("optional", [constraint, fallback]) => inner(constraint, shapes.either([given, default(fallback)?]))?,
        ("list" | "set", [element @ Expr::Call(_)]) => {
            shapes.make(Shape::List(inner(element, shapes.elements(&given))?))
        }
        ("map", [element @ Expr::Call(_)]) => shapes.make(Shape::Map(inner(element, shapes.elements(&given))?)),
        ("tuple", [Expr::Tuple(elements)]) => {
            let elements = elements.iter().enumerate().map(|(at, it)| inner(it, shapes.read(&given, &at.to_string())));
            shapes.make(Shape::Tuple(elements.collect::<anyhow::Result<_>>()?))
        }
        ("object", [Expr::Object(declared)]) => {
            let mut members = Vec::new();
            for (key, constraint) in declared {
                let given = key.as_ref().map(|key| shapes.read(&given, &key.name)).unwrap_or_default();
                members.push(Member { key: key.clone(), value: inner(constraint, given)? });
            }
            // A caller's key that the type lacks is dropped as silently, so it is judged along with the declared ones.
            let unread = |member: &Member| member.key.as_ref().is_some_and(|key| !shapes.is_used(key));
            let extra = shapes.members(&given).into_iter().filter(unread);
            members.extend(extra.map(|member| Member { value: Value::default(), ..member }));
            shapes.make(Shape::Object(members))
        }
        _ => given,
    })
}
