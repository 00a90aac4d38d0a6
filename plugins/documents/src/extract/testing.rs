//! Runs the readers natively, on bytes in memory.

use super::{Ending, Flow, Halt, Input, Piece, Position, Selection, Sink};
use enclos_text::Deadline;
use fastrand::Rng;
use std::alloc::System;
use std::io::{Cursor, Read, Write};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

/// A reader that takes memory without bound ends the tests. Several of them run at once.
#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, 512 << 20);

const MAX_TEXT: usize = 4 << 20;

struct Collector {
    text: String,
    limit: usize,
}

impl Sink for Collector {
    fn accept(&mut self, piece: Piece) -> Flow {
        let length = piece.text.ceil_char_boundary(self.limit.saturating_sub(self.text.len()));
        self.text += &piece.text[..length];
        if length < piece.text.len() { Err(Halt::Full(piece.at.advanced(length))) } else { Ok(()) }
    }
}

pub fn fixture(name: &str) -> Vec<u8> {
    let root = env!("CARGO_MANIFEST_DIR");
    std::fs::read(format!("{root}/../../tests/documents/fixtures/{name}")).expect(name)
}

/// The text of a document, or its error. `name` may end in `#member`.
pub fn text(name: &str, bytes: impl AsRef<[u8]>) -> Result<String, String> {
    selected(name, bytes, Selection::All)
}

/// Like [`text`]. Also checks that reading in small parts gives the same.
pub fn selected(name: &str, bytes: impl AsRef<[u8]>, what: Selection) -> Result<String, String> {
    let read = |from, limit| read(name, bytes.as_ref(), &what, from, limit);
    let (whole, _) = read(Position::START, MAX_TEXT)?;
    let (mut parts, mut next) = (String::new(), Some(Position::START));
    while let Some(from) = next.filter(|_| parts.len() < whole.len()) {
        let part;
        (part, next) = read(from, whole.len() / 7 + 1)?;
        parts += &part;
    }
    assert_eq!(parts, whole, "the parts of {name} differ from the whole");
    Ok(whole)
}

fn read(
    name: &str,
    bytes: &[u8],
    selection: &Selection,
    from: Position,
    limit: usize,
) -> Result<(String, Option<Position>), String> {
    let (file, member) = name.split_once('#').unwrap_or((name, ""));
    let (deadline, mut sink) =
        (Deadline::for_this_call(), Collector { text: String::new(), limit });
    let ending = super::find_member(Input::memory(file, bytes.into()), member, deadline)
        .and_then(|input| super::select(input, selection, from, deadline, &mut sink))
        .map_err(|error| error.message(name))?;
    Ok((sink.text, if let Ending::Full(next) = ending { Some(next) } else { None }))
}

pub fn zip(parts: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in parts {
        archive.start_file(name.as_ref(), options).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A file in the container of the old Office formats.
pub fn compound(streams: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let empty = Cursor::new(Vec::new());
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, empty).unwrap();
    for (path, bytes) in streams {
        file.create_storage_all(path.rsplit_once('/').map_or("", |(folder, _)| folder)).unwrap();
        file.create_stream(path).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

/// An Office package. Each of `parts` is named after its kind, which is also its link's identifier.
pub fn office(main: &str, contents: impl AsRef<[u8]>, parts: &[(&str, &[u8])]) -> Vec<u8> {
    let link = |kind: &str, part: &str| {
        format!(r#"<Relationship Id="{kind}" Type="/{kind}" Target="{part}"/>"#)
    };
    let links = |all: String| format!("<Relationships>{all}</Relationships>").into_bytes();
    let (directory, name) = main.split_once('/').unwrap();
    let mut all = vec![
        ("_rels/.rels".into(), links(link("officeDocument", main))),
        (main.into(), contents.as_ref().to_vec()),
        (
            format!("{directory}/_rels/{name}.rels"),
            links(parts.iter().map(|(kind, _)| link(kind, kind)).collect()),
        ),
    ];
    all.extend(parts.iter().map(|(kind, bytes)| (format!("{directory}/{kind}"), bytes.to_vec())));
    zip(&all)
}

pub fn unzip(bytes: &[u8]) -> Option<Vec<(String, Vec<u8>)>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let part = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut bytes).ok()?;
        Some((String::from_utf8_lossy(entry.name_raw()).into(), bytes))
    };
    (0..ZipArchive::new(Cursor::new(bytes)).ok()?.len()).map(part).collect()
}

/// How many damaged copies of each document to try. A fuzzing pass sets `ENCLOS_SEEDS`.
pub fn seeds() -> u64 {
    std::env::var("ENCLOS_SEEDS").map_or(40, |seeds| seeds.parse().unwrap())
}

/// Reads damaged copies of a document, each of which must give text or an error.
pub fn survives_mutation(name: &str, original: &[u8]) {
    struct Seed<'a>(&'a str, u64);
    impl Drop for Seed<'_> {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("while reading {} with seed {}", self.0, self.1);
            }
        }
    }
    assert!(read(name, original, &Selection::All, Position::START, MAX_TEXT).is_ok(), "{name}");

    let parts = unzip(original).filter(|_| original.starts_with(b"PK"));
    for seed in 0..seeds() {
        let (_named_on_panic, mut random) = (Seed(name, seed), Rng::with_seed(seed));
        let bytes = match parts.clone() {
            // A change to the packed bytes seldom gets past the checksum.
            Some(mut parts) if seed % 8 > 0 => {
                for _ in 0..parts.len().div_ceil(4) {
                    let index = random.usize(..parts.len());
                    mutate(&mut parts[index].1, &mut random);
                }
                zip(&parts)
            }
            _ => {
                let mut bytes = original.to_vec();
                mutate(&mut bytes, &mut random);
                bytes
            }
        };
        let selection = if seed % 5 == 4 { Selection::Outline } else { Selection::All };
        if let Err(message) = read(name, &bytes, &selection, Position::START, MAX_TEXT) {
            assert!(message.starts_with(name), "{message}");
        }
    }
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    const NUMBERS: [&str; 8] =
        ["0", "-1", "9", "65536", "2147483647", "4294967295", "18446744073709551615", "1e308"];
    let is_markup = bytes.starts_with(b"<") && random.u8(..8) > 0;
    for _ in 0..random.usize(1..6) {
        if bytes.is_empty() {
            return;
        }
        let at = random.usize(..bytes.len());
        let next = |from: usize, byte: u8| Some(from + memchr::memchr(byte, bytes.get(from..)?)?);
        let value = |from| {
            let start = next(next(from, b'=')?, b'"')? + 1;
            Some(start..next(start, b'"')?)
        };
        let (elsewhere, end) =
            (random.usize(..bytes.len()), bytes.len().min(at + random.usize(1..40)));
        let (range, new) = match random.u8(..6) {
            // These keep the markup well formed, and so reach what reads it.
            0..3 if is_markup => (value(at), NUMBERS[random.usize(..NUMBERS.len())].into()),
            3 if is_markup => (value(at), value(elsewhere).map_or(Vec::new(), |v| bytes[v].into())),
            4 if is_markup => (element(bytes, at), Vec::new()),
            _ if is_markup => {
                let copy = element(bytes, elsewhere).map_or(Vec::new(), |e| bytes[e].into());
                (next(at, b'<').map(|at| at..at), copy)
            }
            0 => (Some(at..end), Vec::new()),
            1 => (Some(at..at), NUMBERS[random.usize(..NUMBERS.len())].into()),
            2 => (Some(at..end.min(at + 4)), vec![[0, 0xFF, 0x7F][at % 3]; (end - at).min(4)]),
            _ => (Some(at..at + 1), vec![random.u8(..)]),
        };
        if let Some(range) = range {
            bytes.splice(range, new);
        }
    }
}

/// The first whole element from `from` on.
fn element(bytes: &[u8], from: usize) -> Option<std::ops::Range<usize>> {
    let start = from + memchr::memchr(b'<', &bytes[from..])?;
    let (mut depth, mut end) = (0_usize, start);
    for tag in bytes[start..].split_inclusive(|byte| *byte == b'>') {
        end += tag.len();
        if memchr::memmem::find(tag, b"</").is_some() {
            depth = depth.checked_sub(1)?;
        } else if !tag.ends_with(b"/>") {
            depth += 1;
        }
        if depth == 0 {
            return Some(start..end);
        }
    }
    None
}
