//! `#[derive(Object)]`.

use std::collections::BTreeSet;

use heck::ToLowerCamelCase;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{
    Data, DeriveInput, Error, Expr, Field, Fields, GenericArgument, Ident, Lit, LitInt, LitStr,
    PathArguments, Result, Token, Type, token,
};

use crate::attributes::{self, docs, option};

const FIELD_ATTRIBUTES: [&str; 15] = [
    "rename",
    "secret",
    "replace",
    "default",
    "env",
    "deprecated",
    "auto_name",
    "computed",
    "stable",
    "write_only",
    "read_only",
    "unordered",
    "derived_from",
    "check",
    "flatten",
];

/// Attributes that contradict each other.
const CLASHES: [(&str, &str); 8] = [
    ("read_only", "write_only"),
    ("read_only", "replace"),
    ("read_only", "auto_name"),
    ("default", "computed"),
    ("default", "auto_name"),
    ("env", "auto_name"),
    ("computed", "auto_name"),
    ("computed", "write_only"),
];

/// A field, as its attributes describe it.
struct Member<'a> {
    field: &'a Field,
    ident: &'a Ident,
    wire_name: LitStr,
    flatten: bool,
    /// Statements that adjust the field's `shape`.
    settings: Vec<TokenStream>,
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let fields = match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => &data.fields,
        _ => {
            let cure = "`Object` is for structs with named fields; derive `Enum` for an enum";
            return Err(Error::new(name.span(), cure));
        }
    };
    attributes::refuse_generics(input)?;
    let (mut token, mut deprecated, mut rules) = (None, None::<LitStr>, Vec::new());
    let known = ["token", "deprecated", "check"];
    attributes::each(&input.attrs, &known, |key, meta| {
        match key {
            "token" => token = Some(attributes::token(meta)?),
            "deprecated" => deprecated = Some(meta.value()?.parse()?),
            _ => rules.push(rule(&syn::parse_quote!(#name), &meta.value()?.parse()?)),
        }
        Ok(())
    })?;

    let members = fields.iter().map(member).collect::<Result<Vec<_>>>()?;
    let mut taken = BTreeSet::new();
    for Member { wire_name, .. } in members.iter().filter(|member| !member.flatten) {
        let reason = match wire_name.value() {
            text if text.is_empty() || text.starts_with("__") => {
                "a property's name is not empty, and does not begin with `__`".to_owned()
            }
            text if !taken.insert(text.clone()) => format!("two fields are named `{text}`"),
            _ => continue,
        };
        return Err(Error::new(wire_name.span(), reason));
    }

    let label = name.unraw().to_string();
    let (docs, token, deprecated) = (docs(&input.attrs), option(&token), option(&deprecated));
    let constants = members.iter().map(Member::constant);
    let shapes = members.iter().map(Member::shape);
    let writes = members.iter().map(Member::write);
    let reads = members.iter().map(Member::read);
    Ok(quote! {
        #[allow(unused_mut, unused_variables, dead_code, clippy::all)]
        const _: () = {
            use ::pulumi_provider::__private;

            impl #name { #(#constants)* }

            impl ::pulumi_provider::Object for #name {
                fn object_shape() -> &'static __private::ObjectShape {
                    static SHAPE: ::std::sync::OnceLock<__private::ObjectShape> = ::std::sync::OnceLock::new();
                    SHAPE.get_or_init(|| {
                        let mut object = __private::ObjectShape {
                            name: #label, token: #token, docs: #docs, deprecated: #deprecated,
                            fields: ::std::vec::Vec::new(), rules: ::std::vec![#(#rules),*],
                        };
                        #(#shapes)*
                        object
                    })
                }

                fn write(&self, properties: &mut ::pulumi_provider::Properties) -> __private::Converted<()> {
                    #(#writes)*
                    ::core::result::Result::Ok(())
                }

                fn take(properties: &mut ::pulumi_provider::Properties) -> __private::Converted<Self> {
                    ::core::result::Result::Ok(Self { #(#reads),* })
                }
            }

            impl ::pulumi_provider::Property for #name {
                type Plain = ::pulumi_provider::Value;

                fn shape() -> __private::Shape {
                    __private::Shape::Object(<Self as ::pulumi_provider::Object>::object_shape)
                }

                fn encode(&self) -> __private::Converted<::pulumi_provider::Value> {
                    __private::encode_object(self)
                }

                fn decode(value: ::pulumi_provider::Value) -> __private::Converted<Self> {
                    __private::decode_object(value)
                }
            }
        };
    })
}

fn member(field: &Field) -> Result<Member<'_>> {
    let ident = (field.ident.as_ref()).ok_or(Error::new(field.span(), "a field needs a name"))?;
    let camel = ident.unraw().to_string().to_lower_camel_case();
    let mut member = Member {
        field,
        ident,
        wire_name: LitStr::new(&camel, ident.span()),
        flatten: false,
        settings: Vec::new(),
    };
    let mut given: Vec<(String, Span)> = Vec::new();
    attributes::each(&field.attrs, &FIELD_ATTRIBUTES, |key, meta| {
        given.push((key.to_owned(), meta.path.span()));
        match key {
            "rename" => member.wire_name = meta.value()?.parse()?,
            "flatten" => member.flatten = true,
            _ => (member.settings).push(setting(key, meta, without_option(&field.ty))?),
        }
        Ok(())
    })?;
    let place = |key: &str| given.iter().find(|(k, _)| k == key).map(|(_, at)| *at);
    for (one, other) in CLASHES {
        if let (Some(_), Some(at)) = (place(one), place(other)) {
            let reason = format!("a field cannot have both `{one}` and `{other}`");
            return Err(Error::new(at, reason));
        }
    }
    if let Some((key, at)) = (given.iter()).find(|(key, _)| member.flatten && key != "flatten") {
        let cure = format!("`{key}` has no effect beside `flatten`: put it on the inner fields");
        return Err(Error::new(*at, cure));
    }
    if let (Some(at), None) = (place("read_only"), place("default"))
        && !can_be_left_out(&field.ty)
    {
        let cure = "inputs lack a `read_only` field: make it an `Option`, or give it a `default`";
        return Err(Error::new(at, cure));
    }
    Ok(member)
}

fn setting(key: &str, meta: &ParseNestedMeta, ty: &Type) -> Result<TokenStream> {
    let at = meta.path.span();
    let flag = Ident::new(key, at);
    Ok(match key {
        "default" => {
            let given = meta.input.peek(Token![=]);
            let value = match given.then(|| meta.value()?.parse()).transpose()? {
                None => quote_spanned!(at=> <#ty as ::core::default::Default>::default()),
                Some(Expr::Lit(text)) if matches!(text.lit, Lit::Str(_)) => {
                    quote_spanned!(text.span()=> <#ty as ::core::convert::From<&str>>::from(#text))
                }
                Some(value) => quote!(#value),
            };
            quote!(shape.set_default::<#ty>(#value);)
        }
        "env" | "derived_from" => {
            let names = attributes::strings(meta)?;
            quote!(shape.#flag = &[#(#names),*];)
        }
        "deprecated" => {
            let why: LitStr = meta.value()?.parse()?;
            quote!(shape.deprecated = ::core::option::Option::Some(#why);)
        }
        "auto_name" => {
            let max = longest_name(meta)?;
            let call = quote_spanned!(ty.span()=> set_auto_name::<#ty>);
            quote!(shape.#call(#max);)
        }
        "unordered" => {
            let call = quote_spanned!(ty.span()=> set_unordered::<#ty>);
            quote!(shape.#call();)
        }
        "check" => {
            let rule = rule(ty, &meta.value()?.parse()?);
            quote!(shape.rule = ::core::option::Option::Some(#rule);)
        }
        _ if meta.input.peek(Token![=]) => {
            return Err(meta.error(format!("`{key}` takes no value")));
        }
        _ => quote!(shape.#flag = true;),
    })
}

fn longest_name(meta: &ParseNestedMeta) -> Result<TokenStream> {
    let mut longest = quote!(usize::MAX);
    if meta.input.peek(token::Paren) {
        meta.parse_nested_meta(|inner| {
            if !inner.path.is_ident("max") {
                return Err(inner.error("write `auto_name` or `auto_name(max = 63)`"));
            }
            let max: LitInt = inner.value()?.parse()?;
            if max.base10_parse::<usize>()? < 9 {
                let reason = "a name needs at least 9 characters, 8 of them for its suffix";
                return Err(Error::new(max.span(), reason));
            }
            longest = quote!(#max);
            Ok(())
        })?;
    }
    Ok(longest)
}

/// Calls `function` inside a closure, so that `&String` coerces to a parameter of `&str`.
fn rule(ty: &Type, function: &Expr) -> TokenStream {
    quote_spanned! {function.span()=>
        (|value| __private::apply_rule::<#ty>(value, |value| (#function)(value))) as __private::Rule
    }
}

fn can_be_left_out(ty: &Type) -> bool {
    let Type::Path(path) = ty else {
        return true;
    };
    let names = ["Option", "Vec", "BTreeMap", "HashMap"];
    (path.path.segments.last()).is_some_and(|last| names.iter().any(|name| last.ident == name))
}

fn without_option(ty: &Type) -> &Type {
    if let Type::Group(group) = ty {
        return without_option(&group.elem);
    }
    if let Type::Path(path) = ty
        && let Some(last) = path.path.segments.last()
        && last.ident == "Option"
        && let PathArguments::AngleBracketed(arguments) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = arguments.args.first()
    {
        return inner;
    }
    ty
}

impl Member<'_> {
    fn constant(&self) -> TokenStream {
        let name = format_ident!("{}", self.ident.unraw().to_string().to_uppercase());
        let (visibility, ty) = (&self.field.vis, without_option(&self.field.ty));
        let wire_name = option(&(!self.flatten).then_some(&self.wire_name));
        let docs = format!("Names the field `{}`.", self.ident.unraw());
        quote! {
            #[doc = #docs]
            #visibility const #name: ::pulumi_provider::Field<Self, #ty> = __private::field(#wire_name);
        }
    }

    fn shape(&self) -> TokenStream {
        let (ty, wire_name, settings) = (&self.field.ty, &self.wire_name, &self.settings);
        if self.flatten {
            return quote!(object.flatten::<#ty>(););
        }
        let docs = docs(&self.field.attrs);
        quote! {
            let mut shape = __private::FieldShape::new::<#ty>(#wire_name, #docs);
            #(#settings)*
            object.fields.push(shape);
        }
    }

    fn write(&self) -> TokenStream {
        let (ty, ident, wire_name) = (&self.field.ty, self.ident, &self.wire_name);
        match self.flatten {
            true => quote!(<#ty as ::pulumi_provider::Object>::write(&self.#ident, properties)?;),
            false => quote!(__private::put::<#ty>(properties, #wire_name, &self.#ident)?;),
        }
    }

    fn read(&self) -> TokenStream {
        let (ty, ident, wire_name) = (&self.field.ty, self.ident, &self.wire_name);
        match self.flatten {
            true => quote!(#ident: <#ty as ::pulumi_provider::Object>::take(properties)?),
            false => quote! {
                #ident: __private::take::<#ty>(properties, <Self as ::pulumi_provider::Object>::object_shape(), #wire_name)?
            },
        }
    }
}
