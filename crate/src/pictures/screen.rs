//! Fitting rows of values to a screen.

use serde::{Deserialize, Serialize};

use super::levels::{Quantiser, input_levels};
use super::stored::{Stored, whites, with_values};
use crate::model::{Levels, Picture};

/// What a screen shows: its pixel (x, y) is the point `(left + (x + 0.5) step, top + (y + 0.5) step)` of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Viewport {
    pub left: f64,
    pub top: f64,
    pub step: f64,
    pub width: u32,
    pub height: u32,
}

/// How a picture is put on a screen.
pub struct Screen {
    pub size: (usize, usize),
    pub planes: usize,
    pub mirrored: bool,
    pub levels: Levels,
    /// Points averaged across and down for each screen pixel.
    pub taps: usize,
}

impl Screen {
    /// RGBA bytes. `read` is given a row and columns of the picture, and fills in their values and opacity.
    pub fn draw(&self, viewport: &Viewport, mut read: impl FnMut(usize, &[usize], &mut [f32], &mut [u8])) -> Vec<u8> {
        let Screen { size: (width, height), planes, taps, .. } = *self;
        let screen_width = viewport.width as usize;
        let mut out = vec![0; 4 * screen_width * viewport.height as usize];
        let visible = |start: f64, count: u32, length: usize| -> Vec<usize> {
            let inside = |i: &usize| (0.0..length as f64).contains(&(start + (*i as f64 + 0.5) * viewport.step));
            (0..count as usize).filter(inside).collect()
        };
        let pixel = |start: f64, index: usize, tap: usize, length: usize| {
            ((start + (index as f64 + (tap as f64 + 0.5) / taps as f64) * viewport.step) as usize).min(length - 1)
        };
        let across = visible(viewport.left, viewport.width, width);
        let Some(&first) = across.first() else { return out };
        let flip = |column: usize| if self.mirrored { width - 1 - column } else { column };
        let columns = |tap| across.iter().map(|x| flip(pixel(viewport.left, *x, tap, width))).collect();
        let columns: Vec<Vec<usize>> = (0..taps).map(columns).collect();

        let points = (taps * taps) as f64;
        let summed = Levels { black: self.levels.black * points, white: self.levels.white * points };
        let quantiser = Quantiser::new(summed, 255.0);
        let (mut sums, mut values) = (vec![0.0; across.len() * planes], vec![0.0; across.len() * planes]);
        let (mut bytes, mut opacity) = (vec![0; sums.len()], vec![0; across.len()]);
        let mut last_row = None;
        for y in visible(viewport.top, viewport.height, height) {
            let row = pixel(viewport.top, y, 0, height);
            if last_row.replace(row) != Some(row) {
                read(row, &columns[0], &mut sums, &mut opacity);
                for point in 1..taps * taps {
                    read(
                        pixel(viewport.top, y, point / taps, height),
                        &columns[point % taps],
                        &mut values,
                        &mut opacity,
                    );
                    sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value);
                }
                quantiser.bytes(&sums, &mut bytes);
            }
            let line = out[4 * (y * screen_width + first)..].as_chunks_mut::<4>().0.iter_mut().zip(&opacity);
            if planes == 3 {
                line.zip(bytes.as_chunks::<3>().0).for_each(|((out, alpha), [r, g, b])| *out = [*r, *g, *b, *alpha]);
            } else {
                line.zip(&bytes).for_each(|((out, alpha), grey)| *out = [*grey, *grey, *grey, *alpha]);
            }
        }
        out
    }
}

/// RGBA bytes of one picture as it is, for when there is no model yet.
pub fn preview(picture: &Picture, viewport: &Viewport) -> Vec<u8> {
    let Picture { width, height, planes, .. } = *picture;
    let levels = input_levels(picture, 1.0, whites(&[picture])[0]);
    let screen = Screen { size: (width, height), planes, mirrored: false, levels, taps: 1 };
    screen.draw(viewport, |y, columns, out, opacity| {
        for ((x, out), opacity) in columns.iter().zip(out.chunks_exact_mut(planes)).zip(opacity) {
            let at = y * width + x;
            with_values!(picture, values => out.iter_mut().zip(&values[at * planes..]).for_each(|(out, v)| *out = v.value()));
            *opacity = picture.alpha.as_ref().map_or(u8::MAX, |alpha| alpha[at]);
        }
    })
}
