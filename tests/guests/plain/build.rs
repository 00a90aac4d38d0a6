//! Encodes the WIT's doc comments as the tools that add a `package-docs` section do.

use std::{env, error::Error, fs, path::Path};
use wit_parser::{PackageMetadata, Resolve};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=plain.wit");
    let mut resolve = Resolve::new();
    let (package, _) = resolve.push_path("plain.wit")?;
    let section = PackageMetadata::extract(&resolve, package).encode()?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("package-docs"), section)?)
}
