//! A comparison as a flame graph. Each stack is as wide as on the side where it costs more, so
//! that removed code shows beside added code.

use pconv_diff::{ChangeTree, Comparison, Error, Sides, Status, UnionEvent};
use pconv_model::{Cost, TreeShape};
use pconv_style::palette::{self, BETTER, PackageColors, UNCHANGED, WORSE};

use super::Flame;
use super::of_tree::omissions;

impl Flame {
    /// The picture of a comparison, with no title. `total` is the first sentence of its caption,
    /// and `describe` puts a frame's two costs into words.
    pub fn of_changes(
        comparison: &Comparison<'_>,
        shape: TreeShape,
        total: String,
        describe: impl Fn(Sides<Cost>) -> String,
    ) -> Result<Self, Error> {
        let union = comparison.union_of_stacks()?;
        let ChangeTree { tree, changes } = comparison.change_tree(&union, shape);
        let event = UnionEvent::Larger as usize;
        let mut flame = Self::of_tree(&union, event, &tree, &PackageColors::new(&union, event));

        flame.signed_shares.clear();
        let is_estimate = union.header().estimated_paths;
        let mark = if is_estimate { "~" } else { "" };
        flame.details.clear();
        for (block, change) in flame.blocks.iter_mut().zip(changes) {
            block.details = flame.details.len();
            flame.details.push(format!("{mark}{}", describe(change.weights.map(|it| it.cost))));
            block.color = palette::of_change(change.strength);
        }
        for (details, frame) in flame.details.iter_mut().skip(1).zip(&tree.frames) {
            let status = comparison.changes().get(frame.function.index()).map(|it| it.status);
            if let Some(status @ (Status::Added | Status::Removed)) = status {
                *details += &format!("\n{}", status.name());
            }
        }

        flame.caption = vec![total, "Each stack has the larger of its two widths.".to_owned()];
        if is_estimate {
            flame.caption.push("Paths are estimated (~) from a call graph.".to_owned());
        }
        flame.caption.extend(omissions(&tree));
        let legend = [
            (WORSE, "added, or many times more"),
            (palette::of_change(0.5), "doubled"),
            (palette::of_change(0.1), "grew a little"),
            (UNCHANGED, "unchanged"),
            (palette::of_change(-0.1), "shrank a little"),
            (palette::of_change(-0.5), "halved"),
            (BETTER, "removed, or nearly"),
        ];
        flame.legend = legend.map(|(color, meaning)| (color, meaning.to_owned())).to_vec();
        Ok(flame)
    }
}
