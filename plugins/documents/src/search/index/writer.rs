//! Adds stretches to the index, a batch at a time.
//!
//! A batch is staged in temporary tables, and one statement moves it into the index. That runs while
//! the next documents are read, and holds the lock that other calls wait for no longer than it must.

use super::{Index, NUMBER_BITS, ROWS_PER_BATCH, STRETCH_SHIFT, Stretch, out_of_step, pair};
use crate::extract::Position;
use crate::search::{fold, scoring::Length};
use enclos_sdk::database::{Error, Value};
use enclos_sdk::store::{self, Packed};

const BATCH_BYTES: usize = 1 << 20;
const MAX_BATCH_STRETCHES: usize = 1024;

/// The store has no foreign keys.
pub(super) fn prepare_deleting() -> Result<(), Error> {
    let its_passages =
        format!("id between old.id << {STRETCH_SHIFT} and ((old.id + 1) << {STRETCH_SHIFT}) - 1");
    let sql = format!(
        "create temp trigger if not exists deleting after delete on kept.stretches begin
            delete from words where rowid in (select id from passages where {its_passages});
            delete from passages where {its_passages};
        end"
    );
    store::execute(&sql, &[]).map(drop)
}

fn prepare_staging() -> Result<(), Error> {
    prepare_deleting()?;
    let new_passages = "from new_stretches n cross join new_passages p on p.slot = n.slot
        where n.is_new order by n.slot, p.number";
    let id = format!("n.id << {STRETCH_SHIFT} | p.number");
    let sql = format!(
        "create temp table new_stretches(slot integer primary key, path, stamp, about, id, is_new);
        create temp table new_passages(slot integer, number integer, part, offset, place, text, terms);
        create index temp.by_slot on new_passages(slot, number);
        create temp view storing(newest) as select 0;
        create temp trigger storing instead of insert on storing begin
            delete from stretches where id in (select s.id from new_stretches n cross join stretches s
                on s.path = n.path where s.stamp <> n.stamp and s.id <= new.newest);
            update new_stretches set is_new = ({SAME_STRETCH}) is null;
            insert into stretches(path, stamp, about)
                select path, stamp, about from new_stretches where is_new order by slot;
            update new_stretches set id = ({SAME_STRETCH});
            insert into passages select {id}, part, offset, place, text {new_passages};
            insert into words(rowid, terms) select {id}, terms {new_passages};
            delete from new_passages;
        end"
    );
    store::execute(&sql, &[]).map(drop)
}

const SAME_STRETCH: &str = "select s.id from stretches s where s.path = new_stretches.path
    and s.stamp = new_stretches.stamp and s.about = new_stretches.about";

#[derive(Default)]
pub struct Writer {
    is_prepared: bool,
    passages: Packed,
    stretches: Packed,
    /// The stretches of this batch and of the one being stored, with their places in the search.
    batch: Vec<(Stretch, u32)>,
    sent: Vec<(Stretch, u32)>,
}

impl Writer {
    /// Adds a passage to the stretch that the next `end_stretch` describes.
    pub fn add(&mut self, stretch: &mut Stretch, at: Position, place: &str, text: &str) {
        let terms = fold::terms(text);
        stretch.passages += 1;
        stretch.bytes += terms.len() as u64;
        let number = stretch.passages << Length::BITS | u64::from(Length::of(&terms).0);
        self.pack(number, pair(at), [place, text, &terms]);
    }

    /// Whether the stretch must end before another passage is added.
    pub fn is_full(&self, stretch: &Stretch) -> bool {
        self.passages.len() >= BATCH_BYTES
            || self.batch.len() >= MAX_BATCH_STRETCHES
            || stretch.passages + 1 == 1 << NUMBER_BITS
    }

    pub fn end_stretch(
        &mut self,
        path: &str,
        stamp: i64,
        name: &str,
        stretch: Stretch,
        ordinal: u32,
    ) {
        self.pack(0, (0, 0), ["", "", &fold::fold(name)]);
        self.stretches.integer(self.batch.len() as i64);
        self.stretches.text(path);
        self.stretches.integer(stamp);
        self.stretches.blob(&stretch.encode());
        self.batch.push((stretch, ordinal));
    }

    fn pack(&mut self, number: u64, (part, offset): (u64, u64), texts: [&str; 3]) {
        for integer in [self.batch.len() as u64, number, part, offset] {
            self.passages.integer(integer as i64);
        }
        texts.iter().for_each(|text| self.passages.text(text));
    }

    /// Starts storing the stretches that have ended.
    pub fn flush(&mut self, index: &mut Index) -> Result<(), Error> {
        self.include_sent(index)?;
        if self.batch.is_empty() {
            return Ok(());
        }
        if !std::mem::replace(&mut self.is_prepared, true) {
            prepare_staging()?;
        }
        store::execute("delete from new_stretches", &[])?;
        store::execute_many(
            "insert into new_stretches values (?, ?, ?, ?, null, null)",
            &mut self.stretches,
        )?;
        store::execute_many(
            "insert into new_passages values (?, ?, ?, ?, ?, ?, ?)",
            &mut self.passages,
        )?;
        let mut newest = Packed::default();
        newest.integer(index.newest);
        self.sent = std::mem::take(&mut self.batch);
        store::execute_many("insert into storing values (?)", &mut newest)
    }

    /// Waits until everything is stored, and in the search's scope.
    pub fn finish(mut self, index: &mut Index) -> Result<(), Error> {
        self.flush(index)?;
        self.include_sent(index)
    }

    fn include_sent(&mut self, index: &mut Index) -> Result<(), Error> {
        if self.sent.is_empty() {
            return Ok(());
        }
        let ids = store::query("select id from new_stretches order by slot", &[], ROWS_PER_BATCH)?;
        for (row, (stretch, ordinal)) in ids.zip(self.sent.drain(..)) {
            let [Value::Integer(id)] = row?.values()[..] else { return Err(out_of_step()) };
            index.include(id, &stretch, ordinal);
        }
        Ok(())
    }

    /// Has the host store `stretch` if the call crashes before [`forget_crash`](Self::forget_crash).
    pub fn prepare_for_crash(path: &str, stamp: i64, stretch: &Stretch) {
        let sql = "insert or ignore into stretches(path, stamp, about) values (?, ?, ?)";
        store::on_crash(sql, &[path.into(), stamp.into(), stretch.encode().into()]);
    }

    pub fn forget_crash() {
        store::on_crash("", &[]);
    }
}
