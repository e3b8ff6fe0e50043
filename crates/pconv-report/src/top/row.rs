//! One line of a listing.

use pconv_model::{Figure, Identity, plain_name};

/// A function with its figures, or one end of a call with the figures of that call.
#[derive(Clone, Copy)]
pub(crate) struct Row<'p> {
    /// The function's node in the graph.
    pub(crate) node: usize,
    pub(super) function: Identity<'p>,
    /// For a call, the callee's self cost in it, which few inputs record.
    pub(super) self_cost: Option<Figure>,
    pub(crate) total: Figure,
    pub(super) calls: Option<u64>,
    pub(super) primitive_calls: Option<u64>,
}

impl Row<'_> {
    /// The self cost, or zero where the input does not record it.
    pub(super) fn self_figure(&self) -> Figure {
        self.self_cost.unwrap_or_default()
    }

    /// The function as pstats prints it: `file:line(name)`, or `{name}` for a built-in.
    pub(crate) fn standard_name(&self) -> String {
        let Identity { name, file, line, object } = self.function;
        match (file.or(object).unwrap_or("~"), line.unwrap_or(0)) {
            ("~", 0) => (name.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')))
                .map_or_else(|| name.to_owned(), |inner| format!("{{{inner}}}")),
            (file, line) => format!("{file}:{line}({name})"),
        }
    }

    /// The same for people rather than scripts, with a built-in as Python names it.
    pub(crate) fn readable_name(&self) -> String {
        match self.function.file {
            Some("~") => plain_name(self.function.name).into_owned(),
            _ => self.standard_name(),
        }
    }
}
