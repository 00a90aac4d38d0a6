//! Finds lines by their contents.

use super::candidates::{Candidates, Filters, Step, Verdict};
use super::gitignore::{self, Ignores};
use super::scan::{Place, START, Search};
use super::{Unreadable, matcher::Query};
use crate::budget::{Clock, Rows, Stop, resume};
use crate::media::not_text;
use crate::patterns::{Exclusions, Pattern};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, Walk};
use enclos_sdk::{Result, arguments, context, tool};
use enclos_text::TextFile;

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
    /// Match in any letter case.
    #[serde(default)]
    ignore_case: bool,
    /// Search only the files that match, such as "*.md" or "src/**/*.{ts,tsx}".
    glob: Option<String>,
    /// Names or globs to leave out at any depth, such as "node_modules" or "*.log".
    #[serde(default)]
    exclude_patterns: Vec<String>,
    /// How many lines to show before and after each match.
    #[serde(default)]
    #[schemars(range(max = 100))]
    context: u32,
    /// Also search what `.gitignore` files leave out.
    #[serde(default)]
    include_ignored: bool,
    /// Also search binary files.
    #[serde(default)]
    include_binary: bool,
    /// The value that ended a cut reply, to go on from there.
    cursor: Option<String>,
}

/// Why a search stopped, and the file and place to go on from.
type Stopped = Option<(Stop, (String, Place))>;

/// Search inside text files of any encoding, like grep, and give `path:line:text` rows. It skips
/// binary files and what `.gitignore` lists. To find files by name, use search_files.
#[tool(needs = "read", title = "Search Text")]
pub fn search_text(args: SearchText) -> Result<String> {
    let query = Query::new(&args.query, args.regex, args.ignore_case)?;
    let typed = args.path.as_deref().filter(|path| !path.is_empty());
    let target = typed.map(|path| paths::locate_with(path, files::stat)).transpose()?;
    let root = target.as_ref().map(|(path, _)| path.as_str());
    let switches = [args.regex, args.ignore_case, args.include_ignored, args.include_binary];
    let options = format!("{switches:?}{:?}{:?}", args.glob, args.exclude_patterns);
    let scope = ["search_text", root.unwrap_or(""), &args.query, &options];
    let from = resume(&scope, &args.cursor)?.unwrap_or((String::new(), START));

    let rows = Rows::new(context::max_chars());
    let search =
        Search { query: &query, context: args.context as usize, rows, clock: Clock::default() };
    let mut job =
        Job { args: &args, search, unreadable: Unreadable::default(), binary: 0, ignored: 0 };
    let stopped = match &target {
        Some((path, info)) if info.kind != Kind::Directory => job.one_file(path, from.1)?,
        _ => job.tree(root, from)?,
    };

    let found_nothing = job.search.rows.is_empty();
    let mut text = job.unreadable.after(job.search.rows, stopped.as_ref().map(|(stop, _)| *stop));
    if let Some((stop, position)) = stopped {
        text += &stop.notice(&scope, &position);
    } else if found_nothing && job.binary + job.ignored > 0 {
        text += &format!(
            "\n\n[Not searched: {} binary files (see includeBinary; search_documents reads PDF and \
             office files) and {} ignored paths (see includeIgnored).]",
            job.binary, job.ignored
        );
    }
    Ok(text)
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
    fn one_file(&mut self, path: &str, from: Place) -> Result<Stopped> {
        let mut file = TextFile::open(path)?;
        if let Some(binary) = file.binary().filter(|_| !self.args.include_binary) {
            return Err(not_text(path, binary));
        }
        Ok(self.search.file(&mut file, from)?.map(|(stop, place)| (stop, (String::new(), place))))
    }

    /// Searches under `root`, or else under every mount.
    fn tree(&mut self, root: Option<&str>, (first, from): (String, Place)) -> Result<Stopped> {
        let glob = self.args.glob.as_deref().filter(|glob| !glob.is_empty());
        let glob = glob.map(|glob| Pattern::wanted(glob, root.unwrap_or("/"))).transpose()?;
        let exclusions = Exclusions::new(&self.args.exclude_patterns, root.unwrap_or("/"))?;
        let ignores =
            (!self.args.include_ignored).then(|| root.map(Ignores::under).unwrap_or_default());
        let walk =
            root.map_or_else(Walk::mounts, Walk::new).marker(gitignore::NAME).start_at(&first);

        let mut last_read = 0;
        for step in Candidates::new(walk, Filters { glob, exclusions, ignores }) {
            let step = step.map_err(|error| self.unreadable.note(error));
            let Ok(Step { path, verdict }) = step else { continue };
            let from = if path == first { from } else { START };
            let clock = &mut self.search.clock;
            if clock.is_short_after(std::mem::take(&mut last_read)) || clock.is_short_after_entry()
            {
                return Ok(Some((Stop::OutOfTime, (path, from))));
            }
            self.ignored += usize::from(verdict == Verdict::Ignored);
            if verdict == Verdict::Search {
                let searched = TextFile::open(&path).and_then(|mut file| {
                    last_read = file.size().min(1 << 20) as usize;
                    if file.binary().is_some() && !self.args.include_binary {
                        self.binary += 1;
                        return Ok(None);
                    }
                    self.search.file(&mut file, from)
                });
                if let Ok(Some((stop, place))) =
                    searched.map_err(|error| self.unreadable.note(error))
                {
                    return Ok(Some((stop, (path, place))));
                }
            }
        }
        Ok(None)
    }
}
