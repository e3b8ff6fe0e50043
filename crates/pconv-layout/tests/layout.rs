//! What holds for the layout of any graph, and how simple graphs must look.

use fastrand::Rng;
use pconv_layout::{
    Direction, Drawing, Edge, Effort, Error, MAX_NODES, Node, Point, Rect, Route, Size, layout,
};

const ARROW: f64 = 6.0;

fn node(width: f64, height: f64) -> Node {
    Node { size: Size { width, height }, weight: 0.01, root: false }
}

fn edge(from: usize, to: usize) -> Edge {
    Edge { from, to, weight: 0.01, label: Size { width: 34.0, height: 21.0 }, arrow: ARROW }
}

fn draw(nodes: usize, edges: &[Edge]) -> Drawing {
    layout(&vec![node(90.0, 54.0); nodes], edges, Direction::TopToBottom, None, Effort::Full)
        .unwrap()
}

fn random_graph(random: &mut Rng) -> (Vec<Node>, Vec<Edge>) {
    let count = random.usize(1..40);
    let mut length = |range| f64::from(random.u32(range));
    let nodes = (0..count).map(|_| node(length(24..300), length(20..90))).collect();
    let edges = (0..random.usize(..3 * count))
        .map(|_| {
            let plain = edge(random.usize(..count), random.usize(..count));
            let label = if random.u8(..8) == 0 { Size::default() } else { plain.label };
            Edge { weight: random.f64().powi(4), label, ..plain }
        })
        .collect();
    (nodes, edges)
}

/// Points along a route, about a point apart.
fn trace(route: &Route) -> Vec<Point> {
    let mut points = vec![route.start];
    for piece in &route.pieces {
        let from = points[points.len() - 1];
        let control = piece.control.unwrap_or(from.towards(piece.end, 0.5));
        let steps = (piece.end - from).length().ceil().max(1.0);
        points.extend((1..=steps as u32).map(|step| {
            let t = f64::from(step) / steps;
            from.towards(control, t).towards(control.towards(piece.end, t), t)
        }));
    }
    points
}

/// How deep `point` lies in `rect`; negative outside.
fn depth(rect: Rect, point: Point) -> f64 {
    let offset = point - rect.centre;
    (rect.size.width / 2.0 - offset.x.abs()).min(rect.size.height / 2.0 - offset.y.abs())
}

fn overlap(a: Rect, b: Rect) -> bool {
    let size = Size { width: a.size.width + b.size.width, height: a.size.height + b.size.height };
    depth(Rect { size, ..a }, b.centre) > 0.0
}

#[test]
fn random_graphs_are_drawn_without_collisions() {
    for seed in 0..120 {
        let (nodes, edges) = random_graph(&mut Rng::with_seed(seed));
        let direction = [Direction::TopToBottom, Direction::LeftToRight][seed as usize % 2];
        let drawing = layout(&nodes, &edges, direction, None, Effort::Full).unwrap();
        let frame = Rect {
            centre: Point { x: drawing.size.width, y: drawing.size.height } * 0.5,
            size: drawing.size,
        };
        let labels = drawing.edges.iter().map(|route| route.label).filter(|l| l.size.width > 0.0);
        let boxes: Vec<Rect> = drawing.nodes.iter().copied().chain(labels).collect();
        for (index, &rect) in boxes.iter().enumerate() {
            assert!(!boxes[..index].iter().any(|&other| overlap(rect, other)), "seed {seed}");
            assert!(depth(frame, rect.min()).min(depth(frame, rect.max())) > -1e-6, "seed {seed}");
        }
        for (edge, route) in edges.iter().zip(&drawing.edges) {
            assert!(depth(drawing.nodes[edge.from], route.start).abs() < 1e-6, "seed {seed}");
            assert!(depth(drawing.nodes[edge.to], route.tip).abs() < 1e-6, "seed {seed}");
            assert!(((route.tip - route.arrow_base()).length() - ARROW).abs() < 0.1, "seed {seed}");
            let points = trace(route);
            for &point in &points {
                assert!(drawing.nodes.iter().all(|&n| depth(n, point) < 1e-6), "seed {seed}");
                assert!(depth(frame, point) > -1e-6, "seed {seed}");
            }
            let nearest = points.iter().map(|&p| -depth(route.label, p)).fold(f64::MAX, f64::min);
            assert!(nearest < 8.0, "seed {seed}: a label is {nearest} from its edge");
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (nodes, edges) = random_graph(&mut Rng::with_seed(3));
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| layout(&nodes, &edges, Direction::TopToBottom, None, Effort::Full).unwrap())
    });
    assert_eq!(one, five);
}

#[test]
fn a_parent_stands_over_the_middle_of_its_children() {
    for children in 1..8 {
        let edges: Vec<Edge> = (1..=children).map(|child| edge(0, child)).collect();
        let drawing = draw(children + 1, &edges);
        let mean = drawing.nodes[1..].iter().map(|n| n.centre.x).sum::<f64>() / children as f64;
        assert!((drawing.nodes[0].centre.x - mean).abs() <= 1.0, "{children} children");

        let mut ports: Vec<f64> = drawing.edges.iter().map(|route| route.start.x).collect();
        ports.sort_by(f64::total_cmp);
        assert!(ports.windows(2).all(|pair| pair[1] - pair[0] > 6.0), "{ports:?}");
    }
}

#[test]
fn the_hot_path_is_straight() {
    let hot = (0..4).map(|from| Edge { weight: 0.8, ..edge(from, from + 1) });
    let cold = (5..13).map(|to| edge(to % 4, to));
    let drawing = draw(13, &hot.chain(cold).collect::<Vec<_>>());
    assert!(drawing.nodes[..5].iter().all(|node| node.centre.x == drawing.nodes[0].centre.x));
}

#[test]
fn a_cycle_is_drawn_from_its_root_on() {
    let mut nodes = [node(90.0, 54.0); 3];
    nodes[1].root = true;
    let edges = [edge(0, 1), edge(1, 2), edge(2, 0)];
    let down = layout(&nodes, &edges, Direction::TopToBottom, None, Effort::Full).unwrap().nodes;
    assert!(down[1].max().y < down[2].min().y && down[2].max().y < down[0].min().y);
    let across = layout(&nodes, &edges, Direction::LeftToRight, None, Effort::Full).unwrap().nodes;
    assert!(across[1].max().x < across[2].min().x && across[2].max().x < across[0].min().x);
}

#[test]
fn long_chains_and_wide_stars_are_laid_out() {
    let chain = draw(5_000, &(1..5_000).map(|to| edge(to - 1, to)).collect::<Vec<_>>());
    assert!(chain.nodes.iter().all(|node| node.centre.x == chain.nodes[0].centre.x));
    let star = draw(5_000, &(1..5_000).map(|to| edge(0, to)).collect::<Vec<_>>());
    assert!(star.size.width < 5_000.0 * 110.0);
}

#[test]
fn empty_and_absurd_graphs_are_drawn() {
    assert_eq!(draw(0, &[]), Drawing::default());
    assert_eq!(draw(1, &[]).size, Size { width: 90.0, height: 54.0 });
    for bad in [f64::NAN, f64::INFINITY, -1.0, 0.0] {
        let size = Size { width: bad, height: bad };
        let nodes = [Node { size, weight: bad, root: false }; 3];
        let edges = [(0, 1), (1, 0), (0, 2), (1, 2), (2, 2)].map(|(from, to)| Edge {
            from,
            to,
            weight: bad,
            label: size,
            arrow: bad,
        });
        let drawing = format!(
            "{:?}",
            layout(&nodes, &edges, Direction::TopToBottom, None, Effort::Full).unwrap()
        );
        assert!(!drawing.contains("NaN") && !drawing.contains("inf"), "{drawing}");
    }
}

#[test]
fn graphs_past_the_limits_are_refused() {
    let refusal = |nodes, edges: &[Edge]| {
        layout(&vec![node(90.0, 54.0); nodes], edges, Direction::TopToBottom, None, Effort::Full)
            .unwrap_err()
    };
    assert_eq!(refusal(1, &[edge(0, 1)]), Error::UnknownNode(0));
    assert_eq!(refusal(MAX_NODES + 1, &[]), Error::TooLarge { nodes: MAX_NODES + 1, edges: 0 });
    // Node `n` of the chain is `n` ranks below the first, so that edge passes `n - 1`.
    let edges: Vec<Edge> = (1..=2_000).flat_map(|to| [edge(to - 1, to), edge(0, to)]).collect();
    assert_eq!(refusal(2_001, &edges), Error::TooTangled { passages: 2_000 * 1_999 / 2 });
}
