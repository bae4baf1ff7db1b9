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
    let signature = "(ctx: ::pulumi::Context) -> ::pulumi::Result<()>";
    let braced = |parts: &[TokenStream]| group(Delimiter::Brace, parts.to_vec());
    let methods = braced(&[
        code("#[cfg(test)] #[allow(dead_code)] async fn run"),
        code(signature),
        braced(&[name, code("(ctx).await?; ::core::result::Result::Ok(())")]),
        code("#[cfg(not(test))] fn start() -> ::std::process::ExitCode"),
        braced(&[start, argument]),
    ]);
    TokenStream::from_iter([
        // The function stands once, since rust-analyzer completes in only one copy. In this block
        // it keeps its name, and the methods let it be called from outside.
        code("#[allow(dead_code)] enum __PulumiProgram {} const _: () ="),
        braced(&[function, code("impl __PulumiProgram"), methods]),
        // The test harness has an entry point of its own, so there `main` is the program.
        here("; #[cfg(test)] #[allow(dead_code)] async fn main"),
        code(signature),
        code("{ __PulumiProgram::run(ctx).await }"),
        here("#[cfg(not(test))]"),
        entry,
        code("{ __PulumiProgram::start() }"),
    ])
}

/// Returns the name that follows `async fn`.
fn async_name(function: TokenStream) -> Option<TokenTree> {
    let is = |token: &TokenTree, word: &str| matches!(token, TokenTree::Ident(ident) if ident.to_string() == word);
    let mut rest = function
        .into_iter()
        .skip_while(|token| !is(token, "async"))
        .skip(1);
    rest.next().filter(|token| is(token, "fn")).and(rest.next())
}
