//! The functions of a series of runs, each under one number.
//!
//! A run is matched with the run before it, and with those functions of earlier runs that have a
//! namesake in it. The work for a run therefore does not grow with the number of runs.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use pconv_model::base_name;

use crate::matching::{Candidate, Kinship, pair};
use crate::snapshot::{Remembered, Snapshot};

/// Of the absent functions with one name and file name, only this many of the latest are looked
/// for again. Code that is generated anew for each run leaves ever more of them.
const MOST_NAMESAKES: usize = 64;

/// Every function that some run had.
#[derive(Default)]
pub(crate) struct Roster {
    latest: Option<Numbered>,
    /// By number.
    members: Vec<Member>,
    /// By [`key`], the numbers of absent members, the latest to leave last.
    absent: HashMap<u64, Vec<u32>>,
}

/// A run, and by function of it, that function's number in the roster.
pub(crate) struct Numbered {
    pub(crate) run: Snapshot,
    pub(crate) numbers: Vec<u32>,
}

enum Member {
    /// The index of the function in the latest run.
    Present(usize),
    Absent(Box<Remembered>),
}

impl Roster {
    /// Makes a run the latest, and gives back the one that was.
    pub(crate) fn add(&mut self, run: Snapshot, kinship: Kinship) -> Option<Numbered> {
        let mut count = self.members.len() as u32;
        let mut numbers = Vec::with_capacity(run.nodes.len());
        for known in self.recognise(&run, kinship) {
            numbers.push(known.unwrap_or(count));
            count += u32::from(known.is_none());
        }

        let mut is_present = vec![false; self.latest_len()];
        for (node, &number) in numbers.iter().enumerate() {
            let Some(member) = self.members.get_mut(number as usize) else {
                self.members.push(Member::Present(node));
                continue;
            };
            match std::mem::replace(member, Member::Present(node)) {
                Member::Present(before) => is_present[before] = true,
                Member::Absent(function) => {
                    let namesakes = self.absent.entry(key(Candidate::remembered(&function)));
                    namesakes.or_default().retain(|&other| other != number);
                }
            }
        }

        let before = self.latest.replace(Numbered { run, numbers })?;
        for (node, &number) in before.numbers.iter().enumerate() {
            if !is_present[node] {
                self.remember(number, before.run.remember(node));
            }
        }
        Some(before)
    }

    fn latest_len(&self) -> usize {
        self.latest.as_ref().map_or(0, |latest| latest.numbers.len())
    }

    /// By function of a run, its number if it has one already.
    fn recognise(&self, run: &Snapshot, kinship: Kinship) -> Vec<Option<u32>> {
        let Some(latest) = &self.latest else { return vec![None; run.nodes.len()] };
        let later: Vec<Candidate<'_>> =
            (0..run.nodes.len()).map(|node| Candidate::in_run(run, node)).collect();
        let mut candidates = latest.numbers.clone();
        if !self.absent.is_empty() {
            let mut keys: Vec<u64> = later.iter().map(|&candidate| key(candidate)).collect();
            keys.retain(|key| self.absent.contains_key(key));
            keys.sort_unstable();
            keys.dedup();
            candidates.extend(keys.iter().flat_map(|key| &self.absent[key]));
        }
        let earlier: Vec<Candidate<'_>> =
            candidates.iter().map(|&number| self.candidate(number as usize)).collect();
        let partners = pair(&earlier, &later, kinship);
        partners.into_iter().map(|partner| partner.map(|index| candidates[index])).collect()
    }

    fn remember(&mut self, number: u32, function: Remembered) {
        let namesakes = self.absent.entry(key(Candidate::remembered(&function))).or_default();
        if namesakes.len() == MOST_NAMESAKES {
            namesakes.remove(0);
        }
        namesakes.push(number);
        self.members[number as usize] = Member::Absent(Box::new(function));
    }

    pub(crate) fn len(&self) -> usize {
        self.members.len()
    }

    /// The latest run. There must be one.
    pub(crate) fn latest(&self) -> &Numbered {
        self.latest.as_ref().expect("a run was added")
    }

    /// A function as the last run that has it has it.
    pub(crate) fn candidate(&self, number: usize) -> Candidate<'_> {
        match &self.members[number] {
            Member::Present(node) => Candidate::in_run(&self.latest().run, *node),
            Member::Absent(function) => Candidate::remembered(function),
        }
    }

    /// Every function, by number.
    pub(crate) fn candidates(&self) -> Vec<Candidate<'_>> {
        (0..self.len()).map(|number| self.candidate(number)).collect()
    }
}

/// A hash of the name and the file's name. A collision only adds a candidate, which matching rejects.
fn key(candidate: Candidate<'_>) -> u64 {
    FixedState::default().hash_one((candidate.name, candidate.identity.file.map(base_name)))
}
