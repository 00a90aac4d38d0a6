//! Reads a function and its attribute's options.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::HashMap;
use syn::{Error, Expr, ExprLit, FnArg, ItemFn, Lit, LitStr, Meta, Path, Result, ReturnType};
use syn::{ext::IdentExt, parse::Parser};

/// The options of one attribute, besides `name`, `title`, `needs` and `wants`.
pub struct Allowed {
    texts: &'static [&'static str],
    paths: &'static [&'static str],
    flags: &'static [&'static str],
}

pub const TOOL: &Allowed =
    &Allowed { texts: &[], paths: &["schema"], flags: &["takes_turns", "idempotent", "additive"] };
pub const RESOURCE: &Allowed = &Allowed {
    texts: &["uri", "mime_type", "with_tool"],
    paths: &["list", "complete"],
    flags: &[],
};
pub const PROMPT: &Allowed = &Allowed { texts: &[], paths: &["complete"], flags: &[] };

const COMMON_TEXTS: &[&str] = &["name", "title", "needs", "wants"];
const NEEDS: &[&str] = &["read", "write", "database", "history", "store", "tools", "ask", "sample"];

#[derive(Default)]
pub struct Declaration {
    /// An `export::Common` expression.
    pub common: TokenStream,
    pub input: TokenStream,
    pub output: TokenStream,
    /// Calls the function with a variable named `__arguments`.
    pub invoke: TokenStream,
    texts: HashMap<String, LitStr>,
    paths: HashMap<String, Path>,
    flags: Vec<String>,
}

impl Declaration {
    pub fn parse(options: TokenStream, function: &ItemFn, allowed: &Allowed) -> Result<Self> {
        let mut declared = Self::default();
        declared.read_options(options, allowed)?;
        declared.read_signature(function)?;

        let ident = &function.sig.ident;
        let name = declared.texts.get("name").map_or(ident.unraw().to_string(), LitStr::value);
        let title = declared.text("title");
        let (needs, wants) = (declared.needs("needs")?, declared.needs("wants")?);
        let description = documentation(function);
        if description.is_empty() {
            let message = "add a `///` comment: it is the description that the model reads";
            return Err(Error::new(ident.span(), message));
        }
        declared.common = quote! {
            __export::Common {
                name: #name,
                title: #title,
                description: #description,
                needs: &[#(#needs),*],
                wants: &[#(#wants),*],
            }
        };
        Ok(declared)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.flags.iter().any(|flag| flag == key)
    }

    /// An `Option<&str>` expression.
    pub fn text(&self, key: &str) -> TokenStream {
        self.texts.get(key).map_or(quote!(None), |text| quote!(Some(#text)))
    }

    pub fn required_text(&self, key: &str) -> Result<&LitStr> {
        let missing = || Error::new(Span::call_site(), format!("add `{key} = \"…\"`"));
        self.texts.get(key).ok_or_else(missing)
    }

    /// An `Option<fn>` expression.
    pub fn path(&self, key: &str) -> TokenStream {
        self.paths.get(key).map_or(quote!(None), |path| quote!(Some(#path)))
    }

    pub fn path_or(&self, key: &str, default: TokenStream) -> TokenStream {
        self.paths.get(key).map_or(default, |path| quote!(#path))
    }

    fn read_options(&mut self, options: TokenStream, allowed: &Allowed) -> Result<()> {
        let parser = syn::meta::parser(|option| {
            let key = option.path.require_ident()?.to_string();
            if COMMON_TEXTS.contains(&&*key) || allowed.texts.contains(&&*key) {
                self.texts.insert(key, option.value()?.parse()?);
            } else if allowed.paths.contains(&&*key) {
                self.paths.insert(key, option.value()?.parse()?);
            } else if allowed.flags.contains(&&*key) {
                self.flags.push(key);
            } else {
                let known = [COMMON_TEXTS, allowed.texts, allowed.paths, allowed.flags].concat();
                return Err(option.error(format!("unknown option; use {}", known.join(", "))));
            }
            Ok(())
        });
        parser.parse2(options)
    }

    fn read_signature(&mut self, function: &ItemFn) -> Result<()> {
        let signature = &function.sig;
        let ident = &signature.ident;
        if let Some(keyword) = signature.asyncness {
            return Err(Error::new(
                keyword.span,
                "a call has its instance to itself: drop `async`",
            ));
        }
        (self.input, self.invoke) = match Vec::from_iter(&signature.inputs)[..] {
            [] => (quote!(__export::NoArguments), quote!(#ident())),
            [FnArg::Typed(argument)] => {
                let input = &argument.ty;
                (quote!(#input), quote!(#ident(__arguments)))
            }
            _ => {
                let message = "take one struct marked `#[arguments]`, or nothing";
                return Err(Error::new_spanned(&signature.inputs, message));
            }
        };
        self.output = match &signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, output) => quote!(#output),
        };
        Ok(())
    }

    fn needs(&self, key: &str) -> Result<Vec<String>> {
        let Some(text) = self.texts.get(key) else { return Ok(Vec::new()) };
        let needs: Vec<String> = text.value().split(',').map(|need| need.trim().into()).collect();
        match needs.iter().find(|need| !NEEDS.contains(&need.as_str())) {
            None => Ok(needs),
            Some(need) => {
                let message = format!("unknown need `{need}`; use {}", NEEDS.join(", "));
                Err(Error::new(text.span(), message))
            }
        }
    }
}

fn documentation(function: &ItemFn) -> String {
    let lines = function.attrs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    });
    let lines: Vec<String> =
        lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect();
    lines.join("\n").trim().to_owned()
}
