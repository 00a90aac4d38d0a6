//! A smaller copy of a picture, where each pixel is the mean of a square of the original's.

use super::MAX_SIDE;
use enclos_sdk::{Result, bail, ensure};
use jpeg_encoder::{Encoder, ImageBuffer, JpegColorType, rgb_to_ycbcr};

/// Models see no more detail than this.
const MAX_PIXELS: u64 = 2048 * 2048;
/// It keeps the sum of a square within 32 bits.
const MAX_FACTOR: usize = 4096;

pub struct Canvas {
    factor: usize,
    width: usize,
    height: usize,
    /// For each pixel: the sums of red, green and blue, and how many went into them.
    sums: Vec<[u32; 4]>,
    /// It says which way up the camera was.
    pub exif: Option<Vec<u8>>,
}

/// The least whole number by which a picture's sides must be divided.
pub fn shrink_factor(width: usize, height: usize) -> usize {
    let fits = |factor: &usize| {
        let (width, height) = (width.div_ceil(*factor), height.div_ceil(*factor));
        width.max(height) <= MAX_SIDE && width as u64 * height as u64 <= MAX_PIXELS
    };
    (1..MAX_FACTOR).find(fits).unwrap_or(MAX_FACTOR)
}

impl Canvas {
    /// For an original of this size.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        let factor = shrink_factor(width, height);
        ensure!(factor < MAX_FACTOR, "it has too many pixels");
        let (width, height) = (width.div_ceil(factor), height.div_ceil(factor));
        Ok(Self { factor, width, height, sums: vec![[0; 4]; width * height], exif: None })
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// Adds the original's pixel at `x`, `y`.
    pub fn add(&mut self, x: usize, y: usize, [red, green, blue]: [u8; 3]) {
        if let Some(sum) = self.sums.get_mut(y / self.factor * self.width + x / self.factor) {
            let [red, green, blue] = [u32::from(red), u32::from(green), u32::from(blue)];
            *sum = [sum[0] + red, sum[1] + green, sum[2] + blue, sum[3] + 1];
        }
    }

    /// Adds a row of 8-bit grey or RGB pixels, with or without alpha. What is transparent turns white.
    pub fn add_row(&mut self, y: usize, row: &[u8], channels: usize) {
        let on_white =
            |value: u8, alpha: u8| 255 - (u32::from(255 - value) * u32::from(alpha) / 255) as u8;
        for (x, pixel) in row.chunks_exact(channels).enumerate() {
            let rgb = match *pixel {
                [red, green, blue] => [red, green, blue],
                [red, green, blue, alpha] => {
                    [on_white(red, alpha), on_white(green, alpha), on_white(blue, alpha)]
                }
                [grey, alpha] => [on_white(grey, alpha); 3],
                _ => [pixel[0]; 3],
            };
            self.add(x, y, rgb);
        }
    }

    /// At the best quality that fits in `max_bytes`.
    pub fn into_jpeg(self, max_bytes: usize) -> Result<Vec<u8>> {
        let mut pixels = Vec::with_capacity(self.sums.len() * 3);
        for [red, green, blue, count] in self.sums {
            let mean = |sum: u32| (sum / count.max(1)) as u8;
            pixels.extend_from_slice(&[mean(red), mean(green), mean(blue)]);
        }
        for quality in [85, 60, 30] {
            let mut jpeg = Vec::new();
            let mut encoder = Encoder::new(&mut jpeg, quality);
            if let Some(exif) = &self.exif {
                encoder.add_exif_metadata(exif)?;
            }
            encoder.encode_image(Rgb {
                pixels: &pixels,
                width: self.width,
                height: self.height,
            })?;
            if jpeg.len() <= max_bytes {
                return Ok(jpeg);
            }
        }
        bail!("it is still too large when shrunk")
    }
}

/// `Encoder::encode` takes pixels too, but brings a copy of the encoder for each of its formats.
struct Rgb<'a> {
    pixels: &'a [u8],
    width: usize,
    height: usize,
}

impl ImageBuffer for Rgb<'_> {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.width as u16
    }

    fn height(&self) -> u16 {
        self.height as u16
    }

    fn fill_buffers(&self, y: u16, [luma, blue, red, _]: &mut [Vec<u8>; 4]) {
        for [r, g, b] in &self.pixels.as_chunks().0[usize::from(y) * self.width..][..self.width] {
            let (y, cb, cr) = rgb_to_ycbcr(*r, *g, *b);
            luma.push(y);
            blue.push(cb);
            red.push(cr);
        }
    }
}
