//! The `User-Agent` header.

use std::future::Future;

use crate::{Environment, Settings};

const OURSELVES: &str = concat!("terraform-provider-awscc/", env!("CARGO_PKG_VERSION"));

tokio::task_local! {
    static MODULE: String;
}

/// Runs `work` with these products, from a module's `provider_meta`, added to the `User-Agent` of its calls.
///
/// Tasks that `work` spawns do not inherit them.
pub fn with_user_agents<F: Future>(products: &[String], work: F) -> impl Future<Output = F::Output> + use<F> {
    MODULE.scope(join(products.iter().map(String::as_str)), work)
}

/// One product, with whatever would read as a separator replaced.
pub(crate) fn product(name: &str, version: Option<&str>, comment: Option<&str>) -> String {
    let token = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric() && !"!#$%&'*+-.^_`|~".contains(c), "-");
    let version = version.map(|version| format!("/{}", token(version))).unwrap_or_default();
    let comment = comment.map(|comment| format!(" ({})", comment.replace(['(', ')', '\\'], "-"))).unwrap_or_default();
    format!("{}{version}{comment}", token(name))
}

/// The products that every call names.
pub(crate) fn of_provider(settings: &Settings, environment: &Environment) -> String {
    let configured = settings.user_agent.iter().map(String::as_str);
    join([OURSELVES].into_iter().chain(configured).chain(environment.get("TF_APPEND_USER_AGENT")))
}

/// The header for a call made by the current task.
pub(crate) fn header(sdk: &str, provider: &str) -> String {
    let mut header = format!("{sdk} {provider} ");
    header.extend(MODULE.try_with(String::clone));
    header.trim().to_owned()
}

/// Keeps only what a header can hold.
fn join<'a>(products: impl Iterator<Item = &'a str>) -> String {
    let words: Vec<_> = products.flat_map(str::split_whitespace).collect();
    words.join(" ").replace(|c: char| c != ' ' && !c.is_ascii_graphic(), "-")
}
