// Loads traces into Perfetto's trace processor, and prints for each a line of JSON with its spans.
//
// Usage: node query-perfetto.js FOLDER TRACE...
//
// FOLDER is one of Perfetto's web interface, which has the processor as WebAssembly.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createContext, runInContext } from "node:vm";

// The numbers of the methods and fields in Perfetto's trace_processor.proto.
const [APPEND, FINALIZE, QUERY, RESET] = [1, 2, 3, 11];
const [MESSAGE, METHOD, TRACE_DATA, QUERY_ARGS, SQL] = [1, 2, 101, 103, 1];

// The answer is one text between marks, which saves decoding the reply's tables.
const SPANS = `select '<spans>' || json_object(
    'length', trace_end() - trace_start(),
    'errors', (select total(value) from stats where severity in ('error', 'data_loss')),
    'spans', json((select json_group_array(json_array(id, parent_id, name, dur)) from slice))
  ) || '</spans>'`;

function varint(number) {
  const bytes = [];
  for (; number >= 128; number >>>= 7) bytes.push((number & 127) | 128);
  return Buffer.from([...bytes, number]);
}

function field(number, bytes) {
  return Buffer.concat([varint((number << 3) | 2), varint(bytes.length), bytes]);
}

/** Runs the processor's script as a browser would in a worker, and gives a function that calls it. */
async function startProcessor(folder) {
  class XMLHttpRequest {
    open(_method, file) {
      this.response = readFileSync(join(folder, file));
    }
    send() {}
  }
  const self = { location: { href: "file:///" } };
  const globals = { self, WorkerGlobalScope: {}, XMLHttpRequest, Uint8Array, URL, TextDecoder };
  const worker = createContext({ ...globals, console, crypto, performance, setTimeout });
  runInContext(readFileSync(join(folder, "engine_bundle.js"), "utf8"), worker);
  await new Promise((resolve) => setImmediate(resolve));

  const replies = [];
  const port = { postMessage: (reply) => replies.push(reply) };
  self.onmessage({ data: port });
  return (method, ...fields) => {
    const request = Buffer.concat([varint(METHOD << 3), varint(method), ...fields]);
    port.onmessage({ data: field(MESSAGE, request) });
    return Buffer.concat(replies.splice(0)).toString();
  };
}

const [folder, ...traces] = process.argv.slice(2);
const call = await startProcessor(folder);
for (const trace of traces) {
  call(RESET);
  call(APPEND, field(TRACE_DATA, readFileSync(trace)));
  call(FINALIZE);
  const reply = call(QUERY, field(QUERY_ARGS, field(SQL, Buffer.from(SPANS))));
  const answer = reply.match(/<spans>(\{.*\})<\/spans>/s);
  if (!answer) throw new Error(`${trace}: ${reply}`);
  console.log(answer[1]);
}
