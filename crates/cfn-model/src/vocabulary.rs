//! What a property's name says of it. The overrides correct these guesses, and snapshots hold the outcome.

use crate::{Field, Kind, Node};

/// Endings, in lower case, of the names of secrets.
const SECRET_ENDINGS: [&str; 25] = [
    "accesskey",
    "apikey",
    "apikeyvalue",
    "authcode",
    "authenticationkey",
    "authkey",
    "clientkey",
    "authorizationcode",
    "authenticationcredentials",
    "streamkey",
    "keytab",
    "passphrase",
    "passwd",
    "password",
    "passwords",
    "privatekey",
    "secret",
    "secretkey",
    "secretstring",
    "secrettoken",
    "secretvalue",
    "sharedkey",
    "signingkey",
    "token",
    "tokenvalue",
];

/// Tokens that authorise nothing.
const PLAIN_TOKENS: [&str; 7] =
    ["clienttoken", "creationtoken", "idempotencytoken", "locktoken", "requesttoken", "updatetoken", "versiontoken"];

pub(crate) fn is_secret(path: &[String], node: &Node) -> bool {
    let name = path.last().map(|name| name.to_ascii_lowercase()).unwrap_or_default();
    let leaf = node.innermost();
    let is_free_text = match &leaf.kind {
        Kind::String => leaf.rules.one_of.is_empty() && !leaf.traits.arn,
        Kind::Json(text) => text.deferred.is_none(),
        _ => false,
    };
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    is_free_text && ends(&SECRET_ENDINGS) && !ends(&PLAIN_TOKENS)
}

/// Words in the names of read-only values that an update changes.
const VOLATILE_WORDS: [&str; 32] = [
    "checksum",
    "count",
    "current",
    "deployed",
    "digest",
    "error",
    "errors",
    "etag",
    "failure",
    "hash",
    "health",
    "issues",
    "last",
    "latest",
    "lock",
    "message",
    "modification",
    "modified",
    "pending",
    "prepared",
    "reason",
    "reasons",
    "revision",
    "sha",
    "size",
    "state",
    "status",
    "update",
    "updated",
    "version",
    "versions",
    "warnings",
];

pub(crate) fn is_volatile(name: &str) -> bool {
    let snake = crate::naming::snake_case(name).replace("e_tag", "etag");
    snake.split('_').any(|word| VOLATILE_WORDS.contains(&word))
}

pub(crate) fn is_role_arn(name: &str) -> bool {
    name.ends_with("RoleArn") || name.ends_with("RoleARN")
}

pub(crate) fn is_time(name: &str) -> bool {
    ["Time", "Date", "Timestamp", "At", "Until", "Expiration", "Expiry"].iter().any(|ending| name.ends_with(ending))
}

/// The member that tells an array's elements apart.
pub(crate) fn key_of(fields: &[Field]) -> Option<usize> {
    let rank = |field: &Field| {
        let name = field.property.to_ascii_lowercase();
        let exact = ["key", "name", "id", "sid"].iter().position(|key| name == *key);
        let ending = ["Key", "Name", "Id", "Identifier"].iter().position(|ending| field.property.ends_with(ending));
        let is_chosen_text = matches!(field.node.kind, Kind::String) && !field.node.traits.read_only;
        let is_readable = !field.node.traits.write_only && !field.node.traits.secret;
        exact.or(ending.filter(|_| field.required).map(|rank| rank + 4)).filter(|_| is_chosen_text && is_readable)
    };
    fields.iter().enumerate().filter_map(|(index, field)| Some((rank(field)?, index))).min().map(|(_, index)| index)
}
