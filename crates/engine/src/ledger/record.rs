//! What the ledger knows of one place in a resource, and of the places inside it.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::{Arc, LazyLock};

use cfn_model::Node;
use serde::{Deserialize, Serialize, Serializer};
use tf_core::Value;

use crate::align::pairing::leaves;
use crate::align::{Against, Aligned, Step};
use crate::digest::Digest;

/// Whose a value is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Owner {
    /// Nobody configured it, so plans leave it alone.
    #[default]
    Nobody,
    /// The user configured it, so deleting the argument removes it. An item is theirs with all that is inside it.
    User,
    /// The service filled this value into an item of the user's, as ECS does `essential = true` into a container.
    Service(Digest),
    /// The user's, once a read shows a value with these leaves. The update that sent it may have failed.
    Awaited(Box<[Digest]>),
    /// It is older than this record, which cannot tell whether it is configured.
    Unknown,
}

impl Owner {
    pub fn awaiting(node: &Node, value: &Value) -> Self {
        Self::Awaited(leaves(node, value, Against::Read).into())
    }
}

/// What plans make of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    /// It is the service's spelling of what was sent. Plans pass over it.
    Spelling,
    /// Nothing explains it. Plans show it, so that another write can mend it.
    Unexplained,
    /// Nothing explains it, and another write has not mended it, or cannot. Plans pass over it with a warning.
    PassedOver,
}

/// The service was sent one thing, and returned another.
///
/// For a value that we removed, or an item that we never sent, `sent` is absent. For a list, these are two orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub sent: Digest,
    pub got: Digest,
    pub standing: Standing,
}

impl Answer {
    pub fn excuses(&self, sent: Digest, got: Digest) -> bool {
        (self.sent, self.got) == (sent, got) && self.standing != Standing::Unexplained
    }
}

/// What has been written here since the last read, so that the next read is the service's answer to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Written {
    #[default]
    Nothing,
    /// Which items a collection has, and their order.
    Items,
    /// The value, and all inside it.
    Whole,
    /// All of it, by hashicorp/awscc or an earlier release, which kept no answers that we can read.
    ByOthers,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    #[serde(skip_serializing_if = "is_default")]
    pub owner: Owner,
    /// What was configured, where state holds something else, such as `8.0.39` for an import's `8.0`. It is
    /// [`Digest::UNKNOWN`] where that cannot be told: in format 1, or after a failed update.
    #[serde(skip_serializing_if = "is_default")]
    pub configured: Option<Digest>,
    /// An element's configured index, where state holds an unordered list in another order.
    #[serde(skip_serializing_if = "is_default")]
    pub index: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Option<Answer>,
    #[serde(skip_serializing_if = "is_default")]
    pub written: Written,
    /// An object's members by attribute name, or a map's entries by key.
    #[serde(skip_serializing_if = "Records::is_empty", serialize_with = "in_order")]
    pub members: Records<Arc<str>>,
    /// A list's elements, each by the digest of what state holds for it.
    #[serde(skip_serializing_if = "Records::is_empty", serialize_with = "in_order")]
    pub elements: Records<Digest>,
}

type Records<K> = HashMap<K, Arc<Record>, foldhash::fast::FixedState>;

/// The CLI writes a new state whenever private state changes, so equal records must give equal bytes.
fn in_order<K: Ord + Serialize, S: Serializer>(records: &Records<K>, serializer: S) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(records).serialize(serializer)
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Record {
    pub fn none() -> &'static Self {
        static NONE: LazyLock<Record> = LazyLock::new(Record::default);
        &NONE
    }

    pub fn owned_by(owner: Owner) -> Self {
        Self { owner, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.owner == Owner::Nobody && self.members.is_empty() && self.elements.is_empty() && self.has_nothing_pending()
    }

    pub fn member(&self, name: &str) -> &Self {
        self.members.get(name).map_or(Self::none(), Arc::as_ref)
    }

    pub fn element(&self, item: &Node, stored: &Value) -> &Self {
        let found = (!self.elements.is_empty()).then(|| self.elements.get(&Digest::of(item, stored)));
        found.flatten().map_or(Self::none(), Arc::as_ref)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        self.members.values().chain(self.elements.values()).map(Arc::as_ref)
    }

    /// Whether this record or one inside it passes the test.
    pub fn any(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.any(test))
    }

    /// Whether the service holds a value here that we removed or never sent.
    pub fn is_unwanted(&self) -> bool {
        self.answer.is_some_and(|answer| answer.sent == Digest::ABSENT)
    }

    /// Whether a read that shows just what state holds would leave the record as it is.
    pub fn has_nothing_pending(&self) -> bool {
        let is_awaited = matches!(self.owner, Owner::Awaited(_));
        (self.answer, self.configured, self.index, self.written) == (None, None, None, Written::Nothing)
            && !is_awaited
            && self.parts().all(Self::has_nothing_pending)
    }

    pub fn is_configuration_unknown(&self) -> bool {
        self.configured == Some(Digest::UNKNOWN)
    }

    /// Whether the read after a write lacked the value, for no known reason.
    pub fn was_missing(&self) -> bool {
        self.answer.is_some_and(|answer| answer.got == Digest::ABSENT && answer.standing != Standing::Spelling)
    }

    pub fn without_parts(&self) -> Self {
        let Self { configured, index, answer, written, .. } = *self;
        Self { owner: self.owner.clone(), configured, index, answer, written, ..Self::default() }
    }

    /// The record with only those of its parts that pass the test.
    pub fn keeping(&self, test: fn(&Self) -> bool) -> Self {
        let members = self.members.iter().filter(|(_, part)| test(part)).map(|(name, it)| (name.clone(), it.clone()));
        let elements = self.elements.iter().filter(|(_, part)| test(part)).map(|(name, it)| (*name, it.clone()));
        Self { members: members.collect(), elements: elements.collect(), ..self.without_parts() }
    }

    pub fn put_element(&mut self, name: Digest, record: Self) {
        insert_or_prune(&mut self.elements, name, record);
    }

    /// Files the record of a part, for which state will hold `stored`.
    pub fn put(&mut self, part: &Aligned<'_>, stored: &Value, record: Self) {
        match part.step {
            Step::Member(field) => insert_or_prune(&mut self.members, field.attribute.clone(), record),
            Step::Entry(key) => insert_or_prune(&mut self.members, key.into(), record),
            _ if record.is_empty() && self.elements.is_empty() => {}
            _ => self.put_element(part.digest(stored), record),
        }
    }
}

fn insert_or_prune<K: Eq + Hash>(records: &mut Records<K>, name: K, record: Record) {
    /// Most records say no more than this, and a list may have thousands.
    static OWNED: LazyLock<Arc<Record>> = LazyLock::new(|| Record::owned_by(Owner::User).into());
    match records.entry(name) {
        // Two equal elements have one name. Of their records, the user's wins.
        Entry::Occupied(old)
            if record.owner == Owner::Nobody && old.get().owner == Owner::User && !old.get().is_unwanted() => {}
        Entry::Occupied(old) if record.is_empty() => _ = old.remove(),
        Entry::Vacant(_) if record.is_empty() => {}
        entry if record == **OWNED => _ = entry.insert_entry(OWNED.clone()),
        entry => _ = entry.insert_entry(record.into()),
    }
}
