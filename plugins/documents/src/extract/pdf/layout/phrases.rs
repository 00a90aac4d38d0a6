//! Joins words into phrases: stretches of one line with no gap wide enough to part two columns.

use super::frame::{Frame, Word, is_copy};
use super::geometry::{Span, grouped, sorted};
use super::spelling::spell;

// Distances, as fractions of the letters' size.
/// A wider gap parts two columns if other lines have it too.
const NARROW_GUTTER: f32 = 0.7;
/// A wider gap always does.
const GUTTER: f32 = 1.5;
/// Text drawn at another time belongs to a phrase that is this close.
const ADJOINING: f32 = 0.45;
/// Further than superscripts and subscripts are shifted.
const LINE_GAP: f32 = 0.6;

/// These bound the cost of a page that is all one line.
const MAX_WORDS: usize = 1024;
const MAX_COMPARED: usize = 128;

pub struct Phrase {
    pub text: String,
    pub span: Span,
    pub order: usize,
}

struct Run {
    words: Vec<Word>,
    /// With the baseline and size of the longest word.
    span: Span,
    longest: usize,
    order: usize,
}

/// In drawing order.
pub fn gather(frame: &Frame, words: &[Word]) -> Vec<Phrase> {
    let mut runs: Vec<Run> = Vec::new();
    for word in words {
        match runs.last_mut() {
            Some(run) if run.goes_on_with(word) && run.has_room_for(frame, word) => {
                run.add(word.clone())
            }
            _ => {
                let Word { span, order, .. } = *word;
                runs.push(Run {
                    words: vec![word.clone()],
                    span,
                    longest: word.glyphs.len(),
                    order,
                });
            }
        }
    }
    let runs = close_narrow_gaps(frame, join_adjoining(frame, runs));
    let phrases = runs.iter().map(|run| Phrase {
        text: without_leader(spell(frame, &run.words)),
        span: run.span,
        order: run.order,
    });
    phrases.filter(|phrase| !phrase.text.is_empty()).collect()
}

impl Run {
    fn goes_on_with(&self, word: &Word) -> bool {
        let is_near = |span: Span| span.drop(word.span).abs() <= LINE_GAP;
        self.span.gap(word.span) <= NARROW_GUTTER
            && (is_near(self.span) || self.words.last().is_some_and(|last| is_near(last.span)))
    }

    /// Not if it would cover other words, which it is no copy of.
    fn has_room_for(&self, frame: &Frame, word: &Word) -> bool {
        let covers = |other: Span| other.gap(word.span) < -0.6 && other.is_level_with(word.span);
        let is_under = |other: &&Word| other.span.gap(word.span) < 0.0;
        let under = || self.words.iter().rev().take(MAX_COMPARED).filter(is_under).take(4);
        let first = &frame.glyphs[word.glyphs.start];
        let repeats = |other: &Word| {
            frame.glyphs[other.glyphs.clone()].iter().any(|glyph| is_copy(frame, first, glyph))
        };
        self.words.len() < MAX_WORDS
            && (self.span.gap(word.span) >= -0.6
                || !under().any(|other| covers(other.span))
                || under().any(repeats))
    }

    fn add(&mut self, word: Word) {
        self.span.widen(word.span);
        if word.glyphs.len() > self.longest
            || word.glyphs.len() == self.longest && word.span.size > self.span.size
        {
            self.longest = word.glyphs.len();
            (self.span.baseline, self.span.size) = (word.span.baseline, word.span.size);
        }
        self.order = self.order.min(word.order);
        self.words.push(word);
    }

    fn absorb(&mut self, other: Self) {
        other.words.into_iter().for_each(|word| self.add(word));
    }

    /// The room between its last two words.
    fn word_gap(&self) -> Option<f32> {
        let [one, next] = self.words.last_chunk()?;
        Some(next.span.left - one.span.right)
    }

    /// The text of a run of one short word.
    fn mark(&self, frame: &Frame) -> Option<String> {
        (self.words.len() == 1 && self.longest <= 5).then(|| spell(frame, &self.words))
    }
}

/// Some programs draw a line in several goes: once for each font or direction, or twice for bold.
fn join_adjoining(frame: &Frame, runs: Vec<Run>) -> Vec<Run> {
    let mut joined: Vec<Run> = Vec::with_capacity(runs.len());
    let is_level = |first: &Run, run: &Run| first.span.drop(run.span) < 0.15;
    for level in grouped(runs, |run| run.span.baseline, is_level) {
        let start = joined.len();
        for run in sorted(level, |run| run.span.left) {
            match joined[start..].last_mut() {
                Some(last)
                    if last.span.gap(run.span) < ADJOINING
                        && (0.6..1.7).contains(&(last.span.size / run.span.size))
                        && last.has_room_for(frame, &run.words[0]) =>
                {
                    last.absorb(run)
                }
                _ => joined.push(run),
            }
        }
    }
    sorted(joined, |run| run.order as f32)
}

/// Joins runs whose gap is only a wide space, or follows a bullet or a currency's sign.
fn close_narrow_gaps(frame: &Frame, runs: Vec<Run>) -> Vec<Run> {
    let gap_between = |one: &Run, next: &Run| {
        let (left, right) =
            (one.span.right.min(next.span.right), one.span.left.max(next.span.left));
        (one.span.is_level_with(next.span) && left < right).then_some(Span {
            left,
            right,
            ..next.span
        })
    };
    let gaps = Vec::from_iter(runs.windows(2).map(|pair| gap_between(&pair[0], &pair[1])));
    let by_height = sorted(Vec::from_iter(gaps.iter().flatten().copied()), |gap| gap.baseline);
    let texts = sorted(Vec::from_iter(runs.iter().map(|run| run.span)), |span| span.baseline);
    let is_gutter = |gap: Span| {
        let shared = around(&by_height, gap, 4.5).filter(|other| gap.gap(*other) < -0.6);
        let support = shared.map(|other| if other.width() > GUTTER * other.size { 2 } else { 1 });
        let crossing =
            around(&texts, gap, 1.6).filter(|text| text.left < gap.left && text.right > gap.right);
        support.sum::<usize>() >= 2 + crossing.count()
    };
    let is_aligned = |gap: Span| {
        around(&by_height, gap, 4.5).any(|other| (other.right - gap.right).abs() < 0.02 * gap.size)
    };
    // In justified text, every space of a line is as wide as the others.
    let stretched = Vec::from_iter(gaps.iter().enumerate().map(|(index, gap)| {
        let Some(gap) = gap.filter(|gap| gap.width() < 4.0 * gap.size) else { return false };
        let first = &frame.glyphs[runs[index + 1].words[0].glyphs.start];
        let beside =
            [index.wrapping_sub(1), index + 1].map(|other| Some((*gaps.get(other)?)?.width()));
        let mut others =
            beside.into_iter().chain([&runs[index], &runs[index + 1]].map(Run::word_gap));
        first.spaces == 1
            && !frame.text(first).starts_with(char::is_numeric)
            && others
                .any(|width| width.is_some_and(|width| (width / gap.width() - 1.0).abs() < 0.1))
    }));

    let mut joined: Vec<Run> = Vec::with_capacity(runs.len());
    let mut starts_line = true;
    let before = [(None, false)].into_iter().chain(gaps.into_iter().zip(stretched));
    for (run, (gap, is_stretched)) in runs.into_iter().zip(before) {
        let follows_start = std::mem::replace(&mut starts_line, gap.is_none());
        if let (Some(last), Some(gap)) = (joined.last_mut(), gap) {
            let width = gap.width() / gap.size.max(last.span.size);
            let closes = match last.mark(frame).as_deref() {
                Some("$" | "£" | "€" | "¥") if width < 8.0 => frame
                    .text(&frame.glyphs[run.words[0].glyphs.start])
                    .starts_with(|c: char| c.is_numeric() || c == '('),
                Some(mark) if follows_start && is_bullet(mark) && width < 4.0 => true,
                Some(mark) if follows_start && mark.ends_with(['.', ')']) => width <= GUTTER,
                _ if is_stretched && !is_aligned(gap) => true,
                _ => width <= GUTTER && !is_gutter(gap),
            };
            if closes && last.words.len() < MAX_WORDS {
                last.absorb(run);
                continue;
            }
        }
        joined.push(run);
    }
    joined
}

/// Those of `spans`, which are sorted by height, on the lines within `reach` of `span`'s.
fn around(spans: &[Span], span: Span, reach: f32) -> impl Iterator<Item = Span> {
    let start = spans.partition_point(|other| other.baseline < span.baseline - reach * span.size);
    let near = spans[start..]
        .iter()
        .take(MAX_COMPARED * 2)
        .take_while(move |other| span.drop(**other) < reach);
    near.copied().filter(move |other| !span.is_level_with(*other))
}

/// Dots that lead the eye from a label to a number are a column's gap.
fn without_leader(text: String) -> String {
    let rest = text.trim_end_matches(char::is_alphanumeric);
    let label = rest.trim_end_matches(['.', ' ']);
    if label.is_empty()
        || rest.len() - label.len() < 5
        || rest[label.len()..].matches('.').count() < 5
    {
        return text;
    }
    [label, "\t", &text[rest.len()..]].concat().trim_end().into()
}

pub fn is_bullet(text: &str) -> bool {
    text.starts_with(['•', '◦', '▪', '■', '●', '○', '‣', '➢', '➔', '–'])
}

/// An amount, a date or the like.
pub fn is_number(text: &str) -> bool {
    text.contains(char::is_numeric)
        && text.chars().all(|c| c.is_numeric() || " .,'’%$€£¥+-−–()/:".contains(c))
}
