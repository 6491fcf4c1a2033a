//! The table in `by_name.txt`: what a value usually looks like, by how its name ends.

use std::sync::LazyLock;

use crate::{Place, Purpose};

struct Row {
    /// Who gives such a value: `user`, `service` or `any`.
    giver: &'static str,
    endings: Vec<&'static str>,
    value: &'static str,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let lines = include_str!("../data/by_name.txt").lines().filter(|line| !line.starts_with('#'));
    let row = |line: &'static str| {
        let (giver, rest) = line.split_once(' ')?;
        let (endings, value) = rest.trim_start().split_once(' ')?;
        Some(Row { giver, endings: endings.split('|').collect(), value })
    };
    lines.filter_map(row).collect()
});

fn values(purpose: Purpose, place: Place) -> impl Iterator<Item = &'static str> {
    let giver = if matches!(purpose, Purpose::Assigned { .. }) { "service" } else { "user" };
    let endings = place.endings();
    let names = move |row: &Row| endings.iter().any(|own| row.endings.iter().any(|ending| is_ending(own, ending)));
    ROWS.iter().filter(move |row| [giver, "any"].contains(&row.giver) && names(row)).map(|row| row.value)
}

/// Whether the words that end a name are this ending, or its plural.
fn is_ending(own: &str, ending: &str) -> bool {
    own == ending || own.strip_suffix('s') == Some(ending)
}

fn is_json(value: &str) -> bool {
    value.starts_with("{\"") || value.starts_with('[')
}

/// The templates of text for a place.
pub(crate) fn templates(purpose: Purpose, place: Place) -> impl Iterator<Item = &'static str> {
    values(purpose, place).filter(|value| !is_json(value))
}

/// The whole objects and lists for a place, as JSON text.
pub(crate) fn structures(purpose: Purpose, place: Place) -> impl Iterator<Item = &'static str> {
    values(purpose, place).filter(|value| is_json(value))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::{Generator, Resource};

    #[test]
    fn every_row_has_a_giver_and_yields_a_value() {
        let (document, rng) = (&Value::Null, &mut fastrand::Rng::with_seed(1));
        let mut generator = Generator { purpose: Purpose::Sample, document, region: "r", account: "1", rng };
        for Row { giver, value, .. } in ROWS.iter() {
            let yields = match is_json(value) {
                true => serde_json::from_str::<Value>(value).is_ok(),
                false => generator.expand(value, Place::default(), &Resource::UNKNOWN).is_some(),
            };
            assert!(["user", "service", "any"].contains(giver) && yields, "{giver} {value}");
        }
    }
}
