use super::{column, fixtures};
use crate::support::*;

const PAIR: &str = "test_prompt_with_arguments";

#[test]
fn prompts_are_listed_with_their_arguments() {
    for era in BOTH_ERAS {
        let prompts = fixtures(era, &[]).result("prompts/list", json!({}))["prompts"].take();
        let pair =
            prompts.as_array().unwrap().iter().find(|prompt| prompt["name"] == PAIR).unwrap();
        assert_eq!(pair["description"], "A prompt that quotes its arguments.");
        assert_eq!(column(&pair["arguments"], "name"), json!(["arg1", "arg2"]));
        assert_eq!(column(&pair["arguments"], "required"), json!([true, true]));
        assert_lacks(prompts.to_string(), &["needs"]);
    }
}

#[test]
fn a_prompt_is_filled_in_with_text_or_media() {
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[]);
        let params = json!({ "name": PAIR, "arguments": { "arg1": "été", "arg2": "\"" } });
        let content =
            json!({ "type": "text", "text": "Prompt with arguments: arg1='été', arg2='\"'" });
        let messages = server.result("prompts/get", params)["messages"].take();
        assert_eq!(messages, json!([{ "role": "user", "content": content }]));

        let filled = server.result("prompts/get", json!({ "name": "test_prompt_with_image" }));
        assert_eq!(
            column(&column(&filled["messages"], "content"), "type"),
            json!(["image", "text"])
        );
    }
}

#[test]
fn a_wrong_name_or_argument_is_an_error_that_names_it() {
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[]);
        for (params, named) in [
            (json!({ "name": "test_simple_promt" }), "test_simple_prompt"),
            (json!({ "name": PAIR, "arguments": { "arg1": "a" } }), "arg2"),
            (
                json!({ "name": PAIR, "arguments": { "arg1": "a", "arg2": "b", "arg3": "c" } }),
                "arg3",
            ),
        ] {
            let error = server.request("prompts/get", params)["error"].take();
            assert_eq!(error["code"], -32602, "{error}");
            assert_has(error["message"].to_string(), &[named]);
        }
    }
}

#[test]
fn an_argument_is_completed() {
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[]);
        let mut complete = |prompt: &str, argument: &str| {
            let (reference, argument) = (
                json!({ "type": "ref/prompt", "name": prompt }),
                json!({ "name": argument, "value": "par" }),
            );
            server.request("completion/complete", json!({ "ref": reference, "argument": argument }))
        };
        let values = |response: Value| response["result"]["completion"]["values"].clone();
        assert_eq!(values(complete(PAIR, "arg1")), json!(["paris", "park", "party"]));
        assert_eq!(
            values(complete("test_prompt_with_embedded_resource", "resourceUri")),
            json!([])
        );
        assert_eq!(complete("absent", "arg1")["error"]["code"], -32602);
    }
}
