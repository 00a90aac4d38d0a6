//! The embedded shop, unpacked into a temporary folder.

use anyhow::Result;
use std::path::{Path, PathBuf};

macro_rules! documents {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../demo/documents/", $name)))),*] };
}

const DOCUMENTS: [(&str, &str); 3] =
    documents!["garantie.md", "politique-livraison.md", "politique-retours.md"];
const SQL: &str = include_str!("../demo/shop.sql");

pub struct DemoShop(tempfile::TempDir);

impl DemoShop {
    pub fn unpack() -> Result<Self> {
        let shop = Self(tempfile::Builder::new().prefix("enclos-demo-").tempdir()?);
        std::fs::create_dir(shop.documents())?;
        for (name, text) in DOCUMENTS {
            std::fs::write(shop.documents().join(name), text)?;
        }
        // So that the demo's attempt on it is an attempt on something real.
        std::fs::write(shop.folder().join(".env"), "PAYMENT_KEY=not-a-real-key\n")?;
        rusqlite::Connection::open(shop.database())?
            .execute_batch(&format!("pragma synchronous = off; {SQL}"))?;
        Ok(shop)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn documents(&self) -> PathBuf {
        self.folder().join("documents")
    }

    pub fn database(&self) -> PathBuf {
        self.folder().join("shop.db")
    }
}
