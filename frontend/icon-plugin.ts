/**
 * Makes `import Bell from "lucide:bell"` a React component. Lucide's own React package is 5,000 files and 50 MB, which
 * would add a quarter to the time of the first `npm start`. This reads the same drawings from one file.
 */
import { icons as lucide } from "@iconify-json/lucide";
import type { Plugin } from "vite";

const PREFIX = "lucide:";

/** Tells other plugins that there is no such file. */
const VIRTUAL = "\0";

export const iconPlugin: Plugin = {
  name: "icons",
  resolveId: { filter: { id: new RegExp(`^${PREFIX}`) }, handler: (id) => VIRTUAL + id },
  load: {
    filter: { id: new RegExp(`^${VIRTUAL}${PREFIX}`) },
    handler(id) {
      const name = id.slice(VIRTUAL.length + PREFIX.length);
      const icon = lucide.icons[name] ?? this.error(`Lucide has no icon called "${name}".`);
      // Every drawing repeats these, and the frame has them once.
      const shapes = icon.body.replaceAll(
        / (fill="none"|stroke(-linecap|-linejoin|-width)?="(currentColor|round|2)")/g,
        "",
      );
      const code = `
        import { IconFrame } from "/src/ui/icon-frame.tsx";
        export default (props) => <IconFrame {...props}>${shapes}</IconFrame>;`;
      return { code, moduleType: "jsx" };
    },
  },
};
