//! Writes the builder of an `Object`. As in an SDK, its type has an item for each required field: `Set`, or
//! an empty type named after the field, which the compiler's message then quotes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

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

/// The type parameters by which a builder tracks its required fields.
pub struct States<'a> {
    required: Vec<&'a Ident>,
    /// One for each required field.
    pub parameters: Vec<Ident>,
    /// The module of the types that are named after those fields.
    module: Ident,
    /// The state of a field that has been given.
    set: TokenStream,
}

impl<'a> States<'a> {
    pub fn new(of: &Ident, required: impl Iterator<Item = &'a Ident>, set: TokenStream) -> Self {
        let required = Vec::from_iter(required);
        let parameters = (0..required.len()).map(|n| format_ident!("__S{n}"));
        States {
            parameters: parameters.collect(),
            module: format_ident!("__{of}"),
            required,
            set,
        }
    }

    /// Declares the types that are named after the required fields.
    pub fn markers(&self) -> TokenStream {
        let (module, required) = (&self.module, &self.required);
        quote! {
            #[doc(hidden)]
            #[allow(nonstandard_style, unreachable_pub)]
            mod #module {
                #(pub enum #required {})*
            }
        }
    }

    /// Returns the state with nothing given.
    pub fn missing(&self) -> TokenStream {
        let module = &self.module;
        tuple((self.required.iter().map(|field| quote!(#module::#field))).collect())
    }

    /// Returns the state in the parameters, with one more field given.
    pub fn after(&self, given: Option<&Ident>) -> TokenStream {
        let item = |(field, state): (&&Ident, &Ident)| match given == Some(field) {
            true => self.set.clone(),
            false => quote!(#state),
        };
        let fields = self.required.iter().zip(&self.parameters);
        tuple(fields.map(item).collect())
    }

    fn complete(&self) -> TokenStream {
        tuple(vec![self.set.clone(); self.required.len()])
    }
}

pub fn expand(model: &Struct) -> TokenStream {
    let (name, vis) = (&model.input.ident, &model.input.vis);
    let builder = format_ident!("{name}Builder");
    let required = model.fields.iter().filter(|field| field.is_required());
    let required = required.map(|field| field.ident);
    let states = States::new(name, required, quote!(::pulumi::sdk::Set));
    let setters = model.fields.iter().map(|field @ Field { ident, ty, .. }| {
        let (docs, next) = (doc_attributes(&field.input.attrs), states.after(Some(ident)));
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
    let (markers, parameters) = (states.markers(), &states.parameters);
    let (state, missing, complete) = (states.after(None), states.missing(), states.complete());
    let docs = format!("The fields of a new [`{name}`].");
    quote! {
        #markers

        ::pulumi::derived::builder! {
            #[doc = #docs]
            #vis #builder for #name, missing: #missing, complete: #complete
        }

        #[allow(dead_code, missing_docs, private_bounds, clippy::all)]
        impl<#(#parameters,)* __C> #builder<#state, __C> {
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
