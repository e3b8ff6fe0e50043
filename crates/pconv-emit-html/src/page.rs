//! The document around every page, and its content security policy.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use pconv_emit_svg::scripts::{Module, bundle};
use pconv_emit_svg::xml::Escaped;
use pconv_report::Level;
use pconv_style::printable;
use sha2::{Digest, Sha256};

const MODULES: &[Module] = pconv_emit_svg::modules!("../page":
    "actions" "activity" "address" "call-tree" "call-tree-rows" "calls" "colors" "columns" "command"
    "details" "dom" "drawing" "explorer" "figures" "filters" "flame" "flame-lanes" "format"
    "frame-picture" "glob" "graph" "grid" "header" "keys" "lanes" "lines" "live" "merged" "painter"
    "pattern" "picked-profile" "pickers" "profile" "range" "report" "samples" "sandwich" "scrolls"
    "search" "selection" "selection-bar" "sight" "slowest" "summary" "summary-lists"
    "summary-report" "switch" "table" "theme" "timeline" "tooltip" "trail" "tree" "tree-view"
    "treemap" "view-command" "views"
);
const BASE_STYLE: &str = include_str!("../page/base.css");
const EXPLORER_STYLE: &str = include_str!("../page/explorer.css");
const TIMELINE_STYLE: &str = include_str!("../page/timeline.css");
const EXPLORER_MARKUP: &str = include_str!("../page/explorer.html");

/// A page that is ready to be written.
#[derive(Clone, Debug, Hash)]
pub struct Page {
    title: String,
    /// The module that the script starts from, and the class of the body.
    kind: &'static str,
    styles: &'static [&'static str],
    body: String,
    /// The items of the list of warnings and notes.
    notices: String,
}

impl Page {
    pub(crate) fn report(title: &str, body: String) -> Self {
        let title = if title.is_empty() { "Report" } else { title }.to_owned();
        Self { title, kind: "report", styles: &[BASE_STYLE], body, notices: String::new() }
    }

    pub(crate) fn explorer(title: &str, mut body: String) -> Self {
        body.insert_str(0, EXPLORER_MARKUP);
        let styles = &[BASE_STYLE, EXPLORER_STYLE, TIMELINE_STYLE];
        Self { title: title.to_owned(), kind: "explorer", styles, body, notices: String::new() }
    }

    /// Puts the command's warnings and notes at the top of the page.
    pub fn with_notices(mut self, notices: &[(Level, String)]) -> Self {
        for (level, text) in notices {
            let level = level.name();
            let text = printable(text);
            self.notices +=
                &format!("<li class=\"{level}\"><b>{level}:</b> {}</li>", Escaped(&text));
        }
        self
    }

    /// Writes the page as a file that loads nothing else.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_document("", "", "", out)
    }

    /// Writes the page for a server. It polls `status` for `{"version": …, "problem": …}`, shows
    /// the problem, and fetches itself anew when the version is no longer this one.
    ///
    /// `successors` has, for some earlier versions, the number here of each of their functions.
    pub fn write_live(
        &self,
        version: &str,
        successors: &BTreeMap<String, Vec<Option<u32>>>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let attribute = format!(" data-version=\"{}\"", Escaped(version));
        let successors = serde_json::to_string(successors)?;
        let element =
            format!("<script id=\"successors\" type=\"application/json\">{successors}</script>\n");
        self.write_document("; connect-src 'self'", &attribute, &element, out)
    }

    fn write_document(
        &self,
        policy: &str,
        attributes: &str,
        more: &str,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Self { title, kind, styles, body, notices } = self;
        // Browsers hash a text after turning its line ends into line feeds.
        let style = styles.concat().replace('\r', "");
        let script = bundle(kind, MODULES);
        let [style_hash, script_hash] =
            [&style, &script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        write!(
            out,
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'; img-src data:; base-uri 'none'; form-action 'none'{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · pconv</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body class="{kind}"{attributes}>
<div id="problem" role="status"></div>
<ul id="notices">{notices}</ul>
{body}{more}<script type="module">{script}</script>
</body>
</html>
"#,
            title = Escaped(&printable(title)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_is_listed_and_used() {
        let scripts = bundle("explorer", MODULES) + &bundle("report", MODULES);
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/page")).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().unwrap() == "js" && !path.ends_with("types.js") {
                let source = std::fs::read_to_string(&path).unwrap();
                assert!(scripts.contains(source.lines().next().unwrap()), "{}", path.display());
            }
        }
        assert!(!scripts.contains("\nimport ") && !scripts.contains("</script"));
    }
}
