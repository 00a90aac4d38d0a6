//! Draws one page of a PDF. It is several times the size of the documents plugin, which therefore
//! hands a call over to it only once that has asked for a picture and passed its checks.

use base64::{Engine, engine::general_purpose::STANDARD};
use enclos_sdk::{Content, Context, Result, arguments, bail, tool};
use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning};
use hayro::hayro_syntax::{Pdf, page::Page};
use hayro::vello_cpu::{Pixmap, color::palette::css::WHITE};
use hayro::{PixmapSettings, RenderCache};
use jpeg_encoder::{ColorType, Encoder};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Small print is legible at this size, and models take no more when shown many pictures.
const LONGEST_SIDE: f32 = 2000.0;
/// As base64, this is 5 MiB.
const MAX_IMAGE_BYTES: usize = (5 << 20) / 4 * 3;

enclos_sdk::plugin! { tools: [render] }

#[arguments]
pub struct Render {
    /// The PDF's file.
    path: String,
    /// The PDF in base64, if it is a member of that file.
    member: Option<String>,
    /// From 1.
    page: usize,
}

/// Draw a page.
#[tool(needs = "read")]
fn render(args: Render) -> Result<Vec<Content>> {
    let bytes = match args.member {
        Some(member) => STANDARD.decode(member)?,
        None => std::fs::read(&args.path)?,
    };
    let pdf = Pdf::new(bytes).ok();
    let pages = pdf.as_ref().map_or(&[][..], |pdf| pdf.pages());
    let page = pages.get(args.page.wrapping_sub(1)).context("the file has just changed")?;
    let (picture, is_whole) = draw(page);
    let (width, height) = (picture.width(), picture.height());
    let gap = if is_whole { "" } else { ". A font or a picture on it could not be drawn" };
    let note = format!("[Page {} of {}, {width} × {height} pixels{gap}.]", args.page, pages.len());
    Ok(vec![Content::image("image/jpeg", jpeg(&picture)?), Content::text(note)])
}

/// The picture, and whether all that is on the page is in it.
fn draw<'a>(page: &'a Page<'a>) -> (Pixmap, bool) {
    let is_whole = Arc::new(AtomicBool::new(true));
    let noted = is_whole.clone();
    let settings = InterpreterSettings {
        warning_sink: Arc::new(move |_: InterpreterWarning| noted.store(false, Ordering::Relaxed)),
        ..InterpreterSettings::default()
    };
    let (width, height) = page.render_dimensions();
    // A side is rounded down, and must not come to nothing.
    let scale = |side: f32| ((LONGEST_SIDE + 0.5) / width.max(height)).max(1.5 / side);
    let size = PixmapSettings { x_scale: scale(width), y_scale: scale(height), bg_color: WHITE };
    let picture = hayro::render(page, &RenderCache::new(), &settings, &Default::default(), &size);
    (picture, is_whole.load(Ordering::Relaxed))
}

/// At the best quality that models take.
fn jpeg(picture: &Pixmap) -> Result<Vec<u8>> {
    for quality in [85, 60, 30] {
        let mut jpeg = Vec::new();
        let (pixels, width, height) =
            (picture.data_as_u8_slice(), picture.width(), picture.height());
        Encoder::new(&mut jpeg, quality).encode(pixels, width, height, ColorType::Rgba)?;
        if jpeg.len() <= MAX_IMAGE_BYTES {
            return Ok(jpeg);
        }
    }
    bail!("the page has too much detail for a picture of {MAX_IMAGE_BYTES} bytes")
}
