//! Policy documents that fit IAM's limit.

use serde_json::{Value, json};

use crate::{Actions, Needs};

/// The most characters in a managed policy. IAM does not count white space.
pub const MAX_SIZE: usize = 6144;

/// The policies of whoever runs the CLI.
pub fn for_caller(needs: &Needs) -> Vec<Value> {
    let mut policies = Policies::default();
    let handlers = needs.of_handlers(false);
    needs.cloud_control.iter().for_each(|action| policies.allow("CloudControl", action.as_str(), "*"));
    for (index, role) in needs.roles().into_iter().enumerate() {
        policies.allow(&format!("PassServiceRole{}", index + 1), "iam:PassRole", role);
    }
    // A statement for each service, so that one can be narrowed to its buckets or keys.
    for action in needs.direct.iter() {
        let service = action.as_str().split(':').next().unwrap_or_default();
        policies.allow(&format!("Direct{}", service.to_uppercase()), action.as_str(), "*");
    }
    let rest = handlers.iter().filter(|action| !needs.cloud_control.contains(action));
    rest.for_each(|action| policies.allow("Handlers", action.as_str(), "*"));
    policies.documents()
}

/// The policies of a role that Cloud Control acts as.
pub fn for_service_role(handlers: &Actions) -> Vec<Value> {
    let mut policies = Policies::default();
    handlers.iter().for_each(|action| policies.allow("Handlers", action.as_str(), "*"));
    policies.documents()
}

#[derive(Default)]
struct Policies {
    statements: Vec<Vec<Value>>,
    /// The size of the last policy, or one more.
    size: usize,
}

impl Policies {
    fn allow(&mut self, sid: &str, action: &str, resource: &str) {
        let open = self.statements.last_mut().and_then(|last| last.last_mut()).filter(|last| last["Sid"] == sid);
        let added = action.len() + r#","""#.len();
        if let Some(actions) = open.and_then(|statement| statement["Action"].as_array_mut())
            && self.size + added <= MAX_SIZE
        {
            actions.push(action.into());
            self.size += added;
            return;
        }
        let statement = json!({ "Sid": sid, "Effect": "Allow", "Action": [action], "Resource": resource });
        let added = statement.to_string().len() + ",".len();
        match self.statements.last_mut().filter(|_| self.size + added <= MAX_SIZE) {
            Some(last) => last.push(statement),
            None => {
                self.statements.push(vec![statement]);
                self.size = document(Vec::new()).to_string().len();
            }
        }
        self.size += added;
    }

    fn documents(self) -> Vec<Value> {
        self.statements.into_iter().map(document).collect()
    }
}

fn document(statements: Vec<Value>) -> Value {
    json!({ "Version": "2012-10-17", "Statement": statements })
}

#[cfg(test)]
mod tests {
    use cfn_model::Catalog;

    use super::*;
    use crate::Use;

    #[test]
    fn policies_are_full_fit_the_limit_and_lose_nothing() {
        let (catalog, mut needs) = (Catalog::builtin(), Needs::default());
        for name in catalog.type_names().filter(|name| matches!(name.service(), "EC2" | "Logs")) {
            let model = catalog.build(name).unwrap().unwrap();
            Use::ALL.into_iter().for_each(|usage| needs.add(&model, usage, None, false));
        }
        let policies = for_caller(&needs);
        let sizes: Vec<_> = policies.iter().map(|policy| policy.to_string().len()).collect();
        assert!(sizes.len() > 2 && sizes.iter().all(|size| *size <= MAX_SIZE), "{sizes:?}");
        assert!(sizes[..sizes.len() - 1].iter().all(|size| *size > MAX_SIZE - 100), "{sizes:?}");
        let statements = policies.iter().flat_map(|policy| policy["Statement"].as_array().unwrap());
        let granted: Vec<_> = statements.flat_map(|statement| statement["Action"].as_array().unwrap()).collect();
        assert!(needs.of_handlers(false).iter().all(|action| granted.iter().any(|it| *it == action.as_str())));
        assert_eq!(Vec::from_iter(needs.malformed), ["s3:REST.PUT.OBJECT"]);
    }
}
