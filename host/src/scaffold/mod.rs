//! `enclos new`: a plugin project that needs nothing from this repository.
//!
//! `host/templates/LANGUAGE/` is copied with its `{{placeholders}}` filled in and any `.in` suffix
//! dropped. The suffix keeps cargo and git from acting on a template's own manifest and ignore list.

mod name;

use anyhow::{Context, Result, bail};
use name::Name;
use std::io::{self, ErrorKind};
use std::{fs, path::Path};

/// Every file of the templates, the SDK and the WIT, by its path in the repository.
const CARRIED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
}

struct Recipe {
    template: &'static str,
    /// What is copied as it is: from where in the repository, to where in the project.
    copies: &'static [(&'static str, &'static str)],
    source: &'static str,
    build: &'static str,
    component: String,
}

impl Recipe {
    fn new(language: Language, name: &Name) -> Self {
        const WIT: (&str, &str) = ("wit/", "wit/");
        const LICENSE: (&str, &str) = ("LICENSE-MIT", "enclos/LICENSE-MIT");
        match language {
            Language::Rust => Self {
                template: "host/templates/rust/",
                // The SDK looks for the WIT two folders up.
                copies: &[WIT, LICENSE, ("plugins/sdk/", "enclos/sdk/")],
                source: "src/lib.rs",
                build: "cargo build --release --target wasm32-wasip2",
                component: format!("target/wasm32-wasip2/release/{}.wasm", name.library()),
            },
            Language::Python => Self {
                template: "host/templates/python/",
                copies: &[WIT, LICENSE],
                source: "tools.py",
                build: "python3 build.py",
                component: format!("{}.wasm", name.package),
            },
            Language::Js => Self {
                template: "host/templates/js/",
                copies: &[WIT, LICENSE],
                source: "tools.js",
                build: "npm install && npm run build",
                component: format!("{}.wasm", name.package),
            },
        }
    }

    fn files(&self, name: &Name) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for (path, text) in CARRIED {
            if let Some(path) = path.strip_prefix(self.template) {
                let text = text
                    .replace("{{name}}", &name.typed)
                    .replace("{{package}}", &name.package)
                    .replace("{{file}}", &self.component);
                files.push((path.strip_suffix(".in").unwrap_or(path).into(), text));
            }
            for (from, to) in self.copies {
                let copy = |rest| (format!("{to}{rest}"), (*text).into());
                files.extend(path.strip_prefix(from).map(copy));
            }
        }
        files
    }
}

/// Creates the project and gives the next steps. After an error, nothing has been created.
pub fn create(folder: &Path, language: Language) -> Result<String> {
    let name = Name::of(folder)?;
    let recipe = Recipe::new(language, &name);
    let is_new = claim(folder)?;
    let files = recipe.files(&name);
    if let Err(error) = files.iter().try_for_each(|(path, text)| write(&folder.join(path), text)) {
        undo(folder, is_new, &files);
        return Err(error).with_context(|| format!("cannot write in {}", folder.display()));
    }
    let Recipe { source, build, component, .. } = recipe;
    Ok(format!(
        "Created {}, with two tools in {source}. Build it and call one:\n\n  cd {}\n  {build}\n  \
         enclos call count_words path=garantie.md --demo --plugin {component}\n",
        folder.display(),
        for_shell(folder),
    ))
}

/// Makes sure that `folder` exists and is empty, and tells whether it had to be created.
fn claim(folder: &Path) -> Result<bool> {
    let shown = folder.display();
    match fs::create_dir(folder) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            if !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
                bail!("{shown} exists and is not an empty folder\n  help: choose another name");
            }
            Ok(false)
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("cannot create {shown}: its parent does not exist\n  help: create that first")
        }
        Err(error) => Err(error).with_context(|| format!("cannot create {shown}")),
    }
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}

fn undo(folder: &Path, is_new: bool, files: &[(String, String)]) {
    for (path, _) in files {
        let top = folder.join(path.split('/').next().unwrap_or(path));
        let _ = fs::remove_file(&top).or_else(|_| fs::remove_dir_all(&top));
    }
    if is_new {
        let _ = fs::remove_dir(folder);
    }
}

fn for_shell(folder: &Path) -> String {
    let text = folder.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
