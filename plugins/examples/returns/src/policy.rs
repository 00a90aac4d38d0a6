//! Reads the rules out of the policy's own words, so that editing the document changes the answer.

use enclos_sdk::{Context, Result};

pub struct Policy {
    /// How long after its delivery a product can be returned.
    pub days: i64,
    pub days_clause: String,
    /// The paragraphs that rule out categories, which they name in backquotes.
    exclusions: Vec<String>,
}

impl Policy {
    pub fn parse(markdown: &str) -> Result<Self> {
        let paragraphs = paragraphs(markdown);
        let (days, days_clause) = paragraphs
            .iter()
            .filter(|paragraph| paragraph.to_lowercase().contains("retour"))
            .find_map(|paragraph| Some((days_in(paragraph)?, paragraph.clone())))
            .context("no paragraph gives a limit for returns, such as \"retour sous 30 jours\"")?;
        let exclusions = paragraphs
            .into_iter()
            .filter(|paragraph| paragraph.contains("jamais repris"))
            .collect();
        Ok(Self { days, days_clause, exclusions })
    }

    /// The paragraph that rules out `category`, if there is one.
    pub fn exclusion(&self, category: &str) -> Option<&str> {
        let quoted = format!("`{category}`");
        self.exclusions.iter().map(String::as_str).find(|clause| clause.contains(&quoted))
    }
}

/// Each on one line, however the file wraps and ends its lines.
fn paragraphs(markdown: &str) -> Vec<String> {
    let lines: Vec<&str> = markdown.lines().map(str::trim).collect();
    let blocks = lines.split(|line| line.is_empty() || line.starts_with('#'));
    blocks.map(|lines| lines.join(" ")).collect()
}

fn days_in(paragraph: &str) -> Option<i64> {
    let words: Vec<&str> = paragraph.split_whitespace().collect();
    words
        .windows(2)
        .filter(|pair| pair[1].starts_with("jour"))
        .find_map(|pair| pair[0].parse().ok())
}
