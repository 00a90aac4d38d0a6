//! Little-endian numbers in a file's bytes. Whatever lies past the end reads as zero or as empty.

pub trait Offsets {
    fn tail(&self, start: usize) -> &[u8];
    fn part(&self, start: usize, length: usize) -> &[u8];
    fn u8_at(&self, at: usize) -> u8;
    fn u16_at(&self, at: usize) -> u16;
    fn u32_at(&self, at: usize) -> u32;

    /// An offset or a length, which cannot overflow when a few are added.
    fn size_at(&self, at: usize) -> usize {
        self.u32_at(at).min(1 << 28) as usize
    }

    fn short_size_at(&self, at: usize) -> usize {
        self.u16_at(at).into()
    }

    /// UTF-16, up to its first zero.
    fn wide_text(&self) -> String {
        let units = self.tail(0).as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair));
        String::from_utf16_lossy(&Vec::from_iter(units.take_while(|unit| *unit != 0)))
    }
}

impl Offsets for [u8] {
    fn tail(&self, start: usize) -> &[u8] {
        self.get(start..).unwrap_or_default()
    }

    fn part(&self, start: usize, length: usize) -> &[u8] {
        let rest = self.tail(start);
        &rest[..length.min(rest.len())]
    }

    fn u8_at(&self, at: usize) -> u8 {
        self.get(at).copied().unwrap_or(0)
    }

    fn u16_at(&self, at: usize) -> u16 {
        self.tail(at).first_chunk().map_or(0, |bytes| u16::from_le_bytes(*bytes))
    }

    fn u32_at(&self, at: usize) -> u32 {
        self.tail(at).first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes))
    }
}
