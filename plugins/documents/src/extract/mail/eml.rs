//! Messages in the Internet's format, and web pages saved in it.

use super::{date, mailbox, name_by_subject, write_headers, write_plain};
use crate::extract::offsets::Offsets;
use crate::extract::{Error, Flow, Input, Output, Role, html, member};
use mail_parser::decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode};
use mail_parser::{Address, Encoding, Message, MessageParser, MessagePart, MimeHeaders, PartType};

/// The file is held whole, beside its decoded parts.
const MAX_SIZE: u64 = 96 << 20;
/// The parser nests as deeply as the parts do.
const MAX_PARTS: usize = 2000;
const MAX_LINES: usize = 3 << 20;

/// Word and many exporters save one under the name of a document.
pub fn is_message(head: &[u8]) -> bool {
    let names = ["MIME-Version:", "From:", "Received:", "Return-Path:", "Message-ID:"];
    names.iter().any(|name| head.part(0, name.len()).eq_ignore_ascii_case(name.as_bytes()))
}

pub fn extract(input: Input, output: &mut Output) -> Flow {
    let mut bytes = input.into_bytes(MAX_SIZE)?;
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        bytes = enclos_text::decode(&bytes)?.into();
    }
    // Old Macintosh programs end a line with CR alone.
    if memchr::memchr(b'\n', &bytes).is_none() {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let bytes = bytes.trim_ascii_start();
    let is_type =
        |at: &usize| bytes[*at..].get(..6).is_some_and(|word| word.eq_ignore_ascii_case(b"-type:"));
    let is_boundary =
        |at: &usize| bytes[*at..].starts_with(b"\n--") && !bytes[*at..].starts_with(b"\n-- ");
    if memchr::memchr_iter(b'-', bytes).filter(is_type).count() > MAX_PARTS
        || memchr::memchr_iter(b'\n', bytes).filter(is_boundary).count() > 50 * MAX_PARTS
        || memchr::memchr_iter(b'\n', bytes).count() > MAX_LINES
    {
        return Err(
            Error::TooLarge(format!("it has over {MAX_PARTS} parts or {MAX_LINES} lines")).into()
        );
    }
    let message =
        MessageParser::default().parse(bytes).filter(|message| !message.headers().is_empty());
    let message =
        message.ok_or_else(|| Error::damaged("it has no headers, so it is no message"))?;
    let headers = [
        ("From", addresses(message.from())),
        ("To", addresses(message.to())),
        ("Cc", addresses(message.cc())),
        ("Bcc", addresses(message.bcc())),
        ("Date", message.date().map(date).unwrap_or_default()),
        ("Subject", message.subject().unwrap_or_default().into()),
    ];
    write_headers(&headers, output)?;
    if message.is_content_type("multipart", "encrypted")
        || message.content_type().and_then(|kind| kind.attribute("smime-type"))
            == Some("enveloped-data")
    {
        return output.write_as(Role::Gap, "[The message is encrypted]\n");
    }

    // Where a body comes in two forms, only the web page has its tables.
    for part in message.html_body.iter().filter_map(|id| message.part(*id)) {
        match &part.body {
            PartType::Html(_) => html::extract(&text(&message, part), output)?,
            PartType::Text(_) => write_plain(&unwrap_lines(text(&message, part), part), output)?,
            _ => {}
        }
    }
    for (number, part) in (1..).zip(message.attachments()) {
        member::read(output, "Attachment", &name(part, number), &mut || {
            Ok(match &part.body {
                PartType::Text(_) if is_labelled(part) => text(&message, part).into(),
                _ => sent_bytes(&message, part),
            })
        })?;
    }
    Ok(())
}

fn addresses(header: Option<&Address>) -> String {
    let all = header.into_iter().flat_map(Address::iter);
    let all =
        all.map(|one| mailbox(one.name().unwrap_or_default(), one.address().unwrap_or_default()));
    Vec::from_iter(all).join(", ")
}

fn name(part: &MessagePart, number: usize) -> String {
    let subtype = part.content_type().and_then(|kind| kind.subtype()).unwrap_or("txt");
    let extension = match &part.body {
        PartType::Message(_) => "eml",
        PartType::Text(_) if subtype != "csv" && subtype != "css" => "txt",
        _ => subtype,
    };
    match (part.attachment_name().map(str::trim).filter(|name| !name.is_empty()), part.message()) {
        (Some(name), Some(_)) if name.to_ascii_lowercase().ends_with(".eml") => name.into(),
        (name, Some(message)) => {
            name_by_subject(name.or(message.subject()).unwrap_or_default(), extension)
        }
        (Some(name), None) if name.contains('.') => name.into(),
        (Some(name), None) => format!("{name}.{extension}"),
        (None, None) => format!("part-{number}.{extension}"),
    }
}

fn is_labelled(part: &MessagePart) -> bool {
    part.content_type().and_then(|kind| kind.attribute("charset")).is_some()
}

/// The parser takes a part with no label, or a wrong one, for UTF-8.
fn text(message: &Message, part: &MessagePart) -> String {
    let text = part.text_contents().unwrap_or_default();
    let detected = text
        .contains(char::REPLACEMENT_CHARACTER)
        .then(|| enclos_text::decode(&sent_bytes(message, part)).ok());
    detected.flatten().unwrap_or_else(|| text.into())
}

/// The part as it was before it was sent.
fn sent_bytes(message: &Message, part: &MessagePart) -> Vec<u8> {
    let range = part.offset_body as usize..part.offset_end as usize;
    let raw = message.raw_message.get(range).unwrap_or_default();
    match (&part.body, part.encoding) {
        (PartType::Binary(bytes) | PartType::InlineBinary(bytes), _) => Some(bytes.to_vec()),
        (_, Encoding::None) => Some(raw.to_vec()),
        (_, Encoding::Base64) => base64_decode(raw),
        (_, Encoding::QuotedPrintable) => quoted_printable_decode(raw),
    }
    .unwrap_or_else(|| part.contents().to_vec())
}

/// In flowed text, a line that ends with a space goes on in the next.
fn unwrap_lines(text: String, part: &MessagePart) -> String {
    let is = |name, value| {
        let attribute = part.content_type().and_then(|kind| kind.attribute(name));
        attribute.is_some_and(|given| given.eq_ignore_ascii_case(value))
    };
    if !is("format", "flowed") {
        return text;
    }
    let (mut whole, mut open_quotes) = (String::new(), None);
    for line in text.lines() {
        let words = line.trim_start_matches('>');
        let (quotes, words) =
            (&line[..line.len() - words.len()], words.strip_prefix(' ').unwrap_or(words));
        if open_quotes != Some(quotes) {
            whole.extend(["\n", quotes, if quotes.is_empty() { "" } else { " " }]);
        }
        open_quotes = (words.ends_with(' ') && words != "-- ").then_some(quotes);
        whole += &words[..words.len() - usize::from(open_quotes.is_some() && is("delsp", "yes"))];
    }
    whole
}
