//! Writes a styled call graph in Graphviz's DOT language.
//!
//! [`write_dot`] takes a [`StyledGraph`], whose labels and colours are already decided, and leaves
//! the layout to Graphviz. The work here is quoting, so that Graphviz shows any name as it is.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use pconv_style::{StyledGraph, printable, shorten};

/// Graphviz refuses a quoted string of over 16,384 bytes, and a character may take five.
const MAX_TOOLTIP_LINE: usize = 1_000;
/// The first byte of U+FFFE and U+FFFF in UTF-8.
const LEAD_OF_NONCHARACTERS: u8 = 0xef;

/// Writes the graph, each node followed by its calls.
pub fn write_dot(graph: &StyledGraph, out: &mut dyn Write) -> io::Result<()> {
    let direction = if graph.left_to_right { ", rankdir=LR" } else { "" };
    let style = if graph.nodes.iter().all(|node| node.filled) { "filled" } else { "solid" };
    writeln!(out, "digraph {{\n\ttooltip=\" \"")?;
    writeln!(out, "\tgraph [fontname=Arial, nodesep=0.125, ranksep=0.25{direction}];")?;
    writeln!(out, "\tnode [fontname=Arial, height=0, shape=box, style={style}, width=0];")?;
    writeln!(out, "\tedge [fontname=Arial];")?;
    write_legend(graph, out)?;
    let mut edges = graph.edges.iter().peekable();
    for (index, node) in graph.nodes.iter().enumerate() {
        let tooltip: Vec<String> = (node.tooltip.lines().take(3))
            // Graphviz undoes the escapes of a tooltip twice.
            .map(|line| shorten(&printable(line), MAX_TOOLTIP_LINE).replace('\\', r"\\"))
            .collect();
        let fill =
            node.border.map(|_| format!(", fillcolor=\"{}\"", node.color)).unwrap_or_default();
        writeln!(
            out,
            "\t{} [color=\"{}\", fontcolor=\"{}\", fontsize=\"{}\", label={}, tooltip={}{}];",
            id(&node.id),
            node.border.unwrap_or(node.color),
            node.text_color,
            Size(node.font_size),
            Quoted(&node.lines),
            Quoted(&tooltip),
            fill,
        )?;
        while let Some(edge) = edges.next_if(|edge| edge.from == index) {
            writeln!(
                out,
                "\t{} -> {} [arrowsize=\"{}\", color=\"{}\", fontcolor=\"{}\", \
                 fontsize=\"{}\", label={}, labeldistance=\"{pen}\", penwidth=\"{pen}\"{}];",
                id(&node.id),
                id(&graph.nodes[edge.to].id),
                Size(edge.arrow_size),
                edge.color,
                edge.text_color,
                Size(edge.font_size),
                Quoted(&edge.lines),
                if edge.dashed { ", style=dashed" } else { "" },
                pen = Size(edge.pen_width),
            )?;
        }
    }
    writeln!(out, "}}")
}

/// Writes the caption and the legend as the graph's label, if there is a legend.
fn write_legend(graph: &StyledGraph, out: &mut dyn Write) -> io::Result<()> {
    if graph.legend.is_empty() {
        return Ok(());
    }
    // Graphviz reads backslashes as escapes in HTML labels too.
    let escaped = |text: &str| {
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', "\\\\")
    };
    write!(out, "\tgraph [fontsize=10, labeljust=l, labelloc=t, label=<<table border=\"0\">")?;
    let columns = graph.legend.len();
    for line in &graph.caption {
        write!(out, "<tr><td align=\"left\" colspan=\"{columns}\">{} </td></tr>", escaped(line))?;
    }
    write!(out, "<tr>")?;
    for entry in &graph.legend {
        write!(out, "<td bgcolor=\"{}\">{} </td>", entry.color, escaped(&entry.text))?;
    }
    writeln!(out, "</tr></table>>];")
}

/// A font size, pen width or arrow size.
struct Size(f64);

impl fmt::Display for Size {
    /// Two decimals. `{:.2}` takes a slow path on round numbers, which most sizes are.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hundredths = (self.0 * 100.0).round_ties_even() as u32;
        write!(f, "{}.{:02}", hundredths / 100, hundredths % 100)
    }
}

fn id(id: &String) -> Quoted<'_> {
    Quoted(std::slice::from_ref(id))
}

/// Lines as one quoted string that Graphviz shows as they are.
struct Quoted<'a>(&'a [String]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for (number, line) in self.0.iter().enumerate() {
            if number > 0 {
                f.write_str("\\n")?;
            }
            // With no early exit, this check of the usual case is vectorised.
            let is_special = |byte: u8| matches!(byte, b'"' | b'\\' | b'&' | LEAD_OF_NONCHARACTERS);
            if !line.bytes().fold(false, |any, byte| any | is_special(byte)) {
                f.write_str(line)?;
                continue;
            }
            // Graphviz would copy these into its SVG, where XML forbids them.
            let line = line.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
            let mut rest = line.as_str();
            while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | b'&')) {
                f.write_str(&rest[..at])?;
                f.write_str(match rest.as_bytes()[at] {
                    b'"' => "\\\"",
                    b'\\' => "\\\\",
                    _ if starts_entity(&rest[at + 1..]) => "&amp;",
                    _ => "&",
                })?;
                rest = &rest[at + 1..];
            }
            f.write_str(rest)?;
        }
        f.write_char('"')
    }
}

/// Graphviz expands `&lt;` and the like even in plain strings.
fn starts_entity(after_ampersand: &str) -> bool {
    after_ampersand
        .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
        .starts_with(';')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let lines = [r#"a"b\N"#.to_owned(), "f(T&, &lt;)".to_owned()];
        assert_eq!(Quoted(&lines).to_string(), r#""a\"b\\N\nf(T&, &amp;lt;)""#);
    }
}
