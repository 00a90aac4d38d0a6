//! An upgrade never widens a set-up. An operator who narrowed the first release's tools could not
//! have named those that came later, so these get no more than their older counterparts have.

use super::Offer;
use crate::catalog::Needs;
use crate::config::Plugin;
use crate::sandbox::Grant;

/// This list is closed. Any built-in tool that is not in it is narrowed.
const FIRST_RELEASE: [&str; 22] = [
    "read_text_file",
    "read_file",
    "read_multiple_files",
    "read_media_file",
    "list_directory",
    "list_directory_with_sizes",
    "directory_tree",
    "search_files",
    "search_text",
    "get_file_info",
    "list_allowed_directories",
    "write_file",
    "edit_file",
    "create_directory",
    "move_file",
    "list_documents",
    "read_document",
    "search_documents",
    "list_tables",
    "describe_table",
    "search_schema",
    "read_query",
];

/// A table for one of these may be older than its newer tools, and so grants those nothing.
const FIRST_PLUGINS: [&str; 3] = ["files", "documents", "sql"];

pub const REASON: &str = "it may read only where read_text_file may, write only where write_file may and \
    query only where read_query may; name it in --tools to lift that";

pub const SCRIPT_REASON: &str = "it goes with read_text_file, write_file or read_query, and none is \
    listed; name it in --tools to lift that";

/// A script can only call the listed tools, each under its own grant, so there is nothing in it to
/// narrow. But a set-up that has none of the general tools does not gain it unasked.
pub fn admits_script(offer: &Offer) -> bool {
    let general = ["read_text_file", "write_file", "read_query"];
    let mut items = offer.tools.iter().map(|tool| &tool.item);
    items.any(|item| item.plugin.is_built_in() && general.contains(&&*item.own_name))
}

pub fn is_newer(built_in_tool: &str) -> bool {
    !FIRST_RELEASE.contains(&built_in_tool)
}

/// What is left of `plugin`'s grant for a newer tool. `offer` has all the older ones.
pub fn narrow(plugin: &Plugin, needs: Needs, offer: &Offer) -> Plugin {
    let granted_to = |name: &str| {
        let mut items = offer.tools.iter().map(|tool| &tool.item);
        items
            .find(|item| item.own_name == name && item.plugin.is_built_in())
            .map(|item| &item.plugin.config)
    };
    let is_newer_plugin = !FIRST_PLUGINS.contains(&plugin.name.as_str());
    let stated = if is_newer_plugin { plugin.stated } else { Default::default() };
    let may_read = |mount: &String| {
        stated.read
            || stated.write && plugin.write.contains(mount)
            || granted_to("read_text_file")
                .is_some_and(|files| files.read.contains(mount) || files.write.contains(mount))
    };
    let may_write = |mount| {
        stated.write || granted_to("write_file").is_some_and(|files| files.write.contains(mount))
    };
    let may_query = |name| {
        stated.databases || granted_to("read_query").is_some_and(|sql| sql.databases.contains(name))
    };
    // Writing includes reading, in both directions.
    let writable =
        plugin.write.iter().filter(|mount| may_write(mount) && (!needs.read || may_read(mount)));
    Plugin {
        read: plugin
            .read
            .iter()
            .chain(&plugin.write)
            .filter(|mount| may_read(mount))
            .cloned()
            .collect(),
        write: writable.cloned().collect(),
        databases: plugin.databases.iter().filter(|name| may_query(name)).cloned().collect(),
        ..plugin.clone()
    }
}

/// Whether a tool that works on files or on databases, whichever there are, has neither.
pub fn has_nothing(wants: Needs, grant: &Grant) -> bool {
    wants.read && wants.database && grant.view.places().is_empty() && grant.databases.is_empty()
}
