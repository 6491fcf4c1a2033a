//! Finds the paths that a configuration names, so that those outside its folder are copied too.
//!
//! It goes by the text and evaluates nothing. A path that it misses is not found in the sandbox, until `--copy` names it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::listing::holds_all_of_a_users_files;
use crate::paths::name;
use crate::source;

const SUFFIXES: [&str; 6] = [".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl", ".tfmock.hcl"];
/// How far before a path its `path.module` or `source =` is looked for, in bytes.
const LOOK_BACK: usize = 80;

/// The folder at which a path starts.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Start {
    /// That of the file: `${path.module}/../src`.
    Module,
    /// That of the file if a `source` names a module, and else the root module, as for an object's file.
    Source,
    /// The root module, where the CLI works: `file("../key.pub")`.
    Root,
    /// Where the CLI was started: `${path.cwd}/src`.
    Shell,
}

/// The paths that `words` name, and the files of the root module and of the modules that it leads to.
pub fn of_project(root: &Path, shell: &Path, words: &[String]) -> BTreeSet<PathBuf> {
    let is_module = |folder: &Path| files::of_module(folder).is_ok_and(|files| !files.is_empty());
    let resolve = |module: &Path, (start, path): (Start, &str)| match start {
        Start::Source if !is_module(&module.join(path)) && root.join(path).exists() => root.join(path),
        Start::Module | Start::Source => module.join(path),
        Start::Root => root.join(path),
        Start::Shell => shell.join(path),
    };
    let mut found: BTreeSet<_> = words.iter().flat_map(|word| in_text(word)).map(|it| resolve(root, it)).collect();
    let (mut unread, mut seen) = (vec![(root.to_owned(), root.to_owned())], BTreeSet::new());
    // A test's paths start at the root module.
    let tests = words.iter().filter_map(|word| word.split_once("-test-directory=")).map(|(_, folder)| folder);
    unread.extend(tests.chain(["tests"]).map(|folder| (root.join(folder), root.to_owned())));
    while let Some((folder, module)) = unread.pop() {
        if !seen.insert(files::real_path(&folder)) {
            continue;
        }
        for file in files::children(&folder).unwrap_or_default().iter().filter(|file| is_read_by_cli(file)) {
            let text = source::read(file).unwrap_or_default();
            let paths: Vec<_> =
                in_text(&text).map(|it| resolve(&module, it)).filter(|it| !found.contains(it)).collect();
            unread.extend(paths.iter().filter(|path| path.is_dir()).map(|path| (path.clone(), path.clone())));
            found.extend(paths);
        }
    }
    found.retain(|path| path.exists() && !holds_all_of_a_users_files(&files::real_path(path)));
    found
}

fn is_read_by_cli(file: &Path) -> bool {
    SUFFIXES.iter().any(|suffix| name(file).trim_end_matches(".json").ends_with(suffix)) && file.is_file()
}

fn in_text(text: &str) -> impl Iterator<Item = (Start, &str)> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', '/', '*']));
    lines.flat_map(|line| {
        let mut taken = 0;
        line.match_indices(['.', '/']).filter_map(move |(at, _)| {
            let before = &line[line.ceil_char_boundary(at.saturating_sub(LOOK_BACK))..at];
            let (start, path, length) = (at >= taken).then(|| path_at(before, &line[at..]))??;
            taken = at + length;
            (!path.is_empty() && !path.starts_with('/')).then_some((start, path))
        })
    })
}

/// The path with which `rest` begins, if one does, and how much of `rest` it takes.
fn path_at<'a>(before: &str, rest: &'a str) -> Option<(Start, &'a str, usize)> {
    let (before, rest) = match rest.strip_prefix('/') {
        Some(rest) if before.ends_with(['}', 's']) && (rest.starts_with("..") || before.ends_with("path.cwd}")) => {
            (before, rest)
        }
        None if before.is_empty() || before.ends_with(['"', '\'', ' ', '=']) => {
            (before, Some(rest).filter(|rest| ["./", "../", "..\""].iter().any(|it| rest.starts_with(it)))?)
        }
        _ => return None,
    };
    // Only a path that fills a string or an argument may have spaces.
    let in_command = before.ends_with([' ', '\'']);
    let end = rest.find(|letter| "\"'\\$%*?{[".contains(letter) || (in_command && " ;)".contains(letter)));
    let (path, after) = rest.split_at(end.unwrap_or(rest.len()));
    // `../env-${var.name}/x` could be anything in `..`.
    let is_cut = after.starts_with(['$', '%', '*', '?', '{', '[']);
    let known = if is_cut { path.rfind('/').map_or(".", |end| &path[..end]) } else { path };
    // A firewall's rule may look for `../`, which is no reason to copy the folder above.
    let says_little = !is_cut && known.ends_with('/') && known.chars().all(|letter| matches!(letter, '.' | '/'));
    match named_start(before) {
        Some(start) => Some((start, known, path.len())),
        None => Some((Start::Root, if says_little { "" } else { known }, path.len())),
    }
}

fn named_start(before: &str) -> Option<Start> {
    let key = before.strip_suffix('"').map(|key| key.trim_end_matches([' ', '\t', '=', ':', '"']));
    if key.and_then(|key| key.strip_suffix("source")).is_some_and(|start| !start.ends_with('_')) {
        return Some(Start::Source);
    }
    let starts = [("path.module", Start::Module), ("path.root", Start::Root), ("path.cwd", Start::Shell)];
    let found = starts.into_iter().filter_map(|(word, start)| Some((before.rfind(word)?, start)));
    found.max_by_key(|(at, _)| *at).map(|(_, start)| start)
}

#[cfg(test)]
mod tests {
    use super::Start::{Module, Root, Shell, Source};
    use super::*;

    #[test]
    fn paths_are_found_with_where_they_start() {
        for (line, expected) in [
            (r#"source = "../../modules/my net""#, &[(Source, "../../modules/my net")][..]),
            (r#"module "m" { source = "../.." }"#, &[(Source, "../..")]),
            (r#""source": "./net","#, &[(Source, "./net")]),
            (r#"source_dir = "../src""#, &[(Root, "../src")]),
            (r#"a = file("${path.module}/../a.json")"#, &[(Module, "../a.json")]),
            (r#"a = fileset(path.module, "../rules/*.json")"#, &[(Module, "../rules")]),
            (r#"a = "${path.root}/../env-${var.name}/x""#, &[(Root, "..")]),
            (r#"a = "${path.cwd}/src""#, &[(Shell, "src")]),
            (r#"command = "sh ../build.sh ../src; ls""#, &[(Root, "../build.sh"), (Root, "../src")]),
            ("-var-file=../prod.tfvars", &[(Root, "../prod.tfvars")]),
            (r#"repository = "../..""#, &[(Root, "../..")]),
            (r#"search_string = "../""#, &[]),
            (r#"  # source = "../old""#, &[]),
            (r#"a = merge(local.maps...) ? "1..2" : "https://example.com/a/../b""#, &[]),
        ] {
            assert_eq!(in_text(line).collect::<Vec<_>>(), expected, "{line}");
        }
    }

    #[test]
    fn any_text_gives_paths_without_quotes() {
        let pieces = ["..", "/", ".", "\"", "${path.cwd}", "é", " ", "source = \"", "*", "s", "\n", "éééééééééééééééé"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..16).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert!(in_text(&text).all(|(_, path)| !path.contains('"') && !path.starts_with('/')), "{text}");
        }
    }
}
