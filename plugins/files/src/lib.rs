//! The `files` plugin. Its tools keep the names, arguments and success texts of npm's
//! `@modelcontextprotocol/server-filesystem`; docs/migration.md lists the differences.
//!
//! It judges no path: the host does. Each call is a fresh instance, so a tool sets up only what
//! that call uses.

mod contents;
mod edit;
mod gitignore;
mod history;
mod info;
mod list;
mod media;
mod patterns;
mod read;
mod resources;
mod search;
mod write;

enclos_sdk::plugin! {
    tools: [
        read::read_text_file,
        read::read_file,
        media::read_media_file,
        read::read_multiple_files,
        list::list_directory,
        list::list_directory_with_sizes,
        list::directory_tree,
        search::search_files,
        search::search_text,
        info::get_file_info,
        info::list_allowed_directories,
        write::write_file,
        edit::edit_file,
        write::create_directory,
        write::move_file,
        write::copy_file,
        write::delete_file,
        history::list_changes,
        history::undo_change,
    ],
    resources: [resources::file],
    working_directory: false,
}
