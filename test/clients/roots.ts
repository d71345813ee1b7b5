// Works in the folders FIRST and SECOND as the client's roots, one after the other.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { connect, parseTarget } from "./connect.ts";

const { FIRST: first, SECOND: second } = process.env;
assert.ok(first !== undefined && second !== undefined);

let open = [first];
const connection = await connect(parseTarget(process.argv.slice(2)), { roots: () => open.map((folder) => pathToFileURL(folder)) });
try {
  const expect = async (tool: string, args: Record<string, unknown>, answer: RegExp): Promise<void> => {
    assert.match((await connection.call(tool, args)).text, answer);
  };
  await connection.tools();
  await expect("write", { path: "note.txt", content: "one\n" }, /^\{"data"/);
  await expect("edit", { path: "note.txt", find: "one", replace: "two" }, /\+two/);
  await expect("search", { pattern: "two" }, /note\.txt/);
  await expect("write", { path: ".git/config", content: "" }, /code="Protected"/);
  open = [second];
  await expect("read", { path: `${first}/note.txt` }, /OutsideRoots/);
  open = [];
  await expect("list", {}, /NoRoots/);
} finally {
  await connection.close();
}
