//! Splits RTF into groups, control words and bytes of text.

pub enum Token<'a> {
    Open,
    Close,
    Word(&'a str, Option<i32>),
    /// A backslash and one character that is no letter.
    Symbol(u8),
    /// Given in hexadecimal.
    Byte(u8),
    Text(&'a [u8]),
}

pub struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    fn take_while(&mut self, limit: usize, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let length = self.0.iter().take(limit).take_while(|byte| test(byte)).count();
        self.0.split_off(..length).unwrap_or_default()
    }

    /// Moves up to the brace that ends the open group.
    pub fn skip_group(&mut self) {
        let mut depth = 0_usize;
        while let Some(at) = memchr::memchr3(b'\\', b'{', b'}', self.0) {
            self.0 = &self.0[at..];
            if depth == 0 && self.0[0] == b'}' {
                return;
            }
            match self.next() {
                Some(Token::Open) => depth += 1,
                Some(Token::Close) => depth -= 1,
                _ => {}
            }
        }
        self.0 = &[];
    }

    fn control(&mut self) -> Option<Token<'a>> {
        let word = str::from_utf8(self.take_while(32, u8::is_ascii_alphabetic)).ok()?;
        if word.is_empty() {
            return Some(match *self.0.split_off_first()? {
                b'\'' => {
                    let digits = str::from_utf8(self.take_while(2, u8::is_ascii_hexdigit)).ok()?;
                    Token::Byte(u8::from_str_radix(digits, 16).unwrap_or(b'?'))
                }
                b'\r' | b'\n' => Token::Word("par", None),
                byte @ (b'\\' | b'{' | b'}') => Token::Byte(byte),
                symbol => Token::Symbol(symbol),
            });
        }
        let is_negative = matches!(self.0, [b'-', b'0'..=b'9', ..]);
        self.0 = &self.0[is_negative.into()..];
        let digits = str::from_utf8(self.take_while(usize::MAX, u8::is_ascii_digit)).ok()?;
        let number = (!digits.is_empty()).then(|| digits.parse().unwrap_or(i32::MAX));
        self.take_while(1, |byte| *byte == b' ');
        if word == "bin" {
            self.0 = self.0.get(number.unwrap_or(0) as usize..).unwrap_or_default();
        }
        Some(Token::Word(word, number.map(|number| if is_negative { -number } else { number })))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        const MAX_TEXT: usize = 4096;
        self.take_while(usize::MAX, |byte| matches!(byte, b'\r' | b'\n' | 0));
        let text = self
            .take_while(MAX_TEXT, |byte| !matches!(byte, b'\\' | b'{' | b'}' | b'\r' | b'\n' | 0));
        if !text.is_empty() {
            return Some(Token::Text(text));
        }
        match self.0.split_off_first()? {
            b'{' => Some(Token::Open),
            b'}' => Some(Token::Close),
            _ => self.control(),
        }
    }
}
