//! Email: the same few headers, the body and then the attachments, however it was saved.

pub mod eml;
mod lzfu;
pub mod msg;
#[cfg(test)]
mod tests;

use super::{Flow, Output, Role};

/// Leaves out those with no value, and ends with an empty line.
fn write_headers(headers: &[(&str, String)], output: &mut Output) -> Flow {
    for (name, value) in headers {
        let value = Vec::from_iter(value.split_whitespace()).join(" ");
        if *name == "Subject" {
            output.title(&value);
        }
        if !value.is_empty() {
            output.write_as(Role::Label, &format!("{name}: "))?;
            output.write(&(value + "\n"))?;
        }
    }
    output.write_as(Role::Label, "\n")
}

fn write_plain(text: &str, output: &mut Output) -> Flow {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
    match text.trim_start_matches('\n').trim_end() {
        "" => Ok(()),
        text => output.write(&[text, "\n"].concat()),
    }
}

fn mailbox(name: &str, address: &str) -> String {
    match (name.trim(), address.trim()) {
        (name, address) if name.is_empty() || name.trim_matches('\'') == address => address.into(),
        (name, "") => name.into(),
        (name, address) => format!("{name} <{address}>"),
    }
}

/// A name by which a forwarded message can be asked for.
fn name_by_subject(subject: &str, extension: &str) -> String {
    let words = subject.split(|c: char| c.is_whitespace() || c.is_control() || "/\\#".contains(c));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty()).take(12)).join(" ");
    format!("{}.{extension}", if name.is_empty() { "message" } else { &name })
}

fn date(date: &mail_parser::DateTime) -> String {
    date.to_rfc3339()
}
