//! How two inventories of a type differ, and which differences break a configuration or a state.

use std::collections::BTreeSet;
use std::fmt;

use crate::{Access, Inventory, Item, Place};

/// What a change does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It is new, and nobody has to set it.
    Added,
    /// It was required or computed, and is now optional.
    Relaxed,
    /// It is gone.
    Removed,
    /// Its type is another.
    Reshaped,
    /// It must now be set.
    Demanded,
    /// It can no longer be set.
    Withdrawn,
}

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Change {
    /// The schema that it is in.
    pub place: Place,
    /// Its dotted path, which starts with the schema's name.
    pub path: String,
    /// What it does.
    pub effect: Effect,
    /// Whether a configuration or a state that was valid may no longer be.
    pub breaks: bool,
    /// What was there, such as `optional list(string)`.
    pub before: Option<String>,
    /// What is there now.
    pub after: Option<String>,
}

impl Inventory {
    /// The differences from this inventory to a later one.
    ///
    /// Each cause is given once: not again for the members of an object that came, went or changed as a whole, nor
    /// for the other schemas that mirror it.
    pub fn changes_to(&self, later: &Self) -> Vec<Change> {
        let keys: BTreeSet<_> = self.0.keys().chain(later.0.keys()).collect();
        let all = keys.into_iter().filter_map(|key| Change::between(key, self.0.get(key), later.0.get(key)));
        if self.0.is_empty() || later.0.is_empty() {
            return all.take(1).collect();
        }
        let (mut wholes, mut told) = (BTreeSet::new(), BTreeSet::new());
        let is_first = |change: &Change| {
            let Change { place, path, effect, breaks, .. } = change;
            let is_member = path.match_indices('.').any(|(end, _)| wholes.contains(&(*place, path[..end].to_owned())));
            if change.before.is_none() || matches!(effect, Effect::Removed | Effect::Reshaped | Effect::Withdrawn) {
                wholes.insert((*place, path.clone()));
            }
            !is_member && (*place == Place::Identity || told.insert((path.clone(), *breaks)))
        };
        let mut changes: Vec<_> = all.collect();
        changes.retain(is_first);
        // The data source has as merely new what the resource has as new and required.
        let demanded: BTreeSet<_> = changes.iter().filter(|it| it.breaks).map(|it| it.path.clone()).collect();
        changes.retain(|change| change.breaks || change.place != Place::Data || !demanded.contains(&change.path));
        changes
    }

    /// The changes to a later inventory that break something.
    pub fn breaks_in(&self, later: &Self) -> Vec<Change> {
        self.changes_to(later).into_iter().filter(|change| change.breaks).collect()
    }
}

impl Change {
    /// Whether the type itself has come or gone.
    pub fn is_of_whole_type(&self) -> bool {
        self.place == Place::Resource && !self.path.contains('.')
    }

    fn between((place, path): &(Place, String), before: Option<&Item>, after: Option<&Item>) -> Option<Self> {
        let effect = effect(before, after)?;
        // A stored identity must have exactly the declared attributes.
        let breaks = *place == Place::Identity || !matches!(effect, Effect::Added | Effect::Relaxed);
        let (before, after) = (before.map(Item::to_string), after.map(Item::to_string));
        Some(Self { place: *place, path: path.clone(), effect, breaks, before, after })
    }
}

fn effect(before: Option<&Item>, after: Option<&Item>) -> Option<Effect> {
    let Some(after) = after else { return Some(Effect::Removed) };
    match (before.map(|before| before.access), after.access) {
        _ if before == Some(after) => None,
        _ if before.is_some_and(|before| before.shape != after.shape) => Some(Effect::Reshaped),
        (_, Access::Required) => Some(Effect::Demanded),
        (None, _) => Some(Effect::Added),
        (_, Access::Computed) => Some(Effect::Withdrawn),
        (_, Access::Optional) => Some(Effect::Relaxed),
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.place != Place::Resource {
            write!(f, "{} ", self.place.as_str())?;
        }
        write!(f, "{}", self.path)?;
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => write!(f, ": was {before}, is {after}"),
            (Some(_), None) => write!(f, ": removed"),
            (None, Some(after)) if self.path.contains('.') => write!(f, ": new, {after}"),
            (None, _) => write!(f, ": new"),
        }
    }
}
