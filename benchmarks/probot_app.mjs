// The peer for burst.py: a Probot app that stores each delivery with fsync before it answers.
import { open } from "node:fs/promises";

export default async (app) => {
  const file = await open(process.env.DELIVERIES_FILE, "a");
  app.onAny(async (event) => {
    await file.appendFile(JSON.stringify({ id: event.id, payload: event.payload }) + "\n");
    await file.sync();
  });
};
