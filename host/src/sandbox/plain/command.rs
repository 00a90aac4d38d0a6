//! A WASI command as a tool: arguments and stdin go in, and stdout is the answer.

use crate::sandbox::imports::settings_as_text;
use crate::sandbox::state::{State, wasi_builder};
use crate::sandbox::{Answer, Content, Limits, output::Output};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::sync::Arc;
use wasmtime::Store;
use wasmtime::component::Func;
use wasmtime_wasi::I32Exit;
use wasmtime_wasi::p2::pipe::MemoryInputPipe;

const MAX_ARGUMENTS: usize = 1000;
/// The adapter of a `wasip1` module passes each through one page of its memory.
const MAX_ARGUMENT_BYTES: usize = 32 << 10;
/// Enough for a page of usage.
const STDERR_BYTES: usize = 16 << 10;

pub const DESCRIPTION: &str = "The answer is what it prints. There is no shell: no quoting, wildcards or pipes. `--help` usually lists its options.";

pub fn is_command(interface: &str, function: &str) -> bool {
    interface.starts_with("wasi:cli/run@0.2.") && function == "run"
}

pub fn input_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "args": {
                "type": "array",
                "items": { "type": "string" },
                "maxItems": MAX_ARGUMENTS,
                "description": "Its arguments, without its own name.",
            },
            "stdin": { "type": "string", "description": "Text for its standard input." },
        },
        "additionalProperties": false,
    })
}

pub async fn run(
    store: &mut Store<State>,
    function: Func,
    arguments: &Value,
) -> wasmtime::Result<Result<Answer, String>> {
    let words = arguments["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let words = Vec::from_iter(words);
    if let Some(objection) = words.iter().enumerate().find_map(objection) {
        return Ok(Err(objection));
    }
    let state = store.data_mut();
    let stdout = Arc::default();
    let output = capture(Arc::clone(&stdout), &state.grant.limits);
    let stdin = MemoryInputPipe::new(arguments["stdin"].as_str().unwrap_or_default().to_owned());
    let mut wasi = wasi_builder(&state.printed, state.surroundings.layout, &state.grant.view);
    wasi.arg(&*state.grant.plugin).args(&words).envs(&settings_as_text(&state.grant));
    state.wasi = wasi.stdin(stdin).stdout(output).build();
    state.printed.keep_last(STDERR_BYTES);

    let function = function.typed::<(), (Result<(), ()>,)>(&*store)?;
    let code = match function.call_async(&mut *store, ()).await {
        Ok((status,)) => status.is_err().into(),
        Err(error) => error.downcast::<I32Exit>()?.0,
    };
    let mut text = decode(&stdout.lock());
    let stderr = store.data().printed.tail();
    if code != 0 {
        return Ok(Err(failure(code, &stderr, &text)));
    }
    if text.is_empty() {
        text = if stderr.is_empty() { "Done.".into() } else { format!("Done.\nstderr:\n{stderr}") };
    }
    Ok(Ok(Answer::Tool { content: vec![Content::Text(text)], structured: None }))
}

fn objection((index, word): (usize, &&str)) -> Option<String> {
    let reason = if word.contains('\0') {
        "a program would take its NUL character for its end"
    } else if word.len() > MAX_ARGUMENT_BYTES {
        "it is over 32 KiB; pass long text as `stdin`"
    } else {
        return None;
    };
    Some(format!("Invalid argument `args.{index}`: {reason}"))
}

/// Has stdout too, where `diff` and most checkers say what they found.
fn failure(code: i32, stderr: &str, stdout: &str) -> String {
    // Most toolchains report every failure as 1.
    let code = if code == 1 { String::new() } else { format!(" with exit code {code}") };
    let mut message = format!("The command failed{code}.");
    for (name, text) in [("stderr", stderr), ("stdout", stdout)] {
        if !text.is_empty() {
            message += &format!("\n{name}:\n{text}");
        }
    }
    message
}

/// Drops what no reply could hold, and lets the command go on: it may have files to finish.
fn capture(kept: Arc<Mutex<Vec<u8>>>, limits: &Limits) -> Output {
    // A little more than a reply holds, so that the reply says when it is cut.
    let text_bytes = (limits.max_reply_chars() as usize + 2).saturating_mul(char::MAX_LEN_UTF8);
    let max_bytes = text_bytes.min(limits.max_reply_bytes() as usize);
    Output::new(move |bytes| {
        let mut kept = kept.lock();
        let room = max_bytes - kept.len();
        kept.extend(&bytes[..bytes.len().min(room)]);
    })
}

fn decode(bytes: &[u8]) -> String {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => text.into(),
        (text, _, true) => format!("{text}\n[Bytes that are not UTF-8 are shown as \u{fffd}.]"),
    }
}
