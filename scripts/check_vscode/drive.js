// Drives code-server in Chromium. Arguments: the workspace folder, and where to save the screenshot.
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const { chromium } = require("playwright-core");

const [workspace, screenshot] = process.argv.slice(2);
const save = (name, value) => fs.writeFileSync(`${workspace}/.vscode/${name}`, JSON.stringify(value));

async function main() {
  const task = JSON.parse(fs.readFileSync(`${workspace}/.vscode/tasks.json`)).tasks[0];
  const named = { ...task, label: "named matcher", args: ["named.yaml"], problemMatcher: "$hermes-mcp-lint" };
  save("tasks.json", { version: "2.0.0", tasks: [task, named] });
  const quiet = { "workbench.startupEditor": "none", "chat.disableAIFeatures": true };
  save("settings.json", quiet);

  const executablePath = execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 640 } });
  const open = () => page.goto(`http://127.0.0.1:8080/?folder=${workspace}`);
  for (let tries = 0; !(await open().catch(() => null)) && tries < 60; tries++) await page.waitForTimeout(500);

  const pick = async (text) => {
    await page.locator(".quick-input-box input").fill(text);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: text.replace(">", "") }).first().click();
  };
  const command = async (name) => {
    await page.keyboard.press("F1");
    await pick(`>${name}`);
  };
  const see = async (what, place, text) => {
    await page.locator(place, { hasText: text }).first().waitFor({ timeout: 60000 });
    console.log(`ok: ${what}`);
  };
  const problem = ".markers-panel .monaco-list-row";

  await page.locator(".explorer-item", { hasText: "config.yaml" }).dblclick();
  await command("View: Toggle Primary Side Bar Visibility");
  await command("View: Toggle Secondary Side Bar Visibility");
  await command("Problems: Focus on Problems View");
  await see("the extension reports an open file", problem, "query_docs");
  await page.locator(".view-line", { hasText: "query_docs" }).getByText("query_docs").hover();
  await see("hover names the real tool", ".monaco-hover", "query-docs");
  await page.screenshot({ path: screenshot });

  await command("Tasks: Run Task");
  await pick("hermes-mcp-lint");
  await see("tasks.json reports a file that is not open", problem, "staging.yaml");

  fs.writeFileSync(`${workspace}/named.yaml`, "mcpServers: {a: {command: x}}\n");
  await command("Tasks: Run Task");
  await pick("named matcher");
  await see("$hermes-mcp-lint does too", problem, "named.yaml");

  save("settings.json", { ...quiet, "hermes-mcp-lint.path": "/absent/hermes-mcp-lint" });
  await see("a missing command says what to install", ".notification-list-item", "was not found");
  await browser.close();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
