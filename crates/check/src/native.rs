//! Reads HCL's native syntax. The parser refuses deep nesting.

use anyhow::bail;
use hcl_edit::expr::{Expression, ForExpr, ObjectKey, TraversalOperator};
use hcl_edit::structure::Body;
use hcl_edit::template::{Directive, Element, Template};
use hcl_edit::{Decorated, Span};

use crate::syntax::{Block, Call, Expr, For, Source, Step};

/// How much text may be parsed again on account of repeated keys.
const MAX_PARSED_AGAIN: usize = 32 << 20;

/// The top-level blocks of a file.
pub fn parse(source: &Source) -> anyhow::Result<Vec<Block>> {
    let (mut text, mut parsed_again) = (with_plain_heredocs(source.text), 0);
    loop {
        let error = match hcl_edit::parser::parse_body(&text) {
            Ok(body) => {
                return Ok(Reader { source: &Source::new(&source.file, &text), within: None }.body(&body).blocks);
            }
            Err(error) => error,
        };
        parsed_again += text.len();
        let (at, message) = (error.location(), error.message());
        // The CLI lets an object repeat a key. The parser does only if the two are written differently.
        let is_repeat = message.contains("redefined object key") && parsed_again < MAX_PARSED_AGAIN;
        let Some((length, key)) = text.get(at.offset()..).filter(|_| is_repeat).and_then(in_parentheses) else {
            bail!("{}:{}:{}: {message}", source.file.display(), at.line(), at.column());
        };
        text.replace_range(at.offset()..at.offset() + length, &key);
    }
}

/// The parser ends a heredoc at any line that starts with its marker, so such lines are given another start.
fn with_plain_heredocs(text: &str) -> String {
    let (mut plain, mut marker) = (String::with_capacity(text.len()), None::<&str>);
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        match marker {
            Some(end) if content == end => marker = None,
            Some(end) if content.starts_with(end) => {
                plain += &line.replacen(end, &".".repeat(end.len()), 1);
                continue;
            }
            Some(_) => {}
            None if content.contains('#') || content.contains("//") => {}
            None => {
                let opened = content.rsplit_once("<<").map(|(_, rest)| rest.trim_start_matches('-'));
                marker = opened.filter(|name| hcl_edit::Ident::try_new(*name).is_ok());
            }
        }
        plain += line;
    }
    plain
}

/// The length of the object key that a text starts with, and the same key in parentheses.
fn in_parentheses(text: &str) -> Option<(usize, String)> {
    let mut candidates = text.lines().next()?.match_indices(['=', ':']).take(16).map(|(end, _)| &text[..end]);
    let key = candidates.find(|key| hcl_edit::parser::parse_expr(key.trim()).is_ok())?.trim_end();
    let is_bare = hcl_edit::Ident::try_new(key).is_ok();
    Some((key.len(), if is_bare { format!("(\"{key}\")") } else { format!("({key})") }))
}

pub struct Reader<'a> {
    pub source: &'a Source<'a>,
    /// Where the JSON string starts that the expressions were parsed from, if they were.
    pub within: Option<usize>,
}

impl Reader<'_> {
    fn body(&self, body: &Body) -> Block {
        let arguments =
            body.attributes().map(|argument| (argument.key.as_str().to_owned(), self.expression(&argument.value)));
        let blocks = body.blocks().map(|block| Block {
            kind: block.ident.as_str().to_owned(),
            labels: block.labels.iter().map(|label| label.as_str().to_owned()).collect(),
            ..self.body(&block.body)
        });
        Block { arguments: arguments.collect(), blocks: blocks.collect(), ..Block::default() }
    }

    pub fn expression(&self, expression: &Expression) -> Expr {
        let read = |expression: &Expression| self.expression(expression);
        match expression {
            Expression::Null(_) | Expression::Bool(_) => Expr::NOTHING,
            Expression::Number(number) => Expr::Text(number.value().to_string()),
            Expression::String(text) => Expr::Text(text.value().clone()),
            Expression::Array(elements) => Expr::Tuple(elements.iter().map(read).collect()),
            Expression::Object(members) => {
                let member = |key: &ObjectKey| {
                    let name = match key {
                        ObjectKey::Ident(name) => name.as_str().to_owned(),
                        ObjectKey::Expression(key) => match read(key) {
                            Expr::Text(name) => name,
                            _ => return None,
                        },
                    };
                    Some(self.source.key(&name, self.within.or(key.span().map(|span| span.start))?))
                };
                Expr::Object(members.iter().map(|(key, value)| (member(key), read(value.expr()))).collect())
            }
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => Expr::Scalar(vec![self.template(&heredoc.template)]),
            Expression::Parenthesis(inner) => read(inner.inner()),
            Expression::Variable(name) => Expr::Variable(name.as_str().to_owned()),
            Expression::Conditional(it) => {
                Expr::Conditional(Box::new([&it.cond_expr, &it.true_expr, &it.false_expr].map(read)))
            }
            Expression::FuncCall(call) => {
                let is_built_in = call.name.namespace.iter().all(|part| part.as_str() == "core");
                let name = if is_built_in { call.name.name.as_str().to_owned() } else { String::new() };
                let arguments = call.args.iter().map(read).collect();
                Expr::Call(Call { name, arguments, expands: call.args.expand_final() })
            }
            Expression::Traversal(it) => Expr::Traversal(Box::new(read(&it.expr)), self.steps(&it.operators)),
            Expression::UnaryOp(it) => Expr::Scalar(vec![read(&it.expr)]),
            Expression::BinaryOp(it) => Expr::Scalar(vec![read(&it.lhs_expr), read(&it.rhs_expr)]),
            Expression::ForExpr(it) => Expr::For(Box::new(self.comprehension(it))),
        }
    }

    fn comprehension(&self, it: &ForExpr) -> For {
        For {
            variable: it.intro.value_var.as_str().to_owned(),
            key_variable: it.intro.key_var.as_ref().map(|name| name.as_str().to_owned()),
            collection: self.expression(&it.intro.collection_expr),
            key: it.key_expr.as_ref().map(|key| self.expression(key)),
            value: self.expression(&it.value_expr),
            groups: it.grouping,
            condition: it.cond.as_ref().map_or(Expr::NOTHING, |condition| self.expression(&condition.expr)),
        }
    }

    fn steps(&self, operators: &[Decorated<TraversalOperator>]) -> Vec<Step> {
        let is_dotted = |operator: &&Decorated<TraversalOperator>| {
            matches!(operator.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
        };
        let step = |(at, operator): (usize, &Decorated<TraversalOperator>)| match operator.value() {
            TraversalOperator::GetAttr(name) => Step::Name(name.as_str().to_owned()),
            TraversalOperator::LegacyIndex(index) => Step::Name(index.value().to_string()),
            TraversalOperator::Index(index) => match self.expression(index) {
                Expr::Text(name) => Step::Name(name),
                computed => Step::Computed(computed),
            },
            TraversalOperator::FullSplat(_) => Step::Splat(None),
            TraversalOperator::AttrSplat(_) => {
                Step::Splat(Some(operators[at + 1..].iter().take_while(is_dotted).count()))
            }
        };
        operators.iter().enumerate().map(step).collect()
    }

    /// A template that is one interpolation has that interpolation's value, whatever its type.
    pub fn template(&self, template: &Template) -> Expr {
        let element = |element: &Element| match element {
            Element::Literal(_) => Expr::NOTHING,
            Element::Interpolation(interpolation) => self.expression(&interpolation.expr),
            Element::Directive(directive) => Expr::Scalar(self.directive(directive)),
        };
        match template.as_single_element() {
            Some(only) => element(only),
            None => Expr::Scalar(template.iter().map(element).collect()),
        }
    }

    fn directive(&self, directive: &Directive) -> Vec<Expr> {
        match directive {
            Directive::If(it) => vec![
                self.expression(&it.if_expr.cond_expr),
                self.template(&it.if_expr.template),
                it.else_expr.as_ref().map_or(Expr::NOTHING, |otherwise| self.template(&otherwise.template)),
            ],
            Directive::For(it) => vec![Expr::For(Box::new(For {
                variable: it.for_expr.value_var.as_str().to_owned(),
                key_variable: None,
                collection: self.expression(&it.for_expr.collection_expr),
                key: None,
                value: self.template(&it.for_expr.template),
                groups: false,
                condition: Expr::NOTHING,
            }))],
        }
    }
}
