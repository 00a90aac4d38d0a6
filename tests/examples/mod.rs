//! The example plugins.

mod returns;
mod video;
mod video_frames;
