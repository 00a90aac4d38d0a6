//! The report for a person. Things that are alike share a line, so that it fits a screen.

use super::report::{Database, Limits, Mount, Reach, Report};
use crate::mounts::{DEFAULT_HIDE, DEFAULT_PROTECT, Matches};
use crate::os::confine::{Right, Rule};
use crate::text::one_line;
use bytesize::ByteSize;
use std::time::Duration;

const WIDTH: usize = 100;

#[derive(Default)]
struct Screen(String);

impl Screen {
    /// Wraps between words. Names come from plugins and file systems, so nothing is printed raw.
    fn line(&mut self, indent: usize, text: &str) {
        let mut line = " ".repeat(indent);
        for word in one_line(text).split_inclusive(", ") {
            if line.chars().count() + word.chars().count() > WIDTH && !line.trim().is_empty() {
                self.0 += &format!("{}\n", line.trim_end());
                line = " ".repeat(indent.max(4));
            }
            line += word;
        }
        self.0 += &format!("{}\n", line.trim_end());
    }
}

/// Gathers the values of equal keys, in the order of their first appearance.
fn group<K: PartialEq>(pairs: impl Iterator<Item = (K, String)>) -> Vec<(K, String)> {
    let mut groups: Vec<(K, String)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => *values += &format!(", {value}"),
            None => groups.push((key, value)),
        }
    }
    groups
}

pub fn render(report: &Report) -> String {
    let mut screen = Screen::default();
    for (heading, items) in
        [("Tools", &report.tools), ("Resources", &report.resources), ("Prompts", &report.prompts)]
    {
        if !items.is_empty() || heading == "Tools" {
            screen.line(0, &format!("{heading} ({})", items.len()));
        }
        for ((plugin, reach), names) in
            group(items.iter().map(|item| ((item.plugin, reach(item)), item.name.into())))
        {
            screen.line(2, &format!("{plugin}: {reach}"));
            screen.line(4, &names);
        }
    }
    let left_out = report.left_out.iter().map(|out| {
        (
            (out.plugin, out.reason),
            if out.kind == "tool" { out.name.into() } else { format!("{} {}", out.kind, out.name) },
        )
    });
    section(
        &mut screen,
        "Left out",
        group(left_out)
            .iter()
            .map(|((plugin, reason), names)| format!("{plugin}: {names} ({reason})")),
    );
    if !report.mounts.is_empty() {
        screen.line(0, "Mounts");
    }
    for each in &report.mounts {
        screen.line(2, &mount(each));
        matches(&mut screen, &each.matches);
    }
    section(&mut screen, "Databases", report.databases.iter().map(database));
    let plugins = report.plugins.iter().map(|plugin| {
        let kind = if plugin.command { " command" } else { " plain component" };
        let mut notes = plugin.version.map(|text| format!(" version {text}")).unwrap_or_default();
        let flags = [(plugin.pinned, " pinned"), (plugin.plain, kind)];
        notes.extend(flags.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note));
        for (key, variable) in plugin.settings_from_env {
            notes += &format!(", {key} from ${variable}");
        }
        let own_limits = if plugin.limits == report.limits {
            String::new()
        } else {
            format!(", {}", limits(&plugin.limits))
        };
        format!(
            "{} {} ({}){notes}{own_limits}",
            plugin.sha256,
            plugin.name,
            plugin.path.as_deref().unwrap_or("built in")
        )
    });
    section(&mut screen, "Plugins, by SHA-256", plugins);

    screen.line(0, &format!("Limits: {}, max-calls {}", limits(&report.limits), report.max_calls));
    screen.line(0, &format!("Audit log: {}", report.audit.as_deref().unwrap_or("off")));
    if report.roots {
        screen.line(0, "Roots: the client's roots narrow the mounts");
    }
    changes(&mut screen, report);
    if let Some(store) = &report.store {
        let folder = store.folder.as_deref().unwrap_or("nothing is kept past a call");
        screen.line(0, &format!("Store: {folder}, store-size {}", ByteSize(store.max_bytes)));
    }
    let tokens = Vec::from_iter(
        report.http.tokens.iter().map(|(name, variable)| format!("{name} (${variable})")),
    );
    let http = clause("allows the origins", report.http.allow_origin)
        + &clause("takes the tokens", &tokens);
    if let Some(http) = http.strip_prefix("; ") {
        screen.line(0, &format!("HTTP: {http}"));
    }
    landlock(&mut screen, report);
    for warning in &report.warnings {
        let (warning, help) = warning.split_once("\n  ").unwrap_or((warning, ""));
        screen.line(0, &format!("warning: {warning}"));
        help.lines().for_each(|help| screen.line(2, help));
    }
    screen.0
}

fn section(screen: &mut Screen, heading: &str, lines: impl ExactSizeIterator<Item = String>) {
    if lines.len() > 0 {
        screen.line(0, heading);
    }
    lines.for_each(|line| screen.line(2, &line));
}

fn clause(verb: &str, objects: &[impl AsRef<str>]) -> String {
    if objects.is_empty() {
        String::new()
    } else {
        format!("; {verb} {}", Vec::from_iter(objects.iter().map(AsRef::as_ref)).join(", "))
    }
}

fn reach(item: &Reach) -> String {
    let only_read = Vec::from_iter(item.read.iter().filter(|path| !item.write.contains(path)));
    let clauses = [
        clause("reads", &only_read),
        clause("reads and writes", &item.write),
        clause("queries", &item.databases),
        clause("has", &item.also),
    ]
    .concat();
    clauses.strip_prefix("; ").unwrap_or("no files, no database").into()
}

fn mount(mount: &Mount) -> String {
    let patterns =
        |verb: &str, patterns: &[&str], defaults: &[&str]| match patterns.strip_prefix(defaults) {
            Some(own) if mount.default_rules => clause(verb, &[&["the defaults"], own].concat()),
            _ => clause(verb, patterns),
        };
    format!(
        "{}{}: {}{}{}{}",
        mount.path,
        if mount.name == mount.path { String::new() } else { format!(" ({})", mount.name) },
        if mount.writable { "writable" } else { "read-only" },
        clause("only extensions", mount.extensions),
        patterns("hides", &mount.hide, DEFAULT_HIDE),
        if mount.writable {
            patterns("protects", &mount.protect, DEFAULT_PROTECT)
        } else {
            String::new()
        },
    )
}

/// A line for each of the operator's patterns, and one for each list of defaults.
fn matches(screen: &mut Screen, matches: &Matches) {
    let found = |count: usize, examples: &[String]| match count - examples.len() {
        _ if count == 0 => "nothing now".into(),
        0 => examples.join(", "),
        more => format!("{}, and {more} more", examples.join(", ")),
    };
    let (defaults, own): (Vec<_>, Vec<_>) =
        matches.patterns.iter().partition(|pattern| pattern.default);
    for pattern in own {
        screen.line(
            4,
            &format!(
                "{} `{}` matches {}",
                pattern.rule,
                pattern.pattern,
                found(pattern.count, &pattern.examples)
            ),
        );
    }
    let defaults =
        defaults.iter().map(|pattern| (pattern.rule, found(pattern.count, &pattern.examples)));
    for (rule, found) in group(defaults) {
        screen.line(4, &format!("the defaults {rule} {found}"));
    }
    if !matches.complete {
        screen.line(4, "(the mount is large, so only its upper levels were looked through)");
    }
}

fn changes(screen: &mut Screen, report: &Report) {
    if !report.confirm && report.mounts.iter().all(|mount| !mount.writable) {
        return;
    }
    let history =
        report.history.as_ref().map_or("off, so nothing can be undone".into(), |history| {
            let age = humantime::format_duration(Duration::from_millis(history.max_age_ms));
            format!(
                "{}, history-size {}, history-age {age}",
                history.folder,
                ByteSize(history.max_bytes)
            )
        });
    let confirm = if report.confirm { "; a person must confirm each change" } else { "" };
    screen.line(0, &format!("History: {history}{confirm}"));
}

fn database(database: &Database) -> String {
    let tables = database.tables.map(|count| match count {
        1 => "1 table or view".into(),
        _ => format!("{count} tables and views"),
    });
    format!(
        "{}: {}, {}, read-only{}{}{}{}",
        database.name,
        database.engine,
        database.location,
        clause("hides", database.hide),
        clause("connected as", database.account.as_slice()),
        clause("can read", tables.as_slice()),
        clause("but", database.error.as_slice()),
    )
}

fn limits(limits: &Limits) -> String {
    format!(
        "timeout {}, max-memory {}, max-write {}, max-rows {}, max-chars {}, page-size {}",
        humantime::format_duration(Duration::from_millis(limits.timeout_ms)),
        ByteSize(limits.max_memory),
        ByteSize(limits.max_write),
        limits.max_rows,
        limits.max_chars,
        limits.page_size,
    )
}

fn landlock(screen: &mut Screen, report: &Report) {
    let landlock = report.landlock;
    if !landlock.in_force {
        screen.line(0, &format!("Landlock: not in force ({})", landlock.status));
        return screen
            .line(2, "so there is no second wall: only the sandbox and the rules confine a call");
    }
    screen
        .line(0, &format!("Landlock: in force ({}); the whole process can only", landlock.status));
    rules(screen, 2, &landlock.rules);
    match &landlock.tcp_ports {
        Some(ports) if ports.is_empty() => screen.line(2, "and open no TCP connection"),
        Some(ports) => screen.line(
            2,
            &format!(
                "connect to TCP ports {}",
                Vec::from_iter(ports.iter().map(u16::to_string)).join(", ")
            ),
        ),
        None => screen.line(2, "but this kernel cannot restrict its TCP connections"),
    }
    for (database, own) in &landlock.workers {
        screen.line(
            2,
            &format!("The workers of {database}, which an unconfined launcher starts, can only"),
        );
        rules(screen, 4, own);
    }
}

fn rules<'a>(screen: &mut Screen, indent: usize, rules: impl IntoIterator<Item = &'a Rule>) {
    let described = |rule: &Rule| (rule.right, format!("{} ({})", rule.path.display(), rule.why));
    for (right, paths) in group(rules.into_iter().map(described)) {
        let verb = match right {
            Right::Read => "read",
            Right::Write => "read and write",
            Right::RemoveEmptyDirectories => "remove empty directories in",
        };
        screen.line(indent, &format!("{verb} {paths}"));
    }
}
