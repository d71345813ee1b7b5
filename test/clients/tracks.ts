// Follows page.next through list_tracks, as an agent would, and prints what it saw as JSON.
import assert from "node:assert/strict";
import { type Arguments, connect, parseTarget } from "./connect.ts";

interface Step {
  tool: string;
  arguments: Arguments;
}

interface TrackPage {
  data: { track_id: number }[];
  page: { shown: number; has_more: boolean; next?: Step };
}

const connection = await connect(parseTarget(process.argv.slice(2)));
try {
  const listed = (await connection.tools()).find((tool) => tool.name === "list_tracks");
  assert.ok(listed, "list_tracks is listed");
  const report = { ids: [] as number[], largest: 0, outputSchema: listed.outputSchema !== undefined };

  let step: Step | undefined = { tool: listed.name, arguments: {} };
  while (step) {
    const result = await connection.call(step.tool, step.arguments);
    assert.ok(!result.isError, result.text);
    const answer = JSON.parse(result.text) as TrackPage;
    assert.deepEqual(result.structured, answer);
    assert.equal(answer.page.shown, answer.data.length);
    assert.equal(answer.page.has_more, answer.page.next !== undefined);

    report.ids.push(...answer.data.map((track) => track.track_id));
    report.largest = Math.max(report.largest, Buffer.byteLength(result.text));
    step = answer.page.next;
  }
  console.log(JSON.stringify(report));
} finally {
  await connection.close();
}
