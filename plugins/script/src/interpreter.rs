//! Runs a script, and answers the interpreter whenever it asks for something from outside.

use crate::rewrite::{Rewritten, rewrite};
use crate::{builtins, tools};
use enclos_sdk::toolbox;
use monty::{MontyRepl, ReplProgress};
use monty_types::{
    CompileOptions, ExcType, ExtFunctionResult, MontyException, MontyObject, PrintWriter,
    ResourceTracker,
};
use std::mem::{forget, take};

/// Tracebacks give this name to the second piece of code, which the script always is.
pub const SCRIPT_FILE: &str = "<python-input-1>";

/// Gives the value of the last expression.
pub fn run(code: &str, printed: &mut String) -> Result<MontyObject, MontyException> {
    let Rewritten { modules, script } = rewrite(code);
    let mut repl = MontyRepl::new("script", ResourceTracker::default(), CompileOptions::default());
    repl.feed_run(&(modules + "pass"), Vec::new(), PrintWriter::Disabled)?;
    let mut progress = repl.feed_start(&script, Vec::new(), into(printed));
    loop {
        progress = match progress.map_err(|stopped| stopped.error)? {
            ReplProgress::Complete { repl, value } => {
                // The instance is about to be discarded whole.
                forget(repl);
                return Ok(value);
            }
            ReplProgress::FunctionCall(mut call) => {
                let arguments = Arguments::new(take(&mut call.args), take(&mut call.kwargs));
                let result = call_function(&call.function_name, arguments);
                call.resume(result, into(printed))
            }
            ReplProgress::NameLookup(lookup) => {
                let name = lookup.name.clone();
                let is_known = builtins::find(&name).is_some() || toolbox::names().contains(&name);
                let function = is_known.then_some(MontyObject::Function { name, docstring: None });
                lookup.resume(function.into(), into(printed))
            }
            ReplProgress::OsCall(call) => {
                let result = builtins::system_call(&call.function_call);
                call.resume(result.map_or_else(Into::into, ExtFunctionResult::from), into(printed))
            }
            ReplProgress::ResolveFutures(_) => {
                return Err(raise(ExcType::RuntimeError, "tools are not async: remove `await`"));
            }
        }
    }
}

fn into(printed: &mut String) -> PrintWriter<'_> {
    PrintWriter::CollectString(printed, None)
}

fn call_function(name: &str, arguments: Arguments) -> ExtFunctionResult {
    let result = match builtins::find(name) {
        Some(function) => function(arguments),
        None => match tools::call(name, arguments) {
            // The host is asked first, so that the audit log has the attempt.
            Err(_)
                if name != "run_script" && !toolbox::names().iter().any(|known| known == name) =>
            {
                return ExtFunctionResult::NotFound(name.into());
            }
            result => result,
        },
    };
    result.map_or_else(Into::into, Into::into)
}

/// Of a call from Python.
#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<MontyObject>,
    pub named: Vec<(String, MontyObject)>,
}

impl Arguments {
    pub fn new(
        positional: Vec<MontyObject>,
        named: impl IntoIterator<Item = (MontyObject, MontyObject)>,
    ) -> Self {
        let named = named.into_iter().map(|(name, value)| (name.to_string(), value));
        Self { positional, named: named.collect() }
    }

    /// The values of these parameters, with `None` for those left out.
    pub fn bind<const N: usize>(
        self,
        names: [&str; N],
    ) -> Result<[MontyObject; N], MontyException> {
        let unexpected =
            || raise(ExcType::TypeError, format!("the arguments are ({})", names.join(", ")));
        let mut values = [const { MontyObject::None }; N];
        for (index, value) in self.positional.into_iter().enumerate() {
            *values.get_mut(index).ok_or_else(unexpected)? = value;
        }
        for (name, value) in self.named {
            values[names.iter().position(|known| *known == name).ok_or_else(unexpected)?] = value;
        }
        Ok(values)
    }
}

pub fn raise(kind: ExcType, message: impl Into<String>) -> MontyException {
    MontyException::new(kind, Some(message.into()))
}
