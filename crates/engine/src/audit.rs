//! What plans cannot see of a resource, or pass over.

use cfn_model::Model;
use serde::Serialize;
use tf_core::{Path, Value};

use crate::align::{Against, Aligned, Place};
use crate::ledger::{Ledger, Record, Standing, Written};

/// Why an empty plan says less than it seems to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BlindSpot {
    /// Not all that is configured is known to be, so deleting an argument may remove nothing.
    NotAdopted,
    /// Something was written that no read has been held against yet.
    NotRead,
    /// AWS never returns the value.
    WriteOnly,
    /// AWS answered the value in a spelling of its own, which is remembered.
    Spelling,
    /// AWS answered something else, which plans show.
    Unexplained,
    /// AWS has answered something else for good, which plans pass over.
    PassedOver,
}

/// Each blind spot with its path, which is empty for the whole resource.
pub fn audit(model: &Model, state: &Value, ledger: &Ledger) -> Vec<(BlindSpot, Path)> {
    let is_unread = ledger.is_unread || ledger.root.any(|record| record.written != Written::Nothing);
    let mut found = Vec::from_iter((!ledger.is_adopted()).then_some((BlindSpot::NotAdopted, Path::root())));
    found.extend(is_unread.then_some((BlindSpot::NotRead, Path::root())));
    found.extend(ledger.wo_arguments.iter().map(|name| (BlindSpot::WriteOnly, Path::of(name.clone()))));
    collect(&Place::root(Aligned::resource(model, state, state, &ledger.root)), &mut found);
    found.sort();
    found.dedup();
    found
}

fn collect(place: &Place<'_, '_>, found: &mut Vec<(BlindSpot, Path)>) {
    if place.node.traits.write_only {
        return found.extend((!place.lacks(place.ours)).then(|| (BlindSpot::WriteOnly, place.path())));
    }
    let spot = |record: &Record| match record.answer?.standing {
        Standing::Spelling => Some(BlindSpot::Spelling),
        Standing::Unexplained => Some(BlindSpot::Unexplained),
        Standing::PassedOver => Some(BlindSpot::PassedOver),
    };
    // An item that only AWS has, or only we have sent, is not in state. Its collection stands for it.
    let unlisted =
        place.record.parts().filter(|it| place.node.item().is_some() && (it.is_unwanted() || it.was_missing()));
    found.extend(unlisted.chain([place.record]).filter_map(spot).map(|spot| (spot, place.path())));
    place.parts(Against::State).for_each(|part| collect(&place.enter(part), found));
}
