//! A colour for each package: warm for own code, and cooler ones for the largest of the rest.

use std::cmp::Reverse;

use pconv_model::{Body, FunctionId, NO_STACK, Origin, Package, Packages, Profile, UNTRACED};

use crate::Color;

const OWN: [Color; 3] = [Color(0xff, 0xa9, 0x4d), Color(0xff, 0xe0, 0x5e), Color(0xff, 0x8f, 0x7d)];

/// The first [`CLEAREST`] are the easiest to tell apart, and go to the largest packages.
const OTHERS: [Color; 9] = [
    Color(0x8e, 0xbf, 0xf5),
    Color(0x98, 0xd6, 0x84),
    Color(0xc7, 0x9c, 0xf2),
    Color(0x63, 0xd8, 0xd0),
    Color(0xf7, 0xa8, 0xd0),
    Color(0xc2, 0xb4, 0x55),
    Color(0xc9, 0xa6, 0x92),
    Color(0xdc, 0xf0, 0x9c),
    Color(0xdd, 0xd3, 0xff),
];

const CLEAREST: usize = 5;

/// For built-ins and for the packages that are too small to get a colour.
const MINOR: Color = Color(0xc4, 0xc9, 0xcf);

/// The colours of a profile's packages and functions.
#[derive(Clone, Debug)]
pub struct PackageColors<'p> {
    profile: &'p Profile,
    packages: Packages,
    /// By package.
    colors: Vec<Option<Color>>,
}

impl<'p> PackageColors<'p> {
    /// Hands out the colours by self cost, which is the same in every view of the event.
    pub fn new(profile: &'p Profile, event: usize) -> Self {
        Self::of_packages(profile, event, Packages::of(profile))
    }

    /// Like [`new`](Self::new), where the packages are at hand.
    pub fn of_packages(profile: &'p Profile, event: usize, packages: Packages) -> Self {
        let symbols = profile.symbols();
        let mut sizes = vec![0_u128; packages.all().len()];
        let mut add = |function: FunctionId, cost: i64| {
            if !packages.follows_caller(function) {
                sizes[packages.index(function)] += u128::from(cost.unsigned_abs());
            }
        };
        match profile.body() {
            Body::Stacks(stacks) => {
                for (node, &cost) in stacks.nodes().iter().zip(stacks.costs(event)) {
                    add(symbols.function_at(node.location), cost);
                }
            }
            Body::Edges(edges) => {
                for (location, &cost) in symbols.locations().iter().zip(edges.self_costs(event)) {
                    add(location.function, cost);
                }
            }
        }
        let colors = hand_out(packages.all(), &sizes);
        Self { profile, packages, colors }
    }

    /// The packages that were coloured.
    pub fn packages(&self) -> &Packages {
        &self.packages
    }

    /// The colour of a package, by its index, unless it is too small to have one.
    pub fn of_package(&self, package: usize) -> Option<Color> {
        self.colors[package]
    }

    /// The colour that stands for the frames of any package, as in a legend that lists them all.
    pub fn typical_of_package(&self, package: usize) -> Color {
        if self.packages.all()[package].name == Package::UNKNOWN {
            return traditional([0.5, 0.5]);
        }
        self.of_package(package).unwrap_or(MINOR)
    }

    /// The fill of a function's frames: its package's colour, in a shade that depends on its name.
    pub fn of_function(&self, function: FunctionId) -> Color {
        let name = self.profile.symbols().identity(function).name;
        let [first, second] = scatter(name);
        if matches!(name, UNTRACED | NO_STACK) {
            return MINOR;
        }
        if self.packages.package(function).name == Package::UNKNOWN {
            return traditional([first, second]);
        }
        let color = self.of_package(self.packages.index(function)).unwrap_or(MINOR);
        color.mixed(Color::WHITE, 0.22 * second)
    }
}

/// With no package to tell, frames have the traditional reds to yellows. Both numbers are from 0 to 1.
fn traditional([hue, lightness]: [f64; 2]) -> Color {
    Color::hsl(0.02 + hue * 0.115, 0.9, 0.64 + lightness * 0.1)
}

/// By package, its colour. Size decides which packages get one, and their names decide which each
/// gets, so that two runs of a program look alike.
fn hand_out(all: &[Package], sizes: &[u128]) -> Vec<Option<Color>> {
    let is_own = |package: usize| all[package].origin == Origin::Own;
    let mut by_size: Vec<usize> = (0..all.len()).collect();
    by_size.retain(|&it| is_own(it) || (sizes[it] > 0 && all[it].name != Package::UNKNOWN));
    by_size.sort_by_key(|&it| (Reverse(sizes[it]), &all[it]));
    let warm: Vec<usize> =
        by_size.iter().copied().filter(|&it| is_own(it)).take(OWN.len()).collect();
    let mut rest = by_size.into_iter().filter(|it| !warm.contains(it)).take(OTHERS.len());
    let large = rest.by_ref().take(CLEAREST).collect();
    let smaller = rest.collect();
    let (clearest, duller) = OTHERS.split_at(CLEAREST);

    let mut colors: Vec<_> = (0..all.len()).map(|it| is_own(it).then_some(OWN[0])).collect();
    for (mut chosen, palette) in [(warm, &OWN[..]), (large, clearest), (smaller, duller)] {
        let mut free: Vec<Option<Color>> = palette.iter().copied().map(Some).collect();
        chosen.sort_by_key(|&it| &all[it]);
        for package in chosen {
            colors[package] = take(&mut free, &all[package].name);
        }
    }
    colors
}

/// Takes the colour that a name prefers, or the next that is free.
fn take(free: &mut [Option<Color>], name: &str) -> Option<Color> {
    let preferred = (scatter(name)[0] * free.len() as f64) as usize;
    let (before, after) = free.split_at_mut(preferred);
    after.iter_mut().chain(before).find_map(Option::take)
}

/// Two numbers from 0 to 1 that look unrelated for different texts. The hash is FNV-1a with a final
/// mix, written out because the colours must not change with a library's version.
fn scatter(text: &str) -> [f64; 2] {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    let mixed = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    [48, 32].map(|shift| f64::from((mixed >> shift) as u16) / 65_536.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_differ_and_black_text_reads_on_them() {
        let all: Vec<Color> = OWN.into_iter().chain(OTHERS).chain([MINOR]).collect();
        for (index, &a) in all.iter().enumerate() {
            assert!(a.contrast(Color::BLACK) >= 7.0, "{a}");
            for &b in &all[..index] {
                let steps = [a.0.abs_diff(b.0), a.1.abs_diff(b.1), a.2.abs_diff(b.2)];
                assert!(steps.into_iter().max() >= Some(40), "{a} is too like {b}");
            }
        }
    }
}
