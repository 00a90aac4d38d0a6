//! `search_documents`.

mod fold;
mod index;
mod pass;
mod passages;
mod query;
mod ranking;
mod report;
mod scoring;
mod stems;
mod word;

use crate::library::Library;
use enclos_sdk::context::{self, Level};
use enclos_sdk::{Result, arguments, bail, store, tool};
use enclos_text::{Deadline, Waypoint, cursor};
use index::Index;
use pass::{Findings, Indexing, Pass, Plan};
use query::Query;

#[arguments]
pub struct SearchDocuments {
    /// A few words, in any order, case and form; longer ones that start with them match. "A phrase" must match.
    query: String,
    /// The directory or the one document to search. By default, every allowed directory.
    path: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// A path, and a position's two numbers.
type Place = (String, u64, u64);

/// Search the documents that read_document reads. Gives the best passages first, each with its file
/// and a cursor from which read_document can read on.
#[tool(needs = "read", wants = "store", title = "Search documents")]
pub fn search_documents(args: SearchDocuments) -> Result<String> {
    let (deadline, time) = (Deadline::for_this_call(), context::time_left().as_millis() as u64);
    let query = Query::new(&args.query)?;
    let library = Library::open(args.path.as_deref(), deadline)?;
    let root = library.root.clone();
    let scope = ["search_documents", &root, &args.query];
    // Where the search starts, and how many of the passages from there on have been shown.
    let (start, shown): (Option<(Waypoint, u64, u64)>, usize) =
        cursor::decode(&scope, &args.cursor)?.unwrap_or_default();
    let start = match start {
        Some((waypoint, part, offset)) => Some((waypoint.path(&root)?, part, offset)),
        None => None,
    };

    let wanted = shown.saturating_add(report::MAX_PASSAGES);
    let plan = Plan { query: &query, start: start.as_ref(), shown, wanted, deadline, time };
    let is_one_file = library.is_one_file();
    let Findings { report, total, hits, unsearched } = search(plan, library, args.path.as_deref())?;
    if let Some(why) = report.failure().filter(|_| is_one_file) {
        bail!("{why}");
    }
    let cursor_at = |place: Option<&Place>, shown: usize| {
        let place = place.map(|(path, part, offset)| (Waypoint::new(&root, path), part, offset));
        cursor::encode(&scope, &(place, shown))
    };
    Ok(report.write(&query, total, shown, hits, |shown| {
        let weaker = total.saturating_sub(shown);
        let (why, next) = match unsearched.as_ref() {
            place @ Some(_) if weaker > 0 => (
                format!("Time ran short, and {weaker} weaker passages are left out."),
                cursor_at(place, 0),
            ),
            place @ Some(_) => {
                ("Time ran short before all was searched.".into(), cursor_at(place, 0))
            }
            None if weaker > 0 => {
                (format!("Weaker passages left: {weaker}."), cursor_at(start.as_ref(), shown))
            }
            None => return String::new(),
        };
        cursor::notice(&why, &next)
    }))
}

/// The index only saves time, so no trouble with it may cost a result.
fn search(plan: Plan, mut library: Library, path: Option<&str>) -> Result<Findings> {
    if Index::attach().is_ok() {
        for indexing in [Indexing::Update, Indexing::ReadOnly] {
            match Pass::run(plan, library, indexing) {
                Ok(findings) => return Ok(findings),
                Err(error) => {
                    context::log(Level::Warning, &format!("cannot use the index: {error}"))
                }
            }
            // It fails if no transaction is open.
            let _ = store::execute("rollback", &[]);
            library = Library::open(path, plan.deadline)?;
        }
    }
    Ok(Pass::run(plan, library, Indexing::Off)?)
}
