//! Holds a resource to a [`Rule`] of the services' data.
//!
//! The provider and `check` have one resource [`review`]ed. The sandbox asks for a [`breach`] among many. The
//! reference shows a type's rules as [`statements`].
//!
//! A rule is broken only if that is certain. Where it needs a value that is [`unknown`], or an id that the [`Account`]
//! does not know, it is passed over.
//!
//! This crate is pure, and names no resource type.

mod allows;
mod blocks;
mod grammar;
mod place;
mod predicate;
mod review;
mod statement;
pub mod unknown;
mod values;
mod walk;
mod wording;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use cfn_model::{Demand, Exclusive, Json, Rule, TypeName};
use serde::{Deserialize, Serialize};

pub use self::place::Place;
use self::predicate::Verdict;
pub use self::review::{Finding, Occasion, Severity, names, review};
pub use self::statement::{Effect, Statement, statements};
pub use self::values::{text_of, values_at};
use self::walk::Walker;

/// A resource that exists, or is about to.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    /// Its type.
    pub type_name: &'a TypeName,
    /// Where it is.
    pub region: &'a str,
    /// Its properties, read-only ones included.
    pub properties: &'a Json,
    /// Where it comes from.
    pub source: Source,
}

/// Where a resource comes from, which decides how much is known of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// It was made in the sandbox, and so was all that refers to it.
    #[default]
    Made,
    /// The configuration manages it, but another stack may have made what refers to it, such as a VPC's gateway.
    Copied,
    /// Others own it, and it was described by hand. A property that is missing may yet be set.
    Given,
}

/// The resources around the one that is judged.
pub trait Account {
    /// The resource that `from` refers to by the text at this path, if it is known.
    fn target(&self, from: Resource, path: &str, text: &str) -> Option<Resource<'_>>;

    /// The resources of one type that refer to this one.
    fn referrers(&self, of: Resource, type_name: &TypeName) -> Vec<Resource<'_>>;
}

/// A value that a resource has to itself, such as a priority on a listener. Claims of one scope must not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// A digest of the rule, and of what competitors have in common.
    pub scope: u64,
    /// A block's addresses, or the digest of any other value.
    pub range: RangeInclusive<u128>,
    /// The value as it was written.
    pub text: String,
}

/// What was found, if the resource fails the rule's `must`: `["10.1.0.0/24"] against ["10.0.0.0/16"]`.
pub fn breach(rule: &Rule, resource: Resource, account: &dyn Account) -> Option<String> {
    let Demand::Must(test) = &rule.demand else { return None };
    let walker = Walker { account: Some(account), top: resource, before: None };
    walker.subjects(rule).iter().find_map(|spot| {
        let sides = walker.sides(test, spot)?;
        matches!(predicate::judge(test, &sides), Verdict::Fails(_)).then(|| wording::evidence(&test.predicate, &sides))
    })
}

/// What the resource claims under the rule's `unique` or `apart`.
pub fn claims(rule: &Rule, resource: Resource, account: &dyn Account) -> Vec<Claim> {
    let (Demand::Unique(exclusive) | Demand::Apart(exclusive)) = &rule.demand else { return Vec::new() };
    let Exclusive { value, per, in_all_regions } = exclusive;
    let walker = Walker { account: Some(account), top: resource, before: None };
    let of_subject = |spot| {
        let shared = per.iter().map(|routes| walker.texts(routes, &spot).filter(|texts| !texts.is_empty()));
        let shared = shared.collect::<Option<Vec<_>>>()?;
        let scope = digest((&rule.name, (!in_all_regions).then_some(resource.region), shared));
        let claims = walker.texts(value, &spot)?.into_iter().filter_map(move |text| match rule.demand {
            // IPv4's 0.0.0.0/8 and IPv6's ::/104 have the same numbers.
            Demand::Apart(_) => {
                Some(Claim { scope: digest((scope, text.contains(':'))), range: blocks::addresses(&text)?, text })
            }
            _ => Some(Claim { scope, range: digest(&text).into()..=digest(&text).into(), text }),
        });
        Some(claims.collect::<Vec<_>>())
    };
    walker.subjects(rule).into_iter().filter_map(of_subject).flatten().collect()
}

/// A hash that is the same in every run of one build.
pub fn digest(subject: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    subject.hash(&mut hasher);
    hasher.finish()
}
