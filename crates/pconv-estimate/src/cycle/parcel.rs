//! A piece of cost, and its route.

use crate::Cost;

/// A parcel with this many tips is bushy.
const BUSHY: u32 = 8;

/// The way from a parcel up to an entrance of the cycle, or to an anchor.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Route {
    /// Innermost first.
    pub(super) links: Vec<u32>,
    /// The parcel whose route leads on from here.
    pub(super) anchor: Option<usize>,
}

impl Route {
    /// How many links it has, that of its anchor included.
    pub(super) fn len(&self) -> usize {
        self.links.len() + usize::from(self.anchor.is_some())
    }
}

/// What a parcel holds.
#[derive(Clone)]
pub(super) enum Content {
    /// A call that was made once, and so has one route. The parcels below it have its cost.
    Anchor,
    /// Cost that ends on the first link of the route or, if it has none, on its anchor's.
    Ending,
    /// Twigs that start at one member, by their first steps.
    Twigs(Vec<usize>),
}

#[derive(Clone)]
pub(super) struct Parcel {
    pub(super) content: Content,
    pub(super) amount: Cost,
    /// The amount, in usual parcels.
    pub(super) size: f32,
    /// How many routes of its twigs end in the cycle or leave it. Each makes at least one stack.
    pub(super) tips: u32,
    /// The member from which the route is free. `None` if there is nothing to choose.
    pub(super) start: Option<usize>,
    /// How many links of the route lie below `start`.
    pub(super) fixed: usize,
    /// The terms that its twigs count for, each with its amount in parcels.
    pub(super) below: Vec<(u32, f32)>,
    pub(super) route: Route,
    /// The route repeats a function or a call that never recursed.
    pub(super) is_impossible: bool,
}

impl Parcel {
    /// Whether it makes so many stacks that the length of its route matters to the size of outputs.
    pub(super) fn is_bushy(&self) -> bool {
        self.tips >= BUSHY
    }
}
