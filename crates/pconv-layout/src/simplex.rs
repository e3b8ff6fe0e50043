//! Finds integers that minimise a sum of penalties on their differences. Ranks and x coordinates
//! are both such problems.
//!
//! The dual is a circulation with one arc for each term, whose flow lies between `-pull` and
//! `push`. The primal network simplex method solves that, starting from no flow, and the values
//! are its node potentials.

/// A `push` that no pull can overcome.
pub(crate) const RIGID: i64 = 1 << 60;

const NONE: u32 = u32::MAX;

/// A pivot walks its cycle several times, and in a large tree each step misses the cache.
const STEPS_PER_CYCLE_ARC: u64 = 8;

/// The wish that `value[to] - value[from]` be `gap`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) gap: i64,
    /// The penalty for each unit above `gap`.
    pub(crate) pull: i64,
    /// The penalty for each unit below `gap`. Rigid terms must not form a cycle.
    pub(crate) push: i64,
}

/// The best values, or `None` if they take more than `budget` steps to find. Variables that no
/// term ties to the others stay near their `start`.
pub(crate) fn minimise(start: &[i64], terms: &[Term], budget: u64) -> Option<Vec<i64>> {
    let mut network = Network::new(start, terms);
    while let Some(entering) = network.price() {
        network.pivot(entering);
        if network.steps > budget {
            return None;
        }
    }
    let origin = network.values.pop()?;
    Some(network.values.iter().map(|value| value - origin).collect())
}

struct Arc {
    from: u32,
    to: u32,
    gap: i64,
    /// How much more may flow along the arc, and against it.
    room: [i64; 2],
}

/// A variable's place in the spanning tree, whose arcs all have their wish.
#[derive(Clone, Copy)]
struct Branch {
    parent: u32,
    /// The arc to the parent.
    arc: u32,
    /// The index into the arc's `room` for flow from the parent.
    down: u32,
    /// The number of variables in the subtree.
    size: u32,
    /// The neighbours in a cyclic preorder walk.
    next: u32,
    previous: u32,
    /// The last variable of the subtree in that walk.
    last: u32,
}

struct Network {
    arcs: Vec<Arc>,
    values: Vec<i64>,
    tree: Vec<Branch>,
    next_to_price: usize,
    block: usize,
    steps: u64,
    stem: Vec<u32>,
}

impl Network {
    /// Hangs every variable on an extra root by an arc that can never carry flow.
    fn new(start: &[i64], terms: &[Term]) -> Self {
        let root = start.len() as u32;
        let real = terms.iter().map(|term| Arc {
            from: term.from as u32,
            to: term.to as u32,
            gap: term.gap,
            room: [term.push, term.pull],
        });
        let hangers =
            (0..root).zip(start).map(|(to, &gap)| Arc { from: root, to, gap, room: [RIGID, 0] });
        let mut tree: Vec<Branch> = (0..=root)
            .map(|variable| Branch {
                parent: root,
                arc: terms.len() as u32 + variable,
                down: 0,
                size: 1,
                next: (variable + 1) % (root + 1),
                previous: (variable + root) % (root + 1),
                last: variable,
            })
            .collect();
        let top = &mut tree[root as usize];
        *top = Branch { parent: NONE, size: root + 1, last: top.previous, ..*top };
        Self {
            arcs: real.chain(hangers).collect(),
            values: start.iter().copied().chain([0]).collect(),
            tree,
            next_to_price: 0,
            block: terms.len().isqrt().max(10),
            steps: 0,
            stem: Vec::new(),
        }
    }

    fn at(&mut self, variable: u32) -> &mut Branch {
        &mut self.tree[variable as usize]
    }

    fn shortfall(&self, arc: &Arc) -> i64 {
        arc.gap + self.values[arc.from as usize] - self.values[arc.to as usize]
    }

    /// The arc furthest from its wish, in the next block that has one with room to act on it.
    fn price(&mut self) -> Option<usize> {
        let real_arcs = self.arcs.len() + 1 - self.tree.len();
        let mut priced = 0;
        while priced < real_arcs {
            let block = self.next_to_price..real_arcs.min(self.next_to_price + self.block);
            self.next_to_price = block.end % real_arcs;
            priced += block.len();
            self.steps += block.len() as u64;
            let (mut best, mut best_gain) = (0, 0);
            for (index, arc) in block.clone().zip(&self.arcs[block]) {
                let shortfall = self.shortfall(arc);
                let gain = shortfall.abs() * i64::from(arc.room[usize::from(shortfall < 0)] > 0);
                if gain > best_gain {
                    (best, best_gain) = (index, gain);
                }
            }
            if best_gain > 0 {
                return Some(best);
            }
        }
        None
    }

    /// Sends flow around the cycle that `entering` closes, and drops the arc that fills up.
    fn pivot(&mut self, entering: usize) {
        let arc = &self.arcs[entering];
        let shortfall = self.shortfall(arc);
        let way = usize::from(shortfall < 0);
        let (source, sink) = if way == 0 { (arc.from, arc.to) } else { (arc.to, arc.from) };

        // Flow runs from the apex down to `source`, and from `sink` up again. Dropping the first
        // full arc on that way keeps the tree strongly feasible, so the method cannot cycle.
        let (mut down, mut up) = (source, sink);
        let (mut down_limit, mut up_limit) = ((i64::MAX, NONE), (i64::MAX, NONE));
        while down != up {
            let (below, above) = (&self.tree[down as usize], &self.tree[up as usize]);
            if below.size < above.size {
                let room = self.arcs[below.arc as usize].room[below.down as usize];
                if room <= down_limit.0 {
                    down_limit = (room, down);
                }
                down = below.parent;
            } else {
                let room = self.arcs[above.arc as usize].room[1 - above.down as usize];
                if room < up_limit.0 {
                    up_limit = (room, up);
                }
                up = above.parent;
            }
            self.steps += STEPS_PER_CYCLE_ARC;
        }
        let apex = down;
        let own_room = arc.room[way];
        let amount = own_room.min(down_limit.0).min(up_limit.0);
        if amount > 0 {
            self.send(entering, way, amount);
            self.send_down(apex, source, amount);
            self.send_down(apex, sink, -amount);
        }

        let (cut, inner, outer) = if down_limit.0 == amount {
            (down_limit.1, source, sink)
        } else if own_room > amount {
            (up_limit.1, sink, source)
        } else {
            return;
        };
        let inner_is_head = self.arcs[entering].to == inner;
        self.shift(cut, if inner_is_head { shortfall } else { -shortfall });
        self.detach(cut, apex);
        self.reroot(cut, inner);
        let branch = self.at(inner);
        (branch.arc, branch.down) = (entering as u32, u32::from(!inner_is_head));
        self.attach(inner, outer, apex);
    }

    fn send(&mut self, arc: usize, way: usize, amount: i64) {
        self.arcs[arc].room[way] -= amount;
        self.arcs[arc].room[1 - way] += amount;
    }

    fn send_down(&mut self, apex: u32, mut variable: u32, amount: i64) {
        while variable != apex {
            let branch = *self.at(variable);
            self.send(branch.arc as usize, branch.down as usize, amount);
            variable = branch.parent;
        }
    }

    /// Moves the subtree of `top` by `distance`, or the rest of the tree back if that is smaller.
    fn shift(&mut self, top: u32, distance: i64) {
        let Branch { size, last, .. } = *self.at(top);
        let rest = self.tree.len() as u32 - size;
        let (mut variable, count, distance) = if size <= rest {
            (top, size, distance)
        } else {
            (self.at(last).next, rest, -distance)
        };
        for _ in 0..count {
            self.values[variable as usize] += distance;
            variable = self.at(variable).next;
        }
        self.steps += u64::from(count);
    }

    fn chain(&mut self, first: u32, second: u32) {
        self.at(first).next = second;
        self.at(second).previous = first;
    }

    /// Takes the subtree of `top` out of the walk. Sizes from `apex` up stay, as it will return.
    fn detach(&mut self, top: u32, apex: u32) {
        let Branch { parent, size, previous, last, .. } = *self.at(top);
        let after = self.at(last).next;
        self.chain(previous, after);
        self.replace_last(parent, last, previous);
        self.resize(parent, apex, size.wrapping_neg());
    }

    /// Makes `new_top` the top of the detached subtree of `top`.
    fn reroot(&mut self, top: u32, new_top: u32) {
        let mut stem = std::mem::take(&mut self.stem);
        stem.clear();
        stem.extend(std::iter::successors(Some(new_top), |&variable| {
            (variable != top).then(|| self.tree[variable as usize].parent)
        }));
        // From the top down, each parent becomes the last child of its own child.
        for pair in stem.windows(2).rev() {
            let (child, parent) = (*self.at(pair[0]), *self.at(pair[1]));
            let mut last = child.previous;
            if parent.last != child.last {
                let after = self.at(child.last).next;
                self.chain(child.previous, after);
                last = parent.last;
            }
            self.chain(child.last, pair[1]);
            let old = self.at(pair[1]);
            (old.parent, old.arc, old.down) = (pair[0], child.arc, 1 - child.down);
            (old.size, old.last) = (parent.size - child.size, last);
            let new = self.at(pair[0]);
            (new.size, new.last) = (parent.size, last);
        }
        for &variable in &stem[1..] {
            self.at(variable).last = self.at(new_top).last;
        }
        self.stem = stem;
    }

    /// Makes the detached subtree of `top` the first child of `parent`.
    fn attach(&mut self, top: u32, parent: u32, apex: u32) {
        let Branch { size, last, .. } = *self.at(top);
        let after = self.at(parent).next;
        self.at(top).parent = parent;
        self.chain(parent, top);
        self.chain(last, after);
        self.replace_last(parent, parent, last);
        self.resize(parent, apex, size);
    }

    fn replace_last(&mut self, mut variable: u32, old: u32, new: u32) {
        while variable != NONE && self.at(variable).last == old {
            self.at(variable).last = new;
            variable = self.at(variable).parent;
            self.steps += 1;
        }
    }

    fn resize(&mut self, mut variable: u32, apex: u32, change: u32) {
        while variable != apex {
            let branch = self.at(variable);
            branch.size = branch.size.wrapping_add(change);
            variable = branch.parent;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn penalty(terms: &[Term], values: &[i64]) -> i128 {
        let one = |term: &Term| {
            let excess = i128::from(values[term.to] - values[term.from] - term.gap);
            (excess * i128::from(term.pull)).max(-excess * i128::from(term.push))
        };
        terms.iter().map(one).sum()
    }

    /// The penalty is L-convex, so values are best if no subset of them gains by a step up.
    #[test]
    fn no_subset_of_the_values_can_move_for_the_better() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let count = random.usize(2..9);
            let terms: Vec<Term> = (0..random.usize(1..20))
                .map(|_| {
                    let to = random.usize(1..count);
                    let push = if random.bool() { RIGID } else { random.i64(0..5) };
                    let (gap, pull) = (random.i64(-5..10), random.i64(0..5));
                    Term { from: random.usize(..to), to, gap, pull, push }
                })
                .collect();
            let values = minimise(&vec![0; count], &terms, u64::MAX).unwrap();
            for subset in 0..1i64 << count {
                let moved: Vec<i64> = (0..count).map(|i| values[i] + (subset >> i & 1)).collect();
                assert!(penalty(&terms, &values) <= penalty(&terms, &moved), "{terms:?}");
            }
        }
    }

    #[test]
    fn gives_up_past_the_budget() {
        let chain: Vec<Term> =
            (0..99).map(|from| Term { from, to: from + 1, gap: 1, pull: 1, push: RIGID }).collect();
        assert_eq!(minimise(&[0; 100], &chain, 50), None);
    }
}
