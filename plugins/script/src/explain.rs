//! Words an exception for a model: the line, the cause and the way out.

use crate::interpreter::SCRIPT_FILE;
use crate::rewrite::{SUPPLIED, public_names};
use enclos_sdk::toolbox;
use monty_types::{ExcType, MontyException};

pub const MODULES: &str = "The modules are base64, binascii, collections, csv, dataclasses, \
    datetime, functools, hashlib, io, itertools, json, math, os.path, pathlib (names only), re, \
    statistics, typing and unicodedata.";

const MAX_FRAMES: usize = 4;
const MAX_LINE_CHARS: usize = 200;
const MIN_SIMILARITY: f64 = 0.6;

/// What to use for a module, a function or a method that is not there.
const REPLACEMENTS: [(&str, &str); 27] = [
    (
        "open read_text read_bytes load",
        "use read_text_file(path=…) or write_file(path=…, content=…)",
    ),
    ("write_text write_bytes dump", "use write_file(path=…, content=…)"),
    (
        "glob rglob walk listdir iterdir scandir fnmatch",
        "use search_files(path=…, pattern=\"*.txt\").splitlines()",
    ),
    (
        "exists isfile isdir is_file is_dir stat getsize getmtime",
        "use get_file_info(path=…), which raises if there is no such file",
    ),
    ("shutil rename", "use move_file or copy_file(source=…, destination=…)"),
    ("mkdir makedirs", "use create_directory(path=…)"),
    ("remove unlink rmdir", "use delete_file(path=…)"),
    (
        "getcwd abspath resolve absolute",
        "relative paths work; list_allowed_directories() has the roots",
    ),
    ("relative_to", "use os.path.relpath"),
    (
        "pandas numpy polars duckdb sqlite3",
        "use SQL in query_data or read_query, or csv and statistics",
    ),
    ("openpyxl xlrd docx pptx PyPDF2 pypdf pdfplumber fitz bs4", "use read_document(path=…)"),
    ("requests urllib http httpx socket", "a script has no network"),
    ("subprocess system environ getenv", "a script has no shell and no environment"),
    ("decimal fractions", "count in whole cents with round(x * 100), and show f\"{x:.2f}\""),
    ("time calendar dateutil zoneinfo", "use datetime"),
    ("random uuid secrets", "number things with enumerate, or hash them with hashlib.sha256"),
    ("string textwrap pprint format", "use f-strings and the methods of str"),
    ("copy", "use list(x), dict(x) or json.loads(json.dumps(x))"),
    ("operator heapq bisect", "use sorted(items, key=lambda item: …)"),
    ("sha1 sha512 blake2b", "use hashlib.sha256"),
    ("tools mcp enclos", "each tool is a plain function, with no import and no prefix"),
    ("seek read readlines", "use getvalue(), or loop over its lines"),
    ("OrderedDict", "a dict keeps its order"),
    ("groupby", "group with collections.defaultdict(list)"),
    ("translate maketrans", "use str.replace or re.sub"),
    ("exit quit", "put the code in a function and return, or raise an exception to fail"),
    ("dir vars", "help() lists the tools"),
];

/// By a part of the interpreter's message.
const REWRITES: [(&str, &str); 12] = [
    ("'del' statement", "use d.pop(key)"),
    ("match statements", "use if and elif"),
    ("yield", "build a list and return it"),
    ("class inheritance", "use a class with no base, and raise ValueError or RuntimeError"),
    ("method decorators", "use a plain method or a function"),
    ("Wildcard imports", "name what you import"),
    ("for %: 'str'", "use an f-string"),
    ("in this context", "call it in a for loop or a comprehension, not in key=, map() or filter()"),
    ("callable replacement", "loop over re.finditer, and join the pieces"),
    (
        "list indices must be integers, not 'str'",
        "a query's row is a list: use dict(zip(answer[\"columns\"], row))",
    ),
    ("be awaited", "tools are not async: remove `await`"),
    (
        "str indices",
        "this is text: help(\"tool\") says what a tool gives, and json.loads reads JSON",
    ),
];

pub fn explain(error: &MontyException, code: &str) -> String {
    let frames = error.traceback().iter().filter(|frame| frame.filename == SCRIPT_FILE);
    let mut numbers = Vec::from_iter(frames.map(|frame| frame.start.line as usize));
    numbers.dedup();
    let line = |number: usize| code.lines().nth(number.saturating_sub(1)).unwrap_or("").trim();
    let mut text = String::new();
    for number in &numbers[numbers.len().saturating_sub(MAX_FRAMES)..] {
        let start = String::from_iter(line(*number).chars().take(MAX_LINE_CHARS));
        text += &format!("Error at line {number}: {start}\n");
    }
    text += &error.summary();
    text.extend(way_out(error, code).map(|advice| format!("\nhelp: {advice}")));
    text
}

fn way_out(error: &MontyException, code: &str) -> Option<String> {
    let message = error.message()?;
    let quoted = Vec::from_iter(message.split('\'').skip(1).step_by(2));
    let (first, last) = (quoted.first().copied(), quoted.last().copied());
    match error.exc_type() {
        ExcType::NameError => Some(for_name(first?, code)),
        ExcType::ModuleNotFoundError | ExcType::ImportError => {
            let advice = replacement(first?.split('.').next()?);
            Some(advice.map_or(MODULES.into(), |advice| format!("{advice}. {MODULES}")))
        }
        ExcType::AttributeError => for_attribute(first?, last?),
        ExcType::NotImplementedError | ExcType::TypeError => {
            let rewrite = REWRITES.iter().find(|(part, _)| message.contains(part));
            rewrite.map(|(_, advice)| (*advice).into())
        }
        _ => None,
    }
}

pub fn replacement(name: &str) -> Option<&'static str> {
    let found = REPLACEMENTS.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
    found.map(|(_, advice)| *advice)
}

fn for_name(name: &str, code: &str) -> String {
    if let Some(advice) = replacement(name) {
        return advice.into();
    }
    if name == "os" || words(MODULES).skip(3).any(|module| module == name) {
        return format!("add `import {name}`");
    }
    if let Some((_, python)) = [("true", "True"), ("false", "False"), ("null", "None")]
        .iter()
        .find(|(json, _)| *json == name)
    {
        return format!("write `{python}`");
    }
    let is_called = code.contains(&format!("{name}("));
    match nearest(name, words(code).filter(|word| *word != name)) {
        Some(variable) if !is_called => format!("did you mean `{variable}`?"),
        _ => nearest_tool(name),
    }
}

fn for_attribute(owner: &str, name: &str) -> Option<String> {
    let supplied = SUPPLIED.iter().flat_map(|(_, source)| public_names(source));
    match (replacement(name), owner) {
        (Some(advice), "module" | "sys" | "StringIO" | "PosixPath" | "str") => Some(advice.into()),
        (None, "module") => nearest(name, supplied).map(|near| format!("did you mean `{near}`?")),
        (None, "str") if ["get", "items", "keys", "values"].contains(&name) => {
            Some("this is text: help(\"tool\") says what a tool gives".into())
        }
        _ => None,
    }
}

pub fn nearest_tool(name: &str) -> String {
    let tools = toolbox::names();
    match nearest(name, tools.iter().map(String::as_str)) {
        Some(tool) if tool.contains('-') => format!("did you mean `call_tool({tool:?}, {{…}})`?"),
        Some(tool) => format!("did you mean `{tool}`? help() lists the tools"),
        None => format!("the tools are {}", tools.join(", ")),
    }
}

fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing is quadratic, and no name is this long.
    let similarity = |name: &str| match typed.len().max(name.len()) {
        ..=64 => strsim::normalized_damerau_levenshtein(typed, name),
        _ => 0.0,
    };
    let scored = known.map(|name| (similarity(name), name));
    let best = scored.max_by(|left, right| left.0.total_cmp(&right.0));
    best.filter(|(score, _)| *score >= MIN_SIMILARITY).map(|(_, name)| name)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}
