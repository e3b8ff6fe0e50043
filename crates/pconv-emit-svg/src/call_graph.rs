//! The call graph as SVG.
//!
//! It has Graphviz's structure, so that scripts work on both: a `<g class="node">` or
//! `<g class="edge">` for each box and arrow, with a `<title>` of `a` or `a->b`, and absolute
//! coordinates in one system. The groups' ids, such as `node3` and `edge7`, hold their indexes in
//! the [`StyledGraph`].

use std::fmt::{self, Display, Formatter};

pub use pconv_layout::Effort;
pub use pconv_layout::Error;
use pconv_layout::{Direction, Drawing, Edge, Node, Point, Rect, Route, Size};
use pconv_model::{Attribution, Outline};
use pconv_style::{Color, OverviewStyle, StyledEdge, StyledGraph, StyledNode};

use crate::font::{self, Font};
use crate::xml::{Escaped, Number};

const MARGIN: f64 = 10.0;
const BOX_PADDING: Size = Size { width: 8.0, height: 4.5 };
const CORNER_RADIUS: f64 = 3.0;
/// Thinner lines fade away on a screen.
const LEAST_PEN_WIDTH: f64 = 0.7;
/// Half the width of an arrowhead, as a share of its length.
const ARROW_SPREAD: f64 = 0.38;

const CAPTION_COLOR: Color = Color(0x44, 0x44, 0x44);
const CAPTION_SIZE: f64 = 10.0;
const CAPTION_LINE_HEIGHT: f64 = 14.0;
/// A caption widens a narrow picture up to this, and is cut short beyond.
const CAPTION_WIDTH: f64 = 1000.0;

const LEGEND_LINE_HEIGHT: f64 = 18.0;
const SWATCH: f64 = 11.0;

/// The room that an overview has, so that it can be read on one screen without zooming.
const SCREEN: Size = Size { width: 1400.0, height: 1200.0 };
/// The rows of an overview that is too wide are wrapped at these, in turn. Arrows need the rest.
const ROW_WIDTHS: [f64; 3] = [1150.0, 950.0, 750.0];

/// Lays out `graph` and draws it as a whole SVG document, with no XML declaration.
pub fn render(graph: &StyledGraph, effort: Effort) -> Result<String, Error> {
    Ok(Picture::new(graph, effort)?.to_string())
}

/// The overview of a profile, cut down to what fits a screen.
pub fn overview(attribution: &Attribution<'_>, title: &str) -> Result<StyledGraph, Error> {
    let style = OverviewStyle::new(attribution, title);
    fit(&mut Outline::choose(attribution), |outline| style.apply(&outline.overview()))
}

/// Shrinks an outline until its picture fits a screen, and gives the graph that `style` made of it.
pub fn fit<'a>(
    outline: &mut Outline<'a>,
    mut style: impl FnMut(&Outline<'a>) -> StyledGraph,
) -> Result<StyledGraph, Error> {
    loop {
        let mut graph = style(outline);
        let mut size = Picture::new(&graph, Effort::Full)?.size;
        for row_width in ROW_WIDTHS {
            if size.width > SCREEN.width && size.height <= SCREEN.height {
                graph.row_width = Some(row_width);
                size = Picture::new(&graph, Effort::Full)?.size;
            }
        }
        if (size.width <= SCREEN.width && size.height <= SCREEN.height) || !outline.shrink() {
            return Ok(graph);
        }
    }
}

fn measure_node(node: &StyledNode) -> Node {
    let text = Label::of_node(node).size();
    // With even sides, a box that is centred on the grid has its borders on it too.
    let padded = |length: f64, padding: f64| 2.0 * (length / 2.0 + padding).round();
    let size = Size {
        width: padded(text.width, BOX_PADDING.width),
        height: padded(text.height, BOX_PADDING.height),
    };
    Node { size, weight: node.weight, root: node.root }
}

fn measure_edge(edge: &StyledEdge) -> Edge {
    let label = Label::of_edge(edge).size();
    Edge { from: edge.from, to: edge.to, weight: edge.weight, label, arrow: arrow_length(edge) }
}

/// Larger than Graphviz's on the thinnest and thickest lines, where its heads can hardly be seen.
fn arrow_length(edge: &StyledEdge) -> f64 {
    (3.0 + 8.0 * edge.arrow_size).max(2.6 * edge.pen_width)
}

/// Centred lines of text.
struct Label<'a> {
    lines: &'a [String],
    font_size: f64,
    color: Color,
    has_heading: bool,
}

impl<'a> Label<'a> {
    const LINE_HEIGHT: f64 = 1.22;

    /// The style's sizes are for Arial. Our font is as large and wide at about nine tenths of them.
    fn of_node(node: &'a StyledNode) -> Self {
        Self {
            lines: &node.lines,
            font_size: 0.92 * node.font_size,
            color: node.text_color,
            has_heading: node.has_heading,
        }
    }

    fn of_edge(edge: &'a StyledEdge) -> Self {
        Self {
            lines: &edge.lines,
            font_size: 0.85 * edge.font_size,
            color: edge.text_color,
            has_heading: false,
        }
    }

    fn font(&self, line_number: usize) -> Font {
        if self.has_heading && line_number == 0 { Font::Bold } else { Font::Regular }
    }

    fn size(&self) -> Size {
        let lines = self.lines.iter().enumerate();
        let widths = lines.map(|(number, line)| self.font(number).width(line, self.font_size));
        let height = self.lines.len() as f64 * Self::LINE_HEIGHT * self.font_size;
        Size { width: widths.fold(0.0, f64::max), height }
    }

    fn write(&self, out: &mut Formatter<'_>, centre: Point) -> fmt::Result {
        let first =
            font::BASELINE_BELOW_MIDDLE - Self::LINE_HEIGHT * (self.lines.len() as f64 - 1.0) / 2.0;
        for (number, line) in self.lines.iter().enumerate() {
            let y = centre.y + (first + Self::LINE_HEIGHT * number as f64) * self.font_size;
            let (x, y, size) = (Number(centre.x), Number(y), Number(self.font_size));
            let color = self.color;
            let line = Escaped(line);
            let weight = font_weight(self.font(number));
            write!(
                out,
                r#"<text x="{x}" y="{y}" font-size="{size}" fill="{color}"{weight}>{line}</text>"#
            )?;
        }
        Ok(())
    }
}

struct Picture<'a> {
    graph: &'a StyledGraph,
    drawing: Drawing,
    /// The top left corner of each entry's swatch.
    legend: Vec<Point>,
    size: Size,
}

impl<'a> Picture<'a> {
    /// Lays out the graph, and centres it under the caption and the legend.
    fn new(graph: &'a StyledGraph, effort: Effort) -> Result<Self, Error> {
        let nodes: Vec<Node> = graph.nodes.iter().map(measure_node).collect();
        let edges: Vec<Edge> = graph.edges.iter().map(measure_edge).collect();
        let direction =
            if graph.left_to_right { Direction::LeftToRight } else { Direction::TopToBottom };
        let mut drawing = pconv_layout::layout(&nodes, &edges, direction, graph.row_width, effort)?;

        let caption_lines = graph.caption.iter().enumerate();
        let caption_width = caption_lines
            .map(|(number, line)| caption_font(number).width(line, CAPTION_SIZE))
            .fold(0.0, f64::max);
        let width = drawing.size.width.max(caption_width.min(CAPTION_WIDTH).ceil());
        let mut top = match graph.caption.len() {
            0 => MARGIN,
            lines => 2.0 * MARGIN + CAPTION_LINE_HEIGHT * lines as f64,
        };
        let legend = place_legend(graph, top - MARGIN / 2.0, width);
        if let Some(last) = legend.last() {
            top = last.y + SWATCH + 1.5 * MARGIN;
        }
        drawing
            .translate(Point { x: MARGIN + ((width - drawing.size.width) / 2.0).floor(), y: top });
        let size = Size { width: width + 2.0 * MARGIN, height: top + drawing.size.height + MARGIN };
        Ok(Self { graph, drawing, legend, size })
    }

    fn write_caption(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, r#"<g class="caption" font-size="{CAPTION_SIZE}" fill="{CAPTION_COLOR}">"#)?;
        for (number, line) in self.graph.caption.iter().enumerate() {
            let font = caption_font(number);
            let weight = font_weight(font);
            let y = MARGIN + CAPTION_SIZE + CAPTION_LINE_HEIGHT * number as f64;
            let line = font.truncate(line, CAPTION_SIZE, self.size.width - MARGIN);
            write!(out, r#"<text x="{MARGIN}" y="{y}"{weight}>{}</text>"#, Escaped(&line))?;
        }
        writeln!(out, "</g>")
    }

    fn write_legend(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.legend.is_empty() {
            return Ok(());
        }
        write!(out, r#"<g class="legend" font-size="{CAPTION_SIZE}">"#)?;
        for (entry, corner) in self.graph.legend.iter().zip(&self.legend) {
            let [x, y] = [corner.x, corner.y].map(Number);
            let color = entry.color;
            write!(out, r#"<rect x="{x}" y="{y}" width="{SWATCH}" height="{SWATCH}" rx="2""#)?;
            write!(out, r#" fill="{color}"/>"#)?;
            let [x, y] = [corner.x + 1.4 * SWATCH, corner.y + SWATCH - 2.0].map(Number);
            let text = Escaped(&entry.text);
            write!(out, r#"<text x="{x}" y="{y}" fill="{CAPTION_COLOR}">{text}</text>"#)?;
        }
        writeln!(out, "</g>")
    }

    fn write_edge(&self, out: &mut Formatter<'_>, index: usize, route: &Route) -> fmt::Result {
        let edge = &self.graph.edges[index];
        let [from, to] = [edge.from, edge.to].map(|node| Escaped(&self.graph.nodes[node].id));
        write!(out, r#"<g id="edge{index}" class="edge"><title>{from}-&gt;{to}</title>"#)?;

        // The line runs a little into its head, so that no seam shows.
        let base = route.arrow_base();
        let color = edge.color;
        write!(out, r#"<path d="M{}"#, At(route.start))?;
        for piece in &route.pieces {
            match piece.control {
                Some(control) => write!(out, "Q{} {}", At(control), At(piece.end))?,
                None => write!(out, "L{}", At(piece.end))?,
            }
        }
        let end = base.towards(route.tip, 0.1);
        let pen = edge.pen_width.max(LEAST_PEN_WIDTH);
        let dashes = if edge.dashed { r#" stroke-dasharray="5,3""# } else { "" };
        write!(
            out,
            r#"L{}" fill="none" stroke="{color}" stroke-width="{}"{dashes}/>"#,
            At(end),
            Number(pen)
        )?;

        let along = route.tip - base;
        let across = Point { x: -along.y, y: along.x } * ARROW_SPREAD;
        let [left, tip, right] = [base + across, route.tip, base - across].map(At);
        write!(out, r#"<polygon points="{left} {tip} {right}" fill="{color}"/>"#)?;
        Label::of_edge(edge).write(out, route.label.centre)?;
        writeln!(out, "</g>")
    }

    fn write_node(&self, out: &mut Formatter<'_>, index: usize, place: Rect) -> fmt::Result {
        let node = &self.graph.nodes[index];
        // Viewers show the innermost title, which leaves the outer one free for the id.
        let (id, tooltip) = (Escaped(&node.id), Escaped(&node.tooltip));
        write!(out, r#"<g id="node{index}" class="node"><title>{id}</title>"#)?;
        write!(out, "<g><title>{tooltip}</title>")?;
        let [x, y, width, height] =
            [place.min().x, place.min().y, place.size.width, place.size.height].map(Number);
        write!(
            out,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{CORNER_RADIUS}""#
        )?;
        let mut label = Label::of_node(node);
        let Color(red, green, blue) = node.color;
        if let Some(border) = node.border {
            write!(out, r#" fill="{}" stroke="{border}"/>"#, node.color)?;
        } else if node.filled && red > 200 && green.max(blue) < 90 {
            // Black on bright red has contrast enough by the formula, and is still hard to read.
            label.color = Color::WHITE;
            write!(out, r#" fill="{}"/>"#, node.color.readable_on_white())?;
        } else if node.filled {
            write!(out, r#" fill="{}"/>"#, node.color)?;
        } else {
            write!(out, r#" fill="{}" stroke="{}"/>"#, Color::WHITE, node.color)?;
        }
        label.write(out, place.centre)?;
        writeln!(out, "</g></g>")
    }
}

impl Display for Picture<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (width, height) = (Number(self.size.width), Number(self.size.height));
        write!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt""#
        )?;
        writeln!(out, r#" viewBox="0 0 {width} {height}" font-family="{}">"#, font::FAMILY)?;
        writeln!(out, r#"<rect width="{width}" height="{height}" fill="{}"/>"#, Color::WHITE)?;
        self.write_caption(out)?;
        self.write_legend(out)?;
        writeln!(out, r#"<g class="graph" text-anchor="middle">"#)?;
        // Hot edges come last, so that they lie on top.
        let mut edges: Vec<usize> = (0..self.graph.edges.len()).collect();
        edges.sort_by(|&a, &b| self.graph.edges[a].weight.total_cmp(&self.graph.edges[b].weight));
        for index in edges {
            self.write_edge(out, index, &self.drawing.edges[index])?;
        }
        for (index, &place) in self.drawing.nodes.iter().enumerate() {
            self.write_node(out, index, place)?;
        }
        writeln!(out, "</g>\n</svg>")
    }
}

/// Sets the entries side by side from `top`, in as many lines of `width` as they need.
fn place_legend(graph: &StyledGraph, top: f64, width: f64) -> Vec<Point> {
    let mut corners = Vec::new();
    let mut next = Point { x: MARGIN, y: top };
    for entry in &graph.legend {
        let length = 1.4 * SWATCH + Font::Regular.width(&entry.text, CAPTION_SIZE);
        if next.x > MARGIN && next.x + length > MARGIN + width {
            next = Point { x: MARGIN, y: next.y + LEGEND_LINE_HEIGHT };
        }
        corners.push(next);
        next.x += (length + 1.4 * MARGIN).round();
    }
    corners
}

fn font_weight(font: Font) -> &'static str {
    if font == Font::Bold { r#" font-weight="bold""# } else { "" }
}

fn caption_font(line_number: usize) -> Font {
    if line_number == 0 { Font::Bold } else { Font::Regular }
}

struct At(Point);

impl Display for At {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Number(self.0.x).fmt(out)?;
        out.write_str(",")?;
        Number(self.0.y).fmt(out)
    }
}
