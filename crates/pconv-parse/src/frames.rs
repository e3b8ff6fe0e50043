//! Interns the frames of every reader of stacks, once [`Frame`] has found their parts.

use pconv_model::{
    Function, FunctionId, Header, Identity, KERNEL_MARK, Location, LocationId, Profile, SampleSink,
    SymbolTable, path_of_url,
};
use pconv_schemas::frame::Frame;

use crate::resolver::source_frame::{SourceFrame, SourceFunction};
use crate::{Options, Result, columns};

/// Stands between a name and its column until [`finish`] knows whether the column is needed. Unicode
/// keeps this code point for such uses.
const BEFORE_COLUMN: char = '\u{fdd0}';

/// The function of a frame, with its strings interned.
pub(crate) fn function(frame: Frame<'_>, symbols: &mut SymbolTable) -> Function {
    let name = match frame.column {
        Some(column) => symbols.string(&format!("{}{BEFORE_COLUMN}{column}", frame.name)),
        None => symbols.string(frame.name),
    };
    Function {
        name,
        file: frame.file.map(|file| symbols.string(&path_of_url(file))),
        line: frame.defined_on,
        object: frame.object.map(|object| symbols.string(object)),
    }
}

/// Interns a frame, with its executing line and its mark if an output may use them.
pub(crate) fn intern(frame: Frame<'_>, symbols: &mut SymbolTable, options: Options) -> LocationId {
    let function = function(frame, symbols);
    let mut location = Location::within(symbols.add_function(function));
    if !options.functions_only {
        location.line = frame.line;
        location.context = (!frame.mark.is_empty()).then(|| symbols.string(frame.mark));
    } else if frame.mark.ends_with(KERNEL_MARK) {
        // Nothing else says that the function is the kernel's.
        location.context = Some(symbols.string(KERNEL_MARK));
    }
    symbols.add_location(location)
}

/// Interns a frame that the debug information of `object` gave.
pub(crate) fn intern_source(
    frame: &SourceFrame,
    object: &str,
    symbols: &mut SymbolTable,
    options: Options,
) -> LocationId {
    let SourceFunction { name, file, line } = &frame.function;
    let identity = Identity { name, file: file.as_deref(), line: *line, object: Some(object) };
    let mut location = Location::within(symbols.add_identity(identity));
    if !options.functions_only && frame.line.is_some() {
        location.file = frame.file.as_deref().map(|file| symbols.string(file));
        location.line = frame.line;
    }
    symbols.add_location(location)
}

/// Makes the sorted profile. A column stays in a name only where it tells namesakes apart.
pub(crate) fn finish(sink: impl Into<SampleSink>, header: Header) -> Result<Profile> {
    let mut sink = sink.into();
    sink.tell_processes_apart();
    let profile = sink.finish(header)?;
    let symbols = profile.symbols();
    let split = |function: FunctionId| {
        let identity = symbols.identity(function);
        match identity.name.rsplit_once(BEFORE_COLUMN) {
            Some((name, column)) => (Identity { name, ..identity }, column.parse().ok()),
            None => (identity, None),
        }
    };
    let functions: Vec<(Identity<'_>, Option<u32>)> = symbols.function_ids().map(split).collect();
    if functions.iter().all(|(_, column)| column.is_none()) {
        return Ok(profile.sorted());
    }
    let names = columns::distinct_names(functions.iter().copied());
    let rename = |function: FunctionId, table: &mut SymbolTable| {
        let (identity, _) = functions[function.index()];
        let name = names[function.index()].as_deref().unwrap_or(identity.name);
        table.add_identity(Identity { name, ..identity })
    };
    Ok(profile.renamed(rename, str::to_owned)?.sorted())
}
