//! The figures of a function and of a call.

use pconv_model::{CallGraph, Cost, Event, Figure, Identity, Node, Package, Packages};

use super::frame::Frame;

/// Whose code a function is. It is worked out from the profile alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The profiled program itself.
    Own,
    /// A dependency, or code that the profile says too little about.
    Library,
    /// The standard library, the interpreter, the system or the kernel.
    Runtime,
}

/// A function and what it cost, in the [unit](crate::Profile::unit) of its profile.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub(super) frame: Frame,
    package: Package,
    self_cost: f64,
    total: f64,
    is_exact: bool,
    calls: Option<u64>,
}

impl Function {
    pub(super) fn new(
        identity: Identity<'_>,
        package: &Package,
        event: &Event,
        self_cost: Cost,
        total: Figure,
        calls: Option<u64>,
    ) -> Self {
        Self {
            frame: Frame::of(identity, None),
            package: package.clone(),
            self_cost: event.value(self_cost),
            total: event.value(total.cost),
            is_exact: total.exact,
            calls,
        }
    }

    pub(super) fn of_node(graph: &CallGraph<'_>, packages: &Packages, index: usize) -> Self {
        let Node { function, self_cost, total, calls, .. } = *graph.node(index);
        let package = packages.package(function);
        Self::new(graph.identity(index), package, graph.event(), self_cost, total, calls)
    }

    pub(super) fn identity(&self) -> Identity<'_> {
        self.frame.identity()
    }

    /// The bare name.
    pub fn name(&self) -> &str {
        self.frame.name()
    }

    /// The source file, as recorded.
    pub fn file(&self) -> Option<&str> {
        self.frame.file()
    }

    /// The line of definition, where the format has one.
    pub fn line(&self) -> Option<u32> {
        self.frame.line()
    }

    /// The executable or library, as recorded.
    pub fn object(&self) -> Option<&str> {
        self.frame.object()
    }

    /// The package that it belongs to, such as `django` or `libc`.
    pub fn package(&self) -> &str {
        &self.package.name
    }

    /// Whether it is the program's own code, a library's or the runtime's.
    pub fn origin(&self) -> Origin {
        match self.package.origin {
            pconv_model::Origin::Own => Origin::Own,
            pconv_model::Origin::Library => Origin::Library,
            pconv_model::Origin::Runtime => Origin::Runtime,
        }
    }

    /// The cost in the function itself.
    pub fn self_cost(&self) -> f64 {
        self.self_cost
    }

    /// The cost while the function is anywhere on the stack, counted once under recursion.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// Whether the input determines the total. If not, it is an estimate.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Its calls, recursive ones included, if the profiler counts them.
    pub fn calls(&self) -> Option<u64> {
        self.calls
    }
}

/// All calls from one function to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    caller: Function,
    callee: Function,
    total: f64,
    is_exact: bool,
    count: Option<u64>,
}

impl Call {
    pub(super) fn new(
        graph: &CallGraph<'_>,
        packages: &Packages,
        caller: usize,
        callee: usize,
        call: &pconv_model::Call,
    ) -> Self {
        Self {
            caller: Function::of_node(graph, packages, caller),
            callee: Function::of_node(graph, packages, callee),
            total: graph.event().value(call.total.cost),
            is_exact: call.total.exact,
            count: call.calls,
        }
    }

    /// The function that calls.
    pub fn caller(&self) -> &Function {
        &self.caller
    }

    /// The function that is called.
    pub fn callee(&self) -> &Function {
        &self.callee
    }

    /// The cost while such a call is on the stack, counted once under recursion.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// Whether the input determines the total. If not, it is an estimate.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// How many calls there were, if the profiler counts them.
    pub fn count(&self) -> Option<u64> {
        self.count
    }
}
