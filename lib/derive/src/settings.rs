//! Writes the code for a service's settings: its loaders, and the builder that a program fills.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Ident, LitStr, Result, Type};

use crate::attributes::{Attributes, as_string, doc_attributes, refuse};
use crate::builder::States;
use crate::model::{inside, named_fields};

/// The types whose setters take an integer, beside their `NonZero` forms.
const INTEGERS: &str = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// A field, whose type is `Option<Secret<Vec<Item>>>` or lacks any of those wrappers.
struct Setting<'a> {
    input: &'a syn::Field,
    ident: &'a Ident,
    attributes: Attributes,
    /// The name of its environment variable.
    variable: String,
    is_option: bool,
    is_secret: bool,
    is_list: bool,
    item: &'a Type,
}

fn library() -> TokenStream {
    quote!(::pulumi_settings::__private)
}

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let fields = named_fields(input)?;
    if !input.generics.params.is_empty() {
        return refuse(&input.generics, "settings have no generics");
    }
    let prefix = Attributes::parse(&input.attrs, "prefix")?.prefix;
    prefix.iter().try_for_each(check_name)?;
    let prefix = prefix.map(|it| it.value()).unwrap_or_default();
    let mut settings = Vec::new();
    for (field, ident) in fields {
        settings.push(Setting::parse(field, ident, &prefix, &settings)?);
    }
    let (loaders, builder) = (loaders(input, &settings), builder(input, &settings));
    Ok(quote!(#loaders #builder))
}

/// Refuses a name that a shell, Lambda or Kubernetes would refuse.
fn check_name(name: &LitStr) -> Result<()> {
    let (text, is_allowed) = (name.value(), |c: char| {
        c.is_ascii_alphanumeric() || c == '_'
    });
    match text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(is_allowed) {
        true => Ok(()),
        false => refuse(
            name,
            format!(
                "{text:?} cannot name an environment variable: use an ASCII letter, and then \
                 letters, digits and `_`"
            ),
        ),
    }
}

/// Takes a wrapper off a type, and says whether it was there.
fn unwrap(ty: &mut &Type, wrapper: &str) -> bool {
    inside(ty, wrapper).map(|inner| *ty = inner).is_some()
}

/// Returns the last word of a type's path.
fn type_name(ty: &Type) -> String {
    match ty {
        Type::Group(group) => type_name(&group.elem),
        Type::Path(path) => {
            String::from_iter(path.path.segments.last().map(|it| it.ident.to_string()))
        }
        _ => String::new(),
    }
}

impl<'a> Setting<'a> {
    fn parse(
        input: &'a syn::Field,
        ident: &'a Ident,
        prefix: &str,
        earlier: &[Setting],
    ) -> Result<Setting<'a>> {
        if ident == "register" {
            let hint = "the builder has a method `register`: call the field something else, and \
                        keep its variable with `rename`";
            return refuse(ident, hint);
        }
        let attributes = Attributes::parse(&input.attrs, "rename default")?;
        let derived = format!("{prefix}{}", ident.unraw().to_string().to_ascii_uppercase());
        let name =
            (attributes.rename.clone()).unwrap_or_else(|| LitStr::new(&derived, ident.span()));
        check_name(&name)?;
        let variable = name.value();
        // Windows ignores the case of a variable's name.
        let is_same = |other: &&Setting| other.variable.eq_ignore_ascii_case(&variable);
        if let Some(Setting {
            ident, variable, ..
        }) = earlier.iter().find(is_same)
        {
            return refuse(
                name,
                format!("`{ident}` has the variable `{variable}` too: rename one"),
            );
        }

        let mut item = &input.ty;
        let wrappers = ["Option", "Secret", "Vec"];
        let [is_option, is_secret, is_list] = wrappers.map(|it| unwrap(&mut item, it));
        if wrappers.iter().any(|it| inside(item, it).is_some()) {
            let hint = "write these in the order `Option<Secret<Vec<T>>>`, each at most once";
            return refuse(&input.ty, hint);
        }
        if let Some(key) = attributes.get("default").filter(|_| is_option) {
            return refuse(
                key,
                "a field with a default is never `None`: remove the `Option`",
            );
        }
        Ok(Setting {
            input,
            ident,
            attributes,
            variable,
            is_option,
            is_secret,
            is_list,
            item,
        })
    }

    fn is_required(&self) -> bool {
        !self.is_option && !self.attributes.has("default")
    }

    /// The type of the input that its setter takes.
    fn input_type(&self) -> TokenStream {
        let name = type_name(self.item);
        let plain = name.strip_prefix("NonZero").map(str::to_lowercase);
        let item = match plain.as_ref().unwrap_or(&name).as_str() {
            _ if name == "NonZero" => quote!(::core::primitive::i64),
            name if INTEGERS.split(' ').any(|it| it == name) => quote!(::core::primitive::i64),
            "f32" | "f64" => quote!(::core::primitive::f64),
            "bool" => quote!(::core::primitive::bool),
            _ => quote!(::std::string::String),
        };
        match self.is_list {
            true => quote!(::std::vec::Vec<#item>),
            false => item,
        }
    }

    /// The body of the function that makes the field's value from `__text`, which is an `Option`.
    fn reader(&self) -> TokenStream {
        let (library, item) = (library(), self.item);
        let ok = quote!(::core::result::Result::Ok);
        let parse = match self.is_list {
            true => quote!(#library::parse_list::<#item>),
            false => quote!(#library::parse::<#item>),
        };
        let absent = match (&self.attributes.default, self.attributes.has("default")) {
            (Some(text), _) if as_string(text).is_some() => quote!(#parse(#text)?),
            (Some(value), _) => quote!(#value),
            (None, true) => quote_spanned!(item.span()=> ::core::default::Default::default()),
            _ if self.is_option => quote!(return #ok(::core::option::Option::None)),
            _ => quote!(return ::core::result::Result::Err(#library::Problem::Missing)),
        };
        let mut value = quote!(match __text {
            ::core::option::Option::Some(__text) => #parse(__text)?,
            ::core::option::Option::None => #absent,
        });
        if self.is_secret {
            value = quote!(::pulumi_settings::Secret::new(#value));
        }
        if self.is_option {
            value = quote!(::core::option::Option::Some(#value));
        }
        quote!(#ok(#value))
    }

    /// An expression for its `Variable`. `reader` names its function.
    fn describe(&self, reader: &Ident) -> TokenStream {
        let (library, name, field) = (library(), &self.variable, self.ident.unraw().to_string());
        let ty = self.item.to_token_stream().to_string().replace(' ', "");
        let (is_secret, is_required) = (self.is_secret, self.is_required());
        quote! {
            #library::Variable {
                name: #name, field: #field, ty: #ty, is_secret: #is_secret, is_required: #is_required,
                check: |__text| Self::#reader(__text).map(::core::mem::drop),
            }
        }
    }
}

/// The service's side.
fn loaders(input: &DeriveInput, settings: &[Setting]) -> TokenStream {
    let (library, name, vis) = (library(), &input.ident, &input.vis);
    let positions = Vec::from_iter(0..settings.len());
    let readers = Vec::from_iter(positions.iter().map(|it| format_ident!("__read{it}")));
    let locals = Vec::from_iter(positions.iter().map(|it| format_ident!("__field{it}")));
    let variables = (settings.iter().zip(&readers)).map(|(it, reader)| it.describe(reader));
    let idents = settings.iter().map(|it| it.ident);
    let types = settings.iter().map(|it| &it.input.ty);
    let bodies = settings.iter().map(Setting::reader);
    let result = quote!(::core::result::Result<Self, ::pulumi_settings::Error>);
    let text = quote!(impl ::core::convert::AsRef<::std::ffi::OsStr>);
    quote! {
        #[allow(dead_code, unused_mut, clippy::all)]
        impl #name {
            const __VARIABLES: &'static [#library::Variable] = &[#(#variables),*];

            #(
                fn #readers(
                    __text: ::core::option::Option<&::core::primitive::str>,
                ) -> ::core::result::Result<#types, #library::Problem> {
                    #bodies
                }
            )*

            fn __load(mut __loader: #library::Loader) -> #result {
                #(let #locals = __loader.field(&Self::__VARIABLES[#positions], Self::#readers);)*
                let __all = move || ::core::option::Option::Some(Self { #(#idents: #locals?),* });
                __all().ok_or_else(|| __loader.into_error())
            }

            /// Loads the settings from the process's environment.
            ///
            /// # Errors
            /// One error lists every variable that is missing or invalid.
            #vis fn from_env() -> #result {
                Self::__load(#library::Loader::from_env())
            }

            /// Loads the settings from these names and values. Of two with one name, the later counts.
            ///
            /// # Errors
            /// One error lists every variable that is missing or invalid.
            #vis fn from_vars(variables: impl ::core::iter::IntoIterator<Item = (#text, #text)>) -> #result {
                Self::__load(#library::Loader::from_vars(variables))
            }
        }
    }
}

/// The program's side. `__P` is its `Context`, which the crate of settings cannot name.
fn builder(input: &DeriveInput, settings: &[Setting]) -> TokenStream {
    let (library, name, vis) = (library(), &input.ident, &input.vis);
    let builder = format_ident!("{name}Builder");
    let required = settings.iter().filter(|it| it.is_required());
    let states = States::new(name, required.map(|it| it.ident), quote!(#library::Set));
    let setters = settings.iter().enumerate().map(|(position, setting)| {
        let (ident, docs) = (setting.ident, doc_attributes(&setting.input.attrs));
        let (ty, next) = (setting.input_type(), states.after(Some(ident)));
        let takes = match setting.is_required() {
            true => quote!(Takes),
            false => quote!(TakesOptional),
        };
        quote! {
            #(#docs)*
            #vis fn #ident<__V>(self, value: __V) -> #builder<#next, __P>
            where
                __P: #library::#takes<__V, #ty>,
            {
                let __set = <__P as #library::TakesOptional<__V, #ty>>::set;
                #builder(__set(self.0, &#name::__VARIABLES[#position], value), ::core::marker::PhantomData)
            }
        }
    });
    let (markers, parameters) = (states.markers(), &states.parameters);
    let (state, missing) = (states.after(None), states.missing());
    let docs = format!("The values that a Pulumi program gives to the fields of [`{name}`].");
    quote! {
        #markers

        #[doc = #docs]
        #[must_use = "call `.register(&ctx, name)` to get the environment variables"]
        #vis struct #builder<__S, __P: #library::Program>(
            __P::Inputs,
            ::core::marker::PhantomData<fn() -> __S>,
        );

        #[allow(dead_code)]
        impl #name {
            /// Starts the settings in a Pulumi program. Set each field, and then call `register`.
            #vis fn builder<__P: #library::Program>() -> #builder<#missing, __P>
            where
                #library::Runtime: #library::Linked<__P>,
            {
                #builder(<__P as #library::Program>::start(), ::core::marker::PhantomData)
            }
        }

        #[allow(dead_code, missing_docs, clippy::all)]
        impl<#(#parameters,)* __P: #library::Program> #builder<#state, __P> {
            #(#setters)*

            /// Returns the environment variables, and records them in the stack for `cargo pulumi run`.
            /// `name` is usually that of the service's binary.
            #[track_caller]
            #vis fn register(
                self,
                ctx: &__P,
                name: impl ::core::convert::AsRef<::core::primitive::str>,
            ) -> <__P as #library::Program>::Environment
            where
                #(#parameters: #library::Given<#name>,)*
            {
                #library::Program::register(ctx, name.as_ref(), #name::__VARIABLES, self.0)
            }
        }

        impl<__S, __P: #library::Program> ::core::clone::Clone for #builder<__S, __P> {
            fn clone(&self) -> Self {
                #builder(::core::clone::Clone::clone(&self.0), ::core::marker::PhantomData)
            }
        }

        impl<__S, __P: #library::Program> ::core::fmt::Debug for #builder<__S, __P> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.0, f)
            }
        }
    }
}
