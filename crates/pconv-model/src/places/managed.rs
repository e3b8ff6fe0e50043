//! The JVM and .NET: by the namespace that starts each method's name.

use super::known::{JVM_LIBRARIES, JVM_LIBRARY_ACCOUNTS, JVM_STANDARD, NAMESPACED_LIBRARIES};
use super::package::{Origin, PackageRef};
use super::paths::leading;

const DIVIDERS: [char; 2] = ['.', '/'];

/// The class and package of `java/util/Map.get`, `java.util.Map.get(Object)` or perf's
/// `Ljava/util/Map;::get`.
fn jvm_class(name: &str) -> Option<&str> {
    let name = name.split('(').next().unwrap_or(name);
    let name = name.rsplit(' ').next().unwrap_or(name);
    match name.split_once("::") {
        Some((class, _)) if class.ends_with(';') => class.strip_prefix('L')?.strip_suffix(';'),
        Some((class, _)) => class.contains(DIVIDERS).then(|| class.trim_start_matches('L')),
        None => name.rsplit_once('.').map(|(class, _)| class),
    }
}

/// Whether a name starts as only those of JVM methods do.
pub(super) fn is_jvm_name(name: &str) -> bool {
    let name = name.strip_prefix('L').unwrap_or(name);
    let first = leading(name, &DIVIDERS, 1);
    let has_class =
        || name.split(DIVIDERS).skip(2).any(|part| part.starts_with(char::is_uppercase));
    matches!(first, "java" | "javax" | "jdk" | "sun" | "com" | "org" | "scala" | "kotlin")
        && has_class()
}

/// The account in `com.github.ACCOUNT` or `io.github.ACCOUNT`, the groups that Maven gives to people
/// with no domain. `None` too for an account that is known for its libraries.
pub(super) fn account(name: &str) -> Option<&str> {
    let mut parts = jvm_class(name)?.split(DIVIDERS);
    let is_hosted = matches!(parts.next()?, "com" | "io") && parts.next()? == "github";
    parts.next().filter(|account| is_hosted && !JVM_LIBRARY_ACCOUNTS.contains(account))
}

/// The package of a JVM method. Its name keeps the slashes or dots that the profile has.
pub(super) fn of_jvm_method(
    name: &str,
    is_own_account: impl Fn(&str) -> bool,
) -> Option<PackageRef<'_>> {
    let class = jvm_class(name).filter(|class| class.starts_with(char::is_alphabetic))?;
    // The JVM names the class of a lambda after its address: `Cart$$Lambda/0x0000000800c01234`.
    let class = class.split("$$").next().unwrap_or(class);
    let Some((package, _)) = class.rsplit_once(DIVIDERS) else {
        return class.starts_with(char::is_uppercase).then_some(PackageRef::own(class));
    };
    let known = of_publisher(package).filter(|_| !account(name).is_some_and(is_own_account));
    let own = PackageRef::own(leading(package, &DIVIDERS, 3));
    Some(known.or_else(|| of_shaded(package)).unwrap_or(own))
}

/// The library that a build has copied under the program's group: `com.acme.shaded.com.google.common`.
fn of_shaded(package: &str) -> Option<PackageRef<'_>> {
    // No group and module are longer, and a longer search would take quadratic time.
    const SEARCHED: usize = 8;
    for (at, _) in package.match_indices(DIVIDERS).take(SEARCHED) {
        let inner = &package[at + 1..];
        let outer = package[..at].rsplit(DIVIDERS).next().unwrap_or_default();
        if matches!(outer, "shaded" | "relocated" | "repackaged") {
            let library = PackageRef::library(leading(inner, &DIVIDERS, 2));
            return of_publisher(inner).filter(|it| it.origin == Origin::Library).or(Some(library));
        }
        // A program has packages such as `io.grpc` of its own, but none that start like a domain.
        let is_copy = matches!(outer, "shade" | "shadow" | "thirdparty")
            || matches!(leading(inner, &DIVIDERS, 1), "com" | "org");
        if is_copy && let Some(known) = of_publisher(inner) {
            return Some(PackageRef::library(known.name));
        }
    }
    None
}

/// The package of a namespace that belongs to the platform or to a well-known publisher.
fn of_publisher(package: &str) -> Option<PackageRef<'_>> {
    let first = leading(package, &DIVIDERS, 1);
    let first_two = leading(package, &DIVIDERS, 2);
    let publisher = first_two.replace('/', ".");
    if JVM_STANDARD.contains(first) || JVM_STANDARD.contains(&publisher) {
        return Some(PackageRef::runtime(first_two));
    }
    if JVM_LIBRARIES.contains(first) {
        return Some(PackageRef::library(first));
    }
    if !JVM_LIBRARIES.contains(&publisher) {
        return None;
    }
    // These publish many unrelated libraries.
    let is_umbrella = ["apache", "google", "eclipse", "github", "fasterxml"]
        .iter()
        .any(|name| publisher.ends_with(name));
    Some(PackageRef::library(leading(package, &DIVIDERS, if is_umbrella { 3 } else { 2 })))
}

/// The assembly of dotnet-trace's `Assembly!Type.Method()` or perf's `void [Assembly] Type::Method()`,
/// or else the namespace of a bare `Namespace.Type.Method()`.
fn dotnet_assembly(name: &str) -> Option<&str> {
    let name = name.split('(').next().unwrap_or(name);
    if let Some((assembly, _)) = name.split_once('!').filter(|(it, _)| !it.contains(' ')) {
        return Some(assembly.trim_end_matches(".il").trim_end_matches(".ni"));
    }
    if let Some((before, _)) = name.rsplit_once("] ") {
        return before.rsplit_once('[').map(|(_, assembly)| assembly);
    }
    let (class, _) = name.rsplit_once('.').filter(|_| !name.contains(' '))?;
    let namespace = class.rsplit_once('.').map_or(class, |(namespace, _)| namespace);
    Some(leading(namespace, &['.'], 2))
}

/// Whether a name starts as only those of .NET methods do.
pub(super) fn is_dotnet_name(name: &str) -> bool {
    ["System", "Microsoft"].into_iter().any(|publisher| {
        name.contains(publisher)
            && name.contains('.')
            && dotnet_assembly(name).is_some_and(|it| leading(it, &['.'], 1) == publisher)
    })
}

/// The package of a .NET method.
pub(super) fn of_dotnet_method(name: &str) -> Option<PackageRef<'_>> {
    let assembly = dotnet_assembly(name).filter(|it| it.starts_with(char::is_alphabetic))?;
    Some(match leading(assembly, &['.'], 1) {
        "System" | "mscorlib" | "netstandard" | "Internal" | "Interop" => {
            PackageRef::runtime("System")
        }
        first if NAMESPACED_LIBRARIES.contains(first) => {
            PackageRef::library(leading(assembly, &['.'], 2))
        }
        _ => PackageRef::own(assembly),
    })
}
