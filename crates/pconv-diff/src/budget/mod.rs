//! Budgets: ceilings on the costs of one profile, kept in a TOML file.

mod ceiling;

use std::str::FromStr;

use pconv_model::{CALLS, CallGraph, Cost, Event, Figure, Figures, Pattern, Unit};
use rayon::prelude::*;
use serde::Deserialize;

use self::ceiling::Ceiling;
use crate::Error;

/// The version of the file format.
const SCHEMA: u32 = 1;

/// A set of ceilings. It is read from TOML with [`str::parse`].
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    schema: Option<u32>,
    event: Option<String>,
    total: Option<Ceiling>,
    calls: Option<Ceiling>,
    #[serde(default, rename = "function")]
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    #[serde(rename = "match")]
    pattern: String,
    #[serde(rename = "self")]
    self_cost: Option<Ceiling>,
    total: Option<Ceiling>,
    calls: Option<Ceiling>,
    /// The ceilings hold for each matching function, and not for all of them together.
    #[serde(default)]
    each: bool,
}

/// What a ceiling limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Cost in the functions themselves.
    SelfCost,
    /// Cost while any of them is on the stack.
    Total,
    /// Their calls.
    Calls,
}

impl Measure {
    /// Its key in a budget file.
    pub fn name(self) -> &'static str {
        match self {
            Self::SelfCost => "self",
            Self::Total => "total",
            Self::Calls => CALLS,
        }
    }
}

/// One ceiling, and the figure that it was held against.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// The rule's pattern. `None` for the whole profile.
    pub pattern: Option<String>,
    /// The label of the function, where the figure is that of one.
    pub function: Option<String>,
    /// What is limited.
    pub measure: Measure,
    /// The event of `actual` and `limit`.
    pub event: Event,
    /// The figure.
    pub actual: Figure,
    /// The figure as a fraction of the profile's, if the ceiling is a percentage.
    pub share: Option<f64>,
    /// The largest figure that passes.
    pub limit: Cost,
    /// The ceiling as the file has it.
    pub ceiling: String,
}

impl Check {
    /// Whether the figure is over its ceiling.
    pub fn is_breach(&self) -> bool {
        self.actual.cost > self.limit
    }
}

impl FromStr for Budget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let budget: Self = toml::from_str(text).map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            let line = before.map(|before| format!("line {}: ", 1 + before.matches('\n').count()));
            Error::Budget(format!("{}{}", line.unwrap_or_default(), error.message().trim()))
        })?;
        let refuse = |cause: String| Err(Error::Budget(cause));
        if let Some(schema) = budget.schema.filter(|&schema| schema != SCHEMA) {
            return refuse(format!("this pconv reads schema {SCHEMA}, not {schema}; update it"));
        }
        if let Some(rule) = budget.rules.iter().find(|rule| rule.ceilings().next().is_none()) {
            return refuse(format!("'{}' has no ceiling; give self, total or calls", rule.pattern));
        }
        if budget.rules.is_empty() && budget.total.is_none() && budget.calls.is_none() {
            return refuse("there is no ceiling; give total, calls or a [[function]]".to_owned());
        }
        Ok(budget)
    }
}

impl Rule {
    fn ceilings(&self) -> impl Iterator<Item = (Measure, &Ceiling)> {
        let measures = [Measure::SelfCost, Measure::Total, Measure::Calls];
        let given = measures.into_iter().zip([&self.self_cost, &self.total, &self.calls]);
        given.filter_map(|(measure, ceiling)| Some((measure, ceiling.as_ref()?)))
    }

    fn check(&self, figures: &Figures<'_>) -> Result<Vec<Check>, Error> {
        let selected = Pattern::select(&[Pattern::new(&self.pattern)?], figures.profile())?;
        let nodes: Vec<usize> = (0..selected.len()).filter(|&node| selected[node]).collect();
        let mut checks = Vec::new();
        for (measure, ceiling) in self.ceilings() {
            let limit = Limit::new(figures, measure, ceiling)?;
            let nodes = limit.measured(self, &nodes)?;
            let groups = nodes.chunks(if self.each { 1 } else { nodes.len() });
            let mut found: Vec<Check> =
                groups.map(|nodes| limit.check(Some(self), nodes)).collect::<Result<_, _>>()?;
            found.sort_by_key(|check| std::cmp::Reverse(check.actual.cost));
            found.truncate(found.iter().filter(|check| check.is_breach()).count().max(1));
            checks.append(&mut found);
        }
        Ok(checks)
    }
}

impl Budget {
    /// The event that the file names.
    pub fn event(&self) -> Option<&str> {
        self.event.as_deref()
    }

    /// Holds one event of a profile against every ceiling, in the order of the file.
    ///
    /// A rule for `each` function gives every breach, or else the function nearest to one.
    pub fn check(&self, figures: &Figures<'_>) -> Result<Vec<Check>, Error> {
        let graph = figures.graph();
        let mut checks = Vec::new();
        let everything: Vec<usize> = (0..graph.nodes().len()).collect();
        for (measure, ceiling) in [(Measure::Total, &self.total), (Measure::Calls, &self.calls)] {
            match ceiling {
                Some(ceiling) if ceiling.is_percent() => {
                    let cause = format!("the profile's {} is always 100%", measure.name());
                    return Err(Error::Budget(format!("{cause}; give an amount")));
                }
                Some(ceiling) => {
                    checks.push(Limit::new(figures, measure, ceiling)?.check(None, &everything)?);
                }
                None => {}
            }
        }
        // Collected first, so that the error is that of the first rule and not the quickest.
        let of_rules: Vec<_> = self.rules.par_iter().map(|rule| rule.check(figures)).collect();
        for found in of_rules {
            checks.extend(found?);
        }
        Ok(checks)
    }
}

/// A ceiling in the terms of one profile.
struct Limit<'a, 'p> {
    figures: &'a Figures<'p>,
    graph: &'a CallGraph<'p>,
    measure: Measure,
    ceiling: &'a Ceiling,
    event: Event,
    whole: f64,
    limit: Cost,
}

impl<'a, 'p> Limit<'a, 'p> {
    fn new(
        figures: &'a Figures<'p>,
        measure: Measure,
        ceiling: &'a Ceiling,
    ) -> Result<Self, Error> {
        let graph = figures.graph();
        let (event, whole) = match measure {
            Measure::Calls if !graph.profile().has_calls() => {
                let format = graph.profile().header().format.clone();
                return Err(pconv_model::Error::NoCalls { format }.into());
            }
            Measure::Calls => {
                let calls = graph.nodes().map(|node| node.calls.unwrap_or(0) as f64);
                (Event::new(CALLS, Unit::Count), calls.sum())
            }
            _ => (graph.event().clone(), (graph.total().cost as f64).abs()),
        };
        let limit = ceiling.as_cost(&event, whole).ok_or_else(|| {
            let (key, text) = (measure.name(), &ceiling.text);
            Error::Budget(format!("{key} = \"{text}\" cannot limit {event}; give a plain number"))
        })?;
        // The margin keeps a figure that is exactly at its ceiling from being rounded over it.
        let limit = (limit * (1.0 + 4.0 * f64::EPSILON)) as Cost;
        Ok(Self { figures, graph, measure, ceiling, event, whole, limit })
    }

    /// Those of a rule's matches that have this figure, of which there must be one.
    fn measured(&self, rule: &Rule, nodes: &[usize]) -> Result<Vec<usize>, Error> {
        let is_known =
            |&node: &usize| self.measure != Measure::Calls || self.graph.node(node).calls.is_some();
        let known: Vec<usize> = nodes.iter().copied().filter(is_known).collect();
        if known.is_empty() {
            return Err(Error::Budget(format!(
                "the profile has no call count for '{}'; limit its self or total instead",
                rule.pattern
            )));
        }
        Ok(known)
    }

    fn check(&self, rule: Option<&Rule>, nodes: &[usize]) -> Result<Check, Error> {
        let actual = self.figure(nodes)?;
        let label = |node: usize| self.graph.profile().label(self.graph.node(node).function);
        Ok(Check {
            pattern: rule.map(|rule| rule.pattern.clone()),
            function: (nodes.len() == 1 && rule.is_some()).then(|| label(nodes[0]).into_owned()),
            measure: self.measure,
            event: self.event.clone(),
            actual,
            share: self.ceiling.is_percent().then(|| actual.cost as f64 / self.whole.max(1.0)),
            limit: self.limit,
            ceiling: self.ceiling.text.clone(),
        })
    }

    fn figure(&self, nodes: &[usize]) -> Result<Figure, Error> {
        let graph = self.graph;
        let each = nodes.iter().map(|&node| graph.node(node));
        Ok(match (self.measure, nodes) {
            (Measure::SelfCost, _) => Figure {
                cost: each.clone().map(|node| node.self_cost).sum(),
                exact: each.into_iter().all(|node| node.is_self_exact),
            },
            (Measure::Calls, _) => {
                let calls = each.filter_map(|node| node.calls).fold(0, u64::saturating_add);
                Figure::exact(calls.try_into().unwrap_or(Cost::MAX))
            }
            (Measure::Total, _) if nodes.len() == graph.nodes().len() => graph.total(),
            (Measure::Total, &[only]) => graph.node(only).total,
            (Measure::Total, _) => {
                let mut selected = vec![false; graph.nodes().len()];
                nodes.iter().for_each(|&node| selected[node] = true);
                self.figures.total_of(&selected)?
            }
        })
    }
}
