//! Finds the call graph in a report, and collects its functions and calls.

use std::collections::BTreeMap;

use super::row::Row;
use crate::error::excerpt;
use crate::{Context, Error, Place, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Gprof,
    Vtune,
}

#[derive(Default)]
pub(super) struct Report<'a> {
    /// By index, the entry's own row, or else a row of another entry that names the function.
    pub(super) functions: BTreeMap<u32, Row<'a>>,
    /// By the indexes of caller and callee.
    pub(super) calls: BTreeMap<(u32, u32), Row<'a>>,
    /// What follows the call graph, such as the index by name.
    pub(super) rest: &'a str,
    /// The open entry.
    rows: Vec<Row<'a>>,
    has_begun: bool,
}

impl<'a> Report<'a> {
    pub(super) fn read(text: &'a str, dialect: Dialect, context: &mut Context) -> Result<Self> {
        let mut report = Self::default();
        let (mut offset, mut place, mut has_ended) = (0, Place::Line(1), false);
        for (whole_line, number) in text.split_inclusive('\n').zip(1..) {
            let (line, start) = (whole_line.trim(), offset);
            (offset, place) = (offset + whole_line.len(), Place::Line(number));
            let is_rule = line.starts_with("---") && line.bytes().all(|byte| byte == b'-');
            let step = match Row::parse(line) {
                Some(row) if row.is_own && has_ended => {
                    has_ended = false;
                    report.rows.push(row);
                    let first = excerpt(report.rest.lines().next().unwrap_or("").as_bytes());
                    Err(Error::new(format!("the call graph goes on here, after {first}")))
                }
                _ if has_ended => Ok(()),
                Some(row) => {
                    report.has_begun |= row.is_own;
                    report.rows.push(row);
                    Ok(())
                }
                None if is_rule || (line.is_empty() && dialect == Dialect::Vtune) => report.close(),
                // `<spontaneous>`, in any language.
                None if line.is_empty() || (line.starts_with('<') && line.ends_with('>')) => Ok(()),
                None if !report.has_begun && !line.starts_with("Index by") => report.close(),
                None if offset == text.len() && !whole_line.ends_with('\n') => {
                    report.rows.clear();
                    Err(Error::truncated("its call graph ends inside a line"))
                }
                None if report.rows.is_empty() => {
                    (has_ended, report.rest) = (true, &text[start..]);
                    Ok(())
                }
                None => Err(Error::new(format!(
                    "this is no row of the call graph: {}",
                    excerpt(line.as_bytes())
                ))),
            };
            step.or_else(|error| context.damaged(error.at(place)))?;
        }
        if !has_ended && let Some(how) = report.cut_off(text, dialect) {
            context.damaged(Error::truncated(how).at(place))?;
        }
        Ok(report)
    }

    /// For a call graph that runs to the end of the text. GNU's ends in a form feed.
    fn cut_off(&self, text: &str, dialect: Dialect) -> Option<&'static str> {
        let has_form_feed = text[text.trim_end().len()..].contains('\x0c');
        let lacks_entry = |(&(_, callee), row): (&(u32, u32), &Row<'_>)| {
            row.has_entry && row.calls > Some(0) && !self.functions[&callee].is_own
        };
        if !self.rows.is_empty() {
            Some("the last entry of its call graph is not closed")
        } else if dialect == Dialect::Vtune {
            Some("it lacks the index that ends the report")
        } else if !has_form_feed && (!self.has_begun || self.calls.iter().any(lacks_entry)) {
            Some("its call graph lacks entries")
        } else {
            None
        }
    }

    fn close(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.rows);
        if rows.is_empty() || !self.has_begun {
            return Ok(());
        }
        let mut own_rows = rows.iter().enumerate().filter(|(_, row)| row.is_own);
        let (Some((position, &own)), None) = (own_rows.next(), own_rows.next()) else {
            return Err(Error::new("the entry that ends here must have one row that starts `[N]`"));
        };
        // A cycle's entry repeats what those of its members say.
        if own.name.is_empty() {
            return Ok(());
        }
        self.functions.insert(own.index, own);
        // A function with neither time nor calls has no entry, so callers' rows count too.
        for (at, &row) in
            rows.iter().enumerate().filter(|(_, row)| !row.is_own && !row.name.is_empty())
        {
            self.functions.entry(row.index).or_insert(row);
            if at < position {
                self.calls.entry((row.index, own.index)).or_insert(row);
            } else {
                self.calls.insert((own.index, row.index), row);
            }
        }
        Ok(())
    }
}
