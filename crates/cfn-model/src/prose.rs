//! Makes plain text of a description. The registry's are a mix of reStructuredText, Markdown and HTML.

use std::sync::LazyLock;

use fancy_regex::Regex;

/// How many bytes of a description are read. The registry's longest has under 8,000.
pub(crate) const MAX_BYTES: usize = 20_000;
/// How many are read for an opening. Markup and the addresses of links can be most of them.
const MAX_OPENING_BYTES: usize = 3_000;

/// Markup, and what stands for it. Other words in angle brackets stay, as in `arn:<partition>:s3`.
static MARKUP: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
    [
        (r"<li>\s*(?:<p>)?", "\n\n- "),
        (r"</?(?:p|ul|ol|li|note|important|br ?/?)>", "\n\n"),
        (r"</?(?:a|b|i|em|strong)>|<a\s+href=[^>]*>", ""),
        (r"</?code>|``", "`"),
        (r"\*\*?([A-Z][^*`\n]*[A-Za-z0-9:.)])\*\*?", "$1"),
        (r"\[\]\((https?://[^\s)]*)\)", "$1"),
    ]
    .map(|(pattern, plain)| (regex(pattern), plain))
});
static LINK: LazyLock<Regex> = LazyLock::new(|| regex(r"\[([^\[\]]+)\]\((https?://[^\s)]*)\)"));
/// A terminal's control sequences and commands, which would leave litter such as `[31m` if only the escape went.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are tested")
}

/// A paragraph or a list's item on each line. A link's address follows its words.
pub(crate) fn whole(written: &str) -> String {
    paragraphs(written, "$1 ($2)").iter().map(|paragraph| paired(paragraph)).collect::<Vec<_>>().join("\n")
}

/// As many sentences as fit in `most` bytes, or as many words of the first. It ends as a sentence does.
pub(crate) fn opening(written: &str, most: usize) -> String {
    let text = paragraphs(start(written, MAX_OPENING_BYTES), "$1").join(" ");
    if text.len() <= most {
        let is_closed = text.is_empty() || text.ends_with(['.', '!', '?']);
        return paired(&text) + if is_closed { "" } else { "." };
    }
    let head = start(&text, most);
    let ends_sentence = |at: &usize| !head[..*at].ends_with("e.g") && !head[..*at].ends_with("i.e");
    match head.rmatch_indices(". ").map(|(at, _)| at).find(ends_sentence) {
        Some(at) => paired(&head[..=at]),
        None => paired(head.rsplit_once(' ').map_or(head, |(words, _)| words)) + "…",
    }
}

fn start(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

fn paragraphs(written: &str, link: &str) -> Vec<String> {
    let mut text = start(written, MAX_BYTES).to_owned();
    if text.contains(is_unseen) {
        text = ESCAPE.replace_all(&text, "").replace(is_unseen, "");
    }
    // In HTML, the end of a line means nothing.
    if text.contains("<p>") {
        text = text.replace('\n', " ");
    }
    if text.contains(['<', '`', '*', '[']) {
        for (markup, plain) in MARKUP.iter().map(|(markup, plain)| (markup, *plain)).chain([(&*LINK, link)]) {
            text = markup.replace_all(&text, plain).into_owned();
        }
    }
    let (mut paragraphs, mut is_open) = (Vec::<String>::new(), false);
    for line in text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&").lines() {
        let words = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let item = ["+ ", "- ", "* "].iter().find_map(|bullet| words.strip_prefix(bullet));
        match (item, paragraphs.last_mut()) {
            _ if words.is_empty() => {}
            (Some(item), _) => paragraphs.push(format!("- {item}")),
            // A line that was wrapped in mid-sentence.
            (None, Some(last)) if is_open => *last += &format!(" {words}"),
            (None, _) => paragraphs.push(words.clone()),
        }
        is_open = item.is_none() && !words.is_empty() && !words.ends_with(['.', ':', '!', '?']);
    }
    paragraphs
}

/// What a terminal would obey, and what hides or reorders text.
fn is_unseen(letter: char) -> bool {
    let is_formatting = matches!(letter, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{61c}' | '\u{e0000}'..='\u{e007f}');
    is_formatting || (letter.is_control() && !letter.is_whitespace())
}

/// Leaves backticks only in pairs, and around something.
fn paired(text: &str) -> String {
    let mut text = text.to_owned();
    if let Some((last, _)) = text.rmatch_indices('`').next().filter(|_| text.matches('`').count() % 2 == 1) {
        text.remove(last);
    }
    text.replace("``", " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_becomes_plain_text() {
        for (written, expected) in [
            ("Set ``Size``  to ``3``. ", "Set `Size` to `3`."),
            (
                "Sizes:\n  +  small```` - S\n  +  ``large``\n  \n No others.",
                "Sizes:\n- small - S\n- `large`\nNo others.",
            ),
            ("A line that was\r\nwrapped.\n Another.", "A line that was wrapped.\nAnother."),
            (
                "<p>One.\n <code>x</code></p><ul><li>\n<p>Two <a href=\"x\">here</a></p></li></ul>",
                "One. `x`\n- Two here",
            ),
            (
                "See [sizes](https://example.com/a) in the *Shop Guide*.",
                "See sizes (https://example.com/a) in the Shop Guide.",
            ),
            ("See [](https://example.com/a).", "See https://example.com/a."),
            ("arn:<partition>:s3:::*/* or [a-z](x)*", "arn:<partition>:s3:::*/* or [a-z](x)*"),
            ("Red\u{1b}[31m\u{9b}2J\u{202e}\tand\u{1b}]0;title\u{7} ` more\0\u{1b}", "Red and more"),
            ("This &amp; &lt;that&gt;", "This & <that>"),
        ] {
            assert_eq!(whole(written), expected);
        }
    }

    #[test]
    fn an_opening_ends_with_a_sentence_if_one_fits() {
        for (written, expected) in [
            ("The size", "The size."),
            ("The size.\n In [mm](https://example.com). It cannot shrink.", "The size. In mm."),
            ("A size, e.g. one of these many words", "A size, e.g. one of…"),
            ("One of ``a very long value indeed``", "One of a very long…"),
            ("ééééééééééééééé", "ééééééééééé…"),
        ] {
            assert_eq!(opening(written, 23), expected);
        }
    }

    #[test]
    fn any_text_comes_out_printable_with_its_backticks_paired() {
        let pieces = "`|``|<p>|<li>|</code>|[|](http://x)|*A|b*|. |\n|\r| + |é|\u{1b}|\u{85}|\u{7}|]|&lt;";
        let pieces: Vec<_> = pieces.split('|').collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let written: String = (0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let most = rng.usize(..30);
            let short = opening(&written, most);
            assert!(short.len() <= most + "…".len(), "{written:?}");
            for line in whole(&written).split('\n').chain([short.as_str()]) {
                assert!(!line.contains(char::is_control) && line.matches('`').count() % 2 == 0, "{written:?}");
            }
        }
    }
}
