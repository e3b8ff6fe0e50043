use super::*;

const HOSTILE: &str = "<b>&\"x\"</text>";

fn texts(chart: &Chart) -> Vec<String> {
    let svg = chart.to_svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().to_owned()).collect()
}

/// The `attribute` of each rectangle that has a tooltip.
fn rect_sizes(chart: &Chart, attribute: &str) -> Vec<f64> {
    let svg = chart.to_svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let rects =
        document.descendants().filter(|node| node.has_tag_name("rect") && node.has_children());
    rects.map(|node| node.attribute(attribute).unwrap().parse().unwrap()).collect()
}

fn every_kind(name: &str, values: &[f64]) -> [Chart; 4] {
    let time = || Axis::seconds("Time");
    let colour = palette::series(0);
    let points = || values.iter().map(|&value| (value, value));
    let layer = Layer { name: name.to_owned(), colour, values: values.to_vec() };
    let line = LineChart::new(name, time(), Axis::unit("Memory", "MB"))
        .series(Series::steps(name, points()))
        .series(Series::line(name, points()).with_markers())
        .stacked(values.to_vec(), vec![layer]);
    let mut bars = BarChart::new(name, time());
    values.iter().for_each(|&value| bars.bar(name, value, name.to_owned(), (name, colour)));
    let spans = values.iter().map(|&end| Span { start: 0.0, end, category: 0 }).collect();
    let row = GanttRow { label: name.to_owned(), spans, failed_at: None };
    let gantt = Gantt::new(name, time(), vec![(name.to_owned(), colour)], vec![row]);
    [
        line.draw(Size::Wide),
        bars.draw(Size::Wide),
        Histogram::new(name, time(), name, values).draw(Size::Wide),
        gantt.draw(Size::Wide),
    ]
}

#[test]
fn every_chart_has_a_title_a_unit_and_a_legend_as_text() {
    for chart in every_kind(HOSTILE, &[1.0, 2.0, 4.0]) {
        let texts = texts(&chart);
        assert_eq!(texts[0], HOSTILE);
        assert_eq!(texts[texts.len() - 1], HOSTILE);
        assert!(texts.contains(&"Time (s)".to_owned()), "{texts:?}");
    }
}

#[test]
fn odd_values_still_give_a_picture() {
    let odd: [&[f64]; 6] = [
        &[],
        &[0.0],
        &[3.0, 3.0],
        &[f64::NAN, f64::INFINITY],
        &[-f64::MAX, f64::MAX],
        &[5e-324, 1e300],
    ];
    for values in odd {
        assert_eq!(texts(&Chart::stack(every_kind("odd", values)))[0], "odd");
    }
}

#[test]
fn bars_are_in_proportion() {
    let [_, bars, ..] = every_kind("a", &[1.0, 4.0]);
    let widths = rect_sizes(&bars, "width");
    assert!((widths[1] / widths[0] - 4.0).abs() < 0.01, "{widths:?}");
}

#[test]
fn a_histogram_counts_and_shows_a_lone_outlier() {
    let mut values = [vec![1e-5; 20_000], vec![1e-4; 10_000]].concat();
    values.push(1.0);
    let chart = Histogram::new("", Axis::seconds("Time"), "Cycles", &values).draw(Size::Wide);
    assert_eq!(rect_sizes(&chart, "height"), [280.0, 140.0, 2.0]);
    assert!(texts(&chart).contains(&"Time (log scale)".to_owned()));
}

#[test]
fn a_long_line_is_thinned() {
    let points = (0..200_000).map(|x| (f64::from(x), f64::from(x % 7)));
    let chart = LineChart::new("", Axis::count("x"), Axis::count("y"));
    assert!(chart.series(Series::line("saw", points)).draw(Size::Wide).to_svg().len() < 100_000);
}

#[test]
fn many_names_are_thinned_and_the_last_stays() {
    let names = Axis::named("Run", (0..500).map(|run| format!("run-{run}")));
    let texts = texts(&LineChart::new("", names, Axis::count("y")).draw(Size::Wide));
    assert!(texts.contains(&"run-499".to_owned()) && texts.len() < 60, "{texts:?}");
}

#[test]
fn a_crowded_gantt_chart_keeps_its_longest_row() {
    let row = |index| {
        let end = if index == 1234 { 100.0 } else { 1.0 };
        GanttRow {
            label: format!("t{index}"),
            spans: vec![Span { start: 0.0, end, category: 0 }],
            failed_at: None,
        }
    };
    let categories = vec![("run".to_owned(), palette::series(0))];
    let chart = Gantt::new("", Axis::seconds("Time"), categories, (0..5000).map(row).collect())
        .draw(Size::Wide);
    assert!(chart.height < 900.0);
    assert!(chart.to_svg().contains("t1234, run: 100 s"));
}
