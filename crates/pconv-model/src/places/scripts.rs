//! JavaScript, PHP and Ruby: what their files and names say outside the table of layouts.

use super::known::NAMESPACED_LIBRARIES;
use super::package::PackageRef;
use super::paths::extension;

pub(super) fn is_javascript(file: &str) -> bool {
    let file = file.split('?').next().unwrap_or(file);
    matches!(extension(file), "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx")
        || file.starts_with("node:")
}

pub(super) fn is_source(file: &str) -> bool {
    is_javascript(file) || matches!(extension(file), "php" | "phtml" | "rb" | "erb" | "rake" | "ru")
}

/// Whether a file is what a JavaScript engine writes for its own or for evaluated code.
pub(super) fn is_of_engine(file: &str) -> bool {
    file == "self-hosted" || file.starts_with("native ") || file.starts_with("evalmachine.")
}

/// The package of a PHP function that is known as `Namespace\Class::method` alone.
pub(super) fn of_php_name(name: &str) -> Option<PackageRef<'_>> {
    let (namespace, _) = name.trim_start_matches('\\').split_once('\\')?;
    if !namespace.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return None;
    }
    let is_library = NAMESPACED_LIBRARIES.contains(namespace);
    Some(if is_library { PackageRef::library(namespace) } else { PackageRef::own(namespace) })
}
