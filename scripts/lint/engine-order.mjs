// The order of the engine's layers.

/** From the bottom up. The package's entries, which are files beside these folders, come last. */
export const LAYERS = ["base", "data", "lane", "commands", "modules", "border", "api"];

function rankOf(path) {
  const [first, ...rest] = path.split("/");
  return rest.length === 0 ? LAYERS.length : LAYERS.indexOf(first);
}

const isIn = (folder, path) => path.startsWith(`${folder}/`);

/** Why this import is not allowed, if it is not. Both paths are from the engine's `src`. */
export function faultIn(file, target) {
  if (rankOf(file) < 0 || rankOf(target) < 0) return `every folder must be one of: ${LAYERS.join(", ")}`;
  if (rankOf(target) > rankOf(file)) return "a layer imports only from itself and the layers below it";
  if (rankOf(file) > LAYERS.indexOf("border") && !["base", "border", "api"].some((folder) => isIn(folder, target)))
    return "what programs import must reach the engine through border/";
  if (/^modules\/[^/]+\//.test(target) && !isIn("modules", file))
    return "the border takes modules from the lists in modules/, and imports none by itself";
  return undefined;
}
