//! The commands.

mod call;
mod check;
mod client_config;
mod demo;
mod logging;
mod serve;
mod signals;

use crate::catalog::{self, Catalog};
use crate::config::Config;
use crate::{allocator, database, redact, scaffold};
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::{io::Write, process::ExitCode, sync::Arc, time::Duration};
use tokio::signal::unix::{SignalKind, signal};

/// For bad flags or configuration. A tool error in `call` is 1.
const CANNOT_START: u8 = 2;
/// A spare thread holds a stack and an allocator cache, and a new one is cheap.
const SPARE_THREAD_TIME: Duration = Duration::from_millis(100);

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
enum Command {
    /// Speak MCP on stdio or HTTP
    Serve(serve::Serve),
    /// Make one call from the shell, through the same sandbox
    Call(call::Call),
    /// Load everything, and print what each tool can read, write and query
    Check(check::Check),
    /// Watch a client use a small shop's data, and be stopped four times
    Demo,
    /// Create a plugin project
    New {
        /// The project's folder, which must be new or empty
        name: std::path::PathBuf,
        /// The language of its tools
        #[arg(long, default_value = "rust", ignore_case = true)]
        lang: scaffold::Language,
    },
    /// Print the settings with which a client starts this server
    ClientConfig(client_config::ClientConfig),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print what a plugin describes, as a built-in's definitions.json has it
    #[command(name = "__describe", hide = true)]
    Describe { file: String },
}

pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == database::WORKER_COMMAND) {
        return database::run_sqlite_worker();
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
        Command::Demo => return block_on(1, demo::play()),
        Command::New { name, lang } => print(&scaffold::create(&name, lang)?),
        Command::ClientConfig(client_config) => client_config.run()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "enclos", &mut script);
            print(&String::from_utf8_lossy(&script));
        }
        Command::Describe { file } => {
            print(&format!("{:#}\n", serde_json::to_value(catalog::describe_file(&file)?)?))
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Unlike `print!`, this does not panic when the reader has gone, as `head` does.
fn print(text: &str) {
    let mut stdout = std::io::stdout().lock();
    let _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
}

/// Opens and confines, then runs `work`. The demo's files are gone when it returns.
fn with_catalog<T>(
    mut config: Config,
    watch: bool,
    threads: usize,
    work: impl AsyncFnOnce(Arc<Catalog>) -> Result<T>,
) -> Result<T> {
    allow_many_descriptors();
    // The catalog outlives this function in tasks that are never dropped.
    let demo = config.demo.take();
    let catalog = Catalog::open(config, watch, demo.as_ref().map(|demo| demo.folder()))?;
    block_on(threads, async {
        // With a listener, a write past `ulimit -f` is an error and does not end the process.
        let _too_large = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
        catalog.check_databases().await?;
        work(catalog).await
    })
}

fn block_on<T>(threads: usize, work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .thread_keep_alive(SPARE_THREAD_TIME)
        .enable_all()
        .build()?;
    let result = runtime.block_on(work);
    // A compile may still be running, and need not finish.
    runtime.shutdown_background();
    result
}

/// The usual soft limit of 1,024 is less than the calls running at once may hold together.
fn allow_many_descriptors() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}
