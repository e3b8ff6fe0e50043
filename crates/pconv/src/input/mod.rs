//! From paths to one profile.

mod args;
mod load;
mod open;
mod opened;
mod progress;
mod refine;

pub(crate) use self::args::{GroupBy, InputArgs};
pub(crate) use self::load::{Detail, Loaded, Loader};
pub(crate) use self::open::{is_stdin, name_of, open, or_stdin};
pub(crate) use self::opened::{note_opened, was_opened};
pub(crate) use self::progress::Progress;
pub(crate) use self::refine::Filter;
