//! A plain component that imports what no enclos provides.
#![cfg(target_family = "wasm")]

wit_bindgen::generate!({
    inline: "
        package elsewhere:vault@2.0.0;
        interface secrets {
            get: func(name: string) -> string;
        }
        world stranger {
            import secrets;
            export reveal: func(name: string) -> string;
        }
    ",
});
export!(Stranger);

struct Stranger;

impl Guest for Stranger {
    fn reveal(name: String) -> String {
        elsewhere::vault::secrets::get(&name)
    }
}
