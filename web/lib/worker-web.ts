import type { Request } from "./protocol.ts";
import { serve } from "./serve.ts";

self.onmessage = (event: MessageEvent<Request>) =>
  serve(event.data, (reply, transfer) => self.postMessage(reply, { transfer }));
