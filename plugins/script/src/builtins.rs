//! The functions that a script has besides the tools. Those that start with `_` serve `modules/`.

use crate::interpreter::{Arguments, raise};
use crate::{explain, help, tools};
use chrono::{DateTime, Datelike, TimeDelta, Timelike};
use enclos_sdk::toolbox;
use monty_types::{
    ExcType, MontyDate, MontyDateTime, MontyException, MontyObject as Python, MontyTimeZone,
    OsFunctionCall,
};
use sha2::Digest;
use std::time::UNIX_EPOCH;

type Result<T = Python> = std::result::Result<T, MontyException>;

pub fn find(name: &str) -> Option<fn(Arguments) -> Result> {
    Some(match name {
        "call_tool" => call_tool,
        "help" => help,
        "_digest" => digest,
        "_format_csv" => format_csv,
        "_parse_csv" => parse_csv,
        _ => return None,
    })
}

fn call_tool(arguments: Arguments) -> Result {
    let [name, arguments] = arguments.bind(["name", "arguments"])?;
    let arguments = match arguments {
        Python::None => Arguments::default(),
        Python::Dict(pairs) => Arguments::new(Vec::new(), pairs),
        _ => return Err(raise(ExcType::TypeError, "call_tool takes a name and a dict")),
    };
    tools::call(&name_of(name), arguments)
}

fn help(arguments: Arguments) -> Result {
    let name = match arguments.bind(["name"])? {
        [Python::None] => return Ok(Python::String(help::overview())),
        [name] => name_of(name),
    };
    let definition = toolbox::definition(&name).ok_or_else(|| {
        let advice = explain::nearest_tool(&name);
        raise(ExcType::ValueError, format!("there is no tool `{name}`. {advice}"))
    })?;
    Ok(Python::String(help::describe(&definition)))
}

fn name_of(tool: Python) -> String {
    match tool {
        Python::Function { name, .. } => name,
        other => other.to_string(),
    }
}

fn digest(arguments: Arguments) -> Result {
    let [algorithm, Python::Bytes(data)] = arguments.bind(["algorithm", "data"])? else {
        return Err(raise(ExcType::TypeError, "only bytes can be hashed"));
    };
    Ok(Python::Bytes(match &*algorithm.to_string() {
        "md5" => md5::Md5::digest(data).to_vec(),
        _ => sha2::Sha256::digest(data).to_vec(),
    }))
}

fn parse_csv(arguments: Arguments) -> Result {
    let [text, delimiter, quote] = arguments.bind(["text", "delimiter", "quotechar"])?;
    let (text, mut builder) = (text.to_string(), csv::ReaderBuilder::new());
    builder.has_headers(false).flexible(true).delimiter(byte(delimiter)?).quote(byte(quote)?);
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.map_err(invalid)?;
        Ok(Python::List(record.iter().map(|field| Python::String(field.into())).collect()))
    };
    builder.from_reader(text.as_bytes()).records().map(row).collect::<Result<_>>().map(Python::List)
}

/// One row, without its line end.
fn format_csv(arguments: Arguments) -> Result {
    let [Python::List(fields), delimiter, quote, quotes_all] =
        arguments.bind(["fields", "delimiter", "quotechar", "quotes_all"])?
    else {
        return Err(raise(ExcType::TypeError, "a row is a list"));
    };
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(byte(delimiter)?).quote(byte(quote)?).buffer_capacity(256);
    if quotes_all.is_truthy() {
        builder.quote_style(csv::QuoteStyle::Always);
    }
    let mut writer = builder.from_writer(Vec::new());
    writer.write_record(fields.iter().map(ToString::to_string)).map_err(invalid)?;
    let mut line = writer.into_inner().map_err(invalid)?;
    line.pop();
    String::from_utf8(line).map(Python::String).map_err(invalid)
}

fn byte(character: Python) -> Result<u8> {
    match character.to_string().as_bytes() {
        [byte] => Ok(*byte),
        _ => Err(invalid("`delimiter` and `quotechar` must each be one ASCII character")),
    }
}

fn invalid(problem: impl ToString) -> MontyException {
    raise(ExcType::ValueError, problem.to_string())
}

/// Of all that Python asks its system for, a script gets only the time.
pub fn system_call(call: &OsFunctionCall) -> Result {
    match call {
        OsFunctionCall::DateToday => {
            let MontyDateTime { year, month, day, .. } = now(None);
            Ok(Python::Date(MontyDate { year, month, day }))
        }
        OsFunctionCall::DateTimeNow(zone) => Ok(Python::DateTime(now(zone.as_ref()))),
        _ => {
            let name = call.name();
            let advice = explain::replacement(name.rsplit('.').next().unwrap_or(name));
            let advice = advice.unwrap_or("only the tools reach files");
            Err(raise(ExcType::NotImplementedError, format!("a script has no {name}(): {advice}")))
        }
    }
}

/// Without a zone, in UTC.
fn now(zone: Option<&MontyTimeZone>) -> MontyDateTime {
    let micros = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64;
    let offset_seconds = zone.map(|zone| zone.offset_seconds);
    let time = DateTime::from_timestamp_micros(micros).unwrap_or_default()
        + TimeDelta::seconds(offset_seconds.unwrap_or(0).into());
    MontyDateTime {
        year: time.year(),
        month: time.month() as u8,
        day: time.day() as u8,
        hour: time.hour() as u8,
        minute: time.minute() as u8,
        second: time.second() as u8,
        microsecond: time.timestamp_subsec_micros(),
        offset_seconds,
        timezone_name: zone.and_then(|zone| zone.name.clone()),
    }
}
