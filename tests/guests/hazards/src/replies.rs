//! Replies that are too large or malformed.

use crate::excess::Amount;
use enclos_sdk::serde_json::json;
use enclos_sdk::{Content, Reply, Result, anyhow, arguments, tool};

#[arguments]
pub struct Text {
    piece: String,
    times: u32,
    blocks: Option<u32>,
}

/// Reply with a piece of text, repeated.
#[tool]
pub fn text(args: Text) -> Vec<Content> {
    vec![Content::text(args.piece.repeat(args.times as usize)); args.blocks.unwrap_or(1) as usize]
}

/// Fail with a message of some length.
#[tool]
pub fn fail(args: Amount) -> Result<()> {
    Err(anyhow!("x".repeat(args.amount as usize)))
}

/// Reply with a sound of some bytes.
#[tool]
pub fn sound(args: Amount) -> Content {
    Content::audio("audio/wav", vec![0; args.amount as usize])
}

/// Reply with structured content of some length.
#[tool]
pub fn structured(args: Amount) -> Reply {
    Reply {
        content: Vec::new(),
        structured: Some(json!({ "text": "x".repeat(args.amount as usize) })),
    }
}

#[arguments]
pub struct Block {
    json: String,
}

/// Reply with any block.
#[tool]
pub fn raw_block(args: Block) -> Content {
    Content::Json(args.json)
}
