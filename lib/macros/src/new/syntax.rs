//! Parses the body of a `new!`.
//!
//! An editor expands the macro while it is half written, so a mistake is recorded and parsing goes on.

use proc_macro::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use super::commas::{is_punct, is_word, split};
use crate::error;

/// The keywords that a setter is named after with `r#`, which a field may leave out.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// What a field, an item or an entry is given.
pub enum Value {
    /// A Rust expression, which is passed on as it is.
    Expression(TokenStream),
    /// A literal that takes its type from its place, and the span of its brackets.
    Literal(Literal, Span),
}

pub enum Literal {
    Object {
        /// The `Card` of `_::Card { … }`.
        member: Option<Ident>,
        body: Body<Ident>,
        /// The method calls after its braces.
        calls: TokenStream,
    },
    Map(Body<TokenTree>),
    List(Vec<Item>),
}

/// What is between the braces of an object or a map.
pub struct Body<Key> {
    pub base: Option<TokenStream>,
    pub entries: Vec<(Key, Value)>,
}

pub struct Item {
    /// The `for pattern in iterator` that repeats it.
    pub repeat: Option<TokenStream>,
    pub value: Value,
}

#[derive(Default)]
pub struct Parser {
    /// A `compile_error!` for each mistake.
    pub errors: TokenStream,
}

impl Parser {
    fn refuse(&mut self, token: &TokenTree, message: &str) {
        self.errors.extend(error(token.span(), message));
    }

    pub fn object(&mut self, braces: &Group) -> Body<Ident> {
        let (base, parts) = self.parts(braces);
        let mut entries: Vec<(Ident, Value)> = Vec::new();
        for part in parts {
            let mut rest = &part[..];
            while let [first, after @ ..] = rest {
                let Some(name) = name(first) else {
                    let message = match first {
                        TokenTree::Literal(_) => {
                            "a field's name has no quotes: if this is a map or a `Value`, quote every key"
                        }
                        _ => "expected a field's name",
                    };
                    self.refuse(first, message);
                    break;
                };
                if (entries.iter()).any(|(earlier, _)| earlier.to_string() == name.to_string()) {
                    self.refuse(first, &format!("the field `{name}` is given twice"));
                }
                let value = match after {
                    [colon, value @ ..] if is_colon(after) => {
                        rest = &[];
                        self.value(colon, value)
                    }
                    _ => {
                        if !after.is_empty() {
                            self.refuse(first, &format!("expected `:` or `,` after `{name}`"));
                        }
                        // A field that is being typed stands before the next one, with no comma yet.
                        rest = match after {
                            [TokenTree::Ident(_), ..] => after,
                            _ => &[],
                        };
                        Value::Expression(TokenTree::from(name.clone()).into())
                    }
                };
                entries.push((name, value));
            }
        }
        Body { base, entries }
    }

    fn map(&mut self, braces: &Group) -> Body<TokenTree> {
        let (base, parts) = self.parts(braces);
        let mut entries = Vec::new();
        for part in parts {
            match &part[..] {
                [key, colon, value @ ..] if is_key(key) && is_colon(&part[1..]) => {
                    entries.push((key.clone(), self.value(colon, value)));
                }
                _ => self.refuse(&part[0], "expected `\"key\": value` or `(key): value`"),
            }
        }
        Body { base, entries }
    }

    /// Returns the expression after `..`, and the other parts between the commas.
    fn parts(&mut self, braces: &Group) -> (Option<TokenStream>, Vec<Vec<TokenTree>>) {
        let (mut base, mut others) = (None, Vec::new());
        let all = self.separated(braces);
        let last = all.len().saturating_sub(1);
        for (position, part) in all.into_iter().enumerate() {
            if !is_base(&part) {
                others.push(part);
            } else if base.is_some() || position != 0 && position != last {
                self.refuse(&part[0], "a literal may have one `..base`, first or last");
            } else if part.len() == 2 {
                self.refuse(&part[1], "expected an expression after `..`");
            } else {
                base = Some(stream(&part[2..]));
            }
        }
        (base, others)
    }

    /// Returns what is between the commas of a group. No part is empty.
    fn separated(&mut self, group: &Group) -> Vec<Vec<TokenTree>> {
        let (parts, stray) = split(group.stream());
        if let Some(comma) = stray {
            self.refuse(&comma, "this comma follows nothing");
        }
        parts
    }

    fn item(&mut self, tokens: &[TokenTree]) -> Item {
        let is_arrow = |pair: &[TokenTree]| is_punct(&pair[0], '=') && is_punct(&pair[1], '>');
        let (repeat, value) = match tokens.windows(2).position(is_arrow) {
            Some(arrow) if is_word(&tokens[0], "for") => (
                Some(stream(&tokens[..arrow])),
                self.value(&tokens[arrow + 1], &tokens[arrow + 2..]),
            ),
            _ => {
                if is_word(&tokens[0], "for") {
                    self.refuse(&tokens[0], "expected `for pattern in iterator => item`");
                }
                (None, self.value(&tokens[0], tokens))
            }
        };
        Item { repeat, value }
    }

    /// Parses the tokens that follow `before`.
    fn value(&mut self, before: &TokenTree, tokens: &[TokenTree]) -> Value {
        let (member, rest) = match tokens {
            [blank, _, _, TokenTree::Ident(member), rest @ ..] if is_word(blank, "_") => {
                (Some(member.clone()), rest)
            }
            _ => (None, tokens),
        };
        let expression = || Value::Expression(stream(tokens));
        let [TokenTree::Group(group), calls @ ..] = rest else {
            if tokens.is_empty() {
                self.refuse(before, "expected a value after this");
            }
            return expression();
        };
        let literal = match group.delimiter() {
            Delimiter::Bracket if tokens.len() == 1 && !has_semicolon(group) => {
                let items = self.separated(group);
                Literal::List(items.iter().map(|item| self.item(item)).collect())
            }
            Delimiter::Brace if member.is_none() && is_block(group) => return expression(),
            Delimiter::Brace if tokens.len() == 1 && is_map(group) => Literal::Map(self.map(group)),
            Delimiter::Brace => Literal::Object {
                member,
                body: self.object(group),
                calls: match calls {
                    [next, ..] if !is_punct(next, '.') => {
                        self.refuse(next, "expected `,` before this");
                        TokenStream::new()
                    }
                    _ => stream(calls),
                },
            },
            _ => return expression(),
        };
        Value::Literal(literal, group.span())
    }
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// Returns the name of the setter that a token stands for.
fn name(token: &TokenTree) -> Option<Ident> {
    match token {
        TokenTree::Ident(ident) => {
            let text = ident.to_string();
            Some(match KEYWORDS.split(' ').any(|keyword| keyword == text) {
                true => Ident::new_raw(&text, ident.span()),
                false => ident.clone(),
            })
        }
        _ => None,
    }
}

/// Whether tokens start with a `:` that is no half of `::`.
fn is_colon(tokens: &[TokenTree]) -> bool {
    match tokens {
        [TokenTree::Punct(first), rest @ ..] if first.as_char() == ':' => {
            first.spacing() == Spacing::Alone || !rest.first().is_some_and(|it| is_punct(it, ':'))
        }
        _ => false,
    }
}

fn is_base(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [first, second, ..] if is_punct(first, '.') && is_punct(second, '.'))
}

/// Whether a token is a string, an expression in parentheses, or a fragment from `macro_rules`.
fn is_key(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => {
            matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None)
        }
        other => matches!(other, TokenTree::Literal(_)),
    }
}

fn is_map(braces: &Group) -> bool {
    let (parts, _) = split(braces.stream());
    let first = parts.iter().find(|part| !is_base(part));
    first.is_some_and(|part| is_key(&part[0]))
}

fn has_semicolon(group: &Group) -> bool {
    (group.stream().into_iter()).any(|token| is_punct(&token, ';'))
}

/// Whether braces hold Rust's statements or one expression, and not fields.
fn is_block(braces: &Group) -> bool {
    let is_field = |part: &[TokenTree]| match part {
        [only] => matches!(only, TokenTree::Ident(_)),
        // The second name is that of a field before which another is being typed.
        [_, rest @ ..] => is_base(part) || is_colon(rest) || is_colon(&rest[1..]) && is_name(rest),
        [] => true,
    };
    has_semicolon(braces) || matches!(&split(braces.stream()).0[..], [only] if !is_field(only))
}

fn is_name(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(_), ..])
}
