//! Text that is known in part.

use std::fmt::Write;
use std::rc::Rc;

use cfn_model::Json;

use crate::attributes::{Attribute, Role, Types};
use crate::forms;
use crate::shapes::{self, Member, Shape, Shapes, Value};

/// The most bytes that a template is followed to. Locals can double a text at every step.
const MAX_SIZE: usize = 256 << 10;

/// While JSON text is parsed, these stand around the number of a piece that is not literal.
const OPEN: char = '\u{10fff0}';
const CLOSE: char = '\u{10fff1}';

#[derive(Clone)]
pub enum Piece {
    Literal(Rc<str>),
    Attribute(Attribute),
    /// Any text, even none.
    Any,
}

/// No two literal pieces are neighbours.
#[derive(Clone, Default)]
pub struct Text(Vec<Piece>);

impl From<Attribute> for Text {
    fn from(attribute: Attribute) -> Self {
        Self(vec![Piece::Attribute(attribute)])
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        // Written text must not pass for a stand-in.
        let is_plain = text.is_ascii() || !text.contains(|it| forms::is_stand_in(it) || it == OPEN || it == CLOSE);
        Self(vec![if is_plain { Piece::Literal(text.into()) } else { Piece::Any }])
    }
}

impl FromIterator<Piece> for Text {
    fn from_iter<T: IntoIterator<Item = Piece>>(pieces: T) -> Self {
        let (mut joined, mut run, mut size) = (Vec::new(), String::new(), 0);
        for piece in pieces {
            size += piece.size();
            match piece {
                _ if size > MAX_SIZE => return Self(vec![Piece::Any]),
                Piece::Literal(text) => run += &text,
                other => {
                    joined.extend((!run.is_empty()).then(|| Piece::Literal(std::mem::take(&mut run).into())));
                    joined.push(other);
                }
            }
        }
        joined.extend((!run.is_empty() || joined.is_empty()).then(|| Piece::Literal(run.into())));
        Self(joined)
    }
}

impl Piece {
    pub fn form(&self, types: &Types) -> String {
        match self {
            Self::Literal(text) => text.to_string(),
            Self::Attribute(attribute) => forms::common(&types.forms(attribute)),
            Self::Any => forms::TEXT.into(),
        }
    }

    fn size(&self) -> usize {
        if let Self::Literal(text) = self { text.len() } else { 64 }
    }
}

impl Text {
    /// The values one after another, as in a template.
    pub fn join(shapes: &Shapes, parts: &[Value]) -> Self {
        let pieces = |part: &Value| match shapes.certain(part).as_deref() {
            Some(Shape::Text(text)) => text.0.clone(),
            _ => vec![shapes.literal(part).map_or(Piece::Any, Piece::Literal)],
        };
        parts.iter().flat_map(pieces).inspect(|piece| shapes.charge(piece.size() / 64)).collect()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// The text has one of these [`forms`].
    pub fn forms(&self, types: &Types) -> Vec<String> {
        let joined = || forms::with_arn_parts_apart(&self.0.iter().map(|it| it.form(types)).collect::<String>());
        self.as_attribute().map_or_else(|| vec![joined()], |it| types.forms(it))
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(Piece::size).sum()
    }

    pub fn as_literal(&self) -> Option<Rc<str>> {
        if let [Piece::Literal(text)] = &self.0[..] { Some(text.clone()) } else { None }
    }

    pub fn as_attribute(&self) -> Option<&Attribute> {
        if let [Piece::Attribute(attribute)] = &self.0[..] { Some(attribute) } else { None }
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.0.iter().filter_map(|piece| if let Piece::Attribute(it) = piece { Some(it) } else { None })
    }

    /// Whether it is an attribute that a resource need not have.
    pub fn may_be_null(&self) -> bool {
        self.as_attribute().is_some_and(|attribute| !attribute.meaning.is_always_set)
    }

    /// Whether any part of it comes from a resource.
    pub fn refers_to_resource(&self) -> bool {
        self.attributes().any(|attribute| attribute.meaning.role != Role::Setting)
    }

    /// Whether it opens as a JSON object or array does.
    pub fn looks_like_json(&self) -> bool {
        matches!(self.0.first(), Some(Piece::Literal(start)) if start.trim_start().starts_with(['{', '[']))
    }

    /// The value that the text spells in JSON, as a heredoc with interpolations may.
    pub fn decode(&self, shapes: &Shapes) -> Option<Value> {
        if !self.looks_like_json() {
            return None;
        }
        shapes.charge(self.size() / 16);
        let (mut json, mut in_string, mut escaped) = (String::new(), false, false);
        for (at, piece) in self.0.iter().enumerate() {
            match piece {
                Piece::Literal(text) => {
                    for byte in text.bytes() {
                        in_string ^= byte == b'"' && !escaped;
                        escaped = byte == b'\\' && !escaped;
                    }
                    json += text;
                }
                _ if in_string => write!(json, "{OPEN}{at}{CLOSE}").ok()?,
                _ => write!(json, "\"{CLOSE}\"").ok()?,
            }
        }
        Some(self.value_of(shapes, &serde_json::from_str(&json).ok()?))
    }

    fn value_of(&self, shapes: &Shapes, json: &Json) -> Value {
        shapes.make(match json {
            Json::Null => return shapes::null(),
            Json::Bool(flag) => Shape::Bool(*flag),
            Json::Number(number) => Shape::Number(number.to_string().into()),
            Json::String(text) if text.starts_with(CLOSE) => return shapes::unknown(),
            Json::String(text) => Shape::Text(self.restore(text)),
            Json::Array(elements) => Shape::Tuple(elements.iter().map(|it| self.value_of(shapes, it)).collect()),
            Json::Object(members) => {
                let name = |name: &str| Self::from(name).as_literal();
                let member = |(key, json): (&String, _)| Member::computed(name(key), self.value_of(shapes, json));
                Shape::Object(members.iter().map(member).collect())
            }
        })
    }

    /// A string of the decoded JSON, with its pieces back in it.
    fn restore(&self, text: &str) -> Self {
        let pieces = text.split([OPEN, CLOSE]).enumerate().flat_map(|(at, part)| match at % 2 {
            0 => Self::from(part).0,
            _ => vec![part.parse().ok().and_then(|at: usize| self.0.get(at).cloned()).unwrap_or(Piece::Any)],
        });
        pieces.collect()
    }
}
