//! The commands.

mod audit;
mod call;
mod check;
mod client_config;
mod demo;
mod history;
mod inspect;
mod logging;
mod pull;
mod serve;
mod startup;
mod undo;

use crate::config::{Config, Grants};
use crate::os::allocator;
use crate::{database, redact, sandbox, scaffold};
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::{fs, io::Write, path::PathBuf, process::ExitCode};

/// For bad flags or configuration. A tool error in `call` is 1.
const CANNOT_START: u8 = 2;

/// An MCP server that runs every tool in a WebAssembly sandbox.
#[derive(Parser)]
#[command(
    name = "enclos",
    version,
    after_help = "Try `enclos demo`, then `enclos serve DIR --db FILE`."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How much to write to stderr
    #[arg(
        long,
        global = true,
        value_name = "LEVEL",
        default_value = "info",
        ignore_case = true,
        help_heading = "Logging"
    )]
    log: logging::Level,
}

#[derive(Subcommand)]
// Building every command's flags would slow each start.
#[command(defer = true)]
enum Command {
    /// Speak MCP on stdio or HTTP
    Serve(serve::Serve),
    /// Make one call from the shell, through the same sandbox
    Call(call::Call),
    /// Load everything, and print what each tool can read, write and query
    Check(check::Check),
    /// List the changes that calls have made to files, or show one with its diff
    History(history::ShowHistory),
    /// Take back a change
    Undo(undo::Undo),
    /// Print an audit log as a table
    Audit(audit::ShowAudit),
    /// Watch a client use a small shop's data, be stopped four times, and have a change undone
    Demo,
    /// Create a plugin project
    New {
        /// The project's folder, which must be new or empty
        name: PathBuf,
        /// The language of its tools
        #[arg(long, default_value = "rust", ignore_case = true)]
        lang: scaffold::Language,
    },
    /// Show what a plugin's file offers and asks for, without granting it anything
    Inspect(inspect::Inspect),
    /// Fetch a plugin from an OCI registry, and print its table
    Pull(pull::Pull),
    /// Print the settings with which a client starts this server
    ClientConfig(client_config::ClientConfig),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print what a plugin describes, as a built-in's definitions.json has it
    #[command(name = "__describe", hide = true)]
    Describe { file: String },
    /// Compile a built-in plugin for a package to carry
    #[command(name = "__precompile", hide = true)]
    Precompile { target: String, from: PathBuf, to: PathBuf },
}

pub fn main() -> ExitCode {
    if let Some(code) = database::run_if_worker() {
        return code;
    }
    allocator::configure();
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            let (text, redacted) = (error.to_string(), redact::in_message(&error.to_string()));
            if text == redacted {
                error.exit();
            }
            eprint!("{redacted}");
            return CANNOT_START.into();
        }
    };
    logging::start(arguments.log);
    let result = run(arguments.command);
    logging::finish();
    result.unwrap_or_else(|error| {
        eprintln!("{}", redact::in_message(&format!("error: {error:#}")));
        CANNOT_START.into()
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Serve(serve) => serve.run()?,
        Command::Call(call) => return call.run(),
        Command::Check(check) => check.run()?,
        Command::History(history) => history.run()?,
        Command::Undo(undo) => return undo.run(),
        Command::Audit(audit) => audit.run()?,
        Command::Demo => return startup::block_on(1, demo::play()),
        Command::New { name, lang } => print(&scaffold::create(&name, lang)?),
        Command::Inspect(inspect) => inspect.run()?,
        Command::Pull(pull) => pull.run()?,
        Command::ClientConfig(client_config) => client_config.run()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "enclos", &mut script);
            print(&String::from_utf8_lossy(&script));
        }
        Command::Describe { file } => describe(file)?,
        Command::Precompile { target, from, to } => {
            fs::write(to, sandbox::precompile(&fs::read(from)?, &target)?)?
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Unlike `print!`, this does not panic when the reader has gone, as `head` does.
fn print(text: &str) {
    let mut stdout = std::io::stdout().lock();
    let _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
}

/// What a plugin file describes, as kept in a built-in plugin's `definitions.json`.
fn describe(file: String) -> Result<()> {
    let grants = Grants { plugin: vec![file], no_builtins: true, ..Grants::default() };
    startup::run(Config::load(&[], &grants)?, 1, async |host| {
        let offer = host.catalog.load().await?;
        print(&format!("{:#}\n", serde_json::to_value(offer.plugins[0].definitions())?));
        Ok(())
    })
}
