// `npm run compare -- [FAMILY...] [--trials N] [--seed S]`
import { python } from "./python.mjs";

python("compare.py", ...process.argv.slice(2));
