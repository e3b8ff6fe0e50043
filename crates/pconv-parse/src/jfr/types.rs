//! The types that a chunk declares. Nothing else in it can be decoded, or even skipped, without them.

use std::borrow::Cow;

use foldhash::HashMap;

use super::bytes::{Bytes, Text};

/// The JDK nests values two deep.
const MAX_NESTING: usize = 16;
/// Each field gets a copy of its name, so a longer one could multiply the input's size.
const MAX_NAME_BYTES: usize = 1024;

pub(super) struct Types<'a> {
    all: Vec<Type<'a>>,
    by_id: HashMap<u64, usize>,
}

pub(super) struct Type<'a> {
    pub(super) id: u64,
    pub(super) name: Cow<'a, str>,
    pub(super) encoding: Encoding,
    pub(super) fields: Vec<Field<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Fixed { bytes: usize },
    Number,
    Text,
    Fields,
}

pub(super) struct Field<'a> {
    pub(super) name: Cow<'a, str>,
    /// Its type's place in `Types::all`.
    kind: usize,
    /// It holds the key of a constant, rather than the value.
    pub(super) is_constant: bool,
    pub(super) is_array: bool,
}

impl<'a> Types<'a> {
    /// Reads a metadata record: a table of strings, and then a tree of elements much like XML.
    pub(super) fn parse(mut bytes: Bytes<'a>) -> Option<Self> {
        // Its time, duration and id.
        for _ in 0..3 {
            bytes.number()?;
        }
        let mut strings = Vec::new();
        for _ in 0..bytes.count()? {
            strings.push(match bytes.text()? {
                Text::Inline(text) => text,
                Text::Null | Text::Constant(_) => "".into(),
            });
        }
        let mut types = Self { all: Vec::new(), by_id: HashMap::default() };
        // A field may name a type that is declared after it.
        let mut field_type_ids = Vec::new();
        let mut to_come = 1_usize;
        while to_come > 0 {
            let element = Element::read(&mut bytes, &strings)?;
            to_come = (to_come - 1).checked_add(element.children)?;
            let name = || element.attribute("name").filter(|it| it.len() < MAX_NAME_BYTES).cloned();
            match element.name {
                "class" => types.declare(element.attribute("id")?.parse().ok()?, name()?),
                "field" => {
                    field_type_ids.push(element.attribute("class")?.parse().ok()?);
                    types.all.last_mut()?.fields.push(Field {
                        name: name()?,
                        kind: 0,
                        is_constant: element.attribute("constantPool").is_some(),
                        is_array: element.attribute("dimension").is_some_and(|it| it != "0"),
                    });
                }
                _ => {}
            }
        }
        for (field, id) in types.all.iter_mut().flat_map(|it| &mut it.fields).zip(field_type_ids) {
            field.kind = *types.by_id.get(&id)?;
        }
        Some(types)
    }

    fn declare(&mut self, id: u64, name: Cow<'a, str>) {
        let encoding = match &*name {
            "boolean" | "byte" => Encoding::Fixed { bytes: 1 },
            "float" => Encoding::Fixed { bytes: 4 },
            "double" => Encoding::Fixed { bytes: 8 },
            "char" | "short" | "int" | "long" => Encoding::Number,
            "java.lang.String" => Encoding::Text,
            _ => Encoding::Fields,
        };
        self.by_id.insert(id, self.all.len());
        self.all.push(Type { id, name, encoding, fields: Vec::new() });
    }

    pub(super) fn with_id(&self, id: u64) -> Option<&Type<'a>> {
        self.by_id.get(&id).map(|&index| &self.all[index])
    }

    pub(super) fn named(&self, name: &str) -> Option<&Type<'a>> {
        // JDK 9 and 10 have `com.oracle.jdk.ExecutionSample`.
        self.all.iter().find(|it| it.name.trim_start_matches("com.oracle.") == name)
    }

    pub(super) fn of(&self, field: &Field<'_>) -> &Type<'a> {
        &self.all[field.kind]
    }

    /// Steps over a value. Every value takes at least a byte, which bounds the work.
    pub(super) fn skip(&self, kind: &Type<'_>, bytes: &mut Bytes<'_>, depth: usize) -> Option<()> {
        match kind.encoding {
            Encoding::Fixed { bytes: count } => bytes.take(count).map(drop),
            Encoding::Number => bytes.number().map(drop),
            Encoding::Text => bytes.text().map(drop),
            Encoding::Fields if kind.fields.is_empty() || depth > MAX_NESTING => None,
            Encoding::Fields => {
                kind.fields.iter().try_for_each(|field| self.skip_field(field, bytes, depth + 1))
            }
        }
    }

    #[inline]
    pub(super) fn skip_field(
        &self,
        field: &Field<'_>,
        bytes: &mut Bytes<'_>,
        depth: usize,
    ) -> Option<()> {
        let kind = self.of(field);
        let count = if field.is_array { bytes.count()? } else { 1 };
        for _ in 0..count {
            if field.is_constant || kind.encoding == Encoding::Number {
                bytes.number()?;
            } else {
                self.skip(kind, bytes, depth)?;
            }
        }
        Some(())
    }
}

struct Element<'s, 'a> {
    name: &'s str,
    attributes: Vec<(&'s str, &'s Cow<'a, str>)>,
    children: usize,
}

impl<'s, 'a> Element<'s, 'a> {
    fn read(bytes: &mut Bytes<'_>, strings: &'s [Cow<'a, str>]) -> Option<Self> {
        let string = |bytes: &mut Bytes<'_>| strings.get(usize::try_from(bytes.number()?).ok()?);
        let name = string(bytes)?;
        let mut attributes = Vec::new();
        for _ in 0..bytes.count()? {
            attributes.push((&**string(bytes)?, string(bytes)?));
        }
        Some(Self { name, attributes, children: bytes.count()? })
    }

    fn attribute(&self, name: &str) -> Option<&'s Cow<'a, str>> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|&(_, value)| value)
    }
}
