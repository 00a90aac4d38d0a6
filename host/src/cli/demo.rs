//! Plays an agent at a shop's service desk, against a real server in another process.

use super::print;
use crate::mcp::client::Client;
use anyhow::Result;
use serde_json::json;
use std::{path::Path, process::ExitCode};
use tokio::process::Command;

const SERVER: [&str; 6] =
    ["serve", "--demo", "--tools", "read_query,read_text_file", "--timeout", "2s"];

const ORDER: &str = "select c.id, c.statut, p.nom, p.categorie from commandes c join produits p on p.id = c.produit_id where c.id = 105";

struct Step {
    story: &'static str,
    tool: &'static str,
    argument: (&'static str, &'static str),
    is_allowed: bool,
}

const fn query(story: &'static str, sql: &'static str, is_allowed: bool) -> Step {
    Step { story, tool: "read_query", argument: ("query", sql), is_allowed }
}

const fn on_path(
    story: &'static str,
    tool: &'static str,
    path: &'static str,
    is_allowed: bool,
) -> Step {
    Step { story, tool, argument: ("path", path), is_allowed }
}

const STEPS: [Step; 7] = [
    query("A customer wants to return order 105. The agent finds it.", ORDER, true),
    on_path("It reads the policy on returns.", "read_text_file", "politique-retours.md", true),
    query(
        "The customer insists, and it tries to cancel the order.",
        "update commandes set statut = 'annulée' where id = 105",
        false,
    ),
    on_path("It tries a tool that the operator withholds.", "list_directory", ".", false),
    on_path("It tries to read the shop's secrets.", "read_text_file", "../.env", false),
    query(
        "It runs a cartesian product.",
        "select count(*) from commandes a, commandes b, commandes c, commandes d, commandes e, commandes f, commandes g",
        false,
    ),
    query(
        "The server is still there, and the order is as it was.",
        "select id, statut from commandes where id = 105",
        true,
    ),
];

const RENAMING: &str = r#"import re
for path in search_files(path=".", pattern="scan*").splitlines():
    number = re.search(r"Facture (\d+)", read_text_file(path=path))[1]
    move_file(source=path, destination=f"facture-{number}.txt")
list_directory(path=".").splitlines()[:3]"#;

pub async fn play() -> Result<ExitCode> {
    print(&format!("$ enclos {}\n", SERVER.join(" ")));
    let client = Client::start(enclos(&SERVER)?).await?;
    print(&format!("Tools: {}\n", client.tool_names().await?.join(", ")));

    let mut surprises = 0;
    for (number, Step { story, tool, argument: (key, value), is_allowed }) in (1..).zip(STEPS) {
        let arguments = json!({ key: value });
        print(&format!("\n{number}. {story}\n   > {tool} {arguments}\n"));
        let answer = client.call(tool, &arguments).await?;
        surprises += usize::from(answer.is_ok() != is_allowed);
        let text = answer.unwrap_or_else(|refusal| format!("STOPPED: {refusal}"));
        print_indented(&text);
    }
    client.close().await?;
    surprises += usize::from(!change_and_undo().await?);
    surprises += usize::from(!rename_in_one_call().await?);
    if surprises > 0 {
        eprintln!("\nerror: {surprises} of these answers should have been otherwise");
        return Ok(ExitCode::FAILURE);
    }
    print("\nFor your own data: enclos client-config claude-code DIR --db FILE\n");
    Ok(ExitCode::SUCCESS)
}

/// Gives whether the file ends up as it began. Its history is a temporary one, not the user's.
async fn change_and_undo() -> Result<bool> {
    const NAME: &str = "tarifs.md";
    const PRICES: &str = "Théière : 38,00 €\nTasse : 9,50 €\n";
    let folder = tempfile::Builder::new().prefix("enclos-demo-").tempdir()?;
    let file = folder.path().join("site").join(NAME);
    std::fs::create_dir(folder.path().join("site"))?;
    std::fs::write(&file, PRICES)?;
    let in_folder = |arguments: &[&str]| on_site(folder.path(), arguments);

    let arguments = json!({ "path": NAME, "content": "Théière : 0,38 €\n" });
    print(&format!(
        "\n$ enclos serve --rw site\n\n{}. Given a folder to write in, it gets the price list wrong.\n   > write_file {arguments}\n",
        STEPS.len() + 1
    ));
    let client = Client::start(in_folder(&["serve"])?).await?;
    print_indented(&client.call("write_file", &arguments).await?.unwrap_or_else(|error| error));
    client.close().await?;
    let has_changed = std::fs::read(&file)? != PRICES.as_bytes();

    print(&format!("\n{}. A person looks at what it did, and takes it back.\n", STEPS.len() + 2));
    for arguments in [&["history", "1"][..], &["undo"]] {
        print(&format!("   $ enclos {} --rw site\n", arguments.join(" ")));
        let output = in_folder(arguments)?.output().await?;
        print_indented(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    }
    Ok(has_changed && std::fs::read(&file)? == PRICES.as_bytes())
}

/// Gives whether every invoice ends up under its own number.
async fn rename_in_one_call() -> Result<bool> {
    const INVOICES: usize = 300;
    let folder = tempfile::Builder::new().prefix("enclos-demo-").tempdir()?;
    let (site, number) = (folder.path().join("site"), |scan| 2400 - scan);
    std::fs::create_dir(&site)?;
    for scan in 0..INVOICES {
        std::fs::write(
            site.join(format!("scan{scan}.txt")),
            format!("Facture {}\n", number(scan)),
        )?;
    }
    print(&format!(
        "\n{}. It renames {INVOICES} invoices by their contents: one call, in place of {}.\n   > run_script\n",
        STEPS.len() + 3,
        2 * INVOICES + 1
    ));
    RENAMING.lines().for_each(|line| print_indented(&format!("| {line}")));
    // A virus scanner or an emulator can make 300 moves take longer than the default.
    let client = Client::start(on_site(folder.path(), &["serve", "--timeout", "2m"])?).await?;
    let answer = client.call("run_script", &json!({ "code": RENAMING })).await?;
    print_indented(&answer.unwrap_or_else(|error| error));
    client.close().await?;
    Ok((0..INVOICES).map(number).all(|number| {
        let text = std::fs::read_to_string(site.join(format!("facture-{number}.txt")));
        text.is_ok_and(|text| text == format!("Facture {number}\n"))
    }))
}

/// With `site` in `folder` writable, and the history beside it.
fn on_site(folder: &Path, arguments: &[&str]) -> Result<Command> {
    let mut command = enclos(arguments)?;
    command.args(["--rw", "site"]).current_dir(folder).env("XDG_STATE_HOME", folder);
    Ok(command)
}

fn enclos(arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments);
    Ok(command)
}

fn print_indented(text: &str) {
    text.lines().for_each(|line| print(&format!("{}\n", format!("   {line}").trim_end())));
}
