//! A plain component that reads its settings through each draft of `wasi:config`.
#![cfg(target_family = "wasm")]

wit_bindgen::generate!({
    inline: "
        package elsewhere:reader;
        world reader {
            import wasi:config/store@0.2.0-rc.1;
            import wasi:config/store@0.2.0-draft;
            import wasi:config/runtime@0.2.0-draft;
            export get: func(key: string) -> list<option<string>>;
            export get-all: func() -> list<tuple<string, string>>;
        }
        package wasi:config@0.2.0-rc.1 {
            interface store {
                variant error { upstream(string), io(string) }
                get: func(key: string) -> result<option<string>, error>;
                get-all: func() -> result<list<tuple<string, string>>, error>;
            }
        }
        package wasi:config@0.2.0-draft {
            interface store {
                variant error { upstream(string), io(string) }
                get: func(key: string) -> result<option<string>, error>;
            }
            interface runtime {
                variant config-error { upstream(string), io(string) }
                get: func(key: string) -> result<option<string>, config-error>;
            }
        }
    ",
    generate_all,
});
export!(Reader);

use wasi::{config0_2_0_draft as draft, config0_2_0_rc_1 as candidate};

struct Reader;

impl Guest for Reader {
    fn get(key: String) -> Vec<Option<String>> {
        vec![
            candidate::store::get(&key).unwrap(),
            draft::store::get(&key).unwrap(),
            draft::runtime::get(&key).unwrap(),
        ]
    }

    fn get_all() -> Vec<(String, String)> {
        candidate::store::get_all().unwrap()
    }
}
