//! The code for a derived struct.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Ident, Result};

use crate::attributes::{doc_attributes, docs, option};
use crate::builder;
use crate::model::{Field, Role, Struct};

pub fn expand(input: &DeriveInput, role: Role) -> Result<TokenStream> {
    let model = Struct::parse(input, role)?;
    let own = match role {
        Role::Object => builder::expand(&model),
        Role::Config => TokenStream::new(),
        Role::Outputs => outputs(&model),
        Role::Component => [outputs(&model), component(&model)?].into_iter().collect(),
    };
    let (structured, view) = (structured(&model), view(&model));
    Ok(quote!(#structured #view #own))
}

/// Makes a type an input, and the result of an `apply`.
pub fn as_input(name: &Ident) -> TokenStream {
    quote! {
        #[diagnostic::do_not_recommend]
        impl ::pulumi::sdk::Accepts<#name> for #name {}

        impl<__T: ::pulumi::sdk::Accepts<#name>> ::pulumi::OptionalInput<__T> for #name {
            type Presence = ::pulumi::sdk::Always;
            type Timing = ::pulumi::sdk::Now;

            fn into_expr(self) -> ::pulumi::sdk::Expr {
                ::pulumi::derived::Field::to_expr(&self)
            }
        }

        impl ::pulumi::IntoOutput for #name {
            type Type = Self;
        }
    }
}

fn property(field: &Field) -> TokenStream {
    let (ty, name, attributes) = (&field.input.ty, &field.wire_name, &field.attributes);
    let (docs, deprecated) = (
        docs(&field.input.attrs),
        option(attributes.deprecated.as_ref()),
    );
    let recorded = !attributes.unrecorded;
    let secret = match attributes.secret {
        true => quote_spanned!(ty.span()=> <#ty as ::pulumi::derived::Hideable>::SECRET),
        false => quote!(false),
    };
    let bare = quote!(::pulumi::derived::Bare<#ty>);
    let default = option(attributes.default.as_ref().map(|value| {
        let value = match value {
            Some(value) => quote!(#value),
            None => quote_spanned!(ty.span()=> <#bare as ::core::default::Default>::default()),
        };
        quote!(|| ::pulumi::OptionalInput::<#bare>::into_expr(#value))
    }));
    quote! {
        ::pulumi::derived::Property {
            name: #name,
            docs: #docs,
            deprecated: #deprecated,
            ty: <#ty as ::pulumi::derived::Field>::shape,
            secret: #secret,
            recorded: #recorded,
            default: #default,
            reread: ::pulumi::derived::reread::<#ty>,
        }
    }
}

fn structured(model: &Struct) -> TokenStream {
    let name = &model.input.ident;
    let (text, docs) = (name.unraw().to_string(), docs(&model.input.attrs));
    let token = option(model.attributes.token.as_ref());
    let properties = model.fields.iter().map(property);
    let idents: Vec<_> = model.fields.iter().map(|field| field.ident).collect();
    let positions = 0..idents.len();
    let locals: Vec<_> = positions
        .clone()
        .map(|n| format_ident!("__field{n}"))
        .collect();
    let as_input = as_input(name);
    quote! {
        impl ::pulumi::Structured for #name {
            const RECORD: &'static ::pulumi::derived::Record = &::pulumi::derived::Record {
                module: ::core::module_path!(),
                name: #text,
                token: #token,
                docs: #docs,
                properties: &[#(#properties),*],
            };

            fn from_fields(__fields: &mut ::pulumi::derived::Fields<'_>) -> ::core::option::Option<Self> {
                #(let #locals = __fields.take(#positions);)*
                ::core::option::Option::Some(Self { #(#idents: #locals?),* })
            }

            fn to_fields(&self) -> ::std::vec::Vec<::pulumi::sdk::Expr> {
                ::std::vec![#(::pulumi::derived::Field::to_expr(&self.#idents)),*]
            }
        }

        impl ::pulumi::derived::Field for #name {
            type Type = Self;
            type Timing = ::pulumi::sdk::Now;

            fn from_given(__given: ::pulumi::derived::Given<'_>) -> ::core::option::Option<Self> {
                __given.object()
            }

            fn to_expr(&self) -> ::pulumi::sdk::Expr {
                ::pulumi::derived::to_expr(self)
            }
        }

        #as_input
    }
}

/// The getters that an output of the struct has, and a path into it.
fn view(model: &Struct) -> TokenStream {
    let (name, vis) = (&model.input.ident, &model.input.vis);
    let view = format_ident!("{name}Getters");
    let getters = model.fields.iter().map(|field| {
        let (ident, key, ty) = (field.ident, &field.wire_name, &field.input.ty);
        let docs = doc_attributes(&field.input.attrs);
        quote! {
            #(#docs)*
            #vis fn #ident(&self) -> ::pulumi::Get<__M, ::pulumi::derived::Bare<#ty>> {
                self.0.get(#key)
            }
        }
    });
    quote! {
        const _: () = {
            #[doc(hidden)]
            #vis struct #view<__M>(__M);

            #[allow(dead_code, missing_docs, private_interfaces, clippy::all)]
            impl<__M: ::pulumi::sdk::Mode> #view<__M> {
                #(#getters)*
            }

            impl ::pulumi::Type for #name {
                type As<__M: ::pulumi::sdk::Mode> = #view<__M>;
                type Present = Self;
                type Presence = ::pulumi::sdk::Always;

                fn view<__M: ::pulumi::sdk::Mode>(__mode: __M) -> #view<__M> {
                    #view(__mode)
                }

                fn mode<__M: ::pulumi::sdk::Mode>(__view: &#view<__M>) -> &__M {
                    &__view.0
                }

                fn read(__plain: ::pulumi::sdk::Plain) -> ::core::result::Result<Self, ::pulumi::sdk::Failure> {
                    ::pulumi::derived::from_plain(__plain)
                }

                fn ty() -> ::pulumi::derived::Ty {
                    ::pulumi::derived::Ty::Object(<Self as ::pulumi::Structured>::RECORD)
                }
            }
        };
    }
}

fn outputs(model: &Struct) -> TokenStream {
    let name = &model.input.ident;
    let fields = model.fields.iter().enumerate().map(|(position, field)| {
        let (ident, ty) = (field.ident, &field.input.ty);
        quote!(#ident: <#ty as ::pulumi::derived::OutputField>::from_source(__source(#position)))
    });
    quote! {
        impl ::pulumi::Outputs for #name {
            fn from_sources(__source: &dyn ::core::ops::Fn(::core::primitive::usize) -> ::pulumi::derived::Source) -> Self {
                Self { #(#fields),* }
            }
        }
    }
}

fn component(model: &Struct) -> Result<TokenStream> {
    let (name, vis, aliases) = (
        &model.input.ident,
        &model.input.vis,
        &model.attributes.aliases,
    );
    let token = model.attributes.token.as_ref().ok_or_else(|| {
        let message = format!("a component needs `#[pulumi(token = \"package:index:{name}\")]`");
        Error::new_spanned(name, message)
    })?;
    let getters = model.fields.iter().map(|field| {
        let (ident, ty) = (field.ident, &field.input.ty);
        let docs = doc_attributes(&field.input.attrs);
        quote! {
            #(#docs)*
            #vis fn #ident(&self) -> #ty {
                ::core::clone::Clone::clone(&self.#ident)
            }
        }
    });
    Ok(quote! {
        impl ::pulumi::derived::ComponentType for #name {
            const TOKEN: &'static ::core::primitive::str = #token;
            const ALIASES: &'static [&'static ::core::primitive::str] = &[#(#aliases),*];

            fn methods() -> &'static [::pulumi::derived::Method] {
                #[allow(unused_imports)]
                use ::pulumi::derived::NoMethods as _;
                Self::__PULUMI_METHODS
            }
        }

        #[allow(dead_code, missing_docs, private_interfaces, clippy::all)]
        impl #name {
            /// Starts a component of this type. Set its arguments, and then call `register`.
            #[track_caller]
            #vis fn builder() -> <<Self as ::pulumi::Construct>::Args as ::pulumi::Object>::Builder<Self> {
                <<Self as ::pulumi::Construct>::Args as ::pulumi::Object>::start(#token)
            }

            #(#getters)*
        }
    })
}
