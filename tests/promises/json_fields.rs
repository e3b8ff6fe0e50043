//! The fields of the release's JSON, and their types.

use serde_json::Value;

use super::released_lines;
use crate::support::{fixture, pconv};

/// Lists what `shape` has and `values`, which all stand at `path`, lack.
fn find_missing(shape: &Value, values: &[&Value], path: &str, missing: &mut Vec<String>) {
    let has = |is_of_type: fn(&Value) -> bool| values.iter().copied().any(is_of_type);
    let is_there = match shape {
        Value::Object(fields) => {
            for (name, shape) in fields {
                let inner: Vec<&Value> = values.iter().filter_map(|it| it.get(name)).collect();
                find_missing(shape, &inner, &format!("{path}.{name}"), missing);
            }
            has(Value::is_object)
        }
        Value::Array(element) => {
            let inner: Vec<&Value> =
                values.iter().filter_map(|it| it.as_array()).flatten().collect();
            if let Some(shape) = element.first() {
                find_missing(shape, &inner, &format!("{path}[]"), missing);
            }
            has(Value::is_array)
        }
        _ if shape == "number" => has(Value::is_number),
        _ if shape == "string" => has(Value::is_string),
        _ if shape == "boolean" => has(Value::is_boolean),
        _ => !values.is_empty(),
    };
    if !is_there {
        missing.push(path.to_owned());
    }
}

#[test]
fn every_field_is_still_there() {
    for pair in released_lines("json-fields.txt").chunks(2) {
        let run = pconv().within(&fixture("")).words(&pair[0]).words("-t json").run();
        assert!(matches!(run.code, Some(0 | 3)), "{}: {}", pair[0], run.stderr);
        let mut missing = Vec::new();
        find_missing(&serde_json::from_str(&pair[1]).unwrap(), &[&run.json()], "", &mut missing);
        assert!(missing.is_empty(), "{} lacks {missing:?}", pair[0]);
    }
}
