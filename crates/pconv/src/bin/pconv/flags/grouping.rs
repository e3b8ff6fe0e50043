//! The values of `--group-by`.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pconv::GroupBy;

const NAMES: [&str; 7] = ["function", "line", "file", "object", "package", "thread", "label:KEY"];

/// What costs are added up by.
#[derive(Clone, Debug)]
pub(super) enum Grouping {
    Function,
    By(GroupBy),
    Label(String),
}

#[derive(Clone)]
pub(super) struct GroupingParser;

impl TypedValueParser for GroupingParser {
    type Value = Grouping;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Grouping, clap::Error> {
        let key = value.to_str().and_then(|text| text.strip_prefix("label:"));
        if let Some(key) = key.filter(|key| !key.is_empty()) {
            return Ok(Grouping::Label(key.to_owned()));
        }
        let group = match &*PossibleValuesParser::new(NAMES).parse_ref(command, flag, value)? {
            "line" => GroupBy::Line,
            "file" => GroupBy::File,
            "object" => GroupBy::Object,
            "package" => GroupBy::Package,
            "thread" => GroupBy::Thread,
            _ => return Ok(Grouping::Function),
        };
        Ok(Grouping::By(group))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(NAMES.into_iter().map(PossibleValue::new)))
    }
}
