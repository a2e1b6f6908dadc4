//! From a prepared problem to a model.

use nalgebra::{DMatrix, DVector};

use super::PictureProblem;
use super::estimate::{Contest, Estimate, inseparable};
use super::judge::add_findings;
use super::present::{baseline, moments_in, order, set_baseline_and_display};
use super::view::View;
use crate::model::{ErrorKind, Model, Observer, PlaneModel, Result, Role, Stage, Tone, rows};
use crate::separation::convention::{mixing_for, rescale};

impl PictureProblem {
    /// Fits the model. This needs the pictures no more.
    pub fn solve(&self, observer: &mut dyn Observer) -> Result<Model> {
        observer.progress(Stage::Fitting, 0.2);
        let view = View::choose(self, &mut |done| observer.progress(Stage::Fitting, done));
        if view.rank.varying.is_empty() {
            return Err(ErrorKind::Input.because("Every picture is blank, so there is nothing to separate."));
        }
        let (mean, covariance) = moments_in(&self.whole, view.response, None);
        let contest = |edges| Contest { problem: self, view: &view, edges, covariance: &covariance };
        let estimate = view.fit.as_ref().map(|edges| contest(edges).decide(observer)).transpose()?;

        let outputs = estimate.as_ref().map_or(Ok(vec![0]), |estimate| in_order(estimate, &covariance))?;
        let rows = estimate.as_ref().map_or(&view.rank.basis, |estimate| &estimate.rows).select_rows(&outputs);
        let mut model = self.formula(&view, rows, mean, &covariance)?;
        model.preparation = [self.notes.clone(), view.rank.notes(self), Vec::from_iter(tone_note(view.tone))].concat();
        if let Some(estimate) = &estimate {
            self.describe(&mut model, &view, estimate, &outputs);
        }
        let layers = estimate.as_ref().map_or(1, |found| found.looks.iter().filter(|look| look.layer).count());
        add_findings(&mut model.verdict, self, layers, view.rank.varying.len());

        set_baseline_and_display(&mut model, &self.whole, self.full_scale);
        if estimate.is_some_and(|estimate| estimate.unmixed) {
            let input = |weights: &Vec<f64>| weights.iter().position(|weight| *weight != 0.0).unwrap_or(0);
            model.display = Some(model.unmixing.iter().map(|weights| self.inputs[input(weights)].levels).collect());
        }
        observer.progress(Stage::Fitting, 1.0);
        Ok(model)
    }

    /// The model of these rows, and of the residual if there is one.
    fn formula(
        &self,
        view: &View,
        mut unmixing: DMatrix<f64>,
        mean: DVector<f64>,
        covariance: &DMatrix<f64>,
    ) -> Result<Model> {
        let count = unmixing.nrows();
        let residual = view.rank.residual.as_ref().filter(|_| self.options.sources.is_none_or(|wanted| wanted > count));
        if let Some(residual) = residual {
            unmixing = unmixing.insert_row(count, 0.0);
            unmixing.set_row(count, &residual.transpose());
        }
        let mut mixing = mixing_for(&unmixing, covariance).ok_or_else(inseparable)?;
        rescale(&mut unmixing, &mut mixing);
        let names = self.inputs.iter().map(|input| input.name.clone()).collect();
        let mut model = Model::new(names, mean.iter().copied().collect(), &unmixing, &mixing);
        if residual.is_some() {
            model.sources[count].role = Role::Residual;
        }
        (model.method, model.tone, model.full_scale) = (self.options.method, Some(view.tone), Some(self.full_scale));
        model.alignment = Some(self.alignment.clone());
        Ok(model)
    }

    /// Records how the matrix was found. `outputs` are those of the estimate, in the model's order.
    fn describe(&self, model: &mut Model, view: &View, estimate: &Estimate, outputs: &[usize]) {
        (model.estimator, model.m, model.verdict) = (Some(estimate.estimator), estimate.m, estimate.verdict.clone());
        model.sources.iter_mut().zip(outputs).for_each(|(source, output)| source.role = estimate.looks[*output].role);
        let shared = model.mixing_matrix();
        let plane = |(plane, fit): (usize, &super::edge_fit::EdgeFit)| {
            let (mean, covariance) = moments_in(&self.whole, view.response, Some(plane));
            let (mut unmixing, mean) = (fit.rows.select_rows(outputs), mean.iter().copied().collect::<Vec<_>>());
            let mut mixing = mixing_for(&unmixing, &covariance)?;
            // Scaling every plane by the same input gives a source the colour that it has there.
            for source in 0..outputs.len() {
                let strength =
                    Some(mixing[(shared.column(source).iamax(), source)]).filter(|value| value.is_normal())?;
                mixing.column_mut(source).unscale_mut(strength);
                unmixing.row_mut(source).scale_mut(strength);
            }
            Some(PlaneModel {
                baseline: baseline(&unmixing, &mean),
                mean,
                unmixing: rows(&unmixing),
                mixing: rows(&mixing),
            })
        };
        model.planes = estimate.planes.as_ref().and_then(|fits| fits.iter().enumerate().map(plane).collect());
        if view.left_out_clipped {
            model.preparation.push("Clipped highlights were left out of the fit.".into());
        }
        if model.planes.is_some() {
            model.preparation.push("Red, green and blue each have their own matrix, as for tinted glass.".into());
        }
        model.preparation.push(estimate.note.clone());
    }
}

/// The outputs that are kept, in the model's order. Faint noise comes last.
fn in_order(estimate: &Estimate, covariance: &DMatrix<f64>) -> Result<Vec<usize>> {
    let mut unmixing = estimate.rows.select_rows(&estimate.kept);
    let mut mixing = mixing_for(&unmixing, covariance).ok_or_else(inseparable)?;
    rescale(&mut unmixing, &mut mixing);
    let ordered = order(&unmixing, &mixing, covariance).into_iter().map(|index| estimate.kept[index]);
    let (layers, noise): (Vec<usize>, Vec<usize>) = ordered.partition(|output| estimate.looks[*output].layer);
    Ok([layers, noise].concat())
}

fn tone_note(tone: Tone) -> Option<String> {
    match tone {
        Tone::Stored => None,
        Tone::Linear => Some("The layers add up as light does, so they were separated in linear light.".into()),
        Tone::Density => {
            Some("The layers add up as inks and stains do, so they were separated in optical density.".into())
        }
    }
}
