//! Keeps a long list of values readable.

use std::collections::BTreeMap;

/// Values such as `db.m5.large` by their family, `db.m5`, with the multiples last and in order: `xlarge`, `2xlarge`,
/// `12xlarge`. There are none unless every value has a family, and the families are far fewer.
pub fn families(values: &[String]) -> Option<BTreeMap<&str, Vec<&str>>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for value in values {
        let digit = value.find(|letter: char| letter.is_ascii_digit()).unwrap_or_default();
        families.entry(&value[..digit + value[digit..].find('.')?]).or_default().push(value.as_str());
    }
    for (family, members) in &mut families {
        let multiple = |size: &str| size.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u32>().ok();
        members.sort_by_key(|value| multiple(&value[family.len() + 1..]));
    }
    (families.len() * 2 < values.len()).then_some(families)
}

#[cfg(test)]
mod tests {
    #[test]
    fn instance_types_go_by_family_and_size() {
        let values = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        let classes = values("db.m5.12xlarge db.m5.2xlarge db.m5.large db.t3.micro db.t3.small");
        let families = Vec::from_iter(super::families(&classes).unwrap());
        assert_eq!(families[0], ("db.m5", vec!["db.m5.large", "db.m5.2xlarge", "db.m5.12xlarge"]));
        assert_eq!(families[1].0, "db.t3");
        assert_eq!(super::families(&values("python3.12 python3.13 java21")), None);
    }
}
