//! Expands `new!(HEAD { FIELDS })` to calls of a builder's setters.
//!
//! The macro cannot name a field's type, so it has rustc infer that. For `spec: { replicas }`:
//!
//! ```text
//! let (hole, set) = field(builder, |builder, value| builder.spec(value));
//! let builder = set(fill(hole, { let builder = object(hole); builder.replicas(replicas) }));
//! ```
//!
//! rustc checks the closure first, and there learns the type of `hole`. The closure holds none of the
//! caller's code, so `?` and `.await` work in a field. Each of the caller's tokens is written once.
//!
//! rust-analyzer completes a name by expanding the macro with and without it, and needs the two
//! expansions to be equally long up to the receiver. That is why every step and the end of an object
//! start with `let builder = builder`, why `object` and `braces` are of one length, and why errors come last.

mod commas;
mod syntax;

use proc_macro::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use crate::{code, error, respan};
use syntax::{Body, Item, Literal, Parser, Value};

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let (head, braces) = match &tokens[..] {
        [head @ .., TokenTree::Group(braces)]
            if !head.is_empty() && braces.delimiter() == Delimiter::Brace =>
        {
            (head, braces)
        }
        _ => {
            let usage = "expected `new!(Type { field: value })` or `new!(function() { … })`";
            return error(Span::call_site(), usage);
        }
    };
    let mut parser = Parser::default();
    let body = parser.object(braces);
    let writer = Writer::at(braces.span());

    let written: TokenStream = head.iter().cloned().collect();
    let mut start = match head {
        [.., TokenTree::Group(call)] if call.delimiter() == Delimiter::Parenthesis => written,
        _ => writer.write("<$>::builder()", [written]),
    };
    if let Some(base) = &body.base {
        start = writer.write("@same_builder(|| $, $)", [start, writer.base(base)]);
    }
    let steps = writer.setters(start, &body.entries);
    writer.write("{ $ $ @must_use(__builder) }", [steps, parser.errors])
}

/// Writes code that errors are reported at one place for.
struct Writer {
    span: Span,
}

impl Writer {
    fn at(place: Span) -> Self {
        let span = Span::mixed_site().located_at(place);
        Writer { span }
    }

    /// Fills in a template. Each `$` is the next part, and `@` is the path of the runtime's module.
    fn write<const N: usize>(&self, template: &str, parts: [TokenStream; N]) -> TokenStream {
        self.fill(code(template), &mut parts.into_iter())
    }

    fn fill(
        &self,
        template: TokenStream,
        parts: &mut dyn Iterator<Item = TokenStream>,
    ) -> TokenStream {
        let mut written = TokenStream::new();
        for mut token in template {
            match &token {
                TokenTree::Punct(mark) if mark.as_char() == '$' => written.extend(parts.next()),
                TokenTree::Punct(mark) if mark.as_char() == '@' => {
                    written.extend(respan(code("::pulumi::internal::literal::"), self.span));
                }
                other => {
                    if let TokenTree::Group(inner) = other {
                        let filled = self.fill(inner.stream(), parts);
                        token = Group::new(inner.delimiter(), filled).into();
                    }
                    token.set_span(self.span);
                    written.extend([token]);
                }
            }
        }
        written
    }

    /// Writes the builder that `..base` starts from. It is a clone, so that a base can serve again.
    fn base(&self, base: &TokenStream) -> TokenStream {
        self.near(base).write("($).clone()", [base.clone()])
    }

    /// Returns a writer whose errors are reported at the start of an expression.
    fn near(&self, expression: &TokenStream) -> Self {
        let first = expression.clone().into_iter().next();
        Writer::at(first.map_or(self.span, |it| it.span()))
    }

    /// Writes the statements that leave an object's builder in `__builder`.
    fn setters(&self, start: TokenStream, fields: &[(Ident, Value)]) -> TokenStream {
        let mut steps = self.write("let __builder = $;", [start]);
        for (name, value) in fields {
            let name = TokenTree::from(name.clone()).into();
            steps.extend(match value {
                Value::Expression(value) => {
                    self.write("let __builder = __builder.$($);", [name, value.clone()])
                }
                Value::Literal(literal, place) => {
                    let template = "let __builder = __builder;
                        let (__hole, __set) = @field(__builder, |__builder, __value| __builder.$(__value));
                        let __builder = __set($);";
                    let inner = Writer::at(*place);
                    inner.write(template, [name, inner.literal(literal)])
                }
            });
        }
        steps.extend(self.write("let __builder = __builder;", []));
        steps
    }

    /// Writes an expression that fills `__hole`.
    fn literal(&self, literal: &Literal) -> TokenStream {
        match literal {
            Literal::Object {
                member,
                body,
                calls,
            } => self.object(member.as_ref(), body, calls),
            Literal::Map(Body { base, entries }) => {
                let mut steps = TokenStream::new();
                if let Some(base) = base {
                    steps.extend(
                        self.near(base)
                            .write("__items.start_from(&($));", [base.clone()]),
                    );
                }
                for (key, value) in entries {
                    let key = match key {
                        TokenTree::Group(parentheses) => parentheses.stream(),
                        text => text.clone().into(),
                    };
                    steps.extend(self.write("__items.insert($, $);", [key, self.item(value)]));
                }
                self.collection("map", steps)
            }
            Literal::List(items) => {
                let step = |Item { repeat, value }: &Item| {
                    let push = self.write("__items.push($);", [self.item(value)]);
                    match repeat {
                        Some(repeat) => self.write("$ { $ }", [repeat.clone(), push]),
                        None => push,
                    }
                };
                self.collection("list", items.iter().map(step).collect())
            }
        }
    }

    fn object(
        &self,
        member: Option<&Ident>,
        body: &Body<Ident>,
        calls: &TokenStream,
    ) -> TokenStream {
        let hole = match member {
            Some(member) => {
                let member = TokenTree::from(member.clone()).into();
                self.write("@member(__hole, |__members| &__members.$)", [member])
            }
            None => self.write("__hole", []),
        };
        let start = match (&body.base, member) {
            (Some(base), None) => self.base(base),
            (Some(base), Some(_)) => {
                self.write("@same_builder(|| @object($), $)", [hole, self.base(base)])
            }
            (None, _) if body.entries.is_empty() => self.write("@braces($)", [hole]),
            (None, _) => self.write("@object($)", [hole]),
        };
        let steps = self.setters(start, &body.entries);
        self.write("@fill(__hole, { $ __builder $ })", [steps, calls.clone()])
    }

    fn collection(&self, kind: &str, steps: TokenStream) -> TokenStream {
        let template =
            format!("{{ let (mut __items, __item) = @{kind}(__hole); $ __items.finish() }}");
        self.write(&template, [steps])
    }

    /// Writes an item of a list, or a value of a map.
    fn item(&self, value: &Value) -> TokenStream {
        match value {
            Value::Expression(value) => value.clone(),
            Value::Literal(literal, place) => {
                let inner = Writer::at(*place);
                inner.write("{ let __hole = __item; $ }", [inner.literal(literal)])
            }
        }
    }
}
