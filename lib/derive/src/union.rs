//! Writes the code for a derived enum with fields, which is a union in a schema.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DataStruct, DeriveInput, Fields, Ident, LitStr, Result, Type, parse_quote};

use crate::attributes::{Attributes, option, refuse};
use crate::enumeration::{Strings, variant_case};
use crate::model::{Role, Struct, Variant, inside, type_info};
use crate::{program, provider};

/// The code for one member of a union.
struct Member {
    /// Its value of the tag, or else its variant's name.
    name: String,
    /// An expression for its shape.
    shape: TokenStream,
    /// An expression for whether all of it is a secret.
    secret: TokenStream,
    /// Its own items, which `read` and `write` may use.
    items: TokenStream,
    /// An expression that reads the enum from `__given`.
    read: TokenStream,
    /// The arms of a match on the enum, which write it.
    write: TokenStream,
}

/// `strings` are the variants that are strings on the wire, which together are one member.
pub fn expand(
    input: &DeriveInput,
    own: &Attributes,
    role: Role,
    strings: &[&syn::Variant],
    others: &[&syn::Variant],
) -> Result<TokenStream> {
    check(own, !strings.is_empty(), others)?;
    let (mut members, mut taken) = (Vec::new(), Vec::new());
    if let Some(first) = strings.first() {
        let strings = Strings::parse(input, own, role, strings)?;
        members.push(string_member(&first.ident, role, strings));
    }
    for variant in others {
        let position = members.len();
        members.push(match (&own.tag, only_type(variant)?) {
            (None, Some(ty)) => value_member(&input.ident, variant, ty, role)?,
            _ => object_member(input, own, role, variant, position, &mut taken)?,
        });
    }
    Ok(impls(input, own, role, &members))
}

/// Refuses the enum's attributes that have no effect, and variants that surely cannot be told apart.
fn check(own: &Attributes, has_strings: bool, others: &[&syn::Variant]) -> Result<()> {
    if let Some(tag) = &own.tag {
        return match tag.value().is_empty() || tag.value().starts_with("__") {
            true => refuse(tag, "a tag is not empty, and does not begin with `__`"),
            false => Ok(()),
        };
    }
    let mut seen = Vec::new();
    for variant in others {
        let ty = only_type(variant)?.map(|ty| input_type(ty).to_string());
        if let Some((_, first)) = seen.iter().find(|(other, _)| *other == ty) {
            let (second, remedy) = (
                &variant.ident,
                "give the enum a `#[pulumi(tag = \"kind\")]`",
            );
            let message = format!("`{first}` and `{second}` look the same on the wire: {remedy}");
            return refuse(second, message);
        }
        seen.push((ty, &variant.ident));
    }
    let has_object = seen.iter().any(|(ty, _)| ty.is_none());
    let is_unused = |key: &&Ident| !has_strings && (*key == "rename_all" || !has_object);
    own.keys.iter().find(is_unused).map_or(Ok(()), |key| {
        refuse(
            key,
            format!("`{key}` has no effect on an enum of plain values"),
        )
    })
}

/// The type that a variant such as `Port(u16)` holds.
fn only_type(variant: &syn::Variant) -> Result<Option<&Type>> {
    let Fields::Unnamed(fields) = &variant.fields else {
        return Ok(None);
    };
    let (Some(field), 1) = (fields.unnamed.first(), fields.unnamed.len()) else {
        return refuse(fields, "a variant holds one value, or has named fields");
    };
    match field.attrs.iter().find(|it| it.path().is_ident("pulumi")) {
        Some(attribute) => refuse(
            attribute,
            "this has no effect here: name the variant's fields",
        ),
        None => Ok(Some(&field.ty)),
    }
}

/// The type that inputs for a `ty` have. An impl's header cannot ask a trait for it.
fn input_type(ty: &Type) -> TokenStream {
    let written = ty.to_token_stream();
    match written.to_string().as_str() {
        "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "usize" => quote!(::core::primitive::i64),
        _ => written,
    }
}

fn string_member(first: &Ident, role: Role, Strings { items, texts }: Strings) -> Member {
    let runtime = role.runtime();
    let shape = quote!(#runtime::Shape::Enum(&__SHAPE));
    let write = texts.iter().map(|(pattern, text)| {
        let value = match role {
            Role::Provider => quote!(::core::result::Result::Ok(__text.into())),
            _ => quote!(::pulumi::Value::from(__text).into()),
        };
        quote!(#pattern => { let __text: &::core::primitive::str = #text; #value })
    });
    Member {
        name: first.unraw().to_string(),
        secret: quote!(false),
        items,
        read: match role {
            Role::Provider => quote!(#runtime::decode_string(&__SHAPE, __from_text, &__given)),
            _ => quote!(__from_text(&__given.plain::<::std::string::String>(&#shape)?)),
        },
        write: write.collect(),
        shape,
    }
}

fn value_member(name: &Ident, variant: &syn::Variant, ty: &Type, role: Role) -> Result<Member> {
    let attributes = Attributes::parse(&variant.attrs, "rename deprecated token rename_all")?;
    if let Some(key) = attributes.keys.first() {
        let reason = "on the wire this variant is only its value";
        return refuse(key, format!("`{key}` has no effect: {reason}"));
    }
    if inside(ty, "Output").or(inside(ty, "Option")).is_some() {
        let message = "without a `tag`, only its value tells a variant: \
                       put the whole enum in the `Output` or the `Option`";
        return refuse(ty, message);
    }
    let ident = &variant.ident;
    // As in an SDK, a setter takes the value without its variant.
    let items = (role != Role::Provider).then(|| {
        let input = input_type(ty);
        quote! {
            #[diagnostic::do_not_recommend]
            impl ::pulumi::sdk::Accepts<#input> for #name {}
        }
    });
    let (of, secret, read, write) = match role {
        Role::Provider => {
            let of = quote!(<#ty as ::pulumi_provider::Property>);
            let (secret, read) = (quote!(#of::SECRET), quote!(#of::decode(__given)));
            (of, secret, read, quote!(encode))
        }
        _ => (
            quote!(<#ty as ::pulumi::derived::Field>),
            quote!(false),
            quote!(__given.read::<#ty>()),
            quote!(to_expr),
        ),
    };
    Ok(Member {
        name: ident.unraw().to_string(),
        shape: quote!(#of::shape()),
        secret,
        items: items.unwrap_or_default(),
        read: quote!(#read.map(Self::#ident)),
        write: quote!(Self::#ident(__value) => #of::#write(__value),),
    })
}

/// The struct that a variant is on the wire: `Source::Git` is `SourceGit`.
fn as_struct(input: &DeriveInput, variant: &syn::Variant) -> Result<DeriveInput> {
    let fields = match only_type(variant)? {
        Some(ty) => Fields::Named(parse_quote!({ #[pulumi(flatten)] inner: #ty })),
        None => variant.fields.clone(),
    };
    Ok(DeriveInput {
        attrs: variant.attrs.clone(),
        vis: input.vis.clone(),
        ident: format_ident!("{}{}", input.ident, variant.ident),
        generics: syn::Generics::default(),
        data: Data::Struct(DataStruct {
            struct_token: Default::default(),
            fields,
            semi_token: None,
        }),
    })
}

fn object_member(
    input: &DeriveInput,
    own: &Attributes,
    role: Role,
    variant: &syn::Variant,
    position: usize,
    taken: &mut Vec<String>,
) -> Result<Member> {
    let allowed = match (&own.tag, &variant.fields) {
        (None, _) => "token rename_all",
        (_, Fields::Named(_)) => "rename deprecated token rename_all",
        _ => "rename deprecated token",
    };
    let (ident, mut attributes) = (&variant.ident, Attributes::parse(&variant.attrs, allowed)?);
    let value = attributes.wire_name(ident, variant_case(own, role), taken)?;
    if let (None, Some(token)) = (&attributes.token, &own.token) {
        let joined = format!("{}{}", token.value(), ident.unraw());
        attributes.token = Some(LitStr::new(&joined, token.span()));
    }
    let as_struct = as_struct(input, variant)?;
    let place = Variant {
        input: variant,
        position,
        tag: own.tag.as_ref().map(|tag| (tag, &value)),
    };
    let model = Struct::with_attributes(&as_struct, role, attributes, Some(place))?;

    let (name, runtime) = (&input.ident, role.runtime());
    let object = quote!(<#name as #runtime::Variant<#position>>::object_shape);
    let (items, read, write) = match role {
        Role::Provider => {
            let writes = provider::writes(&model);
            let write = quote!({
                let mut __all = ::pulumi_provider::Properties::new();
                let __properties = &mut __all;
                #writes
                ::core::result::Result::Ok(__all.into())
            });
            let read = quote!(#runtime::decode_variant::<Self, #position>(__given));
            (provider::reading_items(&model), read, write)
        }
        _ => {
            let fields = program::field_exprs(&model);
            let write = quote!(#runtime::object_expr(#object(), #fields));
            let read = quote!(__given.variant::<Self, #position>());
            (program::reading_items(&model), read, write)
        }
    };
    let pattern = model.literal(&model.locals());
    Ok(Member {
        name: model
            .tag()
            .map_or(ident.unraw().to_string(), |(_, value)| value.value()),
        shape: quote!(#runtime::Shape::Object(#object)),
        secret: quote!(false),
        items: quote!(impl #runtime::Variant<#position> for #name { #items }),
        read,
        write: quote!(#pattern => #write,),
    })
}

fn impls(input: &DeriveInput, own: &Attributes, role: Role, members: &[Member]) -> TokenStream {
    let (name, runtime) = (&input.ident, role.runtime());
    let (info, tag) = (type_info(input, own, &runtime), option(own.tag.as_ref()));
    let shapes = members.iter().map(|member| {
        let (name, shape, secret) = (&member.name, &member.shape, &member.secret);
        quote!(#runtime::MemberShape { name: #name, shape: || #shape, secret: #secret })
    });
    let items = members.iter().map(|member| &member.items);
    let reads = members
        .iter()
        .enumerate()
        .map(
            |(position, Member { read, .. })| match position + 1 == members.len() {
                true => quote!(_ => #read),
                false => quote!(#position => #read,),
            },
        );
    let writes = members.iter().map(|member| &member.write);
    let (shape, write) = (
        quote!(#runtime::Shape::Union(&__UNION)),
        quote!(match self { #(#writes)* }),
    );
    let impls = match role {
        Role::Provider => quote! {
            impl ::pulumi_provider::Property for #name {
                type Plain = ::pulumi_provider::Value;

                fn shape() -> #runtime::Shape { #shape }
                fn encode(&self) -> #runtime::Converted<::pulumi_provider::Value> { #write }

                fn decode(__given: ::pulumi_provider::Value) -> #runtime::Converted<Self> {
                    match #runtime::member(&__UNION, &__given)? { #(#reads)* }
                }
            }
        },
        _ => {
            let read = quote!(match __given.member(&__UNION)? { #(#reads)* });
            program::value_impls(
                name,
                quote!(::pulumi::__opaque_type!();),
                [shape, read, write],
            )
        }
    };
    quote! {
        #[allow(clippy::all)]
        const _: () = {
            static __UNION: #runtime::UnionShape =
                #runtime::UnionShape { info: #info, tag: #tag, members: &[#(#shapes),*] };

            #(#items)*
            #impls
        };
    }
}
