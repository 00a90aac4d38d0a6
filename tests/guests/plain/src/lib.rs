//! A component that knows nothing of enclos, with every WIT value type.
#![cfg(target_family = "wasm")]

use exports::test::plain::counters::{self, Counter, CounterBorrow};
use exports::test::plain::values::{self, Everything, Point, Rights, Shape};

wit_bindgen::generate!({ path: "plain.wit" });
export!(Plain);

struct Plain;

impl Guest for Plain {
    fn greet_user(first_name: String, polite: Option<bool>) -> String {
        format!("{} \"{first_name}\"", if polite == Some(true) { "Good day," } else { "Hi" })
    }

    fn divide(dividend: i8, divisor: i8) -> Result<i8, String> {
        dividend.checked_div(divisor).ok_or_else(|| format!("cannot divide by {divisor}"))
    }

    fn ratio(dividend: f32, divisor: f32) -> f32 {
        dividend / divisor
    }

    fn succeed(well: bool) -> Result<(), ()> {
        well.then_some(()).ok_or(())
    }

    fn nothing() {}

    fn read_file(path: String) -> Result<String, String> {
        std::fs::read_to_string(path).map_err(|error| error.to_string())
    }

    fn write_file(path: String, text: String) -> Result<(), String> {
        std::fs::write(path, text).map_err(|error| error.to_string())
    }

    fn package_docs() -> Vec<u8> {
        include_bytes!(concat!(env!("OUT_DIR"), "/package-docs")).into()
    }
}

impl values::Guest for Plain {
    fn echo(value: Everything) -> Everything {
        value
    }

    fn show(point: Point, shape: Shape, rights: Rights, nested: Option<Option<u8>>) -> String {
        format!("{} {:?} {shape:?} {:03b} {nested:?}", point.x_pos, point.label, rights.bits())
    }

    fn version() -> String {
        "of values".into()
    }
}

impl exports::text::Guest for Plain {
    fn shout(text: String) -> String {
        text.to_uppercase()
    }
}

impl exports::exports::Guest for Plain {
    fn init(_app_name: String) {}
}

impl counters::Guest for Plain {
    type Counter = Tally;

    fn fresh() -> Counter {
        Counter::new(Tally::default())
    }

    fn peek(counter: CounterBorrow<'_>) -> u32 {
        counter.get::<Tally>().0.get()
    }

    fn version() -> String {
        "of counters".into()
    }
}

#[derive(Default)]
struct Tally(std::cell::Cell<u32>);

impl counters::GuestCounter for Tally {
    fn new() -> Self {
        Self::default()
    }

    fn bump(&self) -> u32 {
        self.0.replace(self.0.get() + 1)
    }
}
