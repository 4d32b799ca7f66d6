import { createRoot } from "react-dom/client";
import "./styles.css";

createRoot(document.getElementById("root") as HTMLElement).render(<h1 className="p-8 font-semibold">Hookrail</h1>);
