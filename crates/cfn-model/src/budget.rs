//! Bounds the work of expanding a document. A few references can make a small one stand for billions of nodes.

use std::cell::Cell;

use crate::Json;

/// About how many JSON values an expansion may look at. The registry's heaviest type takes about a tenth of this.
const LIMIT: usize = 2_000_000;
/// Every path beneath a property repeats its name, so a longer one is refused.
const MAX_NAME_LENGTH: usize = 255;

/// The work that has been done.
#[derive(Default)]
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    /// Pays for one use of a schema, unless the budget cannot.
    pub fn affords(&self, schema: &Json) -> bool {
        let mut names = schema["properties"].as_object().into_iter().flat_map(|named| named.keys());
        if !self.is_spent() {
            self.spend(if names.any(|name| name.len() > MAX_NAME_LENGTH) { LIMIT } else { weight(schema) });
        }
        !self.is_spent()
    }

    /// Pays for comparing each of some members with every other, unless the budget cannot.
    pub fn affords_pairs(&self, count: usize) -> bool {
        self.spend(count.saturating_mul(count) / 32);
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() >= LIMIT
    }

    fn spend(&self, work: usize) {
        self.0.set(self.0.get().saturating_add(work));
    }
}

fn weight(json: &Json) -> usize {
    1 + match json {
        Json::String(text) => text.len() / 32,
        Json::Number(number) => number.as_str().len() / 32,
        Json::Array(elements) => elements.iter().map(weight).sum(),
        Json::Object(members) => members.iter().map(|(name, value)| 2 + name.len() / 32 + weight(value)).sum(),
        Json::Null | Json::Bool(_) => 0,
    }
}
