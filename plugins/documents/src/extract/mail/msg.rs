//! Outlook's messages, after [MS-OXMSG]: each property is a stream, or an entry in a list.

use super::{date, lzfu, mailbox, name_by_subject, write_headers, write_plain};
use crate::extract::compound::Compound;
use crate::extract::offsets::Offsets;
use crate::extract::{Error, Flow, Output, Role, html, member, rtf};
use encoding_rs::Encoding;

pub const STREAM: &str = "__properties_version1.0";
const MAX_PARTS: usize = 2048;

const CLASS: u16 = 0x001A;
const SUBJECT: u16 = 0x0037;
const SENT: [u16; 3] = [0x0039, 0x0E06, 0x3007];
const START: u16 = 0x0060;
const END: u16 = 0x0061;
/// Of the person on whose behalf it was sent, or else of the one who sent it.
const SENDER_NAMES: [u16; 2] = [0x0042, 0x0C1A];
const SENDER_ADDRESSES: [u16; 4] = [0x5D02, 0x0065, 0x5D01, 0x0C1F];
/// The names in To, Cc and Bcc.
const SHOWN_RECIPIENTS: [u16; 3] = [0x0E04, 0x0E03, 0x0E02];
const RECIPIENT_KIND: u16 = 0x0C15;
const NAME: u16 = 0x3001;
const ADDRESSES: [u16; 2] = [0x39FE, 0x3003];
const PLAIN_BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const ATTACHED: u16 = 0x3701;
const FILE_NAMES: [u16; 3] = [0x3707, 0x3704, NAME];
const BODY_CODE_PAGE: u16 = 0x3FDE;
const CODE_PAGE: u16 = 0x3FFD;

// The types of properties.
const NARROW_TEXT: u16 = 0x001E;
const WIDE_TEXT: u16 = 0x001F;
const BINARY: u16 = 0x0102;
const STORAGE: u16 = 0x000D;

struct Message {
    compound: Compound,
    encoding: Option<&'static Encoding>,
}

pub fn extract(compound: Compound, output: &mut Output) -> Flow {
    let mut message = Message { compound, encoding: None };
    message.encoding = message.code_page(CODE_PAGE);
    let [to, cc, bcc] = message.recipients(output)?;
    let headers = [
        (
            "From",
            mailbox(&message.text("", &SENDER_NAMES), &message.address("", &SENDER_ADDRESSES)),
        ),
        ("To", to),
        ("Cc", cc),
        ("Bcc", bcc),
        ("Date", message.time(&SENT)),
        ("Subject", message.text("", &[SUBJECT])),
        ("Start", message.time(&[START])),
        ("End", message.time(&[END])),
    ];
    write_headers(&headers, output)?;
    message.write_body(output)?;

    let class = message.text("", &[CLASS]);
    if class == "IPM.Note.SMIME" {
        return output
            .write_as(Role::Gap, "[The message is encrypted, or sealed by its signature]\n");
    }
    for (number, folder) in (1..).zip(message.folders("__attach_version1.0_")?) {
        let inner = path(&folder, ATTACHED, STORAGE);
        let is_message = message.compound.has(&format!("{inner}/{STREAM}"));
        let name = match message.text(&folder, &FILE_NAMES) {
            // Its one attachment is the message as it was signed.
            _ if class == "IPM.Note.SMIME.MultipartSigned" => "signed.eml".into(),
            name if is_message => name_by_subject(name.trim_end_matches(".msg"), "msg"),
            name if name.trim().is_empty() => format!("part-{number}"),
            name => name.trim().into(),
        };
        member::read(output, "Attachment", &name, &mut || match is_message {
            true => message
                .compound
                .copy(&inner)
                .map_err(|_| Error::damaged("it is cut short or corrupt")),
            false => message.compound.stream(&path(&folder, ATTACHED, BINARY)),
        })?;
    }
    Ok(())
}

fn path(folder: &str, property: u16, kind: u16) -> String {
    format!("{folder}/__substg1.0_{property:04X}{kind:04X}")
}

impl Message {
    fn bytes(&mut self, folder: &str, property: u16, kind: u16) -> Flow<Option<Vec<u8>>> {
        let path = path(folder, property, kind);
        self.compound.has(&path).then(|| self.compound.stream(&path)).transpose()
    }

    /// The first of `properties` that has any.
    fn text(&mut self, folder: &str, properties: &[u16]) -> String {
        let mut all = properties
            .iter()
            .filter_map(|property| self.string(folder, *property, self.encoding).ok()?);
        all.find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn string(
        &mut self,
        folder: &str,
        property: u16,
        encoding: Option<&'static Encoding>,
    ) -> Flow<Option<String>> {
        Ok(match self.bytes(folder, property, WIDE_TEXT)? {
            Some(wide) => Some(wide.wide_text()),
            None => {
                self.bytes(folder, property, NARROW_TEXT)?.map(|narrow| decode(&narrow, encoding))
            }
        })
    }

    /// Exchange has addresses of its own, which mean nothing outside it.
    fn address(&mut self, folder: &str, properties: &[u16]) -> String {
        let mut all = properties.iter().map(|property| self.text(folder, &[*property]));
        all.find(|address| address.contains('@')).unwrap_or_default()
    }

    fn number(&mut self, folder: &str, property: u16) -> Option<u64> {
        let list = self.compound.stream(&format!("{folder}/{STREAM}")).ok()?;
        // The entries follow a header of 8, 24 or 32 bytes.
        let header = if folder.is_empty() { 32 - list.len() % 16 } else { 8 };
        let entry = list.tail(header).chunks_exact(16).find(|entry| entry.u16_at(2) == property)?;
        Some(u64::from(entry.u32_at(12)) << 32 | u64::from(entry.u32_at(8)))
    }

    fn code_page(&mut self, property: u16) -> Option<&'static Encoding> {
        let encoding = codepage::to_encoding_no_replacement(self.number("", property)? as u16);
        encoding.map(Encoding::output_encoding)
    }

    /// Times count tenths of microseconds from 1601.
    fn time(&mut self, properties: &[u16]) -> String {
        const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
        let ticks = properties
            .iter()
            .find_map(|property| self.number("", *property).filter(|ticks| *ticks > 0));
        let seconds = ticks.map(|ticks| (ticks / 10_000_000) as i64 - SECONDS_BEFORE_1970);
        seconds
            .map(|seconds| date(&mail_parser::DateTime::from_timestamp(seconds)))
            .unwrap_or_default()
    }

    /// In the order of their numbers.
    fn folders(&self, prefix: &str) -> Flow<Vec<String>> {
        let all =
            self.compound.file.read_root_storage().filter(|entry| entry.name().starts_with(prefix));
        let folders =
            Vec::from_iter(all.take(MAX_PARTS + 1).map(|entry| format!("/{}", entry.name())));
        if folders.len() > MAX_PARTS {
            return Err(Error::TooLarge(format!(
                "it has over {MAX_PARTS} recipients or attachments"
            ))
            .into());
        }
        Ok(folders)
    }

    /// Those in To, Cc and Bcc.
    fn recipients(&mut self, output: &mut Output) -> Flow<[String; 3]> {
        let mut lists: [Vec<String>; 3] = Default::default();
        for folder in self.folders("__recip_version1.0_")? {
            output.step()?;
            let kind = self.number(&folder, RECIPIENT_KIND).map_or(1, |kind| kind & 3).max(1);
            let recipient =
                mailbox(&self.text(&folder, &[NAME]), &self.address(&folder, &ADDRESSES));
            lists[kind as usize - 1].push(recipient.chars().take(1024).collect());
        }
        Ok(std::array::from_fn(|kind| match lists[kind].is_empty() {
            true => self.text("", &[SHOWN_RECIPIENTS[kind]]),
            false => lists[kind].join(", "),
        }))
    }

    /// Plain text comes last, since it has lost its tables.
    fn write_body(&mut self, output: &mut Output) -> Flow {
        let encoding = self.code_page(BODY_CODE_PAGE);
        let page = match self.bytes("", HTML_BODY, BINARY)? {
            Some(bytes) => Some(decode(&bytes, encoding)),
            None => self.string("", HTML_BODY, encoding)?,
        };
        if let Some(page) = page.filter(|page| !page.trim().is_empty()) {
            return html::extract(&page, output);
        }
        let rich = lzfu::unpack(&self.bytes("", RTF_BODY, BINARY)?.unwrap_or_default());
        let plain = self.string("", PLAIN_BODY, self.encoding.or(encoding))?;
        let was_plain = memchr::memmem::find(rich.part(0, 128), b"\\fromtext").is_some();
        match plain {
            Some(plain) if was_plain || rtf::start(&rich).is_none() => write_plain(&plain, output),
            _ if rich.is_empty() => Ok(()),
            _ => rtf::extract(&rich, output),
        }
    }
}

/// The code page that a message gives may be that of its transport, which the bytes are not in.
fn decode(bytes: &[u8], encoding: Option<&'static Encoding>) -> String {
    let bytes = bytes.split(|byte| *byte == 0).next().unwrap_or_default();
    let labelled = encoding
        .and_then(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes));
    let text = labelled.map(String::from).or_else(|| enclos_text::decode(bytes).ok());
    text.unwrap_or_else(|| String::from_utf8_lossy(bytes).into())
}
