/** Stands in for Lambda's Node runtime: loads the handler that `_HANDLER` names, and takes events from its parent. */
import { pathToFileURL } from "node:url";

const [file, name] = process.env._HANDLER.split(".");
const loaded = import(pathToFileURL(`${file}.mjs`));

process.on("message", async ({ id, event, deadline }) => {
  try {
    const context = { awsRequestId: id, getRemainingTimeInMillis: () => deadline - Date.now() };
    process.send({ id, result: await (await loaded)[name](event, context) });
  } catch (error) {
    process.send({ id, error: error.stack });
  }
});
process.on("disconnect", () => process.exit());
