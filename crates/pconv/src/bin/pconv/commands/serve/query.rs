//! What a request asks for: a format, and the filters of the page's Focus, Ignore and Hide.

use pconv::Format;

/// The most patterns in one request, and the most bytes of each. A pattern is tried on every
/// function, so these bound the work that a request can cause.
const MOST_PATTERNS: usize = 32;
const LONGEST_PATTERN: usize = 1000;

/// The query of a request for `/`. Its patterns are only ever matched against names.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Query {
    /// HTML or JSON.
    pub(super) format: Format,
    pub(super) focus: Vec<String>,
    pub(super) ignore: Vec<String>,
    pub(super) hide: Vec<String>,
}

impl Query {
    /// Reads what follows the `?` of an address. Unknown keys are passed over.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut query =
            Self { format: Format::Html, focus: Vec::new(), ignore: Vec::new(), hide: Vec::new() };
        for (key, value) in form_urlencoded::parse(text.as_bytes()) {
            match (&*key, &*value) {
                ("format", "html") => query.format = Format::Html,
                ("format", "json") => query.format = Format::Json,
                ("format", _) => return Err("the format must be html or json".to_owned()),
                ("focus", _) => query.focus.push(value.into_owned()),
                ("ignore", _) => query.ignore.push(value.into_owned()),
                ("hide", _) => query.hide.push(value.into_owned()),
                _ => {}
            }
        }
        if query.patterns().count() > MOST_PATTERNS {
            return Err(format!("there may be at most {MOST_PATTERNS} filters"));
        }
        if query.patterns().any(|pattern| pattern.len() > LONGEST_PATTERN) {
            return Err(format!("a pattern may have at most {LONGEST_PATTERN} bytes"));
        }
        Ok(query)
    }

    pub(super) fn has_filters(&self) -> bool {
        self.patterns().next().is_some()
    }

    fn patterns(&self) -> impl Iterator<Item = &String> {
        self.focus.iter().chain(&self.ignore).chain(&self.hide)
    }
}
