import { parentPort } from "node:worker_threads";
import type { Request } from "./protocol.ts";
import { serve } from "./serve.ts";

parentPort?.on("message", (request: Request) =>
  serve(request, (reply, transfer) => parentPort?.postMessage(reply, transfer)),
);
