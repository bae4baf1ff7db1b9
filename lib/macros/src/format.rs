//! Expands `CRATE "template" (NAME? = EXPRESSION)...` to code that gathers every argument as an
//! output, and calls the standard `format!` once they are known.

use proc_macro::{Delimiter, Ident, Span, TokenStream, TokenTree};

use crate::{code, error, group};

struct Argument {
    name: Option<TokenTree>,
    value: TokenStream,
}

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let (Some(runtime), Some(template)) = (input.next(), input.next().map(ungroup)) else {
        return error(Span::call_site(), "`format!` needs a format string");
    };
    let mut arguments: Vec<Argument> = input.filter_map(argument).collect();
    for name in captured_names(&template.to_string()) {
        let given = |argument: &Argument| {
            argument
                .name
                .as_ref()
                .is_some_and(|n| n.to_string() == name)
        };
        if !arguments.iter().any(given) {
            // The template's span is the caller's, so the name finds the caller's variable.
            let name = TokenTree::from(Ident::new(&name, template.span()));
            arguments.push(Argument {
                value: name.clone().into(),
                name: Some(name),
            });
        }
    }

    let runtime = TokenStream::from(runtime);
    let mut block = vec![
        code("let mut parts ="),
        runtime.clone(),
        code("::internal::Parts::new();"),
    ];
    let mut formatted = vec![TokenStream::from(template)];
    for (position, Argument { name, value }) in arguments.into_iter().enumerate() {
        let slot = group(Delimiter::Parenthesis, [code("parts,"), value]);
        let declare = code(&format!("let part{position} ="));
        block.extend([
            declare,
            runtime.clone(),
            code("::__format_part!"),
            slot,
            code(";"),
        ]);
        formatted.push(code(","));
        formatted.extend(name.into_iter().flat_map(|name| [name.into(), code("=")]));
        formatted.push(code(&format!("part{position}.read(values)")));
    }
    let closure = [
        code("move |values| ::std::format!"),
        group(Delimiter::Parenthesis, formatted),
    ];
    block.extend([code("parts.finish"), group(Delimiter::Parenthesis, closure)]);
    group(Delimiter::Brace, block)
}

/// Returns the token inside the invisible group that `macro_rules` puts around a fragment.
fn ungroup(token: TokenTree) -> TokenTree {
    match &token {
        TokenTree::Group(inner) => inner.stream().into_iter().next().map_or(token, ungroup),
        _ => token,
    }
}

fn argument(token: TokenTree) -> Option<Argument> {
    let TokenTree::Group(argument) = token else {
        return None;
    };
    let mut tokens: Vec<TokenTree> = argument.stream().into_iter().collect();
    let value = tokens.pop()?.into();
    Some(Argument {
        name: tokens.pop().map(ungroup),
        value,
    })
}

/// Returns the names in the `{name}` and `{name:spec}` holes of a string literal's source text.
fn captured_names(literal: &str) -> Vec<String> {
    let raw = literal.starts_with('r');
    let mut names = Vec::new();
    let mut chars = literal.chars().peekable();
    while let Some(next) = chars.next() {
        match next {
            // The braces of `\u{…}` are no hole.
            '\\' if !raw => drop(
                chars
                    .next()
                    .filter(|c| *c == 'u')
                    .and_then(|_| chars.next()),
            ),
            '{' if chars.next_if_eq(&'{').is_none() => {
                let word =
                    std::iter::from_fn(|| chars.next_if(|c| c.is_alphanumeric() || *c == '_'));
                names.push(word.collect::<String>());
            }
            _ => {}
        }
    }
    names.retain(|name| name.starts_with(|first: char| !first.is_numeric()));
    names
}

#[cfg(test)]
mod tests {
    use super::captured_names;

    #[test]
    fn only_named_holes_capture() {
        assert_eq!(
            captured_names(r#""{a} {{b}} {} {0} {c:>4} \u{e9} \\{d}""#),
            ["a", "c", "d"]
        );
        assert_eq!(captured_names(r#"r"\u{a}""#), ["a"]);
    }
}
