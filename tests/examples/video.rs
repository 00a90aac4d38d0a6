//! `convert_video`, without ffmpeg. `fixtures/make.sh` writes the fixtures.

use crate::support::*;
use std::time::Duration;

/// Serves `videos` read-only and `out` writable.
pub fn serve(scratch: &Scratch, flags: &[&str]) -> Server {
    let (videos, out) = (scratch.mkdir("videos"), scratch.mkdir("out"));
    let plugin = guest("enclos-example-video");
    let grants = [&videos, "--rw", &out, "--no-builtins", "--rw-plugin", &plugin];
    Server::start(&[&grants, flags].concat())
}

pub fn convert(server: &mut Server, path: &str) -> Reply {
    server.call("convert_video", json!({ "path": path }))
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{ROOT}/tests/examples/fixtures/{name}")).unwrap()
}

/// Where the data of the first atom of this kind starts.
fn find(file: &[u8], kind: &[u8]) -> usize {
    file.windows(kind.len()).position(|bytes| bytes == kind).unwrap() + kind.len()
}

fn number(file: &[u8], at: usize) -> usize {
    u32::from_be_bytes(file[at..at + 4].try_into().unwrap()) as usize
}

/// The fixture with its first frame made `size` long, in a file that is nearly all a hole.
fn write_long_video(scratch: &Scratch, size: u32) {
    let mut file = fixture("biking.mp4");
    let first_size = find(&file, b"stsz") + 12;
    file[first_size..first_size + 4].copy_from_slice(&size.to_be_bytes());
    let path = scratch.write("videos/long.mp4", &file);
    let length = u64::from(size) + file.len() as u64;
    std::fs::File::options().write(true).open(path).unwrap().set_len(length).unwrap();
}

#[test]
fn a_bare_name_becomes_a_quicktime_file_with_the_same_frames() {
    let scratch = Scratch::new();
    let mp4 = fixture("biking.mp4");
    scratch.write("videos/été 2026/biking.mp4", &mp4);
    let mut server = serve(&scratch, &[]);
    let expected = format!("Wrote {} (H.264 video, AAC sound).", scratch.path("out/biking.mov"));
    assert_eq!(convert(&mut server, "biking.mp4").ok(), expected);

    let mov = scratch.bytes("out/biking.mov");
    assert_eq!(&mov[4..12], b"ftypqt  ");
    let (old, new) = (find(&mp4, b"mdat"), find(&mov, b"mdat") + 8);
    let length = number(&mp4, old - 8) - 8;
    assert_eq!(mov[new..new + length], mp4[old..old + length]);
    let first_chunks =
        (number(&mp4, find(&mp4, b"stco") + 8), number(&mov, find(&mov, b"co64") + 12));
    assert_eq!(first_chunks.0 - old, first_chunks.1 - new);
    assert!(find(&mov, b"mhlrsoun") < find(&mov, b"wave"));
}

#[test]
fn it_replaces_nothing_and_writes_only_where_it_may() {
    let scratch = Scratch::new();
    scratch.write("videos/biking.mp4", fixture("biking.mp4"));
    scratch.write("out/biking.mov", "mine");
    let mut server = serve(&scratch, &[]);
    assert_has(convert(&mut server, "biking.mp4").error(), &["already exists", "`output`"]);
    let mut convert_to =
        |to: &str| server.call("convert_video", json!({ "path": "biking.mp4", "output": to }));
    assert_has(convert_to(&scratch.path("videos/a.mov")).error(), &["read-only"]);
    assert_has(convert_to("a.avi").error(), &["must end in .mov"]);
    convert_to("vélo.mov").ok();
    assert_eq!(scratch.text("out/biking.mov"), "mine");
    assert_eq!(scratch.names("out"), ["biking.mov", "vélo.mov"]);
    assert_has(convert(&mut server, "vélo.mov").error(), &["already a QuickTime file"]);
}

#[test]
fn what_cannot_be_converted_says_why_and_leaves_nothing() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (bytes, cause) in [
        (fixture("hevc.mp4"), "its video is H.265"),
        (fixture("mp3.mp4"), "its sound is MP3"),
        (fixture("fragmented.mp4"), "fragmented"),
        (fixture("biking.mp4")[..2000].into(), "cut short"),
        ("<html>404 Not Found".into(), "not an MP4 file"),
        (Vec::new(), "not an MP4 file"),
    ] {
        scratch.write("videos/a.mp4", bytes);
        assert_has(convert(&mut server, "a.mp4").error(), &["a.mp4", cause]);
    }
    assert_eq!(scratch.names("out"), [""; 0]);
}

#[test]
fn a_damaged_index_is_an_error_and_never_a_panic() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    let (original, mut random) = (fixture("biking.mp4"), fastrand::Rng::with_seed(1));
    for copy in 0..200 {
        let mut bytes = original.clone();
        bytes[random.usize(find(&original, b"moov")..original.len())] = random.u8(..);
        let path = scratch.write(&format!("videos/{copy}.mp4"), bytes);
        let reply = convert(&mut server, &path);
        assert_eq!(scratch.exists(&format!("out/{copy}.mov")), !reply.is_error());
        assert_has(reply.text(), &[if reply.is_error() { "cannot convert" } else { "Wrote" }]);
    }
}

#[test]
fn a_video_larger_than_its_memory_is_streamed() {
    let scratch = Scratch::new();
    write_long_video(&scratch, 40 << 20);
    convert(&mut serve(&scratch, &["--max-memory", "8MiB", "--timeout", "2m"]), "long.mp4").ok();
    assert!(std::fs::metadata(scratch.path("out/long.mov")).unwrap().len() > 40 << 20);
}

#[test]
fn it_reports_progress_and_a_cancelled_call_leaves_no_half_file() {
    let scratch = Scratch::new();
    write_long_video(&scratch, 1000 << 20);
    let mut server = serve(&scratch, &["--timeout", "2m"]);
    let call = json!({
        "name": "convert_video",
        "arguments": { "path": "long.mp4" },
        "_meta": { "progressToken": "video" },
    });
    let id = server.send("tools/call", call);
    let report = &server.message(|message| message["method"] == "notifications/progress")["params"];
    assert!(report["progress"].as_f64().unwrap() < report["total"].as_f64().unwrap(), "{report}");

    server.cancel(id);
    server.close();
    eventually(Duration::from_secs(10), "an empty folder", || scratch.names("out").is_empty());
}
