//! JavaScript, PHP and Ruby: by the folders that their package managers install into.

use super::known::NAMESPACED_LIBRARIES;
use super::package::Home;
use super::paths::{SEPARATORS, after_folder, extension, leading, parts, stem, without_version};

pub(super) fn is_javascript(file: &str) -> bool {
    let file = file.split('?').next().unwrap_or(file);
    matches!(extension(file), "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx")
        || file.starts_with("node:")
}

pub(super) fn is_source(file: &str) -> bool {
    is_javascript(file) || matches!(extension(file), "php" | "phtml" | "rb" | "erb" | "rake" | "ru")
}

/// The home of a file that is installed, or that comes with the interpreter.
pub(super) fn installed(file: &str) -> Option<Home<'_>> {
    of_node(file).or_else(|| of_ruby(file)).or_else(|| of_php(file))
}

fn of_node(file: &str) -> Option<Home<'_>> {
    if let Some(rest) = after_folder(file, |folder| folder == "node_modules") {
        let count = if rest.starts_with('@') { 2 } else { 1 };
        return Some(Home::library(leading(rest, &SEPARATORS, count)));
    }
    // Before version 16, Node's own files had no scheme.
    let is_old_node = is_javascript(file) && file.starts_with("internal/");
    let scheme = file.split_once(':').map_or("", |(scheme, _)| scheme);
    match scheme {
        "node" => Some(Home::runtime("node")),
        "ext" | "deno" => Some(Home::runtime("deno")),
        "wasm" | "chrome-extension" | "moz-extension" => Some(Home::library(scheme)),
        _ if file == "self-hosted" => Some(Home::BUILT_IN),
        _ if is_old_node => Some(Home::runtime("node")),
        _ if file.starts_with("native ") || file.starts_with("evalmachine.") => {
            Some(Home::BUILT_IN)
        }
        _ => None,
    }
}

fn of_ruby(file: &str) -> Option<Home<'_>> {
    let is_version = |folder: &str| folder.starts_with(|c: char| c.is_ascii_digit());
    if let Some(rest) = after_folder(file, |folder| folder == "gems") {
        let gem = parts(rest).next()?;
        if without_version(gem) != gem || file.contains("bundler") {
            return Some(Home::library(without_version(gem)));
        }
    }
    let is_ruby = |folder: &str| matches!(folder, "ruby" | "site_ruby" | "vendor_ruby");
    let mut rest = parts(after_folder(file, is_ruby)?);
    rest.next().filter(|&folder| is_version(folder))?;
    rest.next().filter(|_| extension(file) == "rb").map(|it| Home::runtime(stem(it)))
}

fn of_php(file: &str) -> Option<Home<'_>> {
    if file == "php:internal" {
        return Some(Home::BUILT_IN);
    }
    let rest = after_folder(file, |folder| folder == "vendor").filter(|_| is_source(file))?;
    // Composer's packages are `vendor/publisher/name`, and its own loader is just above those.
    let is_in_package = extension(file) == "php" && parts(rest).count() > 2;
    Some(Home::library(if is_in_package {
        leading(rest, &SEPARATORS, 2)
    } else {
        stem(leading(rest, &SEPARATORS, 1))
    }))
}

/// The home of a PHP function that is known as `Namespace\Class::method` alone.
pub(super) fn of_php_name(name: &str) -> Option<Home<'_>> {
    let (namespace, _) = name.trim_start_matches('\\').split_once('\\')?;
    if !namespace.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return None;
    }
    let is_library = NAMESPACED_LIBRARIES.contains(namespace);
    Some(if is_library { Home::library(namespace) } else { Home::own(namespace) })
}
