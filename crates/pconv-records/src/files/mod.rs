//! Finds the files that make up a record, and feeds them to its reader.

mod logs;
mod newest;
mod reader;
mod timings;
mod usage;

pub use self::logs::{find_logs, read_session};
pub use self::newest::newest_of_several;
pub use self::reader::{Host, Reader};
pub use self::timings::read_timings;
pub use self::usage::UsageFiles;
pub(crate) use self::usage::records_in;
