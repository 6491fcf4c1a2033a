//! All that a plan leaves, indexed so that following a reference takes constant time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use cfn_model::Catalog;
use engine::identifier::ID;
use plan_file::Plan;
use plan_file::address::{self, Step};
use state_file::StoredTypes;

use crate::instance::{Instance, Kind, MARKED};
use crate::names;
use crate::origins::Origins;
use crate::secrets::Secrets;

pub(crate) struct PlanIndex<'p> {
    pub plan: &'p Plan,
    pub instances: Vec<Instance<'p>>,
    pub secrets: Secrets,
    pub left_out: BTreeSet<String>,
    /// By [`block_name`].
    pub by_block: HashMap<String, BlockInstances<'p>>,
    /// The keys of each module call, by [`block_name`].
    pub module_keys: HashMap<String, HashSet<&'p str>>,
    /// The blocks outside the template that have values known only after apply.
    pub pending_elsewhere: HashSet<String>,
}

/// The instances of one block in one instance of its module.
#[derive(Default)]
pub(crate) struct BlockInstances<'p> {
    pub all: Vec<usize>,
    /// Those whose identifier is known only after apply.
    pub pending: Vec<usize>,
    /// By their keys, less any quotes.
    pub by_key: HashMap<&'p str, usize>,
    /// Who has each known id, ARN or URL, and in which attributes.
    owners: HashMap<String, Vec<(usize, String)>>,
}

/// An address less its last key.
pub(crate) fn block_name(steps: &[Step<'_>]) -> String {
    let Some((last, before)) = steps.split_last() else { return String::new() };
    address::join(&[before, &[Step { key: None, ..*last }]].concat())
}

/// The last word of an attribute that designates a resource, as `subnet_ids` does.
pub(crate) fn designator(attribute: &str) -> Option<&str> {
    let word = attribute.rsplit('_').next()?;
    Some(word.strip_suffix('s').unwrap_or(word)).filter(|word| ["id", "arn", "url"].contains(word))
}

impl<'p> PlanIndex<'p> {
    pub fn new(catalog: &Catalog, plan: &'p Plan) -> anyhow::Result<Self> {
        let (blocks, mut types, mut kinds) = (plan.blocks(), StoredTypes::of(catalog), HashMap::new());
        let (mut instances, mut left_out, mut pending_elsewhere) = (Vec::new(), BTreeSet::new(), HashSet::new());
        let mut module_keys = HashMap::<_, HashSet<_>>::new();
        let is_gone = |actions: &[String]| actions.iter().all(|action| action == "delete" || action == "forget");
        for resource in plan.changes().iter().filter(|it| !is_gone(&it.change.actions)) {
            let (steps, block) = (address::steps(&resource.address), resource.block_address());
            for end in (2..steps.len()).step_by(2).filter(|end| steps[end - 2].name == "module") {
                module_keys.entry(block_name(&steps[..end])).or_default().extend(steps[end - 1].key);
            }
            let is_wanted = resource.is_managed() && resource.is_ours();
            if let Some(stored) = if is_wanted { types.named(&resource.kind)? } else { None } {
                let kind = kinds.entry(&resource.kind).or_insert_with(|| Rc::new(Kind::new(catalog, stored)));
                instances.push(Instance::open(plan, resource, blocks.get(&block).copied(), kind.clone())?);
                continue;
            }
            pending_elsewhere.extend((resource.change.actions != ["no-op"]).then(|| block_name(&steps)));
            if is_wanted && standalone::resources().any(|about| about.name == resource.kind) {
                left_out.insert(format!("{block}: CloudFormation has no type for it"));
            } else if is_wanted {
                left_out.insert(format!("{block}: its type is not known here. Run `export` in the plan's project"));
            } else if resource.is_managed() {
                left_out.insert(format!("{block}: it is another provider's"));
            }
        }
        let secrets = Secrets::of(plan, &instances)?;
        instances.iter_mut().for_each(|instance| instance.address = secrets.mask(&instance.steps));
        names::name_resources(&mut instances);
        let mut by_block = HashMap::<_, BlockInstances<'_>>::new();
        for (index, instance) in instances.iter().enumerate() {
            by_block.entry(block_name(&instance.steps)).or_default().add(index, instance);
        }
        Ok(Self { plan, instances, secrets, left_out, by_block, module_keys, pending_elsewhere })
    }

    /// The resource of which a view is a part, given the argument that names it.
    pub fn whole_of(&self, index: usize, parent: &str) -> Option<&Instance<'p>> {
        let part = &self.instances[index];
        let origins = Origins::of(self, part, part.expression(parent));
        let found = match (part.value.get(parent).as_str(), &origins.pending[..]) {
            (Some(id), _) => origins.owner_of(id)?.0,
            (None, [only]) if origins.is_plain() => only.instance,
            _ => return None,
        };
        Some(&self.instances[found]).filter(|whole| whole.kind.model.type_name == part.kind.model.type_name)
    }
}

impl<'p> BlockInstances<'p> {
    fn add(&mut self, index: usize, instance: &Instance<'p>) {
        self.all.push(index);
        let identifier = instance.kind.identifying().filter(|it| instance.value.get(it).as_str().is_some());
        self.pending.extend((identifier.is_none() && instance.value.get(ID).is_unknown()).then_some(index));
        self.by_key.extend(instance.steps.last().and_then(|step| step.key).map(|key| (key.trim_matches('"'), index)));
        let fields = instance.kind.model.root.fields().iter().filter(|field| field.node.traits.read_only);
        let reported = fields.map(|field| &*field.attribute).filter(|name| designator(name).is_some());
        for attribute in [ID].into_iter().chain(identifier).chain(reported) {
            let Some(text) = instance.value.get(attribute).as_str().filter(|text| !["", MARKED].contains(text)) else {
                continue;
            };
            let owners = self.owners.entry(text.into()).or_default();
            // Two owners are enough to show that a value, such as an account's id, designates neither.
            if owners.first().map(|it| it.0) == owners.last().map(|it| it.0) {
                owners.push((index, attribute.into()));
            }
        }
    }

    /// The one instance that a text designates, and the attribute: the wanted one, or else any.
    pub fn owner_of(&self, text: &str, wanted: Option<&str>) -> Option<(usize, &str)> {
        let owners = self.owners.get(text).filter(|all| all.first().map(|it| it.0) == all.last().map(|it| it.0))?;
        owners.iter().map(|(index, name)| (*index, name.as_str())).find(|(_, name)| wanted.is_none_or(|it| it == *name))
    }
}
