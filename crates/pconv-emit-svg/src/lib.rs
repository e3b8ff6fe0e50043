//! Call graphs, flame graphs and charts as SVG and PNG for pconv.
