//! The fields of a file.

use serde::Deserialize;
use serde_json::{Number, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct File {
    pub(super) shared: Shared,
    pub(super) profiles: Vec<Thread>,
    pub(super) active_profile_index: Option<usize>,
    pub(super) exporter: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Shared {
    pub(super) frames: Vec<StoredFrame>,
}

#[derive(Deserialize)]
pub(super) struct StoredFrame {
    pub(super) name: Option<String>,
    pub(super) file: Option<String>,
    pub(super) line: Option<f64>,
    pub(super) col: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Thread {
    pub(super) r#type: Style,
    pub(super) name: Option<String>,
    pub(super) unit: Option<String>,
    start_value: Option<Value>,
    end_value: Option<Value>,
    /// Each is outermost first.
    #[serde(default)]
    pub(super) samples: Vec<Vec<u32>>,
    #[serde(default)]
    pub(super) weights: Vec<Number>,
    #[serde(default)]
    pub(super) events: Vec<Step>,
}

impl Thread {
    pub(super) fn start(&self) -> Option<f64> {
        number(self.start_value.as_ref()?)
    }

    pub(super) fn end(&self) -> Option<f64> {
        number(self.end_value.as_ref()?)
    }
}

/// dotnet-trace and PerfView wrote these as strings until 2021.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Style {
    Sampled,
    Evented,
}

#[derive(Deserialize)]
pub(super) struct Step {
    pub(super) r#type: Move,
    pub(super) at: f64,
    pub(super) frame: u32,
}

#[derive(Deserialize)]
pub(super) enum Move {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}
