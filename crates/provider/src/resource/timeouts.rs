//! The `timeouts` block.

use std::time::Duration;

use cfn_model::Operation;
use jiff::SignedDuration;
use lifecycle::Limits;
use tf_core::{Diagnostic, Path, Value};

use super::Resource;

pub(crate) const BLOCK: &str = "timeouts";
const NAMES: [(Operation, &str); 3] =
    [(Operation::Create, "create"), (Operation::Update, "update"), (Operation::Delete, "delete")];
/// AWS forgets a request after a week.
const LONGEST: Duration = Duration::from_secs(7 * 24 * 3600);

fn parse(text: &str) -> Option<Duration> {
    let duration = Duration::try_from(text.parse::<SignedDuration>().ok()?).ok()?;
    (!duration.is_zero()).then(|| duration.min(LONGEST))
}

pub(crate) fn validate(config: &Value) -> impl Iterator<Item = Diagnostic> {
    NAMES.into_iter().filter_map(|(_, name)| {
        let text = config.get(BLOCK).get(name).as_str().filter(|text| parse(text).is_none())?;
        let detail = format!("{text:?} is not a positive duration such as \"90s\", \"20m\" or \"1h30m\".");
        Some(Diagnostic::error("Invalid timeout", detail).at(Path::of(BLOCK).attribute(name)))
    })
}

impl Resource<'_> {
    /// The configured timeout, or else the handler's own.
    pub(super) fn limits(&self, attributes: &Value, operation: Operation) -> Limits {
        let name = NAMES.iter().find(|(named, _)| *named == operation).map_or("", |(_, name)| name);
        let configured = attributes.get(BLOCK).get(name).as_str().and_then(parse);
        let handler = self.model.handler(operation).or_else(|| self.model.handler(Operation::Read));
        let timeout = configured.or(handler.map(|handler| handler.timeout)).unwrap_or(LONGEST);
        Limits { timeout, stop: self.connection.stop.clone() }
    }
}
