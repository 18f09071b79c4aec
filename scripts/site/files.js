import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** The paths of all files under a folder, sorted, with slashes on every system. @param {string} folder */
export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => name.replaceAll("\\", "/"))
    .sort();
