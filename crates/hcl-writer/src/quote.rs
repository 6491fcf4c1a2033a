//! Quoted strings.

/// Text as an HCL string that means just that text.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for (index, letter) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + letter.len_utf8()..]);
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '\n' => quoted.push_str("\\n"),
            // Doubling is the usual escape, but what it means after another sign differs between parsers.
            '{' if before.ends_with(['$', '%']) && before[..index - 1].ends_with(['$', '%']) => {
                quoted.push_str("\\u007b")
            }
            '$' | '%' if after.starts_with('{') && !before.ends_with(['$', '%']) => quoted.extend([letter, letter]),
            _ if letter.is_control() => quoted.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_text() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..rng.usize(..8))
                .filter_map(|_| rng.choice("$%{}~\"\\\n\r\0aé".chars().collect::<Vec<_>>()))
                .collect();
            let parsed = hcl_edit::parser::parse_expr(&quote(&text)).unwrap();
            assert_eq!(parsed.as_str(), Some(text.as_str()), "{}", quote(&text));
        }
    }
}
