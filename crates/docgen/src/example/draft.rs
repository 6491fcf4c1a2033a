//! An example's properties, and the edits that keep them valid by their schema.

use cfn_model::{Json, Kind, Model, Node, Reference};
use fastrand::Rng;
use plausible::{Generator, Place, readable};
use sandbox::{Schema, sample};

/// How many samples to choose the smallest from. They differ in the branches that they take.
const SEEDS: u64 = 6;

/// A change at a path of registry names. In a list on the way, it goes to the first element.
#[derive(Debug)]
pub enum Edit {
    /// Gives the property a plausible value, if it has none.
    Add(String),
    /// Gives it this value. For a list, a value that is no list is its first element.
    Set(String, Json),
    /// Gives a list one more element.
    Extend(String),
    /// Takes the property out.
    Drop(String),
}

pub struct Draft<'a> {
    pub model: &'a Model,
    root: &'a Node,
    pub references: Vec<Reference>,
    pub schema: &'a Schema,
    pub generator: Generator<'a>,
    pub properties: Json,
}

impl<'a> Draft<'a> {
    /// The least properties that a document allows, with plausible values, as `finish` leaves them.
    pub fn least(
        model: &Model,
        root: &Node,
        references: Vec<Reference>,
        document: Json,
        finish: impl FnOnce(&mut Draft),
    ) -> Option<Json> {
        let (schema, mut rng) = (&Schema::new(document), Rng::with_seed(0));
        let properties = (0..SEEDS).filter_map(|seed| sample::smallest(schema, seed)).min_by_key(size)?;
        let generator = super::generator(&schema.document, &mut rng);
        let mut draft = Draft { model, root, references, schema, generator, properties };
        draft.improve("");
        finish(&mut draft);
        Some(draft.properties)
    }

    /// Makes the edit, and says whether it could. One that sets or drops may leave the properties invalid, since the
    /// next may be what makes up for it.
    pub fn edit(&mut self, edit: &Edit) -> bool {
        match edit {
            Edit::Add(path) | Edit::Extend(path) => {
                let before = self.properties.clone();
                let mut samples: Vec<_> =
                    (0..SEEDS).filter_map(|seed| sample::property(self.schema, path, seed)).collect();
                samples.sort_by_key(size);
                samples.into_iter().any(|sample| {
                    let new = self.reach(path).and_then(|reached| self.insert(edit, reached, sample));
                    let new = new.filter(|_| self.is_valid());
                    match &new {
                        Some(pointer) => self.improve(pointer),
                        None => self.properties = before.clone(),
                    }
                    new.is_some()
                })
            }
            Edit::Set(path, value) => self.set(path, value).is_some(),
            Edit::Drop(path) => self.remove(path).is_some(),
        }
    }

    /// Puts a sample in place, and gives the pointer to all that is new.
    fn insert(&mut self, edit: &Edit, reached: Reached, sample: Json) -> Option<String> {
        match (self.properties.pointer_mut(&reached.pointer)?, edit) {
            (slot @ Json::Null, _) => {
                *slot = sample;
                Some(reached.new_parent.unwrap_or(reached.pointer))
            }
            (Json::Array(elements), Edit::Extend(_)) => {
                elements.push(sample.get(0)?.clone());
                Some(format!("{}/{}", reached.pointer, elements.len() - 1))
            }
            // The object that was added to hold the member, if there was none.
            _ => reached.new_parent,
        }
    }

    fn set(&mut self, path: &str, value: &Json) -> Option<()> {
        let node = self.locate(path)?.0;
        let value = match node.innermost().kind {
            Kind::String if value.is_object() || (value.is_array() && node.item().is_none()) => {
                value.to_string().into()
            }
            _ => value.clone(),
        };
        let Reached { pointer, new_parent } = self.reach(path)?;
        let put = |properties: &mut Json| {
            let (slot, value) = (properties.pointer_mut(&pointer)?, value.clone());
            match slot.get_mut(0) {
                _ if value.is_array() || !matches!(node.kind, Kind::Array(_)) => *slot = value,
                Some(first) => *first = value,
                None => *slot = vec![value].into(),
            }
            Some(())
        };
        put(&mut self.properties)?;
        // A new parent has random members. Making them readable needs a valid draft and may overwrite our value, so it is put twice.
        if let Some(parent) = new_parent {
            self.improve(&parent);
            put(&mut self.properties)?;
        }
        Some(())
    }

    fn remove(&mut self, path: &str) -> Option<Json> {
        let mut names = path.split('/');
        let last = names.next_back()?;
        let holder = names.try_fold(&mut self.properties, |holder, name| match holder.get_mut(name)? {
            Json::Array(elements) => elements.first_mut(),
            member => Some(member),
        })?;
        holder.as_object_mut()?.shift_remove(last)
    }

    /// Makes way to a property, which is null if it was absent. Absent parents get only what they require.
    fn reach(&mut self, path: &str) -> Option<Reached> {
        let (mut pointer, mut new_parent) = (String::new(), None);
        for (end, _) in path.match_indices('/').chain([(path.len(), "")]) {
            let so_far = &path[..end];
            let (node, Place { name, .. }) = self.locate(so_far)?;
            let slot = self.properties.pointer_mut(&pointer)?.as_object_mut()?.entry(name).or_insert(Json::Null);
            pointer = format!("{pointer}/{name}");
            if end == path.len() {
                break;
            }
            if slot.is_null() {
                *slot = sample::property(self.schema, so_far, 0)?;
                let object = if slot.is_array() { slot.get_mut(0)? } else { &mut *slot };
                let is_required = |name: &str| node.innermost().property(name).is_some_and(|field| field.required);
                object.as_object_mut()?.retain(|name, _| is_required(name));
                new_parent.get_or_insert(pointer.clone());
            }
            if slot.is_array() {
                pointer += "/0";
            }
        }
        Some(Reached { pointer, new_parent })
    }

    /// The node at a path or a pointer, and the names around it.
    pub fn locate(&self, path: &str) -> Option<(&'a Node, Place<'a>)> {
        let (mut node, mut place) = (self.root, Place { parent: self.model.type_name.thing(), ..Place::default() });
        for step in path.split('/').filter(|step| !step.is_empty()) {
            let holder = match &node.kind {
                Kind::Array(array) if step.parse::<usize>().is_err() => array.item.on_the_wire(),
                _ => node,
            };
            if let Some(item) = holder.item() {
                node = item.on_the_wire();
                continue;
            }
            let field = holder.property(step)?;
            let parent = if place.name.is_empty() { place.parent } else { place.name };
            (node, place) = (field.node.on_the_wire(), Place { name: &field.property, parent, ..place });
        }
        Some((node, place))
    }

    /// Exchanges each random value at or below a pointer for the first plausible one that is valid.
    fn improve(&mut self, pointer: &str) {
        let (Some((node, place)), Some(current)) = (self.locate(pointer), self.properties.pointer(pointer).cloned())
        else {
            return;
        };
        if !pointer.is_empty() && self.generator.structures(place).into_iter().any(|it| self.exchange(pointer, it)) {
            return;
        }
        let steps: Vec<String> = match (&current, &node.kind) {
            (Json::Array(elements), Kind::Array(_)) => (0..elements.len()).map(|index| index.to_string()).collect(),
            (Json::Object(entries), Kind::Map(_)) => {
                let keys = ["example", "other"].map(String::from);
                let renamed = keys.iter().cloned().zip(entries.values().cloned()).collect();
                let is_renamed = entries.len() <= keys.len() && self.exchange(pointer, renamed);
                if is_renamed { keys.into() } else { entries.keys().cloned().collect() }
            }
            (Json::Object(members), Kind::Object(_)) => members.keys().cloned().collect(),
            _ => return self.improve_leaf(node, pointer, &current),
        };
        for step in steps {
            self.improve(&format!("{pointer}/{}", step.replace('~', "~0").replace('/', "~1")));
        }
    }

    fn improve_leaf(&mut self, node: &Node, pointer: &str, current: &Json) {
        let names: Vec<_> = pointer.split('/').skip(1).filter(|step| step.parse::<usize>().is_err()).collect();
        let is_exchanged = self.candidates(&names.join("/"), current).into_iter().any(|it| self.exchange(pointer, it));
        // No candidate fits, as with an ARN's pattern, so keep the text's form and replace its random words.
        if let Some(text) = current.as_str().filter(|_| !is_exchanged) {
            let pattern = node.rules.pattern.as_ref().map(|pattern| pattern.source());
            readable::reword(pattern, text.into(), |better| self.exchange(pointer, better.into()));
        }
    }

    /// Puts a value in place, unless the properties would no longer be valid or a list would say one thing twice.
    fn exchange(&mut self, pointer: &str, value: Json) -> bool {
        let mut changed = self.properties.clone();
        let Some(slot) = changed.pointer_mut(pointer) else { return false };
        *slot = value;
        let mut holders = pointer.rmatch_indices('/').filter_map(|(end, _)| changed.pointer(&pointer[..end]));
        let list = holders.find_map(Json::as_array).map_or(&[][..], Vec::as_slice);
        let repeats = (1..list.len()).any(|index| list[..index].contains(&list[index]));
        let is_better = !repeats && self.schema.validate(&changed).is_ok();
        if is_better {
            self.properties = changed;
        }
        is_better
    }

    pub fn is_valid(&self) -> bool {
        self.schema.validate(&self.properties).is_ok()
    }
}

/// Where a path has led.
struct Reached {
    pointer: String,
    /// The pointer to the outermost parent that had to be made.
    new_parent: Option<String>,
}

fn size(json: &Json) -> usize {
    match json {
        Json::Array(elements) => elements.iter().map(size).sum(),
        Json::Object(members) => members.values().map(|member| 1 + size(member)).sum(),
        _ => 0,
    }
}
