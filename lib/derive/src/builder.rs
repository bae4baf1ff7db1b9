//! Writes the builder of an `Object`. As in an SDK, its type has an item for each required field: `Set`, or
//! an empty type named after the field, which the compiler's message then quotes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::attributes::doc_attributes;
use crate::model::{Field, Struct};

/// The runtime knows tuples of up to this many items.
const WIDEST_TUPLE: usize = 12;

fn tuple(items: Vec<TokenStream>) -> TokenStream {
    match items.len() > WIDEST_TUPLE {
        true => tuple(
            items
                .chunks(WIDEST_TUPLE)
                .map(|part| tuple(part.into()))
                .collect(),
        ),
        false => quote!((#(#items,)*)),
    }
}

pub fn expand(model: &Struct) -> TokenStream {
    let (name, vis) = (&model.input.ident, &model.input.vis);
    let (builder, markers) = (format_ident!("{name}Builder"), format_ident!("__{name}"));
    let required = model.fields.iter().filter(|field| field.is_required());
    let required: Vec<_> = required.map(|field| field.ident).collect();
    let states: Vec<_> = (0..required.len())
        .map(|n| format_ident!("__S{n}"))
        .collect();
    let set = quote!(::pulumi::sdk::Set);
    let state_after = |given: Option<&syn::Ident>| {
        let item = |(field, state): (&&syn::Ident, &syn::Ident)| match given == Some(field) {
            true => set.clone(),
            false => quote!(#state),
        };
        tuple(required.iter().zip(&states).map(item).collect())
    };
    let setters = model.fields.iter().map(|field @ Field { ident, ty, .. }| {
        let (docs, next) = (doc_attributes(&field.input.attrs), state_after(Some(ident)));
        let input = match field.is_required() {
            true => quote!(Argument),
            false => quote!(OptionalArgument),
        };
        let secret = field.attributes.has("secret");
        let set = match &field.key {
            Some(key) => quote!(set(self.0, #key, #secret, value.into_argument())),
            None => quote!(set_flattened::<#ty, _, _, _>(self.0, value.into_argument())),
        };
        quote! {
            #(#docs)*
            #vis fn #ident(self, value: impl ::pulumi::derived::#input<#ty>) -> #builder<#next, __C> {
                #builder(::pulumi::derived::#set)
            }
        }
    });
    let state = state_after(None);
    let missing = tuple(
        required
            .iter()
            .map(|field| quote!(#markers::#field))
            .collect(),
    );
    let complete = tuple(vec![set.clone(); required.len()]);
    let docs = format!("The fields of a new [`{name}`].");
    quote! {
        #[doc(hidden)]
        #[allow(nonstandard_style, unreachable_pub)]
        mod #markers {
            #(pub enum #required {})*
        }

        ::pulumi::derived::builder! {
            #[doc = #docs]
            #vis #builder for #name, missing: #missing, complete: #complete
        }

        #[allow(dead_code, missing_docs, private_bounds, clippy::all)]
        impl<#(#states,)* __C> #builder<#state, __C> {
            #(#setters)*
        }

        #[allow(dead_code)]
        impl #name {
            /// Starts a value of this type, to give as an input.
            #vis fn builder() -> #builder<#missing> {
                #builder(::pulumi::sdk::Bag::new(&[]))
            }
        }
    }
}
