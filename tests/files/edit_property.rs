//! An edit changes no byte outside its match, whatever the encoding and the line ends.

use super::*;
use crate::support::*;
use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use fastrand::Rng;

const SEED: u64 = 20_240_229;
const ROUNDS: usize = 400;

const UNICODE: &str = "déjà 😀 Ċਅ 世界 e\u{301} $& \\n";
const WESTERN: &str = "déjà payé € où cœur été $&";
/// An encoding, the file's first line (which shows the encoding), and words to make text from.
const KINDS: &[(&Encoding, &str, &str)] = &[
    (UTF_8, "", UNICODE),
    (UTF_8, "\u{FEFF}", UNICODE),
    (UTF_16LE, "\u{FEFF}", UNICODE),
    (UTF_16BE, "\u{FEFF}", UNICODE),
    (WINDOWS_1252, FRENCH, WESTERN),
    (WINDOWS_1251, "Привет, как дела? Всё хорошо. ", "мир строка файл текст"),
    // The second byte of 表 and of ソ is a backslash.
    (SHIFT_JIS, JAPANESE, "表示 ソフト です 世界 \\"),
];
const LINE_ENDS: &[&[&str]] = &[&["\n"], &["\r\n"], &["\r"], &["\n", "\r\n"]];

fn prose(random: &mut Rng, words: &str, ends: &[&str]) -> String {
    let words = Vec::from_iter(words.split(' '));
    let pieces = (0..random.usize(..12)).map(|_| {
        let gaps = [" ", "\t", "  ", ends[random.usize(..ends.len())]];
        [words[random.usize(..words.len())], gaps[random.usize(..gaps.len())]].concat()
    });
    pieces.collect()
}

#[test]
fn an_edit_changes_no_byte_outside_its_match() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    let mut random = Rng::with_seed(SEED);
    for round in 0..ROUNDS {
        let (encoding, start, words) = KINDS[round % KINDS.len()];
        let ends = LINE_ENDS[round % LINE_ENDS.len()];
        let mut prose = |ends| prose(&mut random, words, ends);
        let before = [start, &prose(ends), ends[0], &prose(ends)].concat();
        // The sign makes the match unique.
        let (old, after) = ([&prose(ends), "@", &prose(ends)].concat(), prose(ends));
        let new = prose(&["\n"]);

        scratch.write("a.txt", saved(&[&*before, &old, &after].concat(), encoding));
        let typed = old.replace("\r\n", "\n").replace('\r', "\n");
        let edits = json!([{ "oldText": typed, "newText": new }]);
        server.call("edit_file", json!({ "path": "a.txt", "edits": edits })).ok();

        let case =
            format!("round {round}, {}: {before:?} {old:?} {after:?} to {new:?}", encoding.name());
        let bytes = scratch.bytes("a.txt");
        let rest = bytes.strip_prefix(&*saved(&before, encoding)).expect(&case);
        let middle = rest.strip_suffix(&*saved(&after, encoding)).expect(&case);
        let middle = encoding.decode_without_bom_handling(middle).0;
        match ends {
            [end] => assert_eq!(middle, new.replace('\n', end), "{case}"),
            _ => assert_eq!(middle.replace("\r\n", "\n"), new, "{case}"),
        }
    }
}
