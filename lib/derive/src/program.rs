//! Writes the code for a struct of a program: arguments, config, outputs or a component.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, LitStr, Result};

use crate::attributes::{doc_attributes, option, refuse, token};
use crate::builder;
use crate::model::{Field, Role, Struct, inside};

pub fn expand(model: &Struct) -> Result<TokenStream> {
    let own = match model.role {
        Role::Object => builder::expand(model),
        Role::Outputs => outputs(model),
        Role::Component => [outputs(model), component(model)?].into_iter().collect(),
        _ => TokenStream::new(),
    };
    let (structured, getters) = (structured(model), getters(model));
    Ok(quote!(#structured #getters #own))
}

/// Lets a struct or an enum be a field, an input, and the value of an output. `view` is the items of
/// `Type` that concern getters, and the rest are the bodies of three functions.
pub fn value_impls(
    name: &Ident,
    view: TokenStream,
    [shape, from_given, to_expr]: [TokenStream; 3],
) -> TokenStream {
    quote! {
        impl ::pulumi::Type for #name {
            #view

            fn read(__plain: ::pulumi::sdk::Plain) -> ::core::result::Result<Self, ::pulumi::sdk::Failure> {
                ::pulumi::derived::from_plain(__plain)
            }

            fn ty() -> ::pulumi::derived::Shape { #shape }
        }

        impl ::pulumi::derived::Field for #name {
            type Type = Self;
            type Timing = ::pulumi::sdk::Now;

            fn from_given(__given: ::pulumi::derived::Given<'_>) -> ::core::option::Option<Self> { #from_given }
            fn to_expr(&self) -> ::pulumi::sdk::Expr { #to_expr }
        }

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

/// The members of a field's shape that depend on its Rust type.
fn members(field: &Field, own_trait: &TokenStream) -> TokenStream {
    let (ty, key, attributes) = (field.ty, &field.key, &field.attributes);
    let secret = attributes.has("secret");
    let secret = secret.then(|| quote!(secret: <#ty as ::pulumi::derived::SecretField>::SECRET,));
    let default = attributes.has("default");
    let default = option(default.then(
        || quote!(|| ::pulumi::derived::default_value(<Self as #own_trait>::default_of(#key))),
    ));
    quote!(default: #default, #secret)
}

/// Runs an author's `check` on `__it`, which is the field `key` or else the struct.
fn run_check(check: &Expr, key: Option<&LitStr>) -> TokenStream {
    let key = option(key);
    quote!(if let ::core::result::Result::Err(__why) = (#check)(__it) { __fields.fail(#key, &__why); })
}

fn structured(model: &Struct) -> TokenStream {
    let (name, items) = (&model.input.ident, reading_items(model));
    let (pattern, fields) = (model.literal(&model.locals()), field_exprs(model));
    quote! {
        #[allow(unused_mut, clippy::all)]
        impl ::pulumi::Structured for #name {
            #items

            fn to_fields(&self) -> ::std::vec::Vec<::pulumi::sdk::Expr> {
                let #pattern = self;
                #fields
            }
        }
    }
}

/// An expression for the fields of a struct or a variant as inputs, from references in its locals.
pub fn field_exprs(model: &Struct) -> TokenStream {
    let tag = (model.tag()).map(|(_, value)| quote!(::pulumi::Value::from(#value).into()));
    let fields = model.fields.iter().zip(model.locals());
    let writes = fields.map(|(Field { ty, key, .. }, local)| match key {
        Some(_) => quote!(__all.push(<#ty as ::pulumi::derived::Field>::to_expr(#local));),
        None => quote!(__all.extend(<#ty as ::pulumi::Structured>::to_fields(#local));),
    });
    quote!({
        #[allow(unused_mut)]
        let mut __all: ::std::vec::Vec<::pulumi::sdk::Expr> = ::std::vec![#tag];
        #(#writes)*
        __all
    })
}

/// The functions that describe and read a struct or a variant.
pub fn reading_items(model: &Struct) -> TokenStream {
    let structured = quote!(::pulumi::Structured);
    let own_trait = model.own_trait(&structured);
    let shape = model.shape(&structured, |field| members(field, &own_trait), None);
    let (mut reads, mut values) = (Vec::new(), Vec::new());
    let (mut defaults, mut flattened) = (Vec::new(), Vec::new());
    for (field @ Field { ty, key, .. }, local) in model.fields.iter().zip(model.locals()) {
        let attributes = &field.attributes;
        values.push(quote!(#local?));
        let Some(key) = key else {
            reads.push(quote!(let #local = <#ty as #structured>::from_fields(__fields);));
            flattened.push(ty);
            continue;
        };
        reads.push(quote!(let #local = __fields.take::<#ty>(#key);));
        if let Some(check) = &attributes.check {
            let present = inside(ty, "Option").map_or(quote!(__it), |_| option(Some(quote!(__it))));
            let check = run_check(check, Some(key));
            reads.push(quote!(if let ::core::option::Option::Some(#present) = &#local { #check }));
        }
        if attributes.has("default") {
            let plain = quote!(::pulumi::derived::ValueOf<#ty>);
            let value = match &attributes.default {
                Some(value) => quote!(#value),
                None => quote_spanned!(ty.span()=> <#plain as ::core::default::Default>::default()),
            };
            let value = option(Some(
                quote!(::pulumi::OptionalInput::<#plain>::into_expr(#value)),
            ));
            defaults.push(quote!(#key => #value,));
        }
    }
    let check = (model.attributes.check.as_ref()).map(|check| run_check(check, None));
    let this = model.literal(&values);
    quote! {
        #shape

        fn default_of(__key: &::core::primitive::str) -> ::core::option::Option<::pulumi::sdk::Expr> {
            match __key {
                #(#defaults)*
                _ => ::core::option::Option::None #(.or_else(|| <#flattened as #structured>::default_of(__key)))*,
            }
        }

        fn from_fields(__fields: &mut ::pulumi::derived::Fields<'_>) -> ::core::option::Option<Self> {
            #(#reads)*
            let __this = #this;
            let __it = &__this;
            #check
            ::core::option::Option::Some(__this)
        }
    }
}

/// The getters of an output of the struct, and of a path into it.
fn getters(model: &Struct) -> TokenStream {
    let (name, vis) = (&model.input.ident, &model.input.vis);
    let view = format_ident!("{name}Getters");
    let getters = model.fields.iter().map(|field| {
        let (ident, ty, docs) = (field.ident, field.ty, doc_attributes(&field.input.attrs));
        let rest = match &field.key {
            Some(key) => quote!(::pulumi::Get<__M, ::pulumi::derived::ValueOf<#ty>> { self.0.get(#key) }),
            None => quote!(<#ty as ::pulumi::Type>::As<__M> { <#ty as ::pulumi::Type>::view(self.0.clone()) }),
        };
        quote!(#(#docs)* #vis fn #ident(&self) -> #rest)
    });
    let items = quote! {
        type As<__M: ::pulumi::sdk::Mode> = #view<__M>;
        type Present = Self;
        type Presence = ::pulumi::sdk::Always;

        fn view<__M: ::pulumi::sdk::Mode>(__mode: __M) -> #view<__M> { #view(__mode) }
        fn mode<__M: ::pulumi::sdk::Mode>(__view: &#view<__M>) -> &__M { &__view.0 }
    };
    let shape = quote!(::pulumi::derived::Shape::Object(
        <Self as ::pulumi::Structured>::object_shape
    ));
    let bodies = [
        shape,
        quote!(__given.object()),
        quote!(::pulumi::derived::to_expr(self)),
    ];
    let impls = value_impls(name, items, bodies);
    quote! {
        const _: () = {
            #[doc(hidden)]
            #vis struct #view<__M>(__M);

            #[allow(dead_code, missing_docs, private_interfaces, clippy::all)]
            impl<__M: ::pulumi::sdk::Mode> #view<__M> {
                #(#getters)*
            }

            impl ::pulumi::derived::RefuseMap for #view<::pulumi::sdk::Lifted> {}

            #impls
        };
    }
}

fn outputs(model: &Struct) -> TokenStream {
    let name = &model.input.ident;
    let fields = model
        .fields
        .iter()
        .map(|Field { ident, ty, key, .. }| match key {
            Some(_) => {
                quote!(#ident: <#ty as ::pulumi::derived::OutputField>::from_source(__next()))
            }
            None => quote!(#ident: <#ty as ::pulumi::Outputs>::from_sequence(__next)),
        });
    quote! {
        impl ::pulumi::Outputs for #name {
            fn from_sequence(__next: &mut dyn ::core::ops::FnMut() -> ::pulumi::derived::Source) -> Self {
                Self { #(#fields),* }
            }
        }
    }
}

fn component(model: &Struct) -> Result<TokenStream> {
    let (name, vis) = (&model.input.ident, &model.input.vis);
    let Some(given) = &model.attributes.token else {
        return refuse(
            name,
            format!("a component needs `#[pulumi(token = \"package:index:{name}\")]`"),
        );
    };
    let (token, aliases) = (token(given.clone(), 3)?, &model.attributes.aliases);
    let getters = model.fields.iter().map(|field| {
        let (ident, ty, docs) = (field.ident, field.ty, doc_attributes(&field.input.attrs));
        let rest = match &field.key {
            Some(_) => quote!(#ty { ::core::clone::Clone::clone(&self.#ident) }),
            None => quote!(&#ty { &self.#ident }),
        };
        quote!(#(#docs)* #vis fn #ident(&self) -> #rest)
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
