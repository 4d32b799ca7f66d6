import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { iconPlugin } from "./icon-plugin.ts";

export default defineConfig({
  plugins: [react(), tailwindcss(), iconPlugin],
  build: {
    reportCompressedSize: false,
    rolldownOptions: {
      input: { index: "index.html", portal: "src/portal/load.ts" },
      // The API serves the portal's page, and names this one file in it.
      output: { entryFileNames: ({ name }) => (name === "portal" ? "portal.js" : "assets/[name]-[hash].js") },
    },
  },
});
