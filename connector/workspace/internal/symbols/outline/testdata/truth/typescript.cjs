// Writes the definitions that the TypeScript compiler sees in the files named on stdin.
const fs = require("node:fs");
const ts = require(process.argv[2]);

const isCallable = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node));
const isRequire = (node) => node && /^require\(/.test(node.getText());
const isPlainPath = (node) =>
  ts.isIdentifier(node) || node.kind === ts.SyntaxKind.ThisKeyword || (ts.isPropertyAccessExpression(node) && isPlainPath(node.expression));
const isTop = (list) =>
  ts.isVariableStatement(list.parent) && (ts.isSourceFile(list.parent.parent) || ts.isModuleBlock(list.parent.parent));

// The members of an object type count if an alias names that type.
function isNamedType(node) {
  if (!ts.isTypeLiteralNode(node)) return true;
  while (ts.isUnionTypeNode(node.parent) || ts.isIntersectionTypeNode(node.parent)) node = node.parent;
  return ts.isTypeAliasDeclaration(node.parent);
}

// A function or class that is given to a name goes by that name.
function isBound({ parent }) {
  return ts.isVariableDeclaration(parent) || ts.isPropertyAssignment(parent) || ts.isPropertyDeclaration(parent) || assignedName(parent);
}

function assignedName(node) {
  if (!ts.isBinaryExpression(node) || node.operatorToken.kind !== ts.SyntaxKind.EqualsToken || !isCallable(node.right)) return;
  if (ts.isPropertyAccessExpression(node.left) && isPlainPath(node.left) && node.left.name.text !== "exports") return node.left.name;
}

function definedName(node) {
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
  if (file.parseDiagnostics.length > 0) continue;
  const lineOf = (offset) => file.getLineAndCharacterOfPosition(offset).line + 1;
  const tags = [{ path, kind: "file" }];
  for (const pending = [file]; pending.length > 0; ) {
    const node = pending.pop();
    const name = definedName(node);
    if (typeof name === "string" || (name && (ts.isMemberName(name) || ts.isStringLiteral(name)))) {
      const line = lineOf((name.kind ? name : node).getStart());
      const end = ts.isBindingElement(node) ? 0 : lineOf(node.end);
      tags.push({ path, kind: ts.SyntaxKind[node.kind], name: name.text ?? name, line, end });
    }
    ts.forEachChild(node, (child) => void pending.push(child));
  }
  console.log(tags.map((tag) => JSON.stringify(tag)).join("\n"));
}
