//! The offline HTML explorer of pconv.
