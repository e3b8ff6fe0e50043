//! A table of numbers, in either of the two layouts.
//!
//! The raw format has rows, `{"schema": {"prefix": 0, "frame": 1}, "data": [[null, 0], [0, 1]]}`, and
//! the processed one has columns, `{"prefix": [null, 0], "frame": [0, 1]}`.

use std::fmt;

use foldhash::HashMap;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// No table has nearly so many columns.
const MAX_COLUMNS: usize = 32;

#[derive(Default)]
pub(super) struct Table {
    columns: HashMap<String, Vec<f64>>,
    /// In a table of samples, the unit of the column `weight`.
    pub(super) weight_type: Option<String>,
}

/// Cells that hold no number are NaN.
#[derive(Clone, Copy)]
pub(super) struct Column<'a>(&'a [f64]);

impl Table {
    /// An empty column if there is none of this name.
    pub(super) fn column(&self, name: &str) -> Column<'_> {
        Column(self.columns.get(name).map_or(&[], Vec::as_slice))
    }
}

impl Column<'_> {
    pub(super) fn len(self) -> usize {
        self.0.len()
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn number(self, row: usize) -> Option<f64> {
        self.0.get(row).copied().filter(|number| !number.is_nan())
    }

    /// A row of another table, or an address. Both `null` and -1 mean none.
    pub(super) fn index(self, row: usize) -> Option<usize> {
        self.number(row).filter(|&number| number >= 0.0).map(|number| number as usize)
    }

    /// A line or a column of a source file.
    pub(super) fn position(self, row: usize) -> Option<u32> {
        self.index(row).and_then(|index| u32::try_from(index).ok()).filter(|&index| index > 0)
    }
}

/// Any JSON, of which only numbers and arrays are kept.
enum Value {
    Number(f64),
    Numbers(Vec<f64>),
}

impl Value {
    const NONE: Self = Self::Number(f64::NAN);
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_bool<E>(self, _: bool) -> Result<Value, E> {
        Ok(Value::NONE)
    }

    fn visit_str<E>(self, _: &str) -> Result<Value, E> {
        Ok(Value::NONE)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NONE)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        IgnoredAny.visit_map(map).map(|_| Value::NONE)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<Value, A::Error> {
        let mut numbers = Vec::new();
        while let Some(cell) = cells.next_element()? {
            numbers.push(match cell {
                Value::Number(number) => number,
                Value::Numbers(_) => f64::NAN,
            });
        }
        Ok(Value::Numbers(numbers))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct TableVisitor;

impl<'de> Visitor<'de> for TableVisitor {
    type Value = Table;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Table, A::Error> {
        let mut table = Table::default();
        let mut schema: HashMap<String, usize> = HashMap::default();
        let mut rows: Vec<Value> = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "schema" => schema = map.next_value()?,
                "data" => rows = map.next_value()?,
                "weightType" => table.weight_type = map.next_value()?,
                _ => {
                    if let Value::Numbers(column) = map.next_value()? {
                        table.columns.insert(key, column);
                    }
                }
            }
        }
        if schema.len() > MAX_COLUMNS {
            let cause = format!("a table is over the limit of {MAX_COLUMNS} columns");
            return Err(serde::de::Error::custom(cause));
        }
        for (name, position) in schema {
            // A row leaves out the empty cells at its end.
            let cell = |row: &Value| match row {
                Value::Numbers(cells) => cells.get(position).copied().unwrap_or(f64::NAN),
                Value::Number(_) => f64::NAN,
            };
            table.columns.insert(name, rows.iter().map(cell).collect());
        }
        Ok(table)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TableVisitor)
    }
}
