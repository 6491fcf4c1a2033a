use super::{Findings, Violation, normalized};
use crate::{Block, Step, Type, Value};

/// What the CLI would object to with "Provider produced inconsistent result after apply", or with "inconsistent final
/// plan" when `actual` is the plan that apply makes again. Whatever was planned as known must stay as it was.
pub fn compatible(block: &Block, planned: &Value, actual: &Value) -> Vec<Violation> {
    let ty = block.implied_type();
    Findings::collect(|findings| findings.kept(&ty, &normalized(planned, &ty), &normalized(actual, &ty)))
}

impl Findings {
    fn kept(&mut self, ty: &Type, planned: &Value, actual: &Value) {
        match (ty, planned, actual) {
            _ if planned.is_unknown() || planned == actual => {}
            (_, Value::Null, _) => self.report("was null, but now is not"),
            (_, _, Value::Null) => self.report("was set, but now is null"),
            (_, _, Value::Unknown) => self.report("was known, but now is unknown"),
            (Type::Set(element), Value::List(planned), Value::List(actual)) => self.kept_set(element, planned, actual),
            (_, Value::List(planned), Value::List(actual)) if planned.len() == actual.len() => {
                for (index, (planned, actual)) in planned.iter().zip(actual).enumerate() {
                    self.under(Step::Index(index), |findings| findings.kept(inner(ty, ""), planned, actual));
                }
            }
            (_, Value::Map(planned), Value::Map(actual)) if planned.keys().eq(actual.keys()) => {
                for ((key, planned), actual) in planned.iter().zip(actual.values()) {
                    self.under(Step::Key(key.clone()), |findings| findings.kept(inner(ty, key), planned, actual));
                }
            }
            (_, Value::Object(planned), Value::Object(actual)) => {
                let appeared = actual.iter().filter(|(name, _)| planned.get(name).is_null());
                for (name, _) in planned.iter().chain(appeared) {
                    self.under(Step::Attribute(name.clone()), |findings| {
                        findings.kept(inner(ty, name), planned.get(name), actual.get(name));
                    });
                }
            }
            _ => self.report("has changed"),
        }
    }

    /// Each element on either side must fit one on the other. Unknown elements may merge, but none may split.
    fn kept_set(&mut self, element: &Type, planned: &[Value], actual: &[Value]) {
        let fits = |planned, actual| Self::collect(|findings| findings.kept(element, planned, actual)).is_empty();
        if !planned.iter().all(|planned| actual.iter().any(|actual| fits(planned, actual))) {
            self.report("a planned element has vanished");
        } else if actual.len() > planned.len()
            || !actual.iter().all(|actual| planned.iter().any(|planned| fits(planned, actual)))
        {
            self.report("an element has appeared");
        }
    }
}

/// The type of a collection's elements, or of an object's member.
fn inner<'a>(ty: &'a Type, name: &str) -> &'a Type {
    match ty {
        Type::List(element) | Type::Map(element) => element,
        Type::Object(members) => members.get(name).unwrap_or(&Type::Dynamic),
        _ => &Type::Dynamic,
    }
}
