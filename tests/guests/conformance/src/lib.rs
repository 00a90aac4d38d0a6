//! What the MCP conformance suite asks a server to offer. Names that start with `test` and their
//! texts are the suite's; the rest serves the project's own protocol tests.

mod prompts;
mod resources;
mod tools;

const PIXEL: &[u8] = include_bytes!("pixel.png");

enclos_sdk::plugin! {
    tools: [
        tools::test_simple_text,
        tools::test_image_content,
        tools::test_audio_content,
        tools::test_embedded_resource,
        tools::test_multiple_content_types,
        tools::test_error_handling,
        tools::test_tool_with_logging,
        tools::test_logging_tool,
        tools::test_tool_with_progress,
        tools::test_custom_header,
        tools::json_schema_2020_12_tool,
        tools::wait,
    ],
    resources: [
        resources::static_text,
        resources::static_binary,
        resources::watched,
        resources::template,
        resources::note,
    ],
    prompts: [
        prompts::test_simple_prompt,
        prompts::test_prompt_with_arguments,
        prompts::test_prompt_with_embedded_resource,
        prompts::test_prompt_with_image,
    ],
}
