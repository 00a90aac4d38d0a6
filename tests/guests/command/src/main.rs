//! An ordinary program, which knows nothing of enclos and checks nothing.

use std::io::{self, Write};
use std::{env, fs, process};

fn main() -> io::Result<()> {
    let words = Vec::from_iter(env::args());
    match Vec::from_iter(words.iter().map(String::as_str))[1..] {
        ["echo", ..] => print!("{words:?}"),
        ["upper"] => print!("{}", io::read_to_string(io::stdin())?.to_uppercase()),
        ["variable", name] => print!("{:?}", env::var(name).ok()),
        ["read", path] => io::stdout().write_all(&fs::read(path)?)?,
        ["write", path, text] => fs::write(path, text)?,
        ["exit", code] => {
            println!("found");
            eprintln!("complaint");
            process::exit(code.parse().unwrap());
        }
        ["flood", path] => {
            let line = "é".repeat(1000) + "\n";
            for _ in 0..10_000 {
                print!("{line}");
                eprint!("{line}");
            }
            fs::write(path, "finished")?;
        }
        ["spin"] => while std::hint::black_box(true) {},
        _ => panic!("no such subcommand"),
    }
    io::stdout().flush()
}
