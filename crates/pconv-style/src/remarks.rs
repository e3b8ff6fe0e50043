//! Remarks on a recording's health, as the lines of a caption.

use pconv_model::Remark;

/// A remark in two lines: what the recording cannot show, and what to do. A caption does not wrap.
pub fn remark_lines(remark: &Remark) -> Vec<String> {
    remark.message.split_inclusive("; ").map(|line| line.trim_end().to_owned()).collect()
}
