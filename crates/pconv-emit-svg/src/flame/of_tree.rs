//! The usual flame graph of a profile: widths by cost, colours by package.

use std::cmp::Reverse;

use foldhash::HashMap;
use pconv_model::{Cost, FrameTree, FunctionId, Profile, with_separators};
use pconv_style::palette::{self, PackageColors};
use pconv_style::{Color, Label, percent};

use super::{Block, Flame};

impl Flame {
    /// The picture of a profile's `tree`, with no title. Block 0 is the whole profile, and block
    /// `n + 1` is frame `n`.
    pub fn of_tree(
        profile: &Profile,
        event: usize,
        tree: &FrameTree,
        colors: &PackageColors<'_>,
    ) -> Self {
        let (symbols, from_leaves) = (profile.symbols(), tree.from_leaves);
        let (total, event) = (profile.total(event).cost, &profile.events()[event]);
        let mark =
            if profile.header().estimated_paths || event.has_estimated_totals { "~" } else { "" };
        // As in the tables: gains and losses that cancel out leave only their magnitudes.
        let whole = if total == 0 { tree.width.max(1) } else { total.saturating_abs() } as f64;
        let figure = |mark: &str, cost: Cost| {
            let share = percent(cost as f64 / whole);
            format!("{mark}{} ({mark}{share})", event.show(cost))
        };
        let describe = |&(is_root, total, own): &(bool, Cost, Cost)| match (from_leaves, is_root) {
            (true, true) => format!("self {}", figure("", total)),
            (true, false) => format!("through this caller {}", figure(mark, total)),
            (false, _) if own == 0 => format!("total {}", figure(mark, total)),
            (false, _) => format!("total {}\nself {}", figure(mark, total), figure(mark, own)),
        };
        // Sampled frames have few distinct costs, and formatting them is slow.
        let mut described = HashMap::default();

        let mut flame = Self { labels: vec![Label::plain("all")], whole, ..Self::default() };
        flame.blocks.push(Block {
            parent: None,
            label: 0,
            width: tree.width as f64,
            color: palette::NEUTRAL,
            details: 0,
        });
        flame.details.push(format!("total {}", figure("", total)));
        flame.blocks.reserve(tree.frames.len());
        let mut known: Vec<Option<(usize, Color)>> = vec![None; symbols.function_count()];
        for frame in &tree.frames {
            let (label, color) = *known[frame.function.index()].get_or_insert_with(|| {
                let identity = symbols.identity(frame.function);
                flame.labels.push(Label::of(identity));
                flame.functions.push(frame.function);
                (flame.labels.len() - 1, colors.of_function(frame.function))
            });
            let parent = Some(frame.parent.map_or(0, |parent| parent + 1));
            let costs = (frame.parent.is_none(), frame.total, frame.self_cost);
            let details = *described.entry(costs).or_insert_with(|| {
                flame.details.push(describe(&costs));
                flame.details.len() - 1
            });
            flame.blocks.push(Block { parent, label, width: frame.width as f64, color, details });
        }

        if total != tree.width {
            let costs = std::iter::once(total).chain(tree.frames.iter().map(|frame| frame.total));
            flame.signed_shares = costs.map(|cost| cost as f64 / whole).collect();
        }

        let sentences = [
            (from_leaves, "Merged from the leaves: each frame leads to its callers."),
            (profile.header().estimated_paths, "Paths are estimated (~) from a call graph."),
            (total != tree.width, "Negative costs are drawn by their magnitude."),
        ];
        flame.caption.push(format!("Total {}: {}.", event.name, event.show_short(total)));
        flame.caption.extend(sentences.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        flame.caption.extend(omissions(tree));
        flame.legend = legend(colors, tree.frames.iter().map(|it| (it.function, it.width)));
        flame
    }
}

/// The packages that have a colour, by how much of the picture they cover.
pub(super) fn legend(
    colors: &PackageColors<'_>,
    widths: impl Iterator<Item = (FunctionId, i64)>,
) -> Vec<(Color, String)> {
    let packages = colors.packages();
    let mut areas = vec![0_i128; packages.all().len()];
    for (function, width) in widths {
        areas[packages.index(function)] += i128::from(width);
    }
    let mut order: Vec<usize> = (0..areas.len()).filter(|&package| areas[package] > 0).collect();
    order.sort_by_key(|&package| (Reverse(areas[package]), &packages.all()[package]));
    let entry = |package| Some((colors.of_package(package)?, packages.all()[package].name.clone()));
    order.into_iter().filter_map(entry).collect()
}

/// What a caption says of the frames that a tree has no room for.
pub(super) fn omissions(tree: &FrameTree) -> Vec<String> {
    let mut sentences = Vec::new();
    if tree.is_cut {
        sentences.push("The deepest stacks are cut off.".to_owned());
    }
    if tree.is_thinned {
        let count = with_separators(tree.frames.len() as u64);
        sentences.push(format!("All but the {count} widest frames are left out."));
    }
    sentences
}
