//! Lines that are part of the text: a root's bar, one that strikes words out, TeX's underscore.

use super::frame::{Frame, Word};
use super::geometry::{Rule, Rules, Span};
use std::ops::Range;

/// How far below the baseline a line strikes letters out, as a fraction of their size.
const THROUGH: Range<f32> = -0.42..-0.18;
const MAX_RULES_TRIED: usize = 32;
const MAX_UNDER_ROOT: usize = 128;

/// Puts what is under a root's bar in brackets, unless it is one number or name.
pub fn bracket_roots(frame: &mut Frame, rules: &Rules) {
    if rules.horizontal.is_empty() || !frame.has_text('√') {
        return;
    }
    let drawn = std::mem::take(&mut frame.glyphs);
    let mut ends = Vec::new();
    for (index, glyph) in drawn.iter().enumerate() {
        frame.glyphs.push(*glyph);
        let sign = glyph.span;
        let mut bars = near(rules, sign, -2.5..-0.3).iter().filter(|_| frame.text(glyph) == "√");
        if let Some(bar) = bars.find(|bar| (bar.from - sign.right).abs() < 0.25 * sign.size) {
            let rest = drawn[index + 1..].iter().take(MAX_UNDER_ROOT);
            let under = rest.take_while(|glyph| {
                bar.covers(glyph.span.middle(), 0.0)
                    && (0.0..3.0 * sign.size).contains(&(glyph.span.baseline - bar.at))
            });
            if !under.clone().all(|glyph| frame.text(glyph).chars().all(char::is_alphanumeric)) {
                ends.push((index + under.count(), Span { left: bar.to, right: bar.to, ..sign }));
                frame.push("(", Span { left: sign.right, ..sign }, 0);
            }
        }
        while let Some((_, span)) = ends.pop_if(|(end, _)| *end <= index) {
            frame.push(")", span, 0);
        }
    }
}

pub fn apply(frame: &mut Frame, words: Vec<Word>, rules: &Rules) -> Vec<Word> {
    if rules.horizontal.is_empty() {
        return words;
    }
    // A line that runs on past the words is part of a drawing.
    for level in words.chunk_by(|one, next| one.span.is_level_with(next.span)) {
        for rule in near(rules, level[0].span, THROUGH) {
            let is_at = |edge: f32, end: f32| (edge - end).abs() < 0.4 * level[0].span.size;
            let first = level.iter().position(|word| is_at(word.span.left, rule.from));
            let last = level.iter().rposition(|word| is_at(word.span.right, rule.to));
            for word in first
                .zip(last)
                .and_then(|(first, last)| level.get(first..=last))
                .unwrap_or_default()
            {
                let is_struck =
                    THROUGH.contains(&((rule.at - word.span.baseline) / word.span.size));
                frame.glyphs[word.glyphs.clone()]
                    .iter_mut()
                    .for_each(|glyph| glyph.is_struck |= is_struck);
            }
        }
    }

    let mut all = Vec::with_capacity(words.len());
    for word in words {
        let before =
            all.last().map(|last: &Word| last.span).filter(|last| last.is_level_with(word.span));
        if let Some(before) = before.filter(|before| (0.25..0.8).contains(&before.gap(word.span))) {
            let span = Span { left: before.right, right: word.span.left, ..word.span };
            let fills = |rule: &Rule| {
                rule.from > span.left - 0.05 * span.size
                    && rule.to < span.right + 0.05 * span.size
                    && rule.to - rule.from > span.width() / 2.0
            };
            if near(rules, span, -0.08..0.2).iter().any(fills) {
                let index = frame.glyphs.len();
                frame.push("_", span, 0);
                all.push(Word { glyphs: index..index + 1, span, order: word.order });
            }
        }
        all.push(word);
    }
    all
}

/// The rules that are so many letter sizes below the baseline.
fn near(rules: &Rules, span: Span, drop: Range<f32>) -> &[Rule] {
    let index = |drop: f32| {
        rules.horizontal.partition_point(|rule| rule.at < span.baseline + drop * span.size)
    };
    let start = index(drop.start);
    &rules.horizontal[start..index(drop.end).clamp(start, start + MAX_RULES_TRIED)]
}
