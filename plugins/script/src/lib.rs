//! `run_script`: Python over the other tools. It holds no mount and no database, and the host
//! enforces every limit on its calls.

mod builtins;
mod explain;
mod help;
mod interpreter;
mod rewrite;
mod tools;
mod values;

use enclos_sdk::{Result, anyhow, arguments, tool};
use enclos_text::Budget;
use monty_types::MontyObject;

#[arguments]
#[serde(rename_all = "camelCase")]
struct RunScript {
    code: String,
    /// Only list the changes that it would make. Reads see the old files.
    #[serde(default)]
    #[expect(dead_code, reason = "the host acts on it")]
    dry_run: bool,
}

/// Run Python that calls the other tools, to do a job of many steps or much data in one call.
/// Each tool is a function of keyword arguments. It gives its whole answer, not a page: a query as
/// {"columns", "rows"}, a structured result as a dict, all else as text. A tool error raises.
/// help("tool") gives the shape of an answer; call_tool(name, arguments) takes any name.
/// The reply is what is printed, then the last expression. If the script fails, all its changes
/// are taken back.
/// A subset of Python 3: no open(), del, match, yield, inheritance or % formatting. Modules: re,
/// json, csv, io, math, statistics, datetime, collections, itertools, hashlib, base64, os.path.
/// Example:
/// import re
/// for p in search_files(path="in", pattern="*.pdf").splitlines():
///     n = re.search(r"Invoice (\d+)", read_document(path=p))[1]
///     move_file(source=p, destination=f"in/{n}.pdf")
#[tool(needs = "tools", title = "Run a script")]
fn run_script(args: RunScript) -> Result<String> {
    // As in CPython, a string that spans lines has LF however the file was saved.
    let code = args.code.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut printed = String::new();
    let ending = interpreter::run(&code, &mut printed);
    if !matches!(ending, Ok(MontyObject::None)) && !printed.is_empty() && !printed.ends_with('\n') {
        printed.push('\n');
    }
    match ending {
        Ok(MontyObject::None) if printed.is_empty() => Ok("[The script printed nothing.]".into()),
        Ok(MontyObject::None) => Ok(within_page(printed)),
        Ok(value) => Ok(within_page(printed + &value.to_string())),
        Err(error) => {
            Err(anyhow!(Budget::reply().share(2).clip(printed) + &explain::explain(&error, &code)))
        }
    }
}

/// A cursor would run the script again, changes and all, so a long reply loses its middle.
fn within_page(text: String) -> String {
    let budget = Budget::reply();
    if budget.fits(&text) {
        return text;
    }
    let notice = format!(
        "\n\n[Cut in the middle: the script ran to its end, and gave {} characters. Print less, \
         or write them to a file.]",
        text.chars().count()
    );
    budget.after(&notice).clip(text) + &notice
}

enclos_sdk::plugin! { tools: [run_script], working_directory: false }
