//! Labels, colours and pen widths of pconv's call graphs.
