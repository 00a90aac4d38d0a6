use super::units::{Age, LimitOverrides, Size};
use std::path::PathBuf;

// The flags that say what plugins may do. As a doc comment, this would replace each command's help.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Grants")]
pub struct Grants {
    /// Mount a directory read-only; repeatable
    #[arg(long, value_name = "DIR")]
    pub dir: Vec<PathBuf>,
    /// Mount a directory for reading and writing; repeatable
    #[arg(long, value_name = "DIR")]
    pub rw: Vec<PathBuf>,
    /// Grant a database, always read-only: a SQLite file, a postgres://, mysql:// or mariadb:// URL, or env:VARIABLE
    #[arg(long, value_name = "[NAME=]PATH_OR_URL")]
    pub db: Vec<String>,
    /// Load a component that may read the mounts and query the databases
    #[arg(long, value_name = "[PREFIX=]FILE.wasm")]
    pub plugin: Vec<String>,
    /// Like --plugin, and it may write to the writable mounts
    #[arg(long, value_name = "[PREFIX=]FILE.wasm")]
    pub rw_plugin: Vec<String>,
    /// Leave out the built-in plugins
    #[arg(long)]
    pub no_builtins: bool,
    /// Grant the embedded shop database and documents
    #[arg(long)]
    pub demo: bool,
    /// Read these settings from a TOML file; flags add to it and override its limits
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Offer only these tools; globs allowed
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Rules")]
    pub tools: Option<Vec<String>>,
    /// Offer all tools but these; globs allowed
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Rules")]
    pub deny_tools: Vec<String>,
    /// Only files with these extensions exist
    #[arg(long, value_name = "md,txt", value_delimiter = ',', help_heading = "Rules")]
    pub ext: Vec<String>,
    /// What no plugin can see, read or create, as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Rules")]
    pub hide: Vec<String>,
    /// What plugins can read but not create or change; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Rules")]
    pub protect: Vec<String>,
    /// Drop the default lists of hidden (.env, .git, .ssh…) and protected (.mcp.json, .bashrc…) names
    #[arg(long, help_heading = "Rules")]
    pub no_default_rules: bool,
    /// Append one JSON line for each call; while it cannot be written, calls are refused
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub audit: Option<PathBuf>,
    /// Do not confine the process with Landlock; the sandbox and the rules still hold
    #[arg(long, help_heading = "Rules")]
    pub no_landlock: bool,

    /// Ask the person before a call changes a file
    #[arg(long, help_heading = "Changes")]
    pub confirm: bool,
    /// Keep no copies of what is changed, so that nothing can be undone
    #[arg(long, help_heading = "Changes")]
    pub no_history: bool,
    /// What the history may hold; the oldest changes go first [default: 2GiB]
    #[arg(long, value_name = "SIZE", help_heading = "Changes")]
    pub history_size: Option<Size<1000>>,
    /// How long a change can be undone [default: 14d]
    #[arg(long, value_name = "TIME", help_heading = "Changes")]
    pub history_age: Option<Age>,

    /// Keep no loaded table and no search index past a call
    #[arg(long, help_heading = "Store")]
    pub no_store: bool,
    /// What loaded tables and search indexes may take on disk; the least used go first [default: 2GiB]
    #[arg(long, value_name = "SIZE", help_heading = "Store")]
    pub store_size: Option<Size<1000>>,

    /// A web origin whose pages may call this server over HTTP; repeatable
    #[arg(long, value_name = "ORIGIN", help_heading = "HTTP")]
    pub allow_origin: Vec<String>,

    #[command(flatten)]
    pub limits: LimitOverrides,
}
