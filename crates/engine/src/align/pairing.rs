//! Pairs the elements of two lists by content.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::Hash;

use cfn_model::{Array, Json, Node};
use foldhash::{HashMap, HashMapExt};
use tf_core::Value;

use super::Against;
use crate::digest::Digest;
use crate::emptiness::is_void;
use crate::json_text;

/// How many candidates an element weighs before it takes the best so far. It keeps the work near-linear.
const CANDIDATES: usize = 16;

/// Why two elements were paired, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// They have the same key, such as a policy's name.
    Key,
    /// Theirs has every value that ours has.
    Covers,
    /// Most of what ours has agrees, and no key says otherwise.
    Similar,
    /// Both were left over, or the element has no partner.
    Leftover,
}

/// An element's index on each side that has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub ours: Option<usize>,
    pub theirs: Option<usize>,
    pub fit: Fit,
}

/// Who put one of their elements there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// Of two elements that fit equally well, this one is chosen.
    User,
    Unknown,
    /// It is no changed form of an element of ours, so it is never paired just for being left over.
    Service,
}

/// A pair for each of our elements, then one for each that only they have.
pub(crate) fn pair(
    array: &Array,
    ours: &[&Value],
    theirs: &[&Value],
    against: Against,
    source: impl Fn(usize) -> Source,
) -> Vec<Pair> {
    let alone = |index| Pair { ours: Some(index), theirs: None, fit: Fit::Leftover };
    let pairs = (0..ours.len()).map(alone).collect();
    if theirs.is_empty() {
        return pairs;
    }
    let is_the_services = |index| source(index) == Source::Service;
    let mut pairing = Pairing { array, ours, theirs, pairs, is_taken: vec![false; theirs.len()] };
    if array.key().is_some() {
        let their_keys = unique_keys(array, theirs);
        for (key, index) in unique_keys(array, ours) {
            their_keys.get(key).into_iter().for_each(|partner| pairing.join(index, *partner, Fit::Key));
        }
    }
    pairing.by(whole_value, Fit::Covers, |_| false);
    pairing.by_leaves(against, &source);
    pairing.by(last_segment, Fit::Leftover, is_the_services);
    pairing.by(nothing_but_order, Fit::Leftover, is_the_services);

    let only_theirs: Vec<_> = pairing.untaken().collect();
    let only_theirs = only_theirs.into_iter().map(|index| Pair { ours: None, theirs: Some(index), fit: Fit::Leftover });
    pairing.pairs.into_iter().chain(only_theirs).collect()
}

fn whole_value(element: &Value) -> Option<&Value> {
    Some(element)
}

/// The service may have turned names into ARNs, and reordered them too.
fn last_segment(element: &Value) -> Option<&str> {
    element.as_str()?.rsplit(['/', ':']).next()
}

fn nothing_but_order(_: &Value) -> Option<()> {
    Some(())
}

/// Puts elements into the order of a read. One that the read lacks stays behind the one before it.
pub(crate) fn sort_as_read<T>(elements: &mut Vec<T>, index_in_read: impl Fn(&T) -> Option<usize>) {
    let mut last = 0;
    let placed = elements.drain(..).map(|element| {
        last = index_in_read(&element).unwrap_or(last);
        (last, element)
    });
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by_key(|(index, _)| *index);
    elements.extend(placed.into_iter().map(|(_, element)| element));
}

/// The text that names an element.
pub(crate) fn key_of<'v>(array: &Array, element: &'v Value) -> Option<&'v str> {
    element.get(&array.key()?.attribute).as_str()
}

/// Each key that only one element has, with that element's index.
fn unique_keys<'v>(array: &Array, elements: &[&'v Value]) -> HashMap<&'v str, usize> {
    let mut found = HashMap::new();
    for (index, key) in elements.iter().enumerate().filter_map(|(index, each)| Some((index, key_of(array, each)?))) {
        found.entry(key).and_modify(|only| *only = None).or_insert(Some(index));
    }
    found.into_iter().filter_map(|(key, only)| Some((key, only?))).collect()
}

struct Pairing<'a> {
    array: &'a Array,
    ours: &'a [&'a Value],
    theirs: &'a [&'a Value],
    pairs: Vec<Pair>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    fn join(&mut self, ours: usize, theirs: usize, fit: Fit) {
        self.pairs[ours] = Pair { ours: Some(ours), theirs: Some(theirs), fit };
        self.is_taken[theirs] = true;
    }

    /// Our elements that still need a partner. One that is never sent needs none.
    fn open(&self) -> Vec<usize> {
        let is_open =
            |index: &usize| self.pairs[*index].theirs.is_none() && !is_void(&self.array.item, self.ours[*index]);
        (0..self.ours.len()).filter(is_open).collect()
    }

    fn untaken(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.theirs.len()).filter(|index| !self.is_taken[*index])
    }

    /// Pairs, in order, the elements that have the same `name`.
    fn by<N: Hash + Eq>(&mut self, name: impl Fn(&'a Value) -> Option<N>, fit: Fit, is_barred: impl Fn(usize) -> bool) {
        let open = self.open();
        // For each name, the first element that has it; and for each element, the next one of the same name.
        let (mut first, mut next) = (HashMap::with_capacity(open.len()), vec![None; self.theirs.len()]);
        for index in self.untaken().rev().filter(|index| !open.is_empty() && !is_barred(*index)) {
            next[index] = name(self.theirs[index]).and_then(|name| first.insert(name, Some(index))).flatten();
        }
        for index in open {
            if let Some(slot) = name(self.ours[index]).and_then(|name| first.get_mut(&name))
                && let Some(partner) = *slot
            {
                *slot = next[partner];
                self.join(index, partner, fit);
            }
        }
    }

    /// Pairs each element with one that covers it, or else with the most like it.
    fn by_leaves(&mut self, against: Against, source: impl Fn(usize) -> Source) {
        let (item, open) = (&*self.array.item, self.open());
        if open.is_empty() || self.untaken().next().is_none() {
            return;
        }
        let mut index = Index::new(self.untaken().map(|at| (at, leaves(item, self.theirs[at], against))));
        let mut wanted: Vec<_> = open.into_iter().map(|at| (at, leaves(item, self.ours[at], against))).collect();
        // The most particular choose first, or a plainer one could take their only match.
        wanted.sort_by_key(|(_, leaves)| Reverse(leaves.len()));
        wanted.retain(|(at, leaves)| {
            let partner = index.take(leaves, &source);
            partner.map(|partner| self.join(*at, partner, Fit::Covers)).is_none()
        });

        self.by_likeness(&wanted, &index, source);
    }

    /// The best pairs first: with the fewest of our leaves missed, then the most shared, then the nearest in place.
    fn by_likeness(&mut self, wanted: &[(usize, Vec<Digest>)], index: &Index, source: impl Fn(usize) -> Source) {
        let mut scored = Vec::new();
        for (at, leaves) in wanted {
            for candidate in index.near(leaves) {
                let shared = leaves.iter().filter(|leaf| index.leaves[&candidate].binary_search(leaf).is_ok()).count();
                scored.push((leaves.len() - shared, Reverse(shared), at.abs_diff(candidate), *at, candidate));
            }
        }
        scored.sort_unstable();
        for (missed, Reverse(shared), _, at, candidate) in scored {
            let is_similar = match (key_of(self.array, self.ours[at]), key_of(self.array, self.theirs[candidate])) {
                (Some(our_key), Some(their_key)) => our_key.eq_ignore_ascii_case(their_key),
                _ => shared >= missed,
            };
            let are_free = self.pairs[at].theirs.is_none() && !self.is_taken[candidate];
            if are_free && (is_similar || source(candidate) != Source::Service) {
                self.join(at, candidate, if is_similar { Fit::Similar } else { Fit::Leftover });
            }
        }
    }
}

/// Elements, by the leaves that they hold.
pub(crate) struct Index {
    leaves: HashMap<usize, Vec<Digest>>,
    holders: HashMap<Digest, BTreeSet<usize>>,
}

impl Index {
    pub fn new(elements: impl Iterator<Item = (usize, Vec<Digest>)>) -> Self {
        let mut index = Self { leaves: elements.collect(), holders: HashMap::new() };
        for (at, leaves) in &index.leaves {
            leaves.iter().for_each(|leaf| _ = index.holders.entry(*leaf).or_default().insert(*at));
        }
        index
    }

    /// Takes out the element that has every wanted leaf and the fewest others.
    pub fn take(&mut self, wanted: &[Digest], source: impl Fn(usize) -> Source) -> Option<usize> {
        let holders = self.holders_of(wanted);
        let rarest = holders.first().filter(|_| holders.len() == wanted.len())?;
        let covers = |at: &usize| holders.iter().all(|holders| holders.contains(at));
        let candidates = rarest.iter().copied().filter(covers).take(CANDIDATES);
        let found = candidates.min_by(|one, other| {
            self.leaves[one].len().cmp(&self.leaves[other].len()).then_with(|| source(*one).cmp(&source(*other)))
        })?;
        for leaf in self.leaves.remove(&found)? {
            self.holders.entry(leaf).or_default().remove(&found);
        }
        Some(found)
    }

    fn near(&self, wanted: &[Digest]) -> BTreeSet<usize> {
        self.holders_of(wanted).into_iter().flatten().copied().take(CANDIDATES * 2).collect()
    }

    /// The holders of each wanted leaf that has any, rarest first.
    fn holders_of(&self, wanted: &[Digest]) -> Vec<&BTreeSet<usize>> {
        let mut holders: Vec<_> =
            wanted.iter().filter_map(|leaf| self.holders.get(leaf)).filter(|holders| !holders.is_empty()).collect();
        holders.sort_by_key(|holders| holders.len());
        holders
    }
}

/// A digest of each scalar with its path, sorted, and blind to order and letter case.
pub(crate) fn leaves(node: &Node, value: &Value, against: Against) -> Vec<Digest> {
    fn collect(node: &Node, value: &Value, path: Digest, against: Against, found: &mut Vec<Digest>) {
        let item = node.item().unwrap_or(node);
        match value {
            _ if node.traits.read_only && path != Digest::default() => {}
            _ if against == Against::Read && (node.traits.write_only || node.traits.secret) => {}
            Value::Null | Value::Unknown => {}
            Value::String(text) if text.is_empty() => {}
            Value::String(text) => match json_text::container(text) {
                Some(json) => collect_json(&json, path, found),
                None => found.push(path.and_text(&text.to_lowercase())),
            },
            Value::List(elements) => elements.iter().for_each(|element| collect(item, element, path, against, found)),
            Value::Map(entries) => {
                entries.iter().for_each(|(key, entry)| collect(item, entry, path.and_text(key), against, found))
            }
            Value::Object(_) => {
                found.extend(node.traits.marker.then_some(path));
                for field in node.fields().iter().filter(|field| !value.get(&field.attribute).is_null()) {
                    collect(&field.node, value.get(&field.attribute), path.and_text(&field.property), against, found);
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
    collect(node, value, Digest::default(), against, &mut found);
    found.sort_unstable();
    found.dedup();
    found
}
