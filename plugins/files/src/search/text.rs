//! Finds lines by their contents.

use super::candidates::{Candidates, Step, Verdict};
use super::scan::{Output, Place, Search};
use super::sieve::{Sieve, Sifted};
use super::{Unreadable, matcher::Query};
use crate::contents::not_text;
use crate::gitignore::{self, Ignores};
use crate::patterns::{Exclusions, Pattern};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, Walk};
use enclos_sdk::{Result, arguments, context, helpers, tool};
use enclos_text::{Clock, Rows, Stop, TextFile, Waypoint, cursor};

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct SearchText {
    /// The text to find within a line.
    query: String,
    /// A directory or one file. By default, every allowed directory.
    path: Option<String>,
    /// Take `query` as a regular expression, in ripgrep's syntax.
    #[serde(default)]
    regex: bool,
    #[serde(default)]
    ignore_case: bool,
    /// Search only the files that match, such as "*.md" or "src/**/*.{ts,tsx}".
    glob: Option<String>,
    /// Names or globs to leave out at any depth.
    #[serde(default)]
    exclude_patterns: Vec<String>,
    /// Default: lines. `files` gives only the paths, and `counts` gives `path:count` rows.
    output: Option<Output>,
    /// How many lines to show before and after each match.
    #[serde(default)]
    #[schemars(range(max = 100))]
    context: u32,
    /// Also search what `.gitignore` files leave out.
    #[serde(default)]
    include_ignored: bool,
    #[serde(default)]
    include_binary: bool,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Search inside text files of any encoding, like grep, and give `path:line:text` rows. It skips
/// binary files and what `.gitignore` lists. To find files by name, use search_files.
#[tool(needs = "read", title = "Search Text")]
pub fn search_text(args: SearchText) -> Result<String> {
    let query = Query::new(&args.query, args.regex, args.ignore_case)?;
    if helpers::is_helper() {
        let mut sieve = Sieve::new(&query, args.include_binary);
        helpers::work(|job| sieve.sift(job));
        return Ok(String::new());
    }
    let typed = args.path.as_deref().filter(|path| !path.is_empty());
    let target = typed.map(|path| paths::locate_with(path, files::stat)).transpose()?;
    let root = target.as_ref().map(|(path, _)| path.as_str());
    let output = args.output.unwrap_or(Output::Lines);
    let switches = [args.regex, args.ignore_case, args.include_ignored, args.include_binary];
    let options = format!("{switches:?}{output:?}{:?}{:?}", args.glob, args.exclude_patterns);
    let scope = ["search_text", root.unwrap_or(""), &args.query, &options];
    let (first, from) =
        cursor::decode(&scope, &args.cursor)?.unwrap_or((Waypoint::default(), Place::START));

    let search = Search {
        root: root.unwrap_or(""),
        query: &query,
        output,
        context: if output == Output::Lines { args.context as usize } else { 0 },
        rows: Rows::default().with_max_chars(context::max_chars()),
        clock: Clock::for_this_call(),
    };
    let mut job =
        Job { args: &args, search, unreadable: Unreadable::default(), binary: 0, ignored: 0 };
    match &target {
        Some((path, info)) if info.kind != Kind::Directory => job.one_file(path, from)?,
        _ => job.tree(root, &first.path(job.search.root)?, from)?,
    }

    let Job { search: Search { rows, .. }, unreadable, binary, ignored, .. } = job;
    let found_nothing = rows.is_empty();
    Ok(rows.finish(|next| {
        let notice = match next {
            Some((why, at)) => why.notice(&scope, at),
            None if found_nothing && binary + ignored > 0 => format!(
                "\n\n[Not searched: {binary} binary files (see includeBinary; search_documents \
                 reads PDF and office files) and {ignored} ignored paths (see includeIgnored).]"
            ),
            None => String::new(),
        };
        unreadable.ending(found_nothing, next.is_some()) + &notice
    }))
}

struct Job<'a> {
    args: &'a SearchText,
    search: Search<'a>,
    unreadable: Unreadable,
    /// How many paths were passed over for each reason.
    binary: usize,
    ignored: usize,
}

impl Job<'_> {
    fn one_file(&mut self, path: &str, from: Place) -> Result<()> {
        let mut file = TextFile::open(path)?;
        if let Some(binary) = file.binary().filter(|_| !self.args.include_binary) {
            return Err(not_text(path, binary));
        }
        Ok(self.search.file(&mut file, from)?)
    }

    /// Searches under `root`, or else under every mount.
    fn tree(&mut self, root: Option<&str>, first: &str, from: Place) -> Result<()> {
        let glob = self.args.glob.as_deref().filter(|glob| !glob.is_empty());
        let glob = glob.map(|glob| Pattern::wanted(glob, root.unwrap_or("/"))).transpose()?;
        let exclusions = Exclusions::new(&self.args.exclude_patterns, root.unwrap_or("/"))?;
        let ignores =
            (!self.args.include_ignored).then(|| root.map(Ignores::under).unwrap_or_default());
        let walk =
            root.map_or_else(Walk::mounts, Walk::new).marker(gitignore::NAME).start_at(first);

        let sieve = Sieve::new(self.search.query, self.args.include_binary);
        let mut last_read = 0;
        for step in Sifted::new(Candidates { walk, glob, exclusions, ignores }, sieve) {
            let step = step.map_err(|error| self.unreadable.note(error));
            let Ok(Step { path, verdict }) = step else { continue };
            let from = if path == first { from } else { Place::START };
            let clock = &mut self.search.clock;
            if clock.is_short_after(std::mem::take(&mut last_read)) || clock.is_short_after_entry()
            {
                let at = (Waypoint::new(self.search.root, &path), from);
                self.search.rows.stop(Stop::OutOfTime, at);
                break;
            }
            self.ignored += usize::from(verdict == Verdict::Ignored);
            self.binary += usize::from(verdict == Verdict::Binary);
            if verdict == Verdict::Search {
                let searched = TextFile::open(&path).and_then(|mut file| {
                    last_read = file.size().min(1 << 20) as usize;
                    if file.binary().is_some() && !self.args.include_binary {
                        self.binary += 1;
                        return Ok(());
                    }
                    self.search.file(&mut file, from)
                });
                searched.unwrap_or_else(|error| self.unreadable.note(error));
            }
            if self.search.rows.stopped().is_some() {
                break;
            }
        }
        Ok(())
    }
}
