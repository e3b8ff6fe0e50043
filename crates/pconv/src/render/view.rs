//! The profile being written, and the forms of it that several outputs share.

use std::borrow::Cow;
use std::cell::OnceCell;

use anyhow::Result;
use pconv_emit_svg::call_graph;
use pconv_model::{CallGraph, Figures, Profile, Pruned, Pruning};
use pconv_style::StyledGraph;

use super::options::DrawOptions;
use crate::input::loaded::Loaded;
use crate::input::steps::Steps;
use crate::session::Session;

pub(crate) struct View<'a> {
    /// The whole profile. Data outputs use [`data`](Self::data) instead.
    pub(crate) profile: &'a Profile,
    pub(crate) event: usize,
    pub(super) is_event_named: bool,
    pub(super) steps: &'a Steps,
    /// The inputs' name, for captions.
    pub(crate) name: &'a str,
    pub(crate) options: &'a DrawOptions,
    pub(crate) session: &'a Session,
    /// The stacks of the whole profile.
    pub(super) figures: Figures<'a>,
    graph: OnceCell<CallGraph<'a>>,
    pruned_profile: OnceCell<Profile>,
    overview: OnceCell<StyledGraph>,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        loaded: &'a Loaded,
        steps: &'a Steps,
        options: &'a DrawOptions,
        session: &'a Session,
    ) -> Self {
        let &Loaded { ref profile, event, is_event_named, ref name } = loaded;
        Self {
            profile: profile.as_ref(),
            event,
            is_event_named,
            steps,
            name,
            options,
            session,
            figures: Figures::new(profile, event),
            graph: OnceCell::new(),
            pruned_profile: OnceCell::new(),
            overview: OnceCell::new(),
        }
    }

    /// Whether collapsed output has the two weights of a differential input.
    pub(super) fn keeps_both_weights(&self) -> bool {
        !self.is_event_named && pconv_emit_data::is_differential(self.profile)
    }

    /// The whole call graph, with the totals that `--total` asks for.
    pub(crate) fn graph(&self) -> &CallGraph<'a> {
        self.graph.get_or_init(|| self.graph_of(self.profile))
    }

    /// The same of another profile, such as [`data`](Self::data).
    pub(crate) fn graph_of<'p>(&self, profile: &'p Profile) -> CallGraph<'p> {
        self.options.graph.call_graph(profile, self.event)
    }

    /// The call graph to draw. `node_limit` holds unless `--max-nodes` is given.
    pub(crate) fn drawn_graph(&self, node_limit: Option<usize>) -> Result<(CallGraph<'a>, Pruned)> {
        let mut pruning = self.options.graph.pruning();
        pruning.max_nodes = pruning.max_nodes.or(node_limit);
        let (graph, pruned) = match self.graph.get() {
            Some(whole) => whole.pruned(&pruning)?,
            None => self.options.graph.pruned_call_graph(self.profile, self.event, &pruning)?,
        };
        if graph.nodes().len() == 0 {
            self.session.warn("every function is pruned; lower --node-thres or loosen --path");
        }
        Ok((graph, pruned))
    }

    /// The overview, cut down to what fits a screen.
    pub(crate) fn overview(&self) -> Result<&StyledGraph> {
        if let Some(known) = self.overview.get() {
            return Ok(known);
        }
        let graph = call_graph::overview(&self.figures.attribution()?, self.name)?;
        Ok(self.overview.get_or_init(|| graph))
    }

    /// The stacks of [`data`](Self::data), and the index of the event in them.
    pub(super) fn unfolded(&self) -> Result<(Cow<'_, Profile>, usize)> {
        Ok(match self.options.graph.data_pruning() {
            None => self.figures.unfolded().map(|(it, event)| (Cow::Borrowed(it), event))?,
            Some(_) => self.data()?.unfolded_event(self.event)?,
        })
    }

    /// The profile for data outputs and flame graphs. It is whole unless pruning flags are given,
    /// and then a dropped function's cost goes to its caller.
    pub(crate) fn data(&self) -> Result<&Profile> {
        let Some(pruning) = self.options.graph.data_pruning() else { return Ok(self.profile) };
        if let Some(known) = self.pruned_profile.get() {
            return Ok(known);
        }
        let prune = |pruning: &Pruning| -> Result<Profile> {
            let mut is_dropped = vec![true; self.profile.symbols().function_count()];
            let (kept, _) = self.graph().pruned(pruning)?;
            kept.nodes().for_each(|node| is_dropped[node.function.index()] = false);
            Ok(self.profile.hiding(&is_dropped)?.sorted())
        };
        let mut pruned = prune(&pruning)?;
        // `(hidden)`, which gets the cost of dropped roots, counts against the limit too.
        if let Some(limit) = pruning.max_nodes.filter(|&n| pruned.symbols().function_count() > n) {
            pruned = prune(&Pruning { max_nodes: Some(limit.saturating_sub(1)), ..pruning })?;
        }
        Ok(self.pruned_profile.get_or_init(|| pruned))
    }
}
