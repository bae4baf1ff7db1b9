//! Expands an SDK's aliases of the objects whose shape its schema repeats.
//!
//! There may be tens of thousands, with names of hundreds of letters, each of which is another's
//! name and a little more. So the SDK writes them as a tree, which is a tenth of the size.

use std::fmt::Write;

use proc_macro::{Span, TokenStream, TokenTree};

use crate::error;

#[derive(Default)]
struct Modules {
    types: String,
    builders: String,
}

pub fn expand(input: TokenStream) -> TokenStream {
    try_expand(input).unwrap_or_else(|| {
        let message = "this SDK is for another release of `pulumi`: run `pulumi install`";
        error(Span::call_site(), message)
    })
}

fn try_expand(input: TokenStream) -> Option<TokenStream> {
    let mut tokens = input.into_iter();
    let TokenTree::Group(originals) = tokens.next()? else {
        return None;
    };
    let originals = Vec::from_iter(originals.stream().into_iter().map(|it| it.to_string()));
    let mut modules = Modules::default();
    modules.add("", tokens, &originals)?;
    let Modules { types, builders } = modules;
    let code = format!("pub mod types {{ {types} }} pub mod builders {{ {builders} }}");
    code.parse().ok()
}

impl Modules {
    /// Adds the aliases of one level of the tree, whose names all start with `prefix`.
    fn add(
        &mut self,
        prefix: &str,
        tokens: impl Iterator<Item = TokenTree>,
        originals: &[String],
    ) -> Option<()> {
        let mut name = String::new();
        for token in tokens {
            match token {
                TokenTree::Ident(rest) => name = format!("{prefix}{rest}"),
                TokenTree::Punct(_) => {}
                TokenTree::Literal(index) => {
                    let original = originals.get(index.to_string().parse::<usize>().ok()?)?;
                    let start = "#[doc(hidden)] pub type";
                    writeln!(self.types, "{start} {name} = super::originals::{original};").ok()?;
                    let builder = format!("super::originals::builders::{original}Builder");
                    writeln!(self.builders, "{start} {name}Builder = {builder};").ok()?;
                }
                TokenTree::Group(longer) => {
                    self.add(&name, longer.stream().into_iter(), originals)?
                }
            }
        }
        Some(())
    }
}
