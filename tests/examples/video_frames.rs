//! ffmpeg's verdict on what `convert_video` writes.

use super::video::{convert, serve};
use crate::support::*;
use std::process::Command;

/// Runs `program` with `before`, `path` and `after`, and insists that it has no complaint.
fn run_on(program: &str, before: &str, path: &str, after: &str) -> String {
    let mut command = Command::new(program);
    command.args(["-v", "error"]).args(before.split_whitespace());
    let finished = Finished::of(command.arg(path).args(after.split_whitespace()));
    assert_eq!(finished.stderr, "", "{path}");
    finished.ok()
}

#[test]
#[ignore = "needs ffmpeg: run `just test-video`"]
fn ffmpeg_finds_a_quicktime_file_with_the_same_frames() {
    const SOURCES: &str = "-f lavfi -i testsrc=size=160x120:rate=25 -f lavfi -i sine";
    const STREAMS: &str = "-show_entries stream=codec_name,width,height,sample_rate,channels,\
        color_primaries,duration:stream_side_data=rotation:stream_tags=language -of compact";
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (name, options) in [
        ("plain", ""),
        ("index-first", "-movflags +faststart+write_colr -color_primaries bt709 -ac 2"),
        ("silent", "-an"),
        ("sound-only", "-vn -ar 96000 -ac 6"),
        ("two-languages", "-map 0 -map 1 -map 1 -metadata:s:a:1 language=fra"),
        ("time-code", "-timecode 01:00:00:00"),
    ] {
        let mp4 = scratch.path(&format!("videos/{name}.mp4"));
        let encode = format!("{SOURCES} -t 3 -c:v libx264 -pix_fmt yuv420p -c:a aac {options}");
        run_on("ffmpeg", &encode, &mp4, "");
        let reply = convert(&mut server, &mp4).ok();
        assert_eq!(reply.contains("left out"), name == "time-code", "{reply}");

        let mov = scratch.path(&format!("out/{name}.mov"));
        let brand = run_on("ffprobe", "-show_entries format_tags=major_brand -of csv", &mov, "");
        assert_eq!(brand.trim(), "format,qt");
        for (program, before, after) in [
            ("ffprobe", "-select_streams v", STREAMS),
            ("ffprobe", "-select_streams a", STREAMS),
            // Each frame's time and checksum, as it is stored and as it decodes.
            ("ffmpeg", "-i", "-map 0:v? -map 0:a? -c copy -f framemd5 -"),
            ("ffmpeg", "-i", "-map 0:v? -map 0:a? -f framemd5 -"),
        ] {
            let [old, new] = [&mp4, &mov].map(|path| run_on(program, before, path, after));
            assert!(program == "ffprobe" || old.lines().count() > 70, "{old}");
            assert_eq!(old, new, "{name}");
        }
    }
}
