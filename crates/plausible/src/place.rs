//! Where a value stands, and what the names there say of it.

/// Where a value stands, by the registry's names.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place<'a> {
    /// The property's name.
    pub name: &'a str,
    /// The name of the property that holds it, or at the top level the last part of the type's name. It may be empty.
    pub parent: &'a str,
    /// The value is part of the primary identifier, so two resources must not share it.
    pub identifies: bool,
    /// What ends an ARN or a name here, if the resource has an id already.
    pub resource_id: Option<&'a str>,
}

impl Place<'_> {
    /// Whether the name says that the property holds ARNs.
    pub fn names_an_arn(&self) -> bool {
        self.arn_stem().is_some()
    }

    /// `Role` in `RoleArn` or `RoleARNs`.
    pub(crate) fn arn_stem(&self) -> Option<&str> {
        let lower = self.name.to_ascii_lowercase();
        self.name.get(..lower.strip_suffix("arn").or_else(|| lower.strip_suffix("arns"))?.len())
    }

    /// The parent's name and the property's in lower case, then the same less each further word at the front.
    pub(crate) fn endings(&self) -> Vec<String> {
        let words = [words(self.parent), words(self.name)].concat();
        (0..words.len()).map(|start| words[start..].concat()).collect()
    }
}

/// `DBSubnetGroup` as `db`, `subnet`, `group`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (at, letter) in letters.iter().enumerate() {
        let after_capital = at > 0 && letters[at - 1].is_uppercase();
        let before_small = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        match words.last_mut() {
            Some(word) if !letter.is_uppercase() || (after_capital && !before_small) => {
                word.push(letter.to_ascii_lowercase());
            }
            _ => words.push(letter.to_ascii_lowercase().to_string()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ending_starts_with_a_word() {
        let endings = Place { parent: "Peer", name: "VPCId", ..Place::default() }.endings();
        assert_eq!(endings, ["peervpcid", "vpcid", "id"]);
    }
}
