//! Finds what is drawn above and below a bar, and makes one word of it: `3/4`, `(a + b)/2`.

use super::frame::{Frame, Word};
use super::geometry::{Rule, Rules, Span};
use super::spelling::spell;

const MAX_WORDS: usize = 48;
const MAX_BARS_TRIED: usize = 64;
/// A fraction is copied into each that holds it.
const MAX_BYTES: usize = 512;

pub fn join(frame: &mut Frame, words: Vec<Word>, rules: &Rules) -> Vec<Word> {
    if rules.horizontal.is_empty() {
        return words;
    }
    let mut joined: Vec<Word> = Vec::with_capacity(words.len());
    let mut rest = &words[..];
    while let Some(next) = rest.first() {
        match find(frame, &joined, rest, rules) {
            Some(Fraction { above, below, text, span }) => {
                let (index, order) = (frame.glyphs.len(), joined[joined.len() - above].order);
                frame.push(&text, span, 0);
                joined.truncate(joined.len() - above);
                joined.push(Word { glyphs: index..index + 1, span, order });
                rest = &rest[below..];
            }
            None => {
                joined.push(next.clone());
                rest = &rest[1..];
            }
        }
    }
    joined
}

struct Fraction {
    /// How many words are on each side of the bar.
    above: usize,
    below: usize,
    text: String,
    span: Span,
}

/// The fraction whose numerator ends `before` and whose denominator starts `after`.
fn find(frame: &Frame, before: &[Word], after: &[Word], rules: &Rules) -> Option<Fraction> {
    let (last, next) = (before.last()?.span, after[0].span);
    if !(0.5..3.0).contains(&last.drop(next)) || next.left >= last.right {
        return None;
    }
    let lower = &rules.horizontal[rules.horizontal.partition_point(|bar| bar.at < last.baseline)..];
    let mut between = lower.iter().take(MAX_BARS_TRIED).take_while(|bar| bar.at < next.baseline);
    let bar = *between.find(|bar| holds(**bar, last) && holds(**bar, next))?;
    let is_on_side = |word: &&Word, side: f32| {
        holds(bar, word.span)
            && (0.0..2.5 * word.span.size).contains(&((word.span.baseline - bar.at) * side))
    };
    let above =
        before.iter().rev().take(MAX_WORDS).take_while(|word| is_on_side(word, -1.0)).count();
    let below = after.iter().take(MAX_WORDS).take_while(|word| is_on_side(word, 1.0)).count();
    let (outside, numerator) = before.split_at(before.len() - above);
    let (top, bottom) = (extent(numerator)?, extent(&after[..below])?);

    // An underline or a table's border has no text on its own level.
    let mut span = Span { left: bar.from, right: bar.to, baseline: bar.at, size: top.size };
    let mut neighbours = outside.last().into_iter().chain(after.get(below)).map(|word| word.span);
    let line =
        neighbours.find(|line| span.gap(*line) < 1.5 && (0.1..0.5).contains(&span.drop(*line)))?;
    let is_centred = |side: Span| (side.middle() - span.middle()).abs() < 0.3 * span.size;
    let is_filled = top.width().max(bottom.width()) > span.width() - span.size;
    if !(is_centred(top) && is_centred(bottom) && is_filled) {
        return None;
    }
    // The margin parts it from the whole number in 2 3/4.
    span = Span { left: span.left - 0.15 * line.size, right: span.right, ..line };
    let text = format!("{}/{}", term(frame, numerator), term(frame, &after[..below]));
    (text.len() <= MAX_BYTES).then_some(Fraction { above, below, text, span })
}

fn holds(bar: Rule, span: Span) -> bool {
    let slack = 0.25 * span.size;
    bar.covers(span.left, slack) && bar.covers(span.right, slack)
}

fn extent(words: &[Word]) -> Option<Span> {
    let mut span = words.first()?.span;
    words.iter().for_each(|word| span.widen(word.span));
    Some(span)
}

fn term(frame: &Frame, words: &[Word]) -> String {
    let text = spell(frame, words);
    let is_number = text.chars().all(|c| c.is_numeric() || matches!(c, '.' | ','));
    let is_product = text.starts_with(char::is_numeric) && !is_number;
    match is_product || text.contains([' ', '+', '-', '−', '/', '·', '×']) {
        true => format!("({text})"),
        false => text,
    }
}
