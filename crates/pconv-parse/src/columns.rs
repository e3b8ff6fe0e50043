//! Tells apart functions that differ only in their column, as most of a minified script's do.

use foldhash::HashMap;
use pconv_model::Identity;

/// By frame, a name with its column, if the frame shares its identity with one in another column.
pub(crate) fn distinct_names<'a>(
    frames: impl Iterator<Item = (Identity<'a>, Option<u32>)> + Clone,
) -> Vec<Option<String>> {
    let mut only_columns: HashMap<Identity<'a>, Option<u32>> = HashMap::default();
    for (identity, column) in frames.clone().filter(|(_, column)| column.is_some()) {
        only_columns.entry(identity).or_insert(column).take_if(|only| Some(*only) != column);
    }
    let name = |(identity, column): (Identity<'a>, Option<u32>)| {
        let column = column.filter(|_| only_columns[&identity].is_none())?;
        Some(format!("{} (column {column})", identity.name))
    };
    frames.map(name).collect()
}
