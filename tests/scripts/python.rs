//! The Python that a model meets: values, modules, and errors with a way out.

use super::*;

#[test]
fn the_reply_is_what_is_printed_and_then_the_last_value() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    for (code, reply) in [
        ("1+1", "2"),
        (
            "import csv; (1,), {'a': 1}.keys(), range(2)  # all",
            "((1,), dict_keys(['a']), range(0, 2))",
        ),
        ("print('a', 1, end='')\n{'b': [None, 1.5, 'é']}", "a 1\n{'b': [None, 1.5, 'é']}"),
        ("print('a')\nx = 1", "a\n"),
        ("x = 1", "[The script printed nothing.]"),
        ("\u{feff}x = \"\"\"a\r\nb\"\"\"\r\nlen(x)\r\n", "3"),
        ("import datetime\ndatetime.date.today() == datetime.datetime.now().date()", "True"),
    ] {
        assert_eq!(server.script(code).ok(), reply, "{code}");
    }
}

#[test]
fn answers_are_python_values() {
    let site = Site::with(&[("a b.txt", "text")]);
    site.write("data.bin", [0, 255, 0]);
    let database = site.scratch.sqlite("shop.db", "create table t(a)");
    let plugin = format!("x-={}", guest("guest-hazards"));
    let mut server = site.serve(&["--db", &database, "--plugin", &plugin]);
    for (code, reply) in [
        ("read_query(query=\"select 1, 2.5, null, 'é'\")['rows']", "[[1, 2.5, None, 'é']]"),
        ("call_tool('x-structured', {'amount': 2})", "{'text': 'xx'}"),
        ("read_media_file(path='data.bin')", r"b'\x00\xff\x00'"),
        (
            "from pathlib import Path\nread = read_text_file\nread(Path('a b.txt'), head=None)",
            "text",
        ),
    ] {
        assert_eq!(server.script(code).ok(), reply, "{code}");
    }
}

#[test]
fn help_gives_the_arguments_and_the_shape_of_the_answer() {
    let mut server = Server::start(&["--demo"]);
    assert_has(
        server.script("help('read_query')").ok(),
        &["read_query(query: str, database: str = ...)", "\"rows\""],
    );
    assert_has(
        server.script("help(search_files)").ok(),
        &["excludePatterns: [str]", "one absolute path a line"],
    );
    let overview = server.script("help()").ok();
    assert_has(&overview, &["read_text_file(path: str", "csv"]);
    assert_lacks(&overview, &["write_file", "run_script", "cursor"]);
}

/// Each of these has the same value in CPython.
#[test]
fn the_supplied_modules_work_as_in_python() {
    let mut server = Server::start(&["--demo"]);
    let imports =
        "import csv, io, os, json, statistics as s\nfrom hashlib import (\n  sha256,\n  md5,\n)\n";
    for (code, value) in [
        (
            r#"list(csv.reader(io.StringIO('a,"b,""c""\r\nd"\r\n,é\r\n')))"#,
            r#"[['a', 'b,"c"\r\nd'], ['', 'é']]"#,
        ),
        (
            "r = csv.reader(['a;b', '1;2'], delimiter=';')\nnext(r)\n[row for row in r]",
            "[['1', '2']]",
        ),
        (
            "list(csv.DictReader(['a,b', '1', '1,2,3']))",
            "[{'a': '1', 'b': None}, {'a': '1', 'b': '2', None: ['3']}]",
        ),
        ("list(csv.DictReader([]))", "[]"),
        (
            "o = io.StringIO()\nw = csv.DictWriter(o, ['a', 'b'])\nw.writeheader()\n\
             w.writerows([{'a': 'x,\"y\"', 'b': None}, {'a': 'l\\nm', 'b': 1.5}])\no.getvalue()",
            "a,b\r\n\"x,\"\"y\"\"\",\r\n\"l\nm\",1.5\r\n",
        ),
        (
            "sha256(b'abc').hexdigest()",
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        ),
        ("h = md5(b'a')\nh.update(b'bc')\nh.hexdigest()", "900150983cd24fb0d6963f7d28e17f72"),
        (
            "[os.path.splitext(p) for p in ['a/b.tar.gz', '.env', 'a.b/c']]",
            "[('a/b.tar', '.gz'), ('.env', ''), ('a.b/c', '')]",
        ),
        (
            "[os.path.split(p) for p in ['/a', 'a//b', 'a/', 'a']]",
            "[('/', 'a'), ('a', 'b'), ('a', ''), ('', 'a')]",
        ),
        ("os.path.join('a', 'b/', 'c'), os.path.join('a', '/b')", "('a/b/c', '/b')"),
        (
            "os.path.relpath('/a/b/c', '/a/d'), os.path.normpath('../a/./b/..')",
            "('../b/c', '../a')",
        ),
        ("from os.path import basename\nsorted(['a/z', 'b/y'], key=basename)", "['b/y', 'a/z']"),
        ("def f():\n  import os.path as p\n  return p.dirname('a/b')\nf()", "a"),
        (
            "s.mean([1, 2]), s.median([3, 1, 2]), s.mode('abb'), s.stdev([2, 4, 6])",
            "(1.5, 2, 'b', 2.0)",
        ),
        ("json.dumps('import csv')", "\"import csv\""),
    ] {
        assert_eq!(server.script(&format!("{imports}{code}")).ok(), value, "{code}");
    }
    assert_has(
        server.script(&format!("{imports}s.mean([])")).error(),
        &["line 6: s.mean([])", "ValueError"],
    );
}

#[test]
fn every_module_that_is_promised_is_there() {
    let mut server = Server::start(&["--demo"]);
    let overview = server.script("help()").ok();
    let (_, modules) = overview.split_once("The modules are ").unwrap();
    let modules = modules.replace(" (names only)", "").replace(" and ", ", ");
    server.script(&format!("import {}", modules.trim_end_matches('.'))).ok();
}

#[test]
fn an_error_gives_the_line_and_the_way_out() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    for (code, advice) in [
        ("read_txt_file(path='a')", "did you mean `read_text_file`"),
        ("frobnicate()", "the tools are read_text_file"),
        ("total = 1; totl", "did you mean `total`"),
        ("call_tool('move_fil', {})", "did you mean `move_file`"),
        ("help('mov_file')", "did you mean `move_file`"),
        ("move_file(src='a', dst='b')", "move_file(source: str, destination: str)"),
        ("write_file(path='a', content=b'x')", ".decode()"),
        ("import pandas as pd", "use SQL"),
        ("import yaml", "The modules are"),
        ("from decimal import Decimal", "cents"),
        ("re.search('a', 'a')", "add `import re`"),
        ("open('a')", "read_text_file"),
        ("import os; os.listdir('.')", "search_files"),
        ("import pathlib; pathlib.Path('a').write_text('')", "write_file"),
        ("import hashlib; hashlib.sha1(b'')", "sha256"),
        ("'%d' % 1", "f-string"),
        ("del x", "pop"),
        ("class E(Exception): pass", "no base"),
        ("sorted(['a'], key=lambda p: get_file_info(path=p))", "comprehension"),
        ("list_directory(path='.')['entries']", "this is text"),
        ("await list_directory(path='.')", "not async"),
        ("from tools import move_file", "no import"),
        ("import sys; sys.exit()", "raise an exception"),
        ("[[1]][0]['id']", "row is a list"),
        ("x = true", "`True`"),
        ("x = (1 2)", "SyntaxError"),
    ] {
        assert_has(
            server.script(&format!("x = 0\n{code}")).error(),
            &[&format!("line 2: {code}"), advice],
        );
    }
    let nested = server.script("def f(n):\n    return 1 / n\nprint('so far')\nf(0)").error();
    assert_has(nested, &["so far\n", "line 4: f(0)", "line 2: return 1 / n", "ZeroDivisionError"]);
    assert_has(server.script("def f(): f()\nf()").error(), &["RecursionError"]);
}
