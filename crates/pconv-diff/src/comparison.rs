//! Two sets of runs, function by function.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use pconv_model::{Cost, Event, Figure, Identity, Package, Remark, base_name, version_in_path};

use crate::call_index::{CallIndex, Numbers, call_numbers};
use crate::matching::{Candidate, Kinship, pair};
use crate::noise::{ByRun, DRIFT, Measured, Noise, UNLIKELY};
use crate::runs::{Runs, Side, packages};
use crate::side_stacks::SideStacks;
use crate::sides::Direction;
use crate::stats::middle;
use crate::{CallChange, Change, Error, Figures, Sides, Status, Suite};

/// The default tolerance for events that vary from run to run, in percent of the base total.
const NOISY_TOLERANCE: f64 = 0.1;

/// How to compare.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A difference of at most this percentage of the base total is no change. The default is 0
    /// for exact counts and 0.1 for the rest.
    pub tolerance: Option<f64>,
    /// Do not take a slowdown of every function for a slower machine.
    pub same_machine: bool,
}

/// The functions of a base and a new version, each one or more runs, matched and compared.
///
/// A function is known by its index in [`changes`](Self::changes).
pub struct Comparison<'p> {
    pub(crate) sides: Sides<&'p Side>,
    pub(crate) noise: Option<Noise>,
    event: &'p Event,
    warnings: &'p [String],
    suite: Option<&'p Suite>,
    health: &'p [Remark],
    total: Sides<Figure>,
    /// What 100% stands for.
    pub(crate) whole: f64,
    tolerance: f64,
    changes: Vec<Change<'p>>,
    /// By function, its number on each side that has it.
    numbers: Vec<Numbers>,
    /// By number on a side, the function.
    function_of: Sides<Vec<usize>>,
    calls: OnceLock<CallIndex>,
    stacks: OnceLock<Result<Sides<SideStacks>, Error>>,
    packages: OnceLock<Vec<Package>>,
}

impl<'p> Comparison<'p> {
    /// Compares the runs of two versions.
    pub fn new(runs: &'p Runs, options: &Options) -> Self {
        let sides = runs.sides.as_ref();
        let (changes, numbers) = sorted_changes(sides);
        let mut function_of = sides.map(|side| vec![0; side.series.roster.len()]);
        for (function, numbers) in numbers.iter().enumerate() {
            if let Some(number) = numbers.base {
                function_of.base[number] = function;
            }
            if let Some(number) = numbers.new {
                function_of.new[number] = function;
            }
        }
        let total = sides.map(|side| {
            let totals = side.series.totals();
            let cost = middle(totals.iter().map(|total| total.cost), totals.len());
            Figure { cost, exact: totals.iter().all(|total| total.exact) }
        });
        let whole = whole(total, &changes);
        let is_exact = sides.base.series.is_exact() && sides.new.series.is_exact();
        let default_tolerance = if is_exact { 0.0 } else { NOISY_TOLERANCE };
        let mut this = Self {
            sides,
            noise: None,
            event: &runs.event,
            warnings: &runs.warnings,
            suite: runs.suite.as_ref(),
            health: &runs.health,
            total,
            whole,
            tolerance: options.tolerance.unwrap_or(default_tolerance) / 100.0 * whole,
            changes,
            numbers,
            function_of,
            calls: OnceLock::new(),
            stacks: OnceLock::new(),
            packages: OnceLock::new(),
        };

        let counts = this.run_counts();
        if !is_exact && counts.base + counts.new > 2 {
            let by_run = |function: usize| this.figures_by_run(function);
            let totals = this.profile_total_by_run();
            let mut noise = Noise::new(&totals, whole);
            if !options.same_machine {
                noise.allow_for_machine(this.event, &totals, &this.changes, &by_run);
            }
            noise.learn_scatter(&this.changes, &by_run);
            this.noise = Some(noise);
        }
        for function in 0..this.changes.len() {
            this.changes[function] = this.judged(function);
        }
        this
    }

    fn judged(&self, function: usize) -> Change<'p> {
        let change = self.changes[function];
        let differs = |costs: Sides<Cost>, by_run: fn(&Self, usize) -> ByRun<f64>| {
            self.is_beyond_tolerance(costs.delta())
                && self.noise.as_ref().is_none_or(|noise| {
                    let cost = Measured::of_function(by_run(self, function));
                    noise.test(&cost, Direction::of(costs), 0.0).chance() < UNLIKELY
                })
        };
        let self_changed = differs(change.self_cost(), Self::self_cost_by_run);
        let total_changed = differs(change.total(), Self::total_by_run);
        let calls_changed = change.calls().is_some_and(|calls| calls.delta() != 0);
        let status = match change.figures {
            Sides { base: None, .. } => Status::Added,
            Sides { new: None, .. } => Status::Removed,
            _ if self_changed || total_changed || calls_changed => Status::Changed,
            _ => Status::Same,
        };
        Change { status, self_changed, total_changed, ..change }
    }

    /// Whether the profile total differs by more than the tolerance, the machine and the noise.
    pub(crate) fn has_total_changed(&self) -> bool {
        let costs = self.total.map(|total| total.cost);
        self.is_beyond_tolerance(costs.delta())
            && self.noise.as_ref().is_none_or(|noise| {
                let cost = Measured::of_whole(self.profile_total_by_run(), None);
                let margin = self.tolerance.max(DRIFT * self.whole);
                noise.test(&cost, Direction::of(costs), margin).chance() < UNLIKELY
            })
    }

    /// How many functions have a self cost of at least `least` on either side.
    pub(crate) fn functions_over(&self, least: f64) -> usize {
        let size = |costs: Sides<Cost>| costs.base.saturating_abs().max(costs.new.saturating_abs());
        let sizes = self.changes.iter().map(|change| size(change.self_cost()));
        sizes.filter(|&size| size > 0 && size as f64 >= least).count()
    }

    /// What was compared, in a unit that holds the costs of every run.
    pub fn event(&self) -> &'p Event {
        self.event
    }

    /// What the recordings cannot show.
    pub fn health(&self) -> &'p [Remark] {
        self.health
    }

    /// What the user should know about the events that are compared.
    pub fn warnings(&self) -> &'p [String] {
        self.warnings
    }

    /// The tests of the two sides, if their samples are labelled with some of the same.
    pub fn suite(&self) -> Option<&'p Suite> {
        self.suite
    }

    /// By number on a side, the function.
    pub(crate) fn function_of(&self) -> Sides<&[usize]> {
        self.function_of.as_ref().map(Vec::as_slice)
    }

    /// Whether the event is a count that the same work always gives again, as a sampled one is not.
    pub fn is_exact(&self) -> bool {
        self.sides.base.series.is_exact() && self.sides.new.series.is_exact()
    }

    /// How many runs each side has.
    pub fn run_counts(&self) -> Sides<usize> {
        self.sides.map(|side| side.series.len())
    }

    /// The profile totals: with repeated runs, the medians.
    pub fn total(&self) -> Sides<Figure> {
        self.total
    }

    /// The idle time that was set aside: with repeated runs, the medians.
    pub fn idle(&self) -> Sides<Cost> {
        self.sides.map(|side| middle(side.series.idle(), side.series.len()))
    }

    /// Whether any run had idle time set aside.
    pub(crate) fn has_idle(&self) -> bool {
        self.sides.base.series.idle().chain(self.sides.new.series.idle()).any(|idle| idle != 0)
    }

    /// The profile totals with their idle time: with repeated runs, the medians.
    pub fn total_with_idle(&self) -> Sides<Cost> {
        self.sides.map(|side| {
            let runs = side.series.totals().into_iter().zip(side.series.idle());
            middle(runs.map(|(total, idle)| total.cost.saturating_add(idle)), side.series.len())
        })
    }

    /// The lowest and the highest profile total among each side's runs.
    pub fn spread(&self) -> Sides<[Cost; 2]> {
        self.sides.map(|side| {
            let totals = side.series.totals();
            let costs = || totals.iter().map(|total| total.cost);
            [costs().min().unwrap_or(0), costs().max().unwrap_or(0)]
        })
    }

    /// What 100% stands for.
    pub fn whole(&self) -> f64 {
        self.whole.max(1.0)
    }

    /// A cost as a fraction of the base total, or of the new one if the base has no cost.
    pub fn share(&self, cost: Cost) -> f64 {
        if cost == 0 { 0.0 } else { cost as f64 / self.whole() }
    }

    /// Whether a difference is larger than the tolerance.
    pub fn is_beyond_tolerance(&self, delta: Cost) -> bool {
        (delta as f64).abs() > self.tolerance
    }

    /// How much slower the machine is held to be in the new runs, if runs are repeated: 1.2 for 20%.
    pub fn machine_slowdown(&self) -> Option<f64> {
        self.noise.as_ref().map(Noise::slowdown)
    }

    /// Every function, the largest change of self cost first, and then of total.
    pub fn changes(&self) -> &[Change<'p>] {
        &self.changes
    }

    /// The short name of a function, as in pictures.
    pub fn label(&self, function: usize) -> Cow<'p, str> {
        latest_sight(self.sides, self.numbers[function]).label()
    }

    /// A function as the base has it.
    pub fn base_identity(&self, function: usize) -> Option<Identity<'p>> {
        let number = self.numbers[function].base?;
        Some(self.sides.base.series.roster.candidate(number).identity)
    }

    /// Every function's identity, with each file spelled as on the new side. The sides may be
    /// checkouts in two folders, which would make every file look like two of one name.
    pub fn identities(&self) -> Vec<Identity<'p>> {
        let mut spellings = HashMap::default();
        // Only a removed function has the base's spelling, so only the names of their files matter.
        let removed = self.changes.iter().filter(|change| change.figures.new.is_none());
        let names: HashSet<&str> =
            removed.filter_map(|it| it.identity.file.map(base_name)).collect();
        for (function, change) in self.changes.iter().enumerate() {
            if !change.identity.file.is_some_and(|file| names.contains(base_name(file))) {
                continue;
            }
            let files =
                self.base_identity(function).and_then(|it| it.file).zip(change.identity.file);
            if let Some((base, new)) =
                files.filter(|(base, new)| base != new && base_name(base) == base_name(new))
            {
                spellings.insert(base, new);
            }
        }
        let respelled = |change: &Change<'p>| {
            let known = change.identity.file.and_then(|file| spellings.get(file));
            match known.filter(|_| change.figures.new.is_none()) {
                Some(&file) => Identity { file: Some(file), ..change.identity },
                None => change.identity,
            }
        };
        self.changes.iter().map(respelled).collect()
    }

    /// Whether the profiler counted calls.
    pub fn has_calls(&self) -> bool {
        self.sides.new.sum().profile.has_calls()
    }

    /// The lines on which the two sides define a function, if both say.
    pub(crate) fn lines(&self, function: usize) -> Option<Sides<u32>> {
        let lines = self.candidates(function)?.map(|candidate| candidate.line);
        Some(Sides { base: lines.base?, new: lines.new? })
    }

    /// The versions of a function's package that its two paths hold, if both hold one.
    pub(crate) fn versions(&self, function: usize) -> Option<Sides<&'p str>> {
        let versions = self.candidates(function)?.map(|it| version_in_path(it.identity.file?));
        Some(Sides { base: versions.base?, new: versions.new? })
    }

    /// A function as each side has it, if both do.
    fn candidates(&self, function: usize) -> Option<Sides<Candidate<'p>>> {
        let Sides { base, new } = self.numbers[function];
        let numbers = Sides { base: base?, new: new? };
        Some(self.sides.zip(numbers).map(|(side, number)| side.series.roster.candidate(number)))
    }

    /// The functions that are entered from outside the profile.
    pub(crate) fn entries(&self) -> impl Iterator<Item = usize> {
        (0..self.changes.len()).filter(|&it| self.is_root(it) || self.callers(it).next().is_none())
    }

    /// Whether a function is entered from outside the profile in some run.
    pub(crate) fn is_root(&self, function: usize) -> bool {
        let on_side = |(side, number): (&Side, Option<usize>)| {
            number.is_some_and(|number| side.is_root[number])
        };
        let is_root = self.sides.zip(self.numbers[function]).map(on_side);
        is_root.base || is_root.new
    }

    /// Every call that either side makes, by caller and callee.
    pub fn calls(&self) -> &[CallChange] {
        self.call_index().all()
    }

    /// The calls from one function to another, if either side makes any.
    pub fn call(&self, caller: usize, callee: usize) -> Option<&CallChange> {
        self.call_index().between(caller, callee)
    }

    /// The calls that a function makes to other functions.
    pub(crate) fn callees(&self, function: usize) -> impl Iterator<Item = &CallChange> + Clone {
        self.call_index().made_by(function).filter(move |call| call.callee != function)
    }

    /// The calls that other functions make to a function.
    pub(crate) fn callers(&self, function: usize) -> impl Iterator<Item = &CallChange> {
        self.call_index().made_to(function).filter(move |call| call.caller != function)
    }

    fn call_index(&self) -> &CallIndex {
        self.calls.get_or_init(|| CallIndex::new(self.sides, self.function_of(), &self.numbers))
    }

    /// The stacks of each side's mean run.
    pub(crate) fn stacks(&self) -> Result<Sides<&SideStacks>, Error> {
        if self.stacks.get().is_none() {
            // A thread that waits in `join` runs other jobs, which may ask for the same stacks. So
            // the cell is not held meanwhile.
            let (base, new) = rayon::join(
                || SideStacks::new(self.sides.base, &self.function_of.base),
                || SideStacks::new(self.sides.new, &self.function_of.new),
            );
            self.stacks.get_or_init(|| Ok(Sides { base: base?, new: new? }));
        }
        self.stacks.wait().as_ref().map(Sides::as_ref).map_err(Error::clone)
    }

    /// By function, its package in the last run that has it.
    pub fn packages(&self) -> &[Package] {
        let sides = self.sides.zip(self.function_of.as_ref());
        self.packages.get_or_init(|| packages(sides, self.changes.len()))
    }

    fn figures_by_run(&self, function: usize) -> ByRun<Option<Figures>> {
        self.sides.zip(self.numbers[function]).map(|(side, number)| {
            let mut by_run = vec![None; side.series.len()];
            for (run, figures) in number.into_iter().flat_map(|it| side.series.sightings(it)) {
                by_run[run] = Some(figures);
            }
            by_run
        })
    }

    pub(crate) fn self_cost_by_run(&self, function: usize) -> ByRun<f64> {
        self.figures_by_run(function).costs(|figures| figures.self_cost)
    }

    pub(crate) fn total_by_run(&self, function: usize) -> ByRun<f64> {
        self.figures_by_run(function).costs(|figures| figures.total.cost)
    }

    pub(crate) fn call_total_by_run(&self, call: &CallChange) -> ByRun<f64> {
        self.sides.zip(call_numbers(&self.numbers, call.caller, call.callee)).map(|(side, ends)| {
            let mut by_run = vec![0.0; side.series.len()];
            for (run, figures) in ends.into_iter().flat_map(|ends| side.call_sightings(ends)) {
                by_run[run] = figures.total.cost as f64;
            }
            by_run
        })
    }

    pub(crate) fn idle_by_run(&self) -> ByRun<f64> {
        self.sides.map(|side| side.series.idle().map(|idle| idle as f64).collect())
    }

    pub(crate) fn profile_total_by_run(&self) -> ByRun<f64> {
        self.sides.map(|side| side.series.totals().iter().map(|total| total.cost as f64).collect())
    }
}

/// What 100% stands for: the base total, unless there is nothing to take percentages of.
fn whole(total: Sides<Figure>, changes: &[Change<'_>]) -> f64 {
    if total.base.cost != 0 {
        return (total.base.cost as f64).abs();
    }
    // Gains and losses may cancel out, or a filter may leave nothing of the base.
    let magnitudes: f64 = changes.iter().map(|it| (it.self_cost().base as f64).abs()).sum();
    if magnitudes > 0.0 { magnitudes } else { (total.new.cost as f64).abs() }
}

/// A function as the new side has it, or else the base.
fn latest_sight<'p>(sides: Sides<&'p Side>, numbers: Numbers) -> Candidate<'p> {
    match numbers {
        Sides { new: Some(number), .. } => sides.new.series.roster.candidate(number),
        Sides { base, .. } => sides.base.series.roster.candidate(base.unwrap_or_default()),
    }
}

/// The functions of both sides, each once.
fn matched(sides: Sides<&Side>) -> Vec<Numbers> {
    let candidates = sides.map(|side| side.series.roster.candidates());
    let mut all: Vec<Numbers> =
        (0..candidates.base.len()).map(|number| Sides { base: Some(number), new: None }).collect();
    let partners = pair(&candidates.base, &candidates.new, Kinship::Revision);
    for (number, partner) in partners.into_iter().enumerate() {
        match partner {
            Some(partner) => all[partner].new = Some(number),
            None => all.push(Sides { base: None, new: Some(number) }),
        }
    }
    all
}

/// Every function's figures and numbers, largest change first.
fn sorted_changes<'p>(sides: Sides<&'p Side>) -> (Vec<Change<'p>>, Vec<Numbers>) {
    let all = matched(sides);
    let mut sightings = Vec::new();
    let mut changes = Vec::with_capacity(all.len());
    for &numbers in &all {
        let figures = sides.zip(numbers).map(|(side, number)| {
            sightings.clear();
            sightings.extend(side.series.sightings(number?).map(|(_, figures)| figures));
            Figures::median(&sightings, side.series.len())
        });
        changes.push(Change {
            identity: latest_sight(sides, numbers).identity,
            figures,
            status: Status::Same,
            self_changed: false,
            total_changed: false,
        });
    }
    let size = |change: &Change<'_>| {
        let total = change.total();
        Reverse([change.self_cost().delta(), total.delta(), total.new].map(Cost::unsigned_abs))
    };
    let mut order: Vec<_> = changes.iter().map(size).zip(0..).collect();
    let by_name = |index: usize| (changes[index].identity, index);
    order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| by_name(a.1).cmp(&by_name(b.1))));
    order.iter().map(|&(_, index)| (changes[index], all[index])).unzip()
}
