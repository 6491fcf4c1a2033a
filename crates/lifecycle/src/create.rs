//! Creating a resource, with an outcome that says what state must hold.

use cfn_model::Identifier;
use serde_json::Value;

use crate::call::Bounds;
use crate::leftovers::{Evidence, Leftover};
use crate::read::{CHECK_TIME, VISIBLE_WITHIN};
use crate::request::Ending;
use crate::resubmit::Resubmissions;
use crate::{
    CancellationToken, Change, CloudError, Failure, Givens, Kind, Lifecycle, Limits, Operation, Pending, Target,
};

/// What to create.
#[derive(Clone, Copy)]
pub struct Create<'a> {
    /// The properties.
    pub desired: &'a Value,
    /// The identifier, if the configuration determines all of it.
    pub name: Option<&'a Identifier>,
    /// What the identifier may be made of otherwise.
    pub givens: &'a Givens,
    /// Resources of this type are created one at a time in a region. The timeout starts with the turn.
    pub serial: bool,
}

/// A resource that was made.
#[derive(Debug)]
pub struct Created {
    /// Its primary identifier.
    pub identifier: Identifier,
    /// What it reads back as. The resource belongs in state even if this failed.
    pub properties: Result<Value, Failure>,
}

/// A create that did not succeed. State must hold the resource, tainted, if `identifier` or `pending` is set.
#[derive(Debug)]
pub struct Unfinished {
    /// Why.
    pub failure: Failure,
    /// A resource that this request made.
    pub identifier: Option<Identifier>,
    /// A request to [resolve](Lifecycle::resolve) before the resource is next read or deleted. Its verdict
    /// overrules `identifier`.
    pub pending: Option<Pending>,
    /// A resource that is, or may be, in the way and cannot be shown to be ours. Never store it: suggest the import.
    pub namesake: Option<Identifier>,
}

/// The outcome of a create.
pub type Creation = Result<Created, Box<Unfinished>>;

impl Unfinished {
    fn empty(failure: Failure) -> Box<Self> {
        Box::new(Self { failure, identifier: None, pending: None, namesake: None })
    }
}

/// What a read of the configured name found before the request.
#[derive(Clone, Copy, PartialEq)]
enum Name {
    Free,
    Taken,
    Unknown,
}

impl Lifecycle {
    /// Creates a resource and reads it back.
    pub async fn create(&self, target: Target<'_>, create: Create<'_>, limits: &Limits) -> Creation {
        // Two creates of one name take turns too, or the one that fails could claim the other's resource.
        let turn = async {
            if create.serial {
                Some(self.turns.take(target, None).await)
            } else {
                Some(self.turns.take(target, Some(create.name?)).await)
            }
        };
        let turn = Bounds::until_stopped(&limits.stop).run(turn).await;
        let turn = turn.map_err(|stopped| Unfinished::empty(stopped.during(Operation::Create)))?;
        let identifier = self.make(target, create, &Bounds::new(&limits.stop, limits.timeout)).await?;
        let properties = self.read_until(target, &identifier, VISIBLE_WITHIN, &limits.stop, |_| true).await;
        drop(turn);
        Ok(Created { identifier, properties })
    }

    async fn make(
        &self,
        target: Target<'_>,
        create: Create<'_>,
        bounds: &Bounds<'_>,
    ) -> Result<Identifier, Box<Unfinished>> {
        let mut resubmissions = Resubmissions::new(&self.overrides);
        let mut earlier_doubt = None;
        loop {
            let name = self.check_name(target, create.name, bounds).await;
            let Ending { identifier, result, retry_after } =
                self.request(target, Change::Create { desired: create.desired }, bounds).await;
            let Err(failure) = result else {
                return identifier.or(create.name.cloned()).ok_or_else(|| Unfinished::empty(nameless()));
            };
            let mut unfinished = self.assess(target, create, name, failure, identifier, bounds.stop).await;
            // A namesake that was there before is no reason to give up; one that may have just appeared is.
            let may_be_new =
                name == Name::Free || (create.name.is_none() && unfinished.failure.kind != Kind::AlreadyExists);
            let left_something = unfinished.identifier.is_some()
                || unfinished.pending.is_some()
                || (unfinished.namesake.is_some() && may_be_new);
            unfinished.namesake = unfinished.namesake.or(earlier_doubt);
            earlier_doubt = unfinished.namesake.clone();
            if left_something {
                return Err(unfinished);
            }
            if let Err(failure) = resubmissions.pause(target, unfinished.failure.clone(), retry_after, bounds).await {
                unfinished.failure = failure;
                return Err(unfinished);
            }
        }
    }

    async fn check_name(&self, target: Target<'_>, name: Option<&Identifier>, bounds: &Bounds<'_>) -> Name {
        let Some(name) = name else { return Name::Unknown };
        match bounds.run(self.find(target, name, CHECK_TIME)).await {
            Ok(Ok(None)) => Name::Free,
            Ok(Ok(Some(_))) => Name::Taken,
            _ => Name::Unknown,
        }
    }

    /// Works out what a request that did not succeed has left.
    async fn assess(
        &self,
        target: Target<'_>,
        create: Create<'_>,
        name: Name,
        failure: Failure,
        reported: Option<Identifier>,
        stop: &CancellationToken,
    ) -> Box<Unfinished> {
        let mut unfinished = Unfinished::empty(failure);
        let failure = &unfinished.failure;
        let Some(request_token) = &failure.request_token else {
            let in_the_way = failure.kind == Kind::AlreadyExists || failure.unsettled;
            unfinished.namesake = create.name.filter(|_| in_the_way).cloned();
            return unfinished;
        };
        let name_was_free = name == Name::Free;
        let evidence = Evidence {
            failure,
            reported: reported.as_ref(),
            name: create.name,
            givens: create.givens,
            name_was_free,
            just_sent: Some(create.desired),
        };
        let leftover = if failure.unsettled { None } else { self.leftover(target, evidence, stop).await.ok() };
        match leftover {
            Some(Leftover::Nothing) => {}
            Some(Leftover::Ours(identifier)) => unfinished.identifier = Some(identifier),
            Some(Leftover::Doubtful(identifier)) => unfinished.namesake = Some(identifier),
            Some(Leftover::Foreign(identifier)) => {
                unfinished.namesake = identifier;
                unfinished.failure.kind = Kind::AlreadyExists;
            }
            None => {
                unfinished.pending = Some(Pending::new(request_token, create.name, name_was_free));
                unfinished.identifier = reported.filter(|id| create.name.is_none() && create.givens.is_invented(id));
            }
        }
        unfinished
    }
}

fn nameless() -> Failure {
    let error = CloudError::new(Kind::Other, "The service reported success but named no resource.");
    Failure { unsettled: true, ..error.during(Operation::Create) }
}
