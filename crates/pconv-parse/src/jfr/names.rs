//! The names of Java's classes and methods, and of the native functions among them.

use pconv_model::{FunctionId, Identity, SymbolTable};

use super::chunk::Value;
use crate::native::UNKNOWN;

/// The descriptors that async-profiler makes up for native functions.
const NATIVE: &str = "()L;";
const KERNEL: &str = "(Lk;)L;";

/// The function of a method. `None` for the glue that the JVM generates for lambdas and method
/// handles, which Java's own stack traces hide too, and whose names change from run to run.
pub(super) fn function(method: Option<Value<'_>>, symbols: &mut SymbolTable) -> Option<FunctionId> {
    let Some(method) = method else { return Some(symbols.add_identity(Identity::named(UNKNOWN))) };
    let class = method.get("type").and_then(|class| class.text("name")).unwrap_or_default();
    let name = method.text("name").unwrap_or(UNKNOWN.into());
    // async-profiler marks no method as hidden.
    if method.is("hidden") || class.contains("$$Lambda") || class.contains("/LambdaForm$") {
        return None;
    }
    let descriptor = method.text("descriptor").unwrap_or_default();
    let (qualified, file);
    let identity = if descriptor == KERNEL {
        Identity { object: Some("[kernel.kallsyms]"), ..Identity::named(&name) }
    } else if class.is_empty() {
        Identity::named(&name)
    } else if descriptor == NATIVE && !name.is_empty() {
        // What stands for the class is the library.
        Identity { object: Some(&class), ..Identity::named(&name) }
    } else {
        let dot = if name.is_empty() { "" } else { "." };
        qualified = format!("{}{dot}{name}", class_name(&class));
        file = source_file(&class).filter(|_| !name.is_empty());
        Identity { file: file.as_deref(), ..Identity::named(&qualified) }
    };
    Some(symbols.add_identity(identity))
}

/// The file that a class is in by Java's rules, below its folder of packages. JFR records none.
fn source_file(class: &str) -> Option<String> {
    // Generated classes have no file, and Scala's and Clojure's are not named after theirs.
    let is_generated = class.contains("$$") || class.contains("0x") || class.contains("/$");
    let is_other_language =
        class.ends_with('$') || class.starts_with("scala/") || class.starts_with("clojure/");
    let outer = class.split('$').next().filter(|outer| !outer.is_empty())?;
    if is_generated || is_other_language {
        return None;
    }
    // Kotlin puts the functions of `Cart.kt` that are in no class into `CartKt`.
    Some(match outer.strip_suffix("Kt") {
        Some(stem) => format!("{stem}.kt"),
        None if outer.starts_with("kotlin") => format!("{outer}.kt"),
        None => format!("{outer}.java"),
    })
}

/// A class as source code spells it, without the address that a generated one has in its name.
pub(super) fn class_name(internal: &str) -> String {
    let element = internal.trim_start_matches('[');
    let dimensions = internal.len() - element.len();
    let element = match element {
        _ if dimensions == 0 => element,
        "B" => "byte",
        "C" => "char",
        "D" => "double",
        "F" => "float",
        "I" => "int",
        "J" => "long",
        "S" => "short",
        "Z" => "boolean",
        _ => element.strip_prefix('L').unwrap_or(element).trim_end_matches(';'),
    };
    let address = ["+0x", "/0x", ".0x"].iter().find_map(|mark| element.find(mark));
    element[..address.unwrap_or(element.len())].replace('/', ".") + &"[]".repeat(dimensions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_in_the_file_of_its_outermost_class() {
        assert_eq!(source_file("java/util/Map$Entry").unwrap(), "java/util/Map.java");
        assert_eq!(source_file("shop/CartKt$total$1").unwrap(), "shop/Cart.kt");
        for class in ["jdk/proxy1/$Proxy4", "shop/Cart$$EnhancerByCGLIB$$1f", "shop/Main$", "$1"] {
            assert_eq!(source_file(class), None, "{class}");
        }
    }

    #[test]
    fn classes_are_spelled_as_in_source() {
        assert_eq!(class_name("java/util/Map$Entry"), "java.util.Map$Entry");
        assert_eq!(class_name("[[B"), "byte[][]");
        assert_eq!(class_name("[Ljava/lang/Object;"), "java.lang.Object[]");
        assert_eq!(class_name("B"), "B");
        assert_eq!(class_name("a/Proxy+0x00007f41c8009800/898406901"), "a.Proxy");
    }
}
