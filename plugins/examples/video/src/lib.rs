//! Converts MP4 to QuickTime. The frames are copied, never decoded, so nothing is lost.

mod atom;
mod mp4;
mod quicktime;
mod track;

use enclos_sdk::files::{self, StagedFile};
use enclos_sdk::{Context, Result, arguments, context, ensure, paths, tool};
use mp4::Movie;
use quicktime::Plan;
use std::ops::Range;

enclos_sdk::plugin! { tools: [convert_video] }

/// How much of the video is in memory at once.
const BLOCK: u64 = 1 << 20;

#[arguments]
struct ConvertVideo {
    /// The MP4 file, with H.264 video and AAC sound. Its name alone will do, such as "biking.mp4".
    path: String,
    /// The .mov file to create. By default, the same name in the writable directory.
    output: Option<String>,
}

/// Convert an MP4 video to a QuickTime .mov file, with no loss of quality.
#[tool(needs = "read, write", additive)]
fn convert_video(args: ConvertVideo) -> Result<String> {
    let source = paths::locate(&args.path)?;
    let context_message = || format!("cannot convert {source}");
    let movie = Movie::open(&source).with_context(context_message)?;
    let plan = Plan::new(&movie).with_context(context_message)?;

    let output = args.output.unwrap_or_else(|| default_name(&source));
    let target = paths::locate_for_writing(&output)?;
    ensure!(target.to_lowercase().ends_with(".mov"), "`output` must end in .mov, unlike {target}");
    ensure!(files::stat_link(&target).is_err(), "{target} already exists: give another `output`");

    // A staged file appears only when it is committed. If the call fails, is cancelled or runs out
    // of time, the host discards it, so there is nothing to clean up here.
    let mut file = StagedFile::create(&target)?;
    file.append(&plan.header)?;
    copy(&source, &plan.media, &mut file)?;
    file.append(&plan.trailer)?;
    file.commit_new()?;

    let codecs: Vec<_> = movie.tracks.iter().map(|track| track.codec.name()).collect();
    let mut report = format!("Wrote {} ({}).", paths::shown(&target), codecs.join(", "));
    if movie.other_tracks > 0 {
        report +=
            &format!(" Tracks left out, being neither video nor sound: {}.", movie.other_tracks);
    }
    Ok(report)
}

fn default_name(source: &str) -> String {
    let name = paths::file_name(source);
    format!("{}.mov", name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

/// Streams `ranges` of `source` to `file`, and tells the client how far it is.
fn copy(source: &str, ranges: &[Range<u64>], file: &mut StagedFile) -> Result<()> {
    let total: u64 = ranges.iter().map(|range| range.end - range.start).sum();
    let mut done = 0;
    for range in ranges {
        for start in range.clone().step_by(BLOCK as usize) {
            let length = BLOCK.min(range.end - start);
            let bytes = files::read_at(source, start, length as u32)?.bytes;
            ensure!(bytes.len() as u64 == length, "{source} shrank while it was being converted");
            file.append(&bytes)?;
            done += length;
            context::progress(done as f64, Some(total as f64), Some("Copying frames"));
        }
    }
    Ok(())
}
