//! What is asked of a session, and whether the session has what the question names.

use anyhow::{Result, anyhow, bail};
use pconv_model::Pattern;
use pconv_report::Reportable;
use pconv_report::words::listed;

use super::figures::example_uids;
use super::measured::Measured;
use super::overview::Overview;
use crate::radical::{Entity, Query, Session};

/// Of states or events in a message.
const MOST_NAMES: usize = 60;

/// An [`Overview`] or a [`Measured`].
pub(super) type Answer<'a> = Box<dyn Reportable + Send + Sync + 'a>;

/// Which entities to report on, and what to measure. The default is the overview of them all.
#[derive(Clone, Debug, Default)]
pub struct DurationOptions {
    /// Only entities whose uid matches one of these globs, unless there are none.
    pub uids: Vec<String>,
    /// Only entities under the one with this uid.
    pub parent: Option<String>,
    /// The intervals to measure. With `None`, the answer is the tree and the time in each state.
    pub query: Option<Query>,
    /// The step, in seconds, at which concurrency is read, if not at each change.
    pub sampling: Option<f64>,
}

impl DurationOptions {
    pub(super) fn answer<'a>(
        &self,
        session: &'a Session,
        warnings: &mut Vec<String>,
    ) -> Result<Answer<'a>> {
        let entities = self.entities(session)?;
        let Some(query) = &self.query else {
            return Ok(Box::new(Overview::new(session, entities)));
        };
        check_names(session, &query.start, warnings)?;
        check_names(session, &query.end, warnings)?;
        let measured = Measured::new(session, &entities, query.clone(), self.sampling);
        if measured.is_empty() {
            warnings.push(format!(
                "no entity went from {}, so the duration is 0; check their order, and the \
                 entities and the time picked",
                measured.ends()
            ));
        }
        Ok(Box::new(measured))
    }

    fn entities<'a>(&self, session: &'a Session) -> Result<Vec<Entity<'a>>> {
        let globs =
            self.uids.iter().map(|glob| Pattern::new(glob)).collect::<Result<Vec<_>, _>>()?;
        let examples = || format!("the session has uids such as {}", example_uids(session));
        let find = |uid: &String| {
            let found = session.entities().find(|entity| entity.uid() == uid);
            found.ok_or_else(|| anyhow!("no entity has the uid '{uid}'; {}", examples()))
        };
        let parent = self.parent.as_ref().map(find).transpose()?;
        let matches_none =
            |glob: &&Pattern| !session.entities().any(|entity| glob.matches_text(entity.uid()));
        if let Some(glob) = globs.iter().find(matches_none) {
            bail!("no uid matches '{}'; {}", glob.text(), examples());
        }
        let accepts =
            |uid: &str| self.uids.is_empty() || globs.iter().any(|glob| glob.matches_text(uid));
        let entities = session.select(parent, accepts);
        if let Some(parent) = parent.filter(|_| entities.is_empty()) {
            let which = if self.uids.is_empty() { "" } else { " that --uid matches" };
            bail!(
                "no entity{which} is under {}; `pconv durations PATH` shows the tree",
                parent.uid()
            );
        }
        Ok(entities)
    }
}

/// A good run has no `FAILED`, so one known name among the alternatives is enough.
fn check_names(
    session: &Session,
    alternatives: &[String],
    warnings: &mut Vec<String>,
) -> Result<()> {
    let unknown: Vec<&str> =
        alternatives.iter().map(String::as_str).filter(|it| !session.knows(it)).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let known = |names| {
        Some(listed(names, MOST_NAMES)).filter(|it| !it.is_empty()).unwrap_or("none".to_owned())
    };
    let problem = format!("no state or event is called '{}'", unknown.join("' or '"));
    let states = format!("the states are: {}", known(session.states()));
    if unknown.len() == alternatives.len() {
        bail!("{problem}; {states}; the events are: {}", known(session.events()));
    }
    warnings.push(format!("{problem}; {states}"));
    Ok(())
}
