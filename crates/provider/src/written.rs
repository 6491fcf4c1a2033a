//! Finds out what the user really wrote, which a plan's request does not say.
//!
//! Under `ignore_changes`, the CLI puts values from state into the configuration that it plans with, where they look
//! configured. Just before, it has the real configuration validated. Neither call names the resource, and ten run at
//! once, so they are matched by content, in rounds: a round is over when each validation has been followed by a plan.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cfn_model::TypeName;
use engine::Config;
use lifecycle::CancellationToken;

/// A plan follows its validation within milliseconds, unless the CLI has found an error in between.
const PATIENCE: Duration = Duration::from_secs(1);

/// The round that is under way for each type.
#[derive(Default)]
pub(crate) struct WrittenConfigs {
    rounds: Mutex<HashMap<TypeName, Arc<Round>>>,
    hasher: RandomState,
}

#[derive(Default)]
struct Round {
    calls: Mutex<Calls>,
    is_over: CancellationToken,
}

#[derive(Default)]
struct Calls {
    by_hash: HashMap<u64, Sightings>,
    /// How many more validations than plans there have been.
    open: isize,
}

/// How often one configuration has been seen in a round.
#[derive(Default)]
struct Sightings {
    config: Option<Arc<Config>>,
    validated: usize,
    planned: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WrittenConfigs {
    /// Notes a configuration that has passed validation, and is about to be planned.
    pub fn validated(&self, type_name: &TypeName, config: Config) {
        let hash = self.hasher.hash_one(&config.0);
        let mut rounds = lock(&self.rounds);
        let mut calls = lock(&rounds.entry(type_name.clone()).or_default().calls);
        calls.open += 1;
        let sightings = calls.by_hash.entry(hash).or_default();
        (sightings.config, sightings.validated) = (Some(Arc::new(config)), sightings.validated + 1);
    }

    /// Notes a plan's configuration.
    pub fn planned(&self, type_name: &TypeName, config: &Config) -> Inquiry {
        let hash = self.hasher.hash_one(&config.0);
        let mut rounds = lock(&self.rounds);
        let round = rounds.entry(type_name.clone()).or_default().clone();
        let mut calls = lock(&round.calls);
        calls.open -= 1;
        calls.by_hash.entry(hash).or_default().planned += 1;
        if calls.open <= 0 {
            rounds.remove(type_name);
            round.is_over.cancel();
        }
        drop(calls);
        Inquiry { round, hash }
    }
}

/// The question of what the user wrote for one plan.
pub(crate) struct Inquiry {
    round: Arc<Round>,
    hash: u64,
}

impl Inquiry {
    /// Whether the plan's configuration was validated as it is. Until the round is over, that may have been for
    /// another resource, which sets the very value that this one ignores.
    pub fn seems_as_written(&self) -> bool {
        lock(&self.round.calls).by_hash.get(&self.hash).is_some_and(|it| it.validated >= it.planned)
    }

    /// The configurations of which one is what the user wrote. There is more than one if `ignore_changes` was at work
    /// in several resources at once.
    pub async fn candidates(&self) -> Vec<Arc<Config>> {
        _ = tokio::time::timeout(PATIENCE, self.round.is_over.cancelled()).await;
        let is_as_written = self.seems_as_written();
        let is_candidate =
            |hash: u64, it: &Sightings| hash == self.hash || (!is_as_written && it.validated > it.planned);
        let calls = lock(&self.round.calls);
        calls
            .by_hash
            .iter()
            .filter(|(hash, it)| is_candidate(**hash, it))
            .filter_map(|(_, it)| it.config.clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use tf_core::Value;

    use super::*;

    fn queue(key: Option<&str>) -> Config {
        Config(Value::object([("delay_seconds", 5.into()), ("kms_master_key_id", key.into())]))
    }

    async fn keys(inquiry: &Inquiry) -> Vec<Option<String>> {
        let found = inquiry.candidates().await;
        let mut keys: Vec<_> = found.iter().map(|it| it.get("kms_master_key_id").as_str().map(Into::into)).collect();
        keys.sort();
        keys
    }

    #[tokio::test(start_paused = true)]
    async fn an_ignored_value_is_told_from_a_neighbours_configured_one() {
        let (written, name) = (WrittenConfigs::default(), TypeName::parse("AWS::SQS::Queue").unwrap());
        written.validated(&name, queue(None));
        written.validated(&name, queue(Some("theirs")));
        let (ignoring, other) =
            (written.planned(&name, &queue(Some("ignored"))), written.planned(&name, &queue(Some("theirs"))));
        assert_eq!(keys(&ignoring).await, [None]);
        assert_eq!(keys(&other).await, [Some("theirs".into())]);

        // The neighbour sets the very value that the first ignores, so either may be the one that wrote it.
        written.validated(&name, queue(None));
        written.validated(&name, queue(Some("same")));
        let first = written.planned(&name, &queue(Some("same")));
        assert!(first.seems_as_written());
        written.planned(&name, &queue(Some("same")));
        assert_eq!(keys(&first).await, [None, Some("same".into())]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_validation_that_no_plan_follows_only_delays_the_answer() {
        let (written, name) = (WrittenConfigs::default(), TypeName::parse("AWS::SQS::Queue").unwrap());
        written.validated(&name, queue(None));
        written.validated(&name, queue(Some("a")));
        assert_eq!(keys(&written.planned(&name, &queue(Some("a")))).await, [Some("a".into())]);
    }
}
