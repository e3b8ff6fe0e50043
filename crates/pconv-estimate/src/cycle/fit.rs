//! Decides when the routes fit well enough, and what to try when they do not.
//!
//! The figures of the fit were chosen with `cargo xtask bench estimates`. Errors are in parcels, of
//! which about twenty make a point.

use super::Cycle;
use super::fitter::Fitter;
use super::misfit::Misfit;
use super::parcel::{Parcel, Route};
use super::twigs::Twigs;

/// The most rounds of changes after each start, and after the anchors are released.
const ROUNDS: usize = 12;
/// The rounds end when no total is off by more than this,
const GOOD_ENOUGH: f32 = 22.0;
/// or when so many in a row have not made the worst error a tenth smaller,
const PATIENCE: usize = 3;
/// or at once when an error this large does not shrink. An anchor is then in the wrong place.
const HOPELESS: f32 = 100.0;
/// The most starts, and the error that calls for another.
const STARTS: u64 = 3;
const WORTH_A_START: f32 = 38.0;
/// The error that is worth releasing the anchors, although a call made once may then be split.
const WORTH_A_RELEASE: f32 = 30.0;

pub(super) fn fit(cycle: &Cycle<'_>, twigs: &Twigs) -> Vec<Parcel> {
    let start = |seed: u64, earlier: Option<&Misfit>| {
        let mut fitter = Fitter::new(cycle, twigs, seed);
        if let Some(earlier) = earlier {
            fitter.misfit.learn_from(earlier);
        }
        fitter.place_all();
        converge(&mut fitter);
        fitter
    };
    let mut best = start(0, None);
    let mut latest = best.misfit.clone();
    for seed in 1..STARTS {
        if best.error() <= WORTH_A_START || best.anchors < 2 {
            break;
        }
        let other = start(seed, Some(&latest));
        latest.clone_from(&other.misfit);
        if other.error() < best.error() {
            best = other;
        }
    }

    let error = best.error();
    if error > WORTH_A_RELEASE && best.anchors > 0 {
        let anchored = best.parcels.clone();
        best.release_anchors();
        converge(&mut best);
        if best.error() > error {
            return anchored;
        }
    }
    best.parcels
}

/// Improves the routes round by round. The error swings, so it ends with those of the best round.
fn converge(fitter: &mut Fitter<'_>) {
    let mut least_error = f32::INFINITY;
    let mut best: Option<(Vec<Route>, Misfit)> = None;
    let mut idle_rounds = 0;
    for round in 1..=ROUNDS {
        fitter.improve_all();
        let error = fitter.error();
        if round >= 2 && error < GOOD_ENOUGH {
            return;
        }
        idle_rounds = if error < 0.9 * least_error { 0 } else { idle_rounds + 1 };
        if error < least_error {
            least_error = error;
            let routes = fitter.parcels.iter().map(|parcel| parcel.route.clone()).collect();
            best = Some((routes, fitter.misfit.clone()));
        }
        // With no anchors there is nothing else to try, so a large error gets all the rounds.
        let patience = match fitter.anchors {
            0 if least_error > WORTH_A_RELEASE => ROUNDS,
            1.. if least_error > HOPELESS => 1,
            _ => PATIENCE,
        };
        if idle_rounds >= patience {
            break;
        }
    }
    if let Some((routes, misfit)) = best {
        for (parcel, route) in fitter.parcels.iter_mut().zip(routes) {
            parcel.route = route;
        }
        fitter.misfit = misfit;
    }
}
