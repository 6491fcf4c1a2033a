//! One resource from its create to its delete, with a check against the sandbox's store after each step:
//!
//! - A plan that is empty, and warns of nothing, means that the resource matches the configuration.
//! - An apply changes only what its plan showed.
//! - Once nothing goes wrong, applying leads to an empty plan, and never by a replacement.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use cfn_model::{Kind, Node};
use engine::codec;
use fastrand::Rng;
use sandbox::sample::{self, Tampering};
use sandbox::{Action, Fault, Quirks, Registry, Schema};
use serde_json::Value as Json;
use tf_core::Value;

use crate::cli::{Change, Cli, Failing, Verb};
use crate::oracle::{Oracle, Others, elements};
use crate::values::{generated, with_blanks, with_unknowns, without};

const STEPS: usize = 7;
/// One apply mends a difference, in answer to which the sandbox may reorder or respell anything else. The next finds
/// that answer unexplained, and the last learns that it is the service's way.
const APPLIES_TO_SETTLE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Create(Hazard),
    Edit(Hazard),
    DeleteArgument(Hazard),
    Tamper(Tampering),
    /// The resource is dropped from state, and imported again.
    Import,
    /// The configuration goes back to the one before.
    RollBack,
}

/// What goes wrong around an apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hazard {
    None,
    /// Until the apply ends, reads show the resource as it was before the write.
    Lag,
    /// Someone changes the resource while the write runs.
    Race,
    /// Someone changes the resource between the plan and the apply.
    SavedPlan,
    /// The update succeeds, and changes nothing.
    Lost,
    /// The update changes about half of the properties, and fails.
    FailsHalfway,
}

/// What the test could not do or could not judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    /// The resource offers nothing for the step, such as no list to reorder.
    StepDoesNotApply,
    /// The plan is empty though the resource differs, and it warns of that attribute.
    DifferenceIsWarnedOf,
    WriteOnlyValuesAfterALostUpdate,
    /// The sandbox withholds values from reads, so none can show what a lost or failed update did to one.
    RemovalsAfterALostUpdate,
    /// Someone changes the resource before it has settled. A deleted value that they change is theirs from then on.
    RemovalsBeforeTampering,
    /// The CLI stopped an apply, since unknowns turned out as AWS has them, in a list that was not ours yet and that AWS
    /// orders otherwise. The test plans again, as a user would.
    PlanWasInconsistent,
    /// The apply said that it has no way to remove a value that reads lack.
    ValueIsStranded,
    NoValidSample,
    /// The sandbox withholds all that tells two elements of a list apart.
    ElementsLookAlike,
    /// The sample sets two properties of which the service takes one, and the provider said so.
    SampleContradictsItself,
    /// The service requires a value that it neither returns nor lets an update send.
    CannotBeUpdated,
    /// Our values are valid and so are the other party's, but the schema forbids them together.
    MixIsInvalid,
}

impl Skip {
    pub fn ends_the_history(self) -> bool {
        self >= Self::NoValidSample
    }
}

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
        if without_empty_objects(self.read()) == without_empty_objects(read) {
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
        if change.verb == Verb::Replace {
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
            Err(error) if error.contains("never returns it") => Skip::CannotBeUpdated,
            Err(error) if self.oracle.is_disturbed && error.contains("Model validation failed") => Skip::MixIsInvalid,
            Err(error) => return Err(error),
        };
        self.skips.push(skip);
        Ok(())
    }

    fn arm(&mut self, hazard: Hazard, before: &Json) {
        self.oracle.is_disturbed |= hazard != Hazard::None;
        self.is_unseen = matches!(hazard, Hazard::Lag | Hazard::FailsHalfway);
        if hazard == Hazard::Lost && self.cli.model.root.traits.holds_write_only && !self.oracle.ignores_write_only {
            self.oracle.ignores_write_only = true;
            self.skips.push(Skip::WriteOnlyValuesAfterALostUpdate);
        }
        if matches!(hazard, Hazard::Lost | Hazard::FailsHalfway) && self.oracle.quirks.withholds {
            self.skips.push(Skip::RemovalsAfterALostUpdate);
        }
        let (schema, before, mut rng) = (self.schema.clone(), before.clone(), self.rng.fork());
        match hazard {
            Hazard::None | Hazard::SavedPlan => {}
            Hazard::Lost => self.cli.cloud.service().inject(Action::Update, Fault::Ignore, 1),
            // A member or an order that comes with the write itself cannot be told from the service's own doing.
            Hazard::Race => self.cli.on_write(move |written| {
                let kind = rng.choice([Tampering::Scalar, Tampering::Insert, Tampering::Delete]).unwrap();
                *written = sample::tamper(&schema, written, kind, rng.u64(..)).unwrap_or(written.take());
            }),
            Hazard::FailsHalfway => {
                let fault = Fault::FailAfterwards { code: "InvalidRequest".into(), message: "injected".into() };
                self.cli.cloud.service().inject(Action::Update, fault, 1);
                self.cli.on_write(move |written| {
                    let undone = before.as_object().into_iter().flatten().filter(|_| rng.bool());
                    undone.for_each(|(name, old)| written[name] = old.clone());
                });
            }
            Hazard::Lag => {
                let (is_written, mut stale) = (Arc::new(Mutex::new(false)), None);
                let on_write = is_written.clone();
                self.cli.on_write(move |_| *on_write.lock().unwrap() = true);
                // A new resource shows only what identifies it, or is read-only.
                let early = schema.identifier.iter().chain(&schema.read_only);
                let early: Vec<_> = early.filter(|it| it.steps().len() == 1).map(|it| it.steps()[0].clone()).collect();
                self.cli.on_read(move |read| match (*is_written.lock().unwrap(), &stale) {
                    (false, _) => stale = Some(read.clone()),
                    (true, Some(stale)) => *read = Json::clone(stale),
                    (true, None) => read.as_object_mut().unwrap().retain(|name, _| early.contains(name)),
                });
            }
        }
    }

    fn disarm(&self) {
        self.cli.on_write(|_| {});
        self.cli.on_read(|_| {});
        self.cli.cloud.service().heal();
    }

    /// Holds an empty plan to the store. As with `apply -refresh-only`, the plan's refresh may be kept.
    async fn check_plan(&mut self) -> Failing<Change> {
        let stored = self.cli.stored.clone();
        let change = self.cli.plan(&self.config()).await?;
        if self.oracle.quirks.withholds && has_equal_elements(&codec::attributes(&self.cli.model.root, &self.read())) {
            self.skips.push(Skip::ElementsLookAlike);
            return Ok(Change { verb: Verb::Nothing, ..change });
        }
        let is_quirky = self.oracle.quirks.withholds || self.oracle.quirks.reorders_ordered;
        if !self.oracle.is_disturbed && !is_quirky && change.warnings.contains("AWS has something else") {
            return Err(format!("nothing went wrong, and the plan warns: {}", change.warnings));
        } else if change.verb == Verb::Nothing {
            let (root, live) = (&self.cli.model.root, self.cli.live());
            let is_stranded =
                self.skips.iter().any(|skip| matches!(skip, Skip::ValueIsStranded | Skip::RemovalsAfterALostUpdate));
            let mut formers = self.configurations[self.settled_at..].iter().filter(|_| !is_stranded);
            let verdict = self.oracle.holds(root, self.wanted(), &live, Others::Allowed).and_then(|()| {
                formers.try_for_each(|former| self.oracle.lacks_deleted(root, former, self.wanted(), &live))
            });
            match verdict {
                Err(found) if change.warnings.contains(&format!("`{}", found.attributes[0])) => {
                    self.skips.push(Skip::DifferenceIsWarnedOf);
                }
                Err(found) => return Err(format!("the plan is empty, yet at {:?} {}", found.attributes, found.what)),
                Ok(()) => {}
            }
            self.settled_at = self.configurations.len() - 1;
        } else if !self.oracle.is_disturbed && !is_quirky && !self.oracle.quirks.respells {
            return Err(format!("nothing went wrong, and the plan is {}", self.cli.describe(&change)));
        }
        // What an element has when it is first seen counts as filled in by the service, so that sight must be kept.
        if self.rng.bool() && !std::mem::take(&mut self.is_unseen) {
            self.cli.stored = stored;
        }
        Ok(change)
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

    /// Holds an apply to its plan: what the plan left alone is as it was, and so is an element added since.
    fn check_apply(&self, node: &Node, shown: Shown<'_>, before: &Json, after: &Json) -> Failing<()> {
        if shown.planned == shown.prior {
            let is_kept = |one, other| self.oracle.holds(node, one, other, Others::Forbidden);
            // Every update sends the write-only values again, and a withheld one if it is ours.
            let is_visible = !node.traits.holds_write_only && !self.oracle.quirks.withholds;
            let verdict = if is_visible { is_kept(before, after).and(is_kept(after, before)) } else { Ok(()) };
            return verdict
                .map_err(|found| format!("the plan showed no change at {:?}: {}", found.attributes, found.what));
        }
        match (&node.kind, shown.planned) {
            (Kind::Object(object), Value::Object(_)) if !after.is_null() => {
                object.fields.iter().try_for_each(|field| {
                    let (name, property) = (&field.attribute, &*field.property);
                    let (prior, planned) = (shown.prior.get(name), shown.planned.get(name));
                    let shown = Shown { prior, planned, as_planned: &shown.as_planned[property] };
                    self.check_apply(&field.node, shown, &before[property], &after[property])
                        .map_err(|why| format!("{name}: {why}"))
                })
            }
            // What reads withhold of another party's element, nobody can send back.
            (Kind::Array(_), _) if self.oracle.quirks.withholds => Ok(()),
            (Kind::Array(array), _) if elements(before).len() > elements(shown.as_planned).len() => {
                let added = elements(before).into_iter().filter(|it| !elements(shown.as_planned).contains(it));
                let key = |element: &Json| array.key().map(|key| element[&*key.property].clone());
                let as_read = Oracle { ignores_write_only: true, ..self.oracle.clone() };
                // Of two elements with one key, ours wins.
                let stays = |it: &&Json| {
                    let is_it = |other: &&Json| key(it).is_some() && key(it) == key(other);
                    elements(after).iter().any(|other| is_it(other) || as_read.is_element(array, other, it))
                };
                let lost = added.into_iter().find(|it| !stays(it));
                lost.map_or(Ok(()), |lost| Err(format!("{lost} was added since the plan, and is gone")))
            }
            _ => Ok(()),
        }
    }

    fn say(&self, text: impl FnOnce() -> String) {
        if self.is_verbose {
            println!("{}", text());
        }
    }
}

fn without_empty_objects(json: Json) -> Json {
    match json {
        Json::Array(elements) => elements.into_iter().map(without_empty_objects).collect(),
        Json::Object(members) => {
            let members = members.into_iter().map(|(name, member)| (name, without_empty_objects(member)));
            members.filter(|(_, member)| member.as_object().is_none_or(|inner| !inner.is_empty())).collect()
        }
        scalar => scalar,
    }
}

fn has_equal_elements(value: &Value) -> bool {
    match value {
        Value::List(elements) => elements.iter().enumerate().any(|(index, element)| {
            (matches!(element, Value::Object(_)) && elements[..index].contains(element)) || has_equal_elements(element)
        }),
        Value::Object(members) => members.iter().any(|(_, member)| has_equal_elements(member)),
        _ => false,
    }
}

fn is_about_an_unmanaged_argument(error: &str, state: &Value) -> bool {
    let managed = || state.get("managed_arguments").elements().iter().filter_map(Value::as_str);
    let path = error.strip_prefix("the second plan contradicts the plan at ");
    !state.is_null() && path.is_some_and(|path| !managed().any(|argument| path.starts_with(argument)))
}

/// What a plan showed of one value, and what the store held when the plan was made.
#[derive(Clone, Copy)]
struct Shown<'a> {
    prior: &'a Value,
    planned: &'a Value,
    as_planned: &'a Json,
}
