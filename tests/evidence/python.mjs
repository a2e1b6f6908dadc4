// Runs the scripts that drive the peers, in a Python environment of their own under target/.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fail, onPath, root, run } from "../../web/scripts/shell.mjs";

const ENVIRONMENT = join(root, "target", "python");
const PYTHON = join(ENVIRONMENT, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");

export function python(script, ...args) {
  if (!existsSync(PYTHON)) {
    run(onPath(["python3", "python"]) ?? fail("The peers need Python 3.11 or later."), "-m", "venv", ENVIRONMENT);
  }
  const requirements = join(root, "tests", "evidence", "requirements.txt");
  run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements);
  run(PYTHON, "-B", join(root, "tests", "evidence", script), ...args);
}
