//! Lets all links settle together, like springy wires under tension.
//!
//! Two steps alternate (ADMM). Each link takes its own best shape near a target, by solving a
//! banded system; then each channel puts its joints back in order and in range.

use super::channels::{Channel, Channels};

/// Resistance to bending, against a tension of 1. Bends spread over about its square root.
const STIFFNESS: f64 = 500.0;
/// The share of that which turns a link to meet its node squarely.
const END_STIFFNESS: f64 = 0.25;
/// How firmly a joint follows its target in one round.
const COUPLING: f64 = 0.02;

/// The rounds, as far as a budget of visits to joints allows.
const MOST_ROUNDS: usize = 60;
const BUDGET: usize = 400_000;
const LEAST_ROUNDS: usize = 2;

/// The x coordinate of each joint.
pub(super) fn relax(channels: &Channels, ys: &[f64]) -> Vec<f64> {
    let count = channels.joints.len();
    let mut allowed: Vec<f64> = channels.joints.iter().map(|joint| joint.home).collect();
    let mut wanted = allowed.clone();
    // How far the channels have had to push each joint so far.
    let mut strain = vec![0.0; count];
    let mut system = Vec::new();
    let mut pools = Vec::new();
    for _ in 0..(BUDGET / count.max(1)).clamp(LEAST_ROUNDS, MOST_ROUNDS) {
        for link in 0..channels.links() {
            let (joints, levels) = channels.of_link(link);
            system.clear();
            system.extend(joints.clone().map(|index| {
                let joint = &channels.joints[index];
                let right = joint.hold * joint.home + COUPLING * (allowed[index] - strain[index]);
                Equation { band: [joint.hold + COUPLING, 0.0, 0.0], right }
            }));
            add_wire(&mut system, &wanted[joints.clone()], &ys[levels]);
            solve(&mut system, &mut wanted[joints]);
        }
        for index in 0..count {
            strain[index] += wanted[index];
        }
        for channel in &channels.channels {
            confine(channels, channel, &strain, &mut allowed, &mut pools);
        }
        for index in 0..count {
            strain[index] -= allowed[index];
        }
    }
    allowed
}

/// A row of a symmetric system: the diagonal and the two entries to its right.
struct Equation {
    band: [f64; 3],
    right: f64,
}

/// Adds the energy of tension and bending, with the segments' lengths taken from `xs`.
fn add_wire(system: &mut [Equation], xs: &[f64], ys: &[f64]) {
    let last = xs.len() - 2;
    let (mut before, mut height_before) = (0.0, 0.0);
    for i in 0..=last {
        let (width, height) = (xs[i + 1] - xs[i], ys[i + 1] - ys[i]);
        // The sine of the segment's lean is `after * width`.
        let after = 1.0 / (width * width + height * height).sqrt();
        let mut spring = after;
        if i == 0 || i == last {
            spring += END_STIFFNESS * STIFFNESS / 20.0 * after * after;
        }
        system[i].band[0] += spring;
        system[i].band[1] -= spring;
        system[i + 1].band[0] += spring;
        if i > 0 {
            let bend = 2.0 * STIFFNESS / (height_before + height);
            let middle = -(before + after);
            system[i - 1].band[0] += bend * before * before;
            system[i - 1].band[1] += bend * before * middle;
            system[i - 1].band[2] += bend * before * after;
            system[i].band[0] += bend * middle * middle;
            system[i].band[1] += bend * middle * after;
            system[i + 1].band[0] += bend * after * after;
        }
        (before, height_before) = (after, height);
    }
}

/// Gaussian elimination, which needs no pivoting as the system is positive definite.
fn solve(system: &mut [Equation], xs: &mut [f64]) {
    for i in 0..system.len() {
        let Equation { band: [diagonal, first, second], right } = system[i];
        let inverse = 1.0 / diagonal;
        let (near, far) = (first * inverse, second * inverse);
        if let Some(next) = system.get_mut(i + 1) {
            next.band[0] -= near * first;
            next.band[1] -= near * second;
            next.right -= near * right;
        }
        if let Some(next) = system.get_mut(i + 2) {
            next.band[0] -= far * second;
            next.right -= far * right;
        }
        system[i] = Equation { band: [1.0, near, far], right: right * inverse };
    }
    let (mut next, mut after_next) = (0.0, 0.0);
    for (x, equation) in xs.iter_mut().zip(system).rev() {
        *x = equation.right - equation.band[1] * next - equation.band[2] * after_next;
        (next, after_next) = (*x, next);
    }
}

/// Neighbouring joints that press on each other and move as one.
struct Pool {
    sum: f64,
    weight: f64,
    count: usize,
}

/// The nearest places to `wanted` that the channel allows, by pooling adjacent violators.
fn confine(
    channels: &Channels,
    channel: &Channel,
    wanted: &[f64],
    allowed: &mut [f64],
    pools: &mut Vec<Pool>,
) {
    let members = &channels.members[channel.members.clone()];
    pools.clear();
    for (place, &joint) in members.iter().enumerate() {
        let weight = channels.joints[joint as usize].weight;
        let sum = weight * (wanted[joint as usize] - channel.gap * place as f64);
        let mut pool = Pool { sum, weight, count: 1 };
        while let Some(left) = pools.pop_if(|left| left.sum * pool.weight > pool.sum * left.weight)
        {
            pool.sum += left.sum;
            pool.weight += left.weight;
            pool.count += left.count;
        }
        pools.push(pool);
    }
    let (least, most) =
        (channel.range.0, channel.range.1 - channel.gap * (members.len() - 1) as f64);
    let mut places = members.iter().enumerate();
    for pool in pools {
        let x = (pool.sum / pool.weight).min(most).max(least);
        for (place, &joint) in places.by_ref().take(pool.count) {
            allowed[joint as usize] = x + channel.gap * place as f64;
        }
    }
}
