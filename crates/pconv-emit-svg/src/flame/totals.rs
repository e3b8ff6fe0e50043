//! Each function's total, so that a search in the picture gives the figure of `pconv top`.

use pconv_model::{Cost, Figure, Figures, FunctionId};
use pconv_style::Label;

use super::Flame;

/// An undrawn function with less would be said to have 0.00%.
const LEAST_SHARE: f64 = 0.000_05;

impl Flame {
    /// Gives each label its function's total in `figures`, of which this is the picture, and adds
    /// labels for the functions whose frames are all too narrow to draw. `totals` are
    /// [`Figures::totals`].
    pub fn add_totals(&mut self, figures: &Figures<'_>, totals: &[Figure]) {
        let symbols = figures.profile().symbols();
        let share = |figure: Figure| figure.cost as f64 / self.whole;
        let mut is_drawn = vec![false; totals.len()];
        for function in self.functions.iter().filter(|it| it.index() < totals.len()) {
            is_drawn[function.index()] = true;
        }
        for (function, &total) in symbols.function_ids().zip(totals) {
            if !is_drawn[function.index()] && share(total).abs() >= LEAST_SHARE {
                self.labels.push(Label::of(symbols.identity(function)));
                self.functions.push(function);
            }
        }
        // Unfolding adds a function for untraced time, which is all that the others leave.
        let untraced = || {
            let graph = figures.graph();
            let traced: Cost = graph.nodes().map(|node| node.self_cost).sum();
            Figure { cost: graph.total().cost - traced, exact: false }
        };
        let total =
            |function: &FunctionId| totals.get(function.index()).copied().unwrap_or_else(untraced);
        self.totals = self.functions.iter().map(total).map(|it| (share(it), it.exact)).collect();
    }
}
