//! A plain component that reads a file through `wasi:filesystem`.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code)] // The component model's exports are raw functions.

wit_bindgen::generate!({
    inline: "
        package enclos:bench;
        world plain {
            export slurp: func(path: string) -> result<string, string>;
        }
    ",
});

struct Plain;

impl Guest for Plain {
    fn slurp(path: String) -> Result<String, String> {
        std::fs::read_to_string(path).map_err(|error| error.to_string())
    }
}

export!(Plain);
