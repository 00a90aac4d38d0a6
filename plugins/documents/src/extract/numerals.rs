//! The ways in which lists, notes and pages write their numbers.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numerals {
    None,
    Decimal,
    /// At least two digits.
    DecimalZero,
    /// At least so many.
    Padded(usize),
    /// After z come aa, bb and cc, as in Word.
    LowerLetter,
    UpperLetter,
    /// The same with other signs.
    Repeating(&'static str),
    /// After z come aa, ab and ac, as in browsers.
    Alphabetic(&'static str),
    /// After the last sign comes the first again.
    Cycle(&'static str),
    /// Ten digits of another script.
    Digits(&'static str),
    /// The sign for 1, and how many follow it in Unicode.
    Series(char, u32),
    /// The ten digits, then the signs for ten, a hundred and a thousand.
    Counting(&'static str),
    LowerRoman,
    UpperRoman,
    Hebrew,
    Hexadecimal,
    Dashed,
    Ordinal,
    CardinalText,
    OrdinalText,
}

pub const LOWER_LATIN: &str = "abcdefghijklmnopqrstuvwxyz";
pub const UPPER_LATIN: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
pub const LOWER_GREEK: &str = "αβγδεζηθικλμνξοπρστυφχψω";
/// Past this, letters and Roman numerals would be longer than any reader counts.
const MAX_SPELT: u32 = 3999;

impl Numerals {
    /// By the name that Word gives it. An unknown one counts in digits.
    pub fn from_word(name: &str) -> Self {
        match name {
            "none" => Self::None,
            "decimalZero" => Self::DecimalZero,
            "lowerLetter" => Self::LowerLetter,
            "upperLetter" => Self::UpperLetter,
            "lowerRoman" => Self::LowerRoman,
            "upperRoman" => Self::UpperRoman,
            "ordinal" => Self::Ordinal,
            "cardinalText" => Self::CardinalText,
            "ordinalText" => Self::OrdinalText,
            "hex" => Self::Hexadecimal,
            "numberInDash" => Self::Dashed,
            "chicago" => Self::Repeating("*†‡§"),
            "russianLower" => Self::Repeating("абвгдежзиклмнопрстуфхцчшщыэюя"),
            "russianUpper" => Self::Repeating("АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ"),
            "hebrew1" => Self::Hebrew,
            "hebrew2" => Self::Repeating("אבגדהוזחטיכלמנסעפצקרשת"),
            "arabicAlpha" => Self::Repeating("أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
            "arabicAbjad" => Self::Repeating("أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
            "thaiLetters" => Self::Repeating("กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
            "thaiNumbers" => Self::Digits("๐๑๒๓๔๕๖๗๘๙"),
            "hindiNumbers" => Self::Digits("०१२३४५६७८९"),
            "decimalFullWidth" | "decimalFullWidth2" => Self::Digits("０１２３４５６７８９"),
            "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" => Self::Series('①', 20),
            "decimalEnclosedParen" => Self::Series('⑴', 20),
            "decimalEnclosedFullstop" => Self::Series('⒈', 20),
            "ideographEnclosedCircle" => Self::Series('㈠', 10),
            "ideographDigital" | "japaneseDigitalTenThousand" | "taiwaneseDigital" => {
                Self::Digits("〇一二三四五六七八九")
            }
            "chineseCounting"
            | "chineseCountingThousand"
            | "taiwaneseCounting"
            | "taiwaneseCountingThousand" => Self::Counting("零一二三四五六七八九十百千"),
            "japaneseCounting" => Self::Counting("〇一二三四五六七八九十百千"),
            "chineseLegalSimplified" => Self::Counting("零壹贰叁肆伍陆柒捌玖拾佰仟"),
            "ideographLegalTraditional" => Self::Counting("零壹貳參肆伍陸柒捌玖拾佰仟"),
            "koreanCounting" => Self::Counting("영일이삼사오육칠팔구십백천"),
            "koreanDigital" => Self::Digits("영일이삼사오육칠팔구"),
            "ideographTraditional" => Self::Cycle("甲乙丙丁戊己庚辛壬癸"),
            "ideographZodiac" => Self::Cycle("子丑寅卯辰巳午未申酉戌亥"),
            "ganada" => Self::Cycle("가나다라마바사아자차카타파하"),
            "chosung" => Self::Cycle("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
            "aiueo" => Self::Cycle("ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ"),
            "aiueoFullWidth" => Self::Cycle(
                "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
            ),
            "iroha" => Self::Cycle("ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳヰﾉｵｸﾔﾏｹﾌｺｴﾃｱｻｷﾕﾒﾐｼヱﾋﾓｾｽﾝ"),
            "irohaFullWidth" => Self::Cycle(
                "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
            ),
            _ => Self::Decimal,
        }
    }

    /// By its first numbers, as OpenDocument, HTML and Word's custom formats name it: "a", "I",
    /// "001, 002, 003, ...".
    pub fn from_example(example: &str) -> Self {
        let first = example.split(',').next().unwrap_or_default().trim();
        Self::from_word(match first {
            "" => "none",
            "a" => return Self::Alphabetic(LOWER_LATIN),
            "A" => return Self::Alphabetic(UPPER_LATIN),
            "α" => return Self::Repeating(LOWER_GREEK),
            "Α" => return Self::Repeating("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ"),
            "١" => return Self::Digits("٠١٢٣٤٥٦٧٨٩"),
            "01" | "001" | "0001" | "00001" => return Self::Padded(first.len()),
            "i" => "lowerRoman",
            "I" => "upperRoman",
            "1st" => "ordinal",
            "One" => "cardinalText",
            "First" => "ordinalText",
            "*" => "chicago",
            "а" => "russianLower",
            "А" => "russianUpper",
            "א" if example.contains("י") => "hebrew1",
            "א" => "hebrew2",
            "أ" => "arabicAlpha",
            "１" => "decimalFullWidth",
            "①" => "decimalEnclosedCircle",
            "一" => "chineseCounting",
            "壹" => "chineseLegalSimplified",
            "甲" => "ideographTraditional",
            "子" => "ideographZodiac",
            "가" => "ganada",
            "ㄱ" => "chosung",
            "ア" => "aiueoFullWidth",
            "ｱ" => "aiueo",
            "イ" => "irohaFullWidth",
            "ｲ" => "iroha",
            _ => "decimal",
        })
    }
}

pub fn format(number: u32, numerals: Numerals) -> String {
    let sign = |signs: &str, index: u32| {
        signs.chars().nth(index as usize % signs.chars().count()).unwrap_or_default()
    };
    match numerals {
        Numerals::None => String::new(),
        Numerals::DecimalZero => format!("{number:02}"),
        Numerals::Padded(width) => format!("{number:0width$}"),
        Numerals::Hexadecimal => format!("{number:X}"),
        Numerals::Dashed => format!("- {number} -"),
        Numerals::Digits(digits) => {
            number.to_string().bytes().map(|digit| sign(digits, (digit - b'0').into())).collect()
        }
        Numerals::Ordinal => match (number % 100, number % 10) {
            (11..=13, _) | (_, 0 | 4..) => format!("{number}th"),
            (_, last) => format!("{number}{}", ["st", "nd", "rd"][last as usize - 1]),
        },
        _ if !(1..=MAX_SPELT).contains(&number) => number.to_string(),
        Numerals::LowerLetter => format(number, Numerals::Repeating(LOWER_LATIN)),
        Numerals::UpperLetter => format(number, Numerals::Repeating(UPPER_LATIN)),
        Numerals::Repeating(signs) => {
            let copies = (number as usize).div_ceil(signs.chars().count());
            sign(signs, number - 1).to_string().repeat(copies)
        }
        Numerals::Alphabetic(signs) => match (number - 1) / signs.chars().count() as u32 {
            0 => sign(signs, number - 1).into(),
            higher => format!("{}{}", format(higher, numerals), sign(signs, number - 1)),
        },
        Numerals::Cycle(signs) => sign(signs, number - 1).into(),
        Numerals::Series(first, count) if number <= count => {
            char::from_u32(first as u32 + number - 1).unwrap_or(first).into()
        }
        Numerals::Decimal | Numerals::Series(..) => number.to_string(),
        Numerals::Counting(signs) => counting(number, &Vec::from_iter(signs.chars())),
        Numerals::LowerRoman => roman(number).to_ascii_lowercase(),
        Numerals::UpperRoman => roman(number),
        Numerals::Hebrew => hebrew(number),
        Numerals::CardinalText => capitalised(words(number)),
        Numerals::OrdinalText => capitalised(ordinal_words(number)),
    }
}

fn roman(number: u32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    additive(number, &values, "M CM D CD C XC L XL X IX V IV I")
}

fn hebrew(number: u32) -> String {
    let values =
        [400, 300, 200, 100, 90, 80, 70, 60, 50, 40, 30, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1];
    let letters = additive(number, &values, "ת ש ר ק צ פ ע ס נ מ ל כ י ט ח ז ו ה ד ג ב א");
    letters.replace("יה", "טו").replace("יו", "טז")
}

fn additive(mut number: u32, values: &[u32], signs: &str) -> String {
    let mut text = String::new();
    for (value, sign) in values.iter().zip(signs.split(' ')) {
        text += &sign.repeat((number / value) as usize);
        number %= value;
    }
    text
}

fn counting(number: u32, signs: &[char]) -> String {
    // Chinese says a zero between two digits, and "one hundred". Japanese and Korean do neither.
    let is_chinese = signs[0] == '零';
    let (mut text, mut has_gap) = (String::new(), false);
    for power in (0..4).rev() {
        let digit = (number / 10_u32.pow(power) % 10) as usize;
        if digit == 0 {
            has_gap = !text.is_empty();
            continue;
        }
        text.extend((std::mem::take(&mut has_gap) && is_chinese).then_some(signs[0]));
        let is_said = digit > 1 || power == 0 || (is_chinese && number >= 20);
        text.extend(is_said.then_some(signs[digit]));
        text.extend((power > 0).then_some(signs[9 + power as usize]));
    }
    text
}

fn words(number: u32) -> String {
    const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve \
                         thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let word = |list: &str, index| list.split(' ').nth(index as usize).unwrap_or("").to_owned();
    let (start, joint, rest) = match number {
        ..20 => return word(SMALL, number),
        20..100 => (word(TENS, number / 10 - 2), "-", number % 10),
        100..1000 => (words(number / 100) + " hundred", " ", number % 100),
        _ => (words(number / 1000) + " thousand", " ", number % 1000),
    };
    if rest == 0 { start } else { start + joint + &words(rest) }
}

fn ordinal_words(number: u32) -> String {
    #[rustfmt::skip]
    const ENDINGS: [(&str, &str); 7] = [
        ("one", "first"), ("two", "second"), ("three", "third"), ("ve", "fth"),
        ("eight", "eighth"), ("nine", "ninth"), ("ty", "tieth"),
    ];
    let cardinal = words(number);
    let changed = |(old, new): &(&str, &str)| Some([cardinal.strip_suffix(old)?, new].concat());
    ENDINGS.iter().find_map(changed).unwrap_or_else(|| format!("{cardinal}th"))
}

fn capitalised(mut text: String) -> String {
    text[..1].make_ascii_uppercase();
    text
}

#[test]
fn numbers_are_written_as_word_writes_them() {
    for (name, number, expected) in [
        ("lowerLetter", 28, "bb"),
        ("upperRoman", 1994, "MCMXCIV"),
        ("lowerRoman", 0, "0"),
        ("decimalZero", 7, "07"),
        ("ordinal", 112, "112th"),
        ("ordinal", 23, "23rd"),
        ("cardinalText", 121, "One hundred twenty-one"),
        ("ordinalText", 12, "Twelfth"),
        ("ordinalText", 40, "Fortieth"),
        ("chicago", 6, "††"),
        ("hebrew1", 15, "טו"),
        ("chineseCounting", 12, "十二"),
        ("chineseCountingThousand", 105, "一百零五"),
        ("japaneseCounting", 105, "百五"),
        ("decimalEnclosedCircle", 20, "⑳"),
        ("decimalEnclosedCircle", 21, "21"),
        ("russianLower", 10, "к"),
    ] {
        assert_eq!(format(number, Numerals::from_word(name)), expected);
    }
    assert_eq!(format(28, Numerals::from_example("a")), "ab");
    assert_eq!(format(28, Numerals::from_example("001, 002, 003, ...")), "028");
}
