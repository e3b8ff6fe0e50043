//! What it costs to load modules, and which ones.

use foldhash::HashMap;

use crate::places::python::{frozen_module, module_of};
use crate::{Attribution, Cost, Figure, FunctionId, Identity, Origin, base_name};

/// Imports are the question that a profile asks where they take this share of it.
const LEAST_IMPORT_SHARE: f64 = 0.3;
/// A module whose top level takes this share without its own imports may be the program itself.
const LEAST_PROGRAM_SHARE: f64 = 0.4;

/// A module that was imported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// Its name, as the program would import it.
    pub module: String,
    /// The cost of its top level, with the modules that it was the first to import.
    pub total: Figure,
}

/// The imports of a profile in which they are a large part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imports {
    /// The cost of all importing.
    pub total: Figure,
    /// Slowest first.
    pub modules: Vec<Import>,
}

/// Whether all that runs under a function is the loading of a module or class.
pub fn loads_modules(identity: Identity<'_>) -> bool {
    let file = identity.file.unwrap_or_default();
    match identity.name {
        "_find_and_load" | "_gcd_import" | "import_module" => file.contains("importlib"),
        "<built-in method builtins.__import__>" | "<__import__>" => true,
        "require" => file.contains("internal/modules/") || file.contains("kernel_require"),
        "moduleStrategy" | "defaultResolve" | "defaultLoad" => file.contains("internal/modules/"),
        name => name.ends_with("ClassLoader.loadClass") || name.ends_with("ClassLoader->loadClass"),
    }
}

/// What a function does in importing, as far as its name and place say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    None,
    Loader,
    /// The top level of a module of Python or Ruby.
    Body,
    /// The method from which Node runs the top level of a module, which has no name.
    RunsBody,
    /// A row of `python -X importtime`, which stands for a whole import.
    Listed,
}

impl Part {
    fn of(identity: Identity<'_>) -> Self {
        let Identity { name, file, object, .. } = identity;
        // Code that `exec` runs has a file such as `<string>`.
        let is_module = |file: &str| !file.starts_with('<') || frozen_module(file).is_some();
        // `from package import module` starts in `_handle_fromlist`, which then calls a loader.
        if loads_modules(identity) || name == "_handle_fromlist" {
            Self::Loader
        } else if object.is_some_and(|object| object.starts_with("<package ")) {
            Self::Listed
        } else if name == "<top (required)>" || (name == "<module>" && file.is_some_and(is_module))
        {
            Self::Body
        } else if name.ends_with("._compile") {
            Self::RunsBody
        } else {
            Self::None
        }
    }
}

/// The part that a stack node has in importing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// None of its own. It has the part of its caller.
    Other,
    /// It starts an import.
    Loader,
    /// It is the top level of an imported module.
    Module,
    /// It is the top level of the program, which a launcher has started by importing it.
    Program,
}

impl Attribution<'_> {
    /// By stack node.
    pub(crate) fn import_roles(&self) -> Vec<Role> {
        let symbols = self.symbols();
        let parts: Vec<Part> =
            symbols.function_ids().map(|id| Part::of(symbols.identity(id))).collect();
        let is_top_level = |function: FunctionId, caller: Option<FunctionId>, is_loading: bool| {
            if !is_loading {
                return parts[function.index()] == Part::Listed;
            }
            parts[function.index()] == Part::Body
                || (caller.is_some_and(|it| parts[it.index()] == Part::RunsBody)
                    && self.packages().package(function).origin != Origin::Runtime)
        };
        let nodes = self.stacks().nodes();
        let mut roles = vec![Role::Other; nodes.len()];
        // By node under a loader, the function that called the outermost one, if any did.
        let mut importers: Vec<Option<Option<FunctionId>>> = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let function = self.function(index);
            let caller = node.parent.map(|parent| self.function(parent.index()));
            let mut importer = node.parent.and_then(|parent| importers[parent.index()]);
            if parts[function.index()] == Part::Loader {
                roles[index] = Role::Loader;
                importer = importer.or(Some(caller));
            } else if is_top_level(function, caller, importer.is_some()) {
                roles[index] = Role::Module;
            }
            importers.push(importer);
        }

        // By node, the cost under it that is in no further import.
        let mut unshared: Vec<Cost> = self.costs().to_vec();
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|_| roles[index] != Role::Loader) {
                unshared[parent.index()] += unshared[index];
            }
        }
        let least = LEAST_PROGRAM_SHARE * self.whole() as f64;
        for (index, role) in roles.iter_mut().enumerate() {
            if *role == Role::Module
                && unshared[index] as f64 >= least
                && let Some(Some(importer)) = importers[index]
                && self.may_launch(importer, self.function(index))
            {
                *role = Role::Program;
            }
        }
        roles
    }

    /// Whether importing this module may be how the program is started. Node's tools do that, as
    /// `bin/tsc` requires `lib/tsc.js`. In Python only a `__main__.py` does, and `import slow` is
    /// the usual way to time an import. A library that own code imports is never the program.
    fn may_launch(&self, importer: FunctionId, module: FunctionId) -> bool {
        let packages = self.packages();
        let file = self.symbols().identity(importer).file.unwrap_or_default();
        let is_python = self.symbols().identity(module).name == "<module>";
        (!packages.is_own(importer) || packages.is_own(module))
            && (!is_python || base_name(file) == "__main__.py")
    }

    /// The slowest modules. `None` unless importing is a large part of the cost.
    pub fn imports(&self) -> Option<Imports> {
        let roles = self.import_roles();
        let mut is_importing: Vec<bool> = Vec::with_capacity(roles.len());
        let mut total = 0;
        for (index, node) in self.stacks().nodes().iter().enumerate() {
            let is_under = node.parent.is_some_and(|parent| is_importing[parent.index()]);
            is_importing.push(match roles[index] {
                Role::Other => is_under,
                Role::Loader | Role::Module => true,
                Role::Program => false,
            });
            total += if is_importing[index] { self.costs()[index] } else { 0 };
        }
        if total <= 0 || (total as f64) < LEAST_IMPORT_SHARE * self.whole() as f64 {
            return None;
        }
        let mut modules = self.modules(&roles);
        modules.retain(|import| import.total.cost > 0);
        modules.sort_by(|a, b| b.total.cost.cmp(&a.total.cost).then(a.module.cmp(&b.module)));
        (!modules.is_empty()).then(|| Imports { total: self.figure(total), modules })
    }

    fn modules(&self, roles: &[Role]) -> Vec<Import> {
        // Row 0 stands for the nodes that are no module.
        let mut modules = vec![Import { module: String::new(), total: self.figure(0) }];
        let mut rows: HashMap<String, usize> = HashMap::default();
        let mut row_of_function = vec![0; self.symbols().function_count()];
        for node in (0..roles.len()).filter(|&node| roles[node] == Role::Module) {
            let function = self.function(node);
            if row_of_function[function.index()] == 0 {
                let row = rows.entry(self.module_name(function)).or_insert_with_key(|module| {
                    modules.push(Import { module: module.clone(), total: self.figure(0) });
                    modules.len() - 1
                });
                row_of_function[function.index()] = *row;
            }
        }
        let row_of = |node: usize| match roles[node] {
            Role::Module => row_of_function[self.function(node).index()],
            _ => 0,
        };
        let totals = self.stacks().outermost_costs(self.costs(), modules.len(), row_of);
        for (node, cost) in totals.into_iter().enumerate().filter(|&(node, _)| row_of(node) > 0) {
            let total = &mut modules[row_of(node)].total;
            match self.stated().and_then(|graph| graph.stated(self.function(node))) {
                Some(stated) => *total = stated.total,
                None => total.cost += cost,
            }
        }
        modules.split_off(1)
    }

    /// Python's modules go by their dotted names. Elsewhere a library is one module.
    fn module_name(&self, function: FunctionId) -> String {
        let identity = self.symbols().identity(function);
        let package = self.packages().package(function);
        match identity.file {
            None => identity.name.to_owned(),
            Some(file) if identity.name == "<module>" => {
                module_of(file, &package.name).unwrap_or_default()
            }
            Some(file) if package.origin == Origin::Own => base_name(file).to_owned(),
            Some(_) => package.name.clone(),
        }
    }
}
