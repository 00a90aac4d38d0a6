//! Fetches a plugin for the operator. Nothing is written until it is checked, and nothing runs it.

use super::print;
use crate::registry::{Credentials, PublicKey, Reference, Registry};
use crate::sandbox::Code;
use crate::text::one_line;
use anyhow::{Context, Result, ensure};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(clap::Args)]
pub struct Pull {
    /// Such as registry.example.com/team/shop:1.2.0, or with @sha256:DIGEST for its tag
    reference: String,
    /// The file to write, or to replace [default: NAME.wasm, if there is none]
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
    /// Require a signature by this minisign public key
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The variable that holds a token for the registry
    #[arg(long, value_name = "VARIABLE")]
    token_env: Option<String>,
    /// Log in under this name, with the token as its password
    #[arg(long, value_name = "NAME", requires = "token_env")]
    user: Option<String>,
    /// Use HTTP without TLS
    #[arg(long)]
    plain_http: bool,
}

impl Pull {
    pub fn run(self) -> Result<()> {
        let reference = Reference::parse(&self.reference)?;
        let key = self.key.as_deref().map(PublicKey::read).transpose()?;
        let name = reference.short_name();
        let path = std::path::absolute(self.to.clone().unwrap_or(format!("{name}.wasm").into()))?;
        let path_text = path.to_str().context("the file's path is not UTF-8")?;
        let mut registry = Registry::new(&reference, self.credentials()?, self.plain_http);

        let mut fetch = || {
            let artifact = registry.fetch()?;
            let comment = key.as_ref().map(|key| key.verify(&artifact)).transpose()?;
            let code = Code::parse(artifact.wasm.clone())?;
            anyhow::Ok((artifact, comment, code.sha256))
        };
        let (artifact, comment, sha256) =
            fetch().with_context(|| format!("cannot pull {reference}"))?;
        save(&artifact.wasm, &path, self.to.is_some())
            .with_context(|| format!("cannot write {}", path.display()))?;

        // On stderr, so that stdout can go straight to the configuration file.
        eprintln!("Pulled {reference}, whose manifest is {}.", artifact.digest);
        match comment {
            Some(comment) => eprintln!("Its signature holds, and says: {}", one_line(&comment)),
            None => eprintln!("No signature was checked; --key requires one."),
        }
        eprintln!("This table grants it nothing. `enclos inspect` shows what it asks for.");
        let path = toml::Value::from(path_text);
        print(&format!("\n[plugins.{name}]\npath = {path}\nsha256 = \"{sha256}\"\n"));
        Ok(())
    }

    fn credentials(&self) -> Result<Option<Credentials>> {
        let Some(variable) = &self.token_env else { return Ok(None) };
        // Its name is not shown, in case it is the token itself.
        let token = env::var(variable).unwrap_or_default().trim().to_owned();
        ensure!(
            !token.is_empty(),
            "the variable that --token-env names is not set\n  help: put the token in a variable, and give its name with no `$`"
        );
        Ok(Some(Credentials { user: self.user.clone(), token }))
    }
}

/// All or nothing, so that a server that watches the file never sees a part of it.
fn save(wasm: &[u8], path: &Path, may_replace: bool) -> Result<()> {
    if let Ok(metadata) = path.metadata() {
        ensure!(metadata.is_file(), "it is not a file\n  help: give --to a file's name");
        let mut old = Vec::new();
        fs::File::open(path)?.take(wasm.len() as u64 + 1).read_to_end(&mut old)?;
        if old == wasm {
            return Ok(());
        }
        ensure!(may_replace, "another file is there\n  help: to replace it, name it with --to");
        ensure!(
            old.is_empty() || old.starts_with(b"\0asm"),
            "another file is there, and it is not WebAssembly\n  help: give --to another name"
        );
    }
    // Unlike a temporary file's, its permissions let a server under another account read it.
    let mut staged = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(path), |name| fs::File::create_new(name))?;
    staged.write_all(wasm)?;
    crate::os::fs::sync(staged.as_file())?;
    staged.persist(path)?;
    Ok(())
}
