//! Answers the requests that have filters, for one version of the inputs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use hyper::body::Bytes;
use pconv::{LivePage, Session};

use super::query::Query;
use super::served::{Served, Source};

/// How many answers are kept, so that undoing a step costs nothing.
const KEPT_ANSWERS: usize = 4;

pub(super) struct Filtered {
    served: Arc<Served>,
    source: Source,
    /// The version of the page that has no filters.
    version: String,
    /// The latest comes first.
    answers: Mutex<VecDeque<(Query, Bytes)>>,
}

impl Filtered {
    pub(super) fn new(served: Arc<Served>, source: Source, version: String) -> Self {
        Self { served, source, version, answers: Mutex::default() }
    }

    /// The page or the JSON. This blocks, and requests take turns, so that many at once need no
    /// more memory than one.
    pub(super) fn answer(&self, query: Query) -> Result<Bytes> {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let known = answers.iter().position(|(asked, _)| *asked == query);
        let answer = match known.and_then(|place| answers.remove(place)) {
            Some((_, answer)) => answer,
            None => self.make(&query)?.into(),
        };
        answers.push_front((query, answer.clone()));
        answers.truncate(KEPT_ANSWERS);
        Ok(answer)
    }

    fn make(&self, query: &Query) -> Result<Vec<u8>> {
        let session = Session::new();
        let report = self.served.filter(&self.source, query, &session)?;
        let page = LivePage::new(self.served.rows);
        Ok(page.variant(&*report, query.format, &self.version, &session)?)
    }
}
