//! Where a route leads in a model, with no resource at hand.

use cfn_model::{Kind, Model, Node, Route, Step};

/// What a route's steps come to.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Aim {
    /// Registry names from the top of the resource. They end where the route leaves for another resource.
    names: Vec<&'static str>,
    /// The values that were tested on the way, each with the patterns that it must match.
    pub filters: Vec<(Aim, &'static [String])>,
    /// What stands in where there is no value.
    pub default: Option<&'static str>,
    /// Words for a value that is no part of the resource, such as "the region".
    outside: Option<String>,
    /// Such as " + 90".
    arithmetic: String,
    pub is_keys: bool,
    is_before: bool,
    has_left: bool,
}

/// An [`Aim`] in one type.
pub(super) struct Mark<'m> {
    pub aim: Aim,
    /// Terraform's names, and the keys of maps and JSON text.
    spelt: Vec<String>,
    /// How many of those lead to the object that holds the attribute.
    depth: usize,
    /// That object.
    holder: &'m Node,
    /// The attribute, as in [`Place::properties`](crate::Place::properties).
    pub place: String,
    /// The attribute's node, if the route ends at its value as it is.
    pub node: Option<&'m Node>,
    /// The way leads through a list, so there may be many values.
    pub is_many: bool,
}

impl Aim {
    /// Where a route leads from here. This one's filters are not carried along, since they hold for the whole rule.
    pub fn along(&self, route: &'static Route) -> Self {
        let mut aim = Self { filters: Vec::new(), ..self.clone() };
        for step in &route.steps {
            match step {
                Step::Top => aim = Self::default(),
                _ if aim.has_left => {}
                Step::Before => aim = Self { is_before: true, ..Self::default() },
                Step::Constant(text) => aim = Self { outside: Some(crate::wording::quoted(text)), ..Self::default() },
                Step::Region => aim = Self { outside: Some("the region".into()), ..Self::default() },
                Step::Up => aim.names.truncate(aim.names.len().saturating_sub(1)),
                Step::Path { path, default } => {
                    aim.names.extend(path.split('/'));
                    aim.default = default.as_deref();
                }
                Step::Filter { path, patterns } => {
                    let names = aim.names.iter().copied().chain(path.split('/')).collect();
                    aim.filters.push((Self { names, ..Self::default() }, patterns));
                }
                Step::Keys => aim.is_keys = true,
                Step::Plus(amount) if *amount < 0.0 => aim.arithmetic += &format!(" - {}", -amount),
                Step::Plus(amount) => aim.arithmetic += &format!(" + {amount}"),
                Step::Times(factor) => aim.arithmetic += &format!(" × {factor}"),
                Step::Follow(_) | Step::Referrers(_) | Step::KnownReferrers(_) => aim.has_left = true,
            }
        }
        aim
    }

    /// There is none if the type has no such place, as when one rule serves types that name a thing differently.
    pub fn mark(self, model: &Model) -> Option<Mark<'_>> {
        let (mut spelt, mut declared, mut depth) = (Vec::new(), Vec::new(), 0);
        let (mut node, mut attribute, mut is_many) = (Some(&model.root), None, false);
        let mut holder = &model.root;
        for name in &self.names {
            let field = node.and_then(|node| node.property(name));
            let inner = match (node.map(|node| &node.kind), field) {
                (_, Some(field)) => Some(&field.node),
                (Some(Kind::Object(_)), None) if *name != "*" => return None,
                // `Tags/Key` is written for tags that are a list of pairs.
                (Some(Kind::Map(_)), _) if *name == "Key" => return None,
                (Some(Kind::Map(item)), _) => Some(&**item),
                _ => None,
            };
            if field.is_some() {
                declared.push(*name);
                (depth, holder) = (spelt.len(), node.unwrap_or(holder));
            }
            spelt.push(field.map_or(*name, |field| &field.attribute).to_owned());
            attribute = field.map(|field| &field.node);
            is_many |= inner.is_some_and(|inner| matches!(inner.kind, Kind::Array(_)));
            node = inner.map(elements);
        }
        if self.is_keys && node.is_some_and(|node| matches!(node.kind, Kind::Object(_))) {
            return None;
        }
        let is_as_it_is = !self.is_keys && !self.is_before && self.filters.is_empty() && self.arithmetic.is_empty();
        let node = attribute.filter(|_| is_as_it_is);
        Some(Mark { aim: self, spelt, depth, holder, place: declared.join("/"), node, is_many })
    }
}

/// A path passes through lists without a word.
fn elements(node: &Node) -> &Node {
    if let Kind::Array(array) = &node.kind { elements(&array.item) } else { node }
}

impl Mark<'_> {
    /// What to call it in the reference of the attribute `host`, whose siblings go by their bare names.
    pub fn name(&self, model: &Model, host: &Self) -> String {
        let Aim { outside, arithmetic, filters, .. } = &self.aim;
        let beside_host = self.spelt.strip_prefix(&host.spelt[..host.depth]).filter(|rest| !rest.is_empty());
        let name = match (outside, beside_host.unwrap_or(&self.spelt)) {
            (Some(words), _) => words.clone(),
            (None, []) => "the resource".into(),
            (None, path) if self.aim.is_keys => format!("each key of `{}`", path.join(".")),
            (None, [path @ .., last]) if last == "*" => format!("each value in `{}`", path.join(".")),
            (None, path) if self.aim.is_before => format!("the present `{}`", path.join(".")),
            // A task definition has a `memory`, and so has each of its containers.
            (None, [name]) if beside_host.is_none() && host.depth > 0 && host.holder.attribute(name).is_some() => {
                format!("the top-level `{name}`")
            }
            (None, path) => format!("`{}`", path.join(".")),
        };
        let filters = filters.iter().map(|filter| format!(" (where {})", filter_clause(model, filter, host)));
        name + &filters.collect::<String>() + arithmetic
    }
}

/// "`type` is "forward"".
pub(super) fn filter_clause(model: &Model, (aim, patterns): &(Aim, &[String]), host: &Mark) -> String {
    let name = aim.clone().mark(model).map_or_else(|| aim.names.join("."), |mark| mark.name(model, host));
    format!("{name} is {}", super::phrases::like(patterns))
}
