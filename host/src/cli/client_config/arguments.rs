//! Turns grants back into arguments that mean the same from any working directory.

use crate::config::{Grants, LimitOverrides, absolute, split_label};
use crate::database::Source;
use crate::redact;
use anyhow::{Result, anyhow, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::path::{Path, PathBuf};

const IN_URL_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn to_serve(directories: &[PathBuf], grants: &Grants) -> Result<Vec<String>> {
    // Every field is named, so that a new flag cannot be forgotten here.
    let Grants {
        dir,
        rw,
        db,
        plugin,
        rw_plugin,
        no_builtins,
        demo,
        config,
        tools,
        deny_tools,
        ext,
        hide,
        protect,
        no_default_rules,
        audit,
        no_landlock,
        confirm,
        no_history,
        history_size,
        history_age,
        no_store,
        store_size,
        allow_origin,
        limits,
    } = grants;
    let LimitOverrides {
        max_rows,
        max_chars,
        page_size,
        timeout,
        max_memory,
        max_write,
        max_calls,
    } = limits;
    let list = |names: &[String]| Vec::from_iter((!names.is_empty()).then(|| names.join(",")));
    let options = [
        ("--config", each(config, |file| path(file))?),
        ("--dir", each(directories.iter().chain(dir), |folder| path(folder))?),
        ("--rw", each(rw, |folder| path(folder))?),
        ("--db", each(db, |text| labelled(text, database))?),
        ("--plugin", each(plugin, |text| labelled(text, |file| path(file.as_ref())))?),
        ("--rw-plugin", each(rw_plugin, |text| labelled(text, |file| path(file.as_ref())))?),
        ("--tools", list(tools.as_deref().unwrap_or_default())),
        ("--deny-tools", list(deny_tools)),
        ("--ext", list(ext)),
        ("--hide", hide.clone()),
        ("--protect", protect.clone()),
        ("--audit", each(audit, |file| path(file))?),
        ("--max-rows", Vec::from_iter(max_rows.map(|rows| rows.0.to_string()))),
        ("--max-chars", Vec::from_iter(max_chars.map(|chars| chars.0.to_string()))),
        (
            "--timeout",
            Vec::from_iter(timeout.map(|time| humantime::format_duration(time.0).to_string())),
        ),
        ("--page-size", Vec::from_iter(page_size.map(|size| size.0.to_string()))),
        ("--history-size", Vec::from_iter(history_size.map(|size| exact_size(size.0)))),
        (
            "--history-age",
            Vec::from_iter(history_age.map(|age| humantime::format_duration(age.0).to_string())),
        ),
        ("--store-size", Vec::from_iter(store_size.map(|size| exact_size(size.0)))),
        ("--allow-origin", allow_origin.clone()),
        ("--max-memory", Vec::from_iter(max_memory.map(|size| exact_size(size.0)))),
        ("--max-write", Vec::from_iter(max_write.map(|size| exact_size(size.0)))),
        ("--max-calls", Vec::from_iter(max_calls.map(|calls| calls.0.to_string()))),
    ];
    let switches = [
        ("--demo", demo),
        ("--no-builtins", no_builtins),
        ("--no-default-rules", no_default_rules),
        ("--no-landlock", no_landlock),
        ("--confirm", confirm),
        ("--no-history", no_history),
        ("--no-store", no_store),
    ];

    let mut arguments = vec!["serve".to_owned()];
    for (flag, values) in options {
        for value in values {
            if value.starts_with('-') {
                arguments.push(format!("{flag}={value}"));
            } else {
                arguments.extend([flag.into(), value]);
            }
        }
    }
    arguments.extend(switches.into_iter().filter(|(_, on)| **on).map(|(flag, _)| flag.into()));
    Ok(arguments)
}

pub fn path(typed: &Path) -> Result<String> {
    let path = absolute(typed, Path::new("."))?.into_os_string();
    path.into_string().map_err(|path| {
        anyhow!("the path {} is not UTF-8, which clients' settings require", path.display())
    })
}

fn each<T>(
    values: impl IntoIterator<Item = T>,
    convert: impl Fn(T) -> Result<String>,
) -> Result<Vec<String>> {
    values.into_iter().map(convert).collect()
}

fn labelled(text: &str, convert: impl Fn(&str) -> Result<String>) -> Result<String> {
    match split_label(text) {
        (Some(label), rest) => Ok(format!("{label}={}", convert(rest)?)),
        (None, whole) => convert(whole),
    }
}

fn database(location: &str) -> Result<String> {
    if location.starts_with("env:") {
        return Ok(location.into());
    }
    if !location.contains("://")
        && matches!(Source::parse(location, ".".as_ref())?, Source::Sqlite(_))
    {
        return path(location.as_ref());
    }
    ensure!(
        redact::in_message(location) == location
            && (location.contains("://") || !location.contains("password")),
        "a database URL holds a password, which would end up in the client's settings\n  \
         help: put the URL in an environment variable, and pass --db env:VARIABLE"
    );
    let Some((front, query)) = location.split_once('?') else { return Ok(location.into()) };
    let options = each(query.split('&'), |option| match option.split_once('=') {
        Some((
            key @ ("sslrootcert" | "sslcert" | "sslkey" | "ssl-ca" | "ssl-cert" | "ssl-key"
            | "socket"),
            file,
        )) if file != "system" => {
            let file = path(percent_decode_str(file).decode_utf8()?.as_ref().as_ref())?;
            Ok(format!("{key}={}", utf8_percent_encode(&file, IN_URL_PATH)))
        }
        _ => Ok(option.into()),
    })?;
    Ok(format!("{front}?{}", options.join("&")))
}

fn exact_size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| bytes.is_multiple_of(*size)).unwrap_or((1, "B"));
    format!("{}{unit}", bytes / size)
}
