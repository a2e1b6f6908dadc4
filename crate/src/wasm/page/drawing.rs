//! [`crate::views`] and the picture renderer, for JavaScript.

use js_sys::Uint8ClampedArray;
use tsify::Ts;
use wasm_bindgen::prelude::*;
use web_sys::ImageData;

use crate::job::Content;
use crate::model::{Region, Result};
use crate::pictures::{Layer, Viewport};
use crate::views::{self, Character, Overview, Trace};
use crate::wasm::bridge::{from_js, plain, to_js};
use crate::wasm::job::Job;

/// The browser may refuse a picture, as well as the core.
type Drawn<T> = std::result::Result<T, JsValue>;

/// The pixels are copied out of WebAssembly memory, so that they can be transferred to the page.
fn image(rgba: &[u8], viewport: &Viewport) -> Drawn<ImageData> {
    ImageData::new_with_js_u8_clamped_array(&Uint8ClampedArray::from(rgba), viewport.width)
}

#[wasm_bindgen]
impl Job {
    pub fn overview(&self) -> Result<Ts<Overview>> {
        to_js(&views::overview(&self.inner)?)
    }

    /// `smooth` averages the pixels that fall on each of the screen's, which takes several times as long.
    pub fn draw(&self, layer: Ts<Layer>, frame: usize, at: Ts<Viewport>, smooth: bool) -> Drawn<ImageData> {
        let (renderer, layer, viewport) = (self.inner.renderer(frame)?, from_js(layer)?, from_js(at)?);
        let rgba = if smooth { renderer.smooth_view(&layer, &viewport) } else { renderer.view(&layer, &viewport) };
        image(&rgba?, &viewport)
    }

    /// The first few inputs, no larger than `side`. It needs no result, and is empty unless they are pictures.
    pub fn previews(&self, side: usize, most: usize) -> Drawn<Vec<ImageData>> {
        let previews = views::previews(&self.inner, side, most);
        previews.iter().map(|(rgba, viewport)| image(rgba, viewport)).collect()
    }

    /// The least and greatest value of a picture source, in the units of its levels, and the counts between them.
    #[wasm_bindgen(unchecked_return_type = "[number, number, number[]]")]
    pub fn tones(&self, source: usize, frame: usize, bins: usize) -> Result<JsValue> {
        Ok(plain(&self.inner.renderer(frame)?.histogram(source, bins)?))
    }

    pub fn character(&self, source: usize) -> Result<Ts<Character>> {
        to_js(&views::character(&self.inner, source)?)
    }

    pub fn sound(&self, layer: Ts<Layer>) -> Result<Vec<u8>> {
        views::sound(&self.inner, &from_js(layer)?)
    }

    #[wasm_bindgen(js_name = fittedRegion)]
    pub fn fitted_region(&self, shown: Ts<Region>) -> Result<Ts<Region>> {
        to_js(&views::fitted_region(&self.inner, from_js(shown)?)?)
    }

    #[wasm_bindgen(js_name = tabSeparated)]
    pub fn tab_separated(&self, matrix: Ts<Content>) -> Result<String> {
        views::tab_separated(&self.inner, &from_js(matrix)?)
    }
}

#[wasm_bindgen]
pub struct Traces(views::Traces);

#[wasm_bindgen]
impl Traces {
    #[wasm_bindgen(constructor)]
    pub fn new(job: &Job) -> Result<Self> {
        views::Traces::new(&job.inner).map(Self)
    }

    pub fn forget(&mut self, job: &Job) -> Result<()> {
        self.0.forget(&job.inner)
    }

    pub fn trace(
        &mut self,
        job: &Job,
        layers: Vec<Ts<Layer>>,
        from: f64,
        to: f64,
        columns: usize,
    ) -> Result<Ts<Trace>> {
        let layers = layers.into_iter().map(from_js).collect::<Result<Vec<_>>>()?;
        to_js(&self.0.trace(&job.inner, &layers, [from, to], columns)?)
    }
}
