//! Both formats are trees of atoms: a size, a four-letter kind, then data or more atoms.

use enclos_sdk::{Context, Result, ensure};

pub const CUT_SHORT: &str = "the file is damaged or cut short";

#[derive(Clone, Copy)]
pub struct Atom<'a> {
    pub kind: &'a [u8; 4],
    pub body: &'a [u8],
}

/// The start of an atom.
pub struct Header<'a> {
    pub kind: &'a [u8; 4],
    pub length: u64,
    /// Of the whole atom, this header included.
    pub size: u64,
}

impl<'a> Header<'a> {
    /// `available` is the distance from this atom's start to the end of what holds it.
    pub fn parse(bytes: &'a [u8], available: u64) -> Result<Self> {
        let mut fields = Fields(bytes);
        let (size, kind) = (fields.u32()?, fields.array()?);
        let (length, size) = match size {
            0 => (8, available),
            1 => (16, fields.u64()?),
            size => (8, size.into()),
        };
        ensure!((length..=available).contains(&size), CUT_SHORT);
        Ok(Self { kind, length, size })
    }
}

impl<'a> Atom<'a> {
    pub fn children(self) -> Result<Vec<Self>> {
        let (mut children, mut rest) = (Vec::new(), self.body);
        // Some programs end a list with four zero bytes.
        while rest.len() >= 8 {
            let Header { kind, length, size } = Header::parse(rest, rest.len() as u64)?;
            children.push(Self { kind, body: &rest[length as usize..size as usize] });
            rest = &rest[size as usize..];
        }
        Ok(children)
    }

    /// The first descendant along `path`, such as "mdia/hdlr".
    pub fn find(self, path: &str) -> Result<Self> {
        path.split('/').try_fold(self, |parent, kind| {
            let child = parent.children()?.into_iter().find(|child| child.kind == kind.as_bytes());
            child.with_context(|| format!("the file is damaged: it has no `{kind}` atom"))
        })
    }

    /// Its data after `length` bytes of fixed fields.
    pub fn after(self, length: usize) -> Result<Self> {
        Ok(Self { body: self.body.get(length..).context(CUT_SHORT)?, ..self })
    }

    pub fn fields(self) -> Fields<'a> {
        Fields(self.body)
    }

    pub fn to_bytes(self) -> Vec<u8> {
        build(self.kind, &[self.body])
    }
}

/// An atom that holds `parts`, end to end.
pub fn build(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(8 + body.len() as u32).to_be_bytes(), kind, &body[..]].concat()
}

/// Reads big-endian fields in order. Running out of bytes is an error, never a panic.
pub struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        let (array, rest) = self.0.split_first_chunk().context(CUT_SHORT)?;
        self.0 = rest;
        Ok(array)
    }

    pub fn skip(&mut self, length: usize) -> Result<()> {
        self.0 = self.0.get(length..).context(CUT_SHORT)?;
        Ok(())
    }

    pub fn u8(&mut self) -> Result<u8> {
        Ok(u8::from_be_bytes(*self.array()?))
    }

    pub fn u32(&mut self) -> Result<u32> {
        Ok(u32::from_be_bytes(*self.array()?))
    }

    pub fn u64(&mut self) -> Result<u64> {
        Ok(u64::from_be_bytes(*self.array()?))
    }
}
