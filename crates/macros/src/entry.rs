use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::{code, error, group, respan};

pub(crate) fn expand(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let name = match (arguments.into_iter().next(), async_name(function.clone())) {
        (Some(argument), _) => Err(error(
            argument.span(),
            "`#[pulumi::main]` takes no arguments",
        )),
        (None, name) => name.ok_or_else(|| {
            let usage = "`#[pulumi::main]` goes on `async fn main(ctx: Context) -> Result<()>`";
            error(Span::call_site(), usage)
        }),
    };
    let here = |text| respan(code(text), Span::call_site());
    let entry = here("fn main() -> ::std::process::ExitCode");
    let name = match name {
        Ok(name) => name,
        Err(error) => return TokenStream::from_iter([entry, group(Delimiter::Brace, [error])]),
    };
    let start = respan(code("::pulumi::internal::main"), name.span());
    let name = TokenStream::from(name);
    let argument = group(Delimiter::Parenthesis, [name.clone()]);
    TokenStream::from_iter([
        // The test harness has an entry point of its own, so there `main` is the program.
        // This copy comes first: rust-analyzer turns `test` on, and completes only in the first.
        here("#[cfg(test)] #[allow(dead_code)] async fn main"),
        code("(ctx: ::pulumi::Context) -> ::pulumi::Result<()>"),
        group(
            Delimiter::Brace,
            [
                function.clone(),
                name,
                code("(ctx).await?; ::core::result::Result::Ok(())"),
            ],
        ),
        here("#[cfg(not(test))]"),
        entry,
        group(Delimiter::Brace, [function, start, argument]),
    ])
}

/// The name that follows `async fn`.
fn async_name(function: TokenStream) -> Option<TokenTree> {
    let is = |token: &TokenTree, word: &str| matches!(token, TokenTree::Ident(ident) if ident.to_string() == word);
    let mut rest = function
        .into_iter()
        .skip_while(|token| !is(token, "async"))
        .skip(1);
    rest.next().filter(|token| is(token, "fn")).and(rest.next())
}
