//! As much of a configuration as following objects needs, whichever syntax it was written in.

use std::path::Path;
use std::rc::Rc;

/// A key as it is written at one place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: Rc<str>,
    pub file: Rc<Path>,
    pub line: usize,
    pub column: usize,
}

pub enum Expr {
    Text(String),
    /// Members whose keys are computed have none.
    Object(Vec<(Option<Key>, Expr)>),
    Tuple(Vec<Expr>),
    /// The condition and the two results.
    Conditional(Box<[Expr; 3]>),
    Call(Call),
    Variable(String),
    Traversal(Box<Expr>, Vec<Step>),
    For(Box<For>),
    /// A value that holds no object, with the expressions that it is computed from.
    Scalar(Vec<Expr>),
}

impl Expr {
    pub const NOTHING: Self = Self::Scalar(Vec::new());
}

pub struct Call {
    pub name: String,
    pub arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expands: bool,
}

pub enum Step {
    /// An attribute, or a literal key or index.
    Name(String),
    Computed(Expr),
    /// `[*]`, or `.*` with the number of steps that it applies to.
    Splat(Option<usize>),
}

pub struct For {
    pub variable: String,
    pub key_variable: Option<String>,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    pub groups: bool,
    pub condition: Expr,
}

#[derive(Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub arguments: Vec<(String, Expr)>,
    pub blocks: Vec<Block>,
}

impl Block {
    pub fn argument(&self, name: &str) -> Option<&Expr> {
        self.arguments.iter().find(|(written, _)| written == name).map(|(_, value)| value)
    }
}

/// A file's text, which turns offsets into lines.
pub struct Source<'a> {
    pub file: Rc<Path>,
    pub text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(file: &Path, text: &'a str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { file: file.into(), text, line_starts }
    }

    /// The key that starts at a byte. Its column counts bytes too.
    pub fn key(&self, name: &str, offset: usize) -> Key {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        Key { name: name.into(), file: self.file.clone(), line, column: offset - self.line_starts[line - 1] + 1 }
    }
}
