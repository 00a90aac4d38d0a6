//! Percentiles and spread, as aggregates and as window functions.

use super::{FLAGS, error, number};
use rusqlite::functions::{Aggregate, Context, WindowAggregate};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};
use std::cell::Cell;

/// For all of a statement's percentiles together, whose memory SQLite's heap limit does not see.
const MAX_HELD_VALUES: usize = 16 << 20;

thread_local! {
    static HELD_VALUES: Cell<usize> = const { Cell::new(0) };
}

pub fn add_to(connection: &Connection) -> Result<()> {
    for (name, scale, interpolates) in [
        ("median", None, true),
        ("percentile", Some(100.0), true),
        ("percentile_cont", Some(1.0), true),
        ("percentile_disc", Some(1.0), false),
    ] {
        let arguments = if scale.is_some() { 2 } else { 1 };
        connection.create_window_function(
            name,
            arguments,
            FLAGS,
            Percentile { name, scale, interpolates },
        )?;
    }
    for name in ["stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop"] {
        let spread =
            Spread { name, is_sample: !name.ends_with("pop"), is_root: name.starts_with("std") };
        connection.create_window_function(name, 1, FLAGS, spread)?;
    }
    Ok(())
}

/// `None` for NULL. Leaving out other text would give a wrong answer unnoticed.
fn observation(name: &str, call: &Context<'_>) -> Result<Option<f64>> {
    match (number(call, 0), call.get_raw(0)) {
        (None, ValueRef::Text(_) | ValueRef::Blob(_)) => Err(error(format!(
            "{name}() takes numbers, but a value is not one; filter on typeof(), or use nullif()"
        ))),
        (number, _) => Ok(number),
    }
}

struct Percentile {
    name: &'static str,
    /// What the second argument is for the largest value. The median has none.
    scale: Option<f64>,
    interpolates: bool,
}

#[derive(Default)]
struct Values {
    values: Vec<f64>,
    /// Once a window has asked for a result, they are kept in order.
    is_sorted: bool,
    fraction: Option<f64>,
}

impl Values {
    fn place_of(&self, value: f64) -> usize {
        self.values.partition_point(|other| other.total_cmp(&value).is_lt())
    }

    fn sort(&mut self) {
        if !std::mem::replace(&mut self.is_sorted, true) {
            self.values.sort_unstable_by(f64::total_cmp);
        }
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        HELD_VALUES.set(HELD_VALUES.get() - self.values.len());
    }
}

impl Aggregate<Values, Option<f64>> for Percentile {
    fn init(&self, _: &mut Context<'_>) -> Result<Values> {
        Ok(Values::default())
    }

    fn step(&self, call: &mut Context<'_>, held: &mut Values) -> Result<()> {
        let name = self.name;
        let fraction = self.scale.map_or(Some(0.5), |scale| Some(number(call, 1)? / scale));
        let is_valid = |fraction| {
            (0.0..=1.0).contains(&fraction) && *held.fraction.get_or_insert(fraction) == fraction
        };
        if !fraction.is_some_and(is_valid) {
            let scale = self.scale.unwrap_or_default();
            return Err(error(format!(
                "the second argument of {name}() is from 0 to {scale}, and the same for every row"
            )));
        }
        let Some(value) = observation(name, call)? else { return Ok(()) };
        if HELD_VALUES.get() >= MAX_HELD_VALUES {
            return Err(error(format!(
                "{name}() can hold {MAX_HELD_VALUES} values at once; take a sample"
            )));
        }
        HELD_VALUES.set(HELD_VALUES.get() + 1);
        let place = if held.is_sorted { held.place_of(value) } else { held.values.len() };
        held.values.insert(place, value);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, mut held: Option<Values>) -> Result<Option<f64>> {
        self.value(held.as_mut())
    }
}

impl WindowAggregate<Values, Option<f64>> for Percentile {
    fn value(&self, held: Option<&mut Values>) -> Result<Option<f64>> {
        let Some(held) = held.filter(|held| !held.values.is_empty()) else { return Ok(None) };
        held.sort();
        let (values, fraction) = (&held.values, held.fraction.unwrap_or_default());
        if !self.interpolates {
            let rank = (fraction * values.len() as f64).ceil() as usize;
            return Ok(Some(values[rank.saturating_sub(1)]));
        }
        let place = fraction * (values.len() - 1) as f64;
        let (below, above) = (values[place as usize], values[place.ceil() as usize]);
        Ok(Some(if below == above { below } else { below + (above - below) * place.fract() }))
    }

    fn inverse(&self, call: &mut Context<'_>, held: &mut Values) -> Result<()> {
        let Some(value) = observation(self.name, call)? else { return Ok(()) };
        held.sort();
        let place = held.place_of(value);
        if place < held.values.len() {
            held.values.remove(place);
            HELD_VALUES.set(HELD_VALUES.get() - 1);
        }
        Ok(())
    }
}

struct Spread {
    name: &'static str,
    is_sample: bool,
    is_root: bool,
}

/// Welford's sums, which stay accurate when the values are far from zero.
#[derive(Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    /// A `weight` of -1 takes a value back.
    fn add(&mut self, value: f64, weight: f64) {
        self.count += weight;
        if self.count == 0.0 {
            return *self = Self::default();
        }
        let before = value - self.mean;
        self.mean += weight * before / self.count;
        self.squares += weight * before * (value - self.mean);
    }
}

impl Aggregate<Moments, Option<f64>> for Spread {
    fn init(&self, _: &mut Context<'_>) -> Result<Moments> {
        Ok(Moments::default())
    }

    fn step(&self, call: &mut Context<'_>, moments: &mut Moments) -> Result<()> {
        observation(self.name, call)?.into_iter().for_each(|value| moments.add(value, 1.0));
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, mut moments: Option<Moments>) -> Result<Option<f64>> {
        self.value(moments.as_mut())
    }
}

impl WindowAggregate<Moments, Option<f64>> for Spread {
    fn value(&self, moments: Option<&mut Moments>) -> Result<Option<f64>> {
        let Some(Moments { count, squares, .. }) = moments else { return Ok(None) };
        let freedom = *count - f64::from(u8::from(self.is_sample));
        // Taking values back can leave a little less than nothing.
        let variance =
            (freedom > 0.0).then(|| if *squares < 0.0 { 0.0 } else { *squares / freedom });
        Ok(if self.is_root { variance.map(f64::sqrt) } else { variance })
    }

    fn inverse(&self, call: &mut Context<'_>, moments: &mut Moments) -> Result<()> {
        observation(self.name, call)?.into_iter().for_each(|value| moments.add(value, -1.0));
        Ok(())
    }
}
