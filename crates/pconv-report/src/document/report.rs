//! A titled sequence of blocks.

use super::Table;

/// What a command has to say, independent of the medium.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    title: String,
    blocks: Vec<Block>,
    fold: Option<(usize, String)>,
}

/// One part of a [`Report`].
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// The title of the blocks that follow.
    Heading(String),
    /// Running text, which may be wrapped.
    Paragraph(String),
    /// Lines whose spacing matters. They are never wrapped or shortened.
    Preformatted(Vec<String>),
    /// Names, each with its value.
    Facts(Vec<(String, String)>),
    /// A table.
    Table(Table),
    /// A numbered list.
    List(Vec<Item>),
}

/// An entry of a [`Block::List`].
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// Its first line, which stands out.
    pub headline: String,
    /// The lines under it.
    pub details: Vec<String>,
}

impl Report {
    /// Starts a report. An empty title is not written.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a heading.
    pub fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Heading(text.into()))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Paragraph(text.into()))
    }

    /// Adds lines that keep their spacing.
    pub fn preformatted(&mut self, lines: impl IntoIterator<Item: Into<String>>) -> &mut Self {
        self.push(Block::Preformatted(lines.into_iter().map(Into::into).collect()))
    }

    /// Adds names with their values.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> &mut Self {
        let facts = facts.into_iter().map(|(name, value)| (name.into(), value.into()));
        self.push(Block::Facts(facts.collect()))
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push(Block::Table(table))
    }

    /// Marks the blocks that follow as details, which Markdown folds away under `summary`.
    pub fn fold(&mut self, summary: impl Into<String>) -> &mut Self {
        self.fold = Some((self.blocks.len(), summary.into()));
        self
    }

    /// The index of the first block of the details, and their summary.
    pub(crate) fn folded(&self) -> Option<(usize, &str)> {
        self.fold.as_ref().map(|(start, summary)| (*start, summary.as_str()))
    }

    /// Adds any block.
    pub fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    /// The title, which may be empty.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }
}
