//! Finds what a mistyped name may have meant.

const MAX_NAMES: usize = 3;
const MIN_SIMILARITY: f64 = 0.6;

/// The known names that are close to `typed`, closest first.
pub fn near_names(typed: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    // Comparing is quadratic, and no name is this long.
    let typed: String = typed.to_lowercase().chars().take(128).collect();
    let mut scored: Vec<(f64, String)> = known
        .into_iter()
        .map(|name| (similarity(&typed, &name.as_ref().to_lowercase()), name.as_ref().to_owned()))
        .filter(|(score, _)| *score >= MIN_SIMILARITY)
        .collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0).then_with(|| left.1.cmp(&right.1)));
    scored.dedup_by(|left, right| left.1 == right.1);
    scored.into_iter().take(MAX_NAMES).map(|(_, name)| name).collect()
}

/// "did you mean …?" if a known name is close, and otherwise the known names.
pub fn advice(typed: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MAX_LISTED: usize = 40;
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match (&near_names(typed, &known)[..], known.len()) {
        (_, 0) => "there are none".into(),
        ([], ..=MAX_LISTED) => format!("the choices are {}", known.join(", ")),
        ([], _) => format!("the choices include {}", known[..MAX_LISTED].join(", ")),
        (near, _) => format!("did you mean `{}`?", near.join("` or `")),
    }
}

fn similarity(typed: &str, known: &str) -> f64 {
    let edits = strsim::normalized_damerau_levenshtein(typed, known);
    let nested =
        typed.len().min(known.len()) >= 3 && (known.contains(typed) || typed.contains(known));
    if nested { edits.max(MIN_SIMILARITY) } else { edits }
}
