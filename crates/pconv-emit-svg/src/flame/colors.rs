//! Colours that depend on nothing but a function's names: the hue on its module, the shade on itself.

use pconv_model::{Identity, NO_STACK, UNTRACED, base_name};
use pconv_style::Color;

use super::label::short_path;

/// For frames that are no function.
pub(super) const NEUTRAL: Color = Color(0xd9, 0xdb, 0xde);

/// The module of the functions that Python's profilers give the file `~`.
const BUILT_IN: &str = "built-in";

/// A function's shared library, package, file, namespace or executable, whichever is known first.
pub(super) fn module(identity: Identity<'_>) -> Option<&str> {
    let of_file = identity.file.filter(|file| !file.is_empty()).map(|file| match file {
        "~" => BUILT_IN,
        _ if file.starts_with("<frozen importlib") => "importlib",
        _ => installed_package(file).unwrap_or_else(|| short_path(file)),
    });
    let kernel = identity.name.ends_with("_[k]").then_some("kernel");
    let object = identity.object.map(base_name);
    // With debug information, each of libc's many source files would be a module.
    let library = object.filter(|name| is_shared_library(name));
    library.or(of_file).or(kernel).or_else(|| namespace(identity.name)).or(object)
}

/// Also with a version after the ending, as in `libc.so.6`.
fn is_shared_library(name: &str) -> bool {
    let is_ending =
        |part: &str| ["so", "dylib", "dll"].iter().any(|it| part.eq_ignore_ascii_case(it));
    name.split('.').skip(1).any(is_ending)
}

/// The fill of a function's frames.
pub(super) fn of_function(identity: Identity<'_>) -> Color {
    let [first, second] = scatter(identity.name);
    match module(identity) {
        _ if matches!(identity.name, UNTRACED | NO_STACK) => NEUTRAL,
        Some(module) => shade_of(module, first, second),
        // With no module to tell, the traditional reds to yellows.
        None => Color::hsl(0.02 + first * 0.115, 0.9, 0.64 + second * 0.1),
    }
}

/// The middle shade of a module's functions.
pub(super) fn of_module(module: &str) -> Color {
    shade_of(module, 0.5, 0.5)
}

fn shade_of(module: &str, tint: f64, lightness: f64) -> Color {
    match module {
        // They are everywhere, and should not pass for one of the user's modules.
        BUILT_IN => Color::hsl(0.58, 0.2, 0.72 + lightness * 0.1),
        _ => shade(scatter(module)[0] + (tint - 0.5) * 0.025, lightness),
    }
}

fn shade(hue: f64, lightness: f64) -> Color {
    // The eye tells few greens apart, so they get less of the circle.
    const STOPS: [f64; 9] = [0.0, 24.0, 44.0, 80.0, 160.0, 198.0, 228.0, 290.0, 360.0];
    let position = hue.rem_euclid(1.0) * 8.0;
    let stop = (position as usize).min(7);
    let degrees = STOPS[stop] + (STOPS[stop + 1] - STOPS[stop]) * (position - stop as f64);
    // Greens glare, and blues are dark behind black text.
    let (saturation, darkest) = match degrees {
        ..62.0 => (0.85, 0.71),
        ..185.0 => (0.48, 0.63),
        _ => (0.7, 0.74),
    };
    Color::hsl(degrees / 360.0, saturation, darkest + lightness * 0.1)
}

/// Two numbers from 0 to 1 that look unrelated for different texts. The hash is FNV-1a with a final
/// mix, written out because the colours must not change with a library's version.
fn scatter(text: &str) -> [f64; 2] {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    let mixed = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    [48, 32].map(|shift| f64::from((mixed >> shift) as u16) / 65_536.0)
}

/// The package of a file that a package manager installed, or that comes with Python.
fn installed_package(file: &str) -> Option<&str> {
    let holds_packages = |folder: &str| {
        matches!(folder, "site-packages" | "dist-packages" | "node_modules" | "Lib")
            || folder.strip_prefix("python").is_some_and(|version| version.parse::<f32>().is_ok())
    };
    let parts = || file.split(['/', '\\']);
    parts().zip(parts().skip(1)).filter(|(it, _)| holds_packages(it)).last().map(|(_, it)| it)
}

/// `a` of `a::b::f`, of `` a`f `` and of `a!f`, and `a/b` of Java's `a/b/C.f`.
fn namespace(name: &str) -> Option<&str> {
    let name = name.trim_start_matches(['<', '&']);
    let end = name.find(|c: char| !(c.is_alphanumeric() || "_.-/".contains(c)));
    let (head, rest) = name.split_at(end.unwrap_or(name.len()));
    let is_qualifier = rest.starts_with("::") || rest.starts_with(['`', '!']);
    let package = head.rsplit_once('/').map(|(package, _)| package);
    package.or(is_qualifier.then_some(head)).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_come_from_the_most_telling_source() {
        let of = |name, file, object| module(Identity { name, file, line: None, object });
        assert_eq!(of("f", Some("/v/site-packages/numpy/core/a.py"), None), Some("numpy"));
        assert_eq!(of("f", Some("/usr/lib/python3.11/json/decoder.py"), None), Some("json"));
        assert_eq!(of("f", Some("/src/shop/cart.py"), None), Some("cart.py"));
        assert_eq!(of("<serde::A as B>::f", None, Some("/bin/app")), Some("serde"));
        assert_eq!(of("java/util/Map.get", None, None), Some("java/util"));
        assert_eq!(of("malloc", None, Some("/lib/libc.so.6")), Some("libc.so.6"));
        assert_eq!(of("free", Some("malloc.c"), Some("/lib/libc.so.6")), Some("libc.so.6"));
        assert_eq!(of("main", Some("main.c"), Some("/bin/so")), Some("main.c"));
        assert_eq!(of("f(std::string)", None, None), None);
    }

    #[test]
    fn black_text_reads_on_every_shade() {
        for hue in (0..100).map(|step| f64::from(step) / 100.0) {
            assert!(shade(hue, 0.0).contrast(Color::BLACK) >= 7.0, "hue {hue}");
        }
    }
}
