// Writes the definitions that the TypeScript compiler sees in the files named on stdin.
import fs from "node:fs";
import ts from "typescript";

interface Tag {
  path: string;
  kind: string;
  name?: string;
  line?: number;
  end?: number;
}

const isCallable = (node?: ts.Node): boolean =>
  node !== undefined && (ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node));
const isRequire = (node?: ts.Node): boolean => node?.getText().startsWith("require(") ?? false;
const isPlainPath = (node: ts.Node): boolean =>
  ts.isIdentifier(node) || node.kind === ts.SyntaxKind.ThisKeyword || (ts.isPropertyAccessExpression(node) && isPlainPath(node.expression));
const isTop = (list: ts.Node): boolean =>
  ts.isVariableStatement(list.parent) && (ts.isSourceFile(list.parent.parent) || ts.isModuleBlock(list.parent.parent));

// The members of an object type count if an alias names that type.
function isNamedType(node: ts.Node): boolean {
  if (!ts.isTypeLiteralNode(node)) return true;
  let whole: ts.Node = node;
  while (ts.isUnionTypeNode(whole.parent) || ts.isIntersectionTypeNode(whole.parent)) whole = whole.parent;
  return ts.isTypeAliasDeclaration(whole.parent);
}

// A function or class that is given to a name goes by that name.
function isBound({ parent }: ts.Node): boolean {
  return ts.isVariableDeclaration(parent) || ts.isPropertyAssignment(parent) || ts.isPropertyDeclaration(parent) || assignedName(parent) !== undefined;
}

function assignedName(node: ts.Node): ts.Node | undefined {
  if (!ts.isBinaryExpression(node) || node.operatorToken.kind !== ts.SyntaxKind.EqualsToken || !isCallable(node.right)) return undefined;
  return ts.isPropertyAccessExpression(node.left) && isPlainPath(node.left) && node.left.name.text !== "exports" ? node.left.name : undefined;
}

function definedName(node: ts.Node): ts.Node | string | false | undefined {
  if (ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node)) return node.name ?? "default";
  if (ts.isConstructorDeclaration(node)) return "constructor";
  if (ts.isFunctionExpression(node) || ts.isClassExpression(node)) return !isBound(node) && node.name;
  if (ts.isModuleDeclaration(node)) return !(node.flags & ts.NodeFlags.GlobalAugmentation) && node.name;
  if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node) || ts.isEnumMember(node)) return node.name;
  if (ts.isClassElement(node) || ts.isTypeElement(node)) return isNamedType(node.parent) && node.name;
  if (ts.isParameter(node)) return ts.isParameterPropertyDeclaration(node, node.parent) && node.name;
  if (ts.isPropertyAssignment(node)) return isCallable(node.initializer) && node.name;
  if (ts.isVariableDeclaration(node) && isCallable(node.initializer)) return node.name;
  if (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) {
    const root = ts.isBindingElement(node) ? ts.walkUpBindingElementsAndPatterns(node) : node;
    return ts.isVariableDeclaration(root) && isTop(root.parent) && !isRequire(root.initializer) && node.name;
  }
  return assignedName(node);
}

for (const path of fs.readFileSync(0, "utf8").split("\n")) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  if ((file as ts.SourceFile & { parseDiagnostics: unknown[] }).parseDiagnostics.length > 0) continue;
  const lineOf = (offset: number): number => file.getLineAndCharacterOfPosition(offset).line + 1;
  const tags: Tag[] = [{ path, kind: "file" }];
  const pending: ts.Node[] = [file];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    const name = definedName(node);
    const place = { path, kind: ts.SyntaxKind[node.kind], end: ts.isBindingElement(node) ? 0 : lineOf(node.end) };
    if (typeof name === "string") {
      tags.push({ ...place, name, line: lineOf(node.getStart()) });
    } else if (name && (ts.isMemberName(name) || ts.isStringLiteral(name))) {
      tags.push({ ...place, name: name.text, line: lineOf(name.getStart()) });
    }
    ts.forEachChild(node, (child) => void pending.push(child));
  }
  console.log(tags.map((tag) => JSON.stringify(tag)).join("\n"));
}
