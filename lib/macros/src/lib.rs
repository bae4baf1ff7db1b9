//! These are the procedural macros of Rust for Pulumi. Use them through the `pulumi` crate.
//!
//! Every program compiles this crate, so it must never depend on `syn` or `quote`: they would cost
//! a cold build more than the whole runtime does.

mod aliases;
mod entry;
mod format;
mod new;

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

/// Makes `async fn main(ctx: Context) -> Result<()>` the entry point of a Pulumi program.
///
/// The function may return any error that `?` can convert, such as `anyhow::Error`. It runs on a
/// single-threaded Tokio runtime, so libraries that need Tokio work in it.
///
/// In the program's unit tests, `main` stays an async function of a context, for `pulumi_testing`
/// to run.
#[proc_macro_attribute]
pub fn main(arguments: TokenStream, function: TokenStream) -> TokenStream {
    entry::expand(arguments, function)
}

/// Defines the modules `types` and `builders`, with aliases of the objects in `originals`.
///
/// It takes those objects' names, and then a tree of aliases, each with the index of its object.
/// `[Rule Match] Wall = 0 { Host = 1 }` makes `Wall` an alias of `Rule`, and `WallHost` of `Match`.
#[doc(hidden)]
#[proc_macro]
pub fn aliases(input: TokenStream) -> TokenStream {
    aliases::expand(input)
}

/// Does the second half of `pulumi::format!`, which has already split its arguments.
#[doc(hidden)]
#[proc_macro]
pub fn format_parts(input: TokenStream) -> TokenStream {
    format::expand(input)
}

/// Makes a builder from a literal, in which nested objects need no type names.
///
/// ```text
/// let web = new!(Deployment {
///     spec: {
///         replicas,
///         selector: { match_labels: LABELS },
///         template: {
///             metadata: { labels: LABELS },
///             spec: { containers: [{ name: "web", image, ports: [{ container_port: 80 }] }] },
///         },
///     },
/// })
/// .register(&ctx, "web");
/// ```
///
/// Each field calls the setter of its name, and takes whatever that takes. The expressions are
/// evaluated once each, in order, after any `..base`. Before the braces stands a type that has a
/// `builder()`, or a call that gives a builder: `new!(get_ami() { … })`.
///
/// | A field's value | Meaning |
/// |---|---|
/// | `{ name: "web", image }` | An object. Methods of its builder may follow the braces. |
/// | `{ name: "web", ..base }` | An object that starts from a clone of the builder `base`. |
/// | `_::Card { digits }` | An object that is this member of a union, if several are objects. |
/// | `{ "team": "web", (key): value, ..base }` | A map, or an object of no particular type. |
/// | `[a, { … }, for x in xs => { … }]` | A list, whose items need not be of one Rust type. |
/// | anything else | A Rust expression. |
#[proc_macro]
pub fn new(literal: TokenStream) -> TokenStream {
    new::expand(literal)
}

/// Parses a fixed piece of code, whose local names the caller's cannot clash with.
fn code(text: &str) -> TokenStream {
    let tokens: TokenStream = text.parse().expect("the macro's own code is valid");
    respan(tokens, Span::mixed_site())
}

fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let each = |mut token: TokenTree| {
        if let TokenTree::Group(inner) = &token {
            token = Group::new(inner.delimiter(), respan(inner.stream(), span)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(each).collect()
}

fn group(delimiter: Delimiter, parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    TokenTree::from(Group::new(delimiter, parts.into_iter().collect())).into()
}

fn error(span: Span, message: &str) -> TokenStream {
    let message = Literal::string(message);
    respan(
        code(&format!("::core::compile_error! {{ {message} }}")),
        span,
    )
}
