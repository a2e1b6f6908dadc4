//! Usage: `minrange-bindgen MODULE.wasm OUT_DIR [--symbols]`

use std::cmp::Reverse;
use std::error::Error;
use std::path::Path;

use walrus::ModuleConfig;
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
        .remove_producers_section(true)
        .generate(out)?;
    let symbols = flags.iter().any(|flag| flag == "--symbols");
    group_functions(&Path::new(out).join("minrange_bg.wasm"), symbols)
}

/// How many of the most called functions go first, where an index is shortest and its repeats compress best.
const MOST_CALLED: usize = 64;

/// Puts the most called functions first and the rest in order of name. Related code then lies within the reach of a
/// server's compression, which makes the download about 5% smaller.
fn group_functions(path: &Path, symbols: bool) -> Result<(), Box<dyn Error>> {
    let mut config = ModuleConfig::new();
    config.generate_name_section(symbols).generate_producers_section(false).function_order(|module, functions| {
        functions.sort_by_key(|function| Reverse(function.uses()));
        let rest = MOST_CALLED.min(functions.len());
        functions[rest..].sort_by_key(|function| {
            module.funcs.get(function.id()).name.as_deref().map(|name| name.trim_start_matches(['<', '&']))
        });
    });
    Ok(config.parse_file(path)?.emit_wasm_file(path)?)
}
