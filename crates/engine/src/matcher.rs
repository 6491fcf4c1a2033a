//! Pairs the elements of two arrays by content. Plan, patch, settle and refresh all use it, so they agree.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, VecDeque};

use cfn_model::{Array, Json, Node};
use tf_core::Value;

use crate::at::key_of;
use crate::blank::is_void;
use crate::digest::Digest;
use crate::json_text;

/// How many candidates an element weighs before it takes the best so far. It keeps the work near-linear.
const CANDIDATES: usize = 16;

/// Why two elements were paired, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// They have the same key, or theirs has all that ours has.
    Sure,
    /// Most of what ours has agrees, and no key says otherwise.
    Similar,
    /// Both were left over.
    Leftover,
}

/// An element's counterpart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Partner {
    pub index: usize,
    pub fit: Fit,
}

/// The outcome: a partner for each of ours, if there is one.
pub(crate) struct Pairs {
    pub partners: Vec<Option<Partner>>,
    taken: Vec<bool>,
    /// Each of ours has a known key of its own, so values that are still unknown cannot alter the pairs.
    pub is_by_key: bool,
}

impl Pairs {
    /// The counterpart of one of ours; null if it has none.
    pub fn partner<'v>(&self, index: usize, theirs: &'v [Value]) -> &'v Value {
        self.partners[index].map_or(Value::NULL, |partner| &theirs[partner.index])
    }

    /// Their indices that have no partner.
    pub fn unpaired(&self) -> impl Iterator<Item = usize> {
        self.taken.iter().enumerate().filter(|(_, taken)| !**taken).map(|(index, _)| index)
    }

    /// Whether the pairs are in the same order on both sides.
    pub fn is_in_order(&self) -> bool {
        self.partners.iter().flatten().is_sorted_by_key(|partner| partner.index)
    }

    /// Names the order of their elements relative to ours.
    pub fn order(&self) -> Digest {
        self.partners.iter().flatten().fold(Digest::default(), |order, partner| order.and(Digest(partner.index as u64)))
    }

    /// Parts the leftover pairs in which their element, given by its index, may be someone else's.
    pub fn part_leftovers(&mut self, is_foreign: impl Fn(usize) -> bool) {
        for slot in &mut self.partners {
            if let Some(partner) = slot.take_if(|partner| partner.fit == Fit::Leftover && is_foreign(partner.index)) {
                self.taken[partner.index] = false;
            }
        }
    }

    fn join(&mut self, ours: usize, index: usize, fit: Fit) {
        self.partners[ours] = Some(Partner { index, fit });
        self.taken[index] = true;
    }

    fn open(&self, ours: &[Value], item: &Node) -> Vec<usize> {
        (0..ours.len()).filter(|index| self.partners[*index].is_none() && !is_void(item, &ours[*index])).collect()
    }
}

/// Pairs our elements with theirs. Ours that are never sent get no partner.
pub(crate) fn pair(array: &Array, ours: &[Value], theirs: &[Value]) -> Pairs {
    pair_up(array, ours, theirs, false)
}

/// Pairs our elements with those of a read, which lack their write-only values.
pub(crate) fn pair_with_read(array: &Array, ours: &[Value], read: &[Value]) -> Pairs {
    pair_up(array, ours, read, true)
}

fn pair_up(array: &Array, ours: &[Value], theirs: &[Value], is_read: bool) -> Pairs {
    let item = &*array.item;
    let mut pairs = Pairs { partners: vec![None; ours.len()], taken: vec![false; theirs.len()], is_by_key: false };
    let (our_keys, their_keys) = (unique_keys(array, ours), unique_keys(array, theirs));
    pairs.is_by_key = our_keys.len() == ours.len() && their_keys.len() == theirs.len();
    for (key, index) in our_keys {
        if let Some(partner) = their_keys.get(key) {
            pairs.join(index, *partner, Fit::Sure);
        }
    }
    let open = pairs.open(ours, item);
    pair_equal(&mut pairs, item, &open, ours, theirs);
    let open = pairs.open(ours, item);
    if !open.is_empty() && pairs.unpaired().next().is_some() {
        pair_by_leaves(&mut pairs, array, &open, [ours, theirs], is_read);
        for (index, partner) in pairs.open(ours, item).into_iter().zip(pairs.unpaired().collect::<Vec<_>>()) {
            pairs.join(index, partner, Fit::Leftover);
        }
    }
    pairs
}

fn unique_keys<'v>(array: &Array, elements: &'v [Value]) -> HashMap<&'v str, usize> {
    let mut found = HashMap::new();
    for (index, key) in elements.iter().enumerate().filter_map(|(index, each)| Some((index, key_of(array, each)?))) {
        found.entry(key).and_modify(|only| *only = None).or_insert(Some(index));
    }
    found.into_iter().filter_map(|(key, only)| Some((key, only?))).collect()
}

fn pair_equal(pairs: &mut Pairs, item: &Node, open: &[usize], ours: &[Value], theirs: &[Value]) {
    let mut waiting = HashMap::<Digest, VecDeque<usize>>::new();
    for index in pairs.unpaired() {
        waiting.entry(Digest::of(item, &theirs[index])).or_default().push_back(index);
    }
    for &index in open {
        if let Some(partner) = waiting.get_mut(&Digest::of(item, &ours[index])).and_then(VecDeque::pop_front) {
            pairs.join(index, partner, Fit::Sure);
        }
    }
}

fn pair_by_leaves(pairs: &mut Pairs, array: &Array, open: &[usize], [ours, theirs]: [&[Value]; 2], is_read: bool) {
    let mut index = Index::new(pairs.unpaired().map(|at| (at, leaves(&array.item, &theirs[at], is_read))));
    let mut wanted: Vec<_> = open.iter().map(|&at| (at, leaves(&array.item, &ours[at], is_read))).collect();
    // The most particular choose first, or a plainer one could take their only match.
    wanted.sort_by_key(|(_, leaves)| Reverse(leaves.len()));
    wanted.retain(|(at, leaves)| {
        let Some(partner) = index.covering(leaves) else { return true };
        pairs.join(*at, partner, Fit::Sure);
        index.remove(partner);
        false
    });

    let mut scored = Vec::new();
    for (at, leaves) in &wanted {
        for candidate in index.near(leaves) {
            let shared = index.shared(candidate, leaves);
            scored.push((leaves.len() - shared, Reverse(shared), at.abs_diff(candidate), *at, candidate));
        }
    }
    scored.sort_unstable();
    for (missed, Reverse(shared), _, at, candidate) in scored {
        if pairs.partners[at].is_none() && !pairs.taken[candidate] {
            let fit = match (key_of(array, &ours[at]), key_of(array, &theirs[candidate])) {
                (Some(our_key), Some(their_key)) if !our_key.eq_ignore_ascii_case(their_key) => Fit::Leftover,
                (Some(_), Some(_)) => Fit::Similar,
                _ if shared >= missed => Fit::Similar,
                _ => Fit::Leftover,
            };
            pairs.join(at, candidate, fit);
        }
    }
}

/// Their unpaired elements, by the leaves that they hold.
struct Index {
    leaves: HashMap<usize, Vec<Digest>>,
    holders: HashMap<Digest, BTreeSet<usize>>,
}

impl Index {
    fn new(elements: impl Iterator<Item = (usize, Vec<Digest>)>) -> Self {
        let mut index = Self { leaves: elements.collect(), holders: HashMap::new() };
        for (at, leaves) in &index.leaves {
            leaves.iter().for_each(|leaf| _ = index.holders.entry(*leaf).or_default().insert(*at));
        }
        index
    }

    fn remove(&mut self, at: usize) {
        for leaf in self.leaves.remove(&at).unwrap_or_default() {
            self.holders.entry(leaf).or_default().remove(&at);
        }
    }

    fn shared(&self, at: usize, wanted: &[Digest]) -> usize {
        wanted.iter().filter(|leaf| self.leaves[&at].binary_search(leaf).is_ok()).count()
    }

    /// The holders of each wanted leaf that has any, rarest first.
    fn holders_of(&self, wanted: &[Digest]) -> Vec<&BTreeSet<usize>> {
        let mut holders: Vec<_> =
            wanted.iter().filter_map(|leaf| self.holders.get(leaf)).filter(|h| !h.is_empty()).collect();
        holders.sort_by_key(|holders| holders.len());
        holders
    }

    /// The element that has every wanted leaf and the fewest others.
    fn covering(&self, wanted: &[Digest]) -> Option<usize> {
        let holders = self.holders_of(wanted);
        let rarest = holders.first().filter(|_| holders.len() == wanted.len())?;
        let covers = |at: &usize| holders.iter().all(|holders| holders.contains(at));
        rarest.iter().copied().filter(covers).take(CANDIDATES).min_by_key(|at| self.leaves[at].len())
    }

    fn near(&self, wanted: &[Digest]) -> BTreeSet<usize> {
        self.holders_of(wanted).into_iter().flatten().copied().take(CANDIDATES * 2).collect()
    }
}

/// Each scalar, with its path, blind to order and letter case.
fn leaves(node: &Node, value: &Value, only_readable: bool) -> Vec<Digest> {
    fn collect(node: &Node, value: &Value, path: Digest, only_readable: bool, found: &mut Vec<Digest>) {
        let item = node.item().unwrap_or(node);
        match value {
            _ if only_readable && node.traits.write_only => {}
            Value::Null | Value::Unknown => {}
            Value::String(text) if text.is_empty() => {}
            Value::String(text) => match json_text::container(text) {
                Some(json) => collect_json(&json, path, found),
                None => found.push(path.and_text(&text.to_lowercase())),
            },
            Value::List(elements) => {
                elements.iter().for_each(|element| collect(item, element, path, only_readable, found))
            }
            Value::Map(entries) => {
                entries.iter().for_each(|(key, entry)| collect(item, entry, path.and_text(key), only_readable, found))
            }
            Value::Object(_) => {
                found.extend(node.traits.marker.then_some(path));
                for field in node.fields() {
                    let member = value.get(&field.attribute);
                    if !member.is_null() {
                        collect(&field.node, member, path.and_text(&field.property), only_readable, found);
                    }
                }
            }
            _ => found.push(path.and(Digest::of(node, value))),
        }
    }
    fn collect_json(json: &Json, path: Digest, found: &mut Vec<Digest>) {
        match json {
            Json::Array(elements) => elements.iter().for_each(|element| collect_json(element, path, found)),
            Json::Object(members) => {
                found.push(path);
                members.iter().for_each(|(name, member)| collect_json(member, path.and_text(name), found));
            }
            scalar => found.extend(json_text::scalar_text(scalar).map(|text| path.and_text(&text.to_lowercase()))),
        }
    }
    let mut found = Vec::new();
    collect(node, value, Digest::default(), only_readable, &mut found);
    found.sort_unstable();
    found.dedup();
    found
}
