//! `enclos call run_script`.

use super::*;
use std::process::Stdio;

#[test]
fn the_code_comes_from_a_file_from_stdin_or_from_an_argument() {
    let site = Site::with(&[("é.txt", "text")]);
    let call = |words: &[&str]| {
        site.command(&[&["call", "run_script", "--rw", &site.mount], words].concat())
    };
    let code = "# Kept.\r\nread_text_file(path='é.txt')\r\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{code}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [code.into(), format!("\u{feff}{code}").into_bytes(), utf16] {
        let file = site.scratch.write("a=b job.py", bytes);
        assert_eq!(Finished::of(&mut call(&[&file])).ok(), "text\n");
    }
    for words in [&[][..], &["-"]] {
        let stdin = std::fs::File::open(site.scratch.path("a=b job.py")).unwrap();
        assert_eq!(call(words).stdin(Stdio::from(stdin)).output().unwrap().stdout, b"text\n");
    }
    assert_eq!(Finished::of(&mut call(&["code=1+1"])).ok(), "2\n");

    let file = site.scratch.write("job.py", "delete_file(path='é.txt')");
    assert_has(Finished::of(&mut call(&["dryRun=true", &file])).ok(), &["Dry run", "removed"]);
    assert_eq!(site.names(""), ["é.txt"]);

    let failed = Finished::of(&mut call(&["code=1/0"]));
    assert_eq!(failed.code, Some(1));
    assert_has(Finished::of(&mut call(&["gone.py"])).refused(), &["cannot read", "gone.py"]);
    assert_has(Finished::of(&mut call(&[])).refused(), &["no code"]);
    let file = site.scratch.write("old.py", b"'\xe9'");
    assert_has(Finished::of(&mut call(&[&file])).refused(), &["not UTF-8"]);
}
