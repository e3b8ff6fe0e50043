//! What went wrong in a workflow, and whether it has ended. Both reports open with this.

use pconv_report::words::listed;

use super::figures::count_by_kind;
use crate::radical::states::{CANCELED, FAILED};
use crate::radical::{Entity, Session};

/// The most uids in one line.
pub(super) const MOST_NAMED: usize = 5;

/// The entities of a report that did not simply end in `DONE`.
pub(super) struct Outcome<'a> {
    pub(super) failed: Vec<Entity<'a>>,
    canceled: Vec<Entity<'a>>,
    /// Those that failed, and then were tried again.
    retried: Vec<Entity<'a>>,
    unfinished: Vec<Entity<'a>>,
    pub(super) may_be_running: bool,
}

impl<'a> Outcome<'a> {
    pub(super) fn new(session: &Session, entities: &[Entity<'a>]) -> Self {
        let those = |test: fn(Entity<'a>) -> bool| -> Vec<Entity<'a>> {
            entities.iter().copied().filter(|&entity| test(entity)).collect()
        };
        let unfinished = those(Entity::is_unfinished);
        let mut failed = those(|entity| entity.failed_at().is_some());
        // The first to fail is the likely cause of the others, as a task is of its stage.
        let time = |entity: &Entity<'_>| entity.failed_at().unwrap_or_default();
        failed.sort_by(|a, b| time(a).total_cmp(&time(b)));
        Self {
            failed,
            canceled: those(|entity| entity.last_state() == Some(CANCELED)),
            retried: those(|entity| {
                entity.failed_at().is_none() && entity.changes().any(|(_, state)| state == FAILED)
            }),
            may_be_running: !unfinished.is_empty() && session.may_be_running(),
            unfinished,
        }
    }

    /// A report's title, followed by what its reader must not miss.
    pub(super) fn title(&self, subject: &str) -> String {
        let mut news = Vec::new();
        if !self.failed.is_empty() {
            news.push(format!("{} {FAILED}", count_by_kind(self.failed.iter().copied())));
        }
        if self.may_be_running {
            news.push("still running, or killed".to_owned());
        }
        if news.is_empty() { subject.to_owned() } else { format!("{subject}: {}", news.join("; ")) }
    }

    /// A line for each kind of trouble that there is, with the first uids.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let groups = [
            ("Failed", &self.failed),
            ("Canceled", &self.canceled),
            ("Failed and retried", &self.retried),
            (
                if self.may_be_running { "Not finished yet" } else { "Never finished" },
                &self.unfinished,
            ),
        ];
        let mut facts = Vec::new();
        for (name, entities) in groups {
            if !entities.is_empty() {
                facts.push((name, listed(entities.iter().map(|it| it.uid()), MOST_NAMED)));
            }
        }
        facts
    }
}
