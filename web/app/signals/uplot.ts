// uPlot throws as it loads if the browser's language is not a valid tag, as with the "C" locale on Linux.
import "./language.ts";
import "uplot/dist/uPlot.min.css";

export { default } from "uplot";
