//! Random walks from a sample up to an entrance or a single call, which offer it new paths.

use fastrand::Rng;
use smallvec::SmallVec;

use super::edges::{Cycle, LONGEST_PATH};
use super::sample::{Path, Sample};
use super::samples::Samples;
use super::small_calls::SmallCalls;
use super::totals::Totals;

/// How often a caller is drawn before a walk gives up, if those drawn are impossible.
const DRAWS: usize = 8;
/// The chance that a walk joins the old path where it meets it. Changes then add up to paths that
/// no one walk would take, as through all layers of middleware. Without it, totals are 50 points off.
const JOIN: f32 = 0.6;
/// A walk follows the pairs of calls, which takes most of a point off `--focus`. They are guesses,
/// so at an error of this many samples it does so only half the time. The fit then ends sooner.
const DOUBT: f32 = 64.0;
/// The error, in samples, that doubles or halves the weight of an edge. Without steering, totals
/// are up to 26 points off.
const STEERING: f32 = 4.0;
/// A usual sample gets every turn if the errors along its path add up to this many samples.
/// Skipping the turns of the others saves a fifth of the time.
const URGENT: f32 = 80.0;

/// Most members have only one.
type Choices = SmallVec<[(usize, f32); 1]>;

pub(super) struct Walker<'a> {
    cycle: &'a Cycle<'a>,
    /// By member, the edges to it that have room, each with the running sum of their weights.
    choices: Vec<Choices>,
    /// By member, the worst error of the edges to it. Zero if it has no choice of callers.
    urgency: Vec<f32>,
    /// By edge, its weight while no total is off: the cost that still has to go on through it.
    weights: Vec<f32>,
    /// By edge, the single call that it is.
    single_call: Vec<Option<usize>>,
    /// By edge, the edge under which it was most likely made.
    made_under: Vec<Option<usize>>,
    /// The members of the path that is being changed, from the sample upwards.
    old_members: Vec<usize>,
    rng: Rng,
}

impl<'a> Walker<'a> {
    pub(super) fn new(cycle: &'a Cycle<'a>, small_calls: &SmallCalls, samples: &Samples) -> Self {
        let made_under = cycle.made_under();
        let onward = |edge: usize| (small_calls.room[edge] - small_calls.ending[edge]) as f32;
        let mut weights: Vec<f32> = (0..cycle.edges.len()).map(onward).collect();
        // The cost of a paired call is no longer free for others, unless the calls nest and so have
        // it several times over. A little weight is left, since the pair may be wrong.
        for (edge, outer) in made_under.iter().enumerate() {
            let Some(outer) = *outer else { continue };
            let may_nest = cycle.call(outer).is_some_and(|call| call.may_recur);
            if !(may_nest && cycle.edges[edge].is_made_once) {
                weights[outer] =
                    (weights[outer] - small_calls.room[edge] as f32).max(onward(outer) / 256.0);
            }
        }
        let mut single_call = vec![None; cycle.edges.len()];
        let single_edges = samples.all[..samples.single_calls].iter().filter_map(|call| call.edge);
        for (index, edge) in single_edges.enumerate() {
            single_call[edge] = Some(index);
        }
        let mut choices = vec![Choices::new(); cycle.members.len()];
        for (member, edges) in cycle.edges_to.iter().enumerate() {
            let mut sum = 0.0;
            for &edge in edges {
                if weights[edge] > 0.0 || edge == cycle.likeliest_edge[member] {
                    sum += weights[edge];
                    choices[member].push((edge, sum));
                }
            }
        }
        let urgency = vec![0.0; cycle.members.len()];
        let rng = Rng::with_seed(0);
        Self {
            cycle,
            choices,
            urgency,
            weights,
            single_call,
            made_under,
            old_members: Vec::new(),
            rng,
        }
    }

    /// Steers the next walks towards the edges that lack cost, and away from those with too much.
    pub(super) fn steer(&mut self, totals: &Totals) {
        let cycle = self.cycle;
        let is_fitted = |edge: usize| cycle.edges[edge].cost >= cycle.sample_size;
        let error_of = |edge: usize| match self.single_call[edge] {
            Some(call) => totals.error_of_single_call(call),
            None if is_fitted(edge) => totals.error_of_edge(edge),
            None => 0.0,
        };
        let worst_lack =
            |choices: &Choices| choices.iter().map(|it| error_of(it.0)).fold(0.0, f32::min);
        let lacks: Vec<f32> = self.choices.iter().map(worst_lack).collect();
        for (member, choices) in self.choices.iter_mut().enumerate().filter(|(_, it)| it.len() > 1)
        {
            let mut sum = 0.0;
            // Any choice is worth a change now and then.
            self.urgency[member] = 0.1;
            for (edge, running_sum) in choices {
                let mut error = error_of(*edge);
                // A function that has its total may still be needed once more on some stacks, as
                // the way to a caller that lacks cost.
                if let Some(caller) = cycle.edges[*edge].caller
                    && cycle.members[caller].may_recur
                    && is_fitted(*edge)
                {
                    error = (error + lacks[caller]).max(error.min(lacks[caller]));
                }
                let factor = 1.0 + error.abs() / STEERING;
                sum += self.weights[*edge] * if error < 0.0 { factor } else { 1.0 / factor };
                *running_sum = sum;
                self.urgency[member] = self.urgency[member].max(error.abs());
            }
        }
    }

    /// Draws whether a sample gets a turn. The chance grows with its size, and with the errors
    /// along its path.
    pub(super) fn gets_turn(&mut self, sample: &Sample) -> bool {
        let least = self.rng.f32() / sample.size;
        // However urgent, a small sample can mend little.
        least < 2.0 && self.look_at(sample) > least * URGENT
    }

    /// Notes the members of a sample's path, and gives the sum of their urgency.
    fn look_at(&mut self, sample: &Sample) -> f32 {
        self.old_members.clear();
        self.old_members.extend(sample.start);
        self.old_members
            .extend(sample.path.edges.iter().filter_map(|&it| self.cycle.edges[it].caller));
        self.old_members.iter().map(|&member| self.urgency[member]).sum()
    }

    /// Puts a whole new path for sample number `index` in `path`. False if the walk got stuck.
    pub(super) fn new_path(&mut self, index: usize, sample: &Sample, path: &mut Path) -> bool {
        self.old_members.clear();
        self.walk(index, sample, 0, path)
    }

    /// The same for a path that leaves the old one, most likely where its totals are off.
    pub(super) fn changed_path(&mut self, index: usize, sample: &Sample, path: &mut Path) -> bool {
        let mut point = self.look_at(sample) * self.rng.f32();
        let fork = self.old_members.iter().position(|&member| {
            point -= self.urgency[member];
            point < 0.0
        });
        fork.is_some_and(|fork| self.walk(index, sample, fork, path))
    }

    /// Keeps the first `fork` edges of the sample's path, and walks on from there.
    fn walk(&mut self, index: usize, sample: &Sample, fork: usize, path: &mut Path) -> bool {
        let edges = &self.cycle.edges;
        path.edges.clear();
        path.edges.extend(&sample.path.edges[..fork]);
        path.under = None;
        let mut awaited = None;
        for &edge in sample.edge.iter().chain(&path.edges) {
            awaited = self.awaited_after(edge, awaited);
        }

        let mut next = path.edges.last().map_or(sample.start, |&edge| edges[edge].caller);
        while let Some(member) = next {
            if path.edges.len() > fork
                && let Some(place) = self.old_members.iter().skip(fork).position(|&it| it == member)
                && self.rng.f32() < JOIN
            {
                path.edges.extend(&sample.path.edges[fork + place..]);
                path.under = sample.path.under;
                return path.edges.len() <= LONGEST_PATH;
            }
            let Some(edge) = self.draw(member, index, sample, awaited, path) else { return false };
            path.under = self.single_call[edge];
            if path.under.is_some() || path.edges.len() >= LONGEST_PATH {
                return path.under.is_some();
            }
            path.edges.push(edge);
            awaited = self.awaited_after(edge, awaited);
            next = edges[edge].caller;
        }
        true
    }

    /// The edge that a walk should take further up, by the pairs of calls, once it has taken `edge`.
    fn awaited_after(&self, edge: usize, before: Option<usize>) -> Option<usize> {
        let callee = |edge: usize| self.cycle.edges[edge].callee;
        self.made_under[edge].or(before.filter(|&outer| callee(outer) != callee(edge)))
    }

    /// Draws an edge to `member` among those that can have led to `path` and sample number `index`.
    fn draw(
        &mut self,
        member: usize,
        index: usize,
        sample: &Sample,
        awaited: Option<usize>,
        path: &Path,
    ) -> Option<usize> {
        let edges = &self.cycle.edges;
        let own_edge = sample.edge.map(|edge| &edges[edge]);
        // A call made once lies wholly under longer ones, as far as the clock's rounding shows.
        let least = own_edge.filter(|it| it.is_made_once).map_or(0, |it| it.cost - it.cost / 1000);
        let is_possible = |edge: usize| {
            let caller = edges[edge].caller;
            let mut below = sample.edge.iter().chain(&path.edges);
            let recurs = caller.is_some_and(|it| !self.cycle.members[it].may_recur)
                && below.any(|&it| edges[it].callee == caller);
            let is_later = self.single_call[edge].is_some_and(|call| call >= index);
            edges[edge].cost >= least && !is_later && !recurs
        };
        if let Some(edge) =
            awaited.filter(|&it| edges[it].callee == Some(member) && is_possible(it))
            && self.rng.f32() < DOUBT / (DOUBT + self.urgency[member])
        {
            return Some(edge);
        }
        let mut choices = &self.choices[member][..];
        if least > 0 {
            choices = &choices[..choices.partition_point(|&(edge, _)| edges[edge].cost >= least)];
        }
        let (&(_, whole), others) = choices.split_last()?;
        let draw = || {
            let point = self.rng.f32() * whole;
            choices[others.partition_point(|&(_, sum)| sum <= point)].0
        };
        std::iter::repeat_with(draw).take(DRAWS).find(|&edge| is_possible(edge))
    }

    /// The likeliest path for sample number `index`. Unlike a walk, it always exists.
    pub(super) fn likeliest_path(&self, index: usize, sample: &Sample) -> Path {
        let mut path = Path::default();
        let mut next = sample.start;
        while let Some(edge) = next.map(|member| self.cycle.likeliest_edge[member]) {
            path.under = self.single_call[edge].filter(|&call| call < index);
            if path.under.is_some() {
                break;
            }
            path.edges.push(edge);
            next = self.cycle.edges[edge].caller;
        }
        path
    }
}
