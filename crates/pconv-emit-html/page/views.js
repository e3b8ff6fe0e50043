// The explorer's views, in the order of their tabs and digit keys.
//
// To add one, write a class that is a `View` (types.js) and give it a row here. List its modules in
// src/page.rs, and any choice that it keeps in the address in address.js.

import { CallTree } from "./call-tree.js";
import { flameView } from "./flame.js";
import { CallGraph } from "./graph.js";
import { Sandwich } from "./sandwich.js";
import { Summary } from "./summary.js";
import { Table } from "./table.js";
import { Timeline } from "./timeline.js";
import { treemapView } from "./treemap.js";

/** @import { Profile } from "./profile.js" */
/** @import { View } from "./types.js" */

/**
 * A view that `followsSamples` shows only the samples that are picked in the Timeline.
 * @type {{id: string, name: string, view: View, isOffered?: (profile: Profile) => boolean, followsSamples?: boolean}[]}
 */
export const VIEWS = [
  { id: "", name: "Summary", view: new Summary() },
  { id: "functions", name: "Functions", view: new Table(), followsSamples: true },
  { id: "graph", name: "Call graph", view: new CallGraph() },
  { id: "flame", name: "Flame graph", view: flameView(), followsSamples: true },
  { id: "treemap", name: "Treemap", view: treemapView() },
  { id: "tree", name: "Call tree", view: new CallTree(), followsSamples: true },
  { id: "sandwich", name: "Callers & callees", view: new Sandwich(), followsSamples: true },
  { id: "timeline", name: "Timeline", view: new Timeline(), followsSamples: true, isOffered: ({ data }) => data.samples !== null },
];
