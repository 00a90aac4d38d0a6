//! A small plugin written with the SDK, of which the benchmark loads many copies.

use enclos_sdk::{Result, arguments, tool};

#[arguments]
struct Slurp {
    /// An absolute path.
    path: String,
}

/// Read a whole UTF-8 file.
#[tool(needs = "read")]
fn slurp(args: Slurp) -> Result<String> {
    Ok(std::fs::read_to_string(args.path)?)
}

enclos_sdk::plugin! { tools: [slurp] }
