//! Tables as text, Markdown and CSV for pconv.
