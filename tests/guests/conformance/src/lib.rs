//! What the MCP conformance suite asks a server to offer. Names that start with `test` and their
//! texts are the suite's; the rest serves the project's own protocol tests.

mod prompts;
mod questions;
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
        tools::show,
        questions::test_sampling,
        questions::test_elicitation,
        questions::test_elicitation_sep1034_defaults,
        questions::test_elicitation_sep1330_enums,
        questions::test_input_required_result_elicitation,
        questions::test_streaming_elicitation,
        questions::test_input_required_result_sampling,
        questions::test_missing_capability,
        questions::test_input_required_result_list_roots,
        questions::test_input_required_result_request_state,
        questions::test_input_required_result_tampered_state,
        questions::test_input_required_result_multiple_inputs,
        questions::test_input_required_result_multi_round,
        questions::test_input_required_result_capabilities,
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
        questions::test_input_required_result_prompt,
    ],
}
