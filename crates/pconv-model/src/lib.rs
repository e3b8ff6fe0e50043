//! The profile model behind pconv: costs, totals, merging, filters and call graphs.
