//! What an example shows beyond what its schema requires: by `data/examples/hints.toml`, or else by the names.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cfn_model::{Field, Json};
use serde::Deserialize;

use super::draft::{Draft, Edit};
use super::remedies::findings;

/// One type's entry. The file says what each key is for.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hint {
    set: BTreeMap<String, Json>,
    add: Vec<String>,
}

/// By the type's name, less `AWS::`.
pub static HINTS: LazyLock<BTreeMap<String, Hint>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../data/examples/hints.toml")).expect("data/examples/hints.toml is tested")
});

impl Hint {
    pub fn edits(&self) -> impl Iterator<Item = Edit> {
        let sets = self.set.iter().map(|(path, value)| Edit::Set(path.clone(), value.clone()));
        sets.chain(self.add.iter().cloned().map(Edit::Add))
    }
}

pub fn follow(draft: &mut Draft) {
    let is_empty = |draft: &Draft| draft.properties.as_object().is_some_and(|members| members.is_empty());
    let (model, requires_nothing) = (draft.model, is_empty(draft));
    let hint = HINTS.get(model.type_name.as_str().trim_start_matches("AWS::"));
    for edit in hint.into_iter().flat_map(Hint::edits) {
        draft.edit(&edit);
    }
    if !requires_nothing {
        return;
    }
    let arguments = || model.root.fields().iter().filter(|field| !field.node.traits.read_only);
    let thing = model.type_name.thing().to_lowercase();
    let is_own_name =
        |field: &&Field| field.property.strip_suffix("Name").is_some_and(|stem| thing.ends_with(&stem.to_lowercase()));
    let identifying = arguments().filter(|field| field.node.traits.identifies);
    let telling =
        arguments().filter(|field| hint.is_none() && ["DisplayName", "Description"].contains(&&*field.property));
    for field in arguments().find(is_own_name).into_iter().chain(identifying).chain(telling) {
        add_if_harmless(draft, field);
    }
    // Failing those, any argument says more than none. Tags say least.
    let mut others: Vec<_> = arguments().collect();
    others.sort_by_key(|field| (field.property.ends_with("Tags"), field.node.is_container()));
    for field in others {
        if is_empty(draft) {
            draft.edit(&Edit::Add(field.property.to_string()));
        }
    }
}

/// Adds an argument, unless the rules would then find more.
fn add_if_harmless(draft: &mut Draft, field: &Field) {
    let (before, count) = (draft.properties.clone(), findings(draft).len());
    if draft.edit(&Edit::Add(field.property.to_string())) && findings(draft).len() > count {
        draft.properties = before;
    }
}
