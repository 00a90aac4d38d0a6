//! Puts the rules from the file and the flags on the mounts. Each either binds or is reported.

use super::{Grants, file::File, locations};
use crate::mounts;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;

pub const HOW_TO_HIDE_A_TABLE: &str = "list a SQLite table under `hide` in its [databases.NAME]; on a server, revoke it from the account";

/// Gives a warning for each rule that cannot bind, but is no reason not to start.
pub fn apply(mounts: &mut [mounts::Spec], file: &File, grants: &Grants) -> Result<Vec<String>> {
    grants.hide.iter().chain(&grants.protect).try_for_each(|text| locations::one_pattern(text))?;
    for mount in mounts.iter_mut() {
        add_common_rules(mount, file, grants)?;
    }
    require_patterns_to_start_in_mounts(mounts)?;

    let patterns = BTreeSet::from_iter(
        mounts.iter().flat_map(|mount| mount.hide.iter().chain(&mount.protect)),
    );
    let doubtful =
        patterns.into_iter().filter_map(|pattern| Some((pattern, mounts::doubt(pattern)?)));
    let mut warnings = Vec::from_iter(
        doubtful.map(|(pattern, why)| format!("the pattern `{pattern}` may match nothing: {why}")),
    );
    if mounts.is_empty() {
        let hides = file.hide.iter().chain(&grants.hide).map(|pattern| {
            format!("the pattern `{pattern}` hides nothing: it applies to files, and no directory is mounted\n  help: {HOW_TO_HIDE_A_TABLE}")
        });
        let others = file.protect.iter().chain(&grants.protect).chain(&grants.ext);
        warnings.extend(hides.chain(others.map(|rule| {
            format!(
                "the rule `{rule}` has no effect: it applies to files, and no directory is mounted"
            )
        })));
    }
    Ok(warnings)
}

/// Later patterns win, so the order is: the file's, the mount's own, the flags'.
fn add_common_rules(mount: &mut mounts::Spec, file: &File, grants: &Grants) -> Result<()> {
    let combine = |lists: [&[String]; 3]| -> Result<Vec<String>> {
        lists.into_iter().flatten().map(|text| locations::pattern(text)).collect()
    };
    mount.has_default_rules = !grants.no_default_rules;
    mount.hide = combine([&file.hide, &mount.hide, &grants.hide])?;
    mount.protect = combine([&file.protect, &mount.protect, &grants.protect])?;

    let allowed =
        grants.ext.iter().map(|text| locations::extension(text)).collect::<Result<Vec<_>>>()?;
    if mount.extensions.is_empty() {
        mount.extensions = allowed;
    } else if !allowed.is_empty() {
        mount.extensions.retain(|extension| allowed.contains(extension));
        ensure!(
            !mount.extensions.is_empty(),
            "--ext and the extensions of mount \"{}\" have nothing in common, so no file would exist there\n  help: drop one of them",
            mount.name
        );
    }
    Ok(())
}

fn require_patterns_to_start_in_mounts(mounts: &[mounts::Spec]) -> Result<()> {
    for pattern in mounts.iter().flat_map(|mount| mount.hide.iter().chain(&mount.protect)) {
        if let Some(meant) = mounts::meant_instead(pattern, mounts) {
            bail!(
                "the pattern `{pattern}` would match nothing, as patterns start inside a mount\n  help: write `{meant}`"
            );
        }
    }
    Ok(())
}
