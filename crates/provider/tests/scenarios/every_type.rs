//! Plans tell the truth for every type, under generated configurations, edits and quirks.
//!
//! `SEEDS=1..20` tries other seeds, and `TYPES=AWS::S3::` only some types.

use std::env;

use cfn_model::{Catalog, Node, TypeName};
use engine::codec;
use fastrand::Rng;
use sandbox::{Action, Quirks, Registry, sample};
use serde_json::Value as Json;
use tf_core::Value;

use crate::cli::{Cli, Failing, Verb};
use crate::values::{Leaf, generated, leaf_set, leaves, nodes_along, with_blanks, with_unknowns, without};

const EDITS: u64 = 3;

/// Its schema demands a zone's id or its name, and the sandbox's reads have both, create-only, so no update is valid.
const LEFT_OUT: [&str; 1] = ["AWS::Route53::RecordSet"];

#[tokio::test(start_paused = true)]
async fn types_of_the_first_half() {
    check(0).await;
}

#[tokio::test(start_paused = true)]
async fn types_of_the_second_half() {
    check(1).await;
}

async fn check(half: usize) {
    let seeds = env::var("SEEDS")
        .ok()
        .and_then(|text| text.split_once("..").map(|(a, b)| a.parse().unwrap()..b.parse().unwrap()));
    let (prefix, catalog) = (env::var("TYPES").unwrap_or_default(), Catalog::builtin());
    let (mut failures, mut tried, mut unsampled) = (Vec::new(), 0, 0);
    for seed in seeds.unwrap_or(0..1_u64) {
        for (index, name) in catalog
            .type_names()
            .map(TypeName::as_str)
            .enumerate()
            .filter(|(index, name)| index % 2 == half && name.starts_with(&prefix))
        {
            if LEFT_OUT.contains(&name) {
                continue;
            }
            let mut life = Life::new(name, seed * 10_000 + index as u64).await;
            tried += 1;
            match sample::rich(&Registry::builtin().schema(name).unwrap(), life.rng.u64(..)) {
                None => unsampled += 1,
                Some(properties) => failures.extend(
                    life.live(properties).await.err().map(|why| format!("{name}, seed {seed}, {}: {why}", life.stage)),
                ),
            }
        }
    }
    assert!(unsampled * 100 <= tried, "no sample could be made for {unsampled} of {tried}");
    assert!(failures.is_empty(), "{} of {tried} failed:\n{}", failures.len(), failures.join("\n\n"));
}

/// One resource, from its create to its delete.
struct Life {
    cli: Cli,
    rng: Rng,
    quirks: Quirks,
    stage: String,
    /// Decides which absent arguments are spelt out as empty, alike in every configuration.
    blanks: Option<u64>,
}

impl Life {
    async fn new(type_name: &str, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut quirks = Quirks::REALISTIC;
        for quirk in [
            &mut quirks.respells,
            &mut quirks.withholds,
            &mut quirks.reorders_ordered,
            &mut quirks.forbidden_empty_values,
        ] {
            *quirk = rng.u8(..3) == 0;
        }
        Self {
            cli: Cli::new(type_name, quirks, seed).await,
            quirks,
            stage: String::new(),
            blanks: rng.bool().then(|| rng.u64(..)),
            rng,
        }
    }

    fn config(&self, properties: &Json) -> Value {
        let root = &self.cli.model.root;
        // The sampler does not know that WAF refuses a search string in two spellings.
        let config = codec::attributes(root, &without(properties, "SearchStringBase64"));
        self.blanks.map_or(config.clone(), |seed| with_blanks(root, &config, seed))
    }

    async fn live(&mut self, mut properties: Json) -> Failing<()> {
        self.stage = "create".into();
        if !self.converge(&Json::Null, &properties).await? {
            return self.cli.destroy().await;
        }
        let schema = Registry::builtin().schema(self.cli.model.type_name.as_str()).unwrap();
        for number in 0..EDITS {
            let Some(edited) = sample::edit(&schema, &properties, self.rng.u64(..)) else { break };
            self.stage = format!("edit {number}");
            if !self.converge(&properties, &edited).await? {
                return self.cli.destroy().await;
            }
            properties = edited;
        }
        self.stage = "drift".into();
        self.drift(&properties).await?;
        self.stage = "import".into();
        self.import(&properties).await?;
        self.stage = "destroy".into();
        self.cli.destroy().await?;
        (self.cli.cloud.service().count() == 0).then_some(()).ok_or("it is still there".into())
    }

    /// Applies properties, and says whether the resource now agrees with them. If not, the provider has said so.
    async fn converge(&mut self, old: &Json, properties: &Json) -> Failing<bool> {
        let (config, patches) = (self.config(properties), self.cli.sent(Action::Update).len());
        let early =
            if self.rng.bool() { with_unknowns(&self.cli.model.root, &config, &mut self.rng) } else { config.clone() };
        let change = self.cli.plan(&early).await?;
        if change.verb == Verb::Replace {
            return Err(format!("an edit that an update can make is a replacement: {old} => {properties}"));
        }
        self.cli.warnings.clear();
        let outcome = self.cli.carry_out(&change, &config).await;
        if env::var("TYPES").is_ok() {
            println!("{}: {properties}\n  sent {}\n  warned {:?}", self.stage, self.last_patch(), self.cli.warnings);
        }
        // The service refuses for good where it requires a value that it neither returns nor lets an update send.
        if outcome.as_ref().is_err_and(|error| error.contains("never returns it") && error.contains("-replace")) {
            return Ok(false);
        }
        outcome?;
        // An edit that such a service turns back into the value from before cannot be told from one that it ignored.
        let is_erratic = self.quirks.reorders_ordered || self.quirks.withholds;
        if is_erratic && !old.is_null() && self.cli.warnings.iter().any(|warning| warning.contains("did not take")) {
            return Ok(false);
        }
        if self.cli.warnings.iter().any(|warning| warning.contains("Only the first is sent")) {
            return Ok(false);
        }
        let is_stranded = self.cli.sent(Action::Update).len() == patches
            && self.cli.warnings.iter().any(|w| w.contains("cannot be removed"));

        let (root, held, wanted) = (
            &self.cli.model.root,
            leaf_set(&self.cli.live()),
            leaf_set(&codec::properties(&self.cli.model.root, &config)),
        );
        let any = |leaf: &Leaf, test: fn(&Node) -> bool| nodes_along(root, leaf).into_iter().any(test);
        // No update can send a create-only value that reads lack, so the sandbox loses it.
        let is_unsendable = |node: &Node| node.traits.create_only || node.traits.sent_on_change;
        let is_observable = |leaf: &&Leaf| {
            !any(leaf, |node| !node.transforms.is_empty()) && (old.is_null() || !any(leaf, is_unsendable))
        };
        if let Some(lost) = wanted.iter().filter(is_observable).find(|leaf| !held.contains(leaf) && !is_reworded(leaf))
        {
            return Err(format!("{lost:?} did not arrive: {}", self.last_patch()));
        }
        let may_stay = |leaf: &Leaf| any(leaf, |node| node.default.is_some() || node.traits.conditionally_create_only);
        if let Some(left) = leaf_set(old)
            .iter()
            .filter(is_observable)
            .find(|l| !wanted.contains(l) && held.contains(l) && !may_stay(l) && !is_stranded)
        {
            return Err(format!("{left:?} was not removed: {}", self.last_patch()));
        }
        self.cli.settled(&config).await.map(|()| true)
    }

    /// Changes a configured value that reads return, and expects the plan to show it.
    async fn drift(&mut self, properties: &Json) -> Failing<()> {
        let (before, id, wanted) = (self.cli.live(), self.id(), leaf_set(properties));
        let is_fair = |leaf: &Leaf| {
            let nodes = nodes_along(&self.cli.model.root, leaf);
            wanted.contains(leaf) && !nodes.iter().any(|node| node.traits.identifies || !node.transforms.is_empty())
        };
        let Some((leaf, pointer)) =
            self.rng.choice(leaves(&before).into_iter().filter(|(leaf, _)| is_fair(leaf)).collect::<Vec<_>>())
        else {
            return Ok(());
        };
        let read = |cli: &Cli| {
            let context = sandbox::Context::at(std::time::Duration::MAX);
            leaf_set(&cli.cloud.service().get(context, cli.model.type_name.as_str(), &id).unwrap().properties)
        };
        let seen = read(&self.cli);
        self.cli.tamper(|live| {
            let value = live.pointer_mut(&pointer).unwrap();
            *value = match &*value {
                Json::Bool(flag) => (!flag).into(),
                Json::Number(number) => (number.as_f64().unwrap() * 2.0 + 7.0).into(),
                _ => "tampered".into(),
            };
        });
        let (stored, is_visible) = (self.cli.stored.clone(), !read(&self.cli).contains(&leaf) && seen.contains(&leaf));
        let verb = self.cli.plan(&self.config(properties)).await?.verb;
        self.cli.tamper(|live| *live = before);
        self.cli.stored = stored;
        if is_visible && verb == Verb::Nothing { Err(format!("drift at {pointer} is hidden")) } else { Ok(()) }
    }

    async fn import(&mut self, properties: &Json) -> Failing<()> {
        let id = self.id();
        self.cli.import(&id).await?;
        let written = generated(&self.cli.model.root, &self.cli.stored.state, false);
        // With no memory, a withheld value cannot be told from a missing one, nor a reordered list from another.
        if self.quirks.withholds || self.quirks.reorders_ordered {
            return Ok(());
        }
        self.cli.settled(&written).await.map_err(|why| format!("generated configuration: {why}"))?;
        let config = self.config(properties);
        if self.cli.plan(&config).await?.verb == Verb::Replace {
            return Err(self.cli.warnings.pop().unwrap());
        }
        self.cli.apply(&config).await?;
        self.cli.settled(&config).await
    }

    fn last_patch(&self) -> Json {
        self.cli.sent(Action::Update).pop().unwrap_or_default()
    }

    fn id(&self) -> String {
        self.cli.stored.state.get("id").as_str().unwrap().to_owned()
    }
}

/// Whether the sandbox may hold the leaf in other words: as JSON text, or in a policy.
fn is_reworded(leaf: &Leaf) -> bool {
    leaf.text.starts_with(['{', '[']) || leaf.path.iter().any(|step| step == "Principal")
}
