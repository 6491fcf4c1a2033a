//! The syntax of the shared files, which takes what the Go SDK or the AWS CLI takes.
//!
//! The Rust SDK's parser drops a section such as `[profile "work"]` or `[Acme Dev]` without a word.

use std::collections::HashMap;

/// How the keys start that decide who signs in.
const SIGN_IN_KEYS: [&str; 7] =
    ["aws_", "credential_", "login_session", "role_arn", "source_profile", "sso_", "web_identity_"];

/// A header and the lines under it. It has no `Debug`, because some values are secret.
#[derive(Default)]
pub(super) struct Section {
    /// What stands between the brackets.
    pub header: String,
    /// By key, in lower case. An `endpoint_url` that is indented under `sts =` has the key `sts.endpoint_url`.
    pub values: HashMap<String, String>,
    /// The number of a line such as `role_arn arn:aws:…`, which would sign in as someone else if it were skipped.
    pub broken_line: Option<usize>,
}

/// The last key that was not nested in another.
struct Parent {
    key: String,
    indent: usize,
}

/// A file's sections, in order. Lines that mean nothing are skipped.
pub(super) fn parse(text: &str) -> Vec<Section> {
    let (mut sections, mut parent) = (Vec::new(), None);
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let content = line.trim();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        if let Some(rest) = content.strip_prefix('[') {
            // An unclosed header still ends the section above, which must not get the keys below.
            sections.push(Section { header: header(rest).unwrap_or_default().trim().to_owned(), ..Section::default() });
            parent = None;
        } else if let Some(section) = sections.last_mut() {
            section.add(line, index + 1, &mut parent);
        }
    }
    sections
}

impl Section {
    fn add(&mut self, line: &str, number: usize, parent: &mut Option<Parent>) {
        let (content, indent) = (without_comment(line.trim()), line.len() - line.trim_start().len());
        let above = parent.as_ref().filter(|parent| indent > parent.indent).map(|parent| &parent.key);
        let Some((key, value)) = assignment(content) else {
            if SIGN_IN_KEYS.iter().any(|start| content.to_ascii_lowercase().starts_with(start)) {
                self.broken_line.get_or_insert(number);
            } else if let Some(value) = above.and_then(|key| self.values.get_mut(key)).filter(|value| !value.is_empty())
            {
                value.extend(["\n", content]);
            }
            return;
        };
        // Only a key with no value has keys of its own. Any other indentation means nothing.
        match above.filter(|above| self.values.get(*above).is_some_and(String::is_empty)) {
            Some(above) => self.values.insert(format!("{above}.{key}"), value.to_owned()),
            None => {
                *parent = Some(Parent { key: key.clone(), indent });
                self.values.insert(key, value.to_owned())
            }
        };
    }
}

/// What comes before a header's closing bracket. A name may hold brackets, and so may a comment after it.
fn header(rest: &str) -> Option<&str> {
    let ends_the_line = |at: &usize| rest[at + 1..].trim_start().chars().next().is_none_or(|c| c == '#' || c == ';');
    let mut brackets = rest.match_indices(']').map(|(at, _)| at);
    brackets.clone().find(ends_the_line).or_else(|| brackets.next()).map(|at| &rest[..at])
}

/// A comment needs a blank before it, so that `https://example.awsapps.com/start#/` is whole.
fn without_comment(content: &str) -> &str {
    let start = content.match_indices(['#', ';']).map(|(at, _)| at).find(|at| content[..*at].ends_with([' ', '\t']));
    content[..start.unwrap_or(content.len())].trim_end()
}

/// The key and the value of `key = value` or `key: value`.
fn assignment(content: &str) -> Option<(String, &str)> {
    let (key, value) = content.split_once(['=', ':'])?;
    let key = key.trim_end();
    (!key.contains(char::is_whitespace)).then(|| (key.to_lowercase(), value.trim_start()))
}

/// The text without one pair of quotes around the whole of it.
pub(super) fn unquote(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote));
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &str) {
        let show = |section: Section| {
            let mut values = Vec::from_iter(section.values.iter().map(|(key, value)| format!(" {key}={value}")));
            values.sort();
            let broken = section.broken_line.map(|number| format!(" broken at {number}"));
            format!("[{}]{}{}", section.header, values.concat(), broken.unwrap_or_default())
        };
        assert_eq!(parse(text).into_iter().map(show).collect::<String>(), expected);
    }

    #[test]
    fn headers() {
        check("[ profile a ] # not [b]\n[a#1];c\n[a[1]]\n[a=b] stray", "[profile a][a#1][a[1]][a=b]");
        check("k = before\n[a]\n[b\nk = v", "[a][] k=v");
    }

    #[test]
    fn values() {
        check("[a]\rK: v:w ; note\r\nurl=http://h/#/?a=b\t# note\n;x=y", "[a] k=v:w url=http://h/#/?a=b");
        check("[a]\n s3 = # note\n  k = nested\n k = v\n   j = w", "[a] j=w k=v s3.k=nested s3=");
        check("[a]\nk = one\n  two\nstray words", "[a] k=one\ntwo");
        check("[a]\r\n\r\nrole_arn arn:aws", "[a] broken at 3");
    }

    #[test]
    fn no_text_panics_or_reaches_into_the_next_section() {
        let pieces = ["[", "]", "=", ":", " ", "\t", "\n", "\r", "#", ";", "\"", "'", "é", "\u{2003}", "k", "aws_"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let noise: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(noise.contains(unquote(&noise)));
            let last = parse(&format!("{noise}\n[last]\n k = v")).pop().unwrap();
            assert_eq!((last.header.as_str(), last.values.len(), last.values["k"].as_str()), ("last", 1, "v"));
        }
    }
}
