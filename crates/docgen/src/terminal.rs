//! Lays a reference out for a terminal.

use std::io::{self, Write};

use console::style;

use crate::{Entry, Role, Subject};

/// How many allowed values are shown for an attribute that was not asked for by name.
const MAX_LISTED: usize = 30;

const WIDTH: usize = 100;

/// A whole type. Nested attributes are shown if `recursive`.
pub fn subject(out: &mut dyn Write, subject: &Subject, example: Option<&str>, recursive: bool) -> io::Result<()> {
    writeln!(out, "{} ({})", style(subject.name()).bold(), subject.role.title().to_lowercase())?;
    writeln!(out, "{}", subject.summary())?;
    subject.link().map_or(Ok(()), |link| writeln!(out, "{link}"))?;
    if let Some(example) = example {
        section(out, "Example", example)?;
    }
    if subject.role == Role::Resource {
        section(out, "Import", &subject.import_block())?;
    }
    let mode = match subject.role {
        Role::DataSource => "data.",
        Role::ListResource => "list.",
        Role::Resource | Role::PluralDataSource => "",
    };
    groups(out, &subject.outline(), &format!("{mode}{}", subject.name()), recursive)
}

/// One attribute in full, and those inside it.
pub fn attribute(out: &mut dyn Write, path: &str, entry: &Entry, recursive: bool) -> io::Result<()> {
    writeln!(out, "{} ({}, {})", style(path).bold(), entry.type_name, entry.usage.title().to_lowercase())?;
    for sentence in entry.sentences(usize::MAX - 1, plain) {
        wrapped(out, 2, &sentence)?;
    }
    entry.property.map_or(Ok(()), |property| writeln!(out, "  The registry calls it {property}."))?;
    groups(out, &entry.attributes, path, recursive)
}

fn section(out: &mut dyn Write, title: &str, code: &str) -> io::Result<()> {
    writeln!(out, "\n{}", style(title).bold())?;
    code.lines().try_for_each(|line| writeln!(out, "{}", format!("  {line}").trim_end()))
}

fn groups(out: &mut dyn Write, entries: &[Entry], path: &str, recursive: bool) -> io::Result<()> {
    for group in entries.chunk_by(|one, other| one.usage == other.usage) {
        writeln!(out, "\n{}", style(group[0].usage.title()).bold())?;
        group.iter().try_for_each(|entry| line(out, entry, 2, recursive))?;
    }
    match entries.iter().find(|entry| !recursive && !entry.attributes.is_empty()) {
        Some(entry) => writeln!(out, "\nTo look inside an object: explain {path}.{}, or --recursive", entry.name),
        None => Ok(()),
    }
}

fn line(out: &mut dyn Write, entry: &Entry, indent: usize, recursive: bool) -> io::Result<()> {
    // Only the outermost entries stand under a heading.
    let usage = if indent > 2 { format!(", {}", entry.usage.title().to_lowercase()) } else { String::new() };
    writeln!(out, "{:indent$}{} ({}{usage})", "", style(&entry.name).cyan(), entry.type_name)?;
    wrapped(out, indent + 4, &entry.sentences(MAX_LISTED, plain).join(" "))?;
    entry.attributes.iter().filter(|_| recursive).try_for_each(|inner| line(out, inner, indent + 2, true))
}

/// A pack's text may hold control characters, which a terminal would obey.
pub(crate) fn plain(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { it.escape_default().to_string() } else { it.to_string() }).collect()
}

fn wrapped(out: &mut dyn Write, indent: usize, text: &str) -> io::Result<()> {
    let mut line = String::new();
    for word in text.split_inclusive(' ') {
        if !line.is_empty() && indent + line.len() + word.len() > WIDTH {
            writeln!(out, "{:indent$}{}", "", std::mem::take(&mut line).trim_end())?;
        }
        line.push_str(word);
    }
    if line.is_empty() { Ok(()) } else { writeln!(out, "{:indent$}{line}", "") }
}
