import { Command } from "commander";
import { optionsFromEnvironment } from "../local/options.ts";

export function startCommand(): Command {
  return new Command("start").description("Run the gateway on this machine.").action(async () => {
    const options = optionsFromEnvironment(process.env);
    const { startHost } = await import("../local/host.ts");
    const host = await startHost(options);

    let isStopping = false;
    for (const signal of ["SIGINT", "SIGTERM"]) {
      // npm passes on the Ctrl-C that the terminal has already sent us, so a second signal is not impatience.
      process.on(signal, () => {
        if (!isStopping) void host.stop().finally(() => process.exit(0));
        isStopping = true;
      });
    }

    const key = host.newApiKey ?? "$HOOKRAIL_API_KEY";
    console.log(`\nHookrail is running at ${host.url}, with its data in ${options.dataDir}\n`);
    if (host.newApiKey) console.log(`Your API key, shown only this once:\n  export HOOKRAIL_API_KEY=${key}\n`);
    console.log(`Try it:\n  curl ${host.url}/api/v1/sources -H "Authorization: Bearer ${key}" -d '{"name":"Demo"}'\n`);
  });
}
