//! The parts of a profile that pconv reads. One set of types serves every version of both formats.

use pconv_schemas::firefox::CATEGORIES;
use serde::Deserialize;
use serde_json::Value;

use super::table::Table;

/// A profile. In the raw format, each child process is one too.
#[derive(Deserialize)]
pub(super) struct File {
    pub(super) meta: Meta,
    #[serde(default)]
    pub(super) libs: Vec<Library>,
    pub(super) threads: Vec<Thread>,
    #[serde(default)]
    pub(super) processes: Vec<File>,
    #[serde(default)]
    pub(super) shared: Tables,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Meta {
    /// The milliseconds between samples.
    pub(super) interval: f64,
    /// The time from which those of the samples count, in milliseconds.
    pub(super) start_time: f64,
    pub(super) preprocessed_profile_version: Option<u32>,
    pub(super) sample_units: Option<SampleUnits>,
    pub(super) imported_from: Option<String>,
    product: Value,
    categories: Value,
}

impl Meta {
    pub(super) fn is_from_vernier(&self) -> bool {
        self.product.as_str().is_some_and(|product| product.starts_with("Ruby/Vernier"))
    }

    pub(super) fn is_from_pconv(&self) -> bool {
        let categories = self.categories.as_array().into_iter().flatten();
        categories.map(|it| it["name"].as_str()).eq(CATEGORIES.map(|(name, _)| Some(name)))
    }
}

/// What the Performance panel of Firefox saved until 2022.
#[derive(Deserialize)]
pub(super) struct PanelRecording {
    pub(super) profile: File,
}

/// The tables that are not read. They are looked at only to say what a file with no samples holds.
#[derive(Deserialize)]
pub(super) struct Unread {
    pub(super) threads: Vec<UnreadTables>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct UnreadTables {
    pub(super) markers: Option<Table>,
    pub(super) js_allocations: Option<Table>,
    pub(super) native_allocations: Option<Table>,
}

#[derive(Deserialize)]
pub(super) struct SampleUnits {
    #[serde(rename = "threadCPUDelta")]
    pub(super) cpu: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Library {
    pub(super) name: String,
    pub(super) path: String,
    pub(super) breakpad_id: String,
    /// On Linux, the build id in hexadecimal.
    pub(super) code_id: Option<String>,
    /// Where it was mapped, and from which offset in its file. Only the raw format has these.
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) offset: u64,
}

impl Library {
    pub(super) fn object(&self) -> &str {
        if self.path.is_empty() { &self.name } else { &self.path }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Thread {
    pub(super) name: Option<String>,
    /// Each id is a number or a string.
    pub(super) pid: Value,
    pub(super) tid: Value,
    pub(super) samples: Table,
    /// Until version 41 of the processed format, each thread lists its libraries.
    pub(super) libs: Option<Vec<Library>>,
    #[serde(rename = "stringArray", alias = "stringTable")]
    pub(super) strings: Option<Vec<String>>,
    #[serde(rename = "stackTable")]
    pub(super) stacks: Option<Table>,
    #[serde(rename = "frameTable")]
    pub(super) frames: Table,
    #[serde(rename = "funcTable")]
    pub(super) functions: Table,
    #[serde(rename = "resourceTable")]
    pub(super) resources: Table,
}

/// What the threads of a processed profile share: the strings from version 56 on, the source files
/// from 58 on, and all tables from 60 on.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tables {
    #[serde(rename = "stringArray")]
    pub(super) strings: Vec<String>,
    pub(super) sources: Table,
    #[serde(rename = "stackTable")]
    pub(super) stacks: Table,
    #[serde(rename = "frameTable")]
    pub(super) frames: Table,
    #[serde(rename = "funcTable")]
    pub(super) functions: Table,
    #[serde(rename = "resourceTable")]
    pub(super) resources: Table,
}
