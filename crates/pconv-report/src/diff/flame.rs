//! A comparison as a flame graph.

use pconv_emit_svg::flame::Flame;
use pconv_model::TreeShape;

use super::outcome::Outcome;
use super::words;

impl Outcome<'_> {
    /// The flame graph of both sides, coloured by change.
    pub fn flame(&self, shape: TreeShape) -> Result<Flame, pconv_diff::Error> {
        let event = self.comparison.event();
        let (name, total) = words::total(&self.comparison);
        let describe =
            |costs| format!("{}, {}", words::from_to(event, costs), words::delta(event, costs));
        let flame =
            Flame::of_changes(&self.comparison, shape, format!("{name}: {total}."), describe)?;
        Ok(Flame { title: self.title(), ..flame })
    }
}
