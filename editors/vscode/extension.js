const { execFile } = require("node:child_process");
const { homedir } = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const NAME = "hermes-mcp-lint";
const INSTALL = `Install it with \`pip install ".[lsp]"\` in a clone of the project, or set ${NAME}.path.`;

// The server starts outside the workspace, so that neither a relative path nor Windows's search finds a file there.
const options = { cwd: homedir() };
let client;

/** Why the server cannot start, or null. With its input closed, a working server exits at once. */
function obstacle(command) {
  return new Promise((resolve) => {
    const probe = execFile(command, ["lsp"], options, (error) => {
      resolve(error && (typeof error.code === "number" ? "lacks its language server" : "was not found"));
    });
    probe.stdin?.end();
  });
}

async function restart() {
  await deactivate();
  // VS Code hides an untrusted workspace's value: see restrictedConfigurations in package.json.
  const command = vscode.workspace.getConfiguration(NAME).get("path") || NAME;
  const reason = await obstacle(command);
  if (reason) {
    vscode.window.showErrorMessage(`The ${NAME} command ${reason}. ${INSTALL}`);
    return;
  }
  const documentSelector = ["file", "untitled"].flatMap((scheme) => [
    { scheme, language: "yaml" },
    { scheme, language: "markdown" },
  ]);
  client = new LanguageClient(NAME, NAME, { command, args: ["lsp"], options }, { documentSelector });
  await client.start();
}

function activate(context) {
  let started = restart();
  const onChange = (event) => {
    if (event.affectsConfiguration(NAME)) started = started.then(restart, restart);
  };
  context.subscriptions.push(vscode.workspace.onDidChangeConfiguration(onChange));
  return started;
}

async function deactivate() {
  await client?.stop();
  client = undefined;
}

module.exports = { activate, deactivate };
