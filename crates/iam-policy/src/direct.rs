//! The calls that the types without a handler make themselves. They are the caller's, whatever `role_arn` says.

use serde_json::Value;
use standalone::About;
use standalone::object::{self, DELETE_ACTIONS, WRITE_ACTIONS};

use crate::action::Action;
use crate::{Needs, Use};

/// A resource or a data source that has no registry type.
#[derive(Clone, Copy)]
pub struct Direct(About);

impl Direct {
    /// The type of this name, in any letter case, with or without `data.` and `awscc_`.
    pub fn named(written: &str) -> Option<Self> {
        let lower = written.trim().to_lowercase();
        let is = |about: &About, name: &str| about.name == name || about.name.strip_prefix("awscc_") == Some(name);
        let resource = standalone::resources().find(|it| is(it, lower.trim_start_matches("resource.")));
        resource.or_else(|| standalone::data_sources().find(|it| is(it, lower.trim_start_matches("data.")))).map(Self)
    }

    /// The actions of one use. `attributes` is null for a resource of which nothing is known.
    fn actions(self, usage: Use, attributes: &Value) -> Vec<&'static str> {
        if self.0.name != object::ABOUT.name {
            return self.0.read_actions.into();
        }
        // The plan of an upload does not know its encryption, which is the bucket's to choose.
        let may_be = |name: &str, test: fn(&str) -> bool| attributes[name].as_str().is_none_or(test);
        let under_kms = may_be("server_side_encryption", |kind| kind.starts_with("aws:kms"));
        let in_directory_bucket = may_be("bucket", |bucket| bucket.ends_with("--x-s3"));
        let (always, sometimes) = match usage {
            Use::List => return Vec::new(),
            Use::Read | Use::Refresh => (self.0.read_actions, ("kms:Decrypt", under_kms)),
            Use::Create | Use::Update => (WRITE_ACTIONS, ("kms:GenerateDataKey", under_kms)),
            Use::Delete => (DELETE_ACTIONS, ("s3:BypassGovernanceRetention", attributes["force_destroy"] != false)),
        };
        let more = [sometimes, ("s3express:CreateSession", in_directory_bucket)];
        always.iter().copied().chain(more.into_iter().filter(|(_, is_due)| *is_due).map(|(action, _)| action)).collect()
    }
}

impl Needs {
    /// Adds one use of such a type, or with `read_only` as much of it as a plan does.
    pub fn add_direct(&mut self, direct: Direct, usage: Use, attributes: &Value, read_only: bool) {
        if read_only && matches!(usage, Use::Create | Use::Update | Use::Delete) {
            return;
        }
        let actions = direct.actions(usage, attributes).into_iter().filter_map(Action::parse);
        // A session for a directory bucket can write, unless a condition says otherwise.
        let (withheld, granted): (Vec<_>, Vec<_>) = actions.partition(|action| read_only && action.writes());
        self.withheld.extend(withheld.iter().map(|action| action.as_str().into()));
        self.direct.extend(granted);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iam_has_every_action() {
        for about in standalone::resources().chain(standalone::data_sources()) {
            let direct = Direct::named(about.name).unwrap();
            for action in Use::ALL.into_iter().flat_map(|usage| direct.actions(usage, &Value::Null)) {
                let (service, name) = action.split_once(':').unwrap();
                assert!(cfn_model::Actions::of(service).unwrap().find(name).is_some(), "{action}");
            }
        }
    }
}
