//! The attribute macros of `enclos-sdk`, which documents them.
//!
//! `#[tool]`, `#[resource]` and `#[prompt]` leave the function as it is, so that tests can call it,
//! and add a type of the same name that carries its definition for `plugin!`. The names that
//! they bring into scope start with `__`, so that none hides one of the author's.

mod declaration;

use declaration::Declaration;
use proc_macro::TokenStream;
use quote::quote;
use syn::{ItemFn, parse_macro_input};

#[proc_macro_attribute]
pub fn tool(options: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    expand(options, &function, declaration::TOOL, |declared| {
        let Declaration { common, input, output, invoke, .. } = declared;
        let (takes_turns, idempotent) = (declared.flag("takes_turns"), declared.flag("idempotent"));
        let additive = declared.flag("additive");
        let input_schema = declared.path_or("schema", quote!(__export::schema_of::<#input>));
        Ok(quote! {
            pub const TOOL: ::enclos_sdk::export::Tool = {
                use ::enclos_sdk::export as __export;
                __export::Tool {
                    common: #common,
                    takes_turns: #takes_turns,
                    idempotent: #idempotent,
                    additive: #additive,
                    input_schema: #input_schema,
                    output_schema: <#output as ::enclos_sdk::IntoReply>::output_schema,
                    run: |__json| {
                        let __arguments: #input = __export::parse(__json)?;
                        ::enclos_sdk::IntoReply::into_reply(#invoke)
                    },
                }
            };
        })
    })
}

#[proc_macro_attribute]
pub fn resource(options: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    expand(options, &function, declaration::RESOURCE, |declared| {
        let Declaration { common, input, invoke, .. } = declared;
        let uri = declared.required_text("uri")?;
        let (mime_type, with_tool) = (declared.text("mime_type"), declared.text("with_tool"));
        let (list, complete) = (declared.path("list"), declared.path("complete"));
        Ok(quote! {
            pub const RESOURCE: ::enclos_sdk::export::Resource = {
                use ::enclos_sdk::export as __export;
                __export::Resource {
                    common: #common,
                    uri: #uri,
                    mime_type: #mime_type,
                    with_tool: #with_tool,
                    list: #list,
                    complete: #complete,
                    run: |__json| {
                        let __arguments: #input = __export::parse(__json)?;
                        ::enclos_sdk::IntoContents::into_contents(#invoke)
                    },
                }
            };
        })
    })
}

#[proc_macro_attribute]
pub fn prompt(options: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    expand(options, &function, declaration::PROMPT, |declared| {
        let Declaration { common, input, invoke, .. } = declared;
        let complete = declared.path("complete");
        Ok(quote! {
            pub const PROMPT: ::enclos_sdk::export::Prompt = {
                use ::enclos_sdk::export as __export;
                __export::Prompt {
                    common: #common,
                    input_schema: __export::schema_of::<#input>,
                    complete: #complete,
                    run: |__json| {
                        let __arguments: #input = __export::parse(__json)?;
                        ::enclos_sdk::IntoMessages::into_messages(#invoke)
                    },
                }
            };
        })
    })
}

#[proc_macro_attribute]
pub fn arguments(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as syn::DeriveInput);
    quote! {
        #[derive(::enclos_sdk::serde::Deserialize, ::enclos_sdk::schemars::JsonSchema)]
        #[serde(crate = "::enclos_sdk::serde", deny_unknown_fields)]
        #[schemars(crate = "::enclos_sdk::schemars")]
        #item
    }
    .into()
}

#[proc_macro_attribute]
pub fn data(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as syn::DeriveInput);
    quote! {
        #[derive(
            ::enclos_sdk::serde::Serialize,
            ::enclos_sdk::serde::Deserialize,
            ::enclos_sdk::schemars::JsonSchema,
        )]
        #[serde(crate = "::enclos_sdk::serde")]
        #[schemars(crate = "::enclos_sdk::schemars")]
        #item
    }
    .into()
}

fn expand(
    options: TokenStream,
    function: &ItemFn,
    allowed: &declaration::Allowed,
    definition: impl FnOnce(&Declaration) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let (visibility, name) = (&function.vis, &function.sig.ident);
    let carrier = Declaration::parse(options.into(), function, allowed)
        .and_then(|declared| definition(&declared))
        .map(|definition| {
            quote! {
                #[doc(hidden)]
                #[allow(non_camel_case_types)]
                #visibility enum #name {}
                #[allow(unused_variables)]
                impl #name { #definition }
            }
        })
        .unwrap_or_else(syn::Error::into_compile_error);
    quote!(#function #carrier).into()
}
