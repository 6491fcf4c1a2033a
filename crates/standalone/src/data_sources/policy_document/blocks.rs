//! The policy that the `statement` blocks say.

use serde_json::Value as Json;
use tf_core::{Diagnostic, Path, Value};

use super::document::{Conditions, Document, Statement, one_or_list, principal};
use super::{OLD_VERSION, VERSION, indexed, set_order};
use crate::arguments::{given, invalid, strings};

/// Gives unset arguments the values that references to them have in hashicorp/aws.
pub(super) fn fill_defaults(config: &mut Value) {
    let fill = |block: &mut Value, name: &str, default: Value| {
        if block.get(name).is_null() {
            block.set(name, default);
        }
    };
    fill(config, "version", VERSION.into());
    let mut statements = config.get("statement").elements().to_vec();
    for statement in &mut statements {
        fill(statement, "effect", "Allow".into());
        fill(statement, "sid", "".into());
        for name in ["actions", "not_actions", "resources", "not_resources"] {
            fill(statement, name, Value::List(Vec::new()));
        }
    }
    config.set("statement", Value::List(statements));
}

pub(super) fn read(config: &Value) -> Result<Document, Diagnostic> {
    let version = text(config, "version");
    let statements =
        indexed(config, "statement").map(|(path, block)| Reader { version: &version, path }.statement(block));
    Ok(Document { statements: statements.collect::<Result<_, _>>()?, id: text(config, "policy_id"), version })
}

struct Reader<'a> {
    version: &'a str,
    /// The statement's.
    path: Path,
}

impl Reader<'_> {
    fn statement(&self, block: &Value) -> Result<Statement, Diagnostic> {
        let unless_empty = |values: Vec<String>| if values.is_empty() { Json::Null } else { one_or_list(values) };
        let actions = |name| unless_empty(descending(block, name).into_iter().map(str::to_owned).collect());
        let resources = |name| self.with_variables(descending(block, name), name).map(unless_empty);
        Ok(Statement {
            sid: text(block, "sid"),
            effect: text(block, "effect"),
            action: actions("actions"),
            not_action: actions("not_actions"),
            resource: resources("resources")?,
            not_resource: resources("not_resources")?,
            principal: self.principals(block, "principals")?,
            not_principal: self.principals(block, "not_principals")?,
            conditions: self.conditions(block)?,
        })
    }

    fn principals(&self, statement: &Value, name: &str) -> Result<Json, Diagnostic> {
        let entry = |block: &Value| {
            let identifiers = self.with_variables(strings(block, "identifiers"), name)?;
            Ok((text(block, "type"), one_or_list(identifiers)))
        };
        set_order::principals(statement.get(name)).into_iter().map(entry).collect::<Result<_, _>>().map(principal)
    }

    fn conditions(&self, statement: &Value) -> Result<Conditions, Diagnostic> {
        let mut conditions = Conditions::default();
        for block in set_order::conditions(statement.get("condition")) {
            let values = self.with_variables(strings(block, "values"), "condition")?;
            conditions.add(&text(block, "test"), &text(block, "variable"), values);
        }
        Ok(conditions)
    }

    /// `&{aws:username}` stands for IAM's `${aws:username}`, which HCL would take for its own.
    fn with_variables(&self, values: Vec<&str>, name: &str) -> Result<Vec<String>, Diagnostic> {
        if self.version == OLD_VERSION && values.iter().any(|value| value.contains("&{")) {
            let fault = format!("&{{ starts a policy variable, and version {OLD_VERSION} has none. Remove `version`.");
            return Err(invalid(self.path.attribute(name), fault));
        }
        Ok(values.into_iter().map(|value| value.replace("&{", "${")).collect())
    }
}

fn text(block: &Value, name: &str) -> String {
    given(block, name).unwrap_or_default().to_owned()
}

fn descending<'a>(block: &'a Value, name: &str) -> Vec<&'a str> {
    let mut values = strings(block, name);
    values.sort_by(|one, other| other.cmp(one));
    values
}
