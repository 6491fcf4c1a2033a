//! Makes text that was derived from a pattern easier to read.

use std::ops::Range;

use cfn_model::Arn;

/// Exchanges each random word of a text for the first ordinary one with which `accept` takes the whole.
pub fn reword(pattern: Option<&str>, mut text: String, mut accept: impl FnMut(&str) -> bool) -> String {
    for word in random_words(pattern.unwrap_or_default(), &text).into_iter().rev() {
        let with = |other: String| format!("{}{other}{}", &text[..word.start], &text[word.end..]);
        if let Some(better) = ordinary_words(word.len()).map(with).find(|whole| accept(whole)) {
            text = better;
        }
    }
    text
}

/// The runs of letters and digits that the pattern does not spell out. In an ARN, only those of the resource.
fn random_words(pattern: &str, text: &str) -> Vec<Range<usize>> {
    let (mut words, mut start) = (Vec::new(), Arn::parse(text).map_or(0, |arn| text.len() - arn.resource.len()));
    for piece in text[start..].split_inclusive(|letter: char| !letter.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
        if !word.is_empty() && (word.len() < 2 || !pattern.contains(word)) {
            words.push(start..start + word.len());
        }
        start += piece.len();
    }
    words
}

/// Words to try in place of one of this length, best first.
fn ordinary_words(length: usize) -> impl Iterator<Item = String> {
    let repeated = |letters: &str| letters.chars().cycle().take(length).collect::<String>();
    let same_length = ["0123456789abcdef", "0123456789ABCDEF", "1234567890", "example", "EXAMPLE"].map(repeated);
    let short = if length < 3 { ["1", "a"] } else { ["example", "Example"] };
    short.map(String::from).into_iter().chain(same_length)
}
