//! A record's processes, and the figures that `process.py` prints.

use std::collections::BTreeMap;

use super::ending::Ending;

/// The monitor's usual time between two rows, in seconds.
const DEFAULT_INTERVAL: f64 = 0.1;

/// What one process used at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The index into [`Record::times`].
    pub row: usize,
    /// Memory in MiB, which O2 calls MB.
    pub memory: f64,
    /// CPU seconds so far, with those of the children that it has waited for.
    pub cpu: f64,
}

/// One process of the tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    /// The process id.
    pub pid: u32,
    /// The parent's id, where the record has it.
    pub parent: Option<u32>,
    /// The program's or the O2 device's name.
    pub name: Option<String>,
    /// The start and end of its arguments, where the record has them.
    pub arguments: Option<String>,
    /// The samples, in order. There is at least one.
    pub samples: Vec<Sample>,
}

impl Process {
    /// The first and the last row in which it was seen.
    pub fn rows(&self) -> (usize, usize) {
        let row = |sample: Option<&Sample>| sample.map_or(0, |sample| sample.row);
        (row(self.samples.first()), row(self.samples.last()))
    }

    /// Its most memory.
    pub fn max_memory(&self) -> f64 {
        self.samples.iter().map(|sample| sample.memory).fold(0.0, f64::max)
    }

    /// Its memory in a row, if it was seen there.
    pub fn memory_in(&self, row: usize) -> Option<f64> {
        let index = self.samples.binary_search_by_key(&row, |sample| sample.row).ok()?;
        Some(self.samples[index].memory)
    }

    /// Its mean memory over the rows of `record` in which it was seen.
    pub fn mean_memory(&self, record: &Record) -> f64 {
        record.mean(self.samples.iter().map(|sample| (sample.row, sample.memory)))
    }

    /// Its CPU seconds, with those of the children that it waited for.
    pub fn max_cpu(&self) -> f64 {
        self.samples.iter().map(|sample| sample.cpu).fold(0.0, f64::max)
    }
}

/// The memory and CPU time of a process tree over time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The command that was run.
    pub command: String,
    /// Each row's time, in seconds since the first.
    pub times: Vec<f64>,
    /// The processes in order of first appearance, so the command's own is first.
    pub processes: Vec<Process>,
    /// How the command ended.
    pub ending: Ending,
    /// The time between rows while the monitor did not have to slow down. Only the records of
    /// pconv's own monitor have one.
    pub(super) base_interval: Option<f64>,
}

/// The figures of the whole tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The most memory in one row, in MiB.
    pub max_memory: f64,
    /// The [mean](Record::mean) of the memory in each row.
    pub mean_memory: f64,
    /// The most CPU seconds in one row.
    pub max_cpu: f64,
    /// Seconds from the first row to the last.
    pub wall: f64,
}

impl Summary {
    /// CPU time over wall time, unless no time passed.
    pub fn ratio(&self) -> Option<f64> {
        (self.wall > 0.0).then(|| self.max_cpu / self.wall)
    }

    /// The block that `process.py` prints, to the letter.
    pub fn lines(&self) -> [String; 7] {
        [
            "*".repeat(32),
            format!("max mem: {:.2} MB", self.max_memory),
            format!("mean mem: {:.2} MB", self.mean_memory),
            format!("max cpu: {:.2}s", self.max_cpu),
            format!("Total wall clock time: {:.2} s", self.wall),
            format!("Ratio (cpu time) / (wall clock time) :  {:.2}", self.ratio().unwrap_or(0.0)),
            "*".repeat(32),
        ]
    }
}

impl Record {
    /// Drops the processes seen only once, as `process.py` does with the records of `monitor.sh`, and
    /// says how many they were. The command's own process always stays. So does everything in a
    /// record of one row, and in pconv's own records, whose rows can be seconds apart.
    pub fn drop_brief_processes(&mut self) -> usize {
        let Some(&Process { pid: root, .. }) = self.processes.first() else { return 0 };
        let before = self.processes.len();
        if self.times.len() > 1 && self.base_interval.is_none() {
            self.processes.retain(|process| process.samples.len() > 1 || process.pid == root);
        }
        before - self.processes.len()
    }

    /// For each row, the sum of `value` over the processes.
    pub fn totals(&self, value: impl Fn(&Sample) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.times.len()];
        for sample in self.processes.iter().flat_map(|process| &process.samples) {
            totals[sample.row] += value(sample);
        }
        totals
    }

    /// The mean of values that are each in a row. `process.py` counts every row once. pconv's monitor
    /// takes fewer rows when the tree is large, so there a row counts once for each base interval
    /// that it stands for.
    pub fn mean(&self, values: impl Iterator<Item = (usize, f64)>) -> f64 {
        let times = &self.times;
        let weight = |row: usize| match (self.base_interval, row.checked_sub(1), times.get(row + 1))
        {
            (Some(base), Some(before), Some(after)) => {
                ((after - times[before]) / 2.0 / base).round().max(1.0)
            }
            _ => 1.0,
        };
        let add = |(sum, rows), (row, value)| (sum + weight(row) * value, rows + weight(row));
        let (sum, rows): (f64, f64) = values.fold((0.0, 0.0), add);
        sum / rows.max(1.0)
    }

    /// The seconds from each row to the next.
    fn gaps(&self) -> Vec<f64> {
        self.times.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    /// The rows of pconv's monitor that came over three of its intervals after the one before.
    pub fn late_rows(&self) -> Vec<usize> {
        let gaps = self.gaps();
        // The command's end cuts the last gap short.
        let shortest = gaps.iter().rev().skip(1).copied().reduce(f64::min);
        let Some(shortest) = shortest.filter(|_| self.base_interval.is_some()) else {
            return Vec::new();
        };
        let interval = shortest.max(DEFAULT_INTERVAL);
        (1..self.times.len()).filter(|&row| gaps[row - 1] > 3.0 * interval).collect()
    }

    /// The longest time before one of the [late rows](Self::late_rows).
    pub fn long_gap(&self) -> Option<f64> {
        self.late_rows()
            .into_iter()
            .map(|row| self.times[row] - self.times[row - 1])
            .reduce(f64::max)
    }

    /// The first row with the most memory.
    pub fn peak_row(&self) -> usize {
        let totals = self.totals(|sample| sample.memory);
        (0..totals.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0)
    }

    /// Notes that pconv's monitor wrote the record.
    pub(super) fn mark_as_from_pconv(&mut self) {
        let mut gaps = self.gaps();
        // The command's end cuts the last gap short.
        gaps.pop();
        gaps.sort_unstable_by(f64::total_cmp);
        self.base_interval = Some(gaps.get(gaps.len() / 10).map_or(1.0, |short| short.max(1e-3)));
    }

    /// The figures of the whole tree.
    pub fn summary(&self) -> Summary {
        let memory = self.totals(|sample| sample.memory);
        Summary {
            mean_memory: self.mean(memory.iter().copied().enumerate()),
            max_memory: memory.into_iter().fold(0.0, f64::max),
            max_cpu: self.totals(|sample| sample.cpu).into_iter().fold(0.0, f64::max),
            wall: self.times.last().copied().unwrap_or(0.0),
        }
    }

    /// By process and sample, the CPU seconds that it used itself. Linux adds the time of a child
    /// that has ended to its parent's, so that is taken off again if the record has the child.
    /// `None` unless the record names the parents, as only pconv's own do.
    pub fn own_cpu(&self) -> Option<Vec<Vec<f64>>> {
        let (_, children) = self.processes.split_first()?;
        if children.iter().any(|child| child.parent.is_none()) {
            return None;
        }
        let inherited = self.inherited_cpu();
        let own = self.processes.iter().zip(inherited).map(|(process, mut inherited)| {
            inherited.sort_by_key(|&(row, _)| row);
            let mut inherited = inherited.into_iter().peekable();
            let (mut from_children, mut own) = (0.0, 0.0_f64);
            let values = process.samples.iter().map(|sample| {
                while let Some((_, cpu)) = inherited.next_if(|&(row, _)| row < sample.row) {
                    from_children += cpu;
                }
                own = own.max(sample.cpu - from_children);
                own
            });
            values.collect()
        });
        Some(own.collect())
    }

    /// By process, the last row and the CPU seconds of each descendant whose time was added to its
    /// own. A process's time goes to its *heir*: the nearest ancestor that lives longer than it does.
    fn inherited_cpu(&self) -> Vec<Vec<(usize, f64)>> {
        let mut index_of = BTreeMap::new();
        let mut heirs: Vec<Option<usize>> = Vec::with_capacity(self.processes.len());
        let mut inherited = vec![Vec::new(); self.processes.len()];
        for (index, process) in self.processes.iter().enumerate() {
            let last_row = process.rows().1;
            let parent = process.parent.and_then(|pid| index_of.get(&pid).copied());
            let mut heir = parent.or((index > 0).then_some(0));
            while let Some(ancestor) = heir.filter(|&it| self.processes[it].rows().1 <= last_row) {
                heir = heirs[ancestor];
            }
            if let Some(heir) = heir {
                inherited[heir].push((last_row, process.max_cpu()));
            }
            heirs.push(heir);
            index_of.insert(process.pid, index);
        }
        inherited
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn process(pid: u32, parent: u32, cpu: &[f64]) -> Process {
        let sample = |(row, &cpu)| Sample { row, memory: 1.0, cpu };
        let samples = cpu.iter().enumerate().map(sample).collect();
        Process { pid, parent: Some(parent), name: None, arguments: None, samples }
    }

    #[test]
    fn sparse_rows_of_the_monitor_count_for_their_time() {
        let mut record = Record { times: vec![0.0, 1.0, 2.0, 3.0, 8.0, 13.0], ..Record::default() };
        let values = || [0.0, 0.0, 0.0, 0.0, 12.0, 0.0].into_iter().enumerate();
        assert_eq!(record.mean(values()), 2.0);
        record.mark_as_from_pconv();
        // The weights are 1, 1, 1, 3, 5 and 1.
        assert_eq!(record.mean(values()), 5.0);
    }

    #[test]
    fn only_gaps_of_over_three_intervals_are_long() {
        let long_gap = |times: &[f64]| {
            let mut record = Record { times: times.to_vec(), ..Record::default() };
            record.mark_as_from_pconv();
            record.long_gap()
        };
        assert_eq!(long_gap(&[0.0, 0.125, 2.125, 2.25]), Some(2.0));
        assert_eq!(long_gap(&[0.0, 2.0, 4.0, 4.125]), None);
    }

    #[test]
    fn own_cpu_counts_each_second_once() {
        // 3 and its parent 2 end between the same two rows, so their time shows up in 1.
        let processes = vec![
            process(1, 0, &[1.0, 1.0, 8.0]),
            process(2, 1, &[1.0, 2.0]),
            process(3, 2, &[3.0, 4.0]),
        ];
        let record = Record { times: vec![0.0, 1.0, 2.0], processes, ..Record::default() };
        let own = record.own_cpu().unwrap();
        assert_eq!(own, [vec![1.0, 1.0, 2.0], vec![1.0, 2.0], vec![3.0, 4.0]]);
        assert_eq!(record.summary().max_cpu, 8.0);
    }
}
