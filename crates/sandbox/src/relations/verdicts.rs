//! Judges a write against the other resources.

use std::collections::HashSet;

use cfn_model::{InUse, Operation, Reference, Rule};
use rules::Resource;
use serde_json::Value;

use super::index::Directory;
use super::{Address, Ties, View, kinds, meant};
use crate::bucket::BUCKET;

const WRONG_KIND: &str = "wrong-kind";
const DELETED: &str = "deleted-target";
const IN_USE: &str = "in-use";
const PROTECTED: &str = "protected";

/// How many users of a resource a refusal names.
const USERS_SHOWN: usize = 5;

/// The name of every check that can refuse a write.
pub fn check_names() -> impl Iterator<Item = &'static str> {
    [WRONG_KIND, DELETED, IN_USE, PROTECTED].into_iter().chain(Rule::all().map(|rule| rule.name.as_str()))
}

/// An id that the sandbox has never seen, and the argument that was given it.
pub(crate) type Trusted = (String, String);

impl View<'_> {
    /// Gives the ids that a create or an update would take on trust, or why it is refused.
    ///
    /// An update answers only for what it changes, since copied state may hold what AWS no longer takes.
    pub(crate) fn judge_write(
        &self,
        at: &Address,
        before: Option<&Value>,
        after: &Value,
    ) -> Result<Vec<Trusted>, String> {
        let Some(ties) = self.registry.ties(&at.type_name) else { return Ok(Vec::new()) };
        let earlier = before.map(|before| ties.mentions(before)).unwrap_or_default();
        let earlier: HashSet<_> = earlier.iter().map(|(reference, text)| (&reference.path, text)).collect();
        let mut trusted = Vec::new();
        for (reference, text) in ties.mentions(after).iter().filter(|(it, text)| !earlier.contains(&(&it.path, text))) {
            trusted.extend(self.judge_mention(&ties, at, reference, text)?);
        }
        let operation = if before.is_some() { Operation::Update } else { Operation::Create };
        let [before, after] = [before, Some(after)].map(|it| it.map(|properties| self.with_properties(at, properties)));
        for rule in ties.rules.iter().filter(|rule| rule.on.contains(&operation)) {
            let breach = |resource: Option<Resource>| self.breach(rule, at, resource?);
            self.refuse(&rule.name, || breach(after).filter(|now| breach(before).as_ref() != Some(now)))?;
        }
        Ok(trusted)
    }

    fn judge_mention(&self, ties: &Ties, at: &Address, row: &Reference, text: &str) -> Result<Option<Trusted>, String> {
        let first_in = |names| meant(names, row, text, &at.region).next();
        if first_in(&self.relations.names).is_some() || kinds::is_built_in(row, text) {
            return Ok(None);
        }
        let argument = ties.spell(&row.path);
        // A stage called `prod` has gone from one API, and may yet exist in another.
        let is_unmistakable = |gone: &&Address| text.starts_with("arn:") || !gone.identifier.contains('|');
        if let Some(gone) =
            first_in(&self.relations.former_names).filter(is_unmistakable).filter(|_| !row.may_be_absent)
        {
            self.refuse(DELETED, || Some(format!("`{argument}` names {}, which has been deleted.", self.name(gone))))?;
        }
        self.refuse(WRONG_KIND, || self.wrong_kind(row, text).map(|why| format!("`{argument}` {why}")))?;
        Ok((!row.may_be_absent).then(|| (text.to_owned(), format!("{}.{argument}", ties.model.name))))
    }

    /// Says why a resource cannot be deleted.
    pub(crate) fn judge_delete(&self, at: &Address) -> Result<(), String> {
        let (Some(ties), Some(resource)) = (self.registry.ties(&at.type_name), self.resource(at)) else {
            return Ok(());
        };
        self.refuse(PROTECTED, || {
            let is_on = |(path, stops): &&(String, Vec<Value>)| {
                let values = rules::values_at(resource.properties, path);
                values.iter().any(|value| stops.iter().any(|stop| rules::text_of(stop) == rules::text_of(value)))
            };
            let flag = ties.spell(&ties.protections.iter().find(is_on)?.0);
            Some(format!("`{flag}` protects it from deletion. Turn that off in an apply of its own first."))
        })?;
        self.refuse(IN_USE, || self.in_use(at, resource).or_else(|| self.holds_objects(at)))?;
        let mut rules = ties.rules.iter().filter(|rule| rule.on.contains(&Operation::Delete));
        rules.try_for_each(|rule| self.refuse(&rule.name, || self.breach(rule, at, resource)))
    }

    fn in_use(&self, at: &Address, resource: Resource) -> Option<String> {
        // A security group's rule may name the group itself.
        let others = self.users(resource, Directory::under).filter(|(user, _)| *user != at);
        let holders =
            others.filter_map(|(user, path)| Some((user, InUse::find(&at.type_name, &user.type_name, &path)?)));
        let holders: Vec<_> = holders.take(USERS_SHOWN).collect();
        let mut names: Vec<_> = holders.iter().map(|(user, _)| self.name(user)).collect();
        names.dedup();
        Some(format!("{} It is in use by {}.", holders.first()?.1.reason, names.join(", ")))
    }

    fn holds_objects(&self, at: &Address) -> Option<String> {
        if at.type_name.as_str() != BUCKET {
            return None;
        }
        let keys = self.store.objects.in_bucket(&at.identifier).keys();
        let keys: Vec<_> = keys.take(USERS_SHOWN).map(|key| format!("{key:?}")).collect();
        let reason = "A bucket cannot be deleted while it has objects, older versions or delete markers.";
        (!keys.is_empty()).then(|| format!("{reason} It has some under {}.", keys.join(", ")))
    }

    fn breach(&self, rule: &Rule, at: &Address, resource: Resource) -> Option<String> {
        let clash = |claim| {
            let (other, owner) = self.relations.claims.rival(&claim, at)?;
            Some(format!("Found {:?}, and {} has {:?}.", claim.text, self.name(owner), other.text))
        };
        let found = rules::breach(rule, resource, self);
        let found = found.or_else(|| rules::claims(rule, resource, self).into_iter().find_map(clash))?;
        Some(format!("{} {found}", rule.reason))
    }

    /// Fails if the check finds something, unless the user has turned it off.
    fn refuse(&self, check: &str, find: impl FnOnce() -> Option<String>) -> Result<(), String> {
        if self.relations.allowed.iter().any(|name| name == check) {
            return Ok(());
        }
        find().map_or(Ok(()), |why| Err(format!("{why} (If AWS allows this, pass `--allow {check}` to the sandbox.)")))
    }

    /// `awscc_ec2_subnet "subnet-1"`.
    fn name(&self, address: &Address) -> String {
        match self.registry.ties(&address.type_name) {
            Some(ties) if ties.model.has_secret_identifier() => ties.model.name.clone(),
            Some(ties) => format!("{} {:?}", ties.model.name, address.identifier),
            None => address.type_name.to_string(),
        }
    }
}
