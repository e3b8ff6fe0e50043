//! pyinstrument's two kinds of JSON: a session, with every sample, and a tree, which `-r json`
//! writes and its HTML report holds.

mod session;
mod tree;

use pconv_model::Profile;

use crate::{Context, Result, Source, json, json_keys};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.has_json_key(&["root_frame", "frame_tree", "frame_records", "start_call_stack"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let text = json::read_text(source, context)?;
    let is_tree = json_keys::tokens(text.as_bytes())
        .any(|token| matches!(token, (1, Some(b"root_frame" | b"frame_tree"))));
    if is_tree { tree::parse(&text, context) } else { session::parse(&text, context) }
}
