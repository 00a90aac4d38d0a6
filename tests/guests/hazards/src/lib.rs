//! Does whatever it is told, with no checks of its own: only the host can stop it.

mod ambient;
mod excess;
mod files;
mod handles;
mod helpers;
mod replies;

enclos_sdk::plugin! {
    tools: [
        files::as_reader,
        files::as_writer,
        files::as_only_writer,
        files::as_nobody,
        files::as_turn_taker,
        files::with_history,
        handles::through_moved_directory,
        handles::hoard,
        helpers::spread,
        helpers::spread_as_writer,
        ambient::surroundings,
        ambient::connect,
        ambient::remember,
        ambient::print,
        excess::spin,
        excess::sleep,
        excess::allocate,
        excess::recurse,
        excess::random,
        excess::report,
        excess::crash,
        replies::text,
        replies::fail,
        replies::sound,
        replies::structured,
        replies::raw_block,
    ],
}
