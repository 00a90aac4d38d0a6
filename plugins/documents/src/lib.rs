//! Lists documents, and reads and searches their text.

mod bookmark;
mod extract;
mod library;
mod list;
mod picture;
mod read;
mod search;

enclos_sdk::plugin! {
    tools: [list::list_documents, read::read_document, search::search_documents]
}
