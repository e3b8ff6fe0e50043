//! Run records for pconv: state logs, node timings and resource use.
