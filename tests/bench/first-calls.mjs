// `node first-calls.mjs FILE CHANNELS METHOD`: the median milliseconds of a new process's second to sixth calls.
import { separate } from "minrange";
import { readChannels } from "./arrays.mjs";
import { median } from "./median.mjs";

const [path, count, method] = process.argv.slice(2);
const [channels, times] = [readChannels(path, Number(count)), []];
for (let call = 0; call < 6; call++) {
  const start = performance.now();
  await separate(channels, { method });
  times.push(performance.now() - start);
}
console.log(String(median(times.slice(1))));
