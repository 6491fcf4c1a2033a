//! The IAM actions that the provider's work needs.

mod action;
mod direct;
pub mod plan;
pub mod policy;

use std::collections::{BTreeMap, BTreeSet};

use aws_compat::{Relation, View};
use cfn_model::{Model, Operation};

use self::action::Action;
pub use self::action::Actions;
pub use self::direct::Direct;

/// One way in which the provider uses a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// A data source's read.
    Read,
    /// A resource's read, which also finds out how an interrupted create ended.
    Refresh,
    /// A listing.
    List,
    /// A resource's create.
    Create,
    /// A resource's update.
    Update,
    /// A resource's delete.
    Delete,
}

impl Use {
    /// All that can be done with a managed resource.
    pub const ALL: [Self; 5] = [Self::Refresh, Self::List, Self::Create, Self::Update, Self::Delete];

    /// What it comes to for a view's backing type. A part is made by updating the whole, and is never deleted.
    pub fn through(self, view: Option<&View>) -> Option<Self> {
        match (self, view.map(|view| view.relation)) {
            (Self::List, Some(_)) | (Self::Delete, Some(Relation::Part { .. })) => None,
            (Self::Create, Some(Relation::Part { .. })) => Some(Self::Update),
            _ => Some(self),
        }
    }

    /// The handler, Cloud Control's action for it, and the other action that goes with it.
    fn calls(self) -> (Operation, &'static str, Option<&'static str>) {
        match self {
            Self::Read => (Operation::Read, "GetResource", None),
            Self::Refresh => (Operation::Read, "GetResource", Some("GetResourceRequestStatus")),
            Self::List => (Operation::List, "ListResources", None),
            // A plan asks for the live schema when a new value misses the catalog's.
            Self::Create => (Operation::Create, "CreateResource", Some("DescribeType")),
            Self::Update => (Operation::Update, "UpdateResource", Some("DescribeType")),
            Self::Delete => (Operation::Delete, "DeleteResource", None),
        }
    }
}

/// What has to be allowed, and to whom.
#[derive(Default)]
pub struct Needs {
    /// The provider's own calls of Cloud Control.
    pub cloud_control: Actions,
    /// Its own calls of other services.
    pub direct: Actions,
    /// The handlers' calls, by the service role that makes them. With none, they are made as the caller.
    pub handlers: BTreeMap<Option<String>, Actions>,
    /// What handlers declare that is not an IAM action.
    pub malformed: BTreeSet<String>,
    /// What read and list handlers declare that a read-only policy must not allow.
    pub withheld: BTreeSet<String>,
}

impl Needs {
    /// Adds one use of a type, or with `read_only` as much of it as a plan does.
    pub fn add(&mut self, model: &Model, usage: Use, role: Option<&str>, read_only: bool) {
        let (operation, call, companion) = usage.calls();
        let Some(handler) = model.handler(operation) else { return };
        let is_made = !read_only || matches!(operation, Operation::Read | Operation::List);
        let calls = companion.into_iter().chain(is_made.then_some(call));
        self.cloud_control.extend(calls.filter_map(|call| Action::parse(&format!("cloudformation:{call}"))));
        let granted = self.handlers.entry(role.map(Into::into)).or_default();
        let words = handler.permissions.iter().flat_map(|it| it.split(|c: char| c == ',' || c.is_whitespace()));
        for word in words.filter(|word| is_made && !word.is_empty()) {
            match Action::parse(word) {
                None => drop(self.malformed.insert(word.into())),
                Some(action) if read_only && action.writes() => drop(self.withheld.insert(word.into())),
                Some(action) => granted.extend([action]),
            }
        }
    }

    /// The handlers' actions that are made as a service role, or those that are made as the caller.
    pub fn of_handlers(&self, as_service_role: bool) -> Actions {
        let mut all = Actions::default();
        let chosen = self.handlers.iter().filter(|(role, _)| role.is_some() == as_service_role);
        all.extend(chosen.flat_map(|(_, actions)| actions.iter().cloned()));
        all
    }

    /// The service roles that the caller passes.
    pub fn roles(&self) -> Vec<&str> {
        self.handlers.keys().flatten().map(String::as_str).collect()
    }
}
