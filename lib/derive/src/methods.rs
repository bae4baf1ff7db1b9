//! Writes the list of a component's methods.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{FnArg, ImplItem, ImplItemFn, ItemImpl, Result, ReturnType, Type, Visibility};

use crate::attributes::{docs, refuse, refuse_generics};

pub fn expand(block: &ItemImpl) -> Result<TokenStream> {
    refuse_generics(&block.generics)?;
    if let Some((_, path, _)) = &block.trait_ {
        let message = "`#[pulumi::methods]` goes on a component's own `impl`, not on a trait's";
        return refuse(path, message);
    }
    let methods = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(it) if matches!(it.vis, Visibility::Public(_)) => Some(method(it)),
        _ => None,
    });
    let (name, methods) = (&block.self_ty, methods.collect::<Result<Vec<_>>>()?);
    Ok(quote! {
        impl #name {
            #[doc(hidden)]
            pub const __PULUMI_METHODS: &'static [::pulumi::derived::Method] = &[#(#methods),*];
        }
    })
}

fn method(function: &ImplItemFn) -> Result<TokenStream> {
    let signature = &function.sig;
    refuse_generics(&signature.generics)?;
    if let Some(keyword) = signature.asyncness {
        let message = "a method returns outputs at once: put what must wait in `ctx.spawn`";
        return refuse(keyword, message);
    }
    let borrows = signature
        .receiver()
        .is_some_and(|it| it.reference.is_some() && it.mutability.is_none());
    let types = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(input) => Some(&*input.ty),
        FnArg::Receiver(_) => None,
    });
    let (passed, arguments) = match (borrows, types.collect::<Vec<_>>().as_slice()) {
        (true, []) => (quote!(), quote!(())),
        (true, [Type::Reference(_)]) => (quote!(__ctx), quote!(())),
        (true, [arguments]) => (quote!(__arguments), quote!(#arguments)),
        (true, [Type::Reference(_), arguments]) => (quote!(__ctx, __arguments), quote!(#arguments)),
        _ => {
            let message = "a method takes `&self`, then `&Context` if it needs one, then one struct of arguments if it has any";
            return refuse(signature, message);
        }
    };
    let result = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, result) => quote!(#result),
    };
    let (ident, docs) = (&signature.ident, docs(&function.attrs));
    let name = ident.unraw().to_string().to_lower_camel_case();
    let conditions = function.attrs.iter().filter(|it| it.path().is_ident("cfg"));
    Ok(quote! {
        #(#conditions)*
        ::pulumi::derived::Method {
            name: #name,
            docs: #docs,
            arguments: <#arguments as ::pulumi::Structured>::object_shape,
            result: <<#result as ::pulumi::derived::MethodResult>::Outputs as ::pulumi::Structured>::object_shape,
            run: |__call| __call.run::<Self, #arguments, #result>(|__this, __ctx, __arguments| __this.#ident(#passed)),
        }
    })
}
