use std::collections::BTreeMap;
use std::sync::Arc;

use rmp::Marker;
use rmp::decode as read;
use serde_json::Value as Json;

use super::{Error, MAX_DEPTH, Problem};
use crate::{Number, Object, Step, Type, Value};

/// Reads a value of type `ty`. What the CLI knows about an unknown (its refinements) is dropped.
pub fn decode(bytes: &[u8], ty: &Type) -> Result<Value, Error> {
    let mut reader = Reader { rest: bytes, depth: 0 };
    let value = reader.value(ty)?;
    if reader.rest.is_empty() { Ok(value) } else { Err(Problem::Malformed.into()) }
}

struct Reader<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl<'a> Reader<'a> {
    fn value(&mut self, ty: &Type) -> Result<Value, Error> {
        self.present(|reader| match ty {
            Type::String => Ok(reader.text()?.into()),
            Type::Bool => Ok(read::read_bool(&mut reader.rest).map_err(|_| Problem::Expected("bool"))?.into()),
            Type::Number => Ok(reader.number().ok_or(Problem::Expected("number"))?.into()),
            Type::List(element) | Type::Set(element) => reader.list(|reader, _| reader.value(element)),
            Type::Map(element) => reader.map(|reader, _| reader.value(element)).map(Value::Map),
            Type::Object(members) => reader.object(members),
            Type::Dynamic => reader.dynamic(),
        })
    }

    /// Reads a null or an unknown, which look the same in every type, and leaves any other value to `known`.
    fn present(&mut self, known: impl FnOnce(&mut Self) -> Result<Value, Error>) -> Result<Value, Error> {
        use Marker::*;
        match self.peek()? {
            Null => Ok(self.bytes(1).map(|_| Value::Null)?),
            FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32 => {
                let extension = read::read_ext_meta(&mut self.rest).map_err(|_| Problem::Malformed)?;
                Ok(self.bytes(extension.size).map(|_| Value::Unknown)?)
            }
            _ if self.depth >= MAX_DEPTH => Err(Problem::TooDeep.into()),
            _ => {
                self.depth += 1;
                let value = known(self);
                self.depth -= 1;
                value
            }
        }
    }

    fn peek(&self) -> Result<Marker, Problem> {
        self.rest.first().map(|byte| Marker::from_u8(*byte)).ok_or(Problem::Malformed)
    }

    fn bytes(&mut self, length: u32) -> Result<&'a [u8], Problem> {
        self.rest.split_off(..length as usize).ok_or(Problem::Malformed)
    }

    fn raw_text(&mut self) -> Result<&'a [u8], Problem> {
        let length = read::read_str_len(&mut self.rest).map_err(|_| Problem::Expected("string"))?;
        self.bytes(length)
    }

    fn text(&mut self) -> Result<&'a str, Problem> {
        str::from_utf8(self.raw_text()?).map_err(|_| Problem::Malformed)
    }

    fn number(&mut self) -> Option<Number> {
        match self.peek().ok()? {
            Marker::F32 => Number::from_f64(read::read_f32(&mut self.rest).ok()?.into()),
            Marker::F64 => Number::from_f64(read::read_f64(&mut self.rest).ok()?),
            Marker::U64 => Number::parse(&read::read_u64(&mut self.rest).ok()?.to_string()),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => Number::parse(self.text().ok()?),
            _ => read::read_int::<i64, _>(&mut self.rest).ok().map(Number::from),
        }
    }

    fn list(&mut self, mut element: impl FnMut(&mut Self, usize) -> Result<Value, Error>) -> Result<Value, Error> {
        let length = read::read_array_len(&mut self.rest).map_err(|_| Problem::Expected("list"))?;
        (0..length as usize).map(|at| element(self, at).map_err(|error| error.under(Step::Index(at)))).collect()
    }

    fn map(
        &mut self,
        mut entry: impl FnMut(&mut Self, &str) -> Result<Value, Error>,
    ) -> Result<BTreeMap<String, Value>, Error> {
        let length = read::read_map_len(&mut self.rest).map_err(|_| Problem::Expected("map"))?;
        let entries = (0..length).map(|_| {
            let key = self.text()?;
            Ok((key.to_owned(), entry(self, key).map_err(|error| error.under(Step::Key(key.into())))?))
        });
        entries.collect()
    }

    fn object(&mut self, members: &BTreeMap<Arc<str>, Type>) -> Result<Value, Error> {
        let length = read::read_map_len(&mut self.rest).map_err(|_| Problem::Expected("object"))?;
        let mut object = Object::new();
        // The CLI writes every member, sorted by name, so the next declared one nearly always saves a look-up.
        let mut in_order = members.iter();
        for _ in 0..length {
            let key = self.raw_text()?;
            let (name, ty) = (in_order.next().filter(|(name, _)| name.as_bytes() == key))
                .or_else(|| members.get_key_value(str::from_utf8(key).ok()?))
                .ok_or(Problem::Undeclared)?;
            let member = self.value(ty).map_err(|error| error.under(Step::Attribute(name.clone())))?;
            if !member.is_null() {
                object.set(name.clone(), member);
            }
        }
        Ok(object.into())
    }

    /// A dynamic value is a pair: its type as JSON, and the value.
    fn dynamic(&mut self) -> Result<Value, Error> {
        let is_pair = read::read_array_len(&mut self.rest).is_ok_and(|length| length == 2);
        let length = read::read_bin_len(&mut self.rest).ok().filter(|_| is_pair).ok_or(Problem::Expected("dynamic"))?;
        let ty = serde_json::from_slice(self.bytes(length)?).map_err(|_| Problem::Malformed)?;
        self.described(&ty)
    }

    /// Follows a type in its JSON form, which can hold tuples as [`Type`] cannot.
    fn described(&mut self, ty: &Json) -> Result<Value, Error> {
        let inner = &ty[1];
        self.present(|reader| match ty[0].as_str() {
            Some("list" | "set") => reader.list(|reader, _| reader.described(inner)),
            Some("tuple") => reader.list(|reader, at| reader.described(&inner[at])),
            Some("map") => reader.map(|reader, _| reader.described(inner)).map(Value::Map),
            Some("object") => reader.map(|reader, name| reader.described(&inner[name])).map(Value::object),
            _ => reader.value(&Type::from_json(ty).ok_or(Problem::Malformed)?),
        })
    }
}
