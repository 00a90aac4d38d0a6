//! Loads files into a cache of the store, over several calls if need be.

mod state;

use crate::batch::{Batch, Cell, Form};
use crate::infer::{Column, FILE_COLUMN, MAX_LAST_ROWS, Reading, Remarks};
use crate::insert::Inserter;
use crate::names::cited;
use crate::progress::Progress;
use crate::read::{Document, Position, Sink};
use crate::source::Source;
use enclos_sdk::{Context, Result, bail, paths, store};
use state::{Stage, State};
use std::fmt;

/// The table in each cache.
pub const TABLE: &str = "_rows";
/// A glob's files may each have something to say.
const MAX_NOTES: usize = 6;

pub struct Loaded {
    /// None if the file is empty, and then there is no table.
    pub columns: Vec<(Column, Remarks)>,
    pub rows: u64,
    pub notes: Vec<String>,
}

#[derive(Debug)]
struct OutOfTime;

impl fmt::Display for OutOfTime {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("out of time")
    }
}

impl std::error::Error for OutOfTime {}

/// Lasts for a call.
pub struct Loader {
    pub progress: Progress,
    kept: Kept,
}

impl Loader {
    pub fn new() -> Self {
        Self { progress: Progress::start(), kept: Kept::default() }
    }

    /// The names of a file's sheets or lists.
    pub fn parts(&mut self, path: &str) -> Result<Vec<String>> {
        Ok(self.kept.open(path).with_context(|| cannot_read(path))?.parts.clone())
    }

    /// Attaches the cache as `schema`, and fills it if it is not full.
    pub fn load(&mut self, schema: &str, source: &Source) -> Result<Loaded> {
        let paths = Vec::from_iter(source.files.iter().map(|file| &file.path));
        let lasts = store::attach(schema, &source.key(), &paths)?;
        let mut state = State::read(schema)?;
        if state.stage != Stage::Done {
            state = State::lock(schema)?;
            let table = format!("{schema}.{TABLE}");
            let mut load = Load { table, source, state: &mut state, progress: &mut self.progress };
            match load.run(&mut self.kept) {
                Err(error) if !error.is::<OutOfTime>() => {
                    // The store may have rolled back by itself, and the first error says more.
                    let _ = store::execute("ROLLBACK", &[]);
                    return Err(error);
                }
                _ => state.commit(schema)?,
            }
        }
        if state.stage != Stage::Done {
            let (path, rows) = (paths::shown(paths[state.file]), state.rows);
            let pass = if state.stage == Stage::Storing { " of the second reading" } else { "" };
            let advice = match (lasts, self.progress.has_begun()) {
                (true, true) => "Repeat the call: it goes on from there",
                (true, false) => "This call got no further: the file may need a longer --timeout",
                (false, _) => {
                    "Nothing is kept between calls here, so the file needs a longer --timeout"
                }
            };
            bail!("time ran out while loading {path}, after {rows} rows{pass}. {advice}.");
        }
        let (columns, remarks) = state.survey.conclude(source.is_glob);
        let mut columns = Vec::from_iter(columns.into_iter().zip(remarks));
        if source.is_glob && !columns.is_empty() {
            let column = Column { name: FILE_COLUMN.into(), reading: Reading::Text, index: 0 };
            columns.push((column, Remarks::default()));
        }
        Ok(Loaded { columns, rows: state.rows, notes: state.notes })
    }
}

/// The file that was opened last, so that a workbook is opened once for all its sheets.
#[derive(Default)]
struct Kept(Option<(String, Option<u64>, Document)>);

impl Kept {
    fn open(&mut self, path: &str) -> Result<&mut Document> {
        // Or the cache of a new version could be filled from an old one.
        let stamp = store::stamps(&[path.into()])[0];
        let kept = self.0.take().filter(|kept| kept.0 == path && kept.1 == stamp);
        let document = kept.map_or_else(|| Document::open(path), |kept| Ok(kept.2))?;
        Ok(&mut self.0.insert((path.into(), stamp, document)).2)
    }
}

fn cannot_read(path: &str) -> String {
    format!("cannot read {}", paths::shown(path))
}

struct Load<'a> {
    table: String,
    source: &'a Source,
    state: &'a mut State,
    progress: &'a mut Progress,
}

impl Load<'_> {
    fn run(&mut self, kept: &mut Kept) -> Result<()> {
        let source = self.source;
        while self.state.stage != Stage::Done {
            let (path, from) = (&source.files[self.state.file].path, self.state.position);
            kept.open(path)
                .and_then(|document| document.read(source.part.as_deref(), from, self))
                .with_context(|| cannot_read(path))?;
            self.end_file();
        }
        Ok(())
    }

    fn end_file(&mut self) {
        if let Some(warning) = std::mem::take(&mut self.state.totals).warning() {
            self.note(&warning);
        }
        let state = &mut *self.state;
        (state.file, state.position) = (state.file + 1, Position::default());
        if state.file == self.source.files.len() {
            (state.stage, state.file, state.rows) = match state.stage {
                Stage::Surveying => (Stage::Storing, 0, 0),
                _ => (Stage::Done, 0, state.rows),
            };
            state.notes.retain(|_| state.stage == Stage::Done);
        }
    }

    fn note(&mut self, note: &str) {
        let note = match self.source.is_glob {
            true => format!("In {}: {note}", cited(&self.source.files[self.state.file].label)),
            false => note.into(),
        };
        let notes = &mut self.state.notes;
        match notes.len() {
            _ if notes.contains(&note) => {}
            ..MAX_NOTES => notes.push(note),
            MAX_NOTES => {
                notes.push("There is more to say of later files: describe them singly.".into())
            }
            _ => {}
        }
    }

    fn create_table(&self) -> Result<()> {
        let mut columns = Vec::from_iter(self.state.columns.iter().map(Column::definition));
        if !columns.is_empty() {
            columns.extend(self.source.is_glob.then(|| format!("{FILE_COLUMN} TEXT")));
            let (table, columns) = (&self.table, columns.join(", "));
            store::execute(
                &format!("DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({columns})"),
                &[],
            )?;
        }
        Ok(())
    }

    fn store(&mut self, batch: &Batch, places: &[Option<usize>]) -> Result<()> {
        let State { columns, totals, file, .. } = &mut *self.state;
        let mut inserter =
            Inserter::new(&self.table, columns.len() + usize::from(self.source.is_glob));
        let mut scratch = String::new();
        for row in 0..if columns.is_empty() { 0 } else { batch.rows } {
            for (index, column) in columns.iter().enumerate() {
                let cell = places[column.index].map_or(Cell::Null, |place| batch.get(row, place));
                let cell = column.reading.read(cell, &mut scratch);
                totals.add(index, cell, row + MAX_LAST_ROWS >= batch.rows);
                inserter.push(cell);
            }
            if self.source.is_glob {
                inserter.push(Cell::Text(Form::String, &self.source.files[*file].label));
            }
            totals.end_row();
            inserter.end_row()?;
        }
        inserter.flush()
    }
}

impl Sink for Load<'_> {
    fn take(&mut self, batch: &Batch, next: Position) -> Result<()> {
        let state = &mut *self.state;
        let places = state.survey.align(batch)?;
        if state.stage != Stage::Storing {
            state.survey.add(batch, &places);
        }
        if state.rows == 0 || state.stage == Stage::SurveyingAndStoring {
            let columns = state.survey.conclude(self.source.is_glob).0;
            if state.rows == 0 {
                state.columns = columns;
                self.create_table()?;
            } else if columns != state.columns {
                state.stage = Stage::Surveying;
            }
        }
        if self.state.stage != Stage::Surveying {
            self.store(batch, &places)?;
        }
        batch.notes.iter().for_each(|note| self.note(note));
        self.state.rows += batch.rows as u64;
        self.state.position = next;
        let name = paths::file_name(&self.source.files[self.state.file].path);
        self.progress.add(batch.rows as u64, || {
            format!("Loading {}: {} rows", cited(name), self.state.rows)
        });
        self.wait()
    }

    fn wait(&mut self) -> Result<()> {
        if self.progress.is_out_of_time() { Err(OutOfTime.into()) } else { Ok(()) }
    }
}
