//! Documents inside documents: an archive's members, attachments and embedded objects.

use super::{Error, Flow, Halt, Input, Output, Role, input};

/// An archive in an attachment in an archive is still read.
pub const MAX_NESTING: usize = 3;
/// A member is held whole while it is read.
pub const MAX_SIZE: u64 = 64 << 20;
/// What one call unpacks from one file, at all depths together.
pub const MAX_UNPACKED: u64 = 1 << 30;

/// Gives the next member under a label that starts with `kind`. A container calls this for each
/// member in turn, after writing any text of its own.
pub fn read(
    output: &mut Output,
    kind: &str,
    name: &str,
    load: &mut dyn FnMut() -> Flow<Vec<u8>>,
) -> Flow {
    let name = &output.name_member(name);
    if let Some(rest) = output.wants_member(name) {
        let input = Input::memory(name, load()?);
        return output.give_member(input, rest);
    }
    if super::kind_by_name(name).is_none() {
        return output.in_member(kind, name, ": not a document", &mut |_| Ok(()));
    }
    read_named(output, kind, name, &mut |output| {
        output.count_unpacked(0)?;
        unpacked(output, Input::memory(name, load()?))
    })
}

/// Like [`read`], for a member that has no bytes of its own.
pub fn read_with(
    output: &mut Output,
    kind: &str,
    name: &str,
    read: &mut dyn FnMut(&mut Output) -> Flow,
) -> Flow {
    let name = output.name_member(name);
    read_named(output, kind, &name, read)
}

fn read_named(
    output: &mut Output,
    kind: &str,
    name: &str,
    read: &mut dyn FnMut(&mut Output) -> Flow,
) -> Flow {
    output.in_member(kind, name, "", &mut |output| marking_errors(output, name, read))
}

/// Gives a document as a part of the text around it.
pub fn embed(output: &mut Output, input: Input) -> Flow {
    embed_with(output, input.name(), &mut |output| unpacked(output, input.clone()))
}

/// Like [`embed`], for a document that has no bytes of its own.
pub fn embed_with(
    output: &mut Output,
    name: &str,
    read: &mut dyn FnMut(&mut Output) -> Flow,
) -> Flow {
    match output.is_showing() {
        true => output.inline(&mut |output| marking_errors(output, name, read)),
        false => Ok(()),
    }
}

fn unpacked(output: &mut Output, input: Input) -> Flow {
    input::within(input.size(), MAX_SIZE)?;
    output.count_unpacked(input.size())?;
    super::dispatch(input, output)
}

/// One bad member must not cost the others.
fn marking_errors(
    output: &mut Output,
    name: &str,
    read: &mut dyn FnMut(&mut Output) -> Flow,
) -> Flow {
    let outcome = if output.depth() > MAX_NESTING { Err(too_deep().into()) } else { read(output) };
    match outcome {
        Err(Halt::Unreadable(error)) if !matches!(error, Error::File(_)) => {
            output.write_as(Role::Gap, &format!("[{}]\n", error.message(name)))
        }
        outcome => outcome,
    }
}

pub fn too_deep() -> Error {
    Error::TooLarge(format!("it is nested in more than {MAX_NESTING} other files"))
}
