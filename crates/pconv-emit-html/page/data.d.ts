// Generated from the types in ../src. Do not edit; to write it anew, run
// PCONV_WRITE_TYPES=1 cargo test -p pconv-emit-html --lib

export type Body = { last: number, isCut: boolean, };

/**
 * Columns by call.
 */
export type Calls = {
/**
 * -1 for calls from outside the profile.
 */
caller: Array<number>, callee: Array<number>,
/**
 * Empty if calls were not counted.
 */
count: Array<number | null>, };

/**
 * The base's figures in a comparison, and the changes from those.
 */
export type Change = { baseSelf: Costs, baseTotals: Costs, baseCalls: Array<number | null>, self: Costs, totals: Costs,
/**
 * The change of the total, as a share of the base's.
 */
ratio: Array<number | null>, callTotals: Costs, status: Array<string>,
/**
 * The function of each item in the report's list.
 */
causes: Array<number>,
/**
 * Whether the whole profile got "worse" or "better", or is the "same".
 */
trend: string,
/**
 * The colours of changes in even steps, from a cost that is gone to one that is new. The page
 * needs them for the frames that it merges.
 */
palette: Array<number>, };

/**
 * A column of costs. A row has none if, say, its function is not on this side of a comparison.
 */
export type Costs = { cost: Array<number | null>,
/**
 * By row, `~` for an estimate or else a space. It ends with the last estimate.
 */
marks: string, };

export type Data = { title: string, facts: Array<string>, recipe: Recipe,
/**
 * Files and objects, which other tables name by index.
 */
paths: Array<string>, sources: { [key in number]: Excerpt }, firstMeasure: number,
/**
 * The profile that `--mine` gives, if there is both own code and other code.
 */
own: ProfileData | null, functions: Functions,
/**
 * The name and the origin of each package.
 */
packageNames: Array<[string, string]>, calls: Calls, measures: Array<Measure>,
/**
 * Only if there are times, threads or labels to pick from.
 */
samples: SampleData | null, };

export type Excerpt = {
/**
 * Where the file was found.
 */
path: string,
/**
 * Whether it ends before a line that the profile names.
 */
isShort: boolean,
/**
 * Whether there was no room for the text of some of its functions.
 */
isPartial: boolean, text: { [key in number]: string },
/**
 * By their first line, the functions that have no costs by line.
 */
bodies: { [key in number]: Body }, };

/**
 * A short form of a label. Most are an ending of it, which takes less room as a number: its
 * length in UTF-16 units, as JavaScript counts.
 */
export type Form = number | string;

/**
 * Columns by function.
 */
export type Functions = { label: Array<string>,
/**
 * Forms of the label for ever narrower boxes.
 */
shorter: Array<Array<Form>>,
/**
 * The name without the module, place or signature that the label may have.
 */
shortName: Array<Form>,
/**
 * The recorded name, where that differs from the short one.
 */
fullName: { [key in number]: string },
/**
 * Whether patterns know every function by Python's `stem:line:name`, whatever its file's ending.
 */
isPython: boolean, file: Array<number | null>, line: Array<number | null>,
/**
 * Empty if no function has one.
 */
object: Array<number | null>, package: Array<number>,
/**
 * As `0xrrggbb`. Empty in a comparison, whose colours are those of changes.
 */
color: Array<number>,
/**
 * Empty if calls were not counted.
 */
calls: Array<number | null>,
/**
 * The calls that were not recursive, where some were.
 */
primitiveCalls: { [key in number]: number }, };

export type Graph = {
/**
 * Its name in the address.
 */
id: string,
/**
 * In percent. The overview has none.
 */
threshold: number | null,
/**
 * The function of the SVG's group `node0`, `node1`, …
 */
nodes: Array<number | null>,
/**
 * The nodes at the ends of `edge0`, `edge1`, …
 */
edges: Array<[number, number]>, };

/**
 * The line of a function that is charged with the most.
 */
export type HotLine = { file: number | null, line: number, charged: number, exact: boolean, };

/**
 * File, line, self cost, total if it is known, and 1 if the total is an estimate or 2 if both are.
 */
export type Line = [number | null, number, number, number | null, number];

/**
 * All figures of one event. In a comparison they are the new side's.
 */
export type Measure = { name: string, description: string, scale: Scale,
/**
 * The profile total, in words.
 */
headline: string,
/**
 * What stands beside that, such as the idle time that was set aside.
 */
facts: Array<string>,
/**
 * A comparison has its report instead.
 */
summary: SummaryData | null,
/**
 * The cost that is 100%.
 */
whole: number, self: Costs, totals: Costs, callTotals: Costs, recursion: Recursion, packages: TreeData, change: Change | null,
/**
 * By function.
 */
lines: { [key in number]: Array<Line> },
/**
 * The functions for whose lines there was no room.
 */
linesLeftOut: Array<number>,
/**
 * From coarse to fine.
 */
graphs: Array<Graph>, firstGraph: number,
/**
 * The functions that `--root` and the like let into a graph.
 */
allowed: Array<number> | null, maxNodes: number, topDown: TreeData, bottomUp: TreeData, };

/**
 * What the page needs to lay an event's samples out in time as [`Timeline`] does.
 */
export type Pace = {
/**
 * How long a cost of 1 takes. For an event that is no time, this is the mean.
 */
nanosPerCost: number,
/**
 * The usual time between two samples. A sample of time has none, and lasts as long as it costs.
 */
interval: number | null, };

export type PackageRow = { index: number, color: number, self: number, total: number, };

export type ProfileData = { functions: Functions,
/**
 * The name and the origin of each package.
 */
packageNames: Array<[string, string]>, calls: Calls, measures: Array<Measure>,
/**
 * Only if there are times, threads or labels to pick from.
 */
samples: SampleData | null, };

/**
 * A list of functions, each with a cost.
 */
export type Ranking = { function: Array<number>, costs: Costs,
/**
 * The rows before which frames are left out.
 */
afterGap: Array<number>, };

/**
 * How the profile of a page was read and filtered. From this the page says that it is filtered, and
 * gives the flags that print its figures.
 */
export type Recipe = {
/**
 * The inputs, as a command would name them.
 */
inputs: Array<string>,
/**
 * Each flag's name without its dashes, and its value if it takes one. `--event` is not among them.
 */
flags: Array<[string, string | null]>,
/**
 * Whether the event was asked for by name.
 */
namesEvent: boolean,
/**
 * Whether a program applied the filters in an order that one command cannot.
 */
takesSeveralCommands: boolean, };

/**
 * The rows of the table of calls whose cost is in another row too.
 */
export type Recursion = {
/**
 * Calls that are made while the callee already runs, with the share of them that is not.
 */
reentering: { [key in number]: number },
/**
 * Calls that lead back to the caller.
 */
leadingBack: Array<number>, };

/**
 * The samples, by thread and then by time. Times are nanoseconds. A column of zeros is left empty.
 */
export type SampleData = {
/**
 * The time from the first sample to the last, if there are times.
 */
length: number | null,
/**
 * By measure, how long its samples are drawn.
 */
paces: Array<Pace>,
/**
 * What times were rounded down to a multiple of, or 0.
 */
bucket: number, threads: Array<string>, labelSets: Array<Array<[string, string]>>,
/**
 * Only if the profile has lines, and the page has room for every sample.
 */
lines: SampleLines | null,
/**
 * By row, its node of the tree.
 */
node: Array<number>,
/**
 * By row, its stack among those of `lines`.
 */
stack: Array<number>,
/**
 * By row, its time less that of the row before.
 */
timeStep: Array<number>,
/**
 * By row, 0 unless it is a span.
 */
duration: Array<number>,
/**
 * By row, its thread and its set of labels, counted from 1. 0 is none.
 */
thread: Array<number>, labels: Array<number>,
/**
 * By measure, then by row.
 */
costs: Array<Array<number>>,
/**
 * By row, the calls of its innermost function that began with it. Empty if the tree is thinned.
 */
calls: Array<number>,
/**
 * It has no weights. If it is thinned, small stacks count for their callers.
 */
tree: TreeData,
/**
 * By node, the package that it counts for where that is not its function's, as for a built-in.
 */
callersPackage: { [key in number]: number }, };

/**
 * The stacks with a frame for each line, where the tree of the samples has one for each function.
 */
export type SampleLines = {
/**
 * By stack, how far before it the stack that called it is. That is mostly 1, and so takes little
 * room. A root points just before the first stack.
 */
back: Array<number>,
/**
 * By stack, the location of its innermost frame.
 */
location: Array<number>,
/**
 * By location, its function, file and line. The line is 0 if it is not known.
 */
locations: Array<[number, number | null, number]>, };

/**
 * A cost is written as `cost * factor / divisor`, in the first of `sizes` that fits.
 */
export type Scale = { divisor: number, factor: number, sizes: Array<[number, string]>, zero: string, };

/**
 * The table of tests or imports, worded as `pconv summary` prints it.
 */
export type Slowest = { heading: string,
/**
 * The heading of each column, and whether it holds figures.
 */
columns: Array<[string, boolean]>, rows: Array<Array<string>>, };

export type SummaryData = {
/**
 * What the recording cannot show, a sentence each.
 */
health: Array<string>,
/**
 * The slowest tests or imports, where they are what the profile is about.
 */
slowest: Slowest | null,
/**
 * Charged costs. Empty where the stacks do not show own code.
 */
own: Ranking,
/**
 * By own function.
 */
hotLines: { [key in number]: HotLine }, hotPath: Ranking, packages: Array<PackageRow>, };

/**
 * Columns by node, in preorder. Node 0 is the root.
 */
export type TreeData = { depth: Array<number>,
/**
 * A function, or `-1 - n` for `groups[n]`.
 */
item: Array<number>, groups: Array<string>, weights: Weights,
/**
 * By node, the cost of its children that were too narrow to keep. Only a top-down tree of one
 * profile has it, and only if there are such.
 */
leftOut: Array<number>,
/**
 * These three are only in a comparison.
 */
base: Weights | null, change: Array<number> | null, color: Array<number> | null,
/**
 * Whether narrow frames were left out to keep the page small.
 */
thinned: boolean,
/**
 * Whether the costs under the root are estimates.
 */
isEstimate: boolean, };

export type Weights = { cost: Array<number>,
/**
 * The sizes of the boxes, which differ from the costs only if some are negative.
 */
size: Array<number> | null, };
