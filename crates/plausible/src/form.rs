//! Strings and patterns: whether one matches, and making one that does.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use fancy_regex::Regex;
use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};
use serde_json::Value;

use crate::random::word;

const ATTEMPTS: usize = 40;

struct Pattern {
    regex: Regex,
    /// The pattern less its look-arounds, which only `regex` checks.
    outline: OnceLock<Option<Hir>>,
}

fn compiled(pattern: &str) -> Option<Arc<Pattern>> {
    static CACHE: LazyLock<Mutex<HashMap<String, Option<Arc<Pattern>>>>> = LazyLock::new(Mutex::default);
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = cache().get(pattern) {
        return known.clone();
    }
    let made = cfn_model::pattern::compile(pattern).map(|regex| Arc::new(Pattern { regex, outline: OnceLock::new() }));
    cache().insert(pattern.to_owned(), made.clone());
    made
}

/// Whether a string matches. A pattern that cannot be compiled or run refuses nothing.
pub fn matches(pattern: &str, string: &str) -> bool {
    compiled(pattern).is_none_or(|pattern| pattern.regex.is_match(string).unwrap_or(true))
}

/// What a schema asks of a string.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    /// The regular expression that it must match.
    pub pattern: Option<&'a str>,
    /// It is a point in time.
    pub is_time: bool,
    shortest: usize,
    longest: usize,
}

impl<'a> Form<'a> {
    /// What a node of a registry document asks. No form admits the empty string unless it admits nothing else.
    pub fn of(node: &'a Value) -> Self {
        let count = |keyword: &str| node[keyword].as_f64().map(|count| count as usize);
        let longest = count("maxLength").unwrap_or(usize::MAX);
        let shortest = count("minLength").unwrap_or(0).max(1).min(longest);
        Self { pattern: node["pattern"].as_str(), is_time: node["format"] == "date-time", shortest, longest }
    }

    /// Whether a string has an allowed length and matches the pattern.
    pub fn fits(&self, string: &str) -> bool {
        (self.shortest..=self.longest).contains(&string.chars().count())
            && self.pattern.is_none_or(|pattern| matches(pattern, string))
    }

    /// The first of `candidates` that fits, else a string derived from the pattern.
    pub fn choose(&self, candidates: impl IntoIterator<Item = String>, rng: &mut Rng) -> Option<String> {
        candidates.into_iter().find(|candidate| self.fits(candidate)).or_else(|| self.derive(rng))
    }

    pub(crate) fn derive(&self, rng: &mut Rng) -> Option<String> {
        let Some(pattern) = self.pattern.and_then(compiled) else {
            return Some(word(rng, 8.clamp(self.shortest, self.longest)));
        };
        let parse = || regex_syntax::parse(&without_look_arounds(pattern.regex.as_str()).replace(r"\Z", "$")).ok();
        let outline = pattern.outline.get_or_init(parse).as_ref()?;
        (0..ATTEMPTS).find_map(|attempt| {
            let (run, seed) = ([10, 10, 6, 3, 1][attempt % 5], rng.u64(..));
            // Later attempts use more of each class, for look-aheads that ask for a capital or a symbol.
            let write = |padding| Writer::new(seed, run, padding, attempt >= ATTEMPTS / 2).finish(outline);
            let first = write(0);
            let lacking = self.shortest.saturating_sub(first.chars().count());
            let padded = format!("{first}{}", word(rng, lacking));
            [if lacking == 0 { first } else { write(lacking) }, padded].into_iter().find(|string| self.fits(string))
        })
    }
}

fn without_look_arounds(pattern: &str) -> String {
    let mut kept = String::new();
    let (mut skipped_groups, mut classes, mut escaped) = (0usize, 0usize, false);
    for (at, letter) in pattern.char_indices() {
        let was_skipping = skipped_groups > 0;
        let looks = || ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| pattern[at..].starts_with(opening));
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '[' => classes += 1,
            ']' => classes = classes.saturating_sub(1),
            '(' if classes == 0 && (was_skipping || looks()) => skipped_groups += 1,
            ')' if classes == 0 && was_skipping => skipped_groups -= 1,
            _ => {}
        }
        match (was_skipping, skipped_groups > 0) {
            (false, false) => kept.push(letter),
            (false, true) => kept.push_str("(?:)"),
            _ => {}
        }
    }
    kept
}

/// Writes one string of a pattern's language.
struct Writer {
    /// Chooses branches. It is apart from `letters`, so that padding leaves the choices as they were.
    branches: Rng,
    letters: Rng,
    /// How often to repeat a single character.
    run: u32,
    /// Characters still to add, wherever the pattern has room.
    padding: usize,
    varied: bool,
    written: String,
}

impl Writer {
    fn new(seed: u64, run: u32, padding: usize, varied: bool) -> Self {
        let (branches, letters) = (Rng::with_seed(seed), Rng::with_seed(!seed));
        Self { branches, letters, run, padding, varied, written: String::new() }
    }

    fn finish(mut self, outline: &Hir) -> String {
        self.write(outline);
        self.written
    }

    fn write(&mut self, outline: &Hir) {
        match outline.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.written.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(class) => self.letter(class),
            HirKind::Capture(capture) => self.write(&capture.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write(part)),
            HirKind::Repetition(repetition) => self.repeat(repetition),
            HirKind::Alternation(branches) => {
                let chosen = self.branches.usize(..branches.len());
                self.write(&branches[chosen]);
            }
        }
    }

    fn repeat(&mut self, repetition: &Repetition) {
        let most = repetition.max.unwrap_or(u32::MAX);
        let single = repetition.sub.properties().maximum_len().is_some_and(|bytes| bytes <= 4) && most > 1;
        let wanted = if single { self.run } else { self.branches.u32(..3) / 2 };
        let times = wanted.clamp(repetition.min, most);
        (0..times).for_each(|_| self.write(&repetition.sub));
        for _ in times..most {
            let before = self.written.len();
            if self.padding == 0 {
                break;
            }
            self.write(&repetition.sub);
            self.padding = self.padding.saturating_sub((self.written.len() - before).max(1));
        }
    }

    fn letter(&mut self, class: &Class) {
        let ranges: Vec<(char, char)> = match class {
            Class::Unicode(class) => class.iter().take(32).map(|range| (range.start(), range.end())).collect(),
            Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
        };
        let tiers: &[&[(char, char)]] = match self.varied {
            true => &[&[('!', '~')]],
            false => &[&[('a', 'z'), ('0', '9')], &[('A', 'Z')], &[('!', '~')]],
        };
        let overlap = |tier: &&[(char, char)]| {
            let pairs = tier.iter().flat_map(|&(low, high)| ranges.iter().map(move |r| r.0.max(low)..=r.1.min(high)));
            Some(pairs.flatten().collect::<Vec<char>>()).filter(|letters| !letters.is_empty())
        };
        let preferred = tiers.iter().find_map(overlap).and_then(|letters| self.letters.choice(letters));
        self.written.extend(preferred.or(ranges.first().map(|range| range.0)));
    }
}
