//! Writes the code for a struct of a provider.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::attributes::{as_string, option};
use crate::model::{Field, Role, Struct};

pub fn expand(model: &Struct) -> TokenStream {
    let (name, runtime) = (&model.input.ident, Role::Provider.runtime());
    let object = quote!(::pulumi_provider::Object);
    let items = reading_items(model);
    let (pattern, writes) = (model.literal(&model.locals()), writes(model));
    let mut constants = Vec::new();
    for field @ Field { ident, key, .. } in &model.fields {
        let constant = format_ident!("{}", ident.unraw().to_string().to_uppercase());
        let (vis, inner, step) = (
            &field.input.vis,
            field.without_option(),
            option(key.as_ref()),
        );
        let docs = format!("Names the field `{}`.", ident.unraw());
        constants.push(quote! {
            #[doc = #docs]
            #vis const #constant: ::pulumi_provider::Field<Self, #inner> = #runtime::field(#step);
        });
    }
    quote! {
        #[allow(dead_code, clippy::all)]
        const _: () = {
            impl #name { #(#constants)* }

            impl #object for #name {
                #items

                fn write(&self, __properties: &mut ::pulumi_provider::Properties) -> #runtime::Converted<()> {
                    let #pattern = self;
                    #writes
                    ::core::result::Result::Ok(())
                }
            }

            impl ::pulumi_provider::Property for #name {
                type Plain = ::pulumi_provider::Value;

                fn shape() -> #runtime::Shape {
                    #runtime::Shape::Object(<Self as #object>::object_shape)
                }

                fn encode(&self) -> #runtime::Converted<::pulumi_provider::Value> {
                    #runtime::encode_object(self)
                }

                fn decode(__value: ::pulumi_provider::Value) -> #runtime::Converted<Self> {
                    #runtime::decode_object(__value)
                }
            }
        };
    }
}

/// The functions that describe and read a struct or a variant.
pub fn reading_items(model: &Struct) -> TokenStream {
    let (name, runtime) = (&model.input.ident, Role::Provider.runtime());
    let object = quote!(::pulumi_provider::Object);
    let own_rule = model.attributes.check.as_ref().map(|it| rule(name, it));
    let (shape, own_trait) = (
        model.shape(&object, members, own_rule),
        model.own_trait(&object),
    );
    let read = |Field { ty, key, .. }: &Field| match key {
        Some(key) => {
            quote!(#runtime::take::<#ty>(<Self as #own_trait>::object_shape(), __properties, #key)?)
        }
        None => quote!(<#ty as #object>::take(__properties)?),
    };
    let this = model.literal(&Vec::from_iter(model.fields.iter().map(read)));
    quote! {
        #shape

        fn take(__properties: &mut ::pulumi_provider::Properties) -> #runtime::Converted<Self> {
            ::core::result::Result::Ok(#this)
        }
    }
}

/// Statements that write a struct or a variant to `__properties`, from references in its locals.
pub fn writes(model: &Struct) -> TokenStream {
    let runtime = Role::Provider.runtime();
    let tag =
        (model.tag()).map(|(tag, value)| quote!(__properties.insert(#tag.into(), #value.into());));
    let fields = model.fields.iter().zip(model.locals());
    let writes = fields.map(|(Field { ty, key, .. }, local)| match key {
        Some(key) => quote!(#runtime::put::<#ty>(__properties, #key, #local)?;),
        None => quote!(<#ty as ::pulumi_provider::Object>::write(#local, __properties)?;),
    });
    quote!(#tag #(#writes)*)
}

/// The members of a field's shape that depend on its Rust type.
fn members(field: &Field) -> TokenStream {
    let (ty, attributes, runtime) = (
        field.without_option(),
        &field.attributes,
        Role::Provider.runtime(),
    );
    let default = option(attributes.get("default").map(|key| {
        let value = match &attributes.default {
            None => quote_spanned!(key.span()=> <#ty as ::core::default::Default>::default()),
            Some(text) if as_string(text).is_some() => {
                quote_spanned!(text.span()=> <#ty as ::core::convert::From<&str>>::from(#text))
            }
            Some(value) => quote!(#value),
        };
        quote!(|| #runtime::default_value::<#ty>(#value))
    }));
    let auto_name = option(attributes.has("auto_name").then(|| {
        let longest = attributes.longest_name.as_ref();
        let longest = longest.map_or(quote!(usize::MAX), ToTokens::to_token_stream);
        quote!(<#ty as #runtime::Name>::longest(#longest))
    }));
    let rule = option(attributes.check.as_ref().map(|it| rule(ty, it)));
    let secret = attributes.has("secret").then(|| quote!(secret: true,));
    let unordered =
        (attributes.get("unordered")).map(|key| quote!(#key: <#ty as #runtime::List>::IS_LIST,));
    quote!(default: #default, auto_name: #auto_name, rule: #rule, #secret #unordered)
}

/// Calls `function` inside a closure, so that `&String` coerces to a parameter of `&str`.
fn rule(ty: impl ToTokens, function: &Expr) -> TokenStream {
    let runtime = Role::Provider.runtime();
    quote_spanned! {function.span()=>
        (|value| #runtime::apply_rule::<#ty>(value, |value| (#function)(value))) as #runtime::Rule
    }
}
