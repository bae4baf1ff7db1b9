//! Splits tokens at the commas between expressions.
//!
//! Brackets are single tokens already. Two other things in an expression can hold a comma: generic
//! arguments, and a closure's parameters.

use proc_macro::{Spacing, TokenStream, TokenTree};

/// The keywords that an operand follows.
const BEFORE_OPERAND: [&str; 8] = [
    "async", "break", "if", "in", "match", "move", "mut", "return",
];

pub fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

pub fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == wanted)
}

/// Returns the parts that are not empty, and a comma that follows nothing if there is one.
pub fn split(tokens: TokenStream) -> (Vec<Vec<TokenTree>>, Option<TokenTree>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut parts, mut stray, mut rest) = (Vec::new(), None, &tokens[..]);
    while !rest.is_empty() {
        let length = expression_length(rest);
        match length {
            0 => stray = Some(rest[0].clone()),
            _ => parts.push(rest[..length].to_vec()),
        }
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    (parts, stray)
}

/// Counts the tokens before the first comma that ends an expression.
fn expression_length(tokens: &[TokenTree]) -> usize {
    // Where an operand is due, `<` and `|` cannot be operators. Nor can `<` be one in a type.
    let (mut operand_due, mut in_type) = (true, false);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let rest = &tokens[at + 1..];
        at += 1;
        let TokenTree::Punct(punct) = token else {
            operand_due = BEFORE_OPERAND.iter().any(|word| is_word(token, word));
            in_type = is_word(token, "as") || in_type && matches!(token, TokenTree::Ident(_));
            continue;
        };
        let next = rest.first().filter(|_| punct.spacing() == Spacing::Joint);
        let before = |wanted| next.is_some_and(|next| is_punct(next, wanted));
        let mut ends_operand = false;
        match punct.as_char() {
            ',' => return at - 1,
            '<' if operand_due || in_type && !before('=') => {
                at += generics_length(rest);
                ends_operand = true;
            }
            '|' if operand_due => {
                let end = rest.iter().position(|token| is_punct(token, '|'));
                at += end.map_or(0, |end| end + 1);
            }
            // The second half of `<<` or `||` opens nothing.
            half @ ('<' | '|') if before(half) => at += 1,
            '?' => ends_operand = true,
            _ => {}
        }
        operand_due = !ends_operand;
        in_type = match punct.as_char() {
            '-' if before('>') => {
                at += 1;
                true
            }
            other => in_type && other == ':',
        };
    }
    tokens.len()
}

/// Counts the tokens after a `<`, up to and including its `>`.
fn generics_length(tokens: &[TokenTree]) -> usize {
    let mut depth = 1;
    for (at, token) in tokens.iter().enumerate() {
        let ends_arrow = at > 0 && is_punct(&tokens[at - 1], '-');
        if is_punct(token, '<') {
            depth += 1;
        } else if is_punct(token, '>') && !ends_arrow {
            depth -= 1;
            if depth == 0 {
                return at + 1;
            }
        }
    }
    0
}
