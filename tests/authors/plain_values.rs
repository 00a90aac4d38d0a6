//! WIT values through JSON, into a guest and back.

use super::{plain::serve_plain, *};
use fastrand::Rng;

const SEEDS: u64 = 300;

/// Often a bound, where conversions go wrong.
fn integer(rng: &mut Rng, least: impl Into<i128>, most: impl Into<i128>) -> Value {
    let (least, most) = (least.into(), most.into());
    let any = rng.i128(least..=most);
    json!(rng.choice([least, most, 0, any, any]))
}

fn real(rng: &mut Rng) -> f64 {
    let any = Some(f64::from_bits(rng.u64(..))).filter(|real| real.is_finite()).unwrap_or(0.1);
    let whole = f64::from(rng.i32(..));
    rng.choice([any, any, whole, -0.0, f64::MAX, f64::MIN_POSITIVE, 5e-324]).unwrap()
}

/// By its shortest digits, as a person would write it.
fn short_real(rng: &mut Rng) -> f64 {
    let any = Some(f32::from_bits(rng.u32(..))).filter(|real| real.is_finite()).unwrap_or(1.0);
    rng.choice([any, any, 0.1, f32::MAX, 1e-45]).unwrap().to_string().parse().unwrap()
}

fn character(rng: &mut Rng) -> char {
    let any = rng.char(..);
    rng.choice([any, any, '\0', '"', '\\', '\n', 'é', '\u{feff}', '🦀']).unwrap()
}

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..8)).map(|_| character(rng)).collect()
}

fn list(rng: &mut Rng, item: impl Fn(&mut Rng) -> Value) -> Value {
    (0..rng.usize(..4)).map(|_| item(rng)).collect()
}

fn one_of<const N: usize>(index: usize, choices: [Value; N]) -> Value {
    choices[index % N].clone()
}

fn point(rng: &mut Rng) -> Value {
    let mut point = json!({ "x_pos": integer(rng, i32::MIN, i32::MAX) });
    if rng.bool() {
        point["label"] = text(rng).into();
    }
    point
}

fn shape(rng: &mut Rng) -> Value {
    let choices = [
        json!("dot"),
        json!({ "circle": real(rng) }),
        json!({ "two-sides": [rng.u8(..), rng.u8(..)] }),
        json!({ "maybe": text(rng) }),
        json!({ "maybe": null }),
    ];
    one_of(rng.usize(..), choices)
}

fn everything(rng: &mut Rng) -> Value {
    let rights = Vec::from_iter(["read", "write", "run-it"].into_iter().filter(|_| rng.bool()));
    let outcome = |rng: &mut Rng| {
        one_of(rng.usize(..), [json!({ "ok": rng.u32(..) }), json!({ "err": text(rng) })])
    };
    let mut value = json!({
        "a_bool": rng.bool(),
        "a_u8": integer(rng, 0, u8::MAX),
        "a_u16": integer(rng, 0, u16::MAX),
        "a_u32": integer(rng, 0, u32::MAX),
        "a_u64": integer(rng, 0, u64::MAX),
        "a_s8": integer(rng, i8::MIN, i8::MAX),
        "a_s16": integer(rng, i16::MIN, i16::MAX),
        "a_s32": integer(rng, i32::MIN, i32::MAX),
        "a_s64": integer(rng, i64::MIN, i64::MAX),
        "a_f32": short_real(rng),
        "a_f64": real(rng),
        "a_char": character(rng),
        "a_string": text(rng),
        "bytes": list(rng, |rng| rng.u8(..).into()),
        "points": list(rng, point),
        "pair": [text(rng), rng.i16(..)],
        "colour": rng.choice(["red", "sea-green"]),
        "rights": rights,
        "shapes": list(rng, shape),
        "gaps": list(rng, |rng| rng.bool().then(|| rng.u8(..)).into()),
        "outcomes": list(rng, outcome),
        "bare": rng.choice(["ok", "err"]),
        "triple": [rng.u16(..), rng.u16(..), rng.u16(..)],
        // The guest keeps it sorted.
        "table": Value::from_iter((0..rng.u8(..4)).map(|key| json!([key.to_string(), rng.u8(..)]))),
    });
    if rng.bool() {
        value["nested"] = json!({ "some": rng.bool().then(|| rng.u8(..)) });
    }
    value
}

#[test]
fn every_value_type_comes_back_as_it_went() {
    let mut server = serve_plain();
    for seed in 0..SEEDS {
        let value = everything(&mut Rng::with_seed(seed));
        let reply = server.call("echo", json!({ "value": value }));
        // As text, which tells -0.0 from 0.0.
        let sorted = |mut value: Value| {
            value.sort_all_objects();
            value.to_string()
        };
        assert!(!reply.is_error(), "seed {seed}: {}", reply.text());
        assert_eq!(sorted(reply.json()), sorted(value), "seed {seed}");
    }
}

/// A round trip cannot see two mistakes that undo each other.
#[test]
fn the_guest_sees_the_values_that_were_meant() {
    let mut server = serve_plain();
    let arguments = json!({
        "point": { "x_pos": -4, "label": "here" },
        "shape": { "two-sides": [1, 2] },
        "rights": ["run-it", "write"],
        "nested": { "some": null },
    });
    let seen = "-4 Some(\"here\") Shape::TwoSides((1, 2)) 110 Some(None)";
    assert_eq!(server.call("show", arguments).ok(), seen);
    let arguments = json!({ "point": { "x_pos": 0, "label": null }, "shape": "dot", "rights": [] });
    assert_eq!(server.call("show", arguments).ok(), "0 None Shape::Dot 000 None");
}

#[test]
fn a_value_that_does_not_fit_is_refused_by_name() {
    let mut server = serve_plain();
    for (field, wrong) in [
        ("a_u8", json!(256)),
        ("a_u64", json!(-1)),
        ("a_u64", json!(18_446_744_073_709_551_616.0)),
        ("a_s64", json!(9_007_199_254_740_994.0)),
        ("a_s32", json!(1.5)),
        ("a_f32", json!(1e39)),
        ("a_char", json!("ab")),
        ("a_char", json!("")),
        ("colour", json!("blue")),
        ("rights", json!(["read", "read"])),
        ("pair", json!([1, "a"])),
        ("triple", json!([1, 2])),
        ("shapes", json!([{ "circle": 1, "maybe": null }])),
        ("bare", json!("maybe")),
        ("surplus", json!(1)),
    ] {
        let mut value = everything(&mut Rng::with_seed(0));
        value[field] = wrong;
        assert_has(server.call("echo", json!({ "value": value })).error(), &[field]);
    }
}

#[test]
fn a_number_that_json_lacks_comes_back_as_its_name() {
    let mut server = serve_plain();
    for (dividend, name) in [(1, "Infinity"), (-1, "-Infinity"), (0, "NaN")] {
        assert_eq!(
            server.call("ratio", json!({ "dividend": dividend, "divisor": 0 })).json(),
            name
        );
    }
}
