//! A resource's `region` argument.

use tf_core::{Diagnostic, Path, Value};
use tf_plugin::Diagnostics;

/// Whether a text has only the letters that a region's name has.
pub fn is_region_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

pub(crate) fn validate(attribute: &str, config: &Value) -> Option<Diagnostic> {
    let text = config.get(attribute).as_str().filter(|text| !is_region_name(text))?;
    let detail = format!("{text:?} is not a region's name, such as \"eu-west-1\".");
    Some(Diagnostic::error("Invalid region", detail).at(Path::of(attribute)))
}

/// A resource that is being planned.
pub(crate) struct Change<'a> {
    /// The argument's name.
    pub attribute: &'a str,
    pub config: &'a Value,
    pub prior: &'a Value,
    pub is_global: bool,
}

impl Change<'_> {
    /// The planned region.
    pub fn plan(&self, default_region: Option<&str>, replace: &mut Vec<Path>, diagnostics: &mut Diagnostics) -> Value {
        let name = self.attribute;
        let (configured, stored) = (self.config.get(name), self.prior.get(name));
        match (configured, stored.as_str()) {
            (Value::Null, _) if self.prior.is_null() => default_region.map_or(Value::Unknown, Value::from),
            (Value::Null, Some(stored)) => {
                // A stray AWS_REGION must not replace everything.
                if let Some(default) = default_region.filter(|default| *default != stored && !self.is_global) {
                    let detail = format!(
                        "This resource is in {stored}, and stays there, though the provider's region is {default}. Set \
                         {name} = {stored:?} to say so, or {name} = {default:?} to replace it there."
                    );
                    diagnostics.push(Diagnostic::warning("Resource is in another region", detail));
                }
                stored.into()
            }
            (_, Some(_)) if configured != stored && !self.is_global => {
                tracing::debug!(path = name, "forces replacement: a resource cannot change its region");
                replace.push(Path::of(name));
                configured.clone()
            }
            _ => configured.clone(),
        }
    }
}
