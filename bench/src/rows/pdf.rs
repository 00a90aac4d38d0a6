//! Reading PDFs, beside poppler's `pdftotext`.

use crate::call::{Answer, Call, Expected};
use crate::fixtures::pdf::{LONG, SHORT};
use crate::race::{Runner, race};
use crate::report;
use crate::setup::{Server, Setup, output};
use anyhow::Result;
use std::time::Instant;

const PEER: &str = "`pdftotext`";
const FIRST_PAGE: &str = "enclos, page 1";

pub fn read(setup: &Setup) -> Result<()> {
    let reports = setup.fixtures.reports()?;
    let mut client = setup.serve(Server::Enclos, &reports.folder)?;
    // A reply that holds any of these whole shows the reader's speed without that of paging.
    let at_once = ["--dir", &reports.folder, "--max-chars", "5000000"];
    let mut unpaged = setup.start(setup.enclos("serve", &at_once))?;
    for (pages, runs) in [(SHORT, 30), (LONG, 5)] {
        let (call, runs) = (reports.read(pages), setup.runs(runs));
        // The last page may be cut by the end of a reply.
        let label = Expected::Containing(format!("{pages} of {pages}]"));
        let in_parts = Call { expected: label, ..call.clone() };
        let mut peer = setup.command("pdftotext", &[&reports.path(pages), "-"]);
        let figures = race(vec![
            Runner::new("enclos", runs, |_| client.call(&in_parts)),
            Runner::new("enclos, in one reply", runs, |_| unpaged.call(&call)),
            Runner::new(PEER, runs, |_| {
                let started = Instant::now();
                let text = output(&mut peer)?;
                let time = started.elapsed();
                call.check(&Answer { text, is_error: false }).map(|()| time)
            }),
        ])?;
        report::row(
            &format!("`read_document`, all of a PDF of {pages} pages"),
            &figures,
            &[(PEER, 1.2)],
        );
    }

    let figures = race(vec![
        Runner::calling("enclos", setup.runs(60), &mut client, |_| reports.read_page(900)),
        Runner::calling(FIRST_PAGE, setup.runs(60), &mut unpaged, |_| reports.read_page(1)),
    ])?;
    report::row("`read_document`, page 900 of 1,000", &figures, &[(FIRST_PAGE, 2.0)]);
    client.finish()
}
