//! The memory and CPU time of a process tree, in the files of ALICE O2's `monitor.sh`.
//!
//! A record is four text files whose rows belong together by number. A row of the time file is a
//! moment in epoch milliseconds. A row of the others has one value for each process that was then
//! alive, and only the pid file says whose it is. pconv adds a fifth file with the processes' names
//! and the command's exit status.

mod devices;
mod ending;
mod file_names;
mod read;
mod record;
mod report;
mod write;

pub use devices::DeviceLog;
pub use ending::Ending;
pub use file_names::Files;
pub(crate) use file_names::{names_file, record_id};
pub(crate) use read::sniff;
pub use read::{Column, join_columns, read_device_log, read_process_names};
pub use record::{Process, Record, Sample, Summary};
pub use report::Usage;
pub use write::{Reading, RecordWriter};
