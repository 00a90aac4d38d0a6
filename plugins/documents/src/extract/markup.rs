//! Finds the headings in text that is given as written.

use super::{Flow, Output, Role};

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Markdown,
    AsciiDoc,
    Org,
    Rst,
    Tex,
}

pub struct Headings {
    language: Option<Language>,
    /// The line that ends the open block of code, or the front matter.
    fence: Option<String>,
    is_start: bool,
    /// In reStructuredText, each new kind of underline is one level deeper.
    underlines: Vec<char>,
}

impl Headings {
    pub fn for_file(name: &str) -> Self {
        let language = match &*name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase() {
            "md" | "markdown" | "mdx" => Some(Language::Markdown),
            "adoc" => Some(Language::AsciiDoc),
            "org" => Some(Language::Org),
            "rst" => Some(Language::Rst),
            "tex" => Some(Language::Tex),
            _ => None,
        };
        Self { language, fence: None, is_start: true, underlines: Vec::new() }
    }

    /// Writes whole lines, and announces the headings among them.
    pub fn write(&mut self, text: &str, output: &mut Output) -> Flow {
        let Some(language) = self.language else { return output.write(text) };
        let (mut written, mut at) = (0, 0);
        let mut lines = text.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let next = lines.peek().map_or("", |next| next.trim_end());
            if !self.is_fenced(language, line.trim_end())
                && let Some((level, title)) = self.heading(language, line.trim_end(), next)
            {
                output.write(&text[written..at])?;
                output.heading(level, title.trim())?;
                output.write_as(Role::Heading, line)?;
                written = at + line.len();
            }
            at += line.len();
        }
        output.write(&text[written..])
    }

    fn is_fenced(&mut self, language: Language, line: &str) -> bool {
        let (line, is_start) = (line.trim_start(), std::mem::take(&mut self.is_start));
        if self.fence.is_some() {
            self.fence.take_if(|fence| line.starts_with(fence.as_str()));
            return true;
        }
        let length = match (language, line.chars().next()) {
            (Language::Markdown, Some(mark @ ('`' | '~'))) => {
                let rest = line.trim_start_matches(mark);
                if rest.contains('`') { 0 } else { line.len() - rest.len() }
            }
            (Language::Markdown, _) if is_start && line == "---" => 3,
            (Language::AsciiDoc, _) if matches!(line, "----" | "....") => 4,
            _ => 0,
        };
        self.fence = (length >= 3).then(|| line[..length].into());
        self.fence.is_some()
    }

    fn heading<'l>(
        &mut self,
        language: Language,
        line: &'l str,
        next: &str,
    ) -> Option<(usize, &'l str)> {
        let marked = |mark: char| {
            let title = line.trim_start_matches(mark);
            let level = line.len() - title.len();
            ((1..=6).contains(&level) && title.starts_with([' ', '\t'])).then_some((level, title))
        };
        let underline = || {
            let mark = next.chars().next().filter(char::is_ascii_punctuation)?;
            let is_rule = next.len() >= 2 && next.chars().all(|other| other == mark);
            let is_title = line.starts_with(|first: char| first.is_alphanumeric());
            (is_rule && is_title).then_some(mark)
        };
        match language {
            Language::Markdown => match marked('#') {
                Some((level, title)) => {
                    Some((level, title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title)))
                }
                None => Some(("=-".find(underline()?)? + 1, line)),
            },
            Language::AsciiDoc => marked('='),
            Language::Org => marked('*'),
            Language::Rst => {
                let mark = underline().filter(|_| next.len() >= line.chars().count())?;
                if !self.underlines.contains(&mark) {
                    self.underlines.push(mark);
                }
                Some((self.underlines.iter().position(|known| *known == mark)? + 1, line))
            }
            Language::Tex => {
                let (command, rest) = line.trim_start().strip_prefix('\\')?.split_once('{')?;
                let levels = ["chapter", "section", "subsection", "subsubsection"];
                let level =
                    levels.iter().position(|name| *name == command.trim_end_matches('*'))?;
                let title = rest.split("\\label").next()?.trim_end();
                Some((level + 1, title.strip_suffix('}').unwrap_or(title)))
            }
        }
    }
}

#[test]
fn headings_are_found_outside_code() {
    use super::{Selection, testing};
    for (name, text) in [
        ("a.md", "---\ntitle: x\n---\n# One #\n```sh\n# comment\n```\n#tag\n\nTwo\n---\n"),
        ("a.adoc", "= One\n----\n== code\n----\n== Two\n"),
        ("a.org", "* One\n*bold*\n** Two\n"),
        ("a.rst", "One\n~~~\n\nTwo\n===\n"),
        ("a.tex", "\\chapter*{One}\n\\emph{x}\n\\section{Two}\\label{two}\n"),
    ] {
        assert_eq!(testing::selected(name, text, Selection::Outline).unwrap(), "# One\n## Two\n");
        assert_eq!(testing::text(name, text).unwrap(), text);
        testing::survives_mutation(name, text.as_bytes());
    }
}
