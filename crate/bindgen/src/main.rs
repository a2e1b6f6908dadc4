//! Usage: `minrange-bindgen MODULE.wasm OUT_DIR [--symbols]`

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, out, flags @ ..] = arguments.as_slice() else {
        return Err("usage: minrange-bindgen MODULE.wasm OUT_DIR [--symbols]".into());
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .ts_typed_array_buffers(true)
        .reset_state_function(true)
        .omit_default_module_path(false)
        .remove_name_section(!flags.iter().any(|flag| flag == "--symbols"))
        .remove_producers_section(true)
        .generate(out)?;
    Ok(())
}
