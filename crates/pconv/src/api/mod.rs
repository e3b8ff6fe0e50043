//! The library's public face. It shows no type of another crate, so those are free to change.

mod change;
mod error;
mod format;
mod function;
mod profile;

pub use self::change::Change;
pub use self::error::{Error, Result};
pub use self::format::Format;
pub use self::function::Function;
pub use self::profile::Profile;
