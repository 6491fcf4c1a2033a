//! What a command printed, and what a plan holds.

use std::collections::BTreeMap;
use std::process::{Command, Output};

use serde_json::Value;

/// A command that has ended.
#[derive(Debug)]
pub struct Outcome {
    /// Its exit code, or -1 if a signal ended it.
    pub code: i32,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Outcome {
    /// Runs a command to its end.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        command.output().expect("the command starts").into()
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Both streams on one line, which undoes the CLI's wrapping.
    pub fn flat(&self) -> String {
        self.text().split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ")
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", self.text()))
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}", self.text());
        self
    }

    /// Asserts that it succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts that it printed a phrase, however wrapped.
    #[track_caller]
    pub fn says(self, phrase: &str) -> Self {
        assert!(self.flat().contains(phrase), "{phrase:?} is not in:\n{}", self.text());
        self
    }

    /// Asserts that it did not print a phrase, however wrapped.
    #[track_caller]
    pub fn never_says(self, phrase: &str) -> Self {
        assert!(!self.flat().contains(phrase), "{phrase:?} is in:\n{}", self.text());
        self
    }
}

/// A saved plan.
#[derive(Debug)]
pub struct Plan {
    /// What `show -json` makes of it.
    pub document: Value,
    /// What `plan` printed.
    pub outcome: Outcome,
}

impl Plan {
    fn resources(&self) -> impl Iterator<Item = &Value> {
        self.document["resource_changes"].as_array().into_iter().flatten()
    }

    /// A resource's `change`, with its `actions`, `before`, `after` and `after_unknown`.
    #[track_caller]
    pub fn change(&self, address: &str) -> &Value {
        let found = self.resources().find(|resource| resource["address"] == address);
        &found.unwrap_or_else(|| panic!("{address} is not in the plan:\n{}", self.outcome.text()))["change"]
    }

    /// The managed resources that would change, each with its actions joined by commas: `update`, `delete,create`.
    pub fn actions(&self) -> BTreeMap<&str, String> {
        let managed = self.resources().filter(|resource| resource["mode"] == "managed");
        let actions = managed.filter_map(|resource| {
            let actions: Vec<_> = resource["change"]["actions"].as_array()?.iter().filter_map(Value::as_str).collect();
            Some((resource["address"].as_str()?, actions.join(",")))
        });
        actions.filter(|(_, actions)| actions != "no-op").collect()
    }
}
