//! One resource from its create to its delete, with a check against the sandbox's store after each step:
//!
//! - A plan that is empty, and warns of nothing, means that the resource matches the configuration.
//! - An apply changes only what its plan showed.
//! - Once nothing goes wrong, applying leads to an empty plan, and never by a replacement.

mod checks;
mod hazards;
mod steps;

use std::sync::Arc;
use std::time::Duration;

use engine::codec;
use fastrand::Rng;
use sandbox::sample::{self, Tampering};
use sandbox::{Quirks, Registry, Schema};
use serde_json::{Value as Json, json};
use tf_core::Value;

use self::checks::Shown;
pub use self::steps::Skip;
use self::steps::{Hazard, Step};
use crate::cli::{Change, Cli, Failing, Verb};
use crate::oracle::Oracle;
use crate::values::{generated, with_blanks, with_unknowns, without};

const STEPS: usize = 7;
/// One apply mends a difference, in answer to which the sandbox may reorder or respell anything else. The next finds
/// that answer unexplained, and the last learns that it is the service's way.
const APPLIES_TO_SETTLE: usize = 3;

pub struct History {
    pub steps: Vec<Step>,
    pub skips: Vec<Skip>,
    cli: Cli,
    schema: Arc<Schema>,
    oracle: Oracle,
    rng: Rng,
    is_verbose: bool,
    /// Decides which absent arguments are spelt out as empty, alike in every configuration.
    blanks: Option<u64>,
    /// Every configuration so far, as properties. The last is the current one.
    configurations: Vec<Json>,
    /// The first of them that the resource may still hold values of.
    settled_at: usize,
    /// No refresh that was kept has seen the outcome of the last write.
    is_unseen: bool,
}

impl History {
    pub async fn new(type_name: &str, seed: u64, is_verbose: bool) -> Self {
        let (mut rng, mut quirks) = (Rng::with_seed(seed), Quirks::REALISTIC);
        let Quirks { respells, withholds, reorders_ordered, forbidden_empty_values, .. } = &mut quirks;
        for quirk in [respells, withholds, reorders_ordered, forbidden_empty_values] {
            *quirk = rng.u8(..4) == 0;
        }
        let Quirks { ignores_removals, refuses_removals, refuses_echoes, refuses_resends, .. } = &mut quirks;
        for quirk in [ignores_removals, refuses_removals, refuses_echoes, refuses_resends] {
            *quirk = rng.u8(..6) == 0;
        }
        // No provider can see that a removal was ignored, or keep the value, if reads withhold it.
        quirks.ignores_removals &= !quirks.withholds;
        quirks.refuses_removals &= !quirks.withholds;
        (quirks.stumbles, quirks.fails_finished_deletes) = (rng.u8(..8) == 0, rng.bool());
        let (cli, schema) = (Cli::new(type_name, quirks, seed).await, Registry::builtin().schema(type_name).unwrap());
        Self {
            steps: Vec::new(),
            skips: Vec::new(),
            oracle: Oracle::new(&cli.model, &schema, quirks),
            cli,
            schema,
            blanks: rng.bool().then(|| rng.u64(..)),
            rng,
            is_verbose,
            configurations: Vec::new(),
            settled_at: 0,
            is_unseen: false,
        }
    }

    pub async fn run(&mut self) -> Failing<()> {
        self.say(|| format!("{:?}", self.oracle.quirks));
        let mut step = Step::Create(self.pick(&[Hazard::None, Hazard::None, Hazard::Lag, Hazard::Race]));
        for _ in 0..STEPS {
            self.steps.push(step);
            if self.take(step).await?.is_none() {
                self.steps.pop();
                self.skips.push(Skip::StepDoesNotApply);
            } else if self.goes_on() {
                self.check_plan().await?;
                if self.rng.bool() {
                    self.settle().await?;
                }
            }
            if !self.goes_on() {
                break;
            }
            step = self.next_step();
        }
        self.settle().await?;
        self.cli.destroy().await?;
        (self.cli.cloud.service().count() == 0).then_some(()).ok_or("it is still there".into())
    }

    /// Whether the configuration changes a value that the data says needs a replacement.
    fn may_replace(&self) -> bool {
        let (wanted, mut is_changed) = (self.config(), false);
        self.cli.model.root.visit_fields(&mut |chain| {
            let at = |value| chain.iter().fold(value, |value: &Value, field| value.get(&field.attribute));
            is_changed |= chain[chain.len() - 1].node.traits.replaces && at(&wanted) != at(&self.cli.stored.state);
        });
        is_changed
    }

    fn goes_on(&self) -> bool {
        !self.skips.iter().any(|skip| skip.ends_the_history())
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn next_step(&mut self) -> Step {
        use Hazard::{FailsHalfway, Lag, Lost, None, Race, SavedPlan};
        let hazard = self.pick(&[None, None, None, Lag, Race, SavedPlan, SavedPlan, Lost, FailsHalfway]);
        match self.rng.u8(..10) {
            0..3 => Step::Edit(hazard),
            3 => Step::DeleteArgument(hazard),
            4 => Step::Import,
            5 => Step::RollBack,
            _ => Step::Tamper(self.pick(&Tampering::ALL)),
        }
    }

    /// Takes a step, or gives none if the resource offers nothing for it.
    async fn take(&mut self, step: Step) -> Failing<Option<()>> {
        let seed = self.rng.u64(..);
        let (properties, hazard) = match step {
            Step::Tamper(kind) => {
                return Ok(self.tamper(kind).map(|()| self.forget_removals_before(self.configurations.len() - 1)));
            }
            Step::Import => return self.import().await.map(Some),
            Step::Create(hazard) => {
                let sample = sample::rich(&self.schema, seed);
                self.skips.extend(sample.is_none().then_some(Skip::NoValidSample));
                (sample, hazard)
            }
            Step::Edit(hazard) => (sample::edit(&self.schema, self.wanted(), seed), hazard),
            Step::DeleteArgument(hazard) => (self.without_an_argument(), hazard),
            Step::RollBack => (self.configurations.iter().rev().nth(1).cloned(), Hazard::None),
        };
        let Some(properties) = properties else { return Ok(None) };
        // The sampler does not know that WAF refuses a search string in two spellings.
        let root = &self.cli.model.root;
        // What the attributes cannot hold, such as text in a map of booleans, is not configured.
        let expressed = codec::attributes(root, &without(&properties, "SearchStringBase64"));
        // The CLI merges a set's equal elements.
        let expressed = self.cli.attributes(&tf_core::json::encode(&expressed));
        self.configurations.push(codec::properties(root, &expressed));
        self.apply(hazard).await.map(Some)
    }

    fn wanted(&self) -> &Json {
        self.configurations.last().unwrap()
    }

    fn config(&self) -> Value {
        let root = &self.cli.model.root;
        let config = codec::attributes(root, self.wanted());
        self.blanks.map_or(config.clone(), |seed| with_blanks(root, &config, seed))
    }

    fn without_an_argument(&mut self) -> Option<Json> {
        let removable = self.cli.model.root.fields().iter().filter(|field| {
            let traits = field.node.traits;
            let is_fixed = traits.holds_create_only || traits.conditionally_create_only || traits.identifies;
            !is_fixed && self.wanted().get(&*field.property).is_some()
        });
        let names: Vec<_> = removable.map(|field| field.property.clone()).collect();
        let mut properties = self.wanted().clone();
        properties.as_object_mut()?.shift_remove(&*self.rng.choice(names)?);
        self.schema.validate(&properties).is_ok().then_some(properties)
    }

    fn tamper(&mut self, kind: Tampering) -> Option<()> {
        let (stored, read) = (self.cli.live(), self.read());
        let tampered = sample::tamper(&self.schema, &stored, kind, self.rng.u64(..))?;
        self.cli.tamper(|live| *live = tampered);
        // No provider can see a change to a value that the sandbox withholds.
        if without_empty_values(self.read()) == without_empty_values(read) {
            self.cli.tamper(|live| *live = stored);
            return None;
        }
        self.say(|| format!("{kind:?}: {}", self.cli.live()));
        self.oracle.is_disturbed = true;
        Some(())
    }

    fn forget_removals_before(&mut self, configuration: usize) {
        if self.settled_at < configuration {
            self.settled_at = configuration;
            self.skips.push(Skip::RemovalsBeforeTampering);
        }
    }

    fn id(&self) -> String {
        self.cli.stored.state.get("id").as_str().unwrap().to_owned()
    }

    fn read(&self) -> Json {
        let context = sandbox::Context::at(Duration::MAX);
        self.cli.cloud.service().get(context, &self.schema.name, &self.id()).unwrap().properties
    }

    /// An import takes the resource as it finds it, so it starts from one that matches the configuration.
    async fn import(&mut self) -> Failing<()> {
        self.settle().await?;
        let Quirks { withholds, reorders_ordered, .. } = self.oracle.quirks;
        let reorders = reorders_ordered || !self.oracle.shuffled.is_empty();
        // With no record, a create-only value that reads withhold or reorder cannot be told from another one.
        if !self.goes_on() || ((withholds || reorders) && self.cli.model.root.traits.holds_create_only) {
            return Ok(());
        }
        self.cli.import(&self.id()).await?;
        let (stored, written) =
            (self.cli.stored.clone(), generated(&self.cli.model.root, &self.cli.stored.state, false));
        let change = self.cli.plan(&written).await?;
        if !matches!(change.verb, Verb::Nothing | Verb::Adopt) {
            return Err(format!("a generated configuration plans {}", self.cli.describe(&change)));
        }
        self.cli.stored = stored;
        self.apply(Hazard::None).await
    }

    async fn apply(&mut self, hazard: Hazard) -> Failing<()> {
        let config = self.config();
        let has_unknowns = self.rng.bool() && self.skips.last() != Some(&Skip::PlanWasInconsistent);
        let early =
            if has_unknowns { with_unknowns(&self.cli.model.root, &config, &mut self.rng) } else { config.clone() };
        let change = self.cli.plan(&early).await?;
        if change.verb == Verb::Replace && self.may_replace() {
            self.skips.push(Skip::EditReplaces);
            return Ok(());
        } else if change.verb == Verb::Replace {
            return Err(format!("an update would do, and the plan is {}", self.cli.describe(&change)));
        }
        let (prior, is_create) = (self.cli.stored.state.clone(), change.verb == Verb::Create);
        let as_planned = if is_create { Json::Null } else { self.cli.live() };
        if hazard == Hazard::SavedPlan {
            let kind = self.pick(&[Tampering::Insert, Tampering::Insert, Tampering::Delete, Tampering::Scalar]);
            self.tamper(kind);
            self.forget_removals_before(self.configurations.len().saturating_sub(2));
        }
        let before = if is_create { Json::Null } else { self.cli.live() };
        self.arm(hazard, &before);
        self.cli.warnings.clear();
        let outcome = self.cli.carry_out(&change, &config).await;
        self.disarm();
        self.say(|| {
            let (patch, stored) = (self.cli.patches().pop().unwrap_or_default(), self.cli.live());
            let (wanted, warnings) = (self.wanted(), &self.cli.warnings);
            format!(
                "{hazard:?} {:?}: {wanted}\n  last patch {patch}\n  stored {stored}\n  said {warnings:?}",
                change.verb
            )
        });

        let skip = match outcome {
            Ok(()) if self.cli.warned("Only the first is sent") => Skip::SampleContradictsItself,
            Ok(()) if self.cli.warned("cannot be removed") => Skip::ValueIsStranded,
            Ok(()) if is_create || matches!(hazard, Hazard::Race | Hazard::Lost) => return Ok(()),
            Ok(()) => {
                let shown = Shown { prior: &prior, planned: &change.planned.state, as_planned: &as_planned };
                let verdict = self.check_apply(&self.cli.model.root, shown, &before, &self.cli.live());
                // Every update sends again a value that AWS keeps answering otherwise, and every plan warns of it.
                return verdict.or_else(|why| {
                    let attribute = why.split(':').next().unwrap_or_default();
                    if change.warnings.contains(&format!("`{attribute}")) { Ok(()) } else { Err(why) }
                });
            }
            Err(error) if error.contains("injected") => return Ok(()),
            Err(error) if hazard == Hazard::SavedPlan && error.contains("changed since the plan") => {
                return (self.cli.live() == before).then_some(()).ok_or(error);
            }
            Err(error) if has_unknowns && is_about_an_unmanaged_argument(&error, &prior) => {
                self.skips.push(Skip::PlanWasInconsistent);
                return Box::pin(self.apply(Hazard::None)).await;
            }
            Err(error)
                if is_refusal_by_quirk(&error)
                    && (hazard == Hazard::FailsHalfway
                        || hazard == Hazard::SavedPlan
                        || error.contains("does not change")) =>
            {
                Skip::NoOverrideHelps
            }
            Err(error) if is_refusal_by_quirk(&error) && self.cli.live() != before => return Err(error),
            Err(error) if is_refusal_by_quirk(&error) && self.cli.follow_advice(&error).await => {
                self.oracle.is_disturbed = true;
                self.oracle.shuffled = Oracle::new(&self.cli.model, &self.schema, self.oracle.quirks).shuffled;
                return Box::pin(self.apply(Hazard::None)).await;
            }
            Err(error)
                if is_refusal_by_quirk(&error)
                    && error.contains("You set")
                    && lacks_the_named_value(&error, &prior) =>
            {
                Skip::StateLacksTheRefusedValue
            }
            Err(error) if has_unknowns && error == "an update became a replacement" && self.may_replace() => {
                Skip::EditReplaces
            }
            Err(error) if error.contains("never returns it") => Skip::CannotBeUpdated,
            Err(error) if self.oracle.is_disturbed && error.contains("Model validation failed") => Skip::MixIsInvalid,
            Err(error) => return Err(error),
        };
        self.skips.push(skip);
        Ok(())
    }

    async fn settle(&mut self) -> Failing<()> {
        for applies in 0.. {
            if !self.goes_on() {
                break;
            }
            match self.check_plan().await? {
                Change { verb: Verb::Nothing, .. } => break,
                _ if applies < APPLIES_TO_SETTLE => self.apply(Hazard::None).await?,
                change => return Err(format!("it does not settle: {}", self.cli.describe(&change))),
            }
        }
        Ok(())
    }

    fn say(&self, text: impl FnOnce() -> String) {
        if self.is_verbose {
            println!("{}", text());
        }
    }
}

fn without_empty_values(json: Json) -> Json {
    match json {
        Json::Array(elements) => elements.into_iter().map(without_empty_values).collect(),
        Json::Object(members) => {
            let members = members.into_iter().map(|(name, member)| (name, without_empty_values(member)));
            members.filter(|(_, member)| ![json!(""), json!([]), json!({})].contains(member)).collect()
        }
        scalar => scalar,
    }
}

/// An error starts with the path that it points at.
fn lacks_the_named_value(error: &str, state: &Value) -> bool {
    error.split_once(':').is_some_and(|(attribute, _)| state.get(attribute).is_null())
}

/// Whether the sandbox has refused a value that nobody changed. Nothing may have happened, and the error has the remedy.
fn is_refusal_by_quirk(error: &str) -> bool {
    error.contains("] cannot be set") || error.contains("has been given before")
}

fn is_about_an_unmanaged_argument(error: &str, state: &Value) -> bool {
    let managed = || state.get("managed_arguments").elements().iter().filter_map(Value::as_str);
    let path = error.strip_prefix("the second plan contradicts the plan at ");
    !state.is_null() && path.is_some_and(|path| !managed().any(|argument| path.starts_with(argument)))
}
