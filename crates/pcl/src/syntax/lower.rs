//! From hcl-edit's tree to ours.

use std::collections::VecDeque;
use std::ops::Range;

use hcl_edit::expr::{self as hcl, Expression, ObjectKey, TraversalOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::{Decorated, Span};
use pulumi_value::MAX_INTEGER;

use super::quoted::expand_quoted;
use super::{Attribute, Block, Body, Entry, Expr, For, Item, Kind, LineIndex};
use crate::{BinaryOp, Diagnostic, Location, MAX_DEPTH, UnaryOp};

pub(super) type Lowered<T> = Result<T, Diagnostic>;

pub(super) struct Lowerer<'a> {
    pub lines: &'a LineIndex<'a>,
    /// The comments that nothing has claimed yet, in order.
    comments: VecDeque<Range<usize>>,
    depth: usize,
}

fn span(of: &impl Span) -> Range<usize> {
    of.span().unwrap_or_default()
}

impl<'a> Lowerer<'a> {
    pub fn new(lines: &'a LineIndex<'a>, comments: Vec<Range<usize>>) -> Self {
        Lowerer {
            lines,
            comments: comments.into(),
            depth: 0,
        }
    }

    pub fn file(mut self, body: &structure::Body) -> Lowered<Body> {
        let mut items = self.body(body)?;
        let rest = self.comments_before(self.lines.text.len());
        match items.last_mut() {
            Some(Item::Attribute(last)) => last.comments.extend(rest),
            Some(Item::Block(last)) => last.comments.extend(rest),
            None => {}
        }
        Ok(items)
    }

    pub fn location(&self, of: &impl Span) -> Location {
        self.lines.at(span(of).start)
    }

    fn comments_before(&mut self, offset: usize) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(comment) = self.comments.pop_front_if(|next| next.start < offset) {
            lines.extend(comment_lines(&self.lines.text[comment]));
        }
        lines
    }

    /// Lowers something, and gives it the comments before it, beside it, and left over inside it.
    fn commented<T>(
        &mut self,
        extent: Range<usize>,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(T, Vec<String>)> {
        let mut comments = self.comments_before(extent.start);
        let lowered = lower(self)?;
        let after = self.lines.text.get(extent.end..).unwrap_or_default();
        let gap = after.len() - after.trim_start_matches([' ', '\t', ',']).len();
        comments.extend(self.comments_before(extent.end + gap + 1));
        Ok((lowered, comments))
    }

    fn body(&mut self, body: &structure::Body) -> Lowered<Body> {
        body.iter().map(|item| self.item(item)).collect()
    }

    fn item(&mut self, item: &Structure) -> Lowered<Item> {
        match item {
            Structure::Attribute(attribute) => {
                let extent = span(&attribute.key).start..span(&attribute.value).end;
                let (value, comments) = self.commented(extent, |s| s.expr(&attribute.value))?;
                Ok(Item::Attribute(Attribute {
                    name: attribute.key.as_str().to_owned(),
                    value,
                    comments,
                    location: self.location(&attribute.key),
                }))
            }
            Structure::Block(block) => {
                let (body, comments) = self.commented(span(item), |s| s.body(&block.body))?;
                let body = match block.ident.as_str() {
                    "resource" | "read" | "component" => expand_quoted(body)?,
                    _ => body,
                };
                let labels = block.labels.iter();
                Ok(Item::Block(Block {
                    kind: block.ident.as_str().to_owned(),
                    labels: labels
                        .map(|label| (label.as_str().to_owned(), self.location(label)))
                        .collect(),
                    body,
                    comments,
                    location: self.location(&block.ident),
                }))
            }
        }
    }

    /// Lowers something that adds this many levels to the tree.
    pub fn deeper<T>(
        &mut self,
        levels: usize,
        location: &Location,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.depth += levels;
        if self.depth > MAX_DEPTH {
            let message = format!(
                "this expression is more than {MAX_DEPTH} operations deep; give its parts names"
            );
            return Err(Diagnostic::new(location, message));
        }
        let lowered = lower(self);
        self.depth -= levels;
        lowered
    }

    pub fn expr(&mut self, expr: &Expression) -> Lowered<Expr> {
        let location = self.location(expr);
        let kind = self.deeper(1, &location, |s| s.kind(expr, &location))?;
        Ok(Expr { kind, location })
    }

    fn boxed(&mut self, expr: &Expression) -> Lowered<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    fn kind(&mut self, expr: &Expression, location: &Location) -> Lowered<Kind> {
        Ok(match expr {
            Expression::Null(_) => Kind::Null,
            Expression::Bool(value) => Kind::Bool(*value.value()),
            Expression::Number(number) => {
                let written = self.lines.text.get(span(expr)).unwrap_or_default();
                match (number.as_i64(), number.as_f64()) {
                    (Some(int), _)
                        if int.unsigned_abs() <= MAX_INTEGER as u64 && !written.contains('.') =>
                    {
                        Kind::Int(int)
                    }
                    (_, Some(number)) if number.is_finite() => Kind::Number(number),
                    _ => return Err(Diagnostic::new(location, "this number is too large")),
                }
            }
            Expression::String(text) => Kind::String(text.value().clone()),
            Expression::Array(items) => Kind::List(
                items
                    .iter()
                    .map(|item| self.expr(item))
                    .collect::<Lowered<_>>()?,
            ),
            Expression::Object(object) => {
                let entries = object
                    .iter()
                    .map(|(key, value)| self.entry(key, value.expr()));
                Kind::Object(entries.collect::<Lowered<_>>()?)
            }
            Expression::StringTemplate(template) => self.quoted(template, location)?,
            Expression::HeredocTemplate(heredoc) => self.heredoc(heredoc, span(expr).start)?,
            Expression::Parenthesis(inner) => self.expr(inner.inner())?.kind,
            Expression::Variable(name) => Kind::Name(name.as_str().to_owned()),
            Expression::Conditional(it) => Kind::Conditional(
                self.boxed(&it.cond_expr)?,
                self.boxed(&it.true_expr)?,
                self.boxed(&it.false_expr)?,
            ),
            Expression::FuncCall(call) => self.call(call, location)?,
            Expression::Traversal(it) => self.deeper(it.operators.len(), location, |s| {
                let operand = s.expr(&it.expr)?;
                Ok(s.traverse(operand, &it.operators)?.kind)
            })?,
            Expression::UnaryOp(it) => {
                let op = match it.operator.value() {
                    hcl::UnaryOperator::Neg => UnaryOp::Negate,
                    hcl::UnaryOperator::Not => UnaryOp::Not,
                };
                Kind::Unary(op, self.boxed(&it.expr)?)
            }
            Expression::BinaryOp(it) => Kind::Binary(
                binary_op(*it.operator.value()),
                self.boxed(&it.lhs_expr)?,
                self.boxed(&it.rhs_expr)?,
            ),
            Expression::ForExpr(it) => Kind::For(Box::new(For {
                key_name: it
                    .intro
                    .key_var
                    .as_ref()
                    .map(|name| name.as_str().to_owned()),
                value_name: it.intro.value_var.as_str().to_owned(),
                collection: self.expr(&it.intro.collection_expr)?,
                key: it.key_expr.as_ref().map(|key| self.expr(key)).transpose()?,
                value: self.expr(&it.value_expr)?,
                condition: it.cond.as_ref().map(|it| self.expr(&it.expr)).transpose()?,
                group: it.grouping,
            })),
        })
    }

    fn entry(&mut self, key: &ObjectKey, value: &Expression) -> Lowered<Entry> {
        let start = self.key_start(key, value);
        let ((key, value), comments) = self.commented(start..span(value).end, |s| {
            let word = |word: &str| Expr {
                kind: Kind::String(word.to_owned()),
                location: s.lines.at(start),
            };
            let key = match key {
                ObjectKey::Ident(name) => word(name),
                ObjectKey::Expression(Expression::Null(_)) => word("null"),
                ObjectKey::Expression(Expression::Bool(value)) => word(&value.value().to_string()),
                ObjectKey::Expression(key) => s.expr(key)?,
            };
            Ok((key, s.expr(value)?))
        })?;
        Ok(Entry {
            key,
            value,
            comments,
        })
    }

    /// The offset of a key. hcl-edit may not know that of an unquoted one, which is before its
    /// value.
    fn key_start(&self, key: &ObjectKey, value: &Expression) -> usize {
        let value = span(value).start;
        match key {
            ObjectKey::Expression(key) => span(key).start,
            ObjectKey::Ident(name) => {
                let before = self.lines.text.get(..value).unwrap_or_default();
                let before = before.trim_end_matches([' ', '\t', '=', ':']);
                before.strip_suffix(name.as_str()).map_or(value, str::len)
            }
        }
    }

    fn call(&mut self, call: &hcl::FuncCall, location: &Location) -> Lowered<Kind> {
        let parts = call.name.namespace.iter().chain([&call.name.name]);
        let name = parts
            .map(|part| part.as_str())
            .collect::<Vec<_>>()
            .join("::");
        let mut arguments: Vec<_> = call
            .args
            .iter()
            .map(|it| self.expr(it))
            .collect::<Lowered<_>>()?;
        if call.args.expand_final() {
            let Some(Kind::List(items)) = arguments.pop().map(|last| last.kind) else {
                return Err(Diagnostic::new(
                    location,
                    "only a list literal can be spread with `...`",
                ));
            };
            arguments.extend(items);
        }
        Ok(Kind::Call(name, arguments))
    }

    fn traverse(
        &mut self,
        mut operand: Expr,
        mut steps: &[Decorated<TraversalOperator>],
    ) -> Lowered<Expr> {
        use TraversalOperator::*;
        while let [step, rest @ ..] = steps {
            steps = rest;
            let location = operand.location.clone();
            let here = |kind| Expr {
                kind,
                location: location.clone(),
            };
            let source = Box::new(operand);
            operand = here(match step.value() {
                GetAttr(name) => {
                    Kind::Property(source, name.as_str().to_owned(), self.location(name))
                }
                Index(index) => Kind::Index(source, self.boxed(index)?),
                LegacyIndex(index) => {
                    let index = Kind::Int((*index.value()).min(MAX_INTEGER as u64) as i64);
                    Kind::Index(source, Box::new(here(index)))
                }
                AttrSplat(_) | FullSplat(_) => {
                    // `[*]` applies all later steps to each item, and `.*` only the dotted ones.
                    let applies = |later: &&Decorated<TraversalOperator>| {
                        matches!(step.value(), FullSplat(_))
                            || matches!(later.value(), GetAttr(_) | LegacyIndex(_))
                    };
                    let (inside, outside) = rest.split_at(rest.iter().take_while(applies).count());
                    steps = outside;
                    Kind::Splat(
                        source,
                        Box::new(self.traverse(here(Kind::SplatItem), inside)?),
                    )
                }
            });
        }
        Ok(operand)
    }
}

fn comment_lines(comment: &str) -> Vec<String> {
    let tidy = |line: &str| line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned();
    let Some(block) = comment
        .strip_prefix("/*")
        .and_then(|it| it.strip_suffix("*/"))
    else {
        return vec![tidy(
            comment
                .strip_prefix("//")
                .or(comment.strip_prefix('#'))
                .unwrap_or(comment),
        )];
    };
    let lines = block.trim().lines().map(str::trim_start);
    lines
        .map(|line| tidy(line.strip_prefix('*').unwrap_or(line)))
        .collect()
}

fn binary_op(op: hcl::BinaryOperator) -> BinaryOp {
    use hcl::BinaryOperator::*;
    match op {
        Eq => BinaryOp::Equal,
        NotEq => BinaryOp::NotEqual,
        LessEq => BinaryOp::LessOrEqual,
        GreaterEq => BinaryOp::GreaterOrEqual,
        Less => BinaryOp::Less,
        Greater => BinaryOp::Greater,
        Plus => BinaryOp::Add,
        Minus => BinaryOp::Subtract,
        Mul => BinaryOp::Multiply,
        Div => BinaryOp::Divide,
        Mod => BinaryOp::Remainder,
        And => BinaryOp::And,
        Or => BinaryOp::Or,
    }
}
