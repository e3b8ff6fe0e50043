//! pstats, collapsed, pprof, speedscope and JSON output for pconv.
