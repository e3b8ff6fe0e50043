//! Source lines with their costs, for `pconv annotate`.

mod annotation;
mod data;
mod report;

pub use self::annotation::Annotation;
