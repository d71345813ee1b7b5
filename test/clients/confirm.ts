// Calls the fixture's guarded tool with every kind of answer, and prints how often it asked and ran.
import assert from "node:assert/strict";
import { type Ask, type Connection, connect, parseTarget } from "./connect.ts";

const target = parseTarget(process.argv.slice(2));

async function launches(connection: Connection): Promise<number> {
  const { text } = await connection.call("launches", {});
  return (JSON.parse(text) as { data: { count: number } }).data.count;
}

async function tryLaunch(action?: ReturnType<Ask>): Promise<{ asked: number; runs: number }> {
  const questions: string[] = [];
  const ask: Ask | undefined =
    action &&
    ((message) => {
      questions.push(message);
      return action;
    });
  const connection = await connect(target, { ask });
  try {
    const before = await launches(connection);
    const result = await connection.call("launch", { text: "rocket" });
    assert.equal(result.isError, action !== "accept", result.text);
    assert.match(result.text, action === "accept" ? /rocket/ : /^<tool_error [^>]*applied="no"/);
    return { asked: questions.length, runs: (await launches(connection)) - before };
  } finally {
    await connection.close();
  }
}

console.log(
  JSON.stringify({
    unable: await tryLaunch(),
    decline: await tryLaunch("decline"),
    cancel: await tryLaunch("cancel"),
    accept: await tryLaunch("accept"),
  }),
);
