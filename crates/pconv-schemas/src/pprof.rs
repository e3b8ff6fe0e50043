//! The messages of pprof's `profile.proto`, with the fields that pconv reads or writes.
//!
//! Every name is an index into [`Profile::string_table`], whose first entry is the empty string.
//! Ids start at 1, and 0 stands for none.

use prost::Message;

/// The comment by which pconv knows that it estimated a file's stacks, and did not sample them.
pub const ESTIMATED_PATHS: &str = "pconv: paths are estimated from a call graph";

/// The comment by which pconv knows that it told namesakes apart, and that a function's own name is
/// its `system_name`.
pub const QUALIFIED_NAMES: &str = "pconv: functions of one name have their place added to it";

/// The keys of labels that hold a thread's name. pconv writes the first.
pub const THREAD_NAME_KEYS: [&str; 4] = ["thread", "thread name", "thread_name", "thread.name"];

/// The same for a thread's id.
pub const THREAD_ID_KEYS: [&str; 4] = ["thread_id", "thread id", "thread.id", "tid"];

/// The comment by which pconv knows that it made those labels from threads.
pub const THREADS_AS_LABELS: &str = "pconv: threads are written as labels";

/// The comment by which pconv knows the files of its own sampler for Python.
pub const PYTHON_SAMPLER: &str = "pconv: recorded by its Python sampler";

/// The label that `pprof -diff_base` puts on the samples that it subtracts.
pub const BASE_LABEL: &str = "pprof::base";

/// A whole profile. On disk it is compressed with gzip.
#[derive(Clone, PartialEq, Message)]
pub struct Profile {
    /// What each of a sample's values measures.
    #[prost(message, repeated, tag = "1")]
    pub sample_type: Vec<ValueType>,
    /// The stacks and their values.
    #[prost(message, repeated, tag = "2")]
    pub sample: Vec<Sample>,
    /// The executable, then its libraries.
    #[prost(message, repeated, tag = "3")]
    pub mapping: Vec<Mapping>,
    /// The places that samples refer to.
    #[prost(message, repeated, tag = "4")]
    pub location: Vec<Location>,
    /// The functions that locations refer to.
    #[prost(message, repeated, tag = "5")]
    pub function: Vec<Function>,
    /// Every string.
    #[prost(string, repeated, tag = "6")]
    pub string_table: Vec<String>,
    /// A regular expression: frames that match it whole are dropped, with their callees.
    #[prost(int64, tag = "7")]
    pub drop_frames: i64,
    /// A regular expression for the exceptions to `drop_frames`.
    #[prost(int64, tag = "8")]
    pub keep_frames: i64,
    /// What `period` measures.
    #[prost(message, optional, tag = "11")]
    pub period_type: Option<ValueType>,
    /// The distance between samples.
    #[prost(int64, tag = "12")]
    pub period: i64,
    /// Notes for people.
    #[prost(int64, repeated, tag = "13")]
    pub comment: Vec<i64>,
    /// The type of the value to show first. Without one, that is the last.
    #[prost(int64, tag = "14")]
    pub default_sample_type: i64,
}

/// What a value measures.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct ValueType {
    /// A name such as `cpu`.
    #[prost(int64, tag = "1")]
    pub r#type: i64,
    /// A unit such as `nanoseconds`.
    #[prost(int64, tag = "2")]
    pub unit: i64,
}

/// A stack and its values.
#[derive(Clone, PartialEq, Message)]
pub struct Sample {
    /// The stack, innermost first.
    #[prost(uint64, repeated, tag = "1")]
    pub location_id: Vec<u64>,
    /// One value for each sample type.
    #[prost(int64, repeated, tag = "2")]
    pub value: Vec<i64>,
    /// What the sample was tagged with.
    #[prost(message, repeated, tag = "3")]
    pub label: Vec<Label>,
}

/// A tag of a sample.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Label {
    /// Its name.
    #[prost(int64, tag = "1")]
    pub key: i64,
    /// Its value, if that is a text.
    #[prost(int64, tag = "2")]
    pub str: i64,
    /// Its value, if that is a number.
    #[prost(int64, tag = "3")]
    pub num: i64,
    /// The unit of that number.
    #[prost(int64, tag = "4")]
    pub num_unit: i64,
}

/// An executable or library in memory.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Mapping {
    /// What locations call it.
    #[prost(uint64, tag = "1")]
    pub id: u64,
    /// Its first address.
    #[prost(uint64, tag = "2")]
    pub memory_start: u64,
    /// The address after its last.
    #[prost(uint64, tag = "3")]
    pub memory_limit: u64,
    /// The offset in the file of its first address.
    #[prost(uint64, tag = "4")]
    pub file_offset: u64,
    /// Its path.
    #[prost(int64, tag = "5")]
    pub filename: i64,
    /// Its locations have their functions, so pprof need not look for the file.
    #[prost(bool, tag = "7")]
    pub has_functions: bool,
    /// Its functions have their source files.
    #[prost(bool, tag = "8")]
    pub has_filenames: bool,
    /// Its locations have their lines.
    #[prost(bool, tag = "9")]
    pub has_line_numbers: bool,
    /// Its locations have their inlined functions.
    #[prost(bool, tag = "10")]
    pub has_inline_frames: bool,
}

/// A place in the program.
#[derive(Clone, PartialEq, Message)]
pub struct Location {
    /// What samples call it.
    #[prost(uint64, tag = "1")]
    pub id: u64,
    /// The mapping that holds it.
    #[prost(uint64, tag = "2")]
    pub mapping_id: u64,
    /// The address of its instruction.
    #[prost(uint64, tag = "3")]
    pub address: u64,
    /// The functions that were inlined here, innermost first, and last the one that holds them.
    #[prost(message, repeated, tag = "4")]
    pub line: Vec<Line>,
}

/// An executing line.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Line {
    /// The function.
    #[prost(uint64, tag = "1")]
    pub function_id: u64,
    /// The line in the function's file, or 0.
    #[prost(int64, tag = "2")]
    pub line: i64,
}

/// A function.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Function {
    /// What lines call it.
    #[prost(uint64, tag = "1")]
    pub id: u64,
    /// Its name for people.
    #[prost(int64, tag = "2")]
    pub name: i64,
    /// Its name for the linker.
    #[prost(int64, tag = "3")]
    pub system_name: i64,
    /// Its source file.
    #[prost(int64, tag = "4")]
    pub filename: i64,
    /// Its line of definition, or 0.
    #[prost(int64, tag = "5")]
    pub start_line: i64,
}
