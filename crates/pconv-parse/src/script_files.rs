//! How V8's readers get at scripts and source maps, and what they say when that fails.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::io;
use std::path::{Path, PathBuf};

/// The size of the largest script or map that is read. The maps of large web applications have tens
/// of megabytes.
pub const MAX_SCRIPT_BYTES: u64 = 256 << 20;

/// The scripts and source maps on the machine around an input.
pub trait ScriptFiles: Debug + Send + Sync {
    /// Where the script with this recorded path or URL may be now, the likeliest place first. Its map
    /// may be there even if the script is not.
    fn paths_of(&self, script: &str) -> Vec<ScriptPath>;

    /// The text of a regular file of up to [`MAX_SCRIPT_BYTES`]. `None` if there is no such file.
    fn read(&self, path: &Path) -> io::Result<Option<String>>;

    /// The map that Node had in memory for a script, and wrote into its report of coverage.
    fn cached_map(&self, script: &str) -> Option<&str>;
}

/// A place to look for a script.
#[derive(Clone, Debug)]
pub struct ScriptPath {
    /// The script's path there.
    pub path: PathBuf,
    /// Only the end of the path is the recorded one, so a namesake may be there.
    pub is_guess: bool,
}

/// Why a script's map is not used.
#[derive(Debug)]
pub(crate) enum Unusable {
    /// With the script's link to it.
    Missing(String),
    Damaged(String),
    OtherBuild,
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(link) => write!(f, "its source map, {link}, is not here"),
            Self::Damaged(cause) => write!(f, "its source map cannot be read ({cause})"),
            Self::OtherBuild => f.write_str("its source map does not fit the script that ran"),
        }
    }
}

/// One warning for all the scripts whose maps could not be used.
pub(crate) fn warning(unusable: &BTreeMap<String, Unusable>) -> Option<String> {
    let (script, cause) = unusable.first_key_value()?;
    let others = match unusable.len() - 1 {
        0 => String::new(),
        1 => " and 1 more script".to_owned(),
        count => format!(" and {count} more scripts"),
    };
    Some(format!(
        "no original names for {script}{others}: {cause}; --source-maps DIR names a folder with \
         the maps of the build that ran"
    ))
}
