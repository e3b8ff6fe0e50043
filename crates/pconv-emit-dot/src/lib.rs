//! Graphviz DOT output for pconv.
