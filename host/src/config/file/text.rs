//! The file's text, however it was saved, and errors that point into it.

use super::tables::Document;
use crate::suggest;
use anyhow::{Context, Error, Result, anyhow, bail};
use serde::Deserialize;
use std::{fmt::Display, path::Path};
use toml::Spanned;

const VERSION: i64 = 1;

#[derive(Default)]
pub struct Text {
    /// As the operator typed it.
    name: String,
    contents: String,
}

impl Text {
    pub fn read(path: &Path, typed: &Path) -> Result<Self> {
        let name = typed.display().to_string();
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read the configuration {name}"))?;
        let (contents, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            // Guessing the encoding could make a hide pattern match nothing.
            let line = contents.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1;
            bail!("{name}:{line}: this line is not UTF-8\n  help: save the file as UTF-8");
        }
        let contents = contents.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { name, contents })
    }

    pub fn parse(&self) -> Result<Document> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<i64>>,
        }
        let Versioned { version } =
            toml::from_str(&self.contents).map_err(|error| self.explain(&error))?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            let help = format!(
                "write `version = {VERSION}`, or upgrade enclos if the file is for a newer one"
            );
            return Err(self.error(
                &version,
                format!("this enclos cannot read format version {version}"),
                help,
            ));
        }
        toml::from_str(&self.contents).map_err(|error| self.explain(&error))
    }

    pub fn origin<T>(&self, value: &Spanned<T>) -> String {
        self.origin_at(value.span().start)
    }

    pub fn error<T>(&self, value: &Spanned<T>, message: impl Display, help: impl Display) -> Error {
        anyhow!("{}: {message}\n  help: {help}", self.origin(value))
    }

    pub fn blame<T, R>(&self, value: &Spanned<T>, result: Result<R>) -> Result<R> {
        result.with_context(|| self.origin(value))
    }

    fn origin_at(&self, offset: usize) -> String {
        let before = self.contents.bytes().take(offset);
        format!("{}:{}", self.name, before.filter(|byte| *byte == b'\n').count() + 1)
    }

    /// Never quotes the line, which may hold a password.
    fn explain(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let message = error
            .message()
            .replace(" field ", " key ")
            .replace(" variant ", " value ")
            .replace("a sequence", "a list in [brackets]");
        let quoted = Vec::from_iter(message.split('`').skip(1).step_by(2));
        let line = self
            .contents
            .lines()
            .nth(self.contents.bytes().take(offset).filter(|byte| *byte == b'\n').count());
        let (message, help) = match &quoted[..] {
            [typed, known @ ..] if message.starts_with("unknown ") => (
                message.split(", expected").next().unwrap_or(&message),
                suggest::advice(typed, known),
            ),
            [key] if message.starts_with("missing key") => {
                (&*message, format!("add `{key} = …` to this table"))
            }
            _ if line.is_some_and(|line| line.contains(['“', '”', '‘', '’', '«'])) => {
                (&*message, "use straight quotes: \"…\"".into())
            }
            _ if line.is_some_and(|line| line.contains('\u{a0}')) => {
                (&*message, "replace the no-break spaces with plain ones".into())
            }
            _ if message.contains("escape") => {
                (&*message, "text with backslashes goes in 'single quotes'".into())
            }
            _ => return anyhow!("{}: {message}", self.origin_at(offset)),
        };
        anyhow!("{}: {message}\n  help: {help}", self.origin_at(offset))
    }
}
