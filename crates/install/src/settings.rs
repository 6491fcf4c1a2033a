//! Reads the CLIs' configuration files, which are JSON or the first version of HCL.
//!
//! Today's HCL parsers refuse that dialect's quoted keys, on which `dev_overrides` relies. Both forms come down to
//! names and texts grouped by brackets, and nothing more is needed to give advice, so any text is accepted.

/// Brackets deeper than this are ignored.
const MAX_DEPTH: usize = 16;

/// A word, a string, or what stands between a pair of brackets.
#[derive(Debug, PartialEq)]
pub enum Node {
    Text(String),
    Group(Vec<Node>),
}

impl Node {
    pub fn parse(text: &str) -> Self {
        Self::group(&mut text.trim_start_matches('\u{feff}'), 0)
    }

    fn group(rest: &mut &str, depth: usize) -> Self {
        let mut nodes = Vec::new();
        while let Some(first) = rest.chars().next() {
            let before = std::mem::replace(rest, &rest[first.len_utf8()..]);
            match first {
                '{' | '[' if depth < MAX_DEPTH => nodes.push(Self::group(rest, depth + 1)),
                '}' | ']' if depth > 0 => break,
                '"' => nodes.push(Self::Text(string(rest))),
                '#' => skip_past(rest, "\n"),
                '/' if rest.starts_with('/') => skip_past(rest, "\n"),
                '/' if rest.starts_with('*') => skip_past(rest, "*/"),
                _ if is_word(first) => {
                    let (word, after) = before.split_at(before.find(|next| !is_word(next)).unwrap_or(before.len()));
                    nodes.push(Self::Text(word.into()));
                    *rest = after;
                }
                _ => {}
            }
        }
        Self::Group(nodes)
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Group(_) => None,
        }
    }

    pub fn children(&self) -> &[Node] {
        match self {
            Self::Text(_) => &[],
            Self::Group(nodes) => nodes,
        }
    }

    /// Each value or block of that name. JSON writes repeated blocks as an array, which is taken apart.
    pub fn get(&self, name: &str) -> Vec<&Node> {
        let values = self.children().windows(2).filter(|pair| pair[0].text() == Some(name)).map(|pair| &pair[1]);
        let blocks = values.flat_map(|value| match value.children() {
            blocks @ [Self::Group(_), ..] => blocks,
            _ => std::slice::from_ref(value),
        });
        blocks.collect()
    }

    /// The texts under a name, be it one or a list.
    pub fn texts(&self, name: &str) -> Vec<&str> {
        let values = self.get(name).into_iter();
        values.flat_map(|value| value.children().iter().chain([value])).filter_map(Node::text).collect()
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '.')
}

fn skip_past(rest: &mut &str, end: &str) {
    *rest = rest.split_once(end).map_or("", |(_, after)| after);
}

/// Reads up to the closing quote. A backslash stands for the character after it, which is all that paths need.
fn string(rest: &mut &str) -> String {
    let (mut text, mut characters) = (String::new(), rest.chars());
    while let Some(character) = characters.next().filter(|character| *character != '"') {
        text.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    *rest = characters.as_str();
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_read_alike() {
        let hcl = "\u{feff}# a {\r\nouter { /* b { */\r\n inner { path = \"C:\\\\#x\" }\r\n inner { \"path\" = \"//y\" } // }\r\n}";
        let json = r#"{"inner": [{"path": "C:\\#x"}, {"path": ["//y"]}]}"#;
        let (hcl, json) = (Node::parse(hcl), Node::parse(json));
        for outer in [hcl.get("outer")[0], &json.children()[0]] {
            let paths: Vec<_> = outer.get("inner").iter().flat_map(|inner| inner.texts("path")).collect();
            assert_eq!(paths, ["C:\\#x", "//y"]);
        }
    }

    #[test]
    fn any_text_is_read_to_its_end() {
        let pieces = ["{", "}", "[", "]", "\"", "\\", "/", "*", "#", "\n", "é", "a", " "];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let noise: String = (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(Node::parse(&format!("key = \"value\" {noise}")).texts("key"), ["value"]);
        }
        assert_eq!(Node::parse(&"{".repeat(1_000_000)).children().len(), 1);
    }
}
