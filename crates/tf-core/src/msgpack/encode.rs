use std::collections::BTreeMap;
use std::sync::Arc;

use rmp::encode::{self as write, ByteBuf, ValueWriteError};
use serde_json::{Value as Json, json};

use super::{Error, Problem};
use crate::number::Repr;
use crate::{Object, Step, Type, Value};

/// Extension 0 with one byte of padding: an unknown with no refinements.
const UNKNOWN: [u8; 3] = [0xd4, 0, 0];

/// Writes a value of type `ty`.
pub fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, Error> {
    let mut out = ByteBuf::with_capacity(512);
    typed(&mut out, value, ty)?;
    Ok(out.into_vec())
}

fn typed(out: &mut ByteBuf, value: &Value, ty: &Type) -> Result<(), Error> {
    match (value, ty) {
        (Value::Null | Value::Unknown, _)
        | (Value::Bool(_), Type::Bool)
        | (Value::Number(_), Type::Number)
        | (Value::String(_), Type::String) => untyped(out, value),
        (Value::List(elements), Type::List(element) | Type::Set(element)) => {
            done(write::write_array_len(out, elements.len() as u32));
            for (at, value) in elements.iter().enumerate() {
                typed(out, value, element).map_err(|error| error.under(Step::Index(at)))?;
            }
        }
        (Value::Map(map), Type::Map(element)) => {
            done(write::write_map_len(out, map.len() as u32));
            for (key, entry) in map {
                done(write::write_str(out, key));
                typed(out, entry, element).map_err(|error| error.under(Step::Key(key.clone())))?;
            }
        }
        (Value::Object(object), Type::Object(members)) => whole_object(out, object, members)?,
        (_, Type::Dynamic) => {
            done(write::write_array_len(out, 2));
            done(write::write_bin(out, type_of(value).to_string().as_bytes()));
            untyped(out, value);
        }
        _ => return Err(Problem::Expected(ty.kind()).into()),
    }
    Ok(())
}

/// The CLI wants every declared member, null or not.
fn whole_object(out: &mut ByteBuf, object: &Object, members: &BTreeMap<Arc<str>, Type>) -> Result<(), Error> {
    done(write::write_map_len(out, members.len() as u32));
    let mut set = object.iter().peekable();
    for (name, ty) in members {
        done(write::write_str(out, name));
        let member = set.next_if(|(next, _)| *next == name).map_or(Value::NULL, |(_, member)| member);
        typed(out, member, ty).map_err(|error| error.under(Step::Attribute(name.clone())))?;
    }
    set.next().map_or(Ok(()), |(name, _)| Err(Error::from(Problem::Undeclared).under(Step::Attribute(name.clone()))))
}

/// Writes a value in the type that [`type_of`] gives it.
fn untyped(out: &mut ByteBuf, value: &Value) {
    match value {
        Value::Null => out.as_mut_vec().push(rmp::Marker::Null.to_u8()),
        Value::Unknown => out.as_mut_vec().extend(UNKNOWN),
        Value::Bool(flag) => {
            let Ok(()) = write::write_bool(out, *flag);
        }
        Value::Number(number) => match &number.0 {
            Repr::Int(int) => done(write::write_sint(out, *int)),
            Repr::Float(float) => done(write::write_f64(out, *float)),
            Repr::Decimal(text) => done(write::write_str(out, text)),
        },
        Value::String(text) => done(write::write_str(out, text)),
        Value::List(elements) => {
            done(write::write_array_len(out, elements.len() as u32));
            elements.iter().for_each(|element| untyped(out, element));
        }
        Value::Map(map) => untyped_entries(out, map.iter().map(|(key, entry)| (key.as_str(), entry))),
        Value::Object(object) => untyped_entries(out, object.iter().map(|(name, member)| (&**name, member))),
    }
}

fn untyped_entries<'a>(out: &mut ByteBuf, entries: impl ExactSizeIterator<Item = (&'a str, &'a Value)>) {
    done(write::write_map_len(out, entries.len() as u32));
    for (key, entry) in entries {
        done(write::write_str(out, key));
        untyped(out, entry);
    }
}

/// The type that HCL would give the value as a literal, in its JSON form.
fn type_of(value: &Value) -> Json {
    match value {
        Value::Null | Value::Unknown => Type::Dynamic.to_json(),
        Value::Bool(_) => Type::Bool.to_json(),
        Value::Number(_) => Type::Number.to_json(),
        Value::String(_) => Type::String.to_json(),
        Value::List(elements) => json!(["tuple", elements.iter().map(type_of).collect::<Json>()]),
        Value::Map(map) => json!(["object", map.iter().map(|(key, entry)| (key, type_of(entry))).collect::<Json>()]),
        Value::Object(object) => {
            json!(["object", object.iter().map(|(name, member)| (&**name, type_of(member))).collect::<Json>()])
        }
    }
}

/// Writing to memory cannot fail, as the error's type shows.
fn done<T>(result: Result<T, ValueWriteError<std::convert::Infallible>>) {
    let Ok(_) = result;
}
