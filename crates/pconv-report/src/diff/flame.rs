//! A comparison as a flame graph.

use pconv_emit_svg::flame::Flame;
use pconv_model::TreeShape;

use super::outcome::Outcome;
use super::words;

impl Outcome<'_> {
    /// The flame graph of both sides, coloured by change.
    pub fn flame(&self, shape: TreeShape) -> Result<Flame, pconv_diff::Error> {
        let event = self.comparison.event();
        let describe =
            |costs| format!("{}, {}", words::from_to(event, costs), words::delta(event, costs));
        let mut flame =
            Flame::of_changes(&self.comparison, shape, format!("{}.", self.total()), describe)?;
        flame.caption.splice(0..0, self.doubt());
        flame.title = self.headline().unwrap_or_else(|| self.title());
        Ok(flame)
    }
}
