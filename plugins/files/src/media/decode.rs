//! Draws a picture on a smaller canvas, without holding all its pixels where the format allows.

use super::canvas::{Canvas, shrink_factor};
use embedded_graphics_core::{Pixel, pixelcolor::Rgb888, prelude::*};
use enclos_sdk::{Context, Result, anyhow, bail};
use jpeg_decoder::PixelFormat;
use std::{convert::Infallible, io::Cursor};

/// What follows a JPEG's frame header, if all is sound up to there.
pub fn after_jpeg_headers(mut bytes: &[u8]) -> Option<&[u8]> {
    jpeg_decoder::Decoder::new(&mut bytes).read_info().ok()?;
    Some(bytes)
}

pub fn jpeg(mut bytes: &[u8]) -> Result<Canvas> {
    let mut decoder = jpeg_decoder::Decoder::new(&mut bytes);
    decoder.read_info()?;
    let info = decoder.info().context("it has no frame")?;
    // The decoder itself shrinks by 2, 4 or 8, which saves most of the time and memory.
    let factor = shrink_factor(info.width.into(), info.height.into()) as u16;
    let (width, height) =
        decoder.scale(info.width.div_ceil(factor), info.height.div_ceil(factor))?;
    let mut pixels = decoder.decode()?;
    let channels = match info.pixel_format {
        PixelFormat::L16 => bail!("it has more than 8 bits a sample"),
        PixelFormat::CMYK32 => {
            pixels = pixels.as_chunks().0.iter().flat_map(cmyk_to_rgb).collect();
            3
        }
        format => format.pixel_bytes(),
    };
    let mut canvas = Canvas::new(width.into(), height.into())?;
    canvas.exif = decoder.exif_data().map(Into::into);
    for (y, row) in pixels.chunks_exact(usize::from(width) * channels).enumerate() {
        canvas.add_row(y, row, channels);
    }
    Ok(canvas)
}

fn cmyk_to_rgb(&[cyan, magenta, yellow, black]: &[u8; 4]) -> [u8; 3] {
    [cyan, magenta, yellow].map(|ink| (u32::from(255 - ink) * u32::from(255 - black) / 255) as u8)
}

pub fn png(bytes: &[u8]) -> Result<Canvas> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    let channels = reader.output_color_type().0.samples();
    let mut canvas = Canvas::new(width, height)?;
    if reader.info().interlaced {
        let mut pixels = vec![0; reader.output_buffer_size().context("it has too many pixels")?];
        reader.next_frame(&mut pixels)?;
        for (y, row) in pixels.chunks_exact(width * channels).enumerate() {
            canvas.add_row(y, row, channels);
        }
    } else {
        for y in 0..height {
            canvas.add_row(y, reader.next_row()?.context("it is cut short")?.data(), channels);
        }
    }
    Ok(canvas)
}

pub fn bmp(bytes: &[u8]) -> Result<Canvas> {
    let bmp = tinybmp::Bmp::<Rgb888>::from_slice(bytes).map_err(|error| anyhow!("{error:?}"))?;
    let mut canvas = Canvas::new(bmp.size().width as usize, bmp.size().height as usize)?;
    // Not `Bmp::pixels`, which gives most files upside down.
    let Ok(()) = bmp.draw(&mut Target { canvas: &mut canvas, size: bmp.size() });
    Ok(canvas)
}

struct Target<'a> {
    canvas: &'a mut Canvas,
    /// The original's.
    size: Size,
}

impl OriginDimensions for Target<'_> {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Target<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, color) in pixels {
            self.canvas.add(at.x as usize, at.y as usize, [color.r(), color.g(), color.b()]);
        }
        Ok(())
    }
}
