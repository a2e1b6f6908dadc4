//! How values, errors, progress and bytes cross between JavaScript and Rust.

use std::io::{self, Write};

use js_sys::{Float64Array, JSON, Reflect, Uint8Array};
use nalgebra::DMatrix;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::formats;
use crate::model::{Error, ErrorKind, Observer, Result, Stage, rows};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Hears about a long call while it runs. */
export interface Watcher {
    /** `done` runs from 0 to 1 within each stage. */
    progress?(stage: Stage, done: number): void;
    /** Each unmixing matrix that the solver passes through, at any scale. */
    step?(unmixing: number[][]): void;
}
/** Takes the next bytes of a file. `chunk` is a view of WebAssembly memory, valid during the call. */
export type Sink = (chunk: Uint8Array<ArrayBuffer>) => void;
/** The bytes of a file, or a way to read them straight into WebAssembly memory. */
export type FileContents = Uint8Array | { length: number; readInto(target: Uint8Array): void };
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Watcher")]
    pub type Watcher;
    #[wasm_bindgen(method, getter)]
    fn progress(this: &Watcher) -> Option<js_sys::Function>;
    #[wasm_bindgen(method, getter)]
    fn step(this: &Watcher) -> Option<js_sys::Function>;

    #[wasm_bindgen(typescript_type = "Sink")]
    pub type Sink;
    #[wasm_bindgen(method, catch, js_name = call)]
    fn send(this: &Sink, context: &JsValue, chunk: &[u8]) -> std::result::Result<(), JsValue>;

    #[wasm_bindgen(typescript_type = "FileContents")]
    pub type FileContents;
    #[wasm_bindgen(method, getter)]
    fn length(this: &FileContents) -> f64;
    #[wasm_bindgen(method, catch, js_name = readInto)]
    fn read_into(this: &FileContents, target: &mut [u8]) -> std::result::Result<(), JsValue>;

    #[wasm_bindgen(typescript_type = "number[][]")]
    pub type Rows;

    #[wasm_bindgen(typescript_type = "readonly number[]")]
    pub type Indices;
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.message);
        thrown.set_name("MinrangeError");
        let _ = Reflect::set(&thrown, &"kind".into(), &plain(&error.kind));
        thrown.into()
    }
}

/// A value as JSON would give it: null for what is missing.
pub fn plain(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

pub fn to_js<T: Tsify + Serialize>(value: &T) -> Result<Ts<T>> {
    value.into_ts().map_err(|error| ErrorKind::Input.because(error.to_string()))
}

pub fn from_js<T: Tsify + DeserializeOwned>(value: Ts<T>) -> Result<T> {
    parse(&value.into())
}

/// Reading through JSON is what lets serde see, and refuse, a misspelt field.
pub fn parse<T: DeserializeOwned>(value: &JsValue) -> Result<T> {
    serde_json::from_slice(json(value).as_bytes()).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string().replace(&place, "").replace("usize", "a whole number").replace("f64", "a number");
        ErrorKind::Option.because(format!("A setting is not valid: {cause}."))
    })
}

pub fn json(value: &JsValue) -> String {
    JSON::stringify(value).ok().and_then(|text| text.as_string()).unwrap_or_default()
}

// An exception must not pass through Rust, which would leak all that it holds, so a watcher's are dropped.
impl Observer for Option<Watcher> {
    fn progress(&mut self, stage: Stage, done: f32) {
        if let Some(watcher) = self
            && let Some(callback) = watcher.progress()
        {
            let _ = callback.call2(watcher, &plain(&stage), &done.into());
        }
    }

    fn step(&mut self, unmixing: &DMatrix<f64>) {
        if let Some(watcher) = self
            && let Some(callback) = watcher.step()
        {
            let _ = callback.call1(watcher, &plain(&rows(unmixing)));
        }
    }

    fn wants_steps(&self) -> bool {
        self.as_ref().is_some_and(|watcher| watcher.step().is_some())
    }
}

impl Write for Sink {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        self.send(&JsValue::NULL, chunk).map_err(|thrown| io::Error::other(message(&thrown)))?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FileContents {
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        formats::check_file_size(name, self.length() as u64)?;
        let length = self.length() as usize;
        let mut bytes = room_for(length)?;
        if let Some(array) = self.dyn_ref::<Uint8Array>() {
            array.copy_to_uninit(&mut bytes.spare_capacity_mut()[..length]);
            // SAFETY: the copy has filled that many.
            unsafe { bytes.set_len(length) };
        } else {
            bytes.resize(length, 0);
            self.read_into(&mut bytes).map_err(|thrown| {
                ErrorKind::File.because(format!("{name} could not be read: {}.", message(&thrown)))
            })?;
        }
        Ok(bytes)
    }
}

/// Copies any array of numbers into WebAssembly memory in one step: JavaScript converts as it copies.
pub fn samples(array: &JsValue) -> Result<Vec<f64>> {
    let array: &Float64Array = array.unchecked_ref();
    let length = array.length() as usize;
    let mut samples = room_for(length)?;
    array.copy_to_uninit(&mut samples.spare_capacity_mut()[..length]);
    // SAFETY: the copy has filled that many.
    unsafe { samples.set_len(length) };
    Ok(samples)
}

fn room_for<T>(length: usize) -> Result<Vec<T>> {
    let mut room = Vec::new();
    room.try_reserve_exact(length)
        .map_err(|_| ErrorKind::Limit.because("There is not enough memory for this input."))?;
    Ok(room)
}

fn message(thrown: &JsValue) -> String {
    Reflect::get(thrown, &"message".into()).ok().and_then(|text| text.as_string()).unwrap_or_default()
}
