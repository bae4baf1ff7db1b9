use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::{code, error, group, respan};

pub(crate) fn expand(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let body = match (arguments.into_iter().next(), async_name(function.clone())) {
        (Some(argument), _) => error(argument.span(), "`#[pulumi::main]` takes no arguments"),
        (None, None) => error(
            Span::call_site(),
            "`#[pulumi::main]` goes on `async fn main(ctx: Context) -> Result<()>`",
        ),
        (None, Some(name)) => {
            let call = respan(code("::pulumi::internal::main"), name.span());
            let call = [function, call, group(Delimiter::Parenthesis, [name.into()])];
            call.into_iter().collect()
        }
    };
    let signature = respan(
        code("fn main() -> ::std::process::ExitCode"),
        Span::call_site(),
    );
    [signature, group(Delimiter::Brace, [body])]
        .into_iter()
        .collect()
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
