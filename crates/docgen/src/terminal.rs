//! Lays a reference out for a terminal.

use std::io::{self, Write};

use console::style;

use crate::wording::{Detail, LEGEND, Style, spelt};
use crate::{Entry, Page, Role, values};

/// For an attribute that was not asked for by name.
const BRIEF: Style = Style { detail: Detail::Brief, most_values: 40, code: plain, prose: plain };
/// For one that was. More values than these get a section of their own.
const FULL: Style = Style { detail: Detail::Full, most_values: 100, ..BRIEF };

const WIDTH: usize = 100;

/// A whole type. Nested attributes are shown if `recursive`.
pub fn page(out: &mut dyn Write, page: &Page, recursive: bool) -> io::Result<()> {
    writeln!(out, "{} ({})", style(page.name).bold(), page.role.title().to_lowercase())?;
    wrapped(out, 0, &plain(&page.summary))?;
    page.documentation.iter().try_for_each(|link| writeln!(out, "{link}"))?;
    if let Some(description) = &page.description {
        writeln!(out)?;
        description.lines().try_for_each(|paragraph| wrapped(out, 0, paragraph))?;
    }
    page.example.iter().try_for_each(|example| section(out, "Example", example))?;
    page.import_block().iter().try_for_each(|block| section(out, "Import", block))?;
    groups(out, &page.attributes, recursive)?;
    rules(out, page.rules.iter().map(|rule| FULL.rule(rule)).collect())?;
    let mode = match page.role {
        Role::DataSource => "data.",
        Role::ListResource => "list.",
        Role::Resource | Role::PluralDataSource => "",
    };
    footer(out, &format!("{mode}{}", page.name), &page.attributes, !page.rules.is_empty(), recursive)
}

/// One attribute in full, and those inside it.
pub fn attribute(out: &mut dyn Write, path: &str, entry: &Entry, recursive: bool) -> io::Result<()> {
    writeln!(out, "{} ({}, {})", style(path).bold(), entry.type_name, entry.usage.title().to_lowercase())?;
    let description = FULL.description(entry);
    description.iter().try_for_each(|paragraph| wrapped(out, 2, paragraph))?;
    if !description.is_empty() {
        writeln!(out)?;
    }
    FULL.sentences(entry).iter().try_for_each(|sentence| wrapped(out, 2, sentence))?;
    entry.property.map_or(Ok(()), |property| writeln!(out, "  The registry calls it {}.", plain(property)))?;
    rules(out, FULL.rules(entry))?;
    all_values(out, &spelt(&entry.allowed_values))?;
    groups(out, &entry.attributes, recursive)?;
    footer(out, path, &entry.attributes, !entry.rules.is_empty(), recursive)
}

fn heading(out: &mut dyn Write, title: &str) -> io::Result<()> {
    writeln!(out, "\n{}", style(title).bold())
}

fn section(out: &mut dyn Write, title: &str, code: &str) -> io::Result<()> {
    heading(out, title)?;
    code.lines().try_for_each(|line| writeln!(out, "{}", format!("  {line}").trim_end()))
}

fn rules(out: &mut dyn Write, lines: Vec<String>) -> io::Result<()> {
    if !lines.is_empty() {
        heading(out, "Rules")?;
    }
    lines.iter().try_for_each(|line| wrapped(out, 2, &format!("- {line}")))
}

/// A list that is too long for a sentence, with a line for each family if it has those.
fn all_values(out: &mut dyn Write, values: &[String]) -> io::Result<()> {
    if values.len() <= FULL.most_values {
        return Ok(());
    }
    heading(out, "Values")?;
    match values::families(values) {
        Some(families) => families.values().try_for_each(|it| wrapped(out, 2, &format!("- {}", plain(&it.join(" "))))),
        None => wrapped(out, 2, &plain(&values.join(", "))),
    }
}

fn groups(out: &mut dyn Write, entries: &[Entry], recursive: bool) -> io::Result<()> {
    for group in entries.chunk_by(|one, other| one.usage == other.usage) {
        heading(out, group[0].usage.title())?;
        group.iter().try_for_each(|entry| item(out, entry, 2, recursive))?;
    }
    Ok(())
}

fn item(out: &mut dyn Write, entry: &Entry, indent: usize, recursive: bool) -> io::Result<()> {
    // Only the outermost entries stand under a heading.
    let usage = if indent > 2 { format!(", {}", entry.usage.title().to_lowercase()) } else { String::new() };
    writeln!(out, "{:indent$}{} ({}{usage})", "", style(plain(&entry.name)).cyan(), entry.type_name)?;
    BRIEF.description(entry).iter().try_for_each(|opening| wrapped(out, indent + 4, opening))?;
    wrapped(out, indent + 4, &BRIEF.sentences(entry).join(" "))?;
    BRIEF.rules(entry).iter().try_for_each(|line| wrapped(out, indent + 4, &format!("- {line}")))?;
    entry.attributes.iter().filter(|_| recursive).try_for_each(|inner| item(out, inner, indent + 2, true))
}

/// How to read the rules, if any were shown, and how to see more.
fn footer(out: &mut dyn Write, path: &str, entries: &[Entry], has_own_rules: bool, recursive: bool) -> io::Result<()> {
    let shows_rules = |entry: &Entry| if recursive { entry.holds_rules() } else { !entry.rules.is_empty() };
    if has_own_rules || entries.iter().any(shows_rules) {
        writeln!(out)?;
        wrapped(out, 0, LEGEND)?;
    }
    match (entries.iter().find(|entry| !recursive && !entry.attributes.is_empty()), entries.first()) {
        (Some(it), _) => {
            writeln!(out, "\nFor all about one, and what is inside it: explain {path}.{}, or --recursive", it.name)
        }
        (None, Some(first)) => writeln!(out, "\nFor all about one: explain {path}.{}", first.name),
        (None, None) => Ok(()),
    }
}

/// A pack's text may hold control characters, which a terminal would obey.
pub(crate) fn plain(text: &str) -> String {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|it| if it.is_control() { it.escape_default().to_string() } else { it.to_string() }).collect()
}

/// The later lines of a list's item stand under its text.
fn wrapped(out: &mut dyn Write, mut indent: usize, text: &str) -> io::Result<()> {
    let (mut line, later_indent) = (String::new(), indent + if text.starts_with("- ") { 2 } else { 0 });
    // A rule's mark, such as "[api-values: warning]", stays on one line.
    let (sentences, mark) =
        text.split_at(text.rfind(" [").filter(|_| text.ends_with(']')).map_or(text.len(), |at| at + 1));
    for word in sentences.split_inclusive(' ').chain([mark]).filter(|word| !word.is_empty()) {
        if line.len() > 2 && indent + line.len() + word.len() > WIDTH {
            writeln!(out, "{:indent$}{}", "", std::mem::take(&mut line).trim_end())?;
            indent = later_indent;
        }
        line.push_str(word);
    }
    if line.is_empty() { Ok(()) } else { writeln!(out, "{:indent$}{line}", "") }
}
