//! Ceilings on costs, and how a profile fares against them.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use pconv_diff::Check;
use pconv_model::{Event, Figures};
use pconv_report::check::Checks;

use crate::api::figures::BudgetFigures;
use crate::api::profile::Profile;
use crate::api::report::{Report, TABLE_FORMATS, figures_of};
use crate::error::{Error, ErrorKind, Result, failure, io_failure};
use crate::format::Format;
use crate::idle::Purpose;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// A budget is written by hand. A larger file is some other file.
const MAX_BYTES: u64 = 1 << 20;

/// Ceilings on a profile's total and on its functions, from the TOML file of `pconv check`.
///
/// ```
/// let budget: pconv::Budget = "[[function]]\nmatch = 'parse'\nself = '25%'".parse()?;
/// let profile = pconv::Profile::read("main;parse 30\nmain;draw 70\n".as_bytes())?;
/// assert!(!profile.check(&budget)?.passed());
/// # Ok::<(), pconv::Error>(())
/// ```
pub struct Budget {
    ceilings: pconv_diff::Budget,
    /// Its name in errors.
    name: String,
}

impl Budget {
    /// Reads a budget file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| {
            let message = with_advice(&name, format!("cannot open the budget: {error}"));
            Error::new(io_failure(error, message))
        })?;
        Self::new(read_text(file), name)
    }

    fn new(text: anyhow::Result<String>, name: String) -> Result<Self> {
        match text.and_then(|text| Ok(text.parse()?)) {
            Ok(ceilings) => Ok(Self { ceilings, name }),
            Err(cause) => {
                Err(Error::new(failure(ErrorKind::InvalidInput, with_advice(&name, cause))))
            }
        }
    }

    /// The event that its ceilings are on, if it names one.
    pub fn event(&self) -> Option<&str> {
        self.ceilings.event()
    }
}

fn read_text(file: File) -> anyhow::Result<String> {
    let file = file.take(MAX_BYTES + 1);
    let mut decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let mut text = String::new();
    decoder.read_to_string(&mut text).context("expected a TOML file of ceilings")?;
    ensure!(text.len() as u64 <= MAX_BYTES, "over the limit of 1 MiB for a budget");
    Ok(text)
}

fn with_advice(name: &str, cause: impl fmt::Display) -> String {
    format!("{name}: {cause:#}; `pconv check -h` shows a budget file")
}

impl FromStr for Budget {
    type Err = Error;

    fn from_str(toml: &str) -> Result<Self> {
        Self::new(Ok(toml.to_owned()), "the budget".to_owned())
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget").field("name", &self.name).finish_non_exhaustive()
    }
}

/// How a profile fared against each ceiling of a [`Budget`], as `pconv check` gives it.
pub struct BudgetCheck {
    name: String,
    event: Event,
    checks: Vec<Check>,
}

impl Profile {
    /// Holds the profile against a budget, in the budget's event if it names one.
    pub fn check(&self, budget: &Budget) -> Result<BudgetCheck> {
        let check = || {
            let mut loaded = self.loaded_for(Purpose::Budget).clone();
            if let Some(event) = budget.event() {
                let in_its_event = self.choosing(Some(event))?.loaded_for(Purpose::Budget).clone();
                let is_same = in_its_event.chosen().name == loaded.chosen().name;
                ensure!(
                    is_same || !loaded.is_event_named,
                    "its ceilings are on {event}; leave out --event"
                );
                loaded = in_its_event;
            }
            let checks = budget.ceilings.check(&Figures::new(&loaded.profile, loaded.event))?;
            Ok(BudgetCheck { event: loaded.chosen().clone(), name: loaded.name, checks })
        };
        check().with_context(|| budget.name.clone()).map_err(Error::new)
    }
}

impl BudgetCheck {
    /// Its formats, the default first.
    pub const FORMATS: &'static [Format] = TABLE_FORMATS;
    /// What it needs of a profile.
    pub const NEEDS: Needs = Purpose::Budget.needing(Needs::STACKS);

    /// Whether no ceiling was exceeded.
    pub fn passed(&self) -> bool {
        !self.checks.iter().any(Check::is_breach)
    }

    /// A sentence for each ceiling that was exceeded.
    pub fn breaches(&self) -> Vec<String> {
        self.report().breaches()
    }

    /// Its figures.
    pub fn figures(&self) -> Result<BudgetFigures> {
        figures_of(self)
    }

    fn report(&self) -> Checks<'_> {
        Checks { name: &self.name, event: &self.event, checks: &self.checks }
    }
}

impl Report for BudgetCheck {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        outputs.write_report(&self.report())
    }
}

impl fmt::Debug for BudgetCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BudgetCheck").field("passed", &self.passed()).finish_non_exhaustive()
    }
}
